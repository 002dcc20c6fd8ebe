"""Reading ages, as registers write them."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd

from grouplink.files.text import where
from grouplink.records.text import MISSING_WORDS, distinct_values, normalise
from grouplink.records.vocabulary import entries, listed, words

log = logging.getLogger(__name__)

YEAR = 365.25
OLDEST = int(120 * YEAR)
_UNITS = {"year": YEAR, "month": YEAR / 12, "week": 7, "day": 1, "hour": 1 / 24}
_STAGES = {
    "newborn": (0, 30),
    "today": (0, 1),
    "yesterday": (1, 2),
    "infant": (0, int(3 * YEAR)),
    "child": (0, int(15 * YEAR)),
    "minor": (0, int(25 * YEAR)),  # The age of majority was 21 to 25, by country.
    "adult": (int(18 * YEAR), OLDEST),
}
_TOKEN = re.compile(r"\d{1,3}/[1-9]\d?|\d{1,5}(?:[.,]\d{1,9})?|[^\W\d_]+|(?<=\d) ?[-–] ?(?=\d)")


def read_age(text: str, unit: str = "year") -> tuple[int, int] | None:
    """The fewest and the most days that an age allows, or None. A bare number is in `unit`.

    >>> [read_age(text) for text in ("8 dias", "3 months", "45 yrs", "1 1/2", "inf", "old")]
    [(8, 8), (91, 121), (16436, 16801), (547, 730), (0, 1095), None]
    """
    if len(text) > 80:
        return None
    if stage := _stages().get(normalise(text)):
        return stage
    spelt = unicodedata.normalize("NFKC", re.sub(r"(?=[¼-¾⅐-⅞])", " ", text)).replace("⁄", "/")
    tokens = ["to" if token.strip() in "-–" else token for token in _TOKEN.findall(spelt)]
    tokens = [token if token[0].isdecimal() else normalise(token) for token in tokens]
    about = not _kind("about").isdisjoint(tokens[:1])
    under, over = (
        text.lstrip().startswith(sign) or not _kind(kind).isdisjoint(tokens[:1])
        for sign, kind in (("<", "under"), (">", "over"))
    )
    tokens = tokens[not _kind("about").union(_kind("under"), _kind("over")).isdisjoint(tokens[:1]) :]
    if cut := next(
        (k for k, token in enumerate(tokens) if k and token in _kind("to") and _is_range(tokens, k)), 0
    ):
        unit = next((_units()[token] for token in tokens[cut + 1 :] if token in _units()), unit)
        low, high = _span(tokens[:cut], unit), _span(tokens[cut + 1 :], unit)
        span = (low[0], high[1]) if low and high and low[0] <= high[0] else None
    else:
        span = _span(tokens, unit)
    if not span or span[0] > OLDEST or text.lstrip().startswith("-"):
        return None
    if under or over:
        return (0, int(span[0])) if under else (int(span[0]), OLDEST)
    margin = about * max(span[1] - span[0], span[0] / 10)
    return int(max(span[0] - margin, 0)), int(np.ceil(span[1] + margin)) - 1


def read_ages(values: pd.Series, missing: Iterable[str] = MISSING_WORDS, unit: str = "year") -> np.ndarray:
    """[row, 2]: each row's fewest and most days, or -1 twice. Those that cannot be read are reported."""
    codes, texts = distinct_values(values, missing)
    ages = np.array([read_age(text, unit) or (-1, -1) for text in texts], np.int32).reshape(-1, 2)
    if len(rows := np.flatnonzero(((ages[:, 0] < 0) & np.array(list(map(bool, texts)), bool))[codes])):
        example = values.iloc[rows[0]][:40]
        log.warning(
            f"{values.name}: {len(rows):,} not read as ages, such as {example!r} ({where(values, rows)})"
        )
    return ages[codes]


def _is_range(tokens: list[str], k: int) -> bool:
    return tokens[k - 1][0].isdecimal() and "".join(tokens[k + 1 : k + 2]).isdecimal()


def _span(tokens: list[str], unit: str) -> tuple[float, float] | None:
    """An age lasts until one more of its smallest unit has passed."""
    days, step, count, latest = 0.0, 0.0, None, ""
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token in _units() and count is not None:
            latest = _units()[token]
            days, step, count = (
                days + float(count) * _UNITS[latest],
                _UNITS[latest] / min(count.denominator, 2),
                None,
            )
        elif token[0].isdecimal() or token in _numbers():
            number = Fraction(_numbers().get(token) or token.replace(",", "."))
            if count is not None and not (0 < number < 1 and count.denominator == 1):
                return None
            count = number + (count or 0)
        elif token in _kind("half") and (count is not None or not latest or following in _units()):
            count = Fraction(1, 2) + (count or 0)
        elif token in _kind("half"):
            days, step = days + _UNITS[latest] / 2, _UNITS[latest] / 2
        elif (
            token in _units() and len(token) > 1 and not latest and _kind("half") & set(tokens)
        ):  # "mes y medio"
            latest = _units()[token]
            days = step = _UNITS[latest]
        elif token not in _kind("filler") and not (latest and token in _units()):  # "3 meses y días"
            return None
    if count is not None:
        if latest:
            return None
        days, step = float(count) * _UNITS[unit], _UNITS[unit] / min(count.denominator, 2)
    return (days, days + step) if step else None


@cache
def _kind(kind: str) -> frozenset[str]:
    return frozenset(map(normalise, words("dates" if kind == "about" else "ages", kind)))


@cache
def _units() -> dict[str, str]:
    return {word: unit for unit in _UNITS for word in _kind(unit)}


@cache
def _stages() -> dict[str, tuple[int, int]]:
    return {word: days for stage, days in _STAGES.items() for word in _kind(stage)}


@cache
def _numbers() -> dict[str, int]:
    return {
        normalise(word): number
        for language in entries("ages", "numbers")
        for number, spellings in enumerate(language, 1)
        for word in listed(spellings)
    }
