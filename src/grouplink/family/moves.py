"""The small changes that could be made to a clustering, and what each would gain."""

from typing import NamedTuple

import numpy as np

from grouplink.compiled import bare_kernel, in_threads
from grouplink.family.batch import Batch, Register
from grouplink.family.calendar import UNDATED
from grouplink.family.levels import Vocabulary
from grouplink.family.parameters import Counts, no_counts
from grouplink.family.score import WIDTH, Table, Weights, empty_table, fill, score
from grouplink.partitions import in_order_of

_SHOWN = WIDTH // 2  # a larger cluster is judged by this many of its records, evenly spaced
_MOST_MASKS = 4 * WIDTH
_LEAST_GAIN = -10.0
_CHUNK = 1024


class Clusters(NamedTuple):
    """Each cluster's members in order, under its first member."""

    starts: np.ndarray
    members: np.ndarray


class Moves(NamedTuple):
    """Each move deals the records of clusters a and b (which may be one) into two, by the bits of a mask."""

    a: np.ndarray
    b: np.ndarray
    mask: np.ndarray
    gain: np.ndarray

    def take(self, chosen: np.ndarray) -> "Moves":
        return Moves(*(field[chosen] for field in self))


def clusters_of(labels: np.ndarray) -> Clusters:
    return Clusters(np.append(0, np.cumsum(np.bincount(labels, minlength=len(labels)))), in_order_of(labels))


def joined(moves: list[Moves]) -> Moves:
    return Moves(*map(np.concatenate, zip(*moves, strict=True)))


def propose(batch: Batch, weights: Weights, clusters: Clusters, a: np.ndarray, b: np.ndarray) -> Moves:
    """The moves for each pair of clusters that are not hopeless."""
    attributes = len(batch.register.kinds)

    def some(first: int) -> Moves:
        chunk, room = slice(first, first + _CHUNK), _CHUNK * _MOST_MASKS
        pair, mask, gain = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
        scratch = (empty_table(attributes), np.empty(_MOST_MASKS, np.int64))
        count = _propose(
            batch.register,
            batch.words,
            weights,
            clusters,
            a[chunk],
            b[chunk],
            unused,
            *scratch,
            pair,
            mask,
            gain,
        )
        return Moves(a[chunk][pair[:count]], b[chunk][pair[:count]], mask[:count].copy(), gain[:count].copy())

    unused = no_counts(0, 0)
    return joined(in_threads(some, range(0, max(len(a), 1), _CHUNK)))


def count_events(
    batch: Batch, weights: Weights, clusters: Clusters, moves: Moves, shares: np.ndarray
) -> Counts:
    """The events in the clusters that the moves would make, each weighted by its share."""
    attributes = len(batch.register.kinds)

    def some(half: int) -> Counts:
        counts = no_counts(attributes, len(batch.part))
        a, b, mask, share = (field[half::2].copy() for field in (moves.a, moves.b, moves.mask, shares))
        _count(
            batch.register, batch.words, weights, clusters, a, b, mask, share, empty_table(attributes), counts
        )
        return counts

    return Counts(*map(np.add, *in_threads(some, range(2))))


