"""Registers as their makers lay them out, in several languages, must all read as one plain register does."""

import os
import random
import subprocess
import sys

import pandas as pd
import pytest

from grouplink.errors import InputError, message
from grouplink.files.read import read_table
from grouplink.files.text import as_text
from grouplink.records.ages import read_age, read_ages
from grouplink.records.categories import read_sexes
from grouplink.records.date_text import read_date
from grouplink.records.headers import meaning
from grouplink.records.kind import table_kind, understood
from grouplink.records.prepare import Schema, attributes, prepare
from grouplink.records.roles import NAMES
from grouplink.records.text import encode


def plain(rows=40):
    pick = random.Random(0).choice
    surnames = [f"{a}{b}" for a in ("Ash", "Dun", "Fair", "Nor") for b in ("ley", "ton", "well", "ford")]
    return pd.DataFrame(
        {
            "baptism_date": [f"{1780 + k}-03-{13 + k % 15}" for k in range(rows)],
            "child_first": [pick(["Mary", "Peter", "Jane", "Adam"]) for _ in range(rows)],
            "father_first": [pick(["John", "Neil", "Hugh", "John Henry", "Eben"]) for _ in range(rows)],
            "father_last": [pick(surnames) for _ in range(rows)],
            "mother_first": [pick(["Ann", "Flora", "Mary Ann", "Kate", "Thankful"]) for _ in range(rows)],
            "mother_last": [pick(surnames) + "e" for _ in range(rows)],
        }
    )


def decoded(frame, only, schema=None):
    records = prepare(
        as_text(frame).assign(id=[f"{k:03}" for k in range(len(frame))]), schema or Schema(), only
    )
    return {name: [c.values[k] if k >= 0 else "" for k in c.codes] for name, c in records.columns.items()}


@pytest.mark.parametrize(
    "headers",
    [
        "chrDate|Child|FatherForename|FATHERSSURNAME|mother's first name(s)|Maiden name",
        "Date|Name|f_forename|f_surname|m_forename|m_surname",
        "Dies baptismi|Nomen infantis|Nomen patris|Cognomen patris|Nomen matris|Cognomen matris",
        "Fecha aaaa-mm-dd|Bautizado (a)|Nombre del padre|Apellido del padre|Madre|Apellido de la madre",
        "Data do batismo|Nome|Nome do pai|Sobrenome do pai|Nome da mãe|Sobrenome da mãe",
        "Date de baptême|Prénom|Prénom du père|Nom du père|Prénom mère|Nom mère",
        "Data|Nome|Nome del padre|Cognome del padre|Nome della madre|Cognome della madre",
        "Taufdatum|Täufling|Vorname Vater|Name des Vaters|Mutter Vorname|Mutter geb.",
        "doopdatum|kind|voornaam_vader|achternaam_vader|voornaam_moeder|achternaam_moeder",
        "Data chrztu|Imię|Imię ojca|Nazwisko|Imię matki|Nazwisko matki",
        "Дата крещения|Имя|Имя отца|Фамилия отца|Имя матери|Девичья фамилия матери",
        "Dopdatum|Barnets namn|Faderns förnamn|Faderns efternamn|Moderns förnamn|Moderns efternamn",
        "Dåpsdato|Fornavn|Fars fornavn|Fars etternavn|Mors fornavn|Mors etternavn",
        "Kastettu|Lapsi|Isän etunimi|Isän sukunimi|Äidin etunimi|Äidin sukunimi",
        "quando|Child|Parent 2 first|Parent 2 last|Parent 1 first|Parent 1 last",
    ],
)
def test_headers_in_any_language_and_order(headers):
    frame = (
        plain().set_axis(headers.split("|"), axis="columns").sample(frac=1, axis="columns", random_state=1)
    )
    frame = frame.assign(**{"Godfather's name": "Paul Ross", "Page": "7"})
    assert table_kind(as_text(frame)) == "births"
    assert decoded(frame, list(plain())) == decoded(plain(), list(plain()))


@pytest.mark.parametrize(
    "layout",
    [
        {"Parents": "{ff} {fl} ux. {mf} {ml}"},
        {"Parents": "{ff} {fl} Ux: ej: {mf}, geb. {ml}"},
        {"Parents": "{fl}, {ff}, wife {mf} {ml}"},
        {"Parents": "Mr. {ff} {fl} and {mf} {ml} his wife"},
        {"Padres": "{mf} {ml} y {ff} {fl}"},
        {"Eltern": "{ff} {fl}, {mf} {ml}"},
        {"Parents": "{ff} & {mf} (nee {ml})", "Surname": "{fl}"},
        {"Parents 1": "{mf} {ml}", "Parents 2": "{ff} {fl}", "Surname": "{fl}"},
        {"Parents/Other": "Eva dau of {ff} {fl}/{mf} {ml} FR12"},
        {"Child": "Eva {fl}", "Father": "{ff}", "nom_prenom_mere": "{ml} {mf}"},
        {"Father": "{fl} {ff}", "Mother": "{ml} {mf}"},
        {"Father": "{ff} {fl}", "Mother": "{mf} ({ml}) {fl}"},
        {"Father": "{fl}, {ff}", "Mother": "{mf} {ml} (deceased)"},
        {"parent_last": "{fl}", "father": "{ff}, Jr.", "mother": "{mf} {ml}"},
        {"Father's name": "{ff} {fl}", "Father's surname": "{fl}", "Mother": "{mf} {ml}"},
    ],
    ids=str,
)
def test_layouts_of_the_parents(layout):
    rows = plain().set_axis(["date", "child", "ff", "fl", "mf", "ml"], axis="columns").to_dict("records")
    frame = pd.DataFrame([{header: form.format(**row) for header, form in layout.items()} for row in rows])
    assert decoded(frame, NAMES) == decoded(plain(), NAMES)


