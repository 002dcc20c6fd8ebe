"""From the tables of births, marriages and deaths to mentions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from grouplink.model.fields import find_swaps, unswapped, without_repeats
from grouplink.partitions import in_order_of
from grouplink.records import names
from grouplink.records.ages import YEAR
from grouplink.records.categories import read_sexes, read_status
from grouplink.records.dates import by_record
from grouplink.records.text import normalise
from grouplink.records.types import FIRST_DAY, LAST_DAY, MISSING, Column, Dates
from grouplink.tasks.persons.book import EVENTS, Book, filled, rewritten
from grouplink.tasks.persons.mentions import (
    EITHER,
    FEMALE,
    MALE,
    MARRIED,
    NOBODY,
    ROLES,
    ROLES_BY_REGISTER,
    SINGLE,
    UNSTATED,
    WIDOWED,
    Mentions,
    at,
)
from grouplink.tasks.persons.names import as_heard

_STATUSES = {"single": SINGLE, "married": MARRIED, "widowed": WIDOWED, "": UNSTATED}
_STATUS_LETTERS = {
    "s": "single",
    "b": "single",
    "m": "married",
    "c": "married",
    "w": "widowed",
    "v": "widowed",
}
_NOT_DEAD = {"no", "n", "false", "0", "alive", "living"}
_SEXES = {"father": MALE, "groom": MALE, "husband": MALE, "mother": FEMALE, "bride": FEMALE, "wife": FEMALE}
_RELATIVES = ("father", "mother", "spouse", "partner")
_VAGUEST = 20  # years: a date or an age that spans more, as "full age" does, is not used
_MISJUDGED = 0.04  # the share by which a stated age is commonly out
_BAPTISED_AFTER = 0.02  # years, as a rule


@dataclass(frozen=True)
class Registers:
    books: dict[str, Book]
    mentions: Mentions
    written: dict[str, Column]  # by mention, to show: first, last, date, age, address and occupation
    baptised: np.ndarray  # by mention: its date is that of a baptism or a burial


def read_registers(books: dict[str, Book], within: dict[str, str]) -> Registers:
    """`within` has each register's header for the parts, if links are to stay within them."""
    pieces, records = [], 0
    for book in books.values():
        pieces += _read(book, within.get(book.register), records)
        records += len(book.frame)
    numbers = {name: np.concatenate([own[name] for own, _ in pieces]) for name in pieces[0][0]}
    order = in_order_of(numbers["record"])
    numbers = {name: values[order] for name, values in numbers.items()}
    written = {
        name: _pooled([own[name] for _, own in pieces], order, name == "date") for name in pieces[0][1]
    }
    for relative in _RELATIVES:
        numbers[relative] = _on_record(numbers["record"], numbers["role"], numbers[relative])

    written |= _put_right(written["first"], written["last"], numbers.pop("typed_apart"))
    columns = {name: _each(written[name], normalise) for name in ("first", "address", "occupation")}

    columns |= {"last": _each(written["last"], names.masculine), "wedding": written.pop("wedding")}
    part = _each(written.pop("part"), normalise)
    numbers["part"] = np.where(
        part.codes < 0, len(part.values) + numbers["record"] * bool(within), part.codes
    )
    baptised = numbers.pop("baptised")
    mentions = Mentions(**numbers, columns=columns)
    heard = {name: _each(columns[name], as_heard) for name in ("first", "last")}
    return Registers(
        books, replace(mentions, sex=_sexes(mentions), columns=columns | heard), written, baptised
    )


def _put_right(first: Column, last: Column, typed_apart: np.ndarray) -> dict[str, Column]:
    """Names typed into each other's column are exchanged, and a surname leaves the forenames."""
    both = typed_apart & (first.codes >= 0) & (last.codes >= 0)
    plain = {"first": _each(_only(first, both), normalise), "last": _each(_only(last, both), normalise)}
    if swaps := find_swaps(plain):
        straight = unswapped(plain, swaps)["first"]
        was = pd.Index(plain["first"].values).get_indexer(straight.values)
        turned = both & (at(was, straight.codes) != plain["first"].codes)
        first, last = filled(_only(last, turned), first), filled(_only(first, turned), last)
    several = _only(first, _coded(first, lambda text: " " in text) > 0)
    trimmed = without_repeats({"first": several, "last": last}, [("first", "last")])["first"]
    return {"first": filled(trimmed, first), "last": last}


