"""Where each birth stands in time: among its neighbours, in the register, and in its parents' marriage."""

import numpy as np

from grouplink.model.parameters import UNMARRIED, YEARS_MARRIED
from grouplink.records.ages import YEAR
from grouplink.records.types import FIRST_DAY, Column, Dates

UNDATED = 10**8
_AROUND_DAYS, _AROUND_BIRTHS = 913, 50


def days(born: Dates | None, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each birth's interval, and a quarter of its length: its typical error."""
    if born is None:
        return np.full(len(chosen), UNDATED), np.zeros(len(chosen), np.int64)
    earliest, latest = born.earliest[chosen].astype(np.int64), born.latest[chosen].astype(np.int64)
    dated = (earliest > FIRST_DAY) & (latest - earliest < 20 * YEAR)
    return np.where(dated, (earliest + latest) // 2, UNDATED), dated * (latest - earliest + 1) // 4


def clock(part: np.ndarray, day: np.ndarray) -> np.ndarray:
    """One number that sorts by part, then by date."""
    return part * 4 * UNDATED + day


def surroundings(part: np.ndarray, day: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For records in `clock` order: births a day around each, and years to both ends of its part."""
    undated = day == UNDATED
    sizes, dated = np.bincount(part), np.bincount(part, ~undated).astype(int)
    first = (np.cumsum(sizes) - sizes)[part]
    last = first + np.maximum(dated[part] - 1, 0)
    # The window is some years or some births wide, whichever is wider: coarse dates pile up on single days.
    time, place = clock(part, day), np.arange(len(day))
    start = np.minimum(np.searchsorted(time, time - _AROUND_DAYS), place - _AROUND_BIRTHS).clip(first, last)
    end = np.maximum(np.searchsorted(time, time + _AROUND_DAYS) - 1, place + _AROUND_BIRTHS).clip(first, last)
    rate = (end - start + 1) / (day[end] - day[start] + YEAR / 2)
    trim = dated[part] // 500  # A few misdated records do not move the ends.
    return (
        rate,
        np.where(undated, np.inf, (day - day[first + trim]) / YEAR),
        np.where(undated, np.inf, (day[last - trim] - day) / YEAR),
    )


def marriage_class(wedding: Column | None, day: np.ndarray) -> np.ndarray:
    """The band of years since the wedding: a birth soon after it is likely the first."""
    if not (wedding and wedding.dates and wedding.values):
        return np.full(len(day), UNMARRIED)
    codes = wedding.codes
    years = (day - (wedding.dates.earliest + wedding.dates.latest)[codes] / 2) / YEAR
    return UNMARRIED + ((codes >= 0) & (day != UNDATED)) * (1 + np.searchsorted(YEARS_MARRIED, years))
