import datetime
import gzip
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest

from grouplink.errors import InputError
from grouplink.files.read import read_table
from grouplink.files.text import LONGEST_CELL, as_text, find_column

ROWS = [
    ["record_id", "Mother First", "born"],
    ["007", "Zoë", "1861-03-04"],
    ["7", "NA", ""],
    ["7.0", "Nan", "1862"],
    ["7e0", "O’Neil", "4 Mar 1863"],
]


def saved(separator=",", end="\n", rows=ROWS):
    return "".join(separator.join(row) + end for row in rows)


def cells(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return read_content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_separators_encodings_and_line_ends(read, separator, encoding, end):
    frame = read(saved(separator, end).encode(encoding))
    assert cells(frame) == ROWS
    assert frame.index.tolist() == [2, 3, 4, 5]


@pytest.mark.parametrize(
    "above",
    [
        "Baptisms of Aucará\n\n",
        "Baptisms,,\n,,\n",
        "Baptisms; book 1\n",
        "Baptisms, book 1\n",
        "Exported,2024-01-01\nSource,archive\n\n",
        "# a comment\n",
        "sep=,\n",
        "\n\n",
        ",Parents,\n",
    ],
)
def test_lines_above_the_header(read, above):
    frame = read(above + saved())
    assert cells(frame) == ROWS
    assert frame.index[0] == above.count("\n") + 2


@pytest.mark.parametrize(
    "below",
    [
        "\n\n",
        ",,\n,,\n",
        "   \n",
        "Total,,4\n",
        "Total baptisms: 4,,\n",
        "-----\n",
        "\nCopied in 1998,,\n",
        ",".join(ROWS[0]),
        "\x1a",
    ],
)
def test_lines_below_the_records(read, below):
    assert cells(read(saved() + below)) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        saved(", "),
        saved(end=",\n"),
        saved(end="\n\n"),
        saved().strip(),
        saved().replace("NA,", "NA"),
        saved(", ", rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
        saved(rows=[["", *row] for row in ROWS]),
    ],
)
def test_untidy_rows(read, text):
    assert cells(read(text)) == ROWS


def test_gzip_parquet_and_spreadsheet(read, tmp_path):
    assert cells(read(gzip.compress(saved().encode()), "t.csv.gz")) == ROWS
    pd.DataFrame(ROWS[1:], columns=ROWS[0], index=[5, 3, 9, 1]).to_parquet(tmp_path / "t.parquet")
    assert cells(read_table(tmp_path / "t.parquet")) == ROWS

    book = openpyxl.Workbook()
    book.active.append(["Notes on the transcription"])
    sheet = book.create_sheet("Births")
    for row in (["Title"], [], ROWS[0], ROWS[1], [7, "NA"], ["7.0", "Nan", 1862], ROWS[4]):
        sheet.append(row)
    sheet.append([8, "Ann", datetime.date(1901, 3, 4)])
    book.save(tmp_path / "t.xlsx")
    frame = read_table(tmp_path / "t.xlsx")
    assert cells(frame) == [*ROWS, ["8", "Ann", "1901-03-04"]]
    assert frame.index.tolist() == [4, 5, 6, 7, 8]
    book.copy_worksheet(sheet)["D3"] = "notes"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="put the records on one sheet"):
        read_table(tmp_path / "t.xlsx")


