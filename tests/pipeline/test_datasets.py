"""Several data sets in one experiment, and tables that are not registers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink.blocking.candidates import block
from grouplink.blocking.quality import blocking_quality, tally
from grouplink.errors import InputError
from grouplink.pipeline import linking, reading
from grouplink.pipeline.plan import make_plan
from grouplink.records.roles import NAMES


def plan_of(text):
    Path("many.yaml").write_text(text)
    return make_plan("many.yaml")


def only_dataset(text):
    """The plan of one data set, and its records."""
    (data,) = plan_of(text).datasets.values()
    return data, reading.read_records(data.source(data.config.records), data.config.schema, data.columns)


@pytest.fixture
def stock(births):
    """A table of things, each entered three times."""
    thing = np.repeat(np.arange(60), 3)
    columns = {"cluster_id": thing, "maker_id": thing, "serial": range(180), "kind": "tool"}
    columns |= {name: [f"{name}{k * 7919 % 1000}" for k in thing] for name in ("maker", "model")}
    pd.DataFrame(columns).assign(remark=["worn", "new", *[""] * 4] * 30).to_csv("stock.csv", index=False)


def test_one_config_runs_real_generated_and_unlabelled_tables(births, stock):
    births.drop(columns="family_id").rename(columns={"father_last": "x"}).to_csv("other.csv", index=False)
    Path("many.yaml").write_text(
        "datasets:\n  stock: {records: stock.csv, attribute_sets: {made: [maker, model]}}\n"
        "  same: births.csv\n  other: {records: other.csv, columns: {father_last: x}, methods: star}\n"
        "  made: {rows: 400, seed: 3, noise: [1, 3]}\n"
        f"attribute_sets: {{names: [{', '.join(NAMES)}]}}\n"
        "methods: components\nweightings: unweighted\nthresholds: [0.9, 1]\nlabels: {stock: Our stock}"
    )
    results = grouplink.run("many.yaml")
    f1 = results.table("metrics").groupby("dataset", sort=False)["f1"].agg(list)
    assert list(f1.index) == ["stock", "same", "made-noise1", "made-noise3"]
    assert f1["same"] == f1["made-noise1"] > f1["made-noise3"] and f1["stock"][1] == 1
    assert results.table("datasets")["held_out_f1"].tolist() == results.table("best")["held_out_f1"].tolist()
    assert set(results.table("sizes")["dataset"]) == {"other"}
    assert "Our stock" in (results.folder / "datasets.tex").read_text()
    written = ["clusters/other.names.unweighted.star.csv", "figures/noise.pdf", "figures/categories.same.txt"]
    assert all((results.folder / name).exists() for name in written)
    config = json.loads((results.folder / "provenance.json").read_text())["config"]
    assert config["datasets"]["other"]["columns"]["father_last"] == "x"


def test_the_shipped_test_of_robustness(births):
    plan = make_plan("robustness")
    assert [(pool[0].noise, len(pool)) for pool in plan.study.pools] == [(0.5, 5), (1, 5), (2, 5), (4, 5)]
    assert len(plan.runs) == 20 * 18
    assert {"table6.tex", "findings.md", "figures/noise.png"} <= set(plan.results)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: [births.csv]", "give each a name"),
        ("datasets: {a: {record: births.csv}}", "datasets.a: .*did you mean 'records'"),
        ("datasets: {a: {records: births.csv, noise: 2}}", "datasets.a: `noise` is for a generated"),
        ("datasets: {a: {records: births.csv, seed: [1, 2]}}", "a is not generated"),
        ("datasets: {a: {seed: [1, 1]}}", "stands twice"),
        ("datasets: {a: {mapping: optimal}}", "whole experiment"),
        ("datasets: {a: {within: parish}}", "datasets.a: unknown column 'parish'"),
        ("datasets: {a: {}}\nrecords: births.csv", "move them there"),
        ("datasets: {a: {seed: [1, 2]}, a-seed1: {}}", "two runs would write"),
        ("labels: {stars: Stars}", "did you mean 'star'"),
        ("labels: {star: Robust graph clustering}", "would both be called"),
    ],
)
def test_mistakes_are_named(births, text, message):
    with pytest.raises(InputError, match=message):
        plan_of(text)


def test_any_table_gets_attribute_sets_and_no_temporal_rule(stock):
    data, _ = only_dataset("records: stock.csv")
    assert data.config.attribute_sets == {
        "all": ["maker", "model", "remark"],
        "well_filled": ["maker", "model"],
    }
    assert (data.config.temporal_rule, data.has_truth) == ((), True)
    assert data.note == "The truth is the column cluster_id"
    pd.read_csv("stock.csv").assign(confidence=1).to_csv("stock.csv", index=False)  # as `link` writes it
    assert not only_dataset("records: stock.csv")[0].has_truth


@pytest.mark.parametrize("sets", ["", f"attribute_sets: {{names: [{', '.join(NAMES)}]}}"])
@pytest.mark.parametrize("register", ["valipop", "soure"])
def test_the_default_blocking_keeps_95_percent(births, data, register, sets):
    table = pd.read_csv(data / register / "births.csv", dtype=str)
    if register == "soure":
        table["family_id"] = table["father_id"] + "+" + table["mother_id"]
    table.to_csv("real.csv", index=False)
    planned, records = only_dataset(f"records: real.csv\n{sets}")
    truth = table["family_id"].factorize()[0][records.rows]
    total = tally(block(records, planned.config.blocking["default"]), truth)
    assert blocking_quality(total, len(records), truth)["pairs_completeness"] >= 0.95


def test_weights_do_not_depend_on_the_blocking(births):
    def learnt(blocking):
        data, records = only_dataset(f"records: births.csv\n{blocking}")
        options = data.weighing("fellegi_sunter")
        return linking.estimate_weights(records, "fellegi_sunter", data.compared, "", **options)["weights"]

    narrow = learnt("blocking: {method: keys, columns: [mother_last, father_last]}")
    assert narrow.equals(learnt("")) and narrow["m"].max() < 0.99
