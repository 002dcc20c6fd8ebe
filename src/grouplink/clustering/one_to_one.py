"""One-to-one matching of several files: a cluster has at most one record from each."""

from collections.abc import Sequence

import numpy as np

from grouplink.comparison.compare import millionths
from grouplink.graph.types import Graph, adjacency
from grouplink.matching import heaviest_matching
from grouplink.partitions import pack, unpack
from grouplink.records.temporal import TemporalRule

ONE_TO_ONE = "one_to_one"


def one_to_one(
    graph: Graph, thresholds: Sequence[float], rule: TemporalRule, source: np.ndarray
) -> np.ndarray:
    """Match each file in turn with the clusters of those before it, for the highest total similarity.

    `source` numbers each record's file, in the records' order.
    """
    both = adjacency(graph, rule)
    later, earlier = both.left, both.partners
    labels = np.tile(np.arange(graph.size, dtype=np.int32), (len(thresholds), 1))
    for file in range(1, source.max() + 1):
        edges = np.flatnonzero((source[later] == file) & (source[earlier] < file))
        for own, cut in zip(labels, millionths(thresholds), strict=True):
            if len(kept := edges[both.similarity[edges] >= cut]):
                pairs, pair = np.unique(pack(later[kept], own[earlier[kept]]), return_inverse=True)
                records, clusters = unpack(pairs)
                chosen = heaviest_matching(records, clusters, np.bincount(pair, both.similarity[kept]))
                own[records[chosen]] = clusters[chosen]
    return labels