def test_one_surname_after_both_parents():
    frame = plain()
    couples = frame["father_first"] + " & " + frame["mother_first"] + " " + frame["father_last"]
    assert decoded(pd.DataFrame({"Parents": couples}), NAMES) == decoded(frame.assign(mother_last=""), NAMES)


def test_patronymics_and_surnames_agree_between_brother_and_sister():
    rows = [["Лугов", "Наум", "Васильевич", "Петрович"], ["Лугова", "Анна", "Васильева", "Петров"]]
    frame = pd.DataFrame(rows, columns=["Фамилия", "Имя", "Отчество", "Отчество отца"]).assign(Мать="Анна")
    found = decoded(frame, ["father_first", "father_last", "father_patronymic"])
    assert list(found.values()) == [["васил"] * 2, ["лугов"] * 2, ["петр"] * 2]


def test_words_for_an_absent_parent():
    absent = ["Not entered", "Pater ignotus", "ignoto", "xxx", "0", '"no conocido"', "[père inconnu]", "N."]
    absent += ["base born", "Spurious", "reputed father unknown", "hijo natural"]
    for header in ("father_first", "Father"):
        assert decoded(pd.DataFrame({header: absent}), ["father_first"]) == {"father_first": [""] * 12}
    cells = pd.Series(["torn", "unknown", "0"])
    assert (encode(cells, ["built-in", "torn"]).values, encode(cells, ["torn"]).values) == (
        ["0"],
        ["0", "unknown"],
    )


@pytest.mark.parametrize(
    ("columns", "born"),
    [
        ({"Fecha": "1861-03-20", "Nacimiento": "8 dias"}, "1861-03-12"),
        ({"Date": "1861-03-20", "Age": "1 week"}, "1861-03-07/1861-03-13"),
        ({"Date": "1861-03-20", "Child": "Maria, b. 07 Mar 1861"}, "1861-03-07"),
        ({"Year": "1861", "Born": "7 Mar"}, "1861-03-07"),
        ({"Baptised": "5 Jan 1861", "Born": "30 Dec"}, "1860-12-30"),
        ({"Birthday": "7 marca 1861 (died 1862)"}, "1861-03-07"),
        ({"bapt_year": "1861.0", "bapt_mo": "1", "birth_mo": "12", "birth_day": "30"}, "1860-12-30"),
    ],
)
def test_other_forms_of_the_date_of_birth(columns, born):
    frame = pd.DataFrame([{"Father": "John Bain", "Mother": "Ann", **columns}])
    assert decoded(frame, ["birth_date"]) == {"birth_date": [born]}


def test_months_in_any_language():
    texts = (
        "4 março 1861",
        "4 марта 1861 г.",
        "4 marca 1861",
        "4 maaliskuuta 1861",
        "4. marts 1861",
        "4 mar 1861",
    )
    assert {read_date(text).iso for text in texts} == {"1861-03-04"}


def test_a_heap_on_new_years_day_stands_for_whole_years():
    days = [f"{year}-{day}" for year in range(1800, 1812) for day in ("01-01", "05-17")]
    born = prepare(as_text(pd.DataFrame({"birth_date": days}))).born
    assert set(born.latest - born.earliest) == {0, 364, 365}


def test_ages_are_read_or_counted_but_not_guessed(caplog):
    assert [read_age(text) for text in ("2 meses y 3 dias", "mes y medio", "3-4 days", "1½", "18 hours")] == [
        *((63, 64), (45, 60), (3, 4), (547, 730), (0, 0))
    ]
    assert (read_age("menos de 12"), read_age("over 60")) == ((0, 4383), (21915, 43830))
    assert not any(map(read_age, ("dias", "1861", "4/3/61", "-3", "3 cows", "2 ans 3", "1/0", "9" * 70)))
    assert read_ages(pd.Series(["8 dias", "old", ""], name="age")).tolist() == [[8, 8], [-1, -1], [-1, -1]]
    assert "1 not read as ages, such as 'old'" in caplog.text


def test_forenames_settle_the_codes_for_sex():
    forenames = pd.Series(["Juan", "Maria"] * 5)
    for codes in ("VM", "12", "MV", "MK"):
        assert read_sexes(pd.Series(list(codes) * 5), forenames).tolist() == ["m", "f"] * 5


