"""How much work blocking saves, and how many true pairs it keeps."""

import numpy as np

from grouplink.blocking.blocks import joint_key
from grouplink.blocking.candidates import Candidates


def pairs_within(groups: np.ndarray) -> int:
    """How many pairs of records share a group. A negative group is none."""
    sizes = np.unique(groups[groups >= 0], return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def tally(candidates: Candidates, truth: np.ndarray | None = None) -> np.ndarray:
    """The number of pairs and of true pairs. The tallies of shards add up."""
    if truth is None:
        return np.array([len(candidates.partners), 0])
    truth = truth.astype(np.int32)
    left = np.repeat(np.where(truth < 0, -2, truth), np.diff(candidates.starts))
    return np.array([len(left), np.count_nonzero(left == truth[candidates.partners])])


def blocking_quality(
    total: np.ndarray, size: int, truth: np.ndarray | None = None, source: np.ndarray | None = None
) -> dict[str, float]:
    """Candidates, reduction ratio and, with a truth, pairs completeness, from the summed tallies.

    With each record's `source`, only pairs across files count.
    """
    pairs, kept = total.tolist()
    possible = size * (size - 1) // 2 - (0 if source is None else pairs_within(source))
    quality = {"candidates": pairs, "reduction_ratio": 1 - pairs / max(possible, 1)}
    if truth is not None:
        true_pairs = pairs_within(truth) - (0 if source is None else pairs_within(joint_key([truth, source])))
        quality["pairs_completeness"] = kept / true_pairs if true_pairs else 1.0
    return quality