def _read(
    book: Book, within: str | None, first_record: int
) -> list[tuple[dict[str, np.ndarray], dict[str, Column]]]:
    """For each role, the fields of the records that name it."""
    size, register, roles = len(book.frame), book.register, ROLES_BY_REGISTER[book.register]
    date, ceremony = _event(book)
    days = by_record(date)
    time, leeway = _years(days.earliest, days.latest)
    shared = {
        "row": np.arange(size, dtype=np.int32),
        "record": first_record + _ranks(book),
        "baptised": ceremony,
    }
    shared |= {"time": time, "leeway": leeway.astype(np.float32)}
    shared["lag"] = (ceremony * book.schema.baptism_days * (register == "births")).astype(np.int32)
    part = book.blank if within is None else book.column(within)
    wedding = (
        date if register == "marriages" else book.date("", "marriage") or book.date("parents", "marriage")
    )
    named = {role: book.names(role) for role in roles}
    sexes = {role: np.full(size, _SEXES.get(role.rpartition("_")[2], EITHER), np.int8) for role in roles}
    if register != "marriages":
        sexes[roles[0]] = _stated_sex(book, named[roles[0]][0])
    for role in ("husband", "wife") if register == "deaths" else ():
        own = book.names(role)
        sexes["spouse"][(own[0].codes >= 0) | (own[1].codes >= 0)] = _SEXES[role]
        named["spouse"] = filled(named["spouse"][0], own[0]), filled(named["spouse"][1], own[1])
    if register != "marriages" and not named["father"][1].values:  # One surname serves the family.
        named["father"] = named["father"][0], _only(named[roles[0]][1], named["father"][0].codes >= 0)

    pieces = []
    for role in roles:
        first, last = named[role]
        principal, has_name = role in ("child", "deceased"), (first.codes >= 0) | (last.codes >= 0)
        born, spread, age = _birth(book, role, days)
        if role == "child":
            born, spread = time - _BAPTISED_AFTER * ceremony, leeway + _BAPTISED_AFTER
        numbers = shared | {"role": np.full(size, ROLES.index((register, role)), np.int8), "named": has_name}
        numbers |= {"sex": sexes[role], "born": born, "spread": spread.astype(np.float32)}
        numbers["typed_apart"] = np.full(size, book.cells(role, "first") is not None)
        numbers["status"] = _coded(book.text(role, "status"), _status)
        numbers["dead"] = _coded(book.text(role, "dead"), lambda text: normalise(text) not in _NOT_DEAD) > 0
        for relative, other in zip(_RELATIVES, _relatives(role), strict=True):
            numbers[relative] = np.full(
                size, ROLES.index((register, other)) if other in roles else NOBODY, np.int8
            )
        texts = {
            "first": first,
            "last": last,
            "date": date,
            "age": age,
            "part": part,
            "address": _address(book, role),
        }
        texts["occupation"] = book.text(role, "occupation")
        if (register, role) == ("births", "father"):  # A newborn has no trade.
            texts["occupation"] = filled(texts["occupation"], book.text("", "occupation"))
        texts["wedding"] = (
            wedding if wedding and role in ("groom", "father") and register != "deaths" else book.blank
        )
        rows = np.flatnonzero(has_name | principal)
        pieces.append(
            (
                {k: v[rows] for k, v in numbers.items()},
                {k: replace(c, codes=c.codes[rows]) for k, c in texts.items()},
            )
        )
    return pieces


def _relatives(role: str) -> tuple[str, str, str, str]:
    """The roles of someone's father, mother, spouse and partner."""
    if role in ("groom", "bride"):
        return (
            f"{role}_father",
            f"{role}_mother",
            f"{role}_former_spouse",
            {"groom": "bride", "bride": "groom"}[role],
        )
    if role in ("child", "deceased"):
        return "father", "mother", "spouse", ""
    other = role.replace("father", "mother") if role.endswith("father") else role.replace("mother", "father")
    return "", "", "", other if other != role else ""


