import logging
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grouplink import (
    InputError,
    Model,
    evaluate,
    generate_births,
    generate_censuses,
    link,
    link_pairs,
    link_with_model,
    read_table,
)
from grouplink.api.link import find_linkage
from grouplink.api.settings import LinkOptions
from grouplink.api.several import stacked
from grouplink.cli.link import link as link_command
from grouplink.tasks.several import shortlist


def people(count, seed=0):
    rng = np.random.default_rng(seed)

    def words(stock):
        letters = rng.choice(list("abcdeghiklmnoprstuv"), (stock, 7))
        return np.array(["".join(word) for word in letters])[(stock * rng.random(count) ** 2).astype(int)]

    days = np.datetime64("1940-01-01") + rng.integers(20_000, size=count)
    columns = {"first_name": words(150), "surname": words(count), "dob": days.astype(str), "town": words(30)}
    return pd.DataFrame(columns).assign(person_id=[f"p{seed}.{k}" for k in range(count)])


def copied(table, seed=1):
    """With a wrong last letter in some names, and some towns left out."""
    rng, table = np.random.default_rng(seed), table.copy()
    for name in ("first_name", "surname"):
        table[name] = table[name].mask(rng.random(len(table)) < 0.15, table[name].str[:-1] + "z")
    return table.assign(town=table["town"].mask(rng.random(len(table)) < 0.2, ""))


def files(*tables):
    return {
        name: table.reset_index(drop=True).assign(record_id=[f"r{k}" for k in range(len(table))])
        for name, table in zip("abcd", tables, strict=False)
    }


def f1(tables, **options):
    return evaluate(tables, link(tables, **options), measures=["pairwise"])["f1"].item()


def by_id(result):
    return result.set_index(result["source"] + ":" + result["record_id"])


EVERYONE = people(900)
TWO = files(EVERYONE[:600], copied(EVERYONE[300:]))


def test_two_files_give_a_row_for_each_record_and_a_summary(caplog):
    caplog.set_level(logging.INFO)
    result = link(TWO)
    assert result.columns[:4].tolist() == ["source", "record_id", "cluster_id", "confidence"]
    assert result["record_id"].tolist() == [*TWO["a"]["record_id"], *TWO["b"]["record_id"]]
    assert evaluate(TWO, result)["f1"].item() == 1
    assert "a: 300 of 600 records (50.0%) are linked" in caplog.text
    assert link_pairs(result).iloc[0].tolist() == ["r300", "r0", 1]


def test_the_order_of_files_and_rows_has_no_say_and_a_saved_model_gives_the_same():
    censuses = generate_censuses(300)
    result, model = link_with_model(censuses)
    shuffled = {name: censuses[name].sample(frac=1, random_state=0) for name in reversed(censuses)}
    for other in (link(shuffled), link(censuses, model=Model.from_json(model.to_json()))):
        pd.testing.assert_frame_equal(by_id(other).sort_index(), by_id(result).sort_index())
    assert not result.duplicated(["source", "cluster_id"]).any()


@pytest.mark.parametrize("shared", [0, 3])
def test_files_that_hardly_overlap_are_hardly_linked(shared):
    pairs = link_pairs(link(files(EVERYONE[: 450 + shared], copied(EVERYONE[450:]))))
    assert (pairs["confidence"] > 0.9).sum() == shared >= len(pairs) - 1


def test_housemates_in_the_other_file_are_not_partners():
    homes = people(300, 2).loc[np.repeat(range(300), 4), ["surname", "town"]].reset_index()
    homes["address"] = homes.pop("index").astype(str) + " " + homes["town"]
    table = people(1200, 3).assign(**homes)
    assert len(link_pairs(link(files(table[::2], table[1::2])))) == 0


def test_husbands_are_not_linked_to_their_wives(caplog):
    census = (
        generate_censuses(1500)["1881"]
        .dropna()
        .astype({"age": str})
        .query("age > '25' and age.str.len() == 2")
    )
    husbands, wives = (census.query(f"sex == '{sex}'").drop_duplicates("address") for sex in "MF")
    assert len(link_pairs(link(files(husbands, wives)))) <= 2
    assert "taken for relatives" in caplog.text


@pytest.mark.parametrize("one_per_file", [False, True])
def test_two_equally_good_candidates_get_a_half_each(one_per_file):
    tables = files(TWO["a"], pd.concat([TWO["b"], TWO["b"][:1]]))
    rivals = by_id(link(tables, one_per_file=one_per_file)).loc[["a:r300", "b:r0", "b:r600"]]
    assert rivals["confidence"].tolist() == pytest.approx([0.5] * 3, abs=0.02)
    assert rivals["cluster_id"].nunique() == 2
    assert rivals["alternative_confidence"].iloc[0] == pytest.approx(0.5, abs=0.02)


def test_repeats_are_learnt_for_each_file_unless_they_are_forbidden():
    again = copied(EVERYONE[300:].sample(200, random_state=0), 5)
    tables = files(
        pd.concat([TWO["a"], TWO["a"][:1].assign(person_id="namesake")]), pd.concat([TWO["b"], again])
    )
    assert f1(tables) > 0.995
    assert by_id(link(tables)).loc["a:r600", "cluster_id"] == "a:r600"
    assert not link(tables, one_per_file=True).duplicated(["source", "cluster_id"]).any()


