"""Tables across an experiment's data sets. Those that differ only in their seed are pooled."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from grouplink.reporting.selection import CURVE, areas_of_curves, shown_curves
from grouplink.reporting.study import About, GraphKey, Study, Tables, sentences
from grouplink.reporting.table import Table
from grouplink.reporting.tables import ABSENT, AREAS, HELD_OUT, areas_table, decimal, interval, stacked

OVER_SEEDS = "Where there are several seeds, a value is their mean, with Student's 95% interval for that mean"


def by_pool(study: Study, rows_of: Callable[[list[About]], pd.DataFrame]) -> pd.DataFrame:
    """Each pool's rows, after columns that name it."""
    parts = []
    for pool in study.pools:
        keys = {"dataset": pool[0].entry, "noise": pool[0].noise if pool[0].source == "generated" else np.nan}
        if len(rows := rows_of(pool)):
            parts.append(
                rows.assign(**keys, seeds=len(pool))[[*keys, "seeds", *rows]] if study.several else rows
            )
    return pd.concat(parts, ignore_index=True)


def each_pool(study: Study, table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The name and the rows of each pool in a table from `by_pool`."""
    for about, *_ in study.pools:
        rows = table
        if study.several:
            rows = table[
                table["dataset"].eq(about.entry) & table["noise"].fillna(about.noise).eq(about.noise)
            ]
        if len(rows):
            yield study.pool_name(about), rows


def _means(rows: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """By method: the mean over the seeds, and the margin of its 95% interval."""
    from scipy.special import stdtrit

    methods = rows.groupby("method", sort=False)[measures]
    margins = methods.sem() * stdtrit(len(rows) // methods.ngroups - 1, 0.975)
    return methods.mean().join(margins, rsuffix="_margin")


def pooled_areas(tables: Tables, pool: list[About]) -> pd.DataFrame:
    """Table 6, for the graph that the pool's first data set shows."""
    graph: GraphKey = ()
    parts = []
    for about in pool:
        shown, graph = shown_curves(about.rows(tables["metrics"]), graph)
        parts.append(areas_of_curves(about.rows(tables["auc"]), shown))
    if len(pool) == 1:
        return parts[0]
    rows = pd.concat(parts)
    varies = rows.groupby("method")["setting"].transform("nunique") > 1
    keys = rows.assign(setting=rows["setting"].mask(varies, "each seed's best"))[CURVE].drop_duplicates(
        "method"
    )
    return keys.join(_means(rows, AREAS), on="method")


def pooled_f1(tables: Tables, pool: list[About]) -> pd.DataFrame:
    best = pd.concat(about.rows(tables["best"]) for about in pool)
    best["method"] = best["method"].map(pool[0].shared_name)
    if len(pool) > 1:
        best = _means(best, ["held_out_f1"]).reset_index()
        f1, margin = best["held_out_f1"], best["held_out_f1_margin"]
        best = best.assign(held_out_low=(f1 - margin).clip(0), held_out_high=(f1 + margin).clip(None, 1))
    best = best.sort_values("held_out_f1", ascending=False, kind="stable")
    return best[["method", "held_out_f1", "held_out_low", "held_out_high"]]


def pooled_table6(table: pd.DataFrame, study: Study) -> Table:
    pools, names = list(each_pool(study, table)), study.names
    graphs = [names.graph(*rows.iloc[0][["attribute_set", "weighting"]]) for _, rows in pools]
    one_graph = len(set(graphs)) == 1
    caption = sentences("Table 6. Areas under the curves", graphs[0] * one_graph)
    note = sentences(study.note, OVER_SEEDS if len(pools) < len(study.scored) else "")
    parts = [
        (name if one_graph else f"{name}: {graph}", areas_table(caption, rows, note, names))
        for (name, rows), graph in zip(pools, graphs, strict=True)
    ]
    return replace(stacked(parts), note=max((part.note for _, part in parts), key=len))


def methods_of(study: Study) -> list[str]:
    return list(
        dict.fromkeys(about.shared_name(method) for about in study.scored for method in about.methods)
    )


def datasets_table(table: pd.DataFrame, study: Study) -> Table:
    methods, rows, bold = methods_of(study), list[list[str]](), set[tuple[int, int]]()
    for name, scores in each_pool(study, table):
        scores = scores.set_index("method").reindex(methods)
        f1 = list(map(decimal, scores["held_out_f1"]))
        best = decimal(scores["held_out_f1"].max()) if scores["held_out_f1"].count() > 1 else None
        bold |= {(len(rows), column) for column, cell in enumerate(f1, 1) if cell == best}
        ranges = map(interval, scores["held_out_low"], scores["held_out_high"])
        rows += [[name, *f1], ["", *("" if ABSENT in cell else cell for cell in ranges)]]
    note = sentences(
        study.note,
        HELD_OUT,
        "Bold is the best of a row",
        OVER_SEEDS if len(study.pools) < len(study.scored) else "",
        "For a single data set, the interval comes from resampling its true clusters"
        if any(len(pool) == 1 for pool in study.pools)
        else "",
    )
    header = ["Data set", *map(study.names.method, methods)]
    return Table(
        "Held-out F1 of each method on each data set, with its 95% interval.", header, rows, 1, note, bold
    )
