"""A linkage's quality, estimated from a sample of records whose whole true groups were checked."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.evaluation.categories import CATEGORIES, record_categories
from grouplink.evaluation.contingency import UNLABELLED

# Chosen on generated registers, for narrow intervals that still hold where the confidence is wrong.
_LEAST_DOUBT = 0.01
_SHARE_OF_WORST = 0.25  # of the doubt about a cluster's least sure record, which its other records bear too
_SHARE_OF_MEAN = 0.5
_SIZE_POWER = 0.6  # a record of a large cluster is in more pairs
_DOUBT_BANDS = (0.01, 0.1, 0.3)


class Sample(NamedTuple):
    records: np.ndarray  # positions, with like records next to each other
    chances: np.ndarray  # of being drawn, for every record


class Estimate(NamedTuple):
    estimate: float  # NaN where the sample holds nothing to judge by
    low: float
    high: float

    def complement(self) -> "Estimate":
        return Estimate(1 - self.estimate, 1 - self.high, 1 - self.low)


def draw(labels: np.ndarray, confidence: np.ndarray, size: int, seed: int) -> Sample:
    """Draw `size` records, favouring the doubtful and those of large clusters. NaN is no doubt.

    The records are lined up by doubt, size and cluster, and taken at even steps of their summed chances.
    So each kind has its share of the sample, and few clusters are drawn twice.
    """
    doubt = np.nan_to_num(1 - confidence).clip(0, 1)
    worst = pd.Series(doubt).groupby(labels).transform("max").to_numpy()
    members = np.bincount(labels)[labels]
    risk = doubt + _SHARE_OF_WORST * worst + _SHARE_OF_MEAN * doubt.mean() + _LEAST_DOUBT
    size = min(size, len(labels))
    chances = _chances(np.sqrt(risk) * members**_SIZE_POWER, size)
    random = np.random.default_rng(seed)
    line = np.lexsort((random.random(labels.max() + 1)[labels], members, np.digitize(worst, _DOUBT_BANDS)))
    steps = np.arange(size) + random.random()
    return Sample(line[np.searchsorted(np.cumsum(chances[line])[:-1], steps, "right")], chances)


def _chances(weights: np.ndarray, size: int) -> np.ndarray:
    """In proportion to the weights but at most 1, and summing to `size`."""
    chances, free = np.ones(len(weights)), np.full(len(weights), size < len(weights))
    while free.any():
        chances[free] = weights[free] * (size - np.count_nonzero(~free)) / weights[free].sum()
        if chances.max() <= 1:
            break
        free &= chances < 1
        chances[~free] = 1
    return chances


def estimates(labels: np.ndarray, truth: np.ndarray, sample: Sample) -> dict[str, Estimate]:
    """Pairwise precision, recall and F1, and each category's share of the records, with 95% intervals.

    `truth` must label the whole true group of each sampled record; its other labels are not used.
    Any record of a group would reveal it, so its counts are divided by the sum of its records' chances.
    """
    group = pd.Index(np.unique(truth[sample.records])).get_indexer(truth)
    checked = np.flatnonzero(group != UNLABELLED)
    own, drawn = group[checked], group[sample.records]
    weight = 1 / np.bincount(own, sample.chances[checked])[drawn]

    def weighted(by_record: np.ndarray) -> np.ndarray:
        return np.bincount(own, by_record)[drawn] * weight

    def share(part: np.ndarray, whole: np.ndarray, surprise: np.ndarray) -> Estimate:
        return _share(weighted(part), weighted(whole), weighted(surprise), 1 - sample.chances[sample.records])

    true_size, size = np.bincount(own)[own], np.bincount(labels)[labels[checked]]
    shared = pd.Series(own).groupby([own, labels[checked]]).transform("size").to_numpy()
    # The errors that a sample may have missed: a cluster that is really two, and a group that is cut in two.
    merged, cut = np.where(size > 1, size / 2, 0), np.maximum(true_size / 2, 1)
    errors = {
        "precision": share(size - shared, size - 1, merged),
        "recall": share(true_size - shared, true_size - 1, cut),
        "f1": share(size + true_size - 2 * shared, size + true_size - 2, cut),
    }
    # A category can depend on the rest of a cluster, which was not checked. That is taken to be one group.
    category = record_categories(np.where(group == UNLABELLED, len(drawn) + labels, group), labels)[checked]
    each = np.ones(len(checked))
    shares = {name: share(category == k, each, each) for k, name in enumerate(CATEGORIES)}
    return {name: error.complement() for name, error in errors.items()} | shares


def _share(part: np.ndarray, whole: np.ndarray, surprise: np.ndarray, undrawn: np.ndarray) -> Estimate:
    """The ratio of two weighted sums, with limits from beta distributions of its mean and variance.

    A sample with no errors has no variance. So each limit allows for half an unseen case on its side,
    of the size in `surprise`. With equal weights the upper limit is then about that of Jeffreys' interval.
    """
    total = whole.sum()
    if not total:
        return Estimate(np.nan, 0.0, 1.0)
    ratio = part.sum() / total
    residuals = (part - ratio * whole) * np.sqrt(undrawn) / total
    variance = np.sum((residuals - np.roll(residuals, 1)) ** 2) / 2
    unseen = np.sum(undrawn * surprise**2) / surprise.sum() / total

    def limit(case: float, tail: float) -> float:
        from scipy.special import betaincinv

        mean = (ratio + case * unseen / 2) / (1 + unseen / 2)
        spread = (variance + (unseen * (case - ratio)) ** 2 / 2) / (1 + unseen / 2) ** 2
        if not spread or not 0 < mean < 1:
            return mean
        cases = max(mean * (1 - mean) / spread - 1, 1)
        return float(betaincinv(mean * cases, (1 - mean) * cases, tail))

    return Estimate(float(ratio), min(limit(0, 0.025), ratio), max(limit(1, 0.975), ratio))
