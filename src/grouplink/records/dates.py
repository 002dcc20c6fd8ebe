"""Reading a column of dates, whose values together settle what one alone leaves open."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from grouplink.errors import InputError
from grouplink.files.text import where
from grouplink.records.date_text import DateOrder, iso_day, read_date
from grouplink.records.headers import meaning
from grouplink.records.text import MISSING_WORDS, distinct_values, is_missing, missing_set, sorted_column
from grouplink.records.types import FIRST_DAY, LAST_DAY, Column, Dates

log = logging.getLogger(__name__)

_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[-/., ]+(\d\d?)[-/., ]+\d{4}(?!\d)")
_NUMBER = re.compile(r"(-?[0-9]{1,8})(?:[.,]\d+)?")
_SERIAL_OF_1970 = 25_569
_HEAPED = 5  # times as common as chance


class AmbiguousDates(InputError):
    """A column's values do not show whether the day or the month comes first."""


def encode_dates(
    values: pd.Series,
    missing: Iterable[str] = MISSING_WORDS,
    order: DateOrder | None = None,
    report: bool = True,
) -> Column:
    """Encode a column of dates, and report those that cannot be read in full."""
    codes, texts = distinct_values(values, missing)
    texts = _spelt_out(texts)
    order = order or _find_order(values, codes, texts)
    readings = [read_date(text, order) if text else None for text in texts]

    filled = np.array([bool(text) for text in texts], bool)
    unread = filled & np.array([reading is None for reading in readings], bool)
    damaged = np.array([reading is not None and reading.damaged for reading in readings], bool)
    counts = np.bincount(codes, minlength=len(texts))
    failed = counts[unread].sum() if counts.sum() < 10 else counts[unread | damaged].sum()
    if 2 * failed > counts[filled].sum():
        rows = np.flatnonzero((unread | damaged)[codes])
        raise InputError(
            f"{where(values, rows)}: most of {values.name!r} cannot be read as dates, such as "
            f"{values.iloc[rows[0]][:40]!r}: write them like 1861-03-04 or 4 Mar 1861, with the year in full"
        )
    marked = ~filled[codes] & values.ne("").to_numpy(bool)
    for faulty, fate in ((unread[codes] | marked, "taken as missing"), (damaged[codes], "read in part")):
        if report and len(rows := np.flatnonzero(faulty)):
            example = values.iloc[rows[0]][:40]
            log.warning(f"{values.name}: {len(rows):,} {fate}, such as {example!r} ({where(values, rows)})")

    column = sorted_column(codes, [reading.iso if reading else "" for reading in readings])
    days = {reading.iso: reading[1:3] for reading in readings if reading}
    earliest, latest = np.array([days[value] for value in column.values], np.int32).reshape(-1, 2).T.copy()
    return _widened(Column(column.codes, column.values, Dates(earliest, latest)), str(values.name))


def _widened(column: Column, name: str) -> Column:
    """Where 1 January or the 1st of a month is far commoner than chance, it stands for any day of them."""
    assert column.dates is not None
    counts = np.bincount(column.codes + 1, minlength=len(column.values) + 1)[1:]
    is_day = column.dates.earliest == column.dates.latest
    days, latest = column.dates.earliest.astype("datetime64[D]"), column.dates.latest.copy()
    for unit, noun, length in (("Y", "year", 365), ("M", "month", 30)):
        periods = days.astype(f"datetime64[{unit}]")
        firsts = is_day & (periods == days)
        count = counts[firsts].sum()
        if firsts.sum() >= 5 and count >= max(10, _HEAPED * counts[is_day].sum() / length):
            log.info(f"{name}: {count:,} dates on the first day of a {noun} are taken as any day in it")
            latest[firsts] = (periods[firsts] + 1).astype("datetime64[D]").astype(np.int32) - 1
            is_day &= ~firsts
    return replace(column, dates=Dates(column.dates.earliest, latest))


