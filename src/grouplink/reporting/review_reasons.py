"""The explanations that the review page gives for its doubtful records."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grouplink.model.batch import batches, parts_of
from grouplink.model.explain import explainer_for
from grouplink.model.task import Task
from grouplink.records.types import MISSING, Records
from grouplink.reporting.explanation import explanation
from grouplink.reporting.review import Reviewed

_DOUBTFUL, _MOST_EXPLAINED = 0.9, 2000


def doubtful_records(reviewed: Reviewed) -> np.ndarray:
    confidence = reviewed.numbers("confidence")
    least = np.argsort(confidence, kind="stable")[:_MOST_EXPLAINED]
    return least[confidence[least] < _DOUBTFUL]


def reasons_for(
    doubtful: np.ndarray,
    reviewed: Reviewed,
    records: Records,
    task: Task,
    scorer: Callable[[np.ndarray], Any],
) -> dict[int, list[dict[str, Any]]]:
    """Each record against the one most like it in its own cluster, and in the likeliest other.

    `scorer` gives the model's terms for some records.
    """
    position = records.ids.get_indexer(reviewed.records.ids)
    back = np.argsort(position)
    labels, cluster_ids = reviewed.labels[back], reviewed.cluster_ids[reviewed.labels[back]]
    alternatives = np.append(np.unique(labels, return_index=True)[1], -1)[reviewed.alternatives[back]]
    codes = np.column_stack([column.codes for column in records.columns.values()])
    found = {}
    for batch in batches(parts_of(records, task.within)):
        if not len(own := np.intersect1d(batch, position[doubtful])):
            continue
        related = labels[[*own, *alternatives[own][alternatives[own] >= 0]]]
        chosen = np.union1d(batch, np.flatnonzero(np.isin(labels, related)))
        explainer = explainer_for(records, scorer(chosen), labels, alternatives)
        for record in own.tolist():
            clusters = [explainer.members(r) for r in (record, alternatives[record]) if r >= 0]
            found[int(back[record])] = [
                explanation(
                    explainer, record, _likest(codes, record, others), cluster_ids, task.noun
                ).in_words()
                for others in (members[members != record] for members in clusters)
                if len(others)
            ]
    return {record: reasons for record, reasons in found.items() if reasons}


def _likest(codes: np.ndarray, record: int, others: np.ndarray) -> int:
    return int(others[((codes[others] == codes[record]) & (codes[record] != MISSING)).sum(1).argmax()])
