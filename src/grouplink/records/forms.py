"""Names, dates and codes, brought into a form that all the files can supply."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.records import contents, names
from grouplink.records.categories import read_sexes
from grouplink.records.dates import encode_dates, joined_date
from grouplink.records.headers import Meaning
from grouplink.records.prepare import Schema
from grouplink.records.types import Column

_NOT_PART = {"phone": r"^[0\D]+|\D", "postcode": r"^0+|\s"}  # A spreadsheet drops leading zeros.


class Cells(NamedTuple):
    """One file's text for a shared column."""

    values: pd.Series
    headers: tuple[str, ...]  # those that it is read from
    how: str = ""  # for the user, where the headers do not say it all
    dates: bool = False  # in ISO form


Fields = dict[str, Cells]
Said = dict[Meaning, Cells]


def whole_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with 1861 for 1861.0, which is how many programs save a column that has blanks."""
    frame = frame.copy(deep=False)
    for header, cells in frame.items():
        head = cells.iloc[:: len(cells) // 1000 + 1]
        if (is_whole := head.str.fullmatch(r"-?\d+\.0")).any() and not head[~is_whole].str.contains(
            r"\d"
        ).any():
            frame[header] = cells.str.removesuffix(".0")
    return frame


def in_one_form(files: Mapping[str, tuple[Schema, Said]]) -> dict[str, Fields]:
    """Each file's understood columns, by the key of their meaning."""
    said = {name: dict(own) for name, (_, own) in files.items()}
    schemas = {name: schema for name, (schema, _) in files.items()}
    everything = sorted({meant for own in said.values() for meant in own})
    for who in dict.fromkeys(meant.who for meant in everything):
        _match_names(list(said.values()), who)
    for who, event in dict.fromkeys(meant[:2] for meant in everything):
        _match_dates(said, schemas, who, event)
    for own in said.values():
        for meant, cells in own.items():
            if meant.field == "sex":
                forenames = own.get(Meaning(meant.who, "", "first"))
                own[meant] = cells._replace(values=read_sexes(cells.values, forenames and forenames.values))
            elif meant.field in _NOT_PART and contents.holds_numbers(cells.values):
                bare = cells.values.str.replace(_NOT_PART[meant.field], "", regex=True)
                own[meant] = cells._replace(values=bare.where(bare.str.contains(r"\d"), cells.values))
    return {name: {_name(meant): cells for meant, cells in own.items()} for name, own in said.items()}


def _name(meant: Meaning) -> str:
    return meant.key + "_name" * (meant.field in ("first", "middle", "last", "maiden"))


def _match_names(files: list[Said], who: str) -> None:
    """Split people's whole names, and split forenames too if another file has a middle name."""
    whole, first, middle, last = (Meaning(who, "", part) for part in ("name", "first", "middle", "last"))
    wholes = [own[whole].values for own in files if whole in own and first not in own and last not in own]
    of_people = len(wholes) > 1 and all(contents.share(cells, _is_persons_name) > 0.5 for cells in wholes)
    if of_people or any(whole not in own and (first in own or last in own) for own in files):
        for own in files:
            if whole in own and (first not in own or last not in own):
                cells = own.pop(whole)
                codes, distinct = pd.factorize(cells.values)
                split = names.split_names(distinct.tolist())
                for k, (part, how) in enumerate(((first, "the forenames"), (last, "the surname"))):
                    values = _taken([split[name][k] for name in distinct.tolist()], codes)
                    own.setdefault(part, Cells(values, cells.headers, f"{how} of {cells.headers[0]}"))
    if any(middle in own for own in files):
        for own in files:
            if first in own and middle not in own and (cells := own[first]).values.str.contains(" ").any():
                own[first] = cells._replace(values=cells.values.str.replace(r" .*", "", regex=True))
                rest = cells.values.str.replace(r"^\S* *", "", regex=True)
                own[middle] = Cells(rest, cells.headers, f"the further forenames of {cells.headers[0]}")


def _is_persons_name(name: str) -> bool:
    return 1 < len(name.split()) < 5 and names.has_forename(name)


def _match_dates(files: dict[str, Said], schemas: Mapping[str, Schema], who: str, event: str) -> None:
    """Whole dates where at least two files have them and none has an age instead; else years."""
    date, year, month, day = (Meaning(who, event, part) for part in ("date", "year", "month", "day"))
    aged = event == "birth" and not who and any(_has_only_age(own) for own in files.values())
    for own in files.values():
        if date not in own and year in own and month in own:
            parts = [own.pop(part, None) for part in (year, month, day)]
            headers = tuple(header for part in parts if part for header in part.headers)
            own[date] = Cells(joined_date(*(part and part.values for part in parts)), headers)  # type: ignore[arg-type]
    if sum(date in own or year in own for own in files.values()) + aged < 2 and not _has_ages(files):
        return
    whole = sum(date in own for own in files.values()) > 1 and not aged
    for name, own in files.items():
        if whole and (cells := own.pop(date, None) or own.pop(year, None)):
            own[date] = dated(cells.values, cells.headers, schemas[name])
        elif year not in own and date in own:
            cells = own.pop(date)
            years = dated(cells.values, cells.headers, schemas[name]).values.str.slice(0, 4)
            own[year] = Cells(years, cells.headers, f"the year of {' + '.join(cells.headers)}")
        if event == "birth" and not who and not aged and (date in own or year in own):
            own.pop(Meaning(field="age"), None)  # It says nothing more.


def _has_ages(files: Mapping[str, Said]) -> bool:
    return any(_has_only_age(own) for own in files.values())


def _has_only_age(own: Said) -> bool:
    return Meaning(field="age") in own and not {Meaning("", "birth", part) for part in ("date", "year")} & {
        *own
    }


def dated(values: pd.Series, headers: tuple[str, ...], schema: Schema) -> Cells:
    """Dates are read file by file, since one may put the day first and another the month."""
    return Cells(texts(encode_dates(values, schema.missing, schema.date_order)), headers, dates=True)


def texts(column: Column) -> pd.Series:
    return _taken([*column.values, ""], column.codes)


def joined(parts: list[pd.Series]) -> pd.Series:
    return reduce(lambda text, part: (text + " " + part).str.strip(), parts)


def _taken(values: list[str], codes: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(values, "string[pyarrow]").take(codes))
