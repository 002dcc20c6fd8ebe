"""Bootstrap intervals over true clusters, for single linkages and for their differences."""

import numpy as np
import pandas as pd

from grouplink.compiled import in_threads
from grouplink.evaluation.categories import CATEGORIES, Mapping, category_counts
from grouplink.evaluation.contingency import Contingency, contingency
from grouplink.partitions import in_order_of

MEASURES = ("precision", "recall", "f1", *CATEGORIES)
BATCHES, RESAMPLES_PER_BATCH = 10, 100
QUANTILES = (0.025, 0.975)


def pairs_by_true_cluster(table: Contingency) -> np.ndarray:
    """The ends of right, predicted and true pairs, a row for each true cluster."""
    right, found, true = table.pair_ends()
    # A wrong pair goes wholly to the earlier of its two true clusters. Shared between them, one wrong merge
    # would pass for two independent errors, and the intervals would be too narrow.
    order = in_order_of(table.predicted)
    earlier = np.empty_like(order)
    earlier[order] = np.cumsum(table.shared[order]) - table.shared[order]
    labelled = np.bincount(table.predicted, table.shared).astype(int)
    earlier -= (np.cumsum(labelled) - labelled)[table.predicted]
    later_less_earlier = labelled[table.predicted] - table.shared - 2 * earlier
    found += table.shared * later_less_earlier
    return np.column_stack([np.bincount(table.true, ends) for ends in (right, found, true)])


def counts_by_true_cluster(truth: np.ndarray, predicted: np.ndarray, mapping: Mapping) -> np.ndarray:
    """The pairs as above, and then the records in each category."""
    table = contingency(truth, predicted)
    return np.column_stack([pairs_by_true_cluster(table), category_counts(table, mapping, by=table.true)])


def _measures(totals: np.ndarray) -> np.ndarray:
    """MEASURES along the last axis, from the sums of the counts above."""
    right, predicted, true = np.moveaxis(totals[..., :3], -1, 0)
    wholes = np.stack([predicted, true, (predicted + true) / 2], axis=-1)
    pairwise = np.where((predicted + true == 0)[..., None], 1, right[..., None] / np.maximum(wholes, 0.5))
    return np.concatenate([pairwise, totals[..., 3:] / totals[..., 3:].sum(axis=-1, keepdims=True)], axis=-1)


def _resampled_totals(counts: np.ndarray, seed: int) -> np.ndarray:
    # Most clusters have the same counts as many others, so draw how often each kind is picked.
    kinds = pd.DataFrame(counts.astype(int)).value_counts(sort=False)
    kind_counts, chances = kinds.index.to_frame().to_numpy(float), kinds.to_numpy() / len(counts)

    def batch(random: np.random.Generator) -> np.ndarray:
        return random.multinomial(len(counts), chances, RESAMPLES_PER_BATCH) @ kind_counts

    return np.concatenate(in_threads(batch, np.random.default_rng(seed).spawn(BATCHES)))


def intervals(
    truth: np.ndarray, predictions: list[np.ndarray], mapping: Mapping = "greedy", seed: int = 0
) -> pd.DataFrame:
    """95% percentile intervals, a row for each prediction (by position) and measure.

    `difference` is the prediction's value less the first prediction's, on the same resamples.
    """
    counted = in_threads(lambda labels: counts_by_true_cluster(truth, labels, mapping), predictions)
    return intervals_of_counts(counted, seed)


def intervals_of_counts(predictions: list[np.ndarray], seed: int = 0) -> pd.DataFrame:
    """The same, from each prediction's `counts_by_true_cluster`."""
    counts = np.hstack(predictions)
    totals = np.vstack([counts.sum(axis=0), _resampled_totals(counts, seed)])
    values = _measures(totals.reshape(len(totals), len(predictions), -1))
    columns: dict[str, np.ndarray] = {}
    for name, prefix, draws in ("value", "", values), ("difference", "difference_", values - values[:, :1]):
        low, high = np.quantile(draws[1:], QUANTILES, axis=0)
        columns |= {name: draws[0].ravel(), f"{prefix}low": low.ravel(), f"{prefix}high": high.ravel()}
    index = pd.MultiIndex.from_product([range(len(predictions)), MEASURES], names=["prediction", "measure"])
    return pd.DataFrame(columns, index).reset_index()
