"""A register's usual attributes, from whatever columns its maker chose to put them in."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from grouplink.records import contents, names, roles
from grouplink.records.ages import read_age, read_ages
from grouplink.records.categories import read_sexes
from grouplink.records.couples import in_order, split_couples
from grouplink.records.date_text import DateOrder, iso_day
from grouplink.records.dates import by_record, encode_dates, joined_date
from grouplink.records.headers import meaning
from grouplink.records.text import distinct_values, encode, missing_set, normalise, sorted_column
from grouplink.records.types import FIRST_DAY, Column
from grouplink.records.vocabulary import words

_OTHER_EVENT = {"birth": "baptism", "baptism": "birth"}
_PARENTS = ("father", "mother")


class Register:
    """`sources` has the headers behind each attribute that the table can supply, and `column` encodes one."""

    def __init__(
        self, frame: pd.DataFrame, found: Mapping[str, str], missing: Iterable[str], order: DateOrder | None
    ) -> None:
        self.frame, self.found, self.missing, self.order = frame, found, missing_set(missing), order
        self._columns: dict[str, Column] = {}
        self._split: dict[str, list[Column]] = {}  # a parent's forenames and surname
        self._surname_apart = bool(self._has("father_last", "child_last"))
        wanted = ("birth_date", "baptism_date", *roles.OF_THE_FAMILY, *roles.SHOWN)
        self._made_from = {role: parts for role in wanted if (parts := self._parts(role))}
        self.sources = {role: tuple(found[part] for part in parts) for role, parts in self._made_from.items()}

    def column(self, role: str) -> Column:
        if role not in self._columns:
            self._columns[role] = self._encoded(role)
        return self._columns[role]

    def _has(self, *wanted: str) -> list[str]:
        return [role for role in wanted if role in self.found]

    def _cells(self, role: str) -> pd.Series:
        return self.frame[self.found[role]]

    def _parts(self, role: str) -> list[str]:
        """The roles of the columns that an attribute is read from."""
        who, _, part = role.partition("_")
        if role in roles.DATES:
            return self._date_parts(who)
        if role in roles.PATRONYMICS:  # Where there is no surname, the patronymic has taken its place.
            return [] if self._parts(f"{who}_last") == [role] else self._has(role)
        if role not in roles.NAMES or role in self.found:
            return self._has(role)
        whole = self._has(f"{who}_name", "parents")[:1]
        if part == "first":
            return whole or (self._has("child_patronymic") if who == "father" else [])
        shared = self._has("child_last") if who == "father" else []
        if whole and (who == "mother" or contents.holds_whole_names(self._sampled_names(who))):
            return whole + shared
        if not shared and who == "father" and self._child_has_surname and self._parts("father_first"):
            return ["child_first"]
        if not shared and whole and f"{who}_patronymic" not in self.found:
            return whole
        return shared or self._has(f"{who}_patronymic")

    def _date_parts(self, event: str, borrowing: bool = True) -> list[str]:
        date, year = f"{event}_date", f"{event}_year"
        parts = self._has(date) or self._has(*roles.DATE_PARTS[date][1:])
        if parts == [date] and not contents.lacks_years(self._cells(date)):
            return parts
        if year in self.found:
            return [*parts, year] if parts == [date] else [year, *parts]
        if not borrowing or event not in _OTHER_EVENT:
            return self._has(date) * borrowing
        others = self._date_parts(_OTHER_EVENT[event], borrowing=False)
        if parts and others:
            return parts + others
        if parts or event != "birth" or not others:
            return self._has(date)
        if "child_first" in self.found and contents.share(self._cells("child_first"), _birth_in) > 0.2:
            return ["child_first"]
        return self._has("child_age")

    def _encoded(self, role: str) -> Column:
        parts = self._made_from[role]
        if role in roles.DATES:
            return encode_dates(self._date(role, parts), self.missing, self.order)
        if role == "sex":
            forenames = self._cells("child_first") if "child_first" in self.found else None
            return encode(read_sexes(self._cells(role), forenames), self.missing)
        if role == "child_first":
            return self._child(last=False)
        if role not in (*roles.NAMES, *roles.PATRONYMICS):
            return encode(self._cells(role), self.missing)
        column = self._name(role, parts[0])
        if parts[1:]:  # A father who is given no surname has his child's.
            column = _filled(column, self._name(role, parts[1]))
        if role == "mother_last" and parts[0] in ("mother_name", "parents") and "father_last" in self.sources:
            column = _without_married_names(column, self.column("father_last"))
        return column

    @cached_property
    def _child_has_surname(self) -> bool:
        cells = contents.sample(self._cells("child_first")) if "child_first" in self.found else []
        return names.have_surnames([_without_birth(cell) for cell in cells])

    def _child(self, last: bool) -> Column:
        codes, texts = distinct_values(self._cells("child_first"), self.missing)
        texts = [_without_birth(text) for text in texts]
        split = names.split_names(texts, self.missing)
        if last:
            return sorted_column(codes, [names.masculine(split[text][1]) for text in texts])
        parted = [
            split[text][0] if self._child_has_surname or "," in text else " ".join(split[text])
            for text in texts
        ]
        return sorted_column(codes, list(map(normalise, parted)))

    def _name(self, role: str, source: str) -> Column:
        who, _, part = role.partition("_")
        if source == "child_first":
            return self._child(last=True)
        if source.endswith("_name") or source == "parents":
            if who not in self._split:
                codes, texts = distinct_values(self._couples[_PARENTS.index(who)], self.missing)
                split = names.split_names(texts, self.missing)
                if who == "father" and self._surname_apart and not names.have_surnames(texts):
                    split = {text: (" ".join(parts), "") for text, parts in split.items()}
                self._split[who] = [
                    sorted_column(codes, [normalise(split[t][k]) for t in texts]) for k in (0, 1)
                ]
            return self._split[who][part == "last"]
        form: Callable[[str], str] = names.masculine if source == "child_last" else str
        form = names.from_patronymic if source.endswith("patronymic") else form
        codes, texts = distinct_values(self._cells(source), self.missing)
        return sorted_column(codes, [normalise(form(names.cleaned(text, self.missing))) for text in texts])

    def _sampled_names(self, who: str) -> pd.Series:
        if f"{who}_name" in self.found:
            return self._cells(f"{who}_name")
        couples = contents.sample(self._cells("parents"))
        return pd.Series(
            [his for his, _ in split_couples(couples, self._surname_apart).values()], dtype="string"
        )

    @cached_property
    def _couples(self) -> list[pd.Series]:
        """The father's whole name and the mother's, where the table has them."""
        own = [self._cells(role) if role in self.found else None for role in ("father_name", "mother_name")]
        if "parents" in self.found:
            cells = self._cells("parents")
            parted = split_couples(
                [text for text in cells.unique() if names.cleaned(text, self.missing)], self._surname_apart
            )
            sides = [cells.map({text: pair[k] for text, pair in parted.items()}).fillna("") for k in (0, 1)]
            return [side if given is None else given for given, side in zip(own, sides, strict=True)]
        his, hers = own
        if his is not None and hers is not None and meaning(str(his.name)).who == "parents":
            # A mother who stands alone is written in the first column.
            order = cache(partial(in_order, any_order=not contents.sex_of_names(his)))
            ordered = list(zip(*map(order, his, hers), strict=True))
            return [
                pd.Series(side, his.index, name=given.name)
                for side, given in zip(ordered, (his, hers), strict=True)
            ]
        return own

    def _date(self, role: str, parts: list[str]) -> pd.Series:
        event, values = role.partition("_")[0], self._cells(parts[0])
        if f"{event}_year" in parts:
            return self._with_years(event, self._cells(f"{event}_year"))
        if parts[1:]:
            return self._in_year_of_other(event)
        if parts == ["child_first"]:
            values = _named_like(values, values.map({text: _birth_in(text) for text in values.unique()}))
        if role != "birth_date" or "baptism_date" not in self.sources:
            return values
        if parts == ["child_age"]:
            return self._born(values, read_ages(values, self.missing), "")
        codes, texts = pd.factorize(values)
        ages = [None if re.search(r"\d{4}|^[\W\d]*$", text) else read_age(text) for text in texts]
        if not any(ages):
            return values
        return self._born(values, np.array([age or (-1, -1) for age in ages])[codes], values)

    def _with_years(self, event: str, years: pd.Series) -> pd.Series:
        if f"{event}_date" in self.found:
            days = self._cells(f"{event}_date")
            dated = days.str.contains(r"\d{4}")
            return _named_like(days, days.where(dated, (days + " " + years).str.strip()))
        month, day = (
            self._cells(f"{event}_{p}") if f"{event}_{p}" in self.found else None for p in ("month", "day")
        )
        return joined_date(years, month, day, self.missing)

    def _in_year_of_other(self, event: str) -> pd.Series:
        """A birth without a year has its baptism's, or the year before if it would otherwise come later."""
        other = by_record(self.column(f"{_OTHER_EVENT[event]}_date"))
        known = other.earliest != FIRST_DAY
        years = (
            np.where(known, other.earliest, 0).astype("datetime64[D]").astype("datetime64[Y]").astype(int)
            + 1970
        )

        def dates_in(years: np.ndarray) -> pd.Series:
            texts = pd.Series(np.where(known, years.astype(str), ""), self.frame.index, "string", name="year")
            return self._with_years(event, texts)

        own = by_record(encode_dates(dates_in(years), self.missing, self.order, report=False))
        if event == "birth":
            return dates_in(years - (own.earliest > other.latest))
        return dates_in(years + (own.latest < other.earliest))

    def _born(self, values: pd.Series, ages: np.ndarray, otherwise: pd.Series | str) -> pd.Series:
        """The dates of birth that follow from ages at baptism."""
        baptised, aged = by_record(self.column("baptism_date")), ages[:, 0] >= 0
        dates = pd.Series(otherwise, values.index, object).to_numpy(object, copy=True)
        dates[aged] = ""
        rows = np.flatnonzero(aged & (baptised.earliest != FIRST_DAY))
        spans = zip(
            (baptised.earliest - ages[:, 1])[rows].tolist(),
            (baptised.latest - ages[:, 0])[rows].tolist(),
            strict=True,
        )
        dates[rows] = [
            iso_day(first) if first == last else f"{iso_day(first)}/{iso_day(last)}" for first, last in spans
        ]
        return _named_like(values, pd.Series(dates, values.index))


