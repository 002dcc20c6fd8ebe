"""A user's own clusterer: a function of a networkx graph."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from inspect import signature
from traceback import extract_tb
from typing import Any

import numpy as np

from grouplink.errors import InputError, unknown_name
from grouplink.graph.export import to_networkx
from grouplink.graph.types import Graph, adjacency, from_edges
from grouplink.partitions import smallest_member
from grouplink.records.temporal import TemporalRule


def check_options(name: str, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
    """Refuse options that the function could not be called with."""
    try:
        takes = signature(function)
    except ValueError:  # Compiled functions may have none.
        return
    parameters = list(takes.parameters.values())[1:]
    known = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    unknown = [option for option in options if option not in known]
    if known and unknown and parameters[-1].kind is not parameters[-1].VAR_KEYWORD:
        raise unknown_name(f"{name} option", unknown[0], known)
    try:
        takes.bind("graph", **options)
    except TypeError as error:
        raise InputError(f"{name} cannot be called with a graph and its options: {error}") from error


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
    try:
        result = function(network)
        result = list(result) if isinstance(result, Iterator) else result
    except Exception as error:
        place = extract_tb(error.__traceback__)[-1]
        raise InputError(
            f"your clusterer failed in {place.filename}, line {place.lineno}: {error!r}"
        ) from error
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
