"""Score any linkage against a truth."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias, TypedDict, Unpack

import pandas as pd

from grouplink.api.mentions import by_mention, result_table, scores_by_link, truth_table
from grouplink.compiled import in_threads
from grouplink.errors import InputError, Option
from grouplink.evaluation import alignment
from grouplink.evaluation.alignment import Aligned, Clustering, Pairs, Unlisted
from grouplink.evaluation.categories import Mapping
from grouplink.evaluation.measures import EVERY_MEASURE, TIE_BREAKING
from grouplink.files.read import read_table
from grouplink.files.text import as_text, find_column, text_frame, to_arrow_text, trimmed
from grouplink.records.memberships import membership, predictions, with_ids_of
from grouplink.records.roles import LINK_OUTPUTS, TRUTHS
from grouplink.records.sourced import stacked_truth, with_full_ids
from grouplink.records.sources import SOURCE, with_qualified_ids
from grouplink.records.verdicts import linked_pairs

Source: TypeAlias = pd.DataFrame | pd.Series | pd.MultiIndex | Path | str
Truth: TypeAlias = Source | dict[str, Source]
Sources: TypeAlias = Source | list[Source] | dict[str, Source]


class Reading(TypedDict, total=False):
    """How the inputs are read; see `evaluate`."""

    truth_pairs: bool
    predicted_pairs: bool
    truth_column: str | None
    column: str | None
    unlisted: Unlisted | None
    drop_unlabelled: bool


def evaluate(
    truth: Truth,
    predicted: Sources,
    *,
    mapping: Mapping = "greedy",
    measures: Sequence[str] = EVERY_MEASURE,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """A row per prediction: pairwise precision, recall and F1, the seven counts, and the other measures.

    Args:
        truth: A table or file of record ids and labels, a Series of labels indexed by id, or a MultiIndex of
            pairs. An empty label means unlabelled. For several files, it may be a dict of them by source.
        predicted: The same, or a list or dict of them. A table with a column per threshold holds several.
        mapping: How true clusters are matched with predicted ones: "greedy" as in the paper, or "optimal".
        measures: Fewer, such as ["pairwise", "b3", "cluster"], to save time on large inputs.
        truth_pairs, predicted_pairs: The table lists linked pairs, to be closed transitively.
        truth_column, column: The column of labels, where it is not `family_id` or `cluster_id`.
        unlisted: Whether a record that the truth does not list is a "singleton" (the default for pairs)
            or "unlabelled".
        drop_unlabelled: Remove unlabelled records from the predicted clusters first, which flatters.

    >>> truth = pd.Series({"Ann": 1, "Bob": 1, "Cy": 1, "Di": 2})
    >>> predicted = pd.Series({"Ann": "x", "Bob": "x", "Cy": "y", "Di": "z"})
    >>> evaluate(truth, predicted)[["f1", "SS", "GG_M", "GS"]].to_dict("records")
    [{'f1': 0.5, 'SS': 1, 'GG_M': 2, 'GS': 1}]
    """
    in_order = bool(TIE_BREAKING & set(measures))
    return align(truth, predicted, in_order=in_order, **reading).scores(mapping, measures)


def evaluate_records(
    truth: Truth, predicted: Sources, *, mapping: Mapping = "greedy", **reading: Unpack[Reading]
) -> pd.DataFrame:
    """Each record's `category`, or a column of them per prediction. The arguments are those of `evaluate`."""
    return align(truth, predicted, **reading).categories(mapping)


def evaluate_by_size(
    truth: Truth, predicted: Sources, *, mapping: Mapping = "greedy", **reading: Unpack[Reading]
) -> pd.DataFrame:
    """The seven counts by prediction and size of the true cluster. The arguments are those of `evaluate`."""
    return align(truth, predicted, **reading).by_size(mapping)


def evaluate_links(truth: Truth, predicted: Sources) -> pd.DataFrame:
    """Precision and recall for each kind of link in a reconstitution.

    The truth is the registers with their `<role>_id` columns, as a dict or a folder, or a table of mentions.
    """
    return scores_by_link(align(truth, predicted, in_order=False), always=True)


