"""Which columns of a list of people or things say who or what a record is."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grouplink.model.fields import content_hash
from grouplink.model.frequencies import chance_of_agreeing
from grouplink.model.task import BIRTH, EMAIL, FORENAME, KIN, NAME, PAPERWORK, PLACE, SEX, SURNAME, WORD
from grouplink.records import contents, headers
from grouplink.records.names import has_forename
from grouplink.records.types import Column, Records

_OWN = ("", "child", "deceased")  # whom a column may be about, for it to be about the record's own person
_BY_FIELD = {
    "first": FORENAME,
    "middle": FORENAME,
    "last": SURNAME,
    "maiden": SURNAME,
    "name": NAME,
    "sex": SEX,
    "email": EMAIL,
}
_ONCE_IN_A_LIFE = ("birth", "baptism", "death", "burial", "marriage")
_PLACES = ("address", "place", "district", "postcode", "phone")
_THINGS = (
    "product",
    "item",
    "article",
    "company",
    "business",
    "firm",
    "organisation",
    "organization",
    "shop",
)
_LIFETIMES = 12 * 365  # Dates spread more widely than this could be those of births.
_SAMPLE = 2000


def meanings(records: Records, names: Sequence[str]) -> dict[str, str]:
    """By the headers, and where they are not understood, by the values."""
    columns = {name: records.columns[name] for name in names}
    sample = pd.DataFrame({name: _sample(column) for name, column in columns.items()})
    said = headers.meanings(sample)
    found = {name: _by_header(said[name], sample[name]) for name in names}
    own = {name: meaning for name, meaning in said.items() if meaning.who in _OWN}
    found |= dict.fromkeys(_birth_columns(own, columns), BIRTH)

    if not {FORENAME, SURNAME, NAME} & {*found.values()}:
        # Such as "company name", or a paper's title. Beside a person's name they are circumstances.
        labels = [
            name
            for name, meaning in own.items()
            if (meaning.field in ("name", "title") or name.lower() in _THINGS) and not found[name]
        ]
        labels = sorted(labels, key=lambda name: -len(columns[name].values))
        found |= dict.fromkeys(labels[:1], NAME)
    if not {FORENAME, NAME} & {*found.values()}:
        words = [
            name
            for name in own
            if not (own[name].field or found[name]) and contents.holds_words(sample[name])
        ]
        found |= {name: _by_values(sample[name]) for name in words}
    whole = [sample[name] for name in names if found[name] == NAME]
    if whole and not {FORENAME, SURNAME, BIRTH} & {*found.values()} and _by_values(whole[0]) == WORD:
        found |= {name: PLACE for name, meaning in own.items() if meaning.field in _PLACES}
    return found


def _is_of_the_entry(name: str, columns: dict[str, Column]) -> bool:
    """Whether rows that agree on all their words mostly differ in this date, as one patient's visits do."""
    words = [
        column
        for column in columns.values()
        if not column.dates and not any(map(str.isdigit, "".join(column.values[:20])))
    ]
    if (
        not words
        or math.prod(chance_of_agreeing(column.codes) for column in words) * len(columns[name].codes) > 1
    ):
        return False
    rows = pd.DataFrame({"words": content_hash(words), "date": columns[name].codes}).query("date >= 0")
    repeats = rows["words"].duplicated().sum()
    return bool(repeats >= max(5, len(rows) / 20) and rows.duplicated().sum() < repeats / 2)


def _sample(column: Column) -> list[str]:
    codes = np.sort(column.codes)[:: len(column.codes) // _SAMPLE + 1]
    return [column.values[code] if code >= 0 else "" for code in codes.tolist()]


def _by_header(said: headers.Meaning, values: pd.Series) -> str:
    if said.field in ("paperwork", "id") or said.event == "registration":
        return PAPERWORK
    if said.who not in _OWN and said.field in headers.NAME_FIELDS:
        return KIN
    if said.who not in _OWN or (said.unknown and not said.who):
        return ""
    if said.field == "title" and values.str.len().mean() < 5:  # Mr or Ms
        return SEX
    return _BY_FIELD.get(said.field, "")


def _by_values(values: pd.Series) -> str:
    if contents.share(values, lambda text: has_forename(text.split()[0])) < 0.5:
        return WORD
    return NAME if contents.share(values, re.compile(" ").search) > 0.8 else FORENAME


def _birth_columns(said: dict[str, headers.Meaning], columns: dict[str, Column]) -> list[str]:
    """Those that date the first event of a life that the table has, or else the likeliest other date."""
    ages = [name for name, meaning in said.items() if meaning.field == "age"]
    for event in _ONCE_IN_A_LIFE:
        dates = [
            name
            for name, meaning in said.items()
            if meaning.event == event and meaning.field in headers.DATE_FIELDS
        ]
        if dates or ages:
            return dates or ages
    spreads = {
        name: np.quantile(column.dates.latest[column.codes[column.codes >= 0]], [0.1, 0.9])
        for name, column in columns.items()
        if name in said and said[name].unknown and not said[name].event and column.dates and column.values
    }
    wide = [name for name, (early, late) in spreads.items() if late - early > _LIFETIMES]
    wide = [name for name in wide if not _is_of_the_entry(name, columns)]
    return sorted(wide, key=lambda name: spreads[name][0])[:1]
