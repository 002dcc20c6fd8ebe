"""Nicknames and spellings, found as values that share a cluster far more often than chance would have it."""

import numpy as np

from grouplink.model.batch import Batch
from grouplink.model.saved import BLANKS_NAME
from grouplink.model.vocabulary import Variants
from grouplink.partitions import distinct, pack, unpack

# About minus the log of the chance of so many meetings. Less is needed of a value that seldom stands alone.
_SURPRISE = 6.0, 3.0
_MOST_VALUES = 9  # in one cluster


def find_variants(batch: Batch, labels: np.ndarray) -> Variants:
    return {
        name: [(batch.values[x], batch.values[y], chance) for x, y, chance in variant_pairs(codes, labels)]
        for name, codes in zip(batch.spans, batch.register.codes.T, strict=True)
        if name != BLANKS_NAME
    }


def variant_pairs(codes: np.ndarray, labels: np.ndarray) -> list[tuple[int, int, float]]:
    """Of one attribute: the rarer value, the commoner, and the chance of meeting the one given the other."""
    cluster, value = unpack(distinct(pack(labels, codes)[codes >= 0]))
    clusters_with = np.bincount(value)
    meetings = np.concatenate(
        [pack(value[:-k], value[k:])[cluster[:-k] == cluster[k:]] for k in range(1, _MOST_VALUES)]
    )
    pairs, together = np.unique(meetings, return_counts=True)
    x, y = unpack(pairs)
    expected = clusters_with[x] * clusters_with[y] / max(len(value), 1) ** 2 * 2 * len(meetings)
    surprise = together * np.log(together / expected) - together + expected
    rarer, commoner = np.where(clusters_with[x] <= clusters_with[y], (x, y), (y, x))
    # One meeting is left out, so that no cluster vouches for itself.
    chances = (together - 1) / clusters_with[rarer]
    kept = (together > 1) & (together > 3 * expected) & (surprise > np.where(chances < 1 / 3, *_SURPRISE))
    return list(zip(rarer[kept].tolist(), commoner[kept].tolist(), chances[kept].tolist(), strict=True))
