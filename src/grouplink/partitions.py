"""Partitions of records as labels, and pairs of numbers packed into one."""

import numpy as np

_HALF = 32  # bits for each of a pair


def pack(major: np.ndarray, minor: np.ndarray | int) -> np.ndarray:
    """One number for each pair, which sorts as the pairs do. `minor` is from 0 to below 2^32.

    >>> unpack(np.sort(pack(np.array([2, 1, 1]), np.array([0, 7, 3]))))
    (array([1, 1, 2]), array([3, 7, 0]))
    """
    return major.astype(np.int64, copy=False) << _HALF | minor


def pack_unordered(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`pack` with the smaller of each pair first."""
    return pack(np.minimum(a, b), np.maximum(a, b))


def unpack(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return pairs >> _HALF, pairs & (2**_HALF - 1)


def distinct(numbers: np.ndarray) -> np.ndarray:
    """`np.unique` by sorting, which for packed pairs is several times as fast as its hashing."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=numbers[:1] - 1) > 0]


def in_order_of(labels: np.ndarray) -> np.ndarray:
    """Positions by label and then by position: a stable argsort, but several times as fast."""
    return unpack(np.sort(pack(labels, np.arange(len(labels)))))[1]


def starts_of(sizes: np.ndarray) -> np.ndarray:
    """For groups that lie end to end, where each starts, and where the last one ends.

    >>> starts_of(np.array([2, 0, 1]))
    array([0, 2, 2, 3])
    """
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def seen_before(groups: np.ndarray) -> np.ndarray:
    """For each record, how many earlier ones are in its group. Groups are numbered from 0."""
    order, sizes = in_order_of(groups), np.bincount(groups)
    seen = np.empty(len(groups), np.int64)
    seen[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return seen


def smallest_member(groups: np.ndarray) -> np.ndarray:
    """Labels from group numbers, which run from 0."""
    smallest = np.full(groups.max(initial=0) + 1, len(groups), np.int32)
    np.minimum.at(smallest, groups, np.arange(len(groups), dtype=np.int32))
    return smallest[groups]


def connected(size: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Labels of the groups that some pairs join.

    >>> connected(4, np.array([3]), np.array([1]))
    array([0, 1, 2, 1])
    """
    if not len(a):
        return np.arange(size)
    from scipy.sparse import coo_array, csgraph

    pairs = coo_array((np.ones(len(a), bool), (a, b)), (size, size))
    return smallest_member(csgraph.connected_components(pairs, directed=False)[1]).astype(np.int64)
