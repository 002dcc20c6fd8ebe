"""The jobs from a user's files to clusterings, where a stage needs more than its own function."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grouplink.blocking.candidates import Candidates
from grouplink.blocking.quality import blocking_quality, tally
from grouplink.clustering.methods import cluster_graph
from grouplink.comparison import weights as weighing
from grouplink.errors import InputError, Option
from grouplink.evaluation.alignment import Pairs, Unlisted, align
from grouplink.evaluation.sweeps import Sweep
from grouplink.files.read import read_table
from grouplink.graph.build import build_graph, gather
from grouplink.graph.export import write_graphml
from grouplink.graph.types import Graph
from grouplink.partitions import smallest_member
from grouplink.records.memberships import id_pairs, membership, predictions
from grouplink.records.prepare import Schema, prepare, record_ids
from grouplink.records.roles import find_roles
from grouplink.records.temporal import Gaps, temporal_rule
from grouplink.records.types import Records


def _read(source: dict[str, Any], ids: pd.Index | None = None) -> pd.DataFrame:
    table = read_table(source["file"], encoding=source["encoding"])
    if ids is not None and table.shape[1] == 2 and table.columns[0] in ids:  # a record, not a header
        return read_table(source["file"], encoding=source["encoding"], header=False)
    return table


def read_records(source: dict[str, Any], schema: Schema, only: list[str]) -> Records:
    return prepare(_read(source), schema, only)


def read_truth(
    records: Records, source: dict[str, Any], schema: Schema | None, pairs: bool, unlisted: Unlisted | None
) -> np.ndarray:
    """From a file of its own or, given a schema, from the records' file."""
    table = _read(source, None if schema else records.ids)
    if schema:
        labels = table[find_roles(table, schema.columns)["family_id"]]
        table = pd.DataFrame({"record_id": record_ids(table, schema), "family_id": labels.array})
    try:
        truth = Pairs(*id_pairs(table)) if pairs and not schema else membership(table, truth=True)
    except InputError as error:
        if schema or pairs or error.option or table.shape[1] != 2:
            raise
        raise InputError(*error.args, "; if it lists pairs, add ", Option("truth_pairs", True)) from error
    aligned = align(truth, {"the register": pd.Series(0, records.ids)}, unlisted)
    return aligned.truth[aligned.ids.get_indexer(records.ids)]


def measure_blocking(
    records: Records, candidates: Iterable[Candidates], blocking: str, truth: np.ndarray | None = None
) -> pd.DataFrame:
    total = np.sum([tally(shard, truth) for shard in candidates], axis=0)
    return pd.DataFrame([{"blocking": blocking, **blocking_quality(total, len(records), truth)}])


def estimate_weights(
    records: Records,
    weighting: str,
    attributes: list[str],
    candidates: Iterable[Candidates] = (),
    truth: np.ndarray | None = None,
    given: dict[str, float] | None = None,
    **options: Any,
) -> pd.DataFrame:
    if weighting == "fellegi_sunter":
        counts = (weighing.count_patterns(records, shard, attributes) for shard in candidates)
        return weighing.fellegi_sunter(records, attributes, sum(counts, Counter()), **options)
    if truth is not None:
        return weighing.fellegi_sunter_from_truth(records, attributes, truth, **options)
    return pd.DataFrame({"weight": given or weighing.equal_weights(records, attributes)}).rename_axis(
        "attribute"
    )


def graph_shard(weights: pd.DataFrame, attributes: list[str], **arguments: Any) -> Graph:
    return build_graph(weights=weights["weight"][attributes].to_dict(), **arguments)


def export_graph(records: Records, shards: Iterable[Graph], path: str, limit: int) -> None:
    write_graphml(gather(shards, limit=limit), records.ids, Path(path))


def cluster(
    records: Records,
    shards: Iterable[Graph],
    keys: dict[str, str],
    thresholds: Sequence[float],
    gaps: Gaps,
    limit: int,
    options: dict[str, Any],
    folder: Path | None = None,
    checksum: object = None,
) -> Sweep:
    rule = temporal_rule(len(records), records.born, gaps)
    graph = gather(shards, limit=limit)
    labels = cluster_graph(
        graph, keys["method"], thresholds, rule, ids=records.ids, options=options, folder=folder
    )
    return Sweep(keys, thresholds, labels)


def learn_family(
    records: Records, attributes: list[str], comparators: dict[str, Any], within: str | None
) -> str:
    from grouplink.model.learn import learn
    from grouplink.tasks.resolve import pose

    return learn(*pose(records, attributes, within=within), comparators).to_json()


def assign_family(
    records: Records, model: Path, gaps: Gaps, within: str | None, shard: tuple[int, int]
) -> np.ndarray:
    """`gaps` is the hard rule, if there is one."""
    from grouplink.model.assign import assign
    from grouplink.model.saved import Model
    from grouplink.tasks.resolve import pose

    saved = Model.from_json(model.read_text("utf-8"))
    records, task = pose(records, list(saved.meanings), job=saved.job, gaps=gaps, within=within, model=saved)
    return assign(records, task, saved, hard_rule=task.rule(records), shard=shard).labels


def gather_family(shards: Iterable[np.ndarray], keys: dict[str, str]) -> Sweep:
    return Sweep(keys, [np.nan], reduce(np.maximum, shards)[None])


def read_clustering(
    records: Records, sources: dict[float | None, dict[str, Any]], keys: dict[str, str]
) -> Sweep:
    """A file for each threshold, a file with a column for each, or a single clustering."""
    found: dict[float, np.ndarray] = {}
    for threshold, source in sources.items():
        table = _read(source, records.ids)
        columns = (
            predictions(table) if threshold is None else {str(threshold): membership(table, truth=False)}
        )
        for header, labels in columns.items():
            at = _threshold_of(header) if threshold is None else threshold
            if at in found or (np.isnan(at) and len(columns) > 1):
                raise InputError(
                    f"{source['file']}: the column {header!r} names no threshold of its own: "
                    "head the columns like 0.9 or cluster_0_9, and give each method its own file"
                )
            unmatched = records.ids.symmetric_difference(labels.dropna().index)
            if len(unmatched):
                raise InputError(
                    f"{source['file']} and the register differ in {len(unmatched):,} records, such as "
                    f"{', '.join(map(repr, unmatched[:3]))}: it needs a cluster for each record and no other"
                )
            found[at] = smallest_member(labels.reindex(records.ids).factorize()[0])
    return Sweep(keys, sorted(found), np.stack([found[at] for at in sorted(found)]))


def _threshold_of(header: str) -> float:
    """The number in a column's header, or NaN.

    >>> [_threshold_of(header) for header in ("0,9", "cluster_p_0_95", "cluster_mw_minus_5", "cluster_id")]
    [0.9, 0.95, -5.0, nan]
    """
    number = re.fullmatch(r"(?:cluster\D*?)?(-?\d+)[._,]?(\d*)", header.replace("minus_", "-"))
    return float(f"{number[1]}.{number[2]}") if number else np.nan