def joined_date(
    year: pd.Series, month: pd.Series | None, day: pd.Series | None, missing: Iterable[str] = MISSING_WORDS
) -> pd.Series:
    """Year, month and day columns as one text for `encode_dates`, with 00 for an unknown month or day."""
    absent, joined = missing_set(missing), _whole(year)
    for part in (month, day):
        unknown = [] if part is None else [text for text in part.unique() if is_missing(text, absent)]
        joined = joined + "-" + ("00" if part is None else _whole(part).mask(part.isin(unknown), "00"))
    joined = joined.mask(year == "", "")
    joined.name = ", ".join(str(part.name) for part in (year, month, day) if part is not None)
    joined.attrs = (year if month is None else month).attrs
    return joined


def _whole(numbers: pd.Series) -> pd.Series:
    """pandas saves the whole numbers of a column with gaps as 1861.0."""
    return numbers.str.replace(r"[.,]0+$", "", regex=True)


def holds_dates(values: pd.Series) -> bool:
    """Whether a column that no role explains is clearly one of dates, not of years or other numbers."""
    distinct = values[values != ""].drop_duplicates().sort_values()
    sample = distinct.iloc[:: len(distinct) // 200 + 1].tolist()
    said = meaning(str(values.name))
    if not said.event and said.field != "date":
        sample = ["" if text.isdigit() else text for text in sample]
    readings = [read_date(text) for text in sample]
    return sum(reading is not None and len(reading.iso) == 10 for reading in readings) > 0.7 * len(sample)


def by_record(column: Column) -> Dates:
    """Each record's interval. The code of a missing value, -1, picks the span of all time."""
    assert column.dates is not None
    return Dates(
        np.append(column.dates.earliest, np.int32(FIRST_DAY))[column.codes],
        np.append(column.dates.latest, np.int32(LAST_DAY))[column.codes],
    )


def _spelt_out(texts: list[str]) -> list[str]:
    """Rewrite the bare numbers that are dates only where a column is full of them: one alone is a slip."""
    numbers = {k: match[1] for k, text in enumerate(texts) if (match := _NUMBER.fullmatch(text))}
    half, rewritten = sum(map(bool, texts)) / 2, {}
    if sum(len(number.lstrip("-")) == 5 for number in numbers.values()) > half:  # A spreadsheet's day counts
        rewritten = {k: iso_day(int(n) - _SERIAL_OF_1970) for k, n in numbers.items() if abs(int(n)) < 10**5}
    elif sum(len(number) >= 7 and number[-4:] >= "13" for number in numbers.values()) > half:  # 04031861
        rewritten = {k: f"{n[:-6]}/{n[-6:-4]}/{n[-4:]}" for k, n in numbers.items() if len(n) >= 7}
    return [rewritten.get(k, text) for k, text in enumerate(texts)]


def _find_order(values: pd.Series, codes: np.ndarray, texts: list[str]) -> DateOrder:
    day_first, month_first, either = [], [], []
    for k, text in enumerate(texts):
        if text[:4].isdigit() or not (match := _YEAR_LAST.search(text)):
            continue
        a, b = int(match[1]), int(match[2])
        if b <= 12 < a <= 31 or a == 0 < b <= 12:
            day_first.append(k)
        elif a <= 12 < b <= 31 or b == 0 < a <= 12:
            month_first.append(k)
        elif a != b and max(a, b) <= 12:
            either.append(k)
    # A few slips do not outvote a column.
    if len(month_first) > 4 * len(day_first):
        return "month_first"
    if len(day_first) > 4 * len(month_first) or not (either or month_first):
        return "day_first"
    rows = [int(np.argmax(codes == kind[0])) for kind in (day_first, month_first) if kind]
    rows = rows or [int(np.argmax(codes == either[0]))]
    raise AmbiguousDates(
        f"{where(values, rows)}: cannot tell whether {values.name!r} has the day or the month first "
        f"({', '.join(values.iloc[rows])}): set date_order to day_first or month_first "
        "in a config, which `grouplink init` writes"
    )
