"""Which of one data set's curves the figures and tables show."""

import pandas as pd

from grouplink.evaluation.areas import curve_keys
from grouplink.evaluation.sweeps import best_rows
from grouplink.reporting.study import OUTSIDE, PAPER_GRAPH, GraphKey

GRAPH = ["attribute_set", "weighting"]
CURVE = [*GRAPH, "method", "setting"]
IN_SAMPLE = "Each method is at its best setting, chosen in-sample."


def with_keys(table: pd.DataFrame) -> pd.DataFrame:
    """The table with text in every key column, also in those that its experiment does not use."""
    text = {key: table[key].fillna("").astype(str) if key in table else "" for key in [*GRAPH, "setting"]}
    return table.assign(**text).reset_index(drop=True)


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each curve, the best first; without a truth, in the order given."""
    return best_rows(table, CURVE) if "f1" in table else table.drop_duplicates(CURVE)


def _rows_of(table: pd.DataFrame, curves: pd.DataFrame) -> pd.DataFrame:
    keys = list(dict.fromkeys([*curve_keys(table), *GRAPH, "setting"]))
    return table.merge(curves[keys], on=keys)


def best_settings(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of each method's best setting on each graph."""
    table = with_keys(table)
    return _rows_of(table, _ranked(table).drop_duplicates([*GRAPH, "method"]))


def shown_curves(table: pd.DataFrame, graph: GraphKey = ()) -> tuple[pd.DataFrame, GraphKey]:
    """The rows of one curve per method, and the graph that they are from.

    By default that is the paper's graph, or else the best of those that most methods share. A method that did
    not run on it brings its best curve of the same attributes, or else of any. Those without a threshold
    come last.
    """
    table = with_keys(table)
    curves = _ranked(table)
    if not graph:
        ours = curves[(curves[GRAPH] != OUTSIDE).any(axis="columns")]
        pool = next(rows for rows in (ours.dropna(subset="threshold"), ours, curves) if len(rows))
        methods = pool.groupby(GRAPH, sort=False)["method"].nunique()
        graph = PAPER_GRAPH if PAPER_GRAPH in methods.index else methods.idxmax()
    nearest = curves.loc[(curves[GRAPH] != graph).sort_values(GRAPH, kind="stable").index]
    rows = _rows_of(table, nearest.drop_duplicates("method"))
    order = {method: place for place, method in enumerate(table["method"].unique())}
    place = rows["method"].map(order) + len(order) * rows["threshold"].isna()
    return rows.loc[place.sort_values(kind="stable").index], graph


def areas_of_curves(auc: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The areas of the curves from `shown_curves`, in their order."""
    return rows[CURVE].drop_duplicates().merge(with_keys(auc), on=CURVE)
