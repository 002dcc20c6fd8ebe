"""An experiment beside the paper: the published Table 6, and whether each of its findings holds."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from grouplink.reporting.across import each_pool
from grouplink.reporting.selection import GRAPH, areas_of_curves, best_settings
from grouplink.reporting.study import PAPER_GRAPH, PAPER_METHODS, PLAIN_NAMES, About, Study, Tables, sentences
from grouplink.reporting.table import Table
from grouplink.reporting.tables import AREAS, AREAS_HEADER, decimal, stacked

# Table 6 of Nanayakkara, Christen, Ranbaduge and Garrett (2019).
PUBLISHED = pd.DataFrame(
    [
        [0.744, 0.036, 0.206, 0.077, 0.010, 0.087, 0.017, 0.567, -0.141],
        [0.775, 0.046, 0.367, 0.333, 0.020, 0.077, 0.020, 0.137, 0.114],
        [0.885, 0.044, 0.413, 0.298, 0.027, 0.077, 0.017, 0.124, 0.123],
    ],
    pd.Index(PAPER_METHODS, name="method"),
    AREAS,
)
THRESHOLDS = [0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]


def beside_published(table6: pd.DataFrame, study: Study) -> pd.DataFrame:
    """For each of the paper's methods, the published row and then this experiment's."""
    parts = [PUBLISHED.reset_index().assign(source="Published")]
    comparable = {study.pool_name(about): about for about in study.scored if about.beside_paper}
    for name, rows in each_pool(study, table6):
        if about := comparable.get(name):
            ours = rows[~rows["method"].isin(study.names.outside)]
            parts.append(ours.assign(method=ours["method"].map(about.shared_name), source=name or "This run"))
    rows = pd.concat(parts)[["method", "source", *AREAS]]
    return pd.concat([rows[rows["method"] == method] for method in PAPER_METHODS], ignore_index=True)


def published_table(table: pd.DataFrame, study: Study) -> Table:
    study = replace(study, datasets=[about for about in study.scored if about.beside_paper])
    caption = "The published Table 6 beside this experiment's."
    note = sentences(
        "The published rows are for names only, unweighted, on the real Skye certificates",
        f"The other rows: {study.note}" if study.note else "",
    )

    def part(rows: pd.DataFrame) -> Table:
        cells = [[source, *map(decimal, areas)] for source, *areas in rows[["source", *AREAS]].to_numpy()]
        return Table(caption, AREAS_HEADER, cells, note=note)

    return stacked(
        [(PLAIN_NAMES.method(name), part(rows)) for name, rows in table.groupby("method", sort=False)]
    )


def findings(tables: Tables, pool: list[About]) -> pd.DataFrame:
    """In how many of the pool's data sets each finding holds."""
    held = pd.DataFrame([dict(_findings(tables, about)) for about in pool if about.repeats_paper])
    return held.sum().rename_axis("finding").reset_index(name="holds")


def _findings(tables: Tables, about: About) -> Iterator[tuple[str, bool]]:
    metrics = best_settings(about.rows(tables["metrics"]))
    metrics = metrics[metrics["method"].isin(PAPER_METHODS)]
    every = areas_of_curves(about.rows(tables["auc"]), metrics)
    areas = every[(every[GRAPH] == PAPER_GRAPH).all(axis="columns")].set_index("method")[AREAS]
    curves = metrics[
        (metrics[GRAPH] == PAPER_GRAPH).all(axis="columns") & (metrics["method"] != "components")
    ]

    def leads(method: str, area: str, sign: int = 1) -> bool:
        return bool((sign * (areas.at[method, area] - areas[area].drop(method)) > 0).all())

    yield "Robust clustering has the highest PR area", leads("robust", "PR")
    yield "Robust clustering has the highest Average", leads("robust", "average")
    yield "Robust clustering has the most exact matches (GG_E)", leads("robust", "GG_E")
    yield "Robust clustering has the fewest wrong members (GG_W)", leads("robust", "GG_W", -1)
    yield "Star clustering has the most correct singletons (SS)", leads("star", "SS")
    yield "Star clustering has the most majority matches (GG_M)", leads("star", "GG_M")
    yield "Components have the lowest PR area", leads("components", "PR", -1)
    yield "Components have the lowest Average", leads("components", "average", -1)
    yield (
        "Star and robust: GG_M is above GG_W at every threshold",
        bool((curves["GG_M"] > curves["GG_W"]).all()),
    )
    if about.thresholds == THRESHOLDS:
        peaks = curves.loc[curves.groupby("method")["GG_E"].idxmax(), "threshold"]
        yield "Star and robust: GG_E is highest at threshold 0.95", bool(peaks.eq(0.95).all())
    if len(about.graphs) > 1:
        best = every.groupby("method")["PR"].max()
        yield "Names only, unweighted, gives each method its best PR area", bool(areas["PR"].ge(best).all())


def findings_table(table: pd.DataFrame, study: Study) -> Table:
    def cells(rows: pd.DataFrame) -> pd.Series:
        seeds = rows["seeds"].iloc[0] if study.several else 1
        counts = rows.set_index("finding")["holds"]
        return counts.map(lambda count: f"{count} of {seeds}" if seeds > 1 else "yes" if count else "no")

    columns = pd.concat(
        {name or "Holds here": cells(rows) for name, rows in each_pool(study, table)}, axis="columns"
    )
    note = sentences(
        replace(study, datasets=[about for about in study.scored if about.repeats_paper]).note,
        "Findings compare the paper's three methods, on names only, unweighted",
        "A count is of the seeds in which the finding holds" if len(study.pools) < len(study.scored) else "",
    )
    rows = columns.fillna("").reset_index().to_numpy().tolist()
    return Table("Which of the paper's findings hold.", ["The paper found", *columns], rows, note=note)
