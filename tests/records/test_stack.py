from pathlib import Path

import pandas as pd
import pytest

from grouplink.datasets.censuses import generate_censuses
from grouplink.errors import InputError, message
from grouplink.records.sources import named_paths, qualify, qualify_pairs, with_qualified_ids
from grouplink.records.stack import stack


def table(text):
    header, *rows = (line.split("|") for line in text.split(" / "))
    return pd.DataFrame(rows, columns=header)


def shared(*texts, **options):
    stacked = stack({name: table(text) for name, text in zip("abc", texts, strict=False)}, **options)
    return {name: stacked.table[name].tolist() for name in stacked.shared}


def test_columns_are_matched_by_meaning_in_any_language_and_order():
    found = shared(
        "Surname|Given name|Gender|Tel|colour / Bain|Ann|female|(01) 234|red",
        "Colour|Geschlecht|Vorname|Name|Telefon / red|w|Ann|Bain|01-234",
    )
    assert found == {
        "last_name": ["Bain"] * 2,
        "first_name": ["Ann"] * 2,
        "sex": ["f"] * 2,
        "phone": ["1234"] * 2,
        "colour": ["red"] * 2,
    }


def test_whole_names_are_split_to_meet_their_parts():
    found = shared("name / Mary Ann Bain / Ross, John", "first_name|middle_name|surname / Mary|A|Bain")
    assert found == {
        "first_name": ["Mary", "John", "Mary"],
        "middle_name": ["Ann", "", "A"],
        "last_name": ["Bain", "Ross", "Bain"],
    }


def test_an_address_in_parts_is_joined_unless_both_files_have_the_parts():
    parts = "house number|street / 4|High St"
    assert shared(parts, "address / 4 High St") == {"address": ["4 High St"] * 2}
    assert shared(parts, parts) == {"house number": ["4"] * 2, "street": ["High St"] * 2}


def test_each_file_has_its_own_form_of_dates():
    found = shared(
        "dob / 03/24/1861", "Date of birth / 24/03/1861", "birth_year|birth_month|birth_day / 1861|3|24"
    )
    assert found == {"birth_date": ["1861-03-24"] * 3}
    assert shared("dob / 24 Mar 1861", "yob / 1861") == {"birth_year": ["1861"] * 2}


def test_numbers_that_a_program_has_mangled_still_agree():
    assert shared("zip|staff / 01234|12", "zip|staff / 1234.0|12.0") == {
        "postcode": ["1234"] * 2,
        "staff": ["12"] * 2,
    }


def test_an_age_at_death_gives_a_year_of_birth():
    found = shared("name|age|date of death / Ann Bain|60|1921-05-04", "name|birth_year / Ann Bain|1861")
    assert found["birth_year"] == ["1861"] * 2


def test_the_people_in_two_files_show_when_ages_were_given():
    early, _, late = generate_censuses(600).values()
    born = early.assign(born=(1881 - pd.to_numeric(early["age"])).astype("Int64")).drop(columns="age")
    assert "1901 minus age in b" in stack({"a": born, "b": late}).shared["birth_year"].description()
    assert stack({"a": late, "b": early}).shared["age"].description() == "age in a; age plus 20 in b"


def test_an_age_that_nothing_dates_is_left_out():
    tables = {"a": table("name|age / Ann Bain|20"), "b": table("name|birth_year / John Ross|1850")}
    assert stack(tables).unmatched == {"a": ["age"], "b": ["birth_year"]}
    assert stack({"1881": tables["a"], "b": tables["b"]}).table["birth_year"].tolist() == ["1861", "1850"]


def test_ids_truths_and_row_numbers_are_never_shared():
    frame = pd.DataFrame({"n": range(9), "id": range(9), "person_id": range(9), "source": "x", "firm": "y"})
    stacked = stack({"a": frame, "b": frame})
    assert list(stacked.shared) == ["input_source", "firm"]
    assert stacked.table["record_id"].iloc[[0, 9]].tolist() == ["a:0", "b:0"]


def test_a_number_is_shared_only_if_people_keep_it():
    census = generate_censuses(300)["1881"].rename_axis("kept").reset_index().sample(frac=1, random_state=0)
    tables = {"a": census, "b": census[::-1]}
    stacked = stack(
        {name: own.assign(line=[k % 30 + 1 for k in range(len(own))]) for name, own in tables.items()}
    )
    assert stacked.unmatched == {"a": ["line"], "b": ["line"]}


def test_registers_are_matched_by_role():
    births = "birth_date|father_first|father_last|mother_first / 1861-03-04|John|Bain|Ann"
    stacked = stack({"a": table(births), "b": table("Baptised|Father|Mother / 2 May 1863|John Bain|Ann")})
    assert stacked.births
    assert stacked.table["father_last"].str.lower().tolist() == ["bain", "bain"]
    assert stacked.table["baptism_date"].tolist() == ["", "1863-05-02"]


def test_files_with_no_column_in_common_are_refused_with_the_option_to_type():
    texts = "firm / Acme / Bolt", "trader / acme / bolt"
    with pytest.raises(InputError, match="no column in common") as caught:
        shared(*texts)
    assert message(caught.value, "command").endswith("--match firm=trader")
    assert list(shared(*texts, match={"firm": "Trader"})) == ["firm"]
    with pytest.raises(InputError, match="did you mean 'trader'"):
        shared(*texts, match={"firm": "tradr"})
    with pytest.raises(InputError, match="c has hue"):
        shared(texts[0], texts[0], "hue / red")


def test_a_role_can_be_given_for_one_file():
    tables = {"a": table("k|n|name / x|1|Ann"), "b": table("k|n|name / y|2|Ann")}
    stacked = stack(tables, columns={"record_id": "k", "b:record_id": "n"})
    assert stacked.table["record_id"].tolist() == ["a:x", "b:2"]


@pytest.mark.parametrize(
    ("paths", "words"), [(["a.csv", "./a.csv"], "twice"), (["x/a.csv", "a.xlsx"], "same name")]
)
def test_files_must_differ_and_so_must_their_names(paths, words):
    with pytest.raises(InputError, match=words):
        named_paths(map(Path, paths))


def test_a_bare_id_that_two_files_have_needs_its_source():
    ids = pd.Index(["b:1", "b:2", "a:1", "a:2"])
    with pytest.raises(InputError, match="write b:1 or a:1"):
        qualify(pd.Series(["1"]), ids)
    for headers, expected in ((["x", "y"], ["b:1", "a:2"]), (["a_id", "b_id"], ["a:1", "b:2"])):
        sides = (pd.Series([cell], name=header) for cell, header in zip("12", headers, strict=True))
        assert [side[0] for side in qualify_pairs(*sides, ids)] == expected


def test_a_column_of_sources_in_one_file_is_left_alone():
    own = table("record_id|cluster_id|source / 1|1|census")
    assert with_qualified_ids(own) is own
    assert with_qualified_ids(own[["source", "record_id", "cluster_id"]])["record_id"].tolist() == [
        "census:1"
    ]