def _on_record(record: np.ndarray, role: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The mention in the wanted role on each mention's record. The mentions are in order of both."""
    keys, sought = record.astype(np.int64) * len(ROLES) + role, record.astype(np.int64) * len(ROLES) + wanted
    place = np.searchsorted(keys, sought).clip(0, len(keys) - 1)
    return np.where((wanted != NOBODY) & (keys[place] == sought), place, NOBODY).astype(np.int32)


def _ranks(book: Book) -> np.ndarray:
    """Each row's place by its id, or by its content where the ids only number the rows."""
    frame = book.frame
    if book.ids.equals(pd.Index(np.arange(1, len(frame) + 1).astype(str), book.ids.dtype)):
        read = [
            header
            for (*_, field), header in book.headers.items()
            if header and field not in ("id", "paperwork")
        ]
        order = np.argsort(pd.util.hash_pandas_object(frame[read], index=False).to_numpy(), kind="stable")
    else:
        order = book.ids.argsort()
    return np.argsort(order).astype(np.int32)


def _event(book: Book) -> tuple[Column, np.ndarray]:
    """Each record's closest date, and whether it is that of the ceremony: a baptism or a burial."""
    dates = {event: date for event in EVENTS[book.register] if (date := book.date("", event))}
    size = len(book.frame)
    choice = np.argmax([*(date.codes >= 0 for date in dates.values()), np.ones(size, bool)], axis=0)
    ceremony = np.array([*(event in ("baptism", "burial") for event in dates), False])[choice]
    return _pooled([*dates.values(), book.blank], choice * size + np.arange(size), dated=True), ceremony


def _years(earliest: np.ndarray, latest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each span of days, and half its length."""
    half = (latest.astype(float) - earliest) / 2 / YEAR
    known = (half < _VAGUEST / 2) & (earliest > FIRST_DAY / 2) & (latest < LAST_DAY / 2)
    return np.where(known, earliest / YEAR + half, np.nan), np.where(known, half, 0)


def _birth(book: Book, role: str, days: Dates) -> tuple[np.ndarray, np.ndarray, Column]:
    """The time of birth that a date or an age gives, how far out it may be, and the age as it is written."""
    born, spread = np.full((2, len(book.frame)), np.nan)
    if role == "child":
        return born, spread, book.blank
    written = book.blank
    if stated := book.ages(role):
        ages, written = stated
        born, spread = _years(days.earliest - ages[:, 1], days.latest - ages[:, 0])
        born[ages[:, 0] < 0] = np.nan
    if date := book.date(role, "birth"):
        given = _years(by_record(date).earliest, by_record(date).latest)
        born, spread = np.where(np.isnan(given[0]), [born, spread], given)
    # A date of birth on a later record was often worked out from an age, so it is trusted no further.
    age = np.nan_to_num(_years(days.earliest, days.latest)[0] - born, nan=30).clip(0)
    return born, spread + _MISJUDGED * age + _BAPTISED_AFTER, written


def _address(book: Book, role: str) -> Column:
    """One's own; or else the record's, or that of whoever one lives with."""
    if role not in ("child", "deceased", "groom", "bride") and book.register != "births":
        return book.text(role, "address")
    others = ("", "father", "mother", "spouse", "parents") if book.register != "marriages" else ("",)
    own = [book.text(who, field) for who in (role, *others) for field in ("address", "place")]
    places = (
        book.text("", "place", event) for event in EVENTS[book.register] if book.register != "marriages"
    )
    return filled(*own, *places)


def _stated_sex(book: Book, forenames: Column) -> np.ndarray:
    if (cells := book.cells(book.principal, "sex")) is None:
        return np.full(len(book.frame), EITHER, np.int8)
    sexes = read_sexes(
        cells, pd.Series(np.array([*forenames.values, ""], object)[forenames.codes], cells.index)
    )
    return np.select(
        [sexes.eq("m").to_numpy(bool), sexes.eq("f").to_numpy(bool)], [MALE, FEMALE], EITHER
    ).astype(np.int8)


def _sexes(mentions: Mentions) -> np.ndarray:
    """Where no sex is given: the opposite of the spouse's, or that of nearly all who bear the forename."""
    sex, first = mentions.sex.copy(), mentions.columns["first"]
    wed = np.flatnonzero(mentions.spouse != NOBODY)
    other = np.full(len(sex), NOBODY)
    other[wed], other[mentions.spouse[wed]] = mentions.spouse[wed], wed

    def opposites() -> None:
        theirs = at(sex, other, EITHER)
        sex[:] = np.where((sex == EITHER) & (theirs != EITHER), MALE + FEMALE - theirs, sex)

    opposites()
    word = _each(first, lambda name: name.split()[0])
    men, women = (
        np.bincount(word.codes[sex == own] + 1, minlength=len(word.values) + 1)[1:] for own in (MALE, FEMALE)
    )
    listed = np.array([names.sex_of(name) for name in word.values], "U1")
    men, women = men + 2 * (listed == "m"), women + 2 * (listed == "f")
    usual = np.append(np.select([men > 10 * women + 1, women > 10 * men + 1], [MALE, FEMALE], EITHER), EITHER)
    guess = usual[word.codes]
    sex[:] = np.where((sex == EITHER) & ((guess != at(guess, other)) | (other == NOBODY)), guess, sex)
    opposites()
    return sex


def _status(text: str) -> int:
    return _STATUSES[_STATUS_LETTERS.get(normalise(text)) or read_status(text)]


def _coded(column: Column, read: Callable[[str], int]) -> np.ndarray:
    return np.array([*map(read, column.values), 0], np.int8)[column.codes]


def _each(column: Column, read: Callable[[str], str]) -> Column:
    return rewritten(column, [read(text) for text in column.values])


def _only(column: Column, rows: np.ndarray) -> Column:
    return replace(column, codes=np.where(rows, column.codes, MISSING))


def _pooled(columns: list[Column], order: np.ndarray, dated: bool = False) -> Column:
    """Columns end to end, in a new order."""
    lists = {id(column.values): column.values for column in columns}  # Many roles share a record's date.
    values = pd.Index(sorted(set().union(*lists.values())))
    found = {key: values.get_indexer(texts) for key, texts in lists.items()}
    places = [found[id(column.values)] for column in columns]
    codes = np.concatenate(
        [np.append(own, MISSING).astype(np.int32)[c.codes] for own, c in zip(places, columns, strict=True)]
    )
    dates = None
    if dated or any(column.dates for column in columns):
        dates = Dates(*np.zeros((2, len(values)), np.int32))
        for own, column in zip(places, columns, strict=True):
            if column.dates:
                dates.earliest[own], dates.latest[own] = column.dates.earliest, column.dates.latest
    return Column(codes[order], values.tolist(), dates)
