"""Reading one date, as registers and their transcribers write it."""

import re
from calendar import monthrange
from collections import defaultdict
from datetime import date
from typing import Literal, NamedTuple

from grouplink.records.text import normalise
from grouplink.records.vocabulary import entries, listed, words

DateOrder = Literal["day_first", "month_first"]

_EPOCH = date(1970, 1, 1).toordinal()
YEARS = range(100, 2200)
# "About" widens a day, a month or a year by this many days on each side.
_ABOUT_DAYS = {10: 15, 7: 61, 4: 365}
_BEFORE_DAYS = 3652

_ROMAN_MONTHS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_ABOUT, _BEFORE, _AFTER, _FILLERS = (
    set(map(normalise, words("dates", kind))) for kind in ("about", "before", "after", "filler")
)


def _months() -> dict[str, int]:
    """Each month's names, and their beginnings: those that fit two months count only if they are English."""
    english = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
    names = {
        normalise(name): month
        for language in entries("months")
        for month, spellings in enumerate(language, 1)
        for name in listed(spellings)
    }
    fitting = defaultdict(set)
    for name, month in names.items():
        for length in range(3, len(name)):
            fitting[name[:length]].add(month)
    short = {start: min(months) for start, months in fitting.items() if len(months) == 1}
    found = short | names | {name: k for own in (english, _ROMAN_MONTHS) for k, name in enumerate(own, 1)}
    return {name: month for name, month in found.items() if name not in _ABOUT | _BEFORE | _AFTER | _FILLERS}


MONTHS = _months()

_TIME = re.compile(r"[t ]\s*\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|[+-]\d\d:?(\d\d)?)?$")
_RANGE = re.compile(r"(?:bet\w*\.? |from )?(.*\d{4}.*?)(?: and | to |\s*[-–/]\s*)(.*\d{4}.*)")
_ISO_RANGE = re.compile(r"(\d{4}-\d\d-\d\d)(?: to |\s*[-–/]\s*)(\d{4}-\d\d-\d\d)")
_REMARK = re.compile(r"([^(]{0,40}\d{4}[^(]{0,20}?) *\([^()]*\)")  # 4 Mar 1861 (died 6 Mar 1861)
_YEAR_PAIR = re.compile(r"(.*?)(?<!\d)(\d{4})[-–/](\d\d?|\d{4})")
_DECADE = re.compile(r"(\d{3})(0'?s|\?|x)")
_UNKNOWN_PART = re.compile(r"(?<![a-z\d?])(\d?\?\??|\?\d|xx|__)(?=[-/. ])")
_TOKEN = re.compile(r"(?:[789]|10)b[a-z]+|[0-9]+|[^\W0-9]+")


class Reading(NamedTuple):
    iso: str
    earliest: int  # days since 1970-01-01
    latest: int
    damaged: bool = False  # some of the text could not be used


def read_date(text: str, order: DateOrder = "day_first") -> Reading | None:
    """The days that a text allows, or None if it gives no year in full.

    >>> [read_date(text).iso for text in ("4 Mar 1861", "18610304", "1861-03-00", "1860-1862")]
    ['1861-03-04', '1861-03-04', '1861-03', '1860-01-01/1862-12-31']
    """
    if len(text) == 10 and text[4] == text[7] == "-":
        try:
            day = date.fromisoformat(text)
            if day.year in YEARS:
                return Reading(text, day.toordinal() - _EPOCH, day.toordinal() - _EPOCH)
        except ValueError:
            pass
    if remark := _REMARK.fullmatch(text):
        text = remark[1]
    if len(text) > 60 or re.match(r"-\d{3}", text):  # Prose, or a year before the common era.
        return None
    text = _TIME.sub("", text.lower())
    if decade := _DECADE.fullmatch(text):
        text = f"{decade[1]}0-{decade[1]}9"
    elif pair := _YEAR_PAIR.fullmatch(text):
        before, year, ending = pair.groups()
        later = year[: -len(ending)] + ending
        has_month = any(token.isdigit() or token in MONTHS for token in _TOKEN.findall(normalise(before)))
        if has_month and year < "1753" and str(int(year) + 1).endswith(ending):
            text = f"{before}{int(year) + 1}"  # "4 Feb 1721/22": the year then began in March.
        elif (has_month or int(ending) > 12) and 0 < int(later) - int(year) < 10:
            text = f"{before}{year}-{later}"
    if ends := _ISO_RANGE.fullmatch(text) or _RANGE.fullmatch(text):
        first, last = _single_date(ends[1], order), _single_date(ends[2], order)
        if first and last and first.earliest <= last.latest:
            return _between(first.earliest, last.latest, first.damaged or last.damaged)
    return _single_date(text, order)


def _single_date(text: str, order: DateOrder) -> Reading | None:
    tokens = _TOKEN.findall(normalise(_UNKNOWN_PART.sub("00", text.rstrip("? "))))
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    months = [MONTHS[token] for token in tokens if token in MONTHS]
    rest = {token for token in tokens if token not in MONTHS and token not in numbers} - _FILLERS
    if numbers[1:] in ([], ["0"]) and re.fullmatch(r"\d{4}(0\d|1[012])\d\d", "".join(numbers[:1])):
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    years = [number for number in numbers if len(number) > 2]
    if len(years) != 1 or len(years[0]) != 4 or int(years[0]) not in YEARS:
        return None
    parts = [int(number) for number in numbers if len(number) <= 2]
    if not months and order == "day_first" and numbers[0] != years[0]:
        parts.reverse()
    parts = months + parts
    unread = bool(rest - _ABOUT - _BEFORE - _AFTER) or len(months) > 1 or len(parts) > 2
    reading = _from_parts(int(years[0]), *([] if unread else parts))
    if rest & _BEFORE or text.startswith("<"):
        return _between(reading.earliest - _BEFORE_DAYS, reading.latest, unread)
    if rest & _AFTER or text.startswith(">"):
        return _between(reading.earliest, reading.latest + _BEFORE_DAYS, unread)
    if rest & _ABOUT or text.startswith("~"):
        margin = _ABOUT_DAYS[len(reading.iso)]
        return _between(reading.earliest - margin, reading.latest + margin, unread)
    return reading._replace(damaged=reading.damaged or unread)


def _from_parts(year: int, month: int = 0, day: int = 0) -> Reading:
    """Zero is an unknown part. An impossible part stays in the text, where a comparator can still use it."""
    iso = f"{year:04}-{month:02}-{day:02}".removesuffix("-00").removesuffix("-00")
    if not 1 <= month <= 12:
        first, last, damaged = date(year, 1, 1), date(year, 12, 31), month > 0
    elif not 1 <= day <= monthrange(year, month)[1]:
        first, last, damaged = date(year, month, 1), date(year, month, monthrange(year, month)[1]), day > 0
    else:
        first, last, damaged = date(year, month, day), date(year, month, day), False
    return Reading(iso, first.toordinal() - _EPOCH, last.toordinal() - _EPOCH, damaged)


def _between(earliest: int, latest: int, damaged: bool) -> Reading:
    return Reading(f"{iso_day(earliest)}/{iso_day(latest)}", earliest, latest, damaged)


def iso_day(day: int) -> str:
    return date.fromordinal(max(day + _EPOCH, 1)).isoformat()
