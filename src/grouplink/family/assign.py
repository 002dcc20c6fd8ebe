"""Clustering a register with a model."""

from typing import NamedTuple

import numpy as np

from grouplink.compiled import in_threads
from grouplink.family.batch import batches, make_batch, parts_of
from grouplink.family.confidence import Doubts, doubts
from grouplink.family.constraints import Constraints
from grouplink.family.model import Model
from grouplink.family.neighbours import neighbours
from grouplink.family.score import weigh
from grouplink.family.search import climb, seed
from grouplink.partitions import connected
from grouplink.records.temporal import TemporalRule
from grouplink.records.types import Records

NO_PAIRS = np.zeros((0, 2), np.int64)


class Assignment(NamedTuple):
    labels: np.ndarray  # -1 outside the shard
    doubts: Doubts


def assign(
    records: Records,
    model: Model,
    *,
    within: str | None = None,
    hard_rule: TemporalRule | None = None,
    same: np.ndarray = NO_PAIRS,
    different: np.ndarray = NO_PAIRS,
    shard: tuple[int, int] = (0, 1),
) -> Assignment:
    """The likeliest clusters that keep the pairs in `same` together and those in `different` apart."""
    size = len(records)
    tied = connected(size, *same.T)
    parts = parts_of(records, within)[tied]  # A decision outranks `within`.
    constraints = (
        Constraints(tied, different, hard_rule) if hard_rule or len(same) or len(different) else None
    )
    result = Assignment(
        np.full(size, -1, np.int32),
        Doubts(np.ones(size), np.full(size, -1, np.int32), np.zeros(size), np.zeros(size, np.int32)),
    )

    def link(chosen: np.ndarray) -> None:
        batch = make_batch(records, chosen, parts, model)
        own = constraints and constraints.of(batch.records)
        near = neighbours(batch, model.parameters)
        weights = weigh(model.parameters, batch, near.related)
        labels, clusters, rivals = climb(batch, weights, near, seed(batch, near, weights, own), own)
        smallest = np.append(np.full(len(labels), size), -1)
        np.minimum.at(smallest, labels, batch.records)
        result.labels[batch.records] = smallest[labels]
        found = doubts(labels, clusters, rivals, model.births)
        for whole, part in zip(
            result.doubts, found._replace(alternative=smallest[found.alternative]), strict=True
        ):
            whole[batch.records] = part

    groups = batches(parts)[shard[0] :: shard[1]]
    if len(groups) == 1:  # Its own steps then get the threads.
        link(groups[0])
    else:
        in_threads(link, groups)
    return result