def evaluate_intervals(
    truth: Truth,
    predicted: Sources,
    *,
    mapping: Mapping = "greedy",
    seed: int = 0,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """95% bootstrap intervals for precision, recall, F1 and each share, and for differences from the first.

    The arguments are those of `evaluate`.
    """
    return align(truth, predicted, **reading).intervals(mapping, seed)


def align(
    truth: Truth,
    predicted: Sources,
    *,
    truth_pairs: bool = False,
    predicted_pairs: bool = False,
    truth_column: str | None = None,
    column: str | None = None,
    unlisted: Unlisted | None = None,
    drop_unlabelled: bool = False,
    in_order: bool = True,
) -> Aligned:
    """Read the inputs of `evaluate` once, as labels on the same records."""
    sources = {name: result_table(source) for name, source in _named(predicted).items()}
    if isinstance(truth := truth_table(truth), dict):
        truth = stacked_truth({str(name): _table(own) for name, own in truth.items()}, truth_column)
    inputs = [_by_linked_ids(truth, next(iter(sources.values()))), *sources.values()]
    pairs = [(predicted_pairs if k else truth_pairs) or _is_pairs(own) for k, own in enumerate(inputs)]
    tables = with_full_ids(by_mention(_tables(inputs)), pairs)

    def read(k: int) -> dict[str, Clustering]:
        if pairs[k]:
            return {"": Pairs(*linked_pairs(tables[k], tables[0 if k else 1]))}
        table = with_ids_of(tables[k], tables[0 if k else 1])
        try:
            if k and not column:
                return predictions(table)
            return {"": membership(table, truth=not k, column=column if k else truth_column)}
        except InputError as error:
            if isinstance(inputs[k], pd.Series) or find_column(table, *TRUTHS) or error.option:
                raise
            option = Option("predicted_pairs" if k else "truth_pairs", True)
            raise InputError(*error.args, " (if it lists pairs, add ", option, ")") from error

    true, *found = in_threads(read, range(len(inputs)))
    clusterings = {
        f"{name}:{header}" if len(columns) > 1 else name: clustering
        for name, columns in zip(sources, found, strict=True)
        for header, clustering in columns.items()
    }
    return alignment.align(true[""], clusterings, unlisted, drop_unlabelled, in_order)


def _named(predicted: Sources) -> dict[str, Source]:
    if isinstance(predicted, dict | list) and not predicted:
        raise InputError("there is no prediction to evaluate")
    if isinstance(predicted, dict):
        return predicted
    named: dict[str, Source] = {}
    for number, source in enumerate(predicted if isinstance(predicted, list) else [predicted], start=1):
        name = str(source) if isinstance(source, Path | str) else "prediction"
        named[f"{name} {number}" if name in named else name] = source
    return named


def _by_linked_ids(truth: Source, linked: Source) -> Source:
    """A column of the table that was linked shares its index with the result, not its ids."""
    if isinstance(truth, pd.Series) and truth.index.names == [SOURCE, "record_id"]:
        return truth.rename("person_id").reset_index()
    if not (
        isinstance(truth, pd.Series) and truth.index.names == [None] and isinstance(linked, pd.DataFrame)
    ):
        return truth
    if {"record_id", *LINK_OUTPUTS} <= set(linked) and linked.index.is_unique:
        ids = with_qualified_ids(linked)["record_id"].astype(str)
        numbered = ids.tolist() == [str(k + 1) for k in range(len(ids))]
        if truth.index.isin(linked.index).all() and (numbered or not truth.index.astype(str).isin(ids).all()):
            return truth.set_axis(ids.loc[truth.index])
    return truth


def _is_pairs(source: Source) -> bool:
    """recordlinkage holds pairs as a MultiIndex, alone or as the index of their scores."""
    return isinstance(getattr(source, "index", source), pd.MultiIndex)


def _table(source: Source) -> pd.DataFrame:
    if isinstance(source, Path | str):
        return read_table(source)
    if not isinstance(source, pd.DataFrame | pd.Series | pd.MultiIndex):
        raise InputError(
            f"cannot evaluate a {type(source).__name__}: give a DataFrame, Series, MultiIndex or path"
        )
    if _is_pairs(source):
        return as_text(getattr(source, "index", source).to_frame(index=False, name=["left", "right"]))
    if isinstance(source, pd.Series):
        columns = [trimmed(to_arrow_text(values)) for values in (source.index, source)]
        return text_frame(["record_id", "cluster_id"], columns, pd.RangeIndex(1, len(source) + 1), None)
    return as_text(source)


def _tables(sources: list[Source]) -> list[pd.DataFrame]:
    tables = in_threads(_table, sources)
    for k, (source, table) in enumerate(zip(sources, tables, strict=True)):
        # Ids such as "Ann,Bob" pass for a header, unless another input shows them to be records.
        if isinstance(source, Path | str) and table.shape[1] == 2:
            other = tables[0 if k else 1]
            if any(cells.eq(table.columns[0]).any() for _, cells in other.items()):
                tables[k] = read_table(source, header=False)
    return tables
