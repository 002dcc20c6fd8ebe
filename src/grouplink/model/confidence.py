"""How sure each record's place is, from the rival clusterings that the search turned down."""

from typing import NamedTuple

import numpy as np

from grouplink.model.batch import Batch
from grouplink.model.calendar import UNDATED
from grouplink.model.levels import CLOSE
from grouplink.model.moves import Clusters, Moves, outcomes
from grouplink.model.parameters import SECOND
from grouplink.model.score import Weights
from grouplink.partitions import pack, unpack

_COULD_FIT = 0.01
# The model takes attributes as independent, which makes it too sure. These were fitted on development data.
_TEMPER, _DOUBT_FOR_BIRTHS, _DOUBT_FOR_DUPLICATES = 0.65, 1.1, 1.8
_IMAGINED = 10_000
_STRANGER = 0.01  # the odds below which a pair is seldom offered, or carries no weight
_USUAL_GAP = 1500  # the days over which the next birth is spread


class Doubts(NamedTuple):
    confidence: np.ndarray  # the chance of being SS, GG_E or GG_M
    alternative: np.ndarray  # a member of the likeliest other cluster, or -1
    alternative_confidence: np.ndarray
    alternatives: np.ndarray  # how many other clusters could fit


def doubts(
    labels: np.ndarray,
    clusters: Clusters,
    moves: Moves,
    births: bool,
    unseen: np.ndarray,
    ceiling: np.ndarray | float,
) -> Doubts:
    """Take each rival as the truth, and add up the odds of those that put a record in the wrong."""
    size = len(labels)
    move, records, sides = outcomes(clusters, moves)
    own = (labels[records] != moves.a[move]).astype(np.int64)
    shared = np.bincount(4 * move + 2 * own + sides, minlength=4 * len(moves.a)).reshape(-1, 2, 2)
    wrong = ~_right(shared)[move, own, sides]
    move, records, sides, own = move[wrong], records[wrong], sides[wrong], own[wrong]
    odds = np.exp(np.minimum(moves.gain, 0))[move]
    against = np.bincount(records, odds, size)
    doubt = (_DOUBT_FOR_BIRTHS if births else _DOUBT_FOR_DUPLICATES) * against**_TEMPER
    confidence = np.minimum(1 / (1 + doubt + unseen), ceiling)

    joins = shared[move, 1 - own, sides] > shared[move, 1 - own, 1 - sides]
    other = np.where(own, moves.a[move], moves.b[move])
    fits, fit = np.unique(pack(records, other)[joins], return_inverse=True)
    records, other = unpack(fits)
    chance = np.bincount(fit, odds[joins], len(fits)) / against[records] * (doubt * confidence)[records]
    best_first = np.argsort(-chance, kind="stable")
    best = best_first[np.unique(records[best_first], return_index=True)[1]]
    alternative, its_chance = np.full(size, -1), np.zeros(size)
    alternative[records[best]], its_chance[records[best]] = other[best], chance[best]
    return Doubts(
        confidence, alternative, its_chance, np.bincount(records[chance >= _COULD_FIT], minlength=size)
    )


def unseen_odds(batch: Batch, weights: Weights, m: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each record that stands alone, the odds that it has a partner too unlike it to have been a rival.

    Partners are imagined for some records, by m. The share of them that look like strangers is the share of
    all small clusters' records that were left alone.
    """
    register, rng = batch.register, np.random.default_rng(0)
    own, partner = rng.integers(len(labels), size=(2, _IMAGINED))
    odds = 1 / register.density[own] / np.where(register.day[own] == UNDATED, 1, _USUAL_GAP)
    for attribute, chances in enumerate(m[:, SECOND]):
        level = rng.choice(len(chances), _IMAGINED, p=chances / chances.sum())
        rarity = np.where(level <= CLOSE, register.rarity[own, attribute], 1)
        both = (register.codes[own, attribute] >= 0) & (register.codes[partner, attribute] >= 0)
        odds *= np.where(both, rarity * weights.ratio[attribute, SECOND, level], 1)
    sizes = np.bincount(labels)[labels]
    lost = np.mean(odds < _STRANGER) * np.count_nonzero((sizes > 1) & (sizes <= 3))
    return (sizes == 1) * min(lost / max(np.count_nonzero(sizes == 1), 1), 1)


def _right(shared: np.ndarray) -> np.ndarray:
    """The paper's categories on tables of [present cluster, rival cluster]: whether each cell is right."""
    present, rival = shared.sum(2, keepdims=True), shared.sum(1, keepdims=True)
    jaccard = (shared > 1) * shared / np.maximum(present + rival - shared, 1)
    # Mapping the best cell leaves only the one across from it free.
    best = jaccard.reshape(-1, 4).argmax(1)
    mapped = (shared > 1) & (np.eye(2, dtype=bool) == np.isin(best, (0, 3))[:, None, None])
    return (mapped & (2 * shared >= present)) | ((present == 1) & (rival == 1))
