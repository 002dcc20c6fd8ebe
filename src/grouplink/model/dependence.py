"""Columns that follow from others, as a county does from a town, and so must not count a second time."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.model.fields import Columns
from grouplink.model.frequencies import chance_of_agreeing
from grouplink.model.levels import ALIKE, levels_of
from grouplink.model.vocabulary import BLANKS, Vocabulary
from grouplink.partitions import in_order_of, pack, seen_before
from grouplink.records.types import MISSING

_PAIRS = 1500  # for each column
_LEAST_SHARE, _LEAST_FOR_NAMES = 0.2, 0.5
# Of the pairs with one parent value. Where fewer are different entities, they are left to `Task.relatives`.
_LEAST_DIFFERENT = 0.3
_DICTATED = 0.8
_DOUBTED = 2  # agreements that are put down to chance, or to duplicates that look different
_MOST_PARENTS = 3
_UNKNOWN = -1


class Dependence(NamedTuple):
    child: str
    parent: str
    share: float  # of the different entities with the same parent that have the same child, beyond chance


def find_dependence(
    codes: np.ndarray,
    kinds: np.ndarray,
    words: Vocabulary,
    names: list[str],
    identifying: np.ndarray,
    surname: np.ndarray,
) -> list[Dependence]:
    """Judged on pairs that other columns show to be different entities: duplicates agree on everything."""
    chance = np.array([chance_of_agreeing(column) for column in codes.T])
    finest_first = [k for k in np.argsort(chance, kind="stable") if kinds[k] != BLANKS and chance[k] < 1]
    telling = (kinds != BLANKS) & (chance < 0.25)
    found = []
    for place, parent in enumerate(finest_first[:-1]):
        levels = _levels_given(codes, kinds, words, parent)
        for child in finest_first[place + 1 :]:
            others = ~np.isin(np.arange(len(names)), (parent, child))
            judges = others & identifying
            needed = min(judges.sum(), 2)
            if (judges & ~surname).sum() == 1:  # Housemates differ in nothing else.
                judges, needed = judges & ~surname, 1
            if not needed:
                judges = others & telling
                needed = max(judges.sum() // 2 + 1, 2)
            different = ((levels[judges] >= ALIKE).sum(0) >= needed) & (levels[child] != _UNKNOWN)
            agreeing = (np.sum(levels[child, different] == 0) - _DOUBTED) / max(different.sum(), 1)
            share = (agreeing - chance[child]) / (1 - chance[child])
            usual = different.sum() >= _LEAST_DIFFERENT * np.sum(levels[child] != _UNKNOWN)
            if usual and share >= (_LEAST_FOR_NAMES if identifying[child] else _LEAST_SHARE):
                found.append(Dependence(names[child], names[parent], float(share)))
    # Of equally good parents the coarsest serves best, since most records have met its value before.
    found.sort(key=lambda row: (-round(row.share, 1), -chance[names.index(row.parent)]))
    return [row for name in names for row in [row for row in found if row.child == name][:_MOST_PARENTS]]


def find_restatements(columns: Columns) -> list[Dependence]:
    """Numbers that restate a date, as an age does a birth date: they follow even from a new date."""
    found = []
    for (child, numbers), (parent, dates) in permutations(columns.items(), 2):
        if dates.dates and 10 < len(numbers.values) <= min(len(dates.values), 300) and not numbers.dates:
            both = np.flatnonzero((numbers.codes >= 0) & (dates.codes >= 0))[
                :: len(dates.codes) // _PAIRS + 1
            ]
            x = pd.Series(pd.to_numeric(numbers.values, errors="coerce")[numbers.codes[both]])
            y = pd.Series(dates.dates.latest[dates.codes[both]])
            if x.count() > 20 and min(x.nunique(), y.nunique()) > 1 and abs(x.rank().corr(y.rank())) > 0.8:
                found.append(Dependence(child, parent, 1.0))
    return found


def _levels_given(codes: np.ndarray, kinds: np.ndarray, words: Vocabulary, parent: int) -> np.ndarray:
    """[attribute, pair] for a sample of pairs that agree on `parent`, in which each record counts once."""
    rng = np.random.default_rng(0)
    held = rng.permutation(np.flatnonzero(codes[:, parent] >= 0))
    held = held[in_order_of(codes[held, parent])]
    agree = np.flatnonzero(codes[held[1:], parent] == codes[held[:-1], parent])
    agree = rng.permutation(agree)[:_PAIRS]
    levels = np.full((len(kinds), len(agree)), _UNKNOWN)
    for row, kind, x, y in zip(levels, kinds, codes[held[agree]].T, codes[held[agree + 1]].T, strict=True):
        both = (x >= 0) & (y >= 0)
        row[both] = levels_of(words, kind, x[both], y[both])[0]
    return levels


def moves_with(names: list[str], identifying: np.ndarray, dependence: list[Dependence]) -> np.ndarray:
    """For each circumstance, the finest one that dictates it: a new address changes the postcode too."""
    roots = np.full(len(names), MISSING)
    for child_name, parent_name, share in dependence[::-1]:
        child, parent = names.index(child_name), names.index(parent_name)
        if share >= _DICTATED and not identifying[[child, parent]].any():
            roots[child] = parent
    for _ in names:
        roots = np.where((roots >= 0) & (roots[roots] >= 0), roots[roots], roots)
    return roots


def explained(
    codes: np.ndarray, rarity: np.ndarray, part: np.ndarray, names: list[str], dependence: list[Dependence]
) -> np.ndarray:
    """[record, attribute]: the chance that a value merely follows from another, by the records before it."""
    result = np.zeros(codes.shape, np.float32)
    for child_name, parent_name, share in dependence:
        child, parent = names.index(child_name), names.index(parent_name)
        both = np.flatnonzero((codes[:, child] >= 0) & (codes[:, parent] >= 0))
        if share == 1:
            result[both, child] = 1
            continue
        group = pd.factorize(pack(part[both], codes[both, parent]))[0]
        alike = pd.factorize(pack(group, codes[both, child]))[0]
        follows = share * seen_before(alike) / np.maximum(seen_before(group), 1)
        chance = follows / (follows + (1 - share) / rarity[both, child])
        result[both, child] = np.maximum(result[both, child], chance)
    return result
