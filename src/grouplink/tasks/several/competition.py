"""Candidates that compete, since each record has one partner at most in another file.

With odds w for each candidate pair, a matching is as likely as the product of its pairs' odds. A pair's
chance over all matchings comes from belief propagation: Williams and Lau (2014), "Approximate evaluation of
marginal association probabilities with belief propagation".
"""

import numpy as np

from grouplink.compiled import bare_kernel
from grouplink.matching import heaviest_matching
from grouplink.partitions import in_order_of, pack

LINKED_FROM = (
    0.4  # A pair raises the expected F1 if its chance is over half that F1, which is mostly above 0.8.
)
_LARGEST_LOG = 600  # so that sums of odds stay finite


def odds_of(weight: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(weight, -_LARGEST_LOG, _LARGEST_LOG))


def chance_of(odds: np.ndarray) -> np.ndarray:
    return odds / (1 + odds)


class Contest:
    """Pairs between two sides, whose members have different numbers. Each call goes on from the last."""

    def __init__(self, left: np.ndarray, right: np.ndarray) -> None:
        self.left, self.right = left.astype(np.int32, copy=False), right.astype(np.int32, copy=False)
        self.size = int(max(left.max(initial=0), right.max(initial=0))) + 1
        self._free = np.ones((2, len(left)))  # the chance that no rival has the pair's left, or its right

    def chances(self, odds: np.ndarray, sweeps: int) -> np.ndarray:
        """Each pair's chance of being in the matching.

        >>> Contest(np.array([0, 0]), np.array([1, 2])).chances(np.array([1e6, 1e6]), 2).round(2)
        array([0.5, 0.5])
        """
        totals = np.empty((self.size, 2))
        for _ in range(sweeps):
            _pass_messages(self.left, odds, self._free[1], totals, self._free[0])
            _pass_messages(self.right, odds, self._free[0], totals, self._free[1])
        return chance_of(odds * self._free[0] * self._free[1])

    def best(self, chances: np.ndarray) -> np.ndarray:
        """The pairs of the matching whose chances are furthest, in all, above LINKED_FROM."""
        likely = np.flatnonzero(chances > LINKED_FROM)
        likely = likely[in_order_of(self.left[likely])]
        rows, columns = (side[likely].astype(np.int64) for side in (self.left, self.right))
        return (
            likely[heaviest_matching(rows, columns, chances[likely] - LINKED_FROM)] if len(likely) else likely
        )

    def with_exchanges(self, chances: np.ndarray, odds: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """The chances, given that two chosen pairs could exchange partners: propagation underrates that."""
        own = np.full(self.size, -1)
        own[self.left[chosen]] = own[self.right[chosen]] = chosen
        first, second = own[self.left], own[self.right]
        crossing = np.flatnonzero((first >= 0) & (second >= 0) & (first != second))
        first, second = first[crossing], second[crossing]
        keys = pack(first, second)
        order = np.argsort(keys)
        place = order[np.searchsorted(keys, pack(second, first), sorter=order) % max(len(keys), 1)]
        gain = odds[crossing] / odds[first] * (odds[crossing[place]] / odds[second])
        gain = np.where(keys[place] == pack(second, first), gain, 0)
        total = 1 + np.bincount(first, gain, len(odds))
        result = np.minimum(chances, 1 / total)
        result[crossing] = np.maximum(chances[crossing], gain / np.maximum(total[first], total[second]))
        return result


@bare_kernel
def _pass_messages(
    ends: np.ndarray, odds: np.ndarray, far_end_free: np.ndarray, totals: np.ndarray, free: np.ndarray
) -> None:
    """free = 1 / (1 + the sum of the claims of the other pairs at this end)."""
    totals[:] = 0
    # The largest claim is kept apart: taking it from a sum would leave only rounding error.
    for pair in range(len(ends)):
        claim, largest = odds[pair] * far_end_free[pair], totals[ends[pair], 0]
        totals[ends[pair], 0] = max(claim, largest)
        totals[ends[pair], 1] += min(claim, largest)
    for pair in range(len(ends)):
        claim, largest = odds[pair] * far_end_free[pair], totals[ends[pair], 0]
        free[pair] = 1 / (1 + totals[ends[pair], 1] + (largest - claim))
