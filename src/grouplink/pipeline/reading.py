"""The jobs that read the user's files: the records, a truth, and clusterings made elsewhere."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.clustering.components import components
from grouplink.errors import InputError, Option
from grouplink.evaluation.alignment import Pairs, Unlisted, align
from grouplink.evaluation.sweeps import Sweep
from grouplink.files.read import read_table
from grouplink.files.text import find_column
from grouplink.graph.edge_list import SIMILARITIES, read_edges
from grouplink.partitions import connected, smallest_member
from grouplink.pipeline.inputs import unchanged
from grouplink.records.memberships import membership, pair_columns, predictions
from grouplink.records.prepare import Schema, prepare, record_ids
from grouplink.records.roles import IDS, TRUTHS, find_roles
from grouplink.records.sourced import in_full
from grouplink.records.sources import source_name
from grouplink.records.stack import Stack, stack
from grouplink.records.temporal import temporal_rule
from grouplink.records.types import Records
from grouplink.records.verdicts import linked_pairs

logger = logging.getLogger(__name__)


class Source(NamedTuple):
    file: Path
    encoding: str | None = None
    checksum: str | None = None  # when the run was planned; a generated register has none
    header_row: int | None = None


class Sources(NamedTuple):
    """Several files of records, and how their columns are matched."""

    files: tuple[Source, ...]
    schema: Schema
    match: dict[str, str]

    def stacked(self) -> Stack:
        tables = {source_name(source.file): read_source(source) for source in self.files}
        return stack(tables, self.schema, match=self.match)


def read_source(source: Source | Sources, ids: pd.Index | None = None) -> pd.DataFrame:
    """A table of two columns has no header if it opens with one of the `ids`."""
    if isinstance(source, Sources):
        return source.stacked().labelled
    with unchanged({str(source.file): source.checksum} if source.checksum else {}):
        table = read_table(source.file, encoding=source.encoding, header_row=source.header_row)
        if ids is not None and table.shape[1] == 2 and table.columns[0] in ids:
            table = read_table(source.file, encoding=source.encoding, header=False)
    return table


def read_records(source: Source | Sources, schema: Schema, only: list[str]) -> Records:
    if isinstance(source, Source):
        return prepare(read_source(source), schema, only)
    tables = source.stacked()
    records = prepare(tables.labelled, schema, only)
    return replace(records, source=tables.source[records.rows])


def _with_their_ids(table: pd.DataFrame, pairs: bool, records: Records) -> pd.DataFrame:
    return table if records.source is None else in_full(table, pairs, records.ids[np.argsort(records.rows)])


def read_truth(
    records: Records, source: Source | Sources, schema: Schema | None, pairs: bool, unlisted: Unlisted | None
) -> np.ndarray:
    """From a file of its own or, given a schema, from the records' file."""
    table = read_source(source, None if schema else records.ids)
    if schema:
        labels = table[find_roles(table, schema.columns)["family_id"]]
        table = pd.DataFrame({"record_id": record_ids(table, schema), "family_id": labels.array})
    else:
        table = _with_their_ids(table, pairs, records)
    try:
        truth = (
            Pairs(*linked_pairs(table, records.ids))
            if pairs and not schema
            else membership(table, truth=True)
        )
    except InputError as error:
        if schema or pairs or error.option or table.shape[1] != 2:
            raise
        raise InputError(*error.args, "; if it lists pairs, add ", Option("truth_pairs", True)) from error
    aligned = align(truth, {"the register": pd.Series(0, records.ids)}, unlisted)
    return aligned.truth[aligned.ids.get_indexer(records.ids)]


