"""Rows that are plainly in two files, which show what a column means before anything is learnt."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

Others = list[dict[str, pd.Series]]  # shared columns, each by source
_FEWEST_NUMBERS, _FEWEST_PAIRS = 20, 20


def plain_pairs(first: str, second: str, others: Others) -> tuple[np.ndarray, np.ndarray]:
    """The rows, one in each file, that alone have their values in the most varied columns."""
    both = [own for own in others if first in own and second in own]
    if not both:
        return np.zeros(0, int), np.zeros(0, int)
    columns = [pd.factorize(pd.concat([own[first], own[second]]).str.lower())[0] for own in both]
    key, partner = np.zeros(len(columns[0]), np.int64), np.full(len(both[0][second]), -1)
    for column in sorted(columns, key=np.max, reverse=True):  # Each makes more rows unique, and fewer agree.
        key = pd.factorize(key * (column.max() + 1) + column)[0]
        left, right = np.split(key, [len(both[0][first])])
        alone = (np.bincount(left, minlength=len(key)) == 1) & (np.bincount(right, minlength=len(key)) == 1)
        row = np.empty(len(key), np.int64)
        row[left] = np.arange(len(left))
        partner = np.where(alone[right], row[right], partner)
    return partner[partner >= 0], np.flatnonzero(partner >= 0)


def counts_up(values: pd.Series) -> bool:
    """Whether a column holds most of the whole numbers in some range, as page and household numbers do."""
    head = values.iloc[:200]
    if not head[head != ""].str.isdigit().all():
        return False
    numbers = pd.to_numeric(pd.Series(values.unique(), dtype=object), errors="coerce").dropna()
    return len(numbers) > _FEWEST_NUMBERS and np.ptp(numbers) < 2 * len(numbers)


def is_each_files_own(column: Mapping[str, pd.Series], others: Others) -> bool:
    """Whether rows that are plainly in two files agree in this column hardly more than any two do."""
    pairs = agreeing = by_chance = 0.0
    for first, second in combinations(sorted(column)[:4], 2):
        left, right = plain_pairs(first, second, others)
        x, y = column[first].iloc[left].to_numpy(), column[second].iloc[right].to_numpy()
        x, y = x[(x != "") & (y != "")], y[(x != "") & (y != "")]
        pairs, agreeing = pairs + len(x), agreeing + np.sum(x == y)
        by_chance += pd.Series(x).value_counts().mul(pd.Series(y).value_counts()).sum() / max(len(x), 1)
    return pairs >= _FEWEST_PAIRS and agreeing <= min(3 * by_chance + 2, pairs / 5)
