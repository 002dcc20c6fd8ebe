"""Rows that are repeated so often that they would drown what the other records have to teach."""

import numpy as np
import pandas as pd

from grouplink.model.fields import content_hash
from grouplink.model.task import Task
from grouplink.partitions import seen_before, smallest_member
from grouplink.records.types import Column, Records

_MANY, _KEPT = 30, 3


def stand_ins(records: Records, task: Task, parts: np.ndarray) -> np.ndarray:
    """For each record, itself; or for a surplus copy, the first of those that are linked in its place."""
    compared = [records.columns[name] for name in task.meanings]
    dates = [records.born.earliest, records.born.latest] if records.born else []
    rows = pd.factorize(content_hash([*compared, *(Column(codes, []) for codes in (parts, *dates))]))[0]
    copies = np.bincount(rows)[rows]
    many = copies > _MANY
    if not many.any():
        return np.arange(len(rows))
    many &= copies > 10 * _by_chance([column.codes for column in compared], copies)
    return np.where(many & (seen_before(rows) >= _KEPT), smallest_member(rows), np.arange(len(rows)))


def with_copies(labels: np.ndarray, stand_in: np.ndarray) -> np.ndarray:
    """Put each surplus copy with its stand-in, unless even the copies that were linked stayed apart."""
    alone = (labels >= 0) & (np.bincount(labels + 1)[labels + 1] == 1)
    return np.where(alone[stand_in], np.arange(len(labels)), labels[stand_in]).astype(labels.dtype)


def _by_chance(columns: list[np.ndarray], copies: np.ndarray) -> np.ndarray:
    """How many records would have each one's values by chance, judging by the records that differ from it."""
    others = expected = np.maximum(len(copies) - copies, 1)
    for codes in columns:
        expected = expected * (np.bincount(codes + 1)[codes + 1] - copies) / others
    return expected
