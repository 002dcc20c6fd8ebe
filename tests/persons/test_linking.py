import io

import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink import InputError
from grouplink.tasks.persons import reconstitution


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str, skipinitialspace=True)


BIRTHS = table("""record_id,date,sex,child_name,father_name,mother_name
b1,1801-03-04,F,Ann Bain,John Bain,Flora Ross
b2,1803-05-01,M,Neil Bain,John Bain,Flora Ross
b3,1805-07-11,F,Ann Bain,John Bain,Flora Ross
b4,1806-01-02,M,Colin Gunn,,Effie Gunn
b5,1831-02-01,M,Hugh Tait,Adam Tait,Ann Bain
b6,1842-06-01,F,Jane Tait,Adam Tait,Grace Muir""")
MARRIAGES = table("""
record_id,date,groom_name,groom_status,bride_name,bride_age,bride_father_name,bride_mother_name
m1,1800-02-01,John Bain,,Flora Ross,22,,
m2,1830-01-10,Adam Tait,,Ann Bain,25,John Bain,Flora Ross
m3,1841-01-10,Adam Tait,widower,Grace Muir,full,,""")
DEATHS = table("""record_id,date,sex,deceased_name,age,spouse_name,father_name,mother_name
d1,1802-01-15,F,Ann Bain,10 mo,,John Bain,
d2,1839-11-02,F,Ann Tait,35,Adam Tait,,
d3,1860-04-04,F,Flora Ross,80,John Bain,,
d4,1807-02-02,M,Colin Gunn,1,,,Effie Gunn
d5,1850-01-01,M,Peter Orr,very old,,,""")


def lives(result):
    own = result.mentions[result.mentions["role"].isin(["child", "groom", "bride", "deceased"])]
    names = (own["record_id"] + own["role"].str[0]).groupby(own["cluster_id"]).agg(" ".join)
    return {life for life in names if " " in life}


def test_a_reused_name_a_married_name_a_remarriage_and_a_lone_mother(caplog):
    result = grouplink.reconstitute(BIRTHS, MARRIAGES, DEATHS)
    assert lives(result) == {"b1c d1d", "b3c m2b d2d", "b4c d4d", "m1b d3d", "m2g m3g"}
    families = result.families.set_index("wife")
    assert families.loc["Ann Bain", ["husband", "children", "ended_by", "end_date"]].tolist() == [
        *("Adam Tait", 1, "wife's death", "1839-11-02")
    ]
    assert families.loc["Flora Ross", ["children", "first_birth", "last_birth"]].tolist() == [
        3,
        "1801-03-04",
        "1805-07-11",
    ]
    assert "1 not read as ages, such as 'very old'" in caplog.text
    assert result.persons.set_index("last").loc["Orr", ["birth_year", "birth_year_from_age"]].isna().all()


def test_decisions_are_obeyed():
    decisions = table("""a,b,decision
    births:b1:child,deaths:d1:deceased,different
    births:b2:child,deaths:d5:deceased,same
    births:b1:mother,births:b2:mother,different""")
    result = grouplink.reconstitute(BIRTHS, MARRIAGES, DEATHS, decisions=decisions)
    person = result.mentions.set_index(["record_id", "role"])["cluster_id"]
    assert person["b1", "child"] != person["d1", "deceased"]
    assert person["b2", "child"] == person["d5", "deceased"]
    assert person["b1", "mother"] != person["b2", "mother"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"births": None, "deaths": None}, "give a register"),
        ({"births": BIRTHS[:0]}, "has no records"),
        ({"marriages": BIRTHS}, "no column for the groom's name"),
        ({"within": "parish"}, "parish"),
        ({"within": "date"}, "no date of the births occurs in another register"),
        ({"deaths": DEATHS.rename(columns={"date": "baptism_date"})}, "has dates in 'baptism_date'"),
        ({"columns": {"deaths.colour": "age"}}, "'colour' is no role"),
        ({"decisions": table("a,b,c\nb1,d1,same")}, "a mention is named as in births:b1:child"),
        ({"decisions": table("a,b,c\nbirths:b1:child,births:b3:child,same")}, "which cannot be"),
    ],
)
def test_bad_input_is_explained(options, words):
    with pytest.raises(InputError, match=words):
        grouplink.reconstitute(**{"births": BIRTHS, "deaths": DEATHS} | options)


