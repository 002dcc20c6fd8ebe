"""The small changes that could be made to a clustering, and what each would gain."""

from typing import NamedTuple

import numpy as np

from grouplink.compiled import bare_kernel, in_threads
from grouplink.model.batch import Batch, Register
from grouplink.model.calendar import UNDATED
from grouplink.model.masks import WIDTH, before, has, only
from grouplink.model.score import Table, Weights, empty_table, fill, score
from grouplink.model.vocabulary import Vocabulary
from grouplink.partitions import in_order_of, starts_of

_SHOWN = WIDTH // 2  # a larger cluster is judged by this many of its records, evenly spaced
_MOST_MASKS = 4 * WIDTH
_LEAST_GAIN = -10.0
_LEAST_PULL = 1e-3  # of the other cluster on a record, relative to its own, for a move to be tried
_CHUNK = 1024


class Clusters(NamedTuple):
    """Each cluster's members in order, under its first member."""

    starts: np.ndarray
    members: np.ndarray


class Moves(NamedTuple):
    """Each move deals the records of clusters a and b (which may be one) to two sides, by its mask."""

    a: np.ndarray
    b: np.ndarray
    mask: np.ndarray
    gain: np.ndarray

    def take(self, chosen: np.ndarray) -> "Moves":
        return Moves(*(field[chosen] for field in self))


def clusters_of(labels: np.ndarray) -> Clusters:
    return Clusters(starts_of(np.bincount(labels, minlength=len(labels))), in_order_of(labels))


def joined(moves: list[Moves]) -> Moves:
    return Moves(*map(np.concatenate, zip(*moves, strict=True)))


def propose(batch: Batch, weights: Weights, clusters: Clusters, a: np.ndarray, b: np.ndarray) -> Moves:
    """The moves for each pair of clusters that are not hopeless."""

    def some(first: int) -> Moves:
        pairs = a[first : first + _CHUNK], b[first : first + _CHUNK]
        room = Moves(*(np.empty(len(pairs[0]) * _MOST_MASKS, kind) for kind in (int, int, int, float)))
        table, masks = empty_table(len(batch.register.kinds)), np.empty(_MOST_MASKS, np.int64)
        count = _propose(batch.register, batch.words, weights, clusters, pairs, table, masks, room)
        return room.take(np.arange(count))

    return joined(in_threads(some, range(0, max(len(a), 1), _CHUNK)))


