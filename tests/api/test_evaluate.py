import json

import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink import InputError, evaluate_by_size, evaluate_intervals, evaluate_records
from grouplink.evaluation.categories import CATEGORIES
from grouplink.evaluation.measures import EVERY_MEASURE


def labels(text):
    return pd.Series({name: number for number, part in enumerate(text.split("|")) for name in part.split()})


# The paper's worked example. Ray, Simon, Tim and Max are unlabelled.
TRUTH = labels("Alice Bob Chris Diane Eric | Felix Hugo Ines | John | Karl | Paul Ozgur")
PREDICTED = labels(
    "Alice Chris Felix | Bob | Diane Eric | Hugo Ines Ray Simon Tim | John | Karl Max | Paul Ozgur"
)
COUNTS = {"SS": 1, "GG_E": 2, "GG_M": 2, "GG_m": 2, "SG": 1, "GS": 1, "GG_W": 3}


def counts(truth, predicted, **options):
    row = grouplink.evaluate(truth, predicted, **options).iloc[0]
    return {category: row[category] for category in CATEGORIES if row[category]}


def pairs(*links):
    return pd.MultiIndex.from_tuples([tuple(link) for link in links])


def test_the_papers_example(caplog):
    caplog.set_level("INFO")
    scores = grouplink.evaluate(TRUTH, PREDICTED).iloc[0]
    assert (scores["precision"], scores["recall"]) == (8 / 19, 4 / 14)
    assert counts(TRUTH, PREDICTED) == COUNTS
    assert "4 records ('Max', 'Ray', 'Simon', 'Tim')" in caplog.text
    category = evaluate_records(TRUTH, PREDICTED)["category"]
    assert category[["Alice", "Bob", "Diane", "Hugo", "Karl"]].tolist() == [
        "GG_W",
        "GS",
        "GG_M",
        "GG_m",
        "SG",
    ]
    assert pd.isna(category["Max"])


def test_what_unlisted_and_unlabelled_records_count_as():
    assert counts(TRUTH.reindex(PREDICTED.index), PREDICTED, unlisted="singleton") == COUNTS
    assert counts(TRUTH, PREDICTED, unlisted="singleton") == COUNTS | {"SG": 5}
    assert counts(TRUTH, PREDICTED, drop_unlabelled=True) == {
        "SS": 2,
        "GG_E": 2,
        "GG_M": 4,
        "GS": 1,
        "GG_W": 3,
    }


@pytest.mark.parametrize("mapping", ["greedy", "optimal"])
def test_renaming_clusters_and_shuffling_rows_changes_nothing(mapping):
    random = np.random.default_rng(3)
    truth, predicted = (pd.Series(random.integers(25, size=300)) for _ in range(2))
    changed = [
        side.map(dict(enumerate(random.permutation(25)))).sample(frac=1, random_state=random)
        for side in (truth, predicted)
    ]
    for function in (
        grouplink.evaluate,
        evaluate_records,
        evaluate_intervals,
        evaluate_by_size,
    ):
        assert function(truth, predicted, mapping=mapping).equals(function(*changed, mapping=mapping))


def test_chosen_measures_have_the_same_values():
    random = np.random.default_rng(4)
    truth, predicted = (pd.Series(random.integers(300, size=2000)) for _ in range(2))
    every = grouplink.evaluate(truth, predicted)
    for name in EVERY_MEASURE:
        chosen = grouplink.evaluate(truth[::-1], predicted, measures=[name])
        assert 0 < chosen.shape[1] <= 7
        assert chosen.equals(every[chosen.columns])
    with pytest.raises(InputError, match="did you mean 'pairwise'"):
        grouplink.evaluate(truth, predicted, measures=["pairs"])


def test_pairs_are_closed_and_the_rest_are_singletons():
    whole, links = labels("a b c | d | e f"), pairs("ab", "cb", "ef", "fe")
    assert counts(links, whole) == counts(whole, links) == {"SS": 1, "GG_E": 5}
    assert counts(links, whole, unlisted="unlabelled") == {"GG_E": 5}
    assert counts(whole, pd.DataFrame({"score": 0.9}, links)) == {"SS": 1, "GG_E": 5}
    assert counts(whole, links[:0]) == {"SS": 1, "GS": 5}


def test_recordlinkage_pairs_and_splink_clusters_as_they_come():
    import recordlinkage

    people = pd.DataFrame({"name": ["Ann", "Ann", "Bob", "Cy"], "person_id": [1, 1, 2, 2]}, [10, 11, 12, 13])
    expected = {"GG_E": 2, "GS": 2}
    assert counts(people["person_id"], recordlinkage.Index().block("name").index(people)) == expected
    splink = people.assign(cluster_id=[10, 10, 12, 13]).rename_axis("unique_id").reset_index()
    assert counts(splink, splink) == expected


