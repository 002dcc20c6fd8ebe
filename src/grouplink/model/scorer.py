"""Some records with a model: all that is needed to search among them, or to say why they belong together."""

from typing import NamedTuple

import numpy as np

from grouplink.model.batch import Batch, make_batch, parts_of
from grouplink.model.levels import LEVELS
from grouplink.model.masks import WIDTH
from grouplink.model.neighbours import Neighbours, neighbours
from grouplink.model.saved import Model
from grouplink.model.score import TERMS, Table, Weights, empty_table, fill, score, weigh
from grouplink.model.task import Task
from grouplink.records.types import Records


class Comparison(NamedTuple):
    level: str  # one of LEVELS, or "missing"
    rarity: float  # 1 / the frequency of what the two values share


class Scorer(NamedTuple):
    """Its methods take records by their positions in the whole table."""

    batch: Batch
    near: Neighbours
    weights: Weights

    @property
    def names(self) -> list[str]:
        """Of the terms, and then of the attributes."""
        return [*TERMS, *(f"{name} (column)" if name in TERMS else name for name in self.batch.spans)]

    def terms(self, members: np.ndarray) -> dict[str, float]:
        """The score of up to WIDTH records as one cluster, by term and attribute, in natural logs."""
        return dict(zip(self.names, self.terms_of([frozenset(members.tolist())])[0].tolist(), strict=True))

    def terms_of(self, clusters: list[frozenset[int]]) -> np.ndarray:
        """A row of such terms for each of some clusters, which have up to WIDTH records among them."""
        members = np.array(list(frozenset().union(*clusters)))
        table, terms = self._compared(members), []
        bit = {record: 1 << k for k, record in enumerate(self.batch.records[table.members[: len(members)]])}
        for cluster in clusters:
            score(self.batch.register, self.weights, table, sum(bit[record] for record in cluster))
            terms.append(np.log(table.terms[: len(cluster)]).sum(0))
        return np.array(terms)

    def comparisons(self, a: int, b: int) -> dict[str, Comparison]:
        table = self._compared(np.array([a, b]))
        found = zip(self.batch.spans, table.levels[1, :, 0], table.rarity[1, :, 0].tolist(), strict=True)
        return {
            name: Comparison(LEVELS[level] if rarity else "missing", rarity) for name, level, rarity in found
        }

    def _compared(self, members: np.ndarray) -> Table:
        places = np.flatnonzero(np.isin(self.batch.records, members))
        if not len(members) == len(places) <= WIDTH:
            raise ValueError(f"give up to {WIDTH} different records of this batch")
        table = empty_table(len(self.batch.spans))
        table.members[: len(places)] = places
        fill(self.batch.register, self.batch.words, self.weights, table, len(places))
        return table


def make_scorer(
    records: Records, task: Task, model: Model, chosen: np.ndarray, parts: np.ndarray | None = None
) -> Scorer:
    """For the `chosen` records, which are whole parts."""
    parts = parts_of(records, task.within) if parts is None else parts
    batch = make_batch(records, chosen, parts, task, model)
    learnt = model.parameters.relatives
    rates = {kind: learnt.get(kind, usual.rate) for kind, usual in task.relatives(list(model.kinds)).items()}
    parameters = model.parameters._replace(relatives=rates)
    near = neighbours(batch, task, parameters)
    return Scorer(batch, near, weigh(parameters, batch, near.related))
