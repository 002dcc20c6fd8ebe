import logging

import numpy as np
import pandas as pd
import pytest

from grouplink.errors import InputError
from grouplink.files.read import read_table
from grouplink.files.text import as_text
from grouplink.records import text
from grouplink.records.prepare import Schema, attributes, prepare
from grouplink.records.roles import find_roles
from grouplink.records.text import encode, normalise
from grouplink.records.types import FIRST_DAY, LAST_DAY


def table(**columns):
    return as_text(pd.DataFrame(columns))


def values(records, name):
    column = records.columns[name]
    return [column.values[code] if code >= 0 else None for code in column.codes]


def test_spellings_of_one_value():
    assert encode(pd.Series(["McLeod", "MCLEOD", " mcleod ", "McLeod.", "ＭcLéod", "Mc[L]eod"])).values == [
        "mcleod"
    ]
    assert [normalise(name) for name in ("李", "किरण", "Łoś", "Йорк")] == ["李", "किरण", "łos", "йорк"]


def test_missing_words_and_names_like_them(caplog):
    caplog.set_level(logging.INFO)
    absent = ["", "NA", "NN", "N.N.", "N/A", "?", "-", "Unknown", "not  known", "MISSING", "[illegible]"]
    column = encode(pd.Series([*absent, "no conocido", "?", "Nan", "Null", "Na"], name="first"))
    assert column.values == ["na", "nan", "null"]
    assert (column.codes[:-3] == -1).all()
    assert "first: read as missing: '?' (2)" in caplog.text
    assert encode(pd.Series(["NA", "Nemo"]), missing=["nemo"]).values == ["na"]


def test_records_are_in_id_order_with_ids_unchanged():
    records = prepare(table(id=["7e0", "7", "007", "7.0"], name=["d", "b", "a", "c"]))
    assert records.ids.tolist() == ["007", "7", "7.0", "7e0"]
    assert records.rows.tolist() == [2, 1, 3, 0]
    assert values(records, "name") == ["a", "b", "c", "d"]


def test_bad_ids_are_located(tmp_path):
    (tmp_path / "t.csv").write_text("Title\nid,name\n1,Ann\n2,Bob\n\n1,Cy\n")
    with pytest.raises(InputError, match="lines 3, 6: the id '1' is repeated"):
        prepare(read_table(tmp_path / "t.csv"))
    with pytest.raises(InputError, match="row 2: 'id' is empty"):
        prepare(table(id=["1", ""], name=["a", "b"]))


def test_rows_without_ids_are_ordered_by_content_but_not_by_truth():
    generator = np.random.default_rng(0)
    frame = table(**{name: generator.choice(list("abc"), 50) for name in ("name", "note", "family_id")})
    shuffled = frame.sample(frac=1, random_state=0)
    first, second = (
        f[["name", "note"]].to_numpy()[prepare(f, only=["name"]).rows] for f in (frame, shuffled)
    )
    assert (first == second).all()
    assert prepare(frame).ids.equals(prepare(frame.drop(columns="family_id")).ids)


def test_ids_and_truths_are_never_encoded():
    frame = table(Key=["1"], unique_id=["1"], Fam=["f"], person_id=["p"], **{"Cluster ID": ["c"]}, name=["a"])
    schema = Schema({"record_id": "key", "family_id": "fam"})
    assert list(prepare(frame, schema).columns) == ["name"]
    for name, message in (("person_id", "is an id or a truth"), ("Fam", "unknown column")):
        with pytest.raises(InputError, match=message):
            prepare(frame, schema, only=[name])


def test_misspelt_names_suggest_the_nearest():
    frame = table(mother_first=["Ann"], Parish=["Uig"])
    assert list(prepare(frame, only=["parish"]).columns) == ["parish"]
    with pytest.raises(InputError, match="did you mean 'mother_first'"):
        prepare(frame, only=["mother_frist"])
    with pytest.raises(InputError, match="did you mean 'Parish'"):
        prepare(frame, Schema({"address": "Parsh"}))
    with pytest.raises(InputError, match="did you mean 'address'"):
        Schema({"adress": "Parish"})


