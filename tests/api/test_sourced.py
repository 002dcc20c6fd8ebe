import pandas as pd
import pytest

from grouplink import InputError, evaluate

RESULT = pd.DataFrame(
    {"source": [*"bbaa"], "record_id": [*"1212"], "cluster_id": ["a:2", "b:2", "a:1", "a:2"]}
)
TRUTH = pd.DataFrame({"record_id": [*"1212"], "person_id": [*"xyyx"], "source": [*"bbaa"]})


@pytest.mark.parametrize(
    "truth",
    [
        TRUTH,
        TRUTH.set_index(["source", "record_id"])["person_id"],
        {name: own.drop(columns="source") for name, own in TRUTH.groupby("source")},
        pd.Series([*"xyyx"], ["b:1", "b:2", "a:1", "a:2"]),
    ],
)
def test_a_truth_names_records_by_source_in_any_of_these_ways(truth):
    assert evaluate(truth, RESULT)[["precision", "recall"]].to_numpy().tolist() == [[1, 0.5]]


@pytest.mark.parametrize(
    "pairs",
    [
        {"left": ["1"], "right": ["2"]},
        {"a_id": ["2"], "b_id": ["1"]},
        {"source_l": ["a"], "record_id_l": ["2"], "source_r": ["b"], "record_id_r": ["1"]},
    ],
)
def test_true_pairs_hold_an_id_of_each_file(pairs):
    assert evaluate(pd.DataFrame(pairs), RESULT, truth_pairs=True)["f1"].tolist() == [1]


def test_bare_ids_serve_only_if_no_two_files_share_one():
    truth = TRUTH.drop(columns="source")
    with pytest.raises(InputError, match="more than one file has the id '1'"):
        evaluate(truth.head(2), RESULT)
    distinct = {"record_id": [*"1234"]}
    assert evaluate(truth.assign(**distinct), RESULT.assign(**distinct))["recall"].tolist() == [0.5]