@pytest.mark.parametrize(
    ("header", "key"),
    [
        ("husband_father_lastname", "husband_father_last"),
        ("Mère de l'épouse", "wife_mother_name"),
        ("groom_former_spouse_name", "groom_former_spouse_name"),
        ("father_dead", "father_dead"),
        ("voornaamCl", "first"),
        ("Kirchspiel", "district"),
        ("House No.", "address"),
        ("Date entered", "paperwork"),
        ("Grandfather's surname", "other_last"),
    ],
)
def test_meanings(header, key):
    assert (meaning(header).key, meaning(header).unknown) == (key, 0)


@pytest.mark.parametrize(
    ("headers", "options"),
    [
        ("v1 v2 v3 v4 v5 v6", "--column father_first=v3 --column mother_first=v5"),
        ("Date Child Father Geslag Mother -", "--column father_last=Geslag"),
        ("Date Child Father Surname Anya -", "--column mother_first=Anya"),
        ("Baptised Name - Surname - -", "--column father_name=HEADER"),
        ("Buried Deceased Father Surname Mother -", "--duplicates"),
    ],
)
def test_a_half_understood_register_is_refused_with_the_options_to_paste(headers, options):
    frame = as_text(plain().set_axis(headers.split(), axis="columns").drop(columns="-", errors="ignore"))
    with pytest.raises(InputError) as caught:
        table_kind(frame)
    assert options in message(caught.value, "command")


def test_two_unexplained_dates_are_a_question_that_either_answer_ends():
    frame = plain().rename(columns={"baptism_date": "d1"})
    frame = as_text(frame.assign(d2=frame["d1"]))
    with pytest.raises(InputError, match=r"may be in 'd1' .* or 'd2'"):
        table_kind(frame)
    assert {table_kind(frame, Schema({"birth_date": header})) for header in ("d1", "")} == {"births"}


@pytest.mark.parametrize(
    "headers",
    [
        "dob first_name spouse_first surname - town",
        "dob first_name father_name surname - town",
        "dob first_name parent_name surname - town",
        "founded contact - parent - sponsor",
        "date - groom_first groom_last bride_first bride_last",
    ],
)
def test_tables_that_are_plainly_something_else(headers):
    frame = as_text(plain().set_axis(headers.split(), axis="columns").drop(columns="-"))
    assert table_kind(frame) == "other"
    assert list(attributes(frame)) == list(frame)


def test_what_was_understood():
    frame = as_text(pd.DataFrame({"Vater": ["Hans Roth"], "Seite": ["3"]}))
    assert [line.split(maxsplit=2) for line in understood(frame).splitlines()] == [
        ["Role", "Header", "Example"],
        ["father_name", "Vater", "Hans Roth"],
    ]


def test_a_historians_own_words(tmp_path):
    (tmp_path / "words.toml").write_text('[headers]\nfather = "apa, apja"\nname = "neve"\n')
    code = "from grouplink.records.headers import meaning; print(meaning('Apja neve').key)"
    environment = os.environ | {"GROUPLINK_WORDS": str(tmp_path / "words.toml")}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "father_name\n"
    )


@pytest.mark.parametrize(
    "name", ["albany", "amsterdam-births", "canadochly", "perm-births", "whitehall", "../sondondo/bautismos"]
)
def test_real_registers_as_saved(data, name):
    frame = read_table(data / "as_saved" / f"{name}.csv")
    records = prepare(frame, only=["father_first", "father_last"])
    assert table_kind(frame) == "births"
    assert all((column.codes >= 0).mean() > 0.89 for column in records.columns.values())
    assert (records.born.latest - records.born.earliest < 400).mean() > 0.95


def test_parents_in_either_order():
    frame = plain().replace("Eben", "Adam")
    his, hers = (frame[f"{who}_first"] + " " + frame[f"{who}_last"] for who in ("father", "mother"))
    turned = frame.index % 3 == 0
    mixed = pd.DataFrame({"Parent 1": his.mask(turned, hers), "Parent 2": hers.mask(turned, his)})
    assert decoded(mixed, NAMES) == decoded(frame, NAMES)


def test_one_couple_with_a_shared_surname_among_other_forms():
    cells = [
        "Henry and Alice Oakes",
        "son of Henry Oakes by Alice his wife",
        "John Judd & Ann",
        "Neil Ross ux Ann",
    ]
    assert decoded(pd.DataFrame({"Parents": cells}), ["father_last"])["father_last"][:2] == ["oakes"] * 2


def test_an_adults_age_is_not_the_childs():
    assert "birth_date" not in attributes(as_text(plain().assign(Age="31")))


def test_a_second_header_in_other_words_is_refused():
    frame = plain()
    frame.loc[20] = ["Date", "Child's name", "Mother", "Maiden name", "Father", "Surname"]
    with pytest.raises(InputError, match="row 21 is a second header"):
        prepare(as_text(frame))