def read_clustering(
    records: Records,
    sources: dict[float | None, Source],
    keys: dict[str, str],
    pairs: bool | None = None,
    thresholds: Sequence[float] = (),
) -> Sweep:
    """A file for each threshold, a file with a column for each, or a single clustering.

    Pairs with a similarity are cut at the `thresholds`, unless `pairs` says that all are links.
    """
    found: dict[float, np.ndarray] = {}
    for threshold, source in sources.items():
        table = read_source(source, records.ids)
        table = _with_their_ids(table, not find_column(table, *IDS) if pairs is None else pairs, records)
        if pairs or (pairs is None and _lists_pairs(table, records.ids, source.file)):
            if not pairs and threshold is None and (score := find_column(table, *SIMILARITIES)):
                logger.info("%s is cut at each threshold by its column %r", source.file, score)
                return Sweep(keys, thresholds, _cut(table, records.ids, thresholds))
            found[np.nan if threshold is None else threshold] = _closure(table, records.ids, source.file)
            continue
        for at, labels in _columns(table, threshold, source.file):
            if len(unmatched := records.ids.symmetric_difference(labels.dropna().index)):
                raise InputError(
                    f"{source.file} and the register differ in {len(unmatched):,} records, such as "
                    f"{', '.join(map(repr, unmatched[:3]))}: it needs a cluster for each record and no "
                    "other. If it lists pairs, write `{file: FILE, pairs: true}`"
                )
            found[at] = smallest_member(labels.reindex(records.ids).factorize()[0])
    return Sweep(keys, sorted(found), np.stack([found[at] for at in sorted(found)]))


def _lists_pairs(table: pd.DataFrame, ids: pd.Index, file: Path) -> bool:
    """Two columns of the register's ids, which cannot be read as a label for each record."""
    if table.shape[1] < 2 or find_column(table, *IDS, *TRUTHS):
        return False
    left, right = (table[header] for header in pair_columns(table))
    known = np.count_nonzero(left.isin(ids) & right.isin(ids))  # Reading them names the rest.
    if 2 * known <= len(left) or (len(left) == len(ids) and left.is_unique):
        return False
    if left.eq(right).any():  # Our own clusters are named after a member.
        return False
    logger.info("%s lists pairs: their chains are the clusters, and a record in none is a singleton", file)
    return True


def _cut(table: pd.DataFrame, ids: pd.Index, thresholds: Sequence[float]) -> np.ndarray:
    try:
        graph, _ = read_edges(table.loc[linked_pairs(table, ids)[0].index], ids)
    except InputError as error:
        raise InputError(
            *error.args, ". To take every pair as a link, write `{file: FILE, pairs: true}`"
        ) from error
    return components(graph, thresholds, temporal_rule(len(ids), None))


def _closure(table: pd.DataFrame, ids: pd.Index, file: Path) -> np.ndarray:
    ends = pd.concat(linked_pairs(table, ids))
    places = ids.get_indexer(ends)
    if len(unknown := ends[places < 0].unique()):
        raise InputError(
            f"{file} names {len(unknown):,} records that the register lacks, such as "
            f"{', '.join(map(repr, unknown[:3]))}: check the ids"
        )
    return connected(len(ids), *places.reshape(2, -1))


def _columns(table: pd.DataFrame, threshold: float | None, file: Path) -> Iterator[tuple[float, pd.Series]]:
    """Each clustering in a table, with its threshold."""
    if threshold is not None:
        yield threshold, membership(table, truth=False)
        return
    columns, seen = predictions(table), set()
    for header, labels in columns.items():
        if (at := _threshold_of(header)) in seen or (np.isnan(at) and len(columns) > 1):
            raise InputError(
                f"{file}: the column {header!r} names no threshold of its own: "
                "head the columns like 0.9 or cluster_0_9, and give each method its own file"
            )
        seen.add(at)
        yield at, labels


def _threshold_of(header: str) -> float:
    """The number in a column's header, or NaN.

    >>> [_threshold_of(header) for header in ("0,9", "cluster_p_0_95", "cluster_mw_-5", "cluster_id")]
    [0.9, 0.95, -5.0, nan]
    """
    number = re.fullmatch(r"(?:cluster\D*?|mw_)?(-?\d+)[._,]?(\d*)", header.replace("minus_", "-"))
    return float(f"{number[1]}.{number[2]}") if number else np.nan
