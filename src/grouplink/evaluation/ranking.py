"""Ranking methods fairly: each one's setting is chosen on some true clusters and scored on the others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from grouplink.compiled import in_threads
from grouplink.evaluation.areas import curve_keys
from grouplink.evaluation.categories import CATEGORIES, Mapping, categories_by_size
from grouplink.evaluation.contingency import UNLABELLED, contingency
from grouplink.evaluation.intervals import counts_by_true_cluster, intervals_of_counts, pairs_by_true_cluster
from grouplink.evaluation.sweeps import Sweep, best_rows

FOLDS = 5


def deal_folds(truth: np.ndarray, seed: int) -> np.ndarray:
    """A fold for each true cluster, in the order of the clusters' first records."""
    clusters = len(pd.unique(truth[truth != UNLABELLED]))
    return np.random.default_rng(seed).permutation(clusters) % FOLDS


def held_out_counts(
    truth: np.ndarray, clusterings: Sequence[np.ndarray], folds: np.ndarray, mapping: Mapping
) -> np.ndarray:
    """Each true cluster's counts, in the clustering that has the best F1 on the folds other than its own."""

    def pairs_outside_each_fold(labels: np.ndarray) -> np.ndarray:
        pairs = pairs_by_true_cluster(contingency(truth, labels)).T
        return np.stack([ends.sum() - np.bincount(folds, ends, FOLDS) for ends in pairs])

    f1 = _f1(*np.stack(in_threads(pairs_outside_each_fold, clusterings), axis=1))
    choice = f1.argmax(axis=0)[folds]
    counts = np.zeros((len(folds), 3 + len(CATEGORIES)))
    for k in np.unique(choice):
        counts[choice == k] = counts_by_true_cluster(truth, clusterings[k], mapping)[choice == k]
    return counts


def leaders(
    truth: np.ndarray,
    metrics: pd.DataFrame,
    sweeps: Sequence[Sweep],
    mapping: Mapping = "greedy",
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each method at its best, in the order of held-out F1; and those clusterings by true size.

    `behind` is how far a method's held-out F1 is below the first one's.
    """
    keys, folds = curve_keys(metrics), deal_folds(truth, seed)
    best = best_rows(metrics, ["method"]).reset_index(drop=True)
    by_keys = {tuple(sweep.keys.get(key, "") for key in keys): sweep for sweep in sweeps}
    curves = best[keys].fillna("").itertuples(index=False, name=None)
    labels = [np.asarray(by_keys[curve].at(at)) for curve, at in zip(curves, best["threshold"], strict=True)]
    tried = (
        [row for sweep in sweeps if sweep.keys["method"] == method for row in sweep.labels]
        for method in best["method"]
    )
    held_out = [held_out_counts(truth, clusterings, folds, mapping) for clusterings in tried]

    order = np.argsort([-_f1(*counts[:, :3].sum(axis=0)) for counts in held_out], kind="stable")
    best = best.loc[order, [*keys, "threshold", "precision", "recall", "f1", *CATEGORIES]]
    in_sample = [counts_by_true_cluster(truth, labels[k], mapping) for k in order]
    drawn = intervals_of_counts([*(held_out[k] for k in order), *in_sample], seed).query("measure == 'f1'")
    held, same = drawn[: len(order)], drawn[len(order) :]
    best[["f1_low", "f1_high"]] = same[["low", "high"]].to_numpy()
    best[["held_out_f1", "held_out_low", "held_out_high"]] = held[["value", "low", "high"]].to_numpy()
    lead = 0 - held[["difference", "difference_high", "difference_low"]]
    best[["behind", "behind_low", "behind_high"]] = lead.to_numpy()
    by_size = pd.concat([categories_by_size(truth, labels[k], mapping) for k in order], keys=best["method"])
    return best.reset_index(drop=True), by_size.reset_index("method").reset_index(drop=True)


def _f1(right: np.ndarray, found: np.ndarray, true: np.ndarray) -> np.ndarray:
    return np.where(found + true > 0, 2 * right / np.maximum(found + true, 1), 1)
