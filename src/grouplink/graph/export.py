"""The graph for other tools: networkx and GraphML."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from grouplink.blocking.candidates import runs
from grouplink.comparison.compare import SCALE, millionths
from grouplink.errors import InputError
from grouplink.files.write import atomic
from grouplink.graph.types import Graph
from grouplink.partitions import pack

if TYPE_CHECKING:
    import networkx as nx

MAX_NETWORKX_EDGES = 10_000_000  # each takes about 300 bytes there


def to_networkx(graph: Graph, ids: Sequence[Any], *, threshold: float = 0) -> "nx.Graph":
    """Every record as a node, and the edges at or above the threshold with their similarity as `weight`."""
    import networkx as nx

    count = np.count_nonzero(graph.similarity >= millionths(threshold))
    if count > MAX_NETWORKX_EDGES:
        raise InputError(
            f"{count:,} edges reach {threshold}, above the limit of {MAX_NETWORKX_EDGES:,} for a networkx "
            "graph: raise the threshold, or use a built-in method"
        )
    network = nx.Graph()
    network.add_nodes_from(ids)
    network.add_weighted_edges_from(_edges(graph, list(ids), threshold))
    return network


def write_graphml(graph: Graph, ids: Sequence[str], path: Path, *, threshold: float = 0) -> None:
    """The same graph as a file. networkx would hold all the edges in memory, and take eight times as long."""
    from xml.sax.saxutils import quoteattr

    quoted = [quoteattr(name) for name in ids]
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
            '<key id="w" for="edge" attr.name="weight" attr.type="double"/>\n'
            '<graph edgedefault="undirected">\n'
        )
        file.writelines(f"<node id={name}/>\n" for name in quoted)
        file.writelines(
            f'<edge source={a} target={b}><data key="w">{weight}</data></edge>\n'
            for a, b, weight in _edges(graph, quoted, threshold)
        )
        file.write("</graph>\n</graphml>\n")


def _edges(graph: Graph, names: list[Any], threshold: float) -> Iterator[tuple[Any, Any, float]]:
    """In the order of their ends, since the result of a user's clusterer may depend on it."""
    for begin, end in runs(graph.starts):
        edges = np.arange(graph.starts[begin], graph.starts[end])
        edges = edges[graph.similarity[edges] >= millionths(threshold)]
        left, right = np.searchsorted(graph.starts, edges, "right") - 1, graph.partners[edges]
        order = np.argsort(pack(left, right))
        ends = (map(names.__getitem__, side[order].tolist()) for side in (left, right))
        yield from zip(*ends, (graph.similarity[edges[order]] / SCALE).tolist(), strict=True)
