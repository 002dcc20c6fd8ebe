import numpy as np
import pandas as pd
import pytest

from grouplink import InputError, generate_authors, identify_authors, read_table
from grouplink.authors import identify


def table(*author_lists):
    rows = [(f"w{k}", name) for k, names in enumerate(author_lists) for name in names.split(";")]
    return pd.DataFrame(rows, columns=["publication_id", "name"])


def people(result, name):
    return pd.factorize(result.cluster_id[result.name == name])[0].tolist()


@pytest.fixture(scope="module")
def generated():
    return generate_authors(3000, 4)


@pytest.mark.parametrize("papers", [2, 30])
def test_two_circles_of_coauthors_are_two_people(papers):
    result = identify_authors(table(*["Wei Li;Ann Ross;Bo Chen", "Wei Li;Tom Bain"] * papers))
    assert people(result, "Wei Li") == [0, 1] * papers


def test_affiliations_and_titles_join_mentions_without_coauthors():
    authorships = table(*["Wei Li"] * 4)
    places = ["Tsinghua University", "Bell Labs", "Tsinghua Univ.", "Bell Labs, NJ"]
    assert people(identify_authors(authorships.assign(affiliation=places)), "Wei Li") == [0, 1, 0, 1]
    titles = ["Protein folding rates", "Optical fibre loss", "Fast protein folding", "Loss in optical fibre"]
    assert people(identify_authors(authorships, authorships.assign(title=titles)), "Wei Li") == [0, 1, 0, 1]


def test_namesakes_on_one_publication_stay_two_people(caplog):
    result = identify_authors(table("Wei Li;Wei Li;Ann Ross", "Wei Li;Ann Ross", "Wei Li;Wei Li;Ann Ross"))
    assert people(result, "Wei Li") == [0, 1, 0, 0, 1]
    assert "rows 2, 7: a name twice" in caplog.text


def test_a_table_given_twice_has_the_same_people(generated):
    once = identify_authors(*generated).cluster_id.tolist()
    assert identify_authors(*(pd.concat([part, part]) for part in generated)).cluster_id.tolist() == once * 2


def test_rows_without_a_name_are_kept_and_link_nobody(caplog):
    result = identify_authors(table("Wei Li;;Anonymous", "Wei Li;;Anonymous"))
    assert result.cluster_id.nunique() == len(result) == 6
    assert "rows 2, 3, 5, 6: no name" in caplog.text
    assert result.cluster_id[1] == "no name #1"


def test_neither_row_order_nor_the_truth_changes_the_result(generated):
    authorships, publications = generated
    expected = identify_authors(authorships, publications).cluster_id
    shuffled = authorships.sample(frac=1, random_state=0).drop(columns="person_id")
    assert identify_authors(shuffled, publications[::-1]).cluster_id.sort_index().equals(expected)


@pytest.mark.parametrize(
    ("authorships", "publications", "message"),
    [
        (table(), None, "no row with a name"),
        (table(";"), None, "no row with a name"),
        (table("Ann Ross and Bo Chen"), None, "row 1: several names"),
        (table("Ann Ross, Bo Chen"), None, "row 1: several names"),
        (table("A").rename(columns={"name": "nam"}), None, "did you mean 'nam'"),
        (table("A").assign(publication_id=""), None, "row 1: publication_id is empty"),
        (
            table("A"),
            {"publication_id": ["w0", "w0"], "title": ["X", "Y"]},
            "rows 1, 2: .* more than one title",
        ),
        (table("A"), {"publication_id": ["0"], "title": ["X"]}, "write the ids alike"),
        (table(*"AAAA"), None, "'a' has 4 mentions"),
    ],
)
def test_bad_input_names_its_cause(authorships, publications, message, monkeypatch):
    monkeypatch.setattr(identify, "LARGEST_BLOCK", 3)
    with pytest.raises(InputError, match=message):
        identify_authors(authorships, publications and pd.DataFrame(publications))


def test_the_commands_give_the_functions_result_from_one_file_or_two(command, tmp_path, generated):
    expected = identify_authors(*generated).cluster_id.tolist()
    for details in ([], ["--publications", "publications.csv"]):
        command("generate", "authors", "-o", "in.csv", "--rows", 3000, "--seed", 4, *details, cwd=tmp_path)
        command("authors", "in.csv", "-o", "out.csv", *details, cwd=tmp_path)
        assert read_table(tmp_path / "out.csv").cluster_id.tolist() == expected


@pytest.mark.parametrize(
    "names",
    [
        ["Harlan, K. T.", "Harlan, KT", "Harlan K.T.", "Harlan KT"],
        ["J. Smith", "John Smith", "John A. Smith", "Smith JA"],
        ["Bill Dolan", "William B. Dolan", "William Dolan", "W. Dolan"],
        ["Hinrich Schütze", "Hinrich Schuetze"],
        ["Gemma Boleda", "Gemma Boleda Torrent", "G. Boleda"],
        ["José Carlos da Silva", "Jose C. Silva", "Silva, J.C."],
        ["Keh-Jiann Chen", "K. J. Chen", "Kehjiann Chen"],
    ],
)
def test_spellings_with_the_same_coauthors_are_one_person(names):
    result = identify_authors(table(*(f"{name};Owen Quill;Ines Varlow" for name in names)))
    assert result.cluster_id.nunique() == 3
    assert result.confidence.min() > 0.9


