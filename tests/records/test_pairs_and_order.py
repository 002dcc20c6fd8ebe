import pandas as pd
import pytest

import grouplink
from grouplink.errors import InputError
from grouplink.files.read import read_table
from grouplink.files.text import as_text
from grouplink.graph.edge_list import read_edges
from grouplink.records.fingerprints import check_order, fingerprints
from grouplink.records.memberships import predictions
from grouplink.records.verdicts import linked_pairs


@pytest.fixture
def read(tmp_path):
    def read_lines(text):
        (tmp_path / "t.csv").write_text(text.replace(" ", "\n"))
        return read_table(tmp_path / "t.csv")

    return read_lines


@pytest.mark.parametrize(
    "text",
    [
        "id1,id2,match 1,2,1 3,4,1 1,3,0",
        "label,a,b True,1,2 True,3,4 False,1,3",
        "1,2,same 3,4,same 1,3,different",
        "a,b,is_different 1,2,0 3,4,0 1,3,1",
        "a,b,match,fold 1,2,yes,0 3,4,yes,1 1,3,no,1",
        "0,1 1,2 3,4",
        "0,1,2 1,2,1 3,4,1 1,3,0",
        "a,b,score 1,2,0.2 3,4,1",
    ],
)
def test_only_linked_pairs_count(read, text):
    assert list(zip(*linked_pairs(read(text), pd.Index(list("1234"))), strict=True)) == [
        ("1", "2"),
        ("3", "4"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,match 1,2,1 3,4,maybe", "line 3: 'match' has the verdict 'maybe'"),
        ("0,1 2,3", "may be a header"),
    ],
)
def test_pairs_with_two_readings_are_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        linked_pairs(read(text), pd.Index(list("01234")))


def test_a_distance_is_no_similarity(read):
    with pytest.raises(InputError, match="looks like a distance"):
        read_edges(read("id1,id2,distance a,b,0.1 c,d,0.95"))


def test_splinks_negative_weights(read):
    found = predictions(read("unique_id,name,cluster_mw_-5,cluster_mw_5 a,Ann,a,a b,Anne,a,b"))
    assert {name: labels.nunique() for name, labels in found.items()} == {
        "cluster_mw_-5": 1,
        "cluster_mw_5": 2,
    }


def test_a_table_without_ids_that_was_sorted_is_caught():
    table = as_text(pd.DataFrame({"name": ["Neil", "Ann", "Kate", "Flora", "Ann"], "born": list("12342")}))
    result = as_text(pd.DataFrame({"record_id": range(1, 6), "row_fingerprint": fingerprints(table).array}))
    edits = [table, table[["born", "name"]], table.assign(note="seen"), table.replace("Kate", "Katie")]
    for edited in edits:
        assert check_order(edited, result) and check_order(edited, result[::-1])
        with pytest.raises(InputError, match="have moved"):
            check_order(edited.sort_values("name"), result)
    assert not check_order(table.assign(name="x", born="y"), result)


def test_a_result_remembers_rows_without_ids():
    births = pd.DataFrame({"Father": ["John Bain", "Angus Ross"] * 2, "Mother": ["Ann", "Kate"] * 2})
    births["family_id"] = births["Mother"]
    result = grouplink.link(births)
    assert result["row_fingerprint"].nunique() == 2
    with pytest.raises(InputError, match="have moved"):
        grouplink.evaluate(births.sort_values("Father"), result)