def test_firms_are_linked_by_their_rare_words():
    own, towns = EVERYONE["surname"].drop_duplicates()[:300], EVERYONE["town"]
    trades = np.random.default_rng(0).choice(
        ["bakery", "and sons ltd", "motor works", "trading company"], (2, 300)
    )
    firms = pd.DataFrame({"firm": own + " " + trades[0], "town": towns, "person_id": own}).dropna()
    renamed = firms.assign(firm="the " + pd.Series(trades[1], own.index) + " of " + own)
    assert f1(files(firms[:200], renamed[100:])) > 0.9


def test_files_of_large_clusters_are_not_taken_for_lookalikes():
    many = copied(EVERYONE.loc[np.repeat(range(40), 16)].reset_index(drop=True))
    assert f1(files(many[::2], many[1::2])) > 0.98


def test_four_files_are_linked_at_once():
    assert f1(files(*(copied(EVERYONE.sample(400, random_state=k), k) for k in range(4)))) > 0.995


def test_a_few_rows_meet_only_a_shortlist_of_many(monkeypatch):
    monkeypatch.setattr(shortlist, "_LEAST_ROWS", 1000)
    many = people(4000)
    tables = files(copied(pd.concat([many[:40], people(20, 9)])), many)
    assert find_linkage(stacked(tables, LinkOptions()), LinkOptions()).task.shortlist.kept.sum() < 1000
    assert f1(tables) == 1


def test_decisions_are_obeyed_by_full_or_bare_ids():
    rows = [("b:r0", "a:r300", "different"), ("r0", "r1", "same"), ("a:r5", "a:r6", "same")]
    decisions = pd.DataFrame(rows, columns=["left", "right", "decision"])
    cluster = by_id(link(TWO, decisions=decisions, one_per_file=True))["cluster_id"]
    assert cluster["b:r0"] != cluster["a:r300"]
    assert cluster["a:r0"] == cluster["b:r1"] != cluster["a:r301"]
    assert cluster["a:r5"] == cluster["a:r6"]


def test_only_records_of_one_part_are_linked():
    blank = (TWO["b"]["town"][:300] == "").sum()
    assert len(link_pairs(link(TWO, within="town"))) == 300 - blank


def test_terms_favour_a_true_pair_alone():
    linkage = find_linkage(stacked(TWO, LinkOptions()), LinkOptions())
    for other, favoured in (("b:r0", True), ("b:r1", False), ("a:r1", False)):
        pair = linkage.records.ids.get_indexer(["a:r300", other])
        assert (sum(linkage.scorer(pair).terms(pair).values()) > 0) == favoured


def test_tiny_files_are_linked():
    rows = [("Ann", "Bain", "1861-03-04"), ("John", "Ross", "1858-11-20"), ("Flora", "Gillies", "1870-06-01")]
    table = pd.DataFrame(rows, columns=["first_name", "surname", "dob"])
    assert link_pairs(link({"a": table[:2], "b": table[1:]})).iloc[:, :2].to_numpy().tolist() == [["2", "1"]]
    assert len(link_pairs(link({"a": table[:1], "b": table[1:2]}))) == 0


def test_several_registers_give_families_across_them():
    births = generate_births(600)
    early, late = births[births["birth_date"] < "1880"], births[~(births["birth_date"] < "1880")]
    tables = {"early": early, "late": late.rename(columns={"father_last": "Father's surname"})}
    assert f1(tables) == pytest.approx(evaluate(births, link(births))["f1"].item(), abs=0.01)


def test_options_for_several_files_need_several():
    with pytest.raises(InputError, match="needs two files"):
        link(TWO["a"], one_per_file=True)
    with pytest.raises(InputError, match="with their names"):
        link([TWO["a"], TWO["b"]])


def test_the_command_writes_clusters_and_pairs(tmp_path):
    paths = [tmp_path / "1915.csv", tmp_path / "1940.csv.gz"]
    for path, table in zip(paths, TWO.values(), strict=True):
        table.to_csv(path, index=False)
    link_command(paths, tmp_path / "out.csv", pairs=tmp_path / "pairs.csv", all_columns=True)
    assert read_table(tmp_path / "pairs.csv").columns.tolist() == ["1915_id", "1940_id", "confidence"]
    assert evaluate(tmp_path / "out.csv", tmp_path / "out.csv")["f1"].item() == 1
    assert evaluate(tmp_path / "out.csv", tmp_path / "pairs.csv", predicted_pairs=True)["f1"].item() == 1


@pytest.mark.skipif("GROUPLINK_DATA" not in os.environ, reason="GROUPLINK_DATA does not name the real data")
def test_two_real_bibliographies():
    folder = Path(os.environ["GROUPLINK_DATA"], "dblp_acm")
    assert f1({name: read_table(folder / f"{name}.csv.gz") for name in "ab"}) > 0.985
