"""The compiled methods against plain transcriptions of their definitions."""

import math
from fractions import Fraction
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from stage_cases import edges_of, graph_of, random_graph

from grouplink.clustering import methods
from grouplink.clustering.methods import METHODS, cluster_graph
from grouplink.errors import InputError
from grouplink.records.temporal import temporal_rule

THRESHOLDS = [0.8, 0.6, 1.0, 0.9]
ALL = ["strong", "normal", "weak_high"]


def passes(rule, a, b):
    low, high = int(rule.earliest[a] - rule.latest[b]), int(rule.latest[a] - rule.earliest[b])
    return any(
        max(low, start) <= min(high, end) or max(low, -end) <= min(high, -start)
        for start, end in rule.gaps.tolist()
    )


def network(graph, rule, cut):
    result = nx.empty_graph(graph.size)
    result.add_weighted_edges_from(
        (a, b, s) for (a, b), s in edges_of(graph).items() if s >= cut and passes(rule, a, b)
    )
    return result


def between(edges, these, those):
    return [edges[a][b]["weight"] for a in these for b in those if edges.has_edge(a, b)]


def plain_components(graph, rule, cut):
    return nx.connected_components(network(graph, rule, cut))


def plain_star(graph, rule, cut, centres="similarity", overlaps="all_edges"):
    stored, kept = network(graph, rule, 0), network(graph, rule, cut)

    def rank(record):
        degree = kept.degree(record)
        mean = kept.degree(record, "weight") / max(degree, 1)
        combined = mean * math.log(max(degree, 1))
        keys = {"similarity": (mean, degree), "degree": (degree, mean), "combined": (combined, degree)}
        return *keys[centres], record

    def fit(record, members):
        found = between(stored if overlaps == "all_edges" else kept, [record], members)
        if overlaps == "kept_mean":
            return Fraction(sum(found), max(len(found), 1))
        return Fraction(len(found) if overlaps == "kept_count" else sum(found), max(len(members) - 1, 1))

    stars = []
    for centre in sorted(kept, key=rank, reverse=True):
        if not any(centre in members for members in stars):
            members, waiting = [centre], dict.fromkeys(sorted(kept[centre]), 0)
            while waiting := {
                record: total + sum(between(stored, [record], members[-1:]))
                for record, total in waiting.items()
                if record != members[-1] and passes(rule, record, members[-1])
            }:
                members.append(max(waiting, key=waiting.get))
            stars.append(members)
    homes = {r: max((s for s in stars if r in s), key=lambda s, r=r: fit(r, s)) for r in kept}
    return [{record for record in members if homes[record] is members} for members in stars]


def plain_robust(
    graph,
    rule,
    cut,
    base_strengths=("strong",),
    merge_strengths=ALL,
    similarity_weight=0.5,
    merge_threshold=None,
):
    kept, weight = network(graph, rule, cut), Fraction(str(similarity_weight))
    best = {record: max(between(kept, [record], kept[record]), default=0) for record in kept}

    def having(strengths):
        result = nx.empty_graph(graph.size)
        edges = kept.edges(data="weight")
        result.add_weighted_edges_from(
            (a, b, s) for a, b, s in edges if ALL[(s < best[a]) + (s < best[b])] in strengths
        )
        return result

    base, merging = having(base_strengths), having(merge_strengths)
    failing = {a: {b for b in kept if a != b and not passes(rule, a, b)} for a in kept}
    waiting, queue, left = list(nx.connected_components(base)), [], []
    while waiting:
        members = waiting.pop()
        worst = min(
            members,
            key=lambda r: (-len(failing[r] & members), sum(between(kept, [r], set(kept[r]) & members)), r),
        )
        if failing[worst] & members:
            waiting += [{worst}, *nx.connected_components(base.subgraph(members - {worst}))]
        else:
            queue.append(members)

    needed = cut if merge_threshold is None else round(merge_threshold * 1e6)
    while queue:
        queue.sort(key=lambda members: (len(members), min(members)))
        own, choices = queue.pop(0), []
        for other in queue + left:
            if (found := between(merging, own, other)) and not any(failing[a] & other for a in own):
                coverage = Fraction(len(found), len(own) * len(other))
                score = weight * Fraction(sum(found), len(found)) + (1 - weight) * coverage * 10**6
                choices += [(-score, min(other), other)] * (score >= needed)
        if choices:
            other = min(choices)[2]
            (queue if other in queue else left).remove(other)
            queue.append(own | other)
        else:
            left.append(own)
    return left


def labels_of(clusters):
    smallest = {record: min(members) for members in clusters for record in members}
    return [smallest[record] for record in range(len(smallest))]


def run(graph, method, rule, thresholds=THRESHOLDS, **options):
    return cluster_graph(graph, method, thresholds, rule, ids=range(graph.size), options=options)


