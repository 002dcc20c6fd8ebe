import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink.clustering.one_to_one import one_to_one
from grouplink.graph.types import from_edges
from grouplink.records.temporal import temporal_rule


def test_one_to_one_takes_the_best_total_at_each_threshold():
    a, b, similarity = np.array([(0, 2, 95), (0, 3, 90), (1, 2, 90), (2, 4, 80), (0, 1, 99)]).T
    graph, source = from_edges(5, a, b, similarity * 10_000), np.array([0, 0, 1, 1, 2])
    labels = one_to_one(graph, [0.8, 0.95], temporal_rule(5, None), source)
    assert labels.tolist() == [[0, 1, 1, 0, 1], [0, 1, 0, 3, 4]]


def test_a_list_of_records_is_linked_across_its_files(tmp_path):
    early, late, _ = grouplink.generate_censuses(300).values()
    early.to_csv(tmp_path / "1881.csv", index=False)
    late.rename(columns={"surname": "Family name", "birthplace": "X"}).to_csv(
        tmp_path / "1891.csv", index=False
    )
    (tmp_path / "config.yaml").write_text(
        "records: [1881.csv, 1891.csv]\nmatch: {birthplace: X}\nweightings: unweighted\n"
        "thresholds: [0.8, 0.9]\nattribute_sets: {few: [first_name, Family name, age, X, address]}\n"
        "methods: [components, one_to_one, family]\n"
    )
    grouplink.run(tmp_path / "config.yaml", out=tmp_path / "out")
    best = pd.read_csv(tmp_path / "out/best.csv").set_index("method")["f1"]
    assert best["family"] > best["one_to_one"] > 0.5
    file = tmp_path / "out/clusters/few.unweighted.one_to_one.csv"
    assert not pd.read_csv(file).duplicated(["source", "0.8"]).any()
    assert grouplink.evaluate({"1881": early, "1891": late}, file)["f1"].max() == pytest.approx(
        best["one_to_one"], abs=1e-3
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [("records: [a.csv, a.csv]", "twice"), ("records: a.csv\nmethods: one_to_one", "several files")],
)
def test_a_wrong_list_is_refused(tmp_path, text, words):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(grouplink.InputError, match=words):
        grouplink.load_config(tmp_path / "config.yaml")
