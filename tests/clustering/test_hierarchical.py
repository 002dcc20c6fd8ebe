from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.cluster import hierarchy
from stage_cases import edges_of, graph_of, random_graph

from grouplink.clustering.hierarchical import hierarchical
from grouplink.partitions import smallest_member
from grouplink.records.temporal import can_be_siblings, temporal_rule

LINKAGES = {"single": max, "complete": min, "average": lambda values: Fraction(sum(values), len(values))}
THRESHOLDS = [0.8, 0.2, 1.0, 0.6]


def plain_hierarchical(graph, rule, threshold, linkage):
    fails = {pair for pair in combinations(range(graph.size), 2) if not can_be_siblings(rule, *pair)}
    edges = {pair: value for pair, value in edges_of(graph).items() if pair not in fails}
    labels = np.arange(graph.size)
    while True:
        options = []
        for a, b in {(labels[x], labels[y]) for x, y in edges if labels[x] != labels[y]}:
            these, those = np.flatnonzero(labels == a), np.flatnonzero(labels == b)
            pairs = [(min(x, y), max(x, y)) for x in these for y in those]
            value = LINKAGES[linkage]([edges.get(pair, 0) for pair in pairs])
            if value >= round(threshold * 1e6) and fails.isdisjoint(pairs):
                ends = min(a, b), max(a, b)
                tie = min(pair for pair in pairs if edges.get(pair) == value) if linkage == "single" else ends
                options.append((-value, tie, ends))
        if not options:
            return labels.tolist()
        a, b = min(options)[2]
        labels[labels == b] = a


@pytest.mark.parametrize("linkage", LINKAGES)
def test_ties_and_the_temporal_rule_follow_the_definition(linkage):
    for graph, rule in map(random_graph, range(40)):
        if graph.size <= 40:
            expected = [plain_hierarchical(graph, rule, threshold, linkage) for threshold in THRESHOLDS]
            assert hierarchical(graph, THRESHOLDS, rule, linkage=linkage).tolist() == expected


@pytest.mark.parametrize("linkage", LINKAGES)
def test_a_complete_graph_gives_scipys_clusters(linkage):
    similarity = np.random.default_rng(0).choice(1_000_000, 60 * 59 // 2, replace=False)
    graph = graph_of(60, dict(zip(combinations(range(60), 2), similarity, strict=True)))
    tree, thresholds = hierarchy.linkage(1 - similarity / 1e6, linkage), [0.3, 0.5, 0.7, 0.97]
    expected = [smallest_member(hierarchy.fcluster(tree, 1 - t, "distance")).tolist() for t in thresholds]
    assert hierarchical(graph, thresholds, temporal_rule(60, None), linkage=linkage).tolist() == expected
