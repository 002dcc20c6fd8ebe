import asyncio
import json
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink.evaluation.categories import CATEGORIES
from grouplink.pipeline.plan import PROJECT
from grouplink.records.roles import NAMES


def test_the_papers_experiment(command, tmp_path):
    printed = command("run", cwd=tmp_path).stdout
    out = tmp_path / "results/paper"
    assert "Table 6" in printed and "Generated data" in printed and printed.endswith(f"{out}\n")
    metrics, auc = pd.read_csv(out / "metrics.csv"), pd.read_csv(out / "auc.csv")
    assert metrics["method"].value_counts().to_dict() == {
        "components": 42,
        "star": 42,
        "robust": 42,
        "family": 3,
    }
    assert (metrics[list(CATEGORIES)].sum(axis=1) == 17_613).all()
    assert np.allclose(auc[list(CATEGORIES)].sum(axis=1), 1)
    assert list(auc)[:4] == ["attribute_set", "weighting", "method", "PR"]
    assert auc["PR"].isna().equals(auc["method"] == "family")
    assert pd.read_csv(out / "blocking.csv")["pairs_completeness"].item() >= 0.995
    again = grouplink.evaluate(out / "generated_births.csv", out / "clusters/names.unweighted.star.csv")
    rows = metrics.query("attribute_set == 'names' and weighting == 'unweighted' and method == 'star'")
    assert np.allclose(again["f1"], rows["f1"])


def test_skye(data, tmp_path):
    results = grouplink.run("skye", out=tmp_path)
    counts = ["method", "threshold", *CATEGORIES]
    found, expected = results.table("metrics"), pd.read_csv(data / "skye/expected.csv")
    assert sorted(found[counts].to_numpy().tolist()) == sorted(expected[counts].to_numpy().tolist())
    assert results.table("auc")["average"].round(4).tolist() == [-0.1364, 0.0812, -0.0552]
    assert "2024" in results.summary


@pytest.mark.parametrize(("register", "f1"), [("burzyn", 0.99), ("valipop", 0.85)])
def test_a_real_register_needs_only_its_path(data, tmp_path, register, f1):
    (tmp_path / "real.yaml").write_text(f"records: {data / register / 'births.csv'}\nscores_only: true")
    assert grouplink.run(tmp_path / "real.yaml", out=tmp_path / "out").table("best")["f1"].max() > f1
    assert not [*tmp_path.glob("out/clusters/*"), *tmp_path.glob("out/work/data/*/graphs/*")]


def test_rows_cores_and_shards_change_nothing(births, configure, contents):
    keys = {"methods": ["components", "star", "robust", "hierarchical", "family"]}
    first = grouplink.run(configure(**keys), out="first", cores=1)
    births.sample(frac=1, random_state=0).to_csv("births.csv", index=False)
    second = grouplink.run(configure(**keys, shards=3), out="second", cores=2)
    for pattern in ("*.csv", "*.png", "*.pdf", "*.tex"):
        assert contents(first.folder, pattern) == contents(second.folder, pattern)


def test_without_a_truth_the_clusters_are_the_same(births, configure, contents):
    scored = contents(grouplink.run(configure()).folder)
    births.drop(columns="family_id").to_csv("births.csv", index=False)
    results = grouplink.run(configure())
    found = contents(results.folder)
    assert [found[name] == scored[name] for name in found if name.startswith("clusters/")] == [True, True]
    assert "auc.csv" not in found and "figures/categories.png" not in found
    sizes = results.table("sizes").eval("records = size * clusters")
    assert set(sizes.groupby(["method", "threshold"])["records"].sum()) == {len(births)}
    assert results.table("agreement")["f1"].between(0.1, 1).tolist() == [True, True]


def test_default_sets_are_cut_to_the_columns(births):
    births[["birth_date", *NAMES]].rename(columns={"father_last": "Cognome"}).to_csv("b.csv", index=False)
    Path("b.yaml").write_text("records: b.csv\ncolumns: {father_last: Cognome}\nmethods: components")
    config = json.loads((grouplink.run("b.yaml").folder / "provenance.json").read_text())["config"]
    assert config["attribute_sets"] == {"names": list(NAMES)}


