"""What the methods share: a clustering per threshold, its labels, and the temporal rule for clusters."""

from collections.abc import Callable, Sequence

import numpy as np

from grouplink.comparison.compare import millionths
from grouplink.compiled import bare_kernel, in_threads
from grouplink.partitions import smallest_member
from grouplink.records.temporal import TemporalRule, can_be_siblings
from grouplink.records.types import FIRST_DAY


def sweep(groups_at: Callable[[int], np.ndarray], thresholds: Sequence[float]) -> np.ndarray:
    """The labels at each threshold, which `groups_at` gets in millionths, on this job's threads."""
    return np.stack(in_threads(lambda cut: smallest_member(groups_at(cut)), millionths(thresholds).tolist()))


def has_dates(rule: TemporalRule) -> bool:
    """Whether any pair could fail. If none can, the methods skip their checks, which are quadratic."""
    return bool(np.count_nonzero(rule.earliest > FIRST_DAY) > 1)


@bare_kernel
def all_pass(rule: TemporalRule, following: np.ndarray, a: int, size_a: int, b: int, size_b: int) -> bool:
    """Whether every pair passes between two clusters, whose members `following` links in rings."""
    for _ in range(size_a):
        for _ in range(size_b):
            if not can_be_siblings(rule, a, b):
                return False
            b = following[b]
        a = following[a]
    return True