def test_other_headers_give_the_same_lives():
    deaths = DEATHS.set_axis(
        ["id", "Fecha de entierro", "Sexo", "v1", "Edad", "Spouse", "Padre", "Madre"], axis=1
    )
    result = grouplink.reconstitute(BIRTHS, MARRIAGES, deaths, columns={"deceased_name": "v1"})
    assert lives(result) == lives(grouplink.reconstitute(BIRTHS, MARRIAGES, DEATHS))


def test_an_age_may_stand_in_a_column_for_each_unit():
    deaths = table("date,name,age days,age months,age\n1820-07-01,Ann Bain,2,6,\n1820-07-01,Eve Orr,,,40")
    assert grouplink.reconstitute(deaths=deaths).persons.set_index("first")[
        "birth_year_from_age"
    ].to_dict() == {
        "Ann": 1820.0,
        "Eve": 1780.0,
    }


def test_within_keeps_parishes_apart(monkeypatch):
    monkeypatch.setattr(reconstitution, "_BATCH", 40)
    registers = [
        pd.concat([book.assign(parish=name, record_id=name + book["record_id"]) for name in "xy"])
        for book in (BIRTHS, MARRIAGES, DEATHS)
    ]
    assert lives(grouplink.reconstitute(*registers, within="parish")) >= {
        "xb1c xd1d",
        "yb1c yd1d",
        "ym1b yd3d",
    }


def test_namesakes_are_not_guessed():
    births = pd.DataFrame({"date": ["1801", "1802", "1803"], "child_name": "John Bain"})
    result = grouplink.reconstitute(
        births, deaths=pd.DataFrame({"date": ["1860"], "deceased_name": "John Bain"})
    )
    assert len(result.persons) == 4


def test_two_namesakes_who_could_change_places_are_in_doubt(population):
    births, marriages = (population[1][name][:300] for name in ("births", "marriages"))
    year = int(births.iloc[0, 1][:4])
    boys = {births.columns[1]: [str(year), str(year + 1)], "record_id": ["x", "y"], "sex": "M"}
    grooms = {"marriage_date": f"{year + 25}", "record_id": ["x", "y"], "bride_first": ["Una", "Zoe"]}
    mentions = grouplink.reconstitute(
        pd.concat([births, pd.DataFrame(boys).assign(child_first="Otto", child_last="Quill")]),
        pd.concat([marriages, pd.DataFrame(grooms).assign(groom_first="Otto", groom_last="Quill")]),
    ).mentions
    assert mentions.query("first == 'Otto'")["confidence"].max() < 0.9


def test_a_child_takes_the_fathers_surname_and_an_age_stands_in_for_a_birth():
    births = table("date,child_first,father_name\n1801-03-04,Ann,John Bain")
    persons = grouplink.reconstitute(births, deaths=DEATHS[3:4]).persons.set_index("first")
    assert persons.loc["Ann", "last"] == "Bain" and 1 < persons.loc["Colin", "age_at_death"] < 2


def test_links_are_right_and_confidence_is_honest(population):
    style, registers, result = population
    scores = grouplink.evaluate_links(registers, result)
    assert scores["f1"].min() > {"civil": 0.96, "church": 0.75}[style]
    mentions = result.mentions
    alone = np.arange(len(mentions)).astype(str)
    sure = mentions.assign(cluster_id=mentions["cluster_id"].where(mentions["confidence"] >= 0.9, alone))
    assert grouplink.evaluate_links(registers, sure)["precision"].min() > 0.9


def test_real_books_are_linked_far_better_than_by_splink(data):
    folder, splinks_error = data / "burzyn_registers", 0.321
    books = [grouplink.read_table(folder / f"{book}.csv") for book in ("births", "marriages", "deaths")]
    scores = grouplink.evaluate_links(folder, grouplink.reconstitute(*books))
    assert (1 - scores["f1"][:4]).sum() < splinks_error / 2
