"""The tables of one data set, each made from tidy data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from grouplink.evaluation.areas import PAPER_WEIGHTS, shares
from grouplink.evaluation.categories import BAD, CATEGORIES
from grouplink.records.types import MISSING, Records
from grouplink.reporting.selection import IN_SAMPLE, areas_of_curves, shown_curves, with_keys
from grouplink.reporting.study import PLAIN_NAMES, GraphKey, Names, sentences
from grouplink.reporting.table import Table

ABSENT = "–"
AREAS = ["PR", *CATEGORIES, "average"]
AREAS_HEADER = ["Method", "PR", *CATEGORIES, "Average"]
HELD_OUT = (
    "Held-out F1 scores each fifth of the true clusters under the graph, setting and threshold that did best "
    "on the other four fifths"
)
_HEADERS = {"f1": "F1", "m": "m", "u": "u", "dataset": "Data set", "size": "Size"} | {
    n: n for n in AREAS[:-1]
}


def decimal(value: float, places: int = 3) -> str:
    return ABSENT if np.isnan(value) else f"{value:z.{places}f}"


def interval(low: float, high: float) -> str:
    return f"{decimal(low)} to {decimal(high)}"


def threshold_text(threshold: float) -> str:
    return ABSENT if np.isnan(threshold) else f"{threshold:g}"


def plain_table(
    caption: str, frame: pd.DataFrame, places: int = 3, names: Names = PLAIN_NAMES, note: str = ""
) -> Table:
    """Any tidy table, with its words to the left of its numbers."""

    def cells(name: str, values: pd.Series) -> list[str]:
        if name not in numbers:
            return [names.of(name.removeprefix("other_"), str(value)) for value in values.fillna("")]
        if name == "threshold":
            return list(map(threshold_text, values))
        return [decimal(value, places) if isinstance(value, float) else f"{value:,}" for value in values]

    frame = frame.reset_index() if frame.index.name else frame
    numbers = list(frame.select_dtypes("number"))
    columns = [*(name for name in frame if name not in numbers), *numbers]
    header = [_HEADERS.get(name, name.replace("_", " ").capitalize()) for name in columns]
    rows = zip(*(cells(name, frame[name]) for name in columns), strict=True)
    return Table(caption, header, list(map(list, rows)), len(columns) - len(numbers), note)


def stacked(parts: Sequence[tuple[str, Table]]) -> Table:
    """Tables with the same header as one, each under a row with its title, if it has one."""
    rows, bold = list[list[str]](), set[tuple[int, int]]()
    for title, table in parts:
        if title:
            bold.add((len(rows), 0))
            rows.append([title, *[""] * (len(table.header) - 1)])
        bold |= {(len(rows) + row, column) for row, column in table.bold}
        rows += table.rows
    return replace(parts[0][1], rows=rows, bold=bold)


def attribute_counts(records: Records, attributes: Sequence[str]) -> pd.DataFrame:
    """Distinct and missing values of each attribute, after normalising."""
    columns = (records.columns[name] for name in attributes)
    rows = [(len(column.values), np.count_nonzero(column.codes == MISSING)) for column in columns]
    counts = pd.DataFrame(rows, pd.Index(attributes, name="attribute"), ["unique", "missing"]).reset_index()
    return counts.assign(missing_share=counts["missing"] / len(records))


def table5(counts: pd.DataFrame, note: str = "", names: Names = PLAIN_NAMES) -> Table:
    rows = [
        [
            names.of("attribute", row.attribute),
            f"{row.unique:,}",
            f"{row.missing:,}",
            f"{row.missing_share:.2%}",
        ]
        for row in counts.itertuples()
    ]
    header = ["Attribute", "Unique values", "Missing", "Missing share"]
    return Table("Table 5. Unique and missing values of each attribute.", header, rows, note=sentences(note))


def table6(
    auc: pd.DataFrame, metrics: pd.DataFrame, note: str = "", names: Names = PLAIN_NAMES, graph: GraphKey = ()
) -> Table:
    """The areas of the curves in Figure 8."""
    shown, graph = shown_curves(metrics, graph)
    caption = sentences("Table 6. Areas under the curves", names.graph(*graph))
    return areas_table(caption, areas_of_curves(auc, shown), note, names)


def areas_table(caption: str, curves: pd.DataFrame, note: str, names: Names) -> Table:
    """With the best of each column in bold, and under each row its margins, if it has some."""
    values, rows, places = curves[AREAS].astype(float).reset_index(drop=True), list[list[str]](), []
    margins = curves.reindex(columns=[f"{name}_margin" for name in AREAS]).to_numpy(float)
    for k, (method, setting) in enumerate(zip(curves["method"], curves["setting"], strict=True)):
        places.append(len(rows))
        rows.append([names.method(method, setting), *map(decimal, values.iloc[k])])
        if not np.isnan(margins[k]).all():
            rows.append(["", *("" if np.isnan(margin) else f"±{decimal(margin)}" for margin in margins[k])])
    swept = values.dropna().map(decimal).astype(float) * [-1 if column in BAD else 1 for column in values]
    best = (swept == swept.max()).stack()
    bold = {(places[row], 1 + AREAS.index(column)) for row, column in best.index[best & (len(swept) > 1)]}
    as_in_paper = np.allclose(
        values[list(PAPER_WEIGHTS)] @ pd.Series(PAPER_WEIGHTS), values["average"], atol=1e-4
    )
    note = sentences(
        note,
        "PR is the area under the precision-recall curve. A category's area is its mean share of the records",
        "Average is the mean of the four good categories less that of SG, GS and GG_W, which are better low"
        if as_in_paper
        else "Average has this experiment's own weights. Lower is better for SG, GS and GG_W",
        "Bold is the best of a column" if bold else "",
        "A method without a threshold has no PR area, shows its one clustering's shares and is never bold"
        if len(swept) < len(values)
        else "",
        IN_SAMPLE if any(curves["setting"]) else "",
    )
    return Table(caption, AREAS_HEADER, rows, 1, note, bold)


def best_table(best: pd.DataFrame, note: str = "", names: Names = PLAIN_NAMES) -> Table:
    """Each method at its own best graph and threshold."""
    rows = [
        [
            names.method(row.method, row.setting),
            names.graph(row.attribute_set, row.weighting),
            threshold_text(row.threshold),
            decimal(row.held_out_f1),
            interval(row.held_out_low, row.held_out_high),
            *map(decimal, (row.f1, row.precision, row.recall, exact)),
        ]
        for row, exact in zip(with_keys(best).itertuples(), shares(best).eval("SS + GG_E"), strict=True)
    ]
    header = [
        "Method",
        "Graph",
        "Threshold",
        "Held-out F1",
        "95% interval",
        "F1",
        "Precision",
        "Recall",
        "Exact",
    ]
    others = (
        "The other columns are for the one choice that did best on all of them, which flatters it",
        "Exact is the share of records in exactly the right cluster (SS and GG_E)",
    )
    return Table("Each method at its best.", header, rows, 2, sentences(note, HELD_OUT, *others))


def curves_table(caption: str, shown: pd.DataFrame, note: str, names: Names) -> Table:
    """The numbers behind Figures 7 and 8 of one graph."""
    header = ["Threshold", "F1", "Precision", "Recall", *CATEGORIES]
    values = shown[["f1", "precision", "recall"]].join(shares(shown)).map(decimal)
    cells = pd.concat(
        [shown["threshold"].map(threshold_text).replace(ABSENT, "none"), values], axis="columns"
    )
    note = sentences(note, "The categories are shares of the labelled records")
    curves = cells.groupby([shown["method"], shown["setting"]], sort=False)
    return stacked(
        [
            (names.method(*key), Table(caption, header, rows.to_numpy().tolist(), note=note))
            for key, rows in curves
        ]
    )


def size_table(by_size: pd.DataFrame, caption: str) -> Table:
    """Shares of the categories by true size. Sizes past 10 are few, so they come in bands."""
    edges = [*range(11), 15, 20, 50, 100, 1000, np.inf]
    band, rows = np.searchsorted(edges, by_size["size"]), []
    numbers = by_size[["size", "clusters", "records", *CATEGORIES]].to_numpy()
    for part in (numbers[band == k] for k in np.unique(band)):
        _, clusters, records, *counts = part.sum(axis=0)
        sizes = "–".join(dict.fromkeys(map(str, (part[:, 0].min(), part[:, 0].max()))))
        percents = (f"{count / records:.1%}" if count else ABSENT for count in counts)
        rows.append([sizes, f"{clusters:,}", f"{records:,}", *percents])
    return Table(caption, ["True size", "Clusters", "Records", *CATEGORIES], rows)


def by_size_table(by_size: pd.DataFrame, note: str = "", names: Names = PLAIN_NAMES) -> Table:
    caption = "The categories by the size of the true cluster, with each method at its best."
    methods = by_size.groupby("method", sort=False)
    table = stacked([(names.method(method), size_table(rows, caption)) for method, rows in methods])
    return replace(table, note=sentences(note))


def size_summary(sizes: pd.DataFrame, note: str = "", names: Names = PLAIN_NAMES) -> Table:
    rows, graph = shown_curves(sizes)
    rows = rows.assign(singletons=rows["clusters"] * (rows["size"] == 1))
    summary = rows.groupby(["method", "threshold"], sort=False, as_index=False, dropna=False).agg(
        clusters=("clusters", "sum"), singletons=("singletons", "sum"), largest=("size", "max")
    )
    caption = sentences("Clusters at each threshold", names.graph(*graph))
    return plain_table(caption, summary, names=names, note=sentences(note))
