"""Scores for an experiment: each method on each graph at each threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grouplink.compiled import in_threads
from grouplink.evaluation.categories import Mapping
from grouplink.evaluation.measures import score


@dataclass(frozen=True)
class Sweep:
    """One method's clusterings of one graph."""

    keys: dict[str, str]  # attribute_set, weighting, method, and in a grid, setting
    thresholds: Sequence[float]  # [nan] for a method without one
    labels: np.ndarray  # (thresholds, records)

    def at(self, threshold: float) -> np.ndarray | None:
        """The clustering at a threshold, if there is one. A method without thresholds has it at all."""
        found = np.flatnonzero(np.isclose(self.thresholds, threshold, 0, 1e-9) | np.isnan(self.thresholds))
        return self.labels[found[0]] if len(found) else None


def score_sweep(truth: np.ndarray, sweep: Sweep, mapping: Mapping = "greedy") -> pd.DataFrame:
    """A row of every measure for each threshold."""
    scores = in_threads(lambda labels: score(truth, labels, mapping), sweep.labels)
    rows = zip(sweep.thresholds, scores, strict=True)
    return pd.DataFrame([{**sweep.keys, "threshold": float(threshold), **row} for threshold, row in rows])


def best_rows(metrics: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The row with the highest pairwise F1 in each group, best first. The earlier row wins a tie."""
    return metrics.sort_values("f1", ascending=False, kind="stable").drop_duplicates(by)
