"""A user's own clusterer: a function of a networkx graph."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from grouplink.errors import InputError
from grouplink.graph.export import to_networkx
from grouplink.graph.types import Graph, adjacency, from_edges
from grouplink.partitions import smallest_member
from grouplink.plugins import users_fault
from grouplink.records.temporal import TemporalRule


def cluster_with(
    function: Callable[..., Any],
    graph: Graph,
    thresholds: Sequence[float],
    rule: TemporalRule,
    ids: Sequence[Any],
) -> np.ndarray:
    """Call the function once per threshold, on the edges that reach it and pass the rule.

    It returns collections of nodes, or a mapping from node to label. A node left out is a singleton.
    """
    both = adjacency(graph, rule)
    left = both.left
    once = left < both.partners
    passing = from_edges(graph.size, left[once], both.partners[once], both.similarity[once])
    positions = {node: position for position, node in enumerate(ids)}
    networks = (to_networkx(passing, ids, threshold=threshold) for threshold in thresholds)
    return np.stack([_labels(_memberships(function, network), positions) for network in networks])


def _memberships(function: Callable[..., Any], network: Any) -> list[tuple[Any, Any]]:
    """Each node that the function lists, with its label."""
    with users_fault("clusterer"):
        result = function(network)
        result = list(result) if isinstance(result, Iterator) else result
    if hasattr(result, "items"):
        return list(result.items())
    if not isinstance(result, Iterable) or any(
        isinstance(c, str) or not isinstance(c, Iterable) for c in result
    ):
        raise InputError("your clusterer must return sets of nodes, or a mapping from node to label")
    return [(node, label) for label, nodes in enumerate(result) for node in nodes]


def _labels(memberships: list[tuple[Any, Any]], positions: Mapping[Any, int]) -> np.ndarray:
    size, numbers = len(positions), dict[Any, int]()
    groups = list(range(size))
    for node, label in memberships:
        if not isinstance(node, Hashable) or node not in positions:
            raise InputError(f"your clusterer returned {node!r}, which is not a node of the graph")
        if not isinstance(label, Hashable):
            raise InputError(f"your clusterer gave {node!r} a {type(label).__name__}: give it one label")
        if groups[positions[node]] >= size:
            raise InputError(f"your clusterer returned {node!r} twice: clusters must not overlap")
        groups[positions[node]] = numbers.setdefault(label, size + len(numbers))
    return smallest_member(np.array(groups, np.int64))
