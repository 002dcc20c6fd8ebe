"""The table of graph methods, and the one way in which they are run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from grouplink.blocking.candidates import runs
from grouplink.clustering.components import components
from grouplink.clustering.hierarchical import hierarchical
from grouplink.clustering.own import cluster_with
from grouplink.clustering.robust import robust
from grouplink.clustering.star import star
from grouplink.compiled import in_threads
from grouplink.errors import InputError, unknown_name
from grouplink.graph.types import Graph
from grouplink.partitions import in_order_of, starts_of
from grouplink.plugins import choose, import_callable, is_own
from grouplink.records.temporal import TemporalRule, temporal_rule

# Each treats separate components independently, which lets a large graph be clustered in pieces.
METHODS: dict[str, Callable[..., np.ndarray]] = {
    "components": components,
    "star": star,
    "robust": robust,
    "hierarchical": hierarchical,
}
PIECE_EDGES = 2**21


def find_method(name: str, folder: Path | None = None) -> Callable[..., Any]:
    """One of METHODS, or the user's `module:function`."""
    if is_own(name):
        return import_callable(name, folder)
    if name not in METHODS:
        raise unknown_name("method", name, METHODS)
    return METHODS[name]


def cluster_graph(
    graph: Graph,
    method: str | Callable[..., Any],
    thresholds: Sequence[float],
    rule: TemporalRule,
    *,
    ids: Sequence[Any],
    options: Mapping[str, Any] | None = None,
    folder: Path | None = None,
) -> np.ndarray:
    """Labels by threshold and record, from a method's name or from a function of a networkx graph."""
    if not len(thresholds) or not all(0 <= threshold <= 1 for threshold in thresholds):
        raise InputError(f"thresholds must be from 0 to 1, not {', '.join(map(str, thresholds)) or 'none'}")
    function = find_method(method, folder) if isinstance(method, str) else method
    if method not in METHODS:
        return cluster_with(partial(function, **(options or {})), graph, thresholds, rule, ids)
    chosen = choose("method", METHODS, {**(options or {}), "method": method})
    if len(graph.partners) <= 4 * PIECE_EDGES or method == "components":
        return chosen(graph, thresholds, rule)
    pieces, degrees = list(_pieces(graph)), np.diff(graph.starts)
    if 2 * max(degrees[members].sum() for members in pieces) > len(graph.partners):
        return chosen(graph, thresholds, rule)  # a copy of most of the graph would only cost memory

    labels = np.empty((len(thresholds), graph.size), np.int32)
    places = np.empty(graph.size, np.int32)

    def cluster_piece(members: np.ndarray) -> None:
        places[members] = np.arange(len(members))
        piece_rule = TemporalRule(rule.earliest[members], rule.latest[members], rule.gaps)
        labels[:, members] = members[chosen(_subgraph(graph, members, places), thresholds, piece_rule)]

    in_threads(cluster_piece, pieces)
    return labels


def _pieces(graph: Graph) -> Iterator[np.ndarray]:
    """The records in sorted batches of whole components, each with about PIECE_EDGES edges if it can."""
    component = components(graph, [0], temporal_rule(graph.size, None))[0]
    order = in_order_of(component)
    bounds = starts_of(np.bincount(component))
    for begin, end in runs(starts_of(np.diff(graph.starts)[order])[bounds], PIECE_EDGES):
        if bounds[begin] < bounds[end]:
            yield np.sort(order[bounds[begin] : bounds[end]])


def _subgraph(graph: Graph, members: np.ndarray, places: np.ndarray) -> Graph:
    degrees = graph.starts[members + 1] - graph.starts[members]
    starts = starts_of(degrees)
    edges = np.repeat(graph.starts[members] - starts[:-1], degrees) + np.arange(starts[-1])
    return Graph(starts, places[graph.partners[edges]], graph.similarity[edges])