def outcomes(clusters: Clusters, moves: Moves) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For every record that a move involves: the move, the record, and the side that it is dealt to."""
    sizes = np.diff(clusters.starts)
    sizes = sizes[moves.a] + sizes[moves.b] * (moves.a != moves.b)
    records, sides = np.empty(sizes.sum(), np.int64), np.empty(sizes.sum(), np.int64)
    _deal(clusters, moves, np.empty(WIDTH, np.int64), records, sides)
    return np.repeat(np.arange(len(sizes)), sizes), records, sides


@bare_kernel
def gather(clusters: Clusters, a: int, b: int, members: np.ndarray) -> tuple[int, int]:
    """Put the records that stand for a and b in order. Returns their number, and the mask of b's."""
    size, in_b = 0, 0
    for side in range(1 + (a != b)):
        cluster = b if side else a
        start, whole = clusters.starts[cluster], clusters.starts[cluster + 1] - clusters.starts[cluster]
        shown = min(whole, _SHOWN if a != b else WIDTH)
        for k in range(shown):
            record, place = clusters.members[start + k * whole // shown], size
            while place and members[place - 1] > record:
                members[place], place = members[place - 1], place - 1
            members[place], size = record, size + 1
            in_b |= side * only(place)  # b's earlier records stand before this one, so they have not moved
    return size, in_b


@bare_kernel
def _deal(
    clusters: Clusters, moves: Moves, members: np.ndarray, records: np.ndarray, sides: np.ndarray
) -> None:
    """A record of a large cluster that was not shown goes with most of those that were."""
    count = 0
    for move in range(len(moves.a)):
        a, b, mask = moves.a[move], moves.b[move], moves.mask[move]
        size, in_b = gather(clusters, a, b, members)
        for side in range(1 + (a != b)):
            cluster, votes, shown = b if side else a, 0, 0
            for k in range(size):
                if has(in_b, k) == side:
                    votes += 1 if has(mask, k) else -1
            for k in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
                record = records[count] = clusters.members[k]
                while shown < size - 1 and members[shown] < record:
                    shown += 1
                sides[count] = has(mask, shown) if members[shown] == record else int(votes > 0)
                count += 1


@bare_kernel
def _propose(
    register: Register,
    words: Vocabulary,
    weights: Weights,
    clusters: Clusters,
    pairs: tuple[np.ndarray, np.ndarray],
    table: Table,
    masks: np.ndarray,
    found: Moves,
) -> int:
    count = 0
    for pair in range(len(pairs[0])):
        a, b = pairs[0][pair], pairs[1][pair]
        size, in_b = gather(clusters, a, b, table.members)
        fill(register, words, weights, table, size)
        dated, everyone = register.day[table.members[0]] != UNDATED, before(size)
        masks[0], present = in_b, 0.0
        if in_b:
            tried = _exchanges(table.likeness, size, in_b, dated, masks)
        else:
            tried = _splits(table.likeness, size, dated, masks)
        for k in range(tried):
            # A mask and the rest are the same move, so name each by the side without the first member.
            mask = masks[k] = masks[k] ^ everyone if has(masks[k], 0) else masks[k]
            repeated = False
            for earlier in range(k):
                repeated |= masks[earlier] == mask
            if repeated:
                continue
            total = 0.0
            for side in (mask, mask ^ everyone):
                total += score(register, weights, table, side)
            if not k:
                present = total
            elif total - present > _LEAST_GAIN:
                found.a[count], found.b[count] = a, b
                found.mask[count], found.gain[count] = mask, total - present
                count += 1
    return count


@bare_kernel
def _splits(likeness: np.ndarray, size: int, dated: bool, masks: np.ndarray) -> int:
    """Take one record out, cut at a date, or grow two clusters from the two least alike records."""
    count, x, y = 1, 0, size - 1
    for i in range(size):
        masks[count], masks[count + 1] = only(i), before(i) if dated else 0
        count += 2
        for j in range(i):
            if likeness[i, j] < likeness[x, y]:
                x, y = i, j
    with_x, placed = only(x), only(x) | only(y)
    for _ in range(3):
        masks[count] = only(x)
        for i in range(size):
            pull = 0.0
            for j in range(size):
                if has(placed, j):
                    pull += likeness[i, j] if has(with_x, j) else -likeness[i, j]
            if i != y and pull > 0:
                masks[count] |= only(i)
        with_x, count = masks[count], count + 1
        placed = placed if with_x == only(x) else before(size)
    return count


@bare_kernel
def _exchanges(likeness: np.ndarray, size: int, in_b: int, dated: bool, masks: np.ndarray) -> int:
    """Merge; pass a record across, alone or with those before, after or next to it; or swap pasts."""
    masks[1], count, drawn_across, everyone = 0, 2, 0, before(size)
    for i in range(size):
        fellows = in_b if has(in_b, i) else in_b ^ everyone
        own, other = 0.0, 0.0
        for j in range(size):
            if has(fellows, j):
                own = max(own, likeness[i, j])
            else:
                other = max(other, likeness[i, j])
        if other > _LEAST_PULL * own and count < len(masks) - 6:
            drawn_across |= only(i) if other > own else 0
            with_later, with_earlier = fellows & ~before(i), fellows & before(i + 1)
            with_next = (only(i) | only(i + 1)) & everyone
            for crossing in (only(i), with_later, with_earlier, before(i), with_next):
                masks[count], count = in_b ^ crossing, count + 1
                if not dated:
                    break
    masks[count] = in_b ^ drawn_across
    return count + 1