def test_outside_clusterings_and_own_clusterers(births, configure):
    Path("own_one.py").write_text(
        "import networkx\ndef join(graph): return networkx.connected_components(graph)"
    )
    labels = births[["record_id", "family_id"]]
    labels.to_csv("perfect.csv", index=False)
    labels.set_axis(["unique_id", "cluster_0_5"], axis=1).assign(cluster_0_95=range(400)).to_csv(
        "splink.csv", index=False
    )
    outside = {"perfect": "perfect.csv", "splink": "splink.csv"}
    results = grouplink.run(configure(methods=["components", "own_one:join"], clusterings=outside))
    f1 = results.table("metrics").fillna({"threshold": -1}).set_index(["method", "threshold"])["f1"]
    assert f1["own_one:join"].equals(f1["components"])
    assert (f1["perfect"].to_dict(), f1["splink"].to_dict()) == ({-1: 1}, {0.5: 1, 0.95: 0})
    assert "perfect (outside)" in (results.folder / "table6.md").read_text()

    labels[1:].to_csv("perfect.csv", index=False)
    with pytest.raises(
        grouplink.InputError, match=f"perfect.csv .* 1 records, such as '{labels.iloc[0, 0]}'"
    ):
        grouplink.run("parish.yaml")


def test_a_truth_of_pairs_scores_like_its_labels(births, configure):
    expected = grouplink.run(configure()).table("metrics")
    pairs = births.merge(births, on="family_id").query("record_id_x < record_id_y")
    pairs[["record_id_x", "record_id_y"]].to_csv("pairs.csv", index=False, header=False)
    found = grouplink.run(configure(truth="pairs.csv", truth_pairs=True)).table("metrics")
    pd.testing.assert_frame_equal(found, expected)


def test_grids_share_their_graphs_and_tables_show_the_best(configure):
    blocking = {"narrow": {"method": "keys", "columns": list(NAMES)}, "wide": "all_pairs"}
    grids = {"star": {"centres": ["similarity", "degree"]}}
    results = grouplink.run(configure(blocking=blocking, grids=grids, graphml=True))
    metrics = results.table("metrics")
    assert metrics.groupby("method")["setting"].nunique().to_dict() == {"components": 2, "star": 4}
    assert metrics.query("method == 'star'").nlargest(1, "f1")["setting"].item() in results.summary
    assert (results.folder / "clusters/names.fellegi_sunter.star.centres-degree-blocking-wide.csv").exists()
    assert len(list(results.folder.glob("work/logs/build_graph/*"))) == 2
    assert len(nx.read_graphml(results.folder / "graphs/names.fellegi_sunter.wide.graphml")) == 400
    results = grouplink.run(configure(blocking=dict(reversed(blocking.items())), grids=grids))
    assert results.table("blocking")["blocking"].tolist() == ["wide", "narrow"]


def test_weights_that_are_given_or_from_the_truth(configure):
    weightings = ["unweighted", "given", "from_truth", "fellegi_sunter"]
    results = grouplink.run(
        configure(weightings=weightings, weights=dict.fromkeys(NAMES, 2), em_iterations=1)
    )
    f1 = results.table("metrics").groupby("weighting")["f1"].agg(list)
    assert f1["given"] == f1["unweighted"] != f1["from_truth"]
    assert "from_truth weights" in results.summary
    assert "did not converge" in results.summary
    assert "did not converge" in (results.folder / "report.html").read_text()


def test_in_a_notebook(configure):
    async def cell():
        return grouplink.run(configure())

    assert len(asyncio.run(cell()).table("auc")) == 2


def test_plain_snakemake_and_its_report(configure):
    line = [sys.executable, "-m", "snakemake", "-s", PROJECT / "Snakefile", "--configfile", configure()]
    subprocess.run([*line, "--cores", "2", "--config", "thresholds=[0.75]"], check=True)
    assert pd.read_csv("results/parish/metrics.csv")["threshold"].tolist() == [0.75, 0.75]
    results = grouplink.run("parish.yaml", options=["--report", "all.html"])
    assert set(results.table("metrics")["threshold"]) == {0.8, 0.9}
    assert "Figure 8. The share of records" in Path("all.html").read_text()
