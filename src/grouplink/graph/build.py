"""Average the attributes' similarities, and keep the pairs that reach the floor as edges."""

import logging
from collections.abc import Iterable, Mapping
from typing import Literal, get_args

import numpy as np

from grouplink.blocking.candidates import Candidates, runs
from grouplink.comparison.compare import BOTH_MISSING, Comparison, millionths
from grouplink.compiled import bare_kernel, in_threads
from grouplink.errors import InputError, unknown_name
from grouplink.graph.types import Graph
from grouplink.partitions import starts_of

logger = logging.getLogger(__name__)

FLOOR = 0.7
MAX_EDGES = 400_000_000
# Where a missing value scores 0: when one side lacks it, never, or always. Otherwise it is left out.
Missing = Literal["one_sided", "skip", "zero"]


def build_graph(
    candidates: Candidates,
    comparisons: Mapping[str, Comparison],
    weights: Mapping[str, float],
    *,
    floor: float = FLOOR,
    missing: Missing = "one_sided",
    limit: int = MAX_EDGES,
) -> Graph:
    """The graph of the attributes in `weights`. One whose weight is 0 plays no part."""
    if missing not in get_args(Missing):
        raise unknown_name("rule for missing values", missing, get_args(Missing))
    if not all(0 <= weight < np.inf for weight in weights.values()):
        raise InputError(f"weights must be numbers from 0 up, not {dict(weights)}")
    if not any(weights.values()):
        logger.warning("Every weight of %s is 0, so equal ones are used", ", ".join(weights))
        weights = dict.fromkeys(weights, 1.0)
    names = sorted(name for name, weight in weights.items() if weight)
    tables = [_terms(comparisons[name].similarity, weights[name], missing) for name in names]
    terms, offsets = np.concatenate(tables), starts_of(np.array([len(table) for table in tables]))
    counts = np.zeros(len(candidates.starts) - 1, np.int64)
    lowest, found = int(millionths(floor)), []

    def edges(run: tuple[int, int]) -> np.ndarray:
        pairs = slice(*candidates.starts[list(run)])
        levels = np.stack([comparisons[name].levels[pairs] for name in names], dtype=np.uint32)
        kept = np.empty((2, levels.shape[1]), np.int32)
        count = _average(*candidates, *run, levels, terms, offsets.astype(np.uint32), lowest, counts, kept)
        found.append(count)
        _check_edges(sum(found), limit)
        return kept[:, :count].copy()

    partners, similarity = np.concatenate(in_threads(edges, runs(candidates.starts)), axis=1)
    return Graph(starts_of(counts), partners, similarity)


def _terms(similarity: np.ndarray, weight: float, missing: Missing) -> np.ndarray:
    """What each level adds to a pair's weighted sum, to its total weight, and to its attributes present."""
    present = similarity >= 0
    counted = {"one_sided": similarity != BOTH_MISSING, "skip": present, "zero": np.ones_like(present)}[
        missing
    ]
    return np.stack([float(weight) * similarity * present, weight * counted, present], axis=1)


@bare_kernel
def _average(
    starts: np.ndarray,
    partners: np.ndarray,
    begin: int,
    end: int,
    levels: np.ndarray,
    terms: np.ndarray,
    offsets: np.ndarray,
    floor: int,
    counts: np.ndarray,
    kept: np.ndarray,
) -> int:
    count, needed, base = 0, min(len(levels), 2), starts[begin]
    for record in range(begin, end):
        before = count
        for k in range(starts[record], starts[record + 1]):
            total = weight = present = 0.0
            for attribute in range(len(levels)):
                level = offsets[attribute] + levels[attribute, np.uint64(k - base)]
                total, weight, present = (
                    total + terms[level, 0],
                    weight + terms[level, 1],
                    present + terms[level, 2],
                )
            average = int(total / weight + 0.5) if present >= needed else -1
            kept[0, count], kept[1, count] = partners[k], average
            count += average >= floor
        counts[record] = count - before
    return count


def gather(shards: Iterable[Graph], *, limit: int = MAX_EDGES) -> Graph:
    """One graph from those of the shards, in their order. A generator is read only as far as the limit."""
    starts, partners, similarity = np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.int32)
    for shard in shards:
        filled, starts = starts[-1], starts + shard.starts
        _check_edges(starts[-1], limit)
        for whole, part in ((partners, shard.partners), (similarity, shard.similarity)):
            whole.resize(starts[-1], refcheck=False)  # in place: concatenating would hold every edge twice
            whole[filled:] = part
    return Graph(starts, partners, similarity)


def _check_edges(count: int, limit: int) -> None:
    if count > limit:
        raise InputError(
            f"the graph has more than the limit of {limit:,} edges: raise `floor` and the thresholds, "
            "set `within`, block more narrowly, or raise `max_edges`"
        )
