"""Robust graph clustering, as defined in docs/methods.md."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from grouplink.clustering.base_clusters import base_clusters
from grouplink.clustering.labels import all_pass, has_dates, sweep
from grouplink.comparison.compare import SCALE, millionths
from grouplink.compiled import bare_kernel
from grouplink.errors import InputError
from grouplink.graph.types import Graph, adjacency
from grouplink.partitions import smallest_member
from grouplink.records.temporal import TemporalRule

# In order: the best edge of neither end, of one, of both (the strengths of Saeedi et al.).
Strength = Literal["weak_high", "normal", "strong"]
STRENGTHS: tuple[Strength, ...] = get_args(Strength)
_ROUNDING = 1e-6  # scores closer than this many millionths differ only by floating-point error


def robust(
    graph: Graph,
    thresholds: Sequence[float],
    rule: TemporalRule,
    *,
    base_strengths: Sequence[Strength] = ("strong",),
    merge_strengths: Sequence[Strength] = STRENGTHS,
    similarity_weight: float = 0.5,
    merge_threshold: float | None = None,
) -> np.ndarray:
    """Base clusters from the strongest edges, merged smallest first while a neighbour scores well enough."""
    if not (0 <= similarity_weight <= 1 and 0 <= (merge_threshold or 0) <= 1):
        raise InputError("robust's similarity_weight and merge_threshold must be from 0 to 1")
    both, dated, size = adjacency(graph, rule), has_dates(rule), graph.size
    # A record's best edge is kept whenever any of its edges is, so strengths hold at every threshold.
    best, linked = np.zeros(size, np.int32), np.diff(both.starts) > 0
    best[linked] = np.maximum.reduceat(both.similarity, both.starts[:-1][linked])
    base = _select(both, 0, best, base_strengths)
    by_date = np.lexsort((rule.earliest, rule.latest - rule.earliest))  # like intervals together

    def clusters_at(cut: int) -> np.ndarray:
        kept = _select(both, cut, best, STRENGTHS)
        labels = smallest_member(base_clusters(_select(base, cut, best, STRENGTHS), kept, rule, by_date))
        needed = cut if merge_threshold is None else int(millionths(merge_threshold))
        edges, scratch = _select(kept, 0, best, merge_strengths), np.zeros((6, size), np.int64)
        _merge(edges, rule, dated, needed, float(similarity_weight), labels, *scratch)
        return labels

    return sweep(clusters_at, thresholds)


def _select(both: Graph, cut: int, best: np.ndarray, strengths: Sequence[Strength]) -> Graph:
    """The edges that reach the cut and have one of the strengths."""
    wanted = np.isin(STRENGTHS, strengths)
    count = np.count_nonzero(both.similarity >= cut)
    if wanted.all() and count == len(both.partners):
        return both
    chosen = Graph(np.zeros_like(both.starts), np.empty(count + 1, np.int32), np.empty(count + 1, np.int32))
    _copy_edges(both, cut, best, wanted, bool(wanted.all()), chosen)
    return Graph(chosen.starts, chosen.partners[: chosen.starts[-1]], chosen.similarity[: chosen.starts[-1]])


@bare_kernel
def _copy_edges(
    both: Graph, cut: int, best: np.ndarray, wanted: np.ndarray, every: bool, chosen: Graph
) -> None:
    count = np.uint64(0)
    for record in range(len(best)):
        for k in range(np.uint64(both.starts[record]), np.uint64(both.starts[record + 1])):
            other, similarity = both.partners[k], both.similarity[k]
            chosen.partners[count], chosen.similarity[count] = other, similarity
            strong_enough = every or wanted[(similarity == best[record]) + (similarity == best[other])]
            count += np.uint64(strong_enough & (similarity >= cut))
        chosen.starts[record + 1] = count


@bare_kernel
def _merge(
    edges: Graph,
    rule: TemporalRule,
    dated: bool,
    needed: int,
    weight: float,
    labels: np.ndarray,
    sizes: np.ndarray,
    smallest: np.ndarray,
    following: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    neighbours: np.ndarray,
) -> None:
    """Merging only makes clusters larger, so taking the sizes in turn does the work of a priority queue.

    `following` links each cluster's members in a ring.
    """
    starts, partners, similarity = edges
    for record in range(len(labels)):
        label = labels[record]
        sizes[label] += 1
        smallest[record] = following[record] = record
        following[record], following[label] = following[label], following[record]

    size = 1
    while size < len(labels):
        for first in range(len(labels)):
            own = labels[first]
            if sizes[own] != size or smallest[own] != first:
                continue
            found, member = 0, first
            for _ in range(size):
                for k in range(np.uint64(starts[member]), np.uint64(starts[member + 1])):
                    other = np.uint32(labels[np.uint32(partners[k])])
                    neighbours[np.uint64(found)] = other
                    found += (counts[other] == 0) & (other != own)
                    sums[other] += similarity[k]
                    counts[other] += 1
                member = following[member]
            sums[own] = counts[own] = 0

            best, top = -1, float(needed)
            for k in range(found):
                other = neighbours[k]
                coverage = counts[other] / (size * sizes[other])
                score = weight * sums[other] / counts[other] + (1 - weight) * SCALE * coverage
                sums[other] = counts[other] = 0
                if score < top - _ROUNDING or (
                    score < top + _ROUNDING and best >= 0 and smallest[other] > smallest[best]
                ):
                    continue
                if not dated or all_pass(rule, following, first, size, smallest[other], sizes[other]):
                    best, top = other, score
            if best >= 0:
                for _ in range(size):
                    labels[member], member = best, following[member]
                theirs = smallest[best]
                following[first], following[theirs] = following[theirs], following[first]
                sizes[best], sizes[own], smallest[best] = sizes[best] + size, 0, min(first, theirs)
        done, size = size, len(labels)
        for k in range(len(sizes)):
            if done < sizes[k] < size:
                size = sizes[k]
