"""The expected counts of the events behind a cluster's terms: the E step of learning."""

import numpy as np

from grouplink.compiled import bare_kernel, in_threads, inline_kernel
from grouplink.model.batch import Batch, Register
from grouplink.model.masks import before, size_of
from grouplink.model.moves import Clusters, Moves, gather, joined
from grouplink.model.parameters import COPY, Counts, no_counts
from grouplink.model.score import (
    COPYING,
    FURTHEST,
    NO_GAP,
    Table,
    Weights,
    context_of,
    empty_table,
    fill,
    gap_before,
    growth_cell,
    m_over_u,
    note_repeats,
    score,
    values_before,
)
from grouplink.model.vocabulary import Vocabulary

_LEAST_SHARE = 0.003


def soft_counts(batch: Batch, weights: Weights, clusters: Clusters, moves: Moves) -> Counts:
    """Count the present clusters and their rivals, each by its chance, so that doubt is not lost."""

    def by_cluster(values: np.ndarray) -> np.ndarray:
        size = len(batch.part)
        return np.bincount(moves.a, values, size) + np.bincount(moves.b, values * (moves.a != moves.b), size)

    odds = np.exp(np.minimum(moves.gain, 300))
    total = 1 + by_cluster(odds)
    shares = odds / np.maximum(total[moves.a], total[moves.b])
    shares[shares < _LEAST_SHARE] = 0
    whole = np.flatnonzero(np.diff(clusters.starts))
    unchanged = Moves(whole, whole, np.zeros_like(whole), np.zeros(len(whole)))
    shares = np.append(shares, 1 - by_cluster(shares)[whole])
    counted = joined([moves, unchanged]).take(shares > 1e-6)._replace(gain=shares[shares > 1e-6])

    def half(first: int) -> Counts:
        attributes = len(batch.register.kinds)
        counts, own = (
            no_counts(attributes, len(batch.part)),
            counted.take(np.arange(first, len(counted.a), 2)),
        )
        _tally_moves(batch.register, batch.words, weights, clusters, own, empty_table(attributes), counts)
        return counts

    return Counts(*map(np.add, *in_threads(half, range(2))))


@bare_kernel
def _tally_moves(
    register: Register,
    words: Vocabulary,
    weights: Weights,
    clusters: Clusters,
    moves: Moves,
    table: Table,
    counts: Counts,
) -> None:
    """Count both clusters of each move, by the share that stands in place of its gain."""
    for move in range(len(moves.a)):
        size, _ = gather(clusters, moves.a[move], moves.b[move], table.members)
        fill(register, words, weights, table, size)
        for side in (moves.mask[move], moves.mask[move] ^ before(size)):
            score(register, weights, table, side)
            members, share = size_of(side), moves.gain[move]
            for rank in range(members):
                if rank:
                    _tally_follower(register, weights, table, rank, share, counts)
                else:
                    counts.firsts[table.members[table.chosen[0]]] += share
                note_repeats(register, table, rank)
                counts.growth[(*growth_cell(register, table, rank), int(rank < members - 1))] += share


@inline_kernel
def _tally_follower(
    register: Register, weights: Weights, table: Table, rank: int, share: float, counts: Counts
) -> None:
    member, gap = table.chosen[rank], gap_before(register, table, rank)
    if gap != NO_GAP:
        counts.gap_days[min(gap, len(counts.gap_days) - 1)] += share
    drawn = share * (1 - weights.copying) / table.terms[rank, COPYING]
    for attribute in range(len(register.kinds)):
        earlier_values = values_before(table, rank, attribute)
        if earlier_values:
            _tally_draw(weights, table, rank, attribute, context_of(gap, earlier_values), drawn, counts)

    counts.copies[0] += share - drawn
    originals = 0.0
    for k in range(rank):
        originals += table.as_copy[member, table.chosen[k]]
    for k in range(rank if weights.copying else 0):
        original = table.chosen[k]
        copied = (share - drawn) * table.as_copy[member, original] / originals
        for attribute in range(len(register.kinds)):
            if table.rarity[member, attribute, original]:
                counts.levels[attribute, COPY, table.levels[member, attribute, original]] += copied


@inline_kernel
def _tally_draw(
    weights: Weights, table: Table, rank: int, attribute: int, context: int, share: float, counts: Counts
) -> None:
    """Share a value among the earlier ones that it may repeat: first find the totals, then count."""
    member, likelihood, offered = table.chosen[rank], 0.0, 0.0
    for counting in range(2):
        back = 0
        for k in range(rank - 1, -1, -1):
            rarity = table.rarity[member, attribute, table.chosen[k]]
            if rarity:
                level, times = table.levels[member, attribute, table.chosen[k]], table.repeats[attribute, k]
                attention = weights.attention[attribute, back, times]
                pull = attention * m_over_u(weights, attribute, context, level, rarity)
                if counting:
                    counts.levels[attribute, context, level] += share * pull / likelihood
                    counts.attended[attribute, back, times, 0] += share * pull / likelihood
                    counts.attended[attribute, back, times, 1] += share * attention / offered
                else:
                    likelihood, offered = likelihood + pull, offered + attention
                back = min(back + 1, FURTHEST)
