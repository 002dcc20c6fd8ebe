"""How likely agreement is by chance: u, counted afresh in each register."""

import numpy as np
import pandas as pd

from grouplink.model.levels import CLOSE, LEVELS, levels_of
from grouplink.model.vocabulary import Vocabulary

_UNSEEN = 50  # the most records' worth of belief in values not yet seen, which matters in a small table
_LOCAL = 300  # a part's own frequencies outweigh its batch's from this many records
_PAIRS, _MOST_PAIRS = 20_000, 400_000


def rarity(codes: np.ndarray, part: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """For each record and attribute, 1 / the share of the counted records in its part that have its value."""
    result = np.ones(codes.shape, np.float32)
    for attribute, column in enumerate(codes.T):
        present = np.flatnonzero(column >= 0)
        value, where, weight = column[present], part[present], counted[present]
        counts = np.bincount(value, weight)
        # A value is only looked up because it was seen. Where none repeats, that says even less.
        discount = 0.5 if counts.max(initial=0) > 1 else 0.9
        share = (counts[value] - discount) / (weight.sum() + min(_UNSEEN, 3 * np.count_nonzero(counts)))
        if part[-1] > 0:
            local = pd.factorize(where * len(counts) + value)[0]
            here = np.bincount(local, weight)[local] - discount
            share = (here + _LOCAL * share) / (np.bincount(where, weight)[where] + _LOCAL)
        result[present, attribute] = 1 / share
    return result


def chance_of_agreeing(codes: np.ndarray) -> float:
    """Of two records that both have a value; 1 if there are no two."""
    counts = np.bincount(codes[codes >= 0]).astype(float)
    pairs = counts.sum() * (counts.sum() - 1)
    return (counts * (counts - 1)).sum() / pairs if pairs > 0 else 1.0


def chance_of_levels(words: Vocabulary, kind: int, codes: np.ndarray, values: range) -> np.ndarray:
    """u by level: the mean, over unrelated pairs, of the rarity that `score.evidence` gives at that level."""
    rng, u = np.random.default_rng(0), np.ones(len(LEVELS))
    if not len(codes := codes[codes >= 0]):
        return u
    # Distant levels: pairs born not far apart, as rival families are.
    left = rng.integers(len(codes), size=_PAIRS)
    right = (left + rng.integers(1, max(len(codes) // 10, 50), size=_PAIRS)) % len(codes)
    seen = np.bincount(levels_of(words, kind, codes[left], codes[right])[0], minlength=len(LEVELS))
    u[CLOSE + 1 :] = seen[CLOSE + 1 :] / _PAIRS + 1 / min(_PAIRS, len(codes) ** 2 / 2)
    # Near levels are too rare for that, so one side is drawn from the distinct values.
    pairs = min(max(_PAIRS, 8 * len(values)), _MOST_PAIRS)
    x, y = codes[rng.integers(len(codes), size=pairs)], rng.integers(values.start, values.stop, size=pairs)
    levels, chances = levels_of(words, kind, x, y)
    near = np.flatnonzero(levels <= CLOSE)
    rarities = chances[near] * np.minimum(words.uses[y[near]] / words.uses[x[near]], 1)
    u[1 : CLOSE + 1] = (np.bincount(levels[near], rarities, CLOSE + 1)[1:] + 0.1) * len(values) / pairs
    return u
