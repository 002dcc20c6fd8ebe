"""Values that many unrelated records hold because a form or a clerk had nothing else to put."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from grouplink.model.fields import Columns, content_hash
from grouplink.model.frequencies import chance_of_agreeing
from grouplink.model.task import FORENAME, IDENTIFYING, NAME, SURNAME, Task
from grouplink.records.types import FIRST_DAY, LAST_DAY, MISSING, Column, Dates, Records

_MOST_PER_COLUMN = 5
_LEAST_HOLDERS = 6
_FEWEST_NAMES, _FEWEST_VALUES = 10, 40  # in a column, for one of them to stand out
_SPIKE = 4  # times as common as any ordinary value of the column
_UNRELATED = 0.25  # Holders who agree less often than this on a name or a birth date are different people.
_FILLER = re.compile(r"[0 ]{4,}|[9 ]{4,}")
_SAMPLE = 100_000


def without_placeholders(records: Records, task: Task) -> tuple[Records, dict[str, list[str]]]:
    """The records with each placeholder made blank, and the placeholders by column."""
    sample = np.arange(0, len(records), len(records) // _SAMPLE + 1)
    columns = {
        name: replace(records.columns[name], codes=records.columns[name].codes[sample])
        for name in task.meanings
    }
    if records.born:
        days = pd.factorize(np.where(records.born.earliest > FIRST_DAY, records.born.earliest, np.nan))[0]
        columns["(born)"] = Column(days[sample], [])
    # A row that is entered many times over is one holder.
    once = ~pd.Index(content_hash(columns.values())).duplicated()
    columns = {name: replace(column, codes=column.codes[once]) for name, column in columns.items()}
    found = {name: codes for name in columns if (codes := _placeholders(name, columns, task))}

    born = records.born
    if born and "(born)" in found:
        unknown = np.isin(days, found.pop("(born)"))
        born = Dates(np.where(unknown, FIRST_DAY, born.earliest), np.where(unknown, LAST_DAY, born.latest))
    blanked = {
        name: replace(column, codes=np.where(np.isin(column.codes, found[name]), MISSING, column.codes))
        for name, column in records.columns.items()
        if name in found
    }
    texts = {name: [columns[name].values[code] for code in codes] for name, codes in found.items()}
    return replace(records, columns=records.columns | blanked, born=born), texts


def _placeholders(name: str, columns: Columns, task: Task) -> list[int]:
    codes, meaning = columns[name].codes, task.meanings.get(name, "")
    counts = np.bincount(codes[codes >= 0])
    common = np.flatnonzero(counts >= _LEAST_HOLDERS).tolist() if columns[name].values else []
    fillers = [value for value in common if _FILLER.fullmatch(columns[name].values[value])]
    if np.count_nonzero(counts) < (_FEWEST_NAMES if meaning in IDENTIFYING else _FEWEST_VALUES):
        return fillers
    others = {other: column.codes for other, column in columns.items() if other != name}
    if meaning in (FORENAME, SURNAME, NAME):
        # A real name can be far commoner than the rest, but it does not dictate another column.
        partners = [other for other in others if meaning != SURNAME or task.meanings.get(other) == FORENAME]
        suspects = [
            value
            for value in np.flatnonzero(counts >= max(_LEAST_HOLDERS, len(codes) / 100)).tolist()
            if _dictates(np.flatnonzero(codes == value), {other: others[other] for other in partners}, task)
        ]
    else:  # So can a real town or trade, so only a column of nearly individual values is judged.
        ordinary = np.sort(counts)[-_MOST_PER_COLUMN - 1]
        individual = ordinary <= np.clip(counts.sum() / 40, 3, max(12, counts.sum() / 500))
        suspects = np.flatnonzero(individual & (counts >= max(_LEAST_HOLDERS, _SPIKE * ordinary))).tolist()
    telling = [other for other in others if task.meanings.get(other) in IDENTIFYING] or list(others)
    return fillers + [
        value
        for value in suspects
        if value not in fillers
        and any(chance_of_agreeing(others[other][codes == value]) < _UNRELATED for other in telling)
    ]


def _dictates(holders: np.ndarray, others: dict[str, np.ndarray], task: Task) -> bool:
    """Whether the holders have one value in another column, which few others have, or all lack a surname."""
    for name, codes in others.items():
        usual = np.sort(codes[holders])[len(holders) // 2]
        own = int(np.sum(codes[holders] == usual))
        if not 0.9 * len(holders) <= own < 0.8 * len(codes):
            continue
        elsewhere = int(np.sum(codes == usual)) - own
        if usual != MISSING and elsewhere <= min(2 * own, len(codes) / 10):
            return True
        if usual == MISSING and task.meanings.get(name) == SURNAME and elsewhere < 0.3 * len(codes):
            return True
    return False
