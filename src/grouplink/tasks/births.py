"""What a register says of each birth, put right before the births are linked."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grouplink.model.fields import Columns, content_hash
from grouplink.partitions import connected, pack
from grouplink.records.prepare import DEFAULT_SCHEMA
from grouplink.records.roles import NAMES, PATRONYMICS
from grouplink.records.types import FIRST_DAY, MISSING, Dates, Records

CHILD = ("child_first", "sex")
_DELAYS = (14, 30, 60, 120)  # days from birth to baptism
_SHORTEST_GAP = 273
_SAME_BIRTH_DAYS = 240  # within which no sibling could be given the same name


def names_any(columns: Columns, roles: tuple[str, ...]) -> np.ndarray:
    nobody = np.zeros(len(next(iter(columns.values())).codes), bool)
    return np.any([nobody, *(columns[role].codes >= 0 for role in roles if role in columns)], axis=0)


def tidied(records: Records, compared: list[str]) -> Records:
    parents = {name: records.columns[name] for name in (*NAMES, *PATRONYMICS) if name in compared}
    if not parents:
        return records
    # An address and a trade do not make two foundlings siblings.
    named = names_any(parents, tuple(parents))
    columns = records.columns | {
        name: replace(records.columns[name], codes=np.where(named, records.columns[name].codes, MISSING))
        for name in compared
    }
    if not records.born:
        return replace(records, columns=columns)
    couples = np.where(named, pd.factorize(content_hash(parents.values()))[0], MISSING)
    born = _with_usual_delay(records.born, couples)
    first = first_entries(replace(records, born=born), couples)
    return replace(records, columns=columns, born=Dates(born.earliest[first], born.latest[first]))


def first_entries(records: Records, families: np.ndarray) -> np.ndarray:
    """For each record, the first record of its family that is an entry of the same birth."""
    if records.born is None or "child_first" not in records.columns:
        return np.arange(len(records))
    child = records.columns["child_first"].codes
    earlier, later = _successive(
        records.born, np.where(np.minimum(families, child) < 0, MISSING, pack(families, child))
    )
    again = records.born.latest[later] - records.born.latest[earlier] <= _SAME_BIRTH_DAYS
    if "sex" in records.columns:
        sex = records.columns["sex"].codes
        again &= (sex[earlier] == sex[later]) | (np.minimum(sex[earlier], sex[later]) < 0)
    return connected(len(records), earlier[again], later[again])


def _successive(born: Dates, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each dated record of a group, and the next one."""
    dated = np.flatnonzero((groups >= 0) & (born.earliest > FIRST_DAY) & (born.latest - born.earliest < 400))
    dated = dated[np.lexsort([born.latest[dated], groups[dated]])]
    together = groups[dated[1:]] == groups[dated[:-1]]
    return dated[:-1][together], dated[1:][together]


def _with_usual_delay(born: Dates, couples: np.ndarray) -> Dates:
    """Narrow the births that only a baptism dates, as far as the gaps between a couple's baptisms allow.

    If baptisms are often late, some follow each other a little sooner than births can. Gaps that are far
    shorter still are mistakes or namesakes, and show how many short gaps mean nothing.
    """
    baptised = born.latest - born.earliest == DEFAULT_SCHEMA.baptism_days
    if not baptised.any():
        return born
    earlier, later = _successive(born, np.where(baptised, couples, MISSING))
    gaps = born.latest[later] - born.latest[earlier]

    def count(start: int) -> int:
        return int(np.sum((start <= gaps) & (gaps < start + 60)))

    meaningless = 1.5 * min(count(30), count(90)) + len(gaps) / 200 + 2
    delay = next((days for days in _DELAYS if count(_SHORTEST_GAP - days - 60) <= meaningless), None)
    return Dates(np.where(baptised, born.latest - delay, born.earliest), born.latest) if delay else born