STAR_OPTIONS = product(["similarity", "degree", "combined"], ["all_edges", "kept_mean", "kept_count"])
CASES = [
    ("components", plain_components, {}),
    *(("star", plain_star, {"centres": centres, "overlaps": overlaps}) for centres, overlaps in STAR_OPTIONS),
    ("robust", plain_robust, {}),
    ("robust", plain_robust, {"base_strengths": ["strong", "normal"], "similarity_weight": 0.8}),
    ("robust", plain_robust, {"base_strengths": ALL, "similarity_weight": 0}),
    ("robust", plain_robust, {"base_strengths": [], "merge_strengths": ["normal"], "merge_threshold": 0.5}),
    ("robust", plain_robust, {"similarity_weight": 1}),
]


@pytest.mark.parametrize("case", range(len(CASES)))
def test_methods_follow_their_definitions(case):
    method, oracle, options = CASES[case]
    for seed in range(100 * case, 100 * case + (12 if method == "star" else 24)):
        graph, rule = random_graph(seed)
        expected = [labels_of(list(oracle(graph, rule, round(t * 1e6), **options))) for t in THRESHOLDS]
        assert run(graph, method, rule, **options).tolist() == expected, seed


@pytest.mark.parametrize("method", ["star", "robust"])
def test_no_cluster_holds_an_impossible_pair(method):
    for seed in range(30):
        graph, rule = random_graph(seed)
        for labels in run(graph, method, rule):
            together = [(a, b) for a, b in combinations(range(graph.size), 2) if labels[a] == labels[b]]
            assert all(passes(rule, a, b) for a, b in together)


@pytest.mark.parametrize("method", METHODS)
def test_a_graph_in_pieces_gives_the_same_clusters(method, monkeypatch):
    random = np.random.default_rng(0)
    area = random.integers(12, size=300)
    pairs = [(a, b) for a, b in combinations(range(300), 2) if area[a] == area[b] and random.random() < 0.2]
    graph = graph_of(300, {pair: random.integers(12, 21) * 50_000 for pair in pairs})
    rule = temporal_rule(300, None)._replace(
        earliest=(days := random.integers(9000, size=300, dtype=np.int32)), latest=days
    )
    whole = run(graph, method, rule)
    monkeypatch.setattr(methods, "PIECE_EDGES", 100)
    assert (run(graph, method, rule) == whole).all()
    assert (run(graph, method, rule, THRESHOLDS[:1]) == whole[0]).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_graph_without_edges_gives_singletons(method):
    assert run(graph_of(3, {}), method, temporal_rule(3, None), [0.7]).tolist() == [[0, 1, 2]]


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("stars", {}, "did you mean 'star'"),
        ("star", {"centers": "degree"}, "did you mean 'centres'"),
        ("star", {"centres": "degre"}, "did you mean 'degree'"),
        ("star", {"thresholds": [70]}, "from 0 to 1"),
        ("star", {"thresholds": [math.nan]}, "from 0 to 1"),
        ("components", {"centres": "degree"}, "no options"),
        ("robust", {"base_strengths": "strong"}, r"such as \[strong\]"),
        ("robust", {"base_strengths": ["weak"]}, "unknown base_strengths 'weak'"),
        ("robust", {"similarity_weight": "half"}, "should be a valid number"),
        ("robust", {"merge_threshold": 2}, "from 0 to 1"),
        ("no_such_module:f", {}, "cannot load"),
        ("math:pi", {}, "not a function"),
    ],
)
def test_bad_choices_are_named(method, arguments, message):
    with pytest.raises(InputError, match=message):
        run(graph_of(2, {}), method, temporal_rule(2, None), **arguments)


def test_own_clusterer_gets_the_kept_edges_that_pass_the_rule():
    for seed in range(8):
        graph, rule = random_graph(seed)
        assert (run(graph, "networkx:connected_components", rule) == run(graph, "components", rule)).all()


def test_own_clusterer_may_return_a_mapping_and_leave_nodes_out():
    labels = run(
        graph_of(4, {}), lambda _, label: {3: label, 1: label}, temporal_rule(4, None), [1], label="x"
    )
    assert labels.tolist() == [[0, 1, 2, 1]]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, "must return sets"),
        ([0, 1], "must return sets"),
        (["01"], "must return sets"),
        ({0: [1]}, "give it one label"),
        ((int(letter) for letter in "x"), "failed in .*, line .*ValueError"),
        ([{0, 7}], "not a node"),
        ([{0}, {0, 1}], "twice"),
    ],
)
def test_own_clusterer_s_bad_result_is_named(result, message):
    with pytest.raises(InputError, match=message):
        run(graph_of(2, {}), lambda _: result, temporal_rule(2, None))
