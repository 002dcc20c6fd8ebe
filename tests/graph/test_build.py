from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from jellyfish import jaro_winkler_similarity
from stage_cases import NAMES, edges_of, graph_of, random_records, records_of, values

from grouplink.blocking.blockers import default_passes
from grouplink.blocking.candidates import block
from grouplink.clustering.methods import METHODS, cluster_graph
from grouplink.comparison.compare import compare
from grouplink.comparison.weights import fellegi_sunter
from grouplink.compiled import THREADS
from grouplink.datasets.births import generate_births
from grouplink.errors import InputError
from grouplink.files.text import as_text
from grouplink.graph import export
from grouplink.graph.build import build_graph, gather
from grouplink.graph.export import to_networkx, write_graphml
from grouplink.records.prepare import prepare
from grouplink.records.temporal import temporal_rule

EQUAL = dict.fromkeys(NAMES, 1)


def graph(records, weights=EQUAL, shard=(0, 1), **options):
    candidates = block(records, [{"method": "all_pairs"}], shard=shard)
    return build_graph(candidates, compare(records, candidates, list(weights)), weights, **options)


@pytest.mark.parametrize("missing", ["one_sided", "skip", "zero"])
@pytest.mark.parametrize("weights", [EQUAL, dict(zip(NAMES, (0.5, 3, 0, 2), strict=True)), {NAMES[0]: 2}])
def test_edges_are_the_pairs_whose_average_reaches_the_floor(missing, weights):
    records, expected = random_records(0), {}
    columns = [(weight, values(records, name)) for name, weight in weights.items() if weight]
    needed = {"one_sided": any, "skip": all, "zero": lambda _: True}[missing]
    for a, b in combinations(range(len(records)), 2):
        scores = [w * round(jaro_winkler_similarity(v[a], v[b]) * 1e6) for w, v in columns if v[a] and v[b]]
        if len(scores) >= min(len(columns), 2):
            expected[a, b] = int(sum(scores) / sum(w for w, v in columns if needed([v[a], v[b]])) + 0.5)
    found = edges_of(graph(records, weights, floor=0.5, missing=missing))
    assert found == {pair: average for pair, average in expected.items() if average >= 500_000}


def test_blanks_never_agree():
    records = records_of(first=["Ann", "Bob", "", ""], last=["", "", "", ""])
    assert edges_of(graph(records, {"first": 1, "last": 1}, floor=0)) == {}


def test_weights_that_are_all_zero_become_equal(caplog):
    records = random_records(0)
    assert edges_of(graph(records, dict.fromkeys(NAMES, 0))) == edges_of(graph(records))
    assert "equal ones are used" in caplog.text


@pytest.mark.parametrize("shards", [2, 7, 100])
def test_any_number_of_shards_gives_the_same_arrays(shards):
    records = random_records(0)
    gathered = gather(graph(records, shard=(k, shards)) for k in range(shards))
    assert all(np.array_equal(*arrays) for arrays in zip(gathered, graph(records), strict=True))


def test_too_many_edges_are_refused():
    with pytest.raises(InputError, match="limit of 10 edges: raise `floor`"):
        graph(random_records(0), limit=10)
    with pytest.raises(InputError, match="limit of 1 edges"):
        gather([graph_of(3, {(0, 1): 1}), graph_of(3, {(1, 2): 1})], limit=1)


def test_row_order_and_threads_change_nothing():
    def clusterings(births, threads):
        token = THREADS.set(threads)
        records = prepare(as_text(births))
        candidates = block(records, default_passes(NAMES))
        weights = fellegi_sunter(records, NAMES, default_passes(NAMES))["weight"].to_dict()
        edges = build_graph(candidates, compare(records, candidates, NAMES), weights)
        rule = temporal_rule(len(records), records.born)
        labels = [cluster_graph(edges, method, [0.7, 0.9], rule, ids=records.ids) for method in METHODS]
        THREADS.reset(token)
        return records.ids[np.ravel(labels)].tolist()

    births = generate_births(6000, seed=3)
    assert clusterings(births, 1) == clusterings(births.sample(frac=1, random_state=0), 3)


def test_graphml_holds_every_record_and_keeps_ids_as_text(tmp_path):
    ids, edges = (
        ["007", "<a & 'b\">", "Zoë\n李", "lone"],
        graph_of(4, {(1, 2): 750_001, (0, 1): 10**6, (0, 2): 5}),
    )
    write_graphml(edges, ids, tmp_path / "graph.graphml", threshold=0.7)
    read = nx.read_graphml(tmp_path / "graph.graphml")
    assert list(read) == ids
    assert list(read.edges(data="weight")) == [(ids[0], ids[1], 1), (ids[1], ids[2], 0.750001)]
    assert nx.utils.edges_equal(
        read.edges(data=True), to_networkx(edges, ids, threshold=0.7).edges(data=True)
    )


def test_a_graph_too_large_for_networkx_is_refused(monkeypatch):
    monkeypatch.setattr(export, "MAX_NETWORKX_EDGES", 0)
    with pytest.raises(InputError, match="raise the threshold"):
        to_networkx(graph_of(2, {(0, 1): 1}), "ab")