def test_cells_merged_over_rows_belong_to_each(tmp_path):
    book = openpyxl.Workbook()
    for row in (["child", "mother"], ["Ann", "Mary"], ["Bob"], ["Cy"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx")["mother"].tolist() == ["Mary", "Mary", ""]


def test_accents_survive_in_any_encoding(read):
    generator = random.Random(0)
    for _ in range(60):
        names = ["".join(generator.choices("aeinorséñüÉçß’", k=generator.randint(2, 7))) for _ in range(3)]
        rows = [["id", "name"], *([str(k), name] for k, name in enumerate(names))]
        for encoding in ("utf-8", "cp1252", "utf-16"):
            assert cells(read(saved(rows=rows).encode(encoding))) == rows


def test_russian_from_windows(read):
    rows = [["Фамилия", "Имя"], *[["Ольхова", "Варвара"], ["Горкин", "Демид"]] * 4]
    assert cells(read(saved(rows=rows).encode("cp1251"))) == rows


def test_a_given_encoding_is_obeyed(read):
    assert read("id,name\n1,Łucja\n".encode("cp1250"), encoding="cp1250")["name"].tolist() == ["Łucja"]


def test_line_numbers_count_lines_inside_cells(read):
    frame = read('id,note\n1,"two\nlines"\n\n2,"say ""hi"""\n')
    assert frame["note"].to_dict() == {2: "two\nlines", 5: 'say "hi"'}


def test_decimal_commas_do_not_pass_for_separators(read):
    assert cells(read("a;b;0,9\nb;c;0,85\n"))[1:] == [["a", "b", "0,9"], ["b", "c", "0,85"]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("R7179,R9641\nR14936,R7932\n", 2),
        ("1,1\n2,1\n", 2),
        ("Ann,Bob\nBob,Cy\n", 2),
        ("Ann,Bob,0.9\nCy,Di,1\n", 2),
        ("R1,R2\n", 1),
        ("id1,id2\n1,2\n", 1),
        ("record_id,0.7,0.8\n1,1,1\n", 1),
        ("name,town\nAnn,Uig\n", 1),
        ("R1,R2\n\nCy,Di\nR3,R4\n", 3),
    ],
)
def test_a_first_row_of_data_is_kept(read, text, rows):
    assert len(read(text)) == rows


def test_two_rows_of_headers(read):
    frame = read(",Mother,,Father,\nid,First,Last,First,Last\n1,Ann,Bain,John,Ross\n")
    assert list(frame) == ["id", "Mother First", "Mother Last", "Father First", "Father Last"]
    frame = read(
        "No,Born,Mother,,Father,\n,,First,Last,First,Last\n" + "1,1861,Ann,Bain,John,Ross\n2,1862,A,B,C,D\n"
    )
    assert list(frame) == ["No", "Born", "Mother First", "Mother Last", "Father First", "Father Last"]


def test_a_record_with_repeated_values_is_no_second_header(read):
    assert len(read("child,mother,father,home,\nAnn,unknown,unknown,unknown,died\nBob,Mary,John,Uig,\n")) == 2


def test_dates_before_1900_in_a_spreadsheet(tmp_path):
    book, days = openpyxl.Workbook(), ["1555-02-17", "1899-12-01", "1901-03-04"]
    for row in (
        [],
        [None, "born", "at"],
        *([None, datetime.date.fromisoformat(day), datetime.time()] for day in days),
    ):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert cells(read_table(tmp_path / "t.xlsx"))[1:] == [[day, "00:00:00"] for day in days]


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "name", "home"], ["1", '"', "Uig"], ["2", "Ann", "Uig"], ["3", '"', "Uig"]],
        [["id", "name", "home"], ["1", '"', '"'], ["2", "Ann", '"']],
        [["name", "town", "phone"], ["Ann Bain", "Uig", "1"], [""] * 3, ["Neil Grant", "", ""]],
        [["name"], ["Bain, Ann"], ["Ross, John"], ["Bain, Ann"]],
    ],
)
def test_typed_records_are_not_lost(read, rows):
    assert cells(read(saved(rows=rows))) == [row for row in rows if any(row)]


def test_quotations_that_look_like_ditto_marks(read):
    frame = read('id,name,note\n1,",","\nsee below\n"\n2,"Bain,",x\n')
    assert cells(frame)[1:] == [["1", ",", "see below"], ["2", "Bain,", "x"]]
    with pytest.raises(InputError, match="marks on lines 2 and 4"):
        read('id,name,home\n1,"Peggy,Uig\n2,Ann,Uig\n3,Effy",Uig\n')


