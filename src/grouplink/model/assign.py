"""Clustering a table with a model."""

import numpy as np

from grouplink.compiled import in_threads
from grouplink.model.batch import batches, parts_of
from grouplink.model.confidence import Doubts, doubts, unseen_odds
from grouplink.model.constraints import Constraints
from grouplink.model.copies import stand_ins, with_copies
from grouplink.model.inertia import resume
from grouplink.model.linkage import Linkage
from grouplink.model.saved import Model
from grouplink.model.scorer import make_scorer
from grouplink.model.search import climb, seed
from grouplink.model.task import Task
from grouplink.partitions import connected
from grouplink.records.temporal import TemporalRule
from grouplink.records.types import Records

NO_PAIRS = np.zeros((0, 2), np.int64)


def assign(
    records: Records,
    task: Task,
    model: Model,
    *,
    hard_rule: TemporalRule | None = None,
    same: np.ndarray = NO_PAIRS,
    different: np.ndarray = NO_PAIRS,
    earlier: np.ndarray | None = None,
    shard: tuple[int, int] = (0, 1),
) -> Linkage:
    """The likeliest clusters that keep the pairs in `same` together and those in `different` apart."""
    size = len(records)
    tied = connected(size, *same.T)
    parts = parts_of(records, task.within)[tied]  # A decision outranks `within`.
    constraints = (
        Constraints(tied, different, hard_rule) if hard_rule or len(same) or len(different) else None
    )
    all_labels = np.full(size, -1, np.int32)
    all_doubts = Doubts(np.ones(size), np.full(size, -1, np.int32), np.zeros(size), np.zeros(size, np.int32))

    def link(chosen: np.ndarray) -> None:
        batch, near, weights = make_scorer(records, task, model, chosen, parts)
        own = constraints and constraints.of(batch.records)
        before = None if earlier is None else earlier[batch.records]
        start = seed(batch, near, weights, own) if before is None else resume(before, batch.part, own)
        labels, clusters, rivals = climb(batch, weights, near, start, own, before)
        smallest = np.append(np.full(len(labels), size), -1)
        np.minimum.at(smallest, labels, batch.records)
        all_labels[batch.records] = smallest[labels]
        unseen = unseen_odds(batch, weights, model.parameters.m, labels)
        found = doubts(labels, clusters, rivals, task.spaced, unseen, task.ceiling(batch, labels))
        found = found._replace(alternative=smallest[found.alternative])
        for whole, part in zip(all_doubts, found, strict=True):
            whole[batch.records] = part

    stand_in = stand_ins(records, task, parts)
    stand_in[np.append(same, different)] = np.append(same, different)
    groups = [group[stand_in[group] == group] for group in batches(parts)[shard[0] :: shard[1]]]
    if len(groups) == 1:  # Its own steps then get the threads.
        link(groups[0])
    else:
        in_threads(link, groups)
    all_doubts = Doubts(*(field[stand_in] for field in all_doubts))
    return Linkage(records, task, model, with_copies(all_labels, stand_in), all_doubts)
