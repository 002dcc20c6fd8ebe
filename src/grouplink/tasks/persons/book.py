"""One register's table: which column holds which field of which role."""

import logging
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from grouplink.errors import InputError, Option
from grouplink.files.text import require_column, source_of
from grouplink.records import names
from grouplink.records.ages import read_age, read_ages
from grouplink.records.couples import split_couples
from grouplink.records.dates import encode_dates, holds_dates, joined_date
from grouplink.records.headers import NAME_FIELDS, Meaning, meaning, meanings
from grouplink.records.prepare import Schema, checked_ids, record_ids
from grouplink.records.text import distinct_values, missing_set, normalise, sorted_column
from grouplink.records.types import MISSING, Column
from grouplink.tasks.persons.mentions import ROLES_BY_REGISTER

log = logging.getLogger(__name__)
# The events that date a record, the closest first. "" is a bare date.
EVENTS = {
    "births": ("birth", "baptism", ""),
    "marriages": ("marriage", ""),
    "deaths": ("death", "burial", ""),
}
_NEEDED: dict[str, list[tuple[str, ...]]] = {
    "births": [("child", "father", "mother", "parents")],
    "marriages": [("groom",), ("bride",)],
    "deaths": [("deceased",)],
}


_YEARS = (None, read_age("2"))  # what a number becomes beside a word that is no shorter unit


