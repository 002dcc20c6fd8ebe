"""Measures for author identity. Each reads the labelled mentions alone."""

import numpy as np
import pandas as pd

from grouplink.evaluation.contingency import UNLABELLED, contingency
from grouplink.evaluation.intervals import QUANTILES
from grouplink.partitions import pack


def notebook_f1(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Micro and macro F1 of a classification in which each cluster is named after its first mention."""
    labelled = truth != UNLABELLED
    clusters = (
        np.unique(labels[labelled], return_index=True, return_inverse=True) for labels in (truth, predicted)
    )
    true, found = (first[cluster] for _, first, cluster in clusters)
    right, either = (
        np.bincount(true, true == found, len(true)),
        np.bincount(np.append(true, found), None, len(true)),
    )
    return {
        "micro_f1": np.mean(true == found),
        "macro_f1": np.mean(2 * right[either > 0] / either[either > 0]),
    }


def f1_by_name(truth: np.ndarray, predicted: np.ndarray, name: np.ndarray) -> pd.Series:
    """Pairwise F1 within each name that has two or more labelled mentions."""
    labelled = (truth != UNLABELLED) & (name >= 0)
    name = name[labelled]
    table = contingency(pack(name, truth[labelled]), pack(name, predicted[labelled]))
    ends = (table.pair_ends() / table.shared)[:, table.cell_of_record]
    right, found, true = (np.bincount(name, row) for row in ends)
    f1 = np.divide(2 * right, found + true, out=np.ones(len(right)), where=found + true > 0)
    return pd.Series(f1)[np.bincount(name) > 1]


def mean_with_interval(values: np.ndarray, resamples: int = 1000) -> tuple[float, float, float]:
    """The mean, and its 95% interval from resampling the values.

    >>> mean_with_interval(np.array([0.0, 1.0] * 2))
    (0.5, 0.0, 1.0)
    """
    if not len(values):
        return np.nan, np.nan, np.nan
    distinct, counts = np.unique(values, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(values), counts / len(values), resamples)
    low, high = np.quantile(draws @ distinct / len(values), QUANTILES).tolist()
    return float(values.mean()), low, high