def outcomes(clusters: Clusters, moves: Moves) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For every record that a move involves: the move, the record, and which of the two it is dealt to."""
    sizes = np.diff(clusters.starts)
    sizes = sizes[moves.a] + sizes[moves.b] * (moves.a != moves.b)
    records, sides = np.empty(sizes.sum(), np.int64), np.empty(sizes.sum(), np.int64)
    _deal(clusters, moves.a, moves.b, moves.mask, np.empty(WIDTH, np.int64), records, sides)
    return np.repeat(np.arange(len(sizes)), sizes), records, sides


@bare_kernel
def _gather(clusters: Clusters, a: int, b: int, members: np.ndarray) -> tuple[int, int]:
    """Put the records that stand for a and b in order. Returns their number, and the mask of b's."""
    size, in_b = 0, 0
    for side in range(1 + (a != b)):
        start = clusters.starts[b if side else a]
        whole = clusters.starts[(b if side else a) + 1] - start
        shown = min(whole, _SHOWN if a != b else WIDTH)
        for k in range(shown):
            record, place = clusters.members[start + k * whole // shown], size
            while place and members[place - 1] > record:
                members[place], place = members[place - 1], place - 1
            members[place], size = record, size + 1
            in_b = (in_b >> place << 1 | side) << place | in_b & ((1 << place) - 1)
    return size, in_b


@bare_kernel
def _deal(
    clusters: Clusters,
    a: np.ndarray,
    b: np.ndarray,
    masks: np.ndarray,
    members: np.ndarray,
    records: np.ndarray,
    sides: np.ndarray,
) -> None:
    count = 0
    for move in range(len(a)):
        size, in_b = _gather(clusters, a[move], b[move], members)
        for side in range(1 + (a[move] != b[move])):
            cluster, votes, shown = b[move] if side else a[move], 0, 0
            for k in range(size):
                votes += (in_b >> k & 1 == side) * (2 * (masks[move] >> k & 1) - 1)
            for k in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
                record = records[count] = clusters.members[k]
                while shown < size - 1 and members[shown] < record:
                    shown += 1
                sides[count] = masks[move] >> shown & 1 if members[shown] == record else int(votes > 0)
                count += 1


@bare_kernel
def _propose(
    register: Register,
    words: Vocabulary,
    weights: Weights,
    clusters: Clusters,
    a: np.ndarray,
    b: np.ndarray,
    unused: Counts,
    table: Table,
    masks: np.ndarray,
    out_pair: np.ndarray,
    out_mask: np.ndarray,
    out_gain: np.ndarray,
) -> int:
    count = 0
    for pair in range(len(a)):
        size, in_b = _gather(clusters, a[pair], b[pair], table.members)
        fill(register, words, weights, table, size)
        dated = register.day[table.members[0]] != UNDATED
        everyone, present = (1 << size) - 1, 0.0
        masks[0] = in_b
        tried = (
            _exchanges(table.likeness, size, in_b, dated, masks)
            if in_b
            else _splits(table.likeness, size, dated, masks)
        )
        for k in range(tried):
            mask = masks[k] = masks[k] ^ (everyone if masks[k] & 1 else 0)
            repeated = False
            for earlier in range(k):
                repeated |= masks[earlier] == mask
            if repeated:
                continue
            total = 0.0
            for side in (mask, mask ^ everyone):
                total += score(register, weights, table, side, unused, 0.0)
            present = present if k else total
            if k and total - present > _LEAST_GAIN:
                out_pair[count], out_mask[count], out_gain[count] = pair, mask, total - present
                count += 1
    return count


@bare_kernel
def _splits(likeness: np.ndarray, size: int, dated: bool, masks: np.ndarray) -> int:
    """Take one record out, cut at a date, or grow two clusters from the two least alike records."""
    count, x, y = 1, 0, size - 1
    for i in range(size):
        masks[count], masks[count + 1] = 1 << i, (1 << i) - 1 if dated else 0
        count += 2
        for j in range(i):
            if likeness[i, j] < likeness[x, y]:
                x, y = i, j
    mask = 1 << x
    for _ in range(3):
        known = (1 << size) - 1 if mask != 1 << x else mask | 1 << y
        dealt = 0
        for i in range(size):
            pull = 0.0
            for j in range(size):
                pull += (known >> j & 1) * (2 * (mask >> j & 1) - 1) * likeness[i, j]
            dealt |= (i == x or (i != y and pull > 0)) << i
        mask = masks[count] = dealt
        count += 1
    return count


@bare_kernel
def _exchanges(likeness: np.ndarray, size: int, in_b: int, dated: bool, masks: np.ndarray) -> int:
    """Merge; pass a record across, alone or with those before, after or next to it; or swap pasts."""
    masks[1], count, drawn = 0, 2, 0
    for i in range(size):
        own, other = 0.0, 0.0
        for j in range(size):
            if (in_b >> i ^ in_b >> j) & 1:
                other = max(other, likeness[i, j])
            else:
                own = max(own, likeness[i, j])
        if other > 1e-3 * own and count < len(masks) - 6:
            drawn |= (other > own) << i
            masks[count], count = in_b ^ 1 << i, count + 1
            if dated:
                fellows, before = in_b ^ (0 if in_b >> i & 1 else (1 << size) - 1), (1 << i) - 1
                masks[count], masks[count + 1] = in_b ^ fellows & ~before, in_b ^ fellows & (2 * before + 1)
                masks[count + 2], masks[count + 3] = in_b ^ before, in_b ^ (3 << i) & ((1 << size) - 1)
                count += 4
    masks[count] = in_b ^ drawn
    return count + 1


@bare_kernel
def _count(
    register: Register,
    words: Vocabulary,
    weights: Weights,
    clusters: Clusters,
    a: np.ndarray,
    b: np.ndarray,
    masks: np.ndarray,
    shares: np.ndarray,
    table: Table,
    counts: Counts,
) -> None:
    for move in range(len(a)):
        size, _ = _gather(clusters, a[move], b[move], table.members)
        fill(register, words, weights, table, size)
        for side in (masks[move], masks[move] ^ ((1 << size) - 1)):
            score(register, weights, table, side, counts, shares[move])