def test_a_column_without_values_keeps_its_header(read):
    assert cells(read("id,name,note\n1,Ann,\n")) == [["id", "name", "note"], ["1", "Ann", ""]]
    assert cells(read("id,name\n")) == [["id", "name"]]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        (",,\n", "t.csv", "is empty"),
        ("id,name,name\n1,a,b\n", "t.csv", "two columns called 'name'"),
        ("id,name\n1,Ann\n2,Bain, Ann\n3,Cy\n", "t.csv", "line 3 has 3 cells but line 1 has 2"),
        ('id,name\n1,"Ann\n2,Bob\n', "t.csv", "line 2: a quotation mark is not closed"),
        (f"id,name\n1,{'a' * (LONGEST_CELL + 1)}\n", "t.csv", "line 2: .* more than 100,000 characters"),
        (f"id,name\n1,{'a' * 3_000_000}\n2\n", "t.csv", "line 2: .* more than 100,000 characters"),
        (b"PK\x03\x04\x00\x00\x81", "t.csv", "is not text"),
        ("id,name\n", "t.xlsx", "cannot read .* as a spreadsheet"),
        ("id,name\n", "t.parquet", "cannot read .* as Parquet"),
        (gzip.compress(saved().encode())[:-20], "t.csv.gz", "cannot read"),
    ],
    ids=range(11),
)
def test_bad_files_name_the_cause(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_any_text_gives_a_table_or_a_message(read):
    generator = random.Random(1)
    pieces = [",", ",", ";", "\t", '"', "\n", "\n", "\r", " ", "a", "id", "1", "é", "sep=", "Total"]
    tables = 0
    for _ in range(400):
        try:
            frame = read("".join(generator.choices(pieces, k=generator.randrange(25))))
        except InputError as error:
            assert "\n" not in str(error)
        else:
            tables += 1
            assert frame.index.is_unique and not frame.isna().any().any()
    assert tables > 100


def test_as_text_shows_values_as_their_user_sees_them():
    frame = pd.DataFrame(
        {
            "whole": [1.0, np.nan],
            "share": np.array([0.7, 2], np.float32),
            "count": pd.array([2**60 + 1, None], "Int64"),
            "day": pd.to_datetime(["1861-03-04", None]),
            "kind": pd.Categorical(["a", None]),
            "mixed": [7, " x "],
            "list": [["a"], None],
            "nothing": [None, None],
        },
        pd.Index(["p", "q"], name="record_id"),
    )
    assert as_text(frame).to_numpy().tolist() == [
        ["p", "1", "0.7", str(2**60 + 1), "1861-03-04", "a", "7", "['a']", ""],
        ["q", "", "2", "", "", "", "x", "", ""],
    ]
    assert as_text(as_text(frame)).equals(as_text(frame))


def test_find_column():
    frame = pd.DataFrame(columns=["Mother First", "ID", "i.d."])
    assert find_column(frame, "nothing", "mother_first") == "Mother First"
    assert find_column(frame, "father_first") is None
    with pytest.raises(InputError, match="both 'ID' and"):
        find_column(frame, "id")


@pytest.mark.parametrize(
    "text",
    [
        "company,town,state\nAcme,Reno,NV\nBeta,Salem,OR\n\nGamma,Boise,ID\nDelta,Provo,UT\n",
        "id,company,phone\n1,Shell,123\n2,BP,124\n3,Total,125\n",
        "company,phone\nShell,123\nBP,124\nTotal,125\n",
        "name,town,phone\nAnn Ross,Uig,123\nJohn Bain,Uig,124\n\nLudwig van Beethoven,,\n",
        'id,name,note\n1,"Nan" Ann,x\n2,Ann "Nan" Bain,y\n',
    ],
)
def test_rows_that_could_be_records_are_kept_as_typed(read, text):
    assert cells(read(text)) == [line.split(",") for line in text.splitlines() if line]


def test_a_nickname_among_real_quotations(read):
    frame = read('name,note\n"Nan" Ann,"a,""b"" c"\n"""Peg"" Ross","x"\n')
    assert cells(frame)[1:] == [['"Nan" Ann', 'a,"b" c'], ['"Peg" Ross', "x"]]


def test_a_total_that_adds_up_is_left_out(read):
    assert len(read("town,births\nUig,12\nPortree,30\nTotal,42\n")) == 2


def test_a_first_row_with_a_date_is_a_record(read):
    assert len(read("4 Mar 1861,Ann,Neil,Flora,Bain\n9 Mar 1862,Kate,John,Mary,Ross\n")) == 2


def test_the_header_row_can_be_given(read):
    text = "7,1861-03-04,Ann\n8,1862-03-04,Bob\n\nid,born,name\n9,1863-03-04,Cy\n"
    with pytest.raises(InputError, match=r"line 1 could be a record.*header_row"):
        read(text)
    assert read(text, header_row=4).to_dict("index") == {5: {"id": "9", "born": "1863-03-04", "name": "Cy"}}
    assert len(read("Ann,Uig\nBob,Portree\n", header_row=0)) == 2
    assert list(read('A "title; of; sorts\n' * 80 + "a,b\n1,2\n", header_row=81)) == ["a", "b"]
    with pytest.raises(InputError, match="nothing on line 3"):
        read("a,b\n1,2\n", header_row=3)


def test_files_pasted_together(read):
    first = "id,father,mother\n1,John,Ann\n"
    assert len(read(first + "\ufeffID,Father,Mother\n2,Neil,Kate\n")) == 2
    with pytest.raises(InputError, match="line 3 is a second header"):
        read(first + "id,mother,father\n2,Kate,Neil\n")


def test_freereg(read):
    top = "+INFO,a@example.org,password,SEQUENCED,BAPTISMS\n#,CCC,A Transcriber\n"
    frame = read(top + "WIL,Uig,St Agnes,1,,28 Mar 1780,Neil,M,John,Ann,BAIN\n+LDS,,\nBook 2,,\n")
    assert len(frame) == 1
    assert frame.loc[3, ["baptism_date", "mother_first", "father_last"]].tolist() == [
        "28 Mar 1780",
        "Ann",
        "BAIN",
    ]
    frame = read(top + "#,DEF\nbaptism_date,father_surname\n28 Mar 1780,BAIN\n")
    assert cells(frame) == [["baptism_date", "father_surname"], ["28 Mar 1780", "BAIN"]]


def test_a_small_file_that_expands_without_end_is_refused(read):
    with pytest.raises(InputError, match="more than 100 times its size"):
        read(gzip.compress(b"1,Ann\n" * 1_000_000) * 300, "t.csv.gz")


def test_the_first_day_of_a_1904_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = datetime.datetime(1904, 1, 1)
    for row in (["born", "at"], *([datetime.date(1904, 1, day), datetime.time()] for day in (1, 2))):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert cells(read_table(tmp_path / "t.xlsx"))[1:] == [
        ["1904-01-01", "00:00:00"],
        ["1904-01-02", "00:00:00"],
    ]
