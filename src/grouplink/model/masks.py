"""Sets of a few records as the bits of one number, which the search can try by the million."""

import numpy as np

from grouplink.compiled import inline_kernel

WIDTH = 62  # the most records in a set
_ONE = np.uint64(1)


@inline_kernel
def only(member: int) -> int:
    return 1 << member


@inline_kernel
def before(member: int) -> int:
    """All the members that come before this one."""
    return (1 << member) - 1


@inline_kernel
def has(mask: int, member: int) -> int:
    return mask >> member & 1


@inline_kernel
def size_of(mask: int) -> int:
    count, word = 0, np.uint64(mask)
    while word:  # The compiler turns this loop into one instruction.
        word &= word - _ONE
        count += 1
    return count


@inline_kernel
def first_of(mask: int) -> int:
    return size_of((mask & -mask) - 1)
