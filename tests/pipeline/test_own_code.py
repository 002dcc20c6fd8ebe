"""A user's own comparators and blockers, and runs that must notice a change."""

from pathlib import Path

import jellyfish
import numpy as np
import pandas as pd
import pytest
from stage_cases import pairs_of, records_of

import grouplink
from grouplink.api import run
from grouplink.blocking.candidates import block
from grouplink.comparison.comparators import COMPARATORS, compare_values
from grouplink.errors import InputError
from grouplink.pipeline import reading
from grouplink.pipeline.plan import make_plan
from grouplink.records.prepare import DEFAULT_SCHEMA

ONE = {"methods": "components", "weightings": "unweighted", "thresholds": 0.9}
RECORDS = records_of(word=["ann", "anne", "bob", "", "", "anna"])


def own(tmp_path, body):
    (tmp_path / "mine.py").write_text(f"def f(*given, **options):\n    return {body}\n")
    return {"method": "mine:f"}


def test_an_edited_comparator_or_blocker_runs_again(configure):
    def recall(similarity, key):
        Path("mine.py").write_text(f"def alike(a, b): return {similarity}\ndef key(records): return {key}")
        keys = {"comparators": {"mother_last": "mine:alike"}, "blocking": [{"method": "mine:key"}]}
        return grouplink.run(configure(**ONE, **keys)).table("best")["recall"].item()

    assert recall("a == b", "records['father_last'].str[:3]") > 0.5
    assert recall("0", "records['father_last'].str[:3]") == 0


def test_a_comparator_put_in_our_table_is_never_taken_as_unchanged(configure, monkeypatch):
    def code():
        return make_plan(configure()).datasets["births"].code

    assert code() == code()
    monkeypatch.setitem(COMPARATORS, "jaro_winkler", lambda column, a, b: np.zeros(len(a)))
    assert code().comparators != code().comparators


def test_a_file_replaced_after_planning_is_never_scored(births, configure, monkeypatch):
    def plan_then_replace(*arguments):
        plan = make_plan(*arguments)
        births[:100].to_csv("births.csv", index=False)
        return plan

    with monkeypatch.context() as patch:
        patch.setattr(run, "make_plan", plan_then_replace)
        with pytest.raises(InputError, match=r"births\.csv changed after the run started"):
            grouplink.run(configure(**ONE))
    assert not Path("results/parish/work/data/births/records.pkl").exists()


def test_a_librarys_function_is_a_comparator():
    column, a, b = RECORDS.columns["word"], np.array([0, 2, 0, 3]), np.array([2, 0, 0, 1])
    expected = [
        jellyfish.jaro_similarity(column.values[x], column.values[y]) for x, y in zip(a, b, strict=True)
    ]
    assert compare_values(column, a, b, "jellyfish:jaro_similarity").tolist() == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("87", "gave 87 for 'ann' and 'anna'"),
        ("None", "gave None"),
        ("'1'", "gave '1'"),
        ("1 / 0", "mine.py, line 2"),
    ],
)
def test_a_comparators_mistakes_are_named(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        compare_values(RECORDS.columns["word"], np.array([0]), np.array([1]), own(tmp_path, body), tmp_path)


@pytest.mark.parametrize(
    "body",
    [
        "given[0]['word'].str[:3]",
        "given[0]['word'].dropna().str[:3].sort_values(ascending=False)",
        "[(word or '')[:3] for word in given[0]['word']]",
    ],
)
def test_equal_keys_form_a_block_and_blanks_none(tmp_path, body):
    assert sorted(pairs_of(block(RECORDS, [own(tmp_path, body)], folder=tmp_path))) == [
        (0, 1),
        (0, 5),
        (1, 5),
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("given[0]['wrod']", r"mine.py, line 2: KeyError\('wrod'\) \(its columns are word\)"),
        ("given[0]", "one key a record"),
        ("given[0]['word'].reset_index(drop=True)", "the same index"),
        ("given[0]['word'].str.split()", "text, a number or a tuple"),
    ],
)
def test_a_blockers_mistakes_are_named(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        block(RECORDS, [own(tmp_path, body)], folder=tmp_path)


def test_a_blocker_never_sees_the_truth_and_its_signature_is_checked(configure):
    Path("mine.py").write_text("def key(records): pass")
    (one,) = make_plan(configure(blocking="mine:key")).datasets["births"].config.blocking["default"]
    assert "address" in one["columns"] and not {"family_id", "record_id"} & set(one["columns"])
    with pytest.raises(InputError, match="mine:key cannot be called with one text, another"):
        make_plan(configure(comparators={"address": "mine:key"}))


def test_an_outside_clustering_may_list_pairs(births):
    records = reading.read_records(reading.Source(Path("births.csv")), DEFAULT_SCHEMA, [])

    def read(table, pairs=None, header=True):
        table.to_csv("other.csv", index=False, header=header)
        return reading.read_clustering(
            records, {None: reading.Source(Path("other.csv"))}, {}, pairs, [0.5, 0.9]
        ).labels

    expected = read(births[["record_id", "family_id"]])
    chain = pd.DataFrame(
        {"a": births["record_id"], "b": births.groupby("family_id")["record_id"].shift()}
    ).dropna()
    splink = chain.set_axis(["unique_id_l", "unique_id_r"], axis=1).assign(match_weight=5)
    for found in (read(chain), read(chain, header=False), read(splink), read(chain, pairs=True)):
        assert np.array_equal(found, expected)
    wrong = pd.DataFrame({"a": chain["a"].iloc[0], "b": chain["b"], "probability": 0.6})
    wrong = wrong[~wrong["b"].isin(chain.iloc[0]) & ~wrong["b"].isin(chain["a"])]
    scored = pd.concat([chain.assign(probability=0.95), wrong])
    loose, strict = read(scored)
    assert np.array_equal(strict, expected[0]) and len(set(loose)) < len(set(strict))
    assert np.array_equal(read(scored, pairs=True), [loose])
    with pytest.raises(InputError, match="1 records that the register lacks, such as 'x'"):
        read(chain.assign(b="x"), pairs=True)
    with pytest.raises(InputError, match="register lacks, such as 'x'"):
        read(chain.replace(chain["b"].iloc[0], "x"))
    with pytest.raises(InputError, match="differ in"):  # a clustering that was cut short
        read(pd.DataFrame({"a": records.ids, "b": records.ids[expected[0]]})[:300])