def _named_like(source: pd.Series, values: pd.Series) -> pd.Series:
    values.name, values.attrs = source.name, source.attrs
    return values


@cache
def _born_mark() -> re.Pattern[str]:
    return re.compile(
        rf"[ ,;(]+(?:{'|'.join(map(re.escape, words('dates', 'born')))})\b[.: ]+(?=.*\d)|\s*\*(?= ?\d)"
    )


def _birth_in(child: str) -> str:
    """The date or the age in "Maria, b. 7 Sep 1774" or "John, 3 months old"."""
    _, *dates = _born_mark().split(child, maxsplit=1)
    age = child.partition(",")[2].strip()
    return dates[0].strip(" ()") if dates else age if not age.isdigit() and read_age(age) else ""


def _without_birth(child: str) -> str:
    if " " not in child or not _birth_in(child):
        return child
    return _born_mark().split(child, maxsplit=1)[0].partition(",")[0]


def _filled(column: Column, other: Column) -> Column:
    codes = np.where(column.codes >= 0, column.codes + len(other.values), other.codes)
    return _used(codes, [*other.values, *column.values])


def _without_married_names(hers: Column, his: Column) -> Column:
    """Where wives bear their husbands' surnames, the same name twice is no more evidence than once."""
    position = {name: k for k, name in enumerate(his.values)}
    same = (np.array([position.get(name, -2) for name in hers.values] + [-2])[hers.codes]) == his.codes
    if 2 * same.sum() <= np.count_nonzero((hers.codes >= 0) & (his.codes >= 0)):
        return hers
    return _used(np.where(same, -1, hers.codes), hers.values)


def _used(codes: np.ndarray, values: list[str]) -> Column:
    used, inverse = np.unique(codes, return_inverse=True)
    return sorted_column(inverse, [values[code] if code >= 0 else "" for code in used])
