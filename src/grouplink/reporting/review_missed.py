"""The records that a cluster is likeliest to have missed.

They are found by comparing with every record, and without the model, whose blind spots an audit must see.
"""

import numpy as np
import pandas as pd

from grouplink.records.types import FIRST_DAY, MISSING, Column, Dates
from grouplink.reporting.review import Reviewed

_SHOWN, _RANKED = 5, 200  # clusters, and the records among which they are sought
_MOST_OF_LIKEST, _MOST_VALUES = 12, 4
_UNLIKE = 0.6  # values less similar than this count against a record
_DAYS_PER_POINT, _FREE_DAYS = 1000, 4000  # and so do births further apart than this


def likeliest_missed(reviewed: Reviewed, sampled: np.ndarray) -> dict[int, np.ndarray]:
    """For each sampled record: the likest other cluster, a record of the next few, and any near misses."""
    labels, alternatives = reviewed.labels, reviewed.alternatives
    chance = reviewed.numbers("alternative_confidence")
    columns = [(column, _rarity(column)) for column in reviewed.records.columns.values()]
    missed = {}
    for record in sampled.tolist():
        own = np.flatnonzero(labels == labels[record])
        own = np.append(record, own[own != record])
        points = sum((_likeness(*column, own) for column in columns), -_distance(reviewed.born, record))
        points = np.where(labels == labels[record], -np.inf, points)
        best = np.flatnonzero(points >= np.sort(points)[-_RANKED:][0])
        best = best[np.argsort(-points[best], kind="stable")]
        best = best[~pd.Index(labels[best]).duplicated()][:_SHOWN]
        close = np.flatnonzero((alternatives == labels[record]) & (chance >= 0.05))[:_SHOWN]
        best = best[points[best] > -np.inf]
        likest = np.flatnonzero(np.isin(labels, labels[best[:1]]))[:_MOST_OF_LIKEST]
        missed[record] = pd.unique(np.concatenate([likest, best, close]))
    return missed


def _rarity(column: Column) -> np.ndarray:
    counts = np.bincount(column.codes[column.codes != MISSING], minlength=len(column.values))
    return np.log(max(counts.sum(), 1) / np.maximum(counts, 1))


def _likeness(column: Column, rarity: np.ndarray, own: np.ndarray) -> np.ndarray | float:
    """To the likest of a cluster's values. A rare one counts most, a near miss less, and a blank nothing."""
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import cdist

    codes = pd.unique(column.codes[own])
    if not len(codes := codes[codes != MISSING][:_MOST_VALUES]):
        return 0.0
    similarity = cdist(
        [column.values[code] for code in codes], column.values, scorer=Indel.normalized_similarity
    )
    nearness = np.maximum(similarity - _UNLIKE, 0) / (1 - _UNLIKE)
    points = nearness * (np.minimum(rarity, rarity[codes, None]) + 1) - 1
    return np.append(points.max(0), 0)[column.codes]


def _distance(born: Dates | None, record: int) -> np.ndarray | float:
    if born is None or born.earliest[record] == FIRST_DAY:
        return 0.0
    days = np.maximum(born.earliest - born.latest[record], born.earliest[record] - born.latest)
    return np.maximum(days - _FREE_DAYS, 0) / _DAYS_PER_POINT