def test_synonyms():
    headers = [
        "No.",
        "Date of birth",
        "Mother's forename",
        "Mother maiden name",
        "Surname of father",
        "Father",
    ]
    assert find_roles(table(**{header: ["1"] for header in headers}), {}) == {
        "record_id": "No.",
        "birth_date": "Date of birth",
        "mother_first": "Mother's forename",
        "mother_last": "Mother maiden name",
        "father_first": "Father",
        "father_last": "Surname of father",
    }


def test_a_role_can_be_switched_off():
    frame = table(mother_first=["Ann"], Address=["Uig"], id=["1"])
    assert find_roles(frame, {"address": "", "record_id": ""}) == {"mother_first": "mother_first"}


def test_other_tables_have_dates_but_no_births():
    records = prepare(
        table(surname=["Bain", "Ross"], dob=["4 Mar 1861", "1861-03-04"], year=["1993", "1994"])
    )
    assert records.born is None
    assert {name: column.dates is not None for name, column in records.columns.items()} == {
        "surname": False,
        "dob": True,
        "year": False,
    }
    assert records.columns["dob"].values == ["1861-03-04"]


def test_a_date_in_three_columns():
    parts = {
        "Day": [4, None, 4, 4, None],
        "Month": ["Mar", "3", "?", "3", ""],
        "Year": [1861, 1861, 1861, 1861, None],
    }
    records = prepare(table(id=range(5), mother_first=["Ann"] * 5, **parts))
    assert values(records, "birth_date") == ["1861-03-04", "1861-03", "1861-00-04", "1861-03-04", None]


def test_a_parent_in_one_column():
    records = prepare(table(id=range(4), Mother=["Mary Ann Bain", "Bain, Mary Ann", "Mary", "not known"]))
    assert values(records, "mother_first") == ["mary ann", "mary ann", "mary", None]
    assert values(records, "mother_last") == ["bain", "bain", None, None]


def test_a_baptism_stands_in_for_a_missing_birth():
    frame = table(
        id=[1, 2, 3], birth_date=["1970-01-02", "", ""], baptism_date=["1970-01-09", "1970-02-01", ""]
    )
    born = prepare(frame, Schema(baptism_days=30), only=[]).born
    assert born.earliest.tolist() == [1, 1, FIRST_DAY]
    assert born.latest.tolist() == [1, 31, LAST_DAY]


def test_sondondo_needs_no_mapping(data):
    frame = read_table(data / "sondondo/bautismos_clean.csv")
    sources = attributes(frame)
    assert sources["mother_first"] == ("mother_name",)
    assert sources["father_last"] == ("father_lastname",)
    assert "record_id" not in find_roles(frame, {})
    undated = (frame["event_date"] + frame["baptized_birth_date"] == "").sum()
    assert (prepare(frame).born.earliest == FIRST_DAY).sum() == undated == 2


def test_parents_in_one_column():
    records = prepare(table(id=["1", "2", "3"], Parents=["John & Ann", "Neil and Mary Ann", "Flora"]))
    assert values(records, "father_first") == ["john", "neil", None]
    assert values(records, "mother_first") == ["ann", "mary ann", "flora"]


@pytest.mark.parametrize(
    ("headers", "register"),
    [
        ("first_name,surname,dob,Mother's maiden name", False),
        ("first_name,surname,dob,father_name", False),
        ("first_name,surname,dob,father_name,mother_name", True),
        ("Forename,Surname,Baptised,Father", True),
        ("Child,Surname,Born,Father", True),
    ],
)
def test_one_parents_name_does_not_make_a_table_of_people_a_register(headers, register):
    assert ("father_last" in attributes(table(**{key: ["x"] for key in headers.split(",")}))) == register


def test_a_large_column_is_encoded_as_a_small_one(monkeypatch):
    rng = np.random.default_rng(0)
    pieces = [*"aB1 .,-'[]_?é\t", "NA", "n/a", "unknown", "0"]
    cells = pd.Series(
        ["".join(rng.choice(pieces, rng.integers(5))) for _ in range(3000)], dtype="string[pyarrow]"
    )
    small = text.encode(cells)
    monkeypatch.setattr(text, "_MANY_ROWS", 0)
    large = text.encode(cells)
    assert (large.values, large.codes.tolist()) == (small.values, small.codes.tolist())