@pytest.mark.parametrize(
    "names",
    [
        ["John Smith", "Jane Smith"],
        ["John A. Smith", "John B. Smith"],
        ["John Smith Jr.", "John Smith Sr."],
        ["Francesco Rossi", "Francesca Rossi"],
        ["Daniel Varga", "Daniela Varga"],
        ["Jian Wang", "Jianbo Wang"],
        ["王伟", "王伟明"],
    ],
)
def test_different_names_stay_apart_even_in_one_team(names):
    result = identify_authors(table(*(f"{name};Owen Quill;Ines Varlow" for name in names * 2)))
    assert result.cluster_id[::3].tolist() == result.cluster_id[[0, 3]].tolist() * 2
    assert result.cluster_id.nunique() == 4


def test_an_initial_chains_no_two_people_and_says_when_it_could_be_either():
    result = identify_authors(table(*(f"{name} Smith;Ann Ross" for name in ["John", "Jane", "J."] * 3)))
    assert people(result, "John Smith") == people(result, "Jane Smith") == [0, 0, 0]
    assert result.cluster_id[0] != result.cluster_id[2]
    assert result.confidence[result.name == "J. Smith"].max() < 0.7


def test_an_initial_goes_with_its_coauthors():
    teams = ["John Smith;Ann Ross", "J. Smith;Ann Ross", "Jane Smith;Tom Bain", "J. Smith;Tom Bain"]
    assert identify_authors(table(*teams)).cluster_id[::2].tolist() == [
        *["john smith #1"] * 2,
        *["jane smith #1"] * 2,
    ]


def test_an_orcid_binds():
    authorships = table(*(f"{name};Bo Chen" for name in ["Ann Ross", "Ann Bain", "Ann Ross", "A. Bain"]))
    one, other = "0000-0002-1825-009X", "0000-0001-5109-3700"
    authorships["ORCID"] = [one, "", f"https://orcid.org/{one.lower()}", "", other, "", "", ""]
    assert pd.factorize(identify_authors(authorships).cluster_id[::2])[0].tolist() == [0, 0, 1, 0]
    with pytest.raises(InputError, match=r"rows 1, 2, 3.*two authors of one publication have the same ORCID"):
        identify_authors(authorships.assign(ORCID=one))


def test_columns_name_the_headers_of_either_table(generated):
    authorships, publications = generated
    columns = {"publication_id": "Nr", "name": "Who", "title": "Titel", "affiliation": "Ort"}
    renamed = (part.rename(columns=columns) for part in generated)
    assert identify_authors(*renamed, columns=columns).cluster_id.equals(
        identify_authors(*generated).cluster_id
    )
    with pytest.raises(InputError, match="did you mean 'title'"):
        identify_authors(authorships, publications, columns={"titel": "title"})


def test_a_journal_of_lone_authors_with_initials_has_one_person_a_name():
    random = np.random.default_rng(0)
    names = [f"Sur{k}name {'ABDEGJKLMPRST'[random.integers(13)]}." for k in random.integers(900, size=500)]
    papers = random.choice(names, 900)
    words = random.integers(300, size=(900, 6)).astype(str)
    result = identify_authors(pd.DataFrame({"Authors": papers, "Title": list(map(" ".join, words))}))
    assert result.cluster_id.nunique() == len(set(papers))


def test_given_names_and_surnames_may_have_a_column_each():
    names = {"first_name": ["Ann", "Bo", "A.", "Bo"], "last_name": ["Ross", "Li"] * 2}
    result = identify_authors(pd.DataFrame({"publication_id": [1, 1, 2, 2], **names}))
    assert result.cluster_id.tolist() == ["ann ross #1", "bo li #1"] * 2


def test_a_name_of_one_word_is_one_person():
    assert people(identify_authors(table("Plato", "Plato", "Aristotle")), "Plato") == [0, 0]


def test_umlauts_may_be_written_out():
    result = identify_authors(
        table("Müller, Jörg;Ann Ross", "Mueller, Joerg;Ann Ross", "J. Mueller;Ann Ross")
    )
    assert set(result.cluster_id[::2]) == {"jorg muller #1"}


def test_a_new_surname_under_an_orcid_does_not_split_off_the_old_full_name():
    authorships = table("Brandt, U.;Ann Ross", "Brandt, Ute;Ann Ross", "Neu, Ute;Ann Ross")
    assert identify_authors(authorships.assign(orcid=["1", "", "", "", "1", ""])).cluster_id.nunique() == 2


def test_namesakes_that_nothing_tells_apart_are_a_coin_toss():
    result = identify_authors(table(*["Wang W.;Wang W.;Ann Ross"] * 3))
    assert result.confidence[result.name == "Wang W."].max() <= 0.5