class Book:
    """`used` gathers the headers that have been read, each with what it was read as."""

    def __init__(
        self, register: str, frame: pd.DataFrame, schema: Schema, columns: Mapping[str, str]
    ) -> None:
        self.register, self.frame, self.schema = register, frame, schema
        self.principal, self.missing = ROLES_BY_REGISTER[register][0], missing_set(schema.missing)
        self.used: dict[str, str] = {}
        self._columns: dict[str, Column] = {}
        given = {role: header and require_column(frame, header) for role, header in columns.items()}
        own_id = given.pop("record_id", None)
        self.ids = (
            checked_ids(frame[own_id])
            if own_id
            else record_ids(frame, Schema({} if own_id is None else {"record_id": ""}))
        )
        said = {header: found for header, found in meanings(frame).items() if header not in given.values()}
        self.headers: dict[tuple[str, str, str], str] = {}
        self._said = [(header, _role(role)) for role, header in given.items()] + [*said.items()]
        for header, found in self._said:
            if not found.unknown:
                self.headers.setdefault((self._who(found), found.event, found.field), header)
        self._check()

    def _check(self) -> None:
        register, source = self.register, f"{source_of(self.frame)}, given as {self.register},"
        for roles in _NEEDED[register]:
            if not any(self.has_names(role) for role in roles):
                raise InputError(
                    f"{source} has no column for the {roles[0]}'s name: check that it is the right file, or "
                    "name the column with ",
                    Option("columns", {f"{register}.{roles[0]}_name": "HEADER"}, flag="column"),
                )
        if any(
            ("", event, field) in self.headers for event in EVENTS[register] for field in ("date", "year")
        ):
            return
        if dates := [header for header, cells in self.frame.items() if holds_dates(cells)]:
            raise InputError(
                f"{source} has dates in {dates[0]!r}, but none that are headed as those of {register}: check "
                "that it is the right file, and then add ",
                Option("columns", {f"{register}.date": dates[0]}, flag="column"),
                " or, if it has none, ",
                Option("columns", {f"{register}.date": ""}, flag="column"),
            )
        log.warning(f"{source} has no dates, so its records are linked by their names alone.")

    def _who(self, found: Meaning) -> str:
        if self.register == "marriages":
            return found.who.replace("husband", "groom").replace("wife", "bride")
        own = found.who == self.principal or (found.who == "child" and self.register == "deaths")
        return "" if own else found.who

    def cells(self, role: str, field: str, event: str = "") -> pd.Series | None:
        header = self.headers.get(("" if role == self.principal != "groom" else role, event, field))
        if not header:
            return None
        self.used.setdefault(header, "_".join(filter(None, (role, event, field))))
        return self.frame[header]

    def has_names(self, role: str) -> bool:
        who = "" if role == self.principal != "groom" else role
        return any(self.headers.get((who, "", field)) for field in NAME_FIELDS)

    def text(self, role: str, field: str, event: str = "") -> Column:
        """A field as it is written."""
        cells = self.cells(role, field, event)
        return self.blank if cells is None else self.column(str(cells.name))

    def column(self, header: str) -> Column:
        if header not in self._columns:
            self._columns[header] = sorted_column(*distinct_values(self.frame[header], self.missing))
        return self._columns[header]

    @cached_property
    def blank(self) -> Column:
        return Column(np.full(len(self.frame), MISSING, np.int32), [])

    def names(self, role: str) -> tuple[Column, Column]:
        """The forenames and the surname, without titles and remarks. A maiden name is preferred."""
        whole = self.text(role, "name")
        if role.endswith(("father", "mother")) and not self.has_names(role):
            couples = self.text(role[: -len("father")] + "parents", "name")
            parted = split_couples(couples.values, bool(self.text(self.principal, "last").values))
            whole = rewritten(couples, [parted[text][role.endswith("mother")] for text in couples.values])
        split = names.split_names(whole.values, self.missing)
        first, last = (rewritten(whole, [split[text][k] for text in whole.values]) for k in (0, 1))
        own = {field: self.text(role, field) for field in ("first", "maiden", "last")}
        own["patronymic"] = self.blank if own["last"].values else self.text(role, "patronymic")
        forenames, *surnames = (
            rewritten(column, [names.cleaned(text, self.missing) for text in column.values])
            for column in own.values()
        )
        return filled(forenames, first), filled(*surnames, last)

    def date(self, role: str, event: str) -> Column | None:
        """From one column, or from a year, a month and a day."""
        cells = self.cells(role, "date", event)
        if cells is None and (year := self.cells(role, "year", event)) is not None:
            cells = joined_date(
                year, self.cells(role, "month", event), self.cells(role, "day", event), self.missing
            )
        return None if cells is None else encode_dates(cells, self.missing, self.schema.date_order)

    def ages(self, role: str) -> tuple[np.ndarray, Column] | None:
        """[row, 2]: the fewest and the most days, or -1 twice; and the ages as they are written.

        Years, months and days may stand in columns of their own, whose headers name the unit.
        """
        who = "" if role == self.principal != "groom" else role
        units: dict[str, str] = {}
        for header, found in self._said:
            if (self._who(found), found.field) == (who, "age") and found.event in EVENTS[self.register]:
                words = normalise(header).split()
                units.setdefault(
                    next((word for word in words if read_age(f"2 {word}") not in _YEARS), ""), header
                )
        if not units or "" in units.values():
            return None
        parts = []
        for unit, header in sorted(
            units.items(), key=lambda own: read_age(f"1 {own[0]}") or (), reverse=True
        ):
            self.used[header] = f"{role}_age"
            cells = self.frame[header]
            bare = cells.str.isdecimal() & bool(unit or len(units) > 1)
            parts.append(cells.mask(bare, cells + f" {unit or 'years'}"))
        ages = sum((" " + part for part in parts[1:]), parts[0]).str.strip().rename(parts[0].name)
        ages.attrs = self.frame.attrs
        return read_ages(ages, self.missing), sorted_column(*distinct_values(ages, self.missing))


def _role(text: str) -> Meaning:
    found = meaning(text)
    if found.unknown or not found.field:
        raise InputError(
            f"{text!r} is no role: write who and what, as in deceased_last, groom_father_name or date"
        )
    return found


def rewritten(column: Column, texts: list[str]) -> Column:
    """The column with a new text for each of its values."""
    return sorted_column(column.codes, [*texts, ""])


def filled(*columns: Column) -> Column:
    """In each row, the first value that there is."""
    if len(given := [column for column in columns if column.values]) < 2:
        return (given or columns)[0]
    codes, offset = np.full(len(given[0].codes), MISSING), 0
    for column in given:
        codes = np.where((codes < 0) & (column.codes >= 0), column.codes + offset, codes)
        offset += len(column.values)
    return sorted_column(codes, [*(text for column in given for text in column.values), ""])
