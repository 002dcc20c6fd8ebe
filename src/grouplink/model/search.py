"""Climbing to the likeliest clustering, many independent moves at a time."""

import numpy as np

from grouplink.compiled import bare_kernel
from grouplink.model.batch import Batch
from grouplink.model.calendar import UNDATED
from grouplink.model.constraints import Constraints
from grouplink.model.inertia import after_tolls
from grouplink.model.moves import Clusters, Moves, clusters_of, joined, outcomes, propose
from grouplink.model.neighbours import Neighbours
from grouplink.model.score import Weights
from grouplink.partitions import distinct, pack, pack_unordered, unpack

_SEED_ODDS = 5.0
_MOST_ROUNDS = 40  # Very large clusters are judged by a sample, so their moves could go round in circles.


def seed(
    batch: Batch, near: Neighbours, weights: Weights, constraints: Constraints | None = None
) -> np.ndarray:
    """Chain each record to its likeliest predecessor where that is clear. A birth has only one successor."""
    labels = np.arange(len(batch.part))
    tied = constraints.tied if constraints else labels.copy()
    free = np.bincount(tied)[tied] == 1
    clear = np.flatnonzero(near.odds > _SEED_ODDS * weights.opens[near.later])
    clear = clear[free[near.later[clear]] & free[near.earlier[clear]]]
    clear = clear[np.argsort(-near.odds[clear], kind="stable")]
    _chain(near.later[clear], near.earlier[clear], batch.register.day, labels, np.zeros(len(labels), bool))
    if constraints:
        free &= ~np.isin(labels, constraints.broken(labels, np.arange(len(labels)), np.zeros_like(labels)))
    return np.where(free, labels, tied)


@bare_kernel
def _chain(
    later: np.ndarray, earlier: np.ndarray, day: np.ndarray, labels: np.ndarray, followed: np.ndarray
) -> None:
    for k in range(len(later)):
        i, j = later[k], earlier[k]
        if labels[i] == i and (day[i] == UNDATED or not followed[j]):
            labels[i] = j
            followed[j] |= day[i] != UNDATED
    for i in range(len(labels)):
        labels[i] = labels[labels[i]]


def moves_around(
    batch: Batch,
    weights: Weights,
    near: Neighbours,
    labels: np.ndarray,
    changed: np.ndarray,
    constraints: Constraints | None = None,
) -> tuple[Clusters, Moves]:
    """The moves within each changed cluster, and between it and those that hold its records' neighbours."""
    clusters = clusters_of(labels)
    x, y = labels[near.later], labels[near.earlier]
    across = (x != y) & (changed[x] | changed[y])
    x, y = x[across], y[across]
    inside = np.flatnonzero(changed & (np.diff(clusters.starts) > 1))
    pairs = distinct(np.append(pack_unordered(x, y), pack(inside, inside)))
    moves = propose(batch, weights, clusters, *unpack(pairs))
    if constraints:
        moves = moves.take(~np.isin(np.arange(len(moves.a)), constraints.broken(*outcomes(clusters, moves))))
    return clusters, moves


def improve(labels: np.ndarray, clusters: Clusters, moves: Moves) -> tuple[np.ndarray, np.ndarray]:
    """Make the best moves that touch no cluster twice. Returns new labels, and the records involved."""
    best = np.flatnonzero(moves.gain > 1e-9)
    moves = moves.take(best[np.argsort(-moves.gain[best], kind="stable")])
    taken = np.zeros(len(moves.a), bool)
    first_come(moves.a, moves.b, np.zeros(len(labels), bool), taken)
    move, records, sides = outcomes(clusters, moves.take(taken))
    first = np.full(2 * len(taken), len(labels))
    np.minimum.at(first, 2 * move + sides, records)
    labels, changed = labels.copy(), np.zeros(len(labels), bool)
    labels[records], changed[records] = first[2 * move + sides], True
    return labels, changed


@bare_kernel
def first_come(a: np.ndarray, b: np.ndarray, busy: np.ndarray, taken: np.ndarray) -> None:
    for move in range(len(a)):
        if not busy[a[move]] and not busy[b[move]]:
            taken[move] = busy[a[move]] = busy[b[move]] = True


def climb(
    batch: Batch,
    weights: Weights,
    near: Neighbours,
    labels: np.ndarray,
    constraints: Constraints | None = None,
    earlier: np.ndarray | None = None,
) -> tuple[np.ndarray, Clusters, Moves]:
    """Improve until no move gains. The moves that are left are the result's nearest rivals.

    A move that departs from the `earlier` labels must gain enough to pay a toll.
    """
    clusters, moves = moves_around(batch, weights, near, labels, np.ones(len(labels), bool), constraints)
    for _ in range(_MOST_ROUNDS):
        net = moves if earlier is None else after_tolls(moves, clusters, labels, earlier)
        labels, changed = improve(labels, clusters, net)
        if not changed.any():
            break
        clusters, fresh = moves_around(batch, weights, near, labels, changed, constraints)
        moves = joined([moves.take(~(changed[moves.a] | changed[moves.b])), fresh])
    return labels, clusters, moves