def test_a_first_pair_of_words_is_no_header(tmp_path):
    (tmp_path / "pairs.csv").write_text("Ann,Bob\nCy,Di\n")
    assert counts(tmp_path / "pairs.csv", labels("Ann Bob | Cy Di"), truth_pairs=True) == {"GG_E": 4}


def test_a_column_per_threshold():
    sweep = pd.DataFrame({"record_id": ["a", "b"], "0.8": ["a", "a"], "0.9": ["a", "b"]})
    assert grouplink.evaluate(labels("a b"), {"star": sweep})["f1"].to_dict() == {
        "star:0.8": 1,
        "star:0.9": 0,
    }
    assert counts(labels("a b"), sweep, column="0.9") == {"GS": 2}


@pytest.mark.parametrize(
    ("truth", "predicted", "message"),
    [
        (TRUTH, PREDICTED.drop(["Bob", "Eric"]), r"lacks 2 records \('Bob', 'Eric'\) of the truth"),
        (TRUTH, [PREDICTED, PREDICTED.drop("Max")], r"lacks 1 record \('Max'\) of another"),
        (pairs("az"), labels("a b"), r"lacks 1 record \('z'\)"),
        (labels("a b"), pairs("xy"), "the truth has none of the 2 records"),
        (TRUTH, PREDICTED.replace(1, None), r"no cluster for 1 record \('Bob'\)"),
        (TRUTH, pd.concat([PREDICTED, PREDICTED[:1]]), "'Alice' is repeated"),
        (TRUTH * np.nan, PREDICTED, "labels no record"),
        (TRUTH[:0], PREDICTED[:0], "labels no record"),
        (pd.DataFrame({"x": ["a", "c"], "y": ["b", "d"]}), labels("a b | c d"), "add truth_pairs=True"),
        (labels("a b c"), pd.DataFrame({"x": ["a", "a"], "y": ["b", "c"]}), "add predicted_pairs=True"),
        (TRUTH, [], "no prediction"),
        (TRUTH, [0, 0, 1], "give a DataFrame"),
    ],
)
def test_inputs_that_do_not_match_are_refused(truth, predicted, message):
    with pytest.raises(InputError, match=message):
        grouplink.evaluate(truth, predicted)


def test_the_command(command, tmp_path):
    for name, series in ("truth", TRUTH), ("predicted", PREDICTED):
        series.rename_axis("record_id").to_csv(tmp_path / f"{name}.csv", header=["cluster_id"])
    line = ["evaluate", "truth.csv", "predicted.csv", "predicted.csv", "--intervals", "--by-size"]

    first, second = json.loads(command(*line, "--json", cwd=tmp_path).stdout)
    assert (first["categories"], first["pairwise"]["precision"]) == (COUNTS, 8 / 19)
    assert second["intervals"]["f1"]["difference_high"] == 0
    assert [row["size"] for row in first["by_size"]] == [1, 2, 3, 5]

    text = " ".join(command(*line, "--per-record", "out.csv", cwd=tmp_path).stdout.split())
    assert "in a group in a group GG_W wrongly assigned member low 3 25.0%" in text
    assert "Alice,GG_W,GG_W\n" in (tmp_path / "out.csv").read_text()
    assert "also an input" in command(*line, "--per-record", "truth.csv", cwd=tmp_path, exit_code=2).stderr


def test_a_prediction_beside_the_truth_is_the_one_scored():
    table = pd.DataFrame({"record_id": [1, 2], "family_id": [1, 1], "predicted": [1, 2]})
    assert grouplink.evaluate(table, table)["recall"].item() == 0
    assert grouplink.evaluate(table, table.rename(columns={"predicted": "age_group"}))["recall"].item() == 1


def test_ids_under_any_header_are_not_taken_for_row_numbers():
    truth = pd.DataFrame({"Cert": [3, 1, 4, 2], "sex": "f", "family_id": list("aabb")})
    linked = pd.DataFrame({"record_id": truth["Cert"], "cluster_id": truth["family_id"]})
    assert grouplink.evaluate(truth, linked)["f1"].item() == 1
    assert grouplink.evaluate(truth, linked.assign(record_id=[1, 2, 3, 4]))["f1"].item() == 1
    with pytest.raises(InputError, match="could be 'Cert' or the row numbers"):
        grouplink.evaluate(truth, linked[::-1])


def test_a_column_of_the_linked_table_is_matched_by_its_index():
    births = grouplink.generate_births(100, seed=104)
    expected = grouplink.evaluate(births[1:], grouplink.link(births))["f1"].item()
    for table in births, births.drop(columns="record_id"):
        assert grouplink.evaluate(table["family_id"][1:], grouplink.link(table))["f1"].item() == expected


def test_two_columns_of_ids_are_not_taken_for_labels():
    with pytest.raises(InputError, match=r"two columns of ids: if it lists pairs, add truth_pairs=True$"):
        grouplink.evaluate(pd.DataFrame({"id1": ["a", "b"], "id2": ["b", "c"]}), labels("a b c"))
