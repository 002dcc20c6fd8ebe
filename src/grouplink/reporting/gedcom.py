"""A reconstitution as GEDCOM 5.5.1, which genealogy programs read."""

from pathlib import Path

import numpy as np
import pandas as pd

from grouplink.partitions import in_order_of
from grouplink.records.types import Column
from grouplink.tasks.persons.mentions import NOBODY, ROLES, at
from grouplink.tasks.persons.tables import Tables, record_ids, texts

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_LONGEST = 55  # characters of a name: with every @ doubled, two still fit the 255 of a line
_BREAKS = "[\\x00-\\x1f\\x7f-\\x9f\u2028\u2029]"
_HEAD = """0 HEAD
1 SOUR grouplink
1 SUBM @U1@
1 GEDC
2 VERS 5.5.1
2 FORM LINEAGE-LINKED
1 CHAR UTF-8
0 @U1@ SUBM
1 NAME grouplink
"""
_BLOCKS = 1 << 18


def write_gedcom(tables: Tables, path: Path) -> None:
    """A person for each row of `tables.persons`, its `cluster_id` as REFN. Each fact cites its record."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_HEAD)
        dates = _dates(tables.registers.written["date"])
        for blocks in (_individuals, _families):
            owners, lines = zip(*blocks(tables, dates), strict=True)
            ordered = pd.concat(lines).iloc[in_order_of(np.concatenate(owners))]
            for start in range(0, len(ordered), _BLOCKS):
                file.write("".join(ordered.iloc[start : start + _BLOCKS].to_numpy(object, na_value="")))
        file.writelines(
            f"0 @{name.upper()}@ SOUR\n1 TITL Register of {name}\n" for name in tables.registers.books
        )
        file.write("0 TRLR\n")


def _individuals(tables: Tables, dates: pd.Series) -> list[tuple[np.ndarray, pd.Series]]:
    """Blocks of lines, each with its person."""
    table, persons, families = tables.persons, tables.tree.persons, tables.tree.families
    everyone, numbers = np.arange(len(table)), np.arange(len(families.wife))
    first, last = (
        _safe(table[part].fillna("").str.replace("/", " "), _LONGEST) for part in ("first", "last")
    )
    year = (
        np.floor(table["birth_year_from_age"].where(persons.birth == NOBODY))
        .astype("Int64")
        .astype("string[pyarrow]")
    )
    lines = _joined(
        "0 " + _pointers("I", everyone) + " INDI\n",
        "1 NAME " + (first + " /" + last + "/").str.lstrip() + "\n",
        _citation(tables, np.where(persons.first == NOBODY, persons.last, persons.first)),
        "1 SEX " + table["sex"].fillna("U") + "\n",
        _event(tables, dates, persons.birth, "BIRT", "CHR"),
        "1 BIRT\n2 DATE CAL " + year + "\n" + _citation(tables, persons.age),
        _event(tables, dates, persons.death, "DEAT", "BURI"),
        "1 REFN " + _safe(table["cluster_id"]) + "\n",
        "1 FAMC " + _pointers("F", persons.family) + "\n",
    )
    own = "1 FAMS " + _pointers("F", numbers) + "\n"
    return [
        (everyone, lines),
        *((side[side != NOBODY], own[side != NOBODY]) for side in (families.husband, families.wife)),
    ]


def _families(tables: Tables, dates: pd.Series) -> list[tuple[np.ndarray, pd.Series]]:
    persons, families = tables.tree.persons, tables.tree.families
    numbers, children = np.arange(len(families.wife)), np.argsort(persons.born, kind="stable")
    children = children[persons.family[children] != NOBODY]
    lines = _joined(
        "0 " + _pointers("F", numbers) + " FAM\n",
        "1 HUSB " + _pointers("I", families.husband) + "\n",
        "1 WIFE " + _pointers("I", families.wife) + "\n",
        _event(tables, dates, families.wedding, "MARR", "MARR"),
    )
    return [(numbers, lines), (persons.family[children], "1 CHIL " + _pointers("I", children) + "\n")]


def _event(tables: Tables, dates: pd.Series, mentions: np.ndarray, tag: str, ceremony: str) -> pd.Series:
    when = "2 DATE " + texts(dates, at(tables.registers.written["date"].codes, mentions)) + "\n"
    tags = texts([f"1 {tag}", f"1 {ceremony}"], at(tables.registers.baptised.astype(int), mentions))
    # Y says that the event took place, though it has no date.
    return tags + ("\n" + when).fillna(" Y\n") + _citation(tables, mentions)


def _citation(tables: Tables, mentions: np.ndarray) -> pd.Series:
    source = texts(
        [f"2 SOUR @{name.upper()}@\n3 PAGE " for name, _ in ROLES],
        at(tables.registers.mentions.role, mentions),
    )
    return source + _safe(record_ids(tables.registers, mentions)) + "\n"


def _dates(dates: Column) -> pd.Series:
    """Each value of a column of dates as a day, a month, a year or a range."""
    assert dates.dates is not None
    ends = (
        pd.DatetimeIndex(days.astype("datetime64[D]").astype("datetime64[s]"))
        for days in (dates.dates.earliest, dates.dates.latest)
    )
    (year, month, day), (last_year, last_month, last_day) = (
        (_digits(end.year), texts(_MONTHS, end.month.to_numpy() - 1), _digits(end.day)) for end in ends
    )
    first, last = day + " " + month + " " + year, last_day + " " + last_month + " " + last_year
    length = np.array([len(iso) for iso in dates.values])
    ranges = first.where(first == last, "BET " + first + " AND " + last)
    return ranges.mask(length == len("1861-03"), month + " " + year).mask(length == len("1861"), year)


def _digits(numbers: np.ndarray) -> pd.Series:
    return pd.Series(np.asarray(numbers), dtype="int64[pyarrow]").astype("string[pyarrow]")


def _safe(text: pd.Series, longest: int = 2 * _LONGEST) -> pd.Series:
    """Users' text, so that it can neither end its line nor pass for a pointer."""
    return text.str.replace(_BREAKS, " ", regex=True).str.slice(0, longest).str.replace("@", "@@")


def _pointers(letter: str, numbers: np.ndarray) -> pd.Series:
    return (f"@{letter}" + _digits(numbers + 1) + "@").mask(numbers == NOBODY)


def _joined(first: pd.Series, *optional: pd.Series) -> pd.Series:
    return sum((lines.fillna("") for lines in optional), first)
