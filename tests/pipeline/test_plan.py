"""What a run settles, says or refuses before any job, and the jobs that read the user's other files."""

from pathlib import Path

import numpy as np
import pytest

from grouplink.errors import InputError, Spelling, message
from grouplink.model import batch
from grouplink.pipeline import linking, reading
from grouplink.pipeline.plan import make_plan
from grouplink.pipeline.publish import as_json, provenance
from grouplink.records.prepare import DEFAULT_SCHEMA
from grouplink.records.roles import NAMES


def source(name):
    return reading.Source(Path(name))


@pytest.fixture
def records(births):
    return reading.read_records(source("births.csv"), DEFAULT_SCHEMA, [])


def test_roles_are_recorded_and_a_missing_date_or_truth_is_named(births, configure, caplog):
    headers = {"family_id": "cluster_id", "address": "Abode"}
    births.rename(columns=headers).drop(columns="birth_date").to_csv("births.csv", index=False)
    plan = make_plan(configure())
    assert "temporal rule is off" in plan.note
    assert provenance(plan)["config"]["columns"]["address"] == "Abode"
    assert "columns: {family_id: cluster_id}" in caplog.text
    with pytest.raises(InputError, match="needs a column of birth"):
        make_plan(configure(hard_rule=True))


@pytest.mark.parametrize("name", ["weights.csv", "provenance.json", "work/summary.txt"])
def test_a_users_file_is_not_replaced(configure, name):
    Path("work").mkdir()
    Path(name).write_text("mine")
    with pytest.raises(InputError, match="no earlier run wrote"):
        make_plan(configure(out="."))


def test_a_publish_that_was_killed_after_its_list_resumes(configure):
    Path("provenance.json").write_text(as_json(**provenance(make_plan(configure(out=".")))))
    Path("weights.csv").write_text("of that run")
    assert "weights.csv" in make_plan("parish.yaml").results


@pytest.mark.parametrize(("options", "words"), [({"sise": 2}, "did you mean 'size'"), ({}, "'size'")])
def test_an_own_clusterers_options_are_checked(configure, options, words):
    Path("sized.py").write_text("def f(graph, size): return []")
    with pytest.raises(InputError, match=words):
        make_plan(configure(methods=[{"method": "sized:f", **options}]))


def test_one_method_has_no_figure_of_agreement(configure):
    assert "figures/agreement.png" not in make_plan(configure(truth=False, methods="star")).results


def test_no_column_of_an_outside_clustering_is_dropped(births, records):
    def thresholds(*headers):
        births[["record_id"]].assign(**dict.fromkeys(headers, "1")).to_csv("other.csv", index=False)
        return reading.read_clustering(records, {None: source("other.csv")}, {}).thresholds

    assert thresholds("cluster_mw_5", "cluster_mw_minus_5") == [-5, 5]
    for headers in (["cluster_louvain_1", "cluster_leiden_1"], ["0.5", "1.2.3"]):
        with pytest.raises(InputError, match="no threshold of its own"):
            thresholds(*headers)


def test_messages_on_the_truth_name_config_keys(births, records, caplog):
    caplog.set_level("INFO", "grouplink")
    caplog.handler.setFormatter(Spelling("config"))
    births[["record_id", "family_id"]][:50].to_csv("part.csv", index=False)
    reading.read_truth(records, source("part.csv"), None, False, None)
    assert "`unlisted`" in caplog.text and "--" not in caplog.text
    births.merge(births, on="family_id")[["record_id_x", "record_id_y"]].to_csv("pairs.csv", index=False)
    with pytest.raises(InputError, match="lists pairs") as refusal:
        reading.read_truth(records, source("pairs.csv"), None, False, None)
    assert "`truth_pairs: true`" in message(refusal.value, "config")


def test_the_family_models_shards_add_up_to_the_whole(births, monkeypatch):
    monkeypatch.setattr(batch, "_BATCH_RECORDS", 100)
    births.assign(district=births["family_id"].str[-1]).to_csv("births.csv", index=False)
    records = reading.read_records(source("births.csv"), DEFAULT_SCHEMA, [*NAMES, "district"])
    (model := Path("model.json")).write_text(linking.learn_family(records, list(NAMES), {}, "district", True))
    whole, *shards = (
        linking.assign_family(records, model, (), "district", k) for k in [(0, 1), (0, 2), (1, 2)]
    )
    assert all(0 < np.count_nonzero(labels >= 0) < len(records) for labels in shards)
    assert np.array_equal(linking.gather_family(shards, {}).labels[0], whole)
