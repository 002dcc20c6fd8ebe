import pandas as pd
import pytest

from grouplink import InputError, identify_authors, read_bibliography

NAMES = ["Quill, Owen", "Müller, Kim T.", "Quill, Owen"]
PLACES = ["Univ Leeds, England", "Univ York, England", ""]
ORCID = "0000-0002-1825-0097"
EXPORTS = {
    "refs.bib": r"""% Saved by hand
@string{work = "Review of Work"}
@Article{q, AUTHOR = {Quill, Owen and
    M{\"u}ller, Kim~T.}, title = {Rents in {River} Towns}, journal = work}
@book{q, author = "Quill, Owen", title = {Tolls \href{x}}}""",
    "refs.ris": """Provider: a library
TY  - JOUR
AU  - Quill, Owen
AU  - Müller, Kim T.
TI  - Rents in River
  Towns
UR  - one
  two
JO  - Review of Work
ER  -

TY  - BOOK
A1  - Quill, Owen
T1  - Tolls
ER""",
    "plain.txt": f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Quill, O
   Muller, KT
AF Quill, Owen
   Müller, Kim T.
TI Rents in River
   Towns
SO Review of Work
C1 [Quill, Owen] Univ Leeds, England
   [Müller, Kim T.] Univ York, England
CR One
   Two
OI Muller, Kim/{ORCID}
UT WOS:1
ER

PT B
AU Quill, Owen
TI Tolls
UT WOS:2
ER

EF""",
    "tabs.txt": "PT\tAU\tAF\tTI\tSO\tC1\tOI\tAB\tUT\n"
    "J\tQuill, O; Muller, KT\tQuill, Owen; Müller, Kim T.\tRents in River Towns\tReview of Work\t"
    f"[Quill, Owen] Univ Leeds, England; [Müller, Kim T.] Univ York, England"
    f'\tMuller, Kim/{ORCID}\t"Rent" is\tWOS:1\t\n'
    "B\tQuill, Owen\t\tTolls\t\t\t\t\tWOS:2\t\n",
    "scopus.csv": "Authors,Author full names,Author(s) ID,Title,Source title,DOI,"
    "Authors with affiliations,EID\n"
    '"Quill O.; Müller K.T.","Quill, Owen (7); Müller, Kim T. (8)",7; 8,'
    "Rents in River Towns,Review of Work,10.1/a,"
    '"Quill O., Univ Leeds, England; Müller K.T., Univ York, England",2-1\n'
    'Quill O.,"Quill, Owen (9)",9,Tolls,,,Quill O.,2-2\n',
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_a_row_for_each_author(name, line_end, tmp_path):
    (tmp_path / name).write_text(EXPORTS[name], "utf-8-sig", newline=line_end)
    result = identify_authors(read_bibliography(tmp_path / name))
    assert result.name.tolist() == NAMES
    assert result.cluster_id.tolist() == ["owen quill #1", "kim t muller #1", "owen quill #1"]
    assert pd.factorize(result.publication_id)[0].tolist() == [0, 0, 1]
    assert {"Rents in River Towns", "Review of Work"} < set(result.iloc[0])
    if not name.startswith("refs"):
        assert result.affiliation.tolist() == PLACES
    if name.endswith(".txt"):
        assert result.orcid.tolist() == ["", ORCID, ""]
    if name == "scopus.csv":  # Its ids make two people of Quill, and are not believed.
        assert result.person_id.tolist() == ["7", "8", "9"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.bib", "@book{a, author={A}}\n@book{b, author={B, title={T}\n@book{c, author={C}}", "line 2"),
        ("a.bib", "nothing", "no publication"),
        ("a.ris", "TY  - JOUR\nAU  - A\nER  - \nTY  - JOUR\nAU  - B\n", "line 4: this entry has no ER"),
        ("a.ris", "TY  - JOUR\nAU  - A\nTY  - JOUR\nAU  - B\nER  - \n", "line 1: this entry has no ER"),
    ],
)
def test_a_broken_entry_is_not_dropped(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_bibliography(tmp_path / name)


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Quill O., Harlan K.T., Bain J., Jr.", ["Quill O.", "Harlan K.T.", "Bain J., Jr."]),
        ("Quill, O., Harlan, K. T., & Li, Y.-J.", ["Quill, O.", "Harlan, K. T.", "Li, Y.-J."]),
        ("Quill O, Harlan KT.", ["Quill O", "Harlan KT"]),
        ("Owen Quill, Kim Harlan and Bo Li", ["Owen Quill", "Kim Harlan", "Bo Li"]),
        ("Quill, Owen and Garcia Lopez, Ana Maria", ["Quill, Owen", "Garcia Lopez, Ana Maria"]),
        ("Nov&aacute;k, Jan; Bread and Butter Group;", ["Novák, Jan", "Bread and Butter Group"]),
        ("Quill O, Li Y; Rent Study Group", ["Quill O", "Li Y", "Rent Study Group"]),
        ("Quill, O; Harlan, K T", ["Quill, O", "Harlan, K T"]),
        ("O Quill, KT Harlan, ...", ["O Quill", "KT Harlan"]),
        ("王伟，李娜", ["王伟", "李娜"]),
    ],
)
def test_lists_are_split_as_people_write_them(cell, names):
    assert identify_authors(pd.DataFrame({"Authors": [cell]})).name.tolist() == names


def test_a_list_with_two_readings_is_refused():
    with pytest.raises(InputError, match="row 1: commas stand both within names and between them"):
        identify_authors(pd.DataFrame({"Authors": ["Quill, Owen, Harlan, Kim"]}))


def test_chapters_that_share_a_doi_stay_two_publications():
    table = pd.DataFrame({"Authors": ["Quill O."] * 2, "Title": ["Rents", "Tolls"], "DOI": ["10.1/a"] * 2})
    assert identify_authors(table).publication_id.tolist() == ["1", "2"]


def test_bibtex_may_join_strings_and_label_the_parts_of_a_name(tmp_path):
    (tmp_path / "a.bib").write_text(
        '@string{oq = "Quill, Owen"}\n'
        '@book{a, author = oq # " and\xa0family=Berg, given=Jan, prefix=van der", title = {C# and F# rents}}'
    )
    result = identify_authors(read_bibliography(tmp_path / "a.bib"))
    assert result.name.tolist() == ["Quill, Owen", "van der Berg, Jan"]
    assert result.title[0] == "C# and F# rents"


def test_an_orcid_finds_its_author_beside_one_with_the_same_initial():
    table = pd.DataFrame({"AF": ["Wang, Wei; Wang, Wen"], "OI": [f"Wang, Wen/{ORCID}"]})
    assert identify_authors(table).orcid.tolist() == ["", ORCID]
