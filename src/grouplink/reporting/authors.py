"""The figures and the summary of an experiment on a bibliography."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grouplink.reporting.canvas import COLOURS, MARKERS, panels
from grouplink.reporting.figures import UNIT, Paths, draw_categories
from grouplink.reporting.study import sentences
from grouplink.reporting.table import Table
from grouplink.reporting.tables import ABSENT, decimal, table6

CUT = "Cut (hops)"
METHODS = {
    "complete": "Complete linkage",
    "average": "Average linkage",
    "single": "Single linkage",
    "naive": "One person per name",
    "evidence": "Evidence model (ours)",
}
MEASURES = {"micro_f1": "Micro F1", "macro_f1": "Macro F1", "name_f1": "Pairwise F1, mean over names"}


def _named(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(method=table["method"].map(METHODS))


def draw_f1(metrics: pd.DataFrame, paths: Paths, note: str = "") -> None:
    """The notebook's figure, and a third panel with the field's usual measure."""
    levels = {"naive": ("#555555", (0, (3, 1.5))), "evidence": ("black", "-")}
    caption = "F1 against the cut, in hops between two mentions of a name. The level lines have no cut."
    with panels(
        list(MEASURES.values()), paths, xlabel=CUT, ylabel="F1", note=sentences(note), caption=caption
    ) as axes:
        for panel, measure in zip(axes, MEASURES, strict=True):
            cuts = metrics["threshold"].dropna().unique()
            panel.set(ylim=UNIT, xticks=cuts[:: 1 + len(cuts) // 10])
            for method, rows in metrics.groupby("method", sort=False):
                if method in levels:
                    colour, dashes = levels[method]
                    panel.axhline(
                        rows[measure].iloc[0], color=colour, linestyle=dashes, label=METHODS[method]
                    )
                else:
                    k, points = list(METHODS).index(method), rows[["threshold", measure]].to_numpy().T
                    panel.plot(*points, color=COLOURS[k], marker=MARKERS[k], label=METHODS[method])


def draw_cut_categories(metrics: pd.DataFrame, paths: Paths, note: str = "") -> None:
    draw_categories(_named(metrics), paths, note, CUT)


def best_cuts(metrics: pd.DataFrame) -> pd.DataFrame:
    """Each method's best row by the mean over names, the best method first."""
    return metrics.sort_values("name_f1", ascending=False, kind="stable").drop_duplicates("method")


def summary(auc: pd.DataFrame, metrics: pd.DataFrame, note: str = "") -> dict[str, Table]:
    """The areas over the cuts, and each method at its best cut, by their names in the report."""
    measures = ["name_f1", "micro_f1", "macro_f1", "f1"]
    best = _named(best_cuts(metrics))
    rows = [
        [
            row["method"],
            ABSENT if np.isnan(row["threshold"]) else f"{row['threshold']:g}",
            *map(decimal, row[measures]),
        ]
        for _, row in best.iterrows()
    ]
    header = ["Method", "Cut", "Mean over names", "Micro", "Macro", "All pairs"]
    areas = replace(
        table6(_named(auc), _named(metrics), note), caption="Areas under the curves, over the cuts"
    )
    in_sample = "Each cut is the best for the mean over names, chosen in-sample."
    return {"auc": areas, "by_name": Table("F1 of each method", header, rows, note=in_sample)}
