"""The result of linking, from which tables, flags, pages and explanations are made."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
import pandas as pd

from grouplink.model.batch import batches, parts_of
from grouplink.model.confidence import Doubts
from grouplink.model.saved import Model
from grouplink.model.scorer import Scorer, make_scorer
from grouplink.model.task import Task
from grouplink.records.types import Records


@dataclass(frozen=True)
class Linkage:
    records: Records
    task: Task
    model: Model
    labels: np.ndarray  # per record, the position of its cluster's first member; -1 outside the shard
    doubts: Doubts  # each record's confidence, and its likeliest rival
    _: KW_ONLY
    decisions: tuple[np.ndarray, np.ndarray] | None = None  # the pairs that are the same, and that differ
    kept_ids: pd.Index | None = None  # each record's cluster id, if an earlier result was given

    @property
    def cluster_ids(self) -> pd.Index:
        """For each record."""
        return self.records.ids[self.labels] if self.kept_ids is None else self.kept_ids

    def scorer(self, members: np.ndarray) -> Scorer:
        """The model's terms for some records, with the frequencies that the search had."""
        groups = batches(parts_of(self.records, self.task.within))
        chosen = np.concatenate([group for group in groups if np.isin(members, group).any()])
        return make_scorer(self.records, self.task, self.model, chosen)
