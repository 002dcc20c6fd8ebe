"""Values that many unrelated records hold because a form or a clerk had nothing else to put."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grouplink.model.fields import Columns, content_hash
from grouplink.model.frequencies import chance_of_agreeing
from grouplink.model.task import FORENAME, IDENTIFYING, NAME, SURNAME, Task
from grouplink.records.types import FIRST_DAY, LAST_DAY, MISSING, Column, Dates, Records

_MOST_PER_COLUMN = 5
_LEAST_HOLDERS = 6
_SPIKE = 4  # times as common as any ordinary value of the column
_UNRELATED = 0.25  # Holders who agree less often than this on a name or a birth date are different people.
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
    commonest = np.argsort(-counts, kind="stable")[: _MOST_PER_COLUMN + 1].tolist()
    if np.count_nonzero(counts) <= 2 * _MOST_PER_COLUMN:
        return []
    ordinary = counts[commonest.pop()]
    others = [other for other in columns if other != name]
    telling = [other for other in others if task.meanings.get(other) in IDENTIFYING] or others
    found = []
    for value in (value for value in commonest if counts[value] >= _LEAST_HOLDERS):
        holders = codes == value
        if meaning in (FORENAME, SURNAME, NAME):
            # One real name can be far commoner than the rest, but it does not dictate another column.
            partners = [
                other for other in others if meaning != SURNAME or task.meanings.get(other) == FORENAME
            ]
            suspect = counts[value] >= len(codes) / 100 and any(
                _go_together(holders, columns[other].codes, task.meanings.get(other) == SURNAME)
                for other in partners
            )
        else:  # In a column of towns or trades, so can one real value.
            suspect = counts[value] >= _SPIKE * ordinary and ordinary <= max(12, len(codes) / 500)
        if suspect and any(
            chance_of_agreeing(columns[other].codes[holders]) < _UNRELATED for other in telling
        ):
            found.append(value)
    return found


def _go_together(holders: np.ndarray, other: np.ndarray, blank_counts: bool) -> bool:
    """Whether the holders have one value in another column, which few others have."""
    usual = np.bincount(other[holders] - MISSING).argmax() + MISSING
    has_it = other == usual
    if usual == MISSING:
        return blank_counts and has_it[holders].mean() >= 0.9 and has_it[~holders].mean() < 0.3
    return bool(has_it[holders].mean() >= 0.9 and holders[has_it].mean() >= 0.7 and holders.mean() < 0.8)
