"""A sparse graph over record positions."""

from typing import NamedTuple

import numpy as np

from grouplink.blocking.candidates import Candidates
from grouplink.compiled import bare_kernel
from grouplink.partitions import in_order_of, starts_of
from grouplink.records.temporal import TemporalRule, can_be_siblings


class Graph(NamedTuple):
    """Record r's edges are at `starts[r]:starts[r + 1]`. Each edge stands once, at its earlier end."""

    starts: np.ndarray  # int64
    partners: np.ndarray  # int32
    similarity: np.ndarray  # int32 millionths

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def left(self) -> np.ndarray:
        """The record at which each edge stands."""
        return Candidates(self.starts, self.partners).left


def from_edges(size: int, a: np.ndarray, b: np.ndarray, similarity: np.ndarray) -> Graph:
    """The graph of distinct edges between different records, given in any order and direction."""
    left = np.minimum(a, b)
    order = in_order_of(left)
    starts = starts_of(np.bincount(left, minlength=size))
    return Graph(starts, np.maximum(a, b)[order].astype(np.int32), similarity[order].astype(np.int32))


def adjacency(graph: Graph, rule: TemporalRule) -> Graph:
    """The edges that pass the rule, each at both its ends, with every record's partners in order."""
    passes, degrees = np.empty(len(graph.partners), np.bool_), np.zeros(graph.size, np.int64)
    _check_edges(graph, rule, passes, degrees)
    starts = starts_of(degrees)
    both = Graph(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int32))
    _mirror(graph, passes, both, starts.copy())
    return both


@bare_kernel
def _check_edges(graph: Graph, rule: TemporalRule, passes: np.ndarray, degrees: np.ndarray) -> None:
    starts, partners, _ = graph
    for a in range(len(degrees)):
        for k in range(starts[a], starts[a + 1]):
            b = np.int64(partners[k])
            passes[k] = can_be_siblings(rule, a, b)
            degrees[a] += passes[k]
            degrees[b] += passes[k]


@bare_kernel
def _mirror(graph: Graph, passes: np.ndarray, both: Graph, filled: np.ndarray) -> None:
    # Copying edges to their other end sorts them. So copy them to the later end, and from there back.
    for a in range(len(filled) - 1):
        for k in range(graph.starts[a], graph.starts[a + 1]):
            if passes[k]:
                b = graph.partners[k]
                both.partners[filled[b]], both.similarity[filled[b]] = a, graph.similarity[k]
                filled[b] += 1
    for b in range(len(filled) - 1):
        for k in range(both.starts[b], filled[b]):
            a = both.partners[k]
            both.partners[filled[a]], both.similarity[filled[a]] = b, both.similarity[k]
            filled[a] += 1
