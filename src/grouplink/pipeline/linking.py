"""The jobs from records to clusterings, where a stage needs more than its own function."""

from collections.abc import Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grouplink.blocking.candidates import Candidates, block
from grouplink.clustering.methods import cluster_graph
from grouplink.clustering.one_to_one import ONE_TO_ONE, one_to_one
from grouplink.comparison import weights as weighing
from grouplink.comparison.compare import Comparison, compare
from grouplink.evaluation.sweeps import Sweep
from grouplink.graph.build import build_graph, gather
from grouplink.graph.export import write_graphml
from grouplink.graph.types import Graph
from grouplink.pipeline.inputs import Checksums, unchanged
from grouplink.pipeline.results import rows_of
from grouplink.records.roles import NAMES
from grouplink.records.temporal import Gaps, temporal_rule
from grouplink.records.types import Records
from grouplink.reporting.study import Tables


def block_pairs(records: Records, code: Checksums, across: bool, **arguments: Any) -> Candidates:
    with unchanged(code):
        found = block(records, **arguments)
    return found.across(records.source) if across and records.source is not None else found


def compare_pairs(code: Checksums, **arguments: Any) -> dict[str, Comparison]:
    with unchanged(code):
        return compare(**arguments)


def estimate_weights(
    records: Records,
    weighting: str,
    attributes: list[str],
    dataset: str,
    truth: np.ndarray | None = None,
    given: dict[str, float] | None = None,
    **options: Any,
) -> Tables:
    if weighting == "fellegi_sunter":
        table = weighing.fellegi_sunter(records, attributes, **options)
    elif truth is not None:
        table = weighing.fellegi_sunter_from_truth(records, attributes, truth, **options)
    else:
        table = pd.DataFrame({"weight": given or weighing.equal_weights(records, attributes)})
    table = table.rename_axis("attribute").reset_index()
    table.insert(0, "weighting", weighting)
    return rows_of(dataset, weights=table)


def graph_shard(weights: Tables, attributes: list[str], **arguments: Any) -> Graph:
    weight = weights["weights"].set_index("attribute")["weight"]
    return build_graph(weights=weight[attributes].to_dict(), **arguments)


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
    folder: Path,
    code: Checksums,
) -> Sweep:
    rule = temporal_rule(len(records), records.born, gaps)
    graph = gather(shards, limit=limit)
    if keys["method"] == ONE_TO_ONE and records.source is not None:
        return Sweep(keys, thresholds, one_to_one(graph, thresholds, rule, records.source))
    with unchanged(code):
        labels = cluster_graph(
            graph, keys["method"], thresholds, rule, ids=records.ids, options=options, folder=folder
        )
    return Sweep(keys, thresholds, labels)


def learn_family(
    records: Records, attributes: list[str], comparators: dict[str, Any], within: str | None, siblings: bool
) -> str:
    """Unless the groups are `siblings`, a table that names no parents is searched for duplicates."""
    from grouplink.model.learn import learn
    from grouplink.tasks.families import Families
    from grouplink.tasks.resolve import pose
    from grouplink.tasks.several.task import learn_model, pose_files

    if records.source is not None and not siblings and set(NAMES).isdisjoint(attributes):
        return learn_model(*pose_files(records, attributes, within, None), comparators).to_json()
    return learn(
        *pose(records, attributes, job=Families.name * siblings, within=within), comparators
    ).to_json()


def assign_family(
    records: Records, model: Path, gaps: Gaps, within: str | None, shard: tuple[int, int]
) -> np.ndarray:
    """`gaps` is the hard rule, if there is one."""
    from grouplink.model.assign import assign
    from grouplink.model.saved import Model
    from grouplink.tasks.resolve import pose
    from grouplink.tasks.several.task import SeveralFiles, find_matching, pose_files

    saved = Model.from_json(model.read_text("utf-8"))
    if saved.job == SeveralFiles.name:  # All the records compete, so the first shard takes them all.
        if shard[0]:
            return np.full(len(records), -1, np.int32)
        return find_matching(*pose_files(records, list(saved.meanings), within, saved), saved).labels
    records, task = pose(records, list(saved.meanings), job=saved.job, gaps=gaps, within=within, model=saved)
    return assign(records, task, saved, hard_rule=task.rule(records), shard=shard).labels


def gather_family(shards: Iterable[np.ndarray], keys: dict[str, str]) -> Sweep:
    return Sweep(keys, [np.nan], reduce(np.maximum, shards)[None])
