"""What a blocker returns: pairs that can be counted before they are built."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from grouplink.partitions import pack, unpack
from grouplink.records.types import MISSING


class Blocks(NamedTuple):
    """Record r is paired with those of `members[first[r]:last[r]]` that come after it."""

    name: str
    pairs: int
    members: np.ndarray
    first: np.ndarray
    last: np.ndarray


def joint_key(parts: Iterable[np.ndarray]) -> np.ndarray:
    """One key below 2**31 that sorts as the parts do in turn. It is MISSING where any part is."""
    first, *others = parts
    key = first.astype(np.int64)
    for part in others:
        key = np.where((key < 0) | (part < 0), MISSING, key * (int(part.max(initial=0)) + 1) + part)
        if key.max(initial=0) >= 2**31:
            key = np.where(key < 0, MISSING, np.unique(key, return_inverse=True)[1])
    return key


def blocks_by_key(
    name: str, areas: np.ndarray, parts: Iterable[np.ndarray], reach: int = 0, largest: int | None = None
) -> Blocks:
    """Pair the records of an area whose keys are equal, or at most `reach` distinct keys apart.

    A key that more than `largest` records share pairs none.
    """
    key = joint_key([areas, *parts])
    present = np.flatnonzero(key >= 0)
    keys, members = unpack(np.sort(pack(key[present], present)))
    members = members.astype(np.int32)
    opens = np.diff(keys, prepend=MISSING) > 0
    bounds = np.append(np.flatnonzero(opens), len(members))
    block = np.cumsum(opens) - 1
    begin, end = np.arange(1, len(members) + 1), bounds[block + 1]
    if largest:
        end = np.where(np.diff(bounds)[block] > largest, begin, end)
    if reach:
        area = areas[members]
        end = np.minimum(
            bounds[np.minimum(block + 1 + reach, len(bounds) - 1)], area.searchsorted(area, "right")
        )
    pairs = int((end - begin).sum())
    if reach:  # a record that comes later may have an earlier key
        begin = np.maximum(bounds[np.maximum(block - reach, 0)], area.searchsorted(area))
    first, last = np.zeros((2, len(key)), np.int32)
    first[members], last[members] = begin, end
    return Blocks(name, pairs, members, first, last)
