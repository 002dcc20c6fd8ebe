"""Ages as years of birth. No file need say when it was made: the people in two files show it."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from grouplink.records.ages import YEAR, read_ages
from grouplink.records.forms import Cells, Fields
from grouplink.records.plain_pairs import Others, plain_pairs

_A_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?!\d)")
_LONGEST_RANGE = 5 * YEAR  # "adult" tells no year
_WIDEST_SHIFT = 2500
_APART = 4  # years between two shifts that are rivals, not one shift with errors in age


def ages_as_years(
    ages: Mapping[str, Cells], years: Mapping[str, Cells], fields: Mapping[str, Fields], others: Others
) -> dict[str, Fields]:
    """Each source's `birth_year`; or, where nothing dates the files, `age` when the last was made."""
    scale = {name: _numbers(cells.values) for name, cells in years.items()}
    made: dict[str, int] = {}  # the year from which a file's ages are taken away
    born = {name: -_whole_years(cells.values) for name, cells in ages.items() if name not in years}
    events = {name: _event_year(fields[name]) for name in born}
    result = {name: {"birth_year": cells} for name, cells in years.items()}
    is_dated = bool(scale) or any(events.values()) or any(map(_A_YEAR.search, born))

    def shifts(name: str, values: np.ndarray) -> np.ndarray:
        counts = (_shifts(scale[known], values, known, name, others) for known in scale)
        return sum(counts, np.zeros(2 * _WIDEST_SHIFT))

    for name in sorted(born, key=lambda name: (not _A_YEAR.search(name), not events[name], name)):
        counts = shifts(name, born[name])
        # A cohort may give the age at entry beside the date of death, so the other files judge.
        if (event := events[name]) and (
            shifts(name, _numbers(event.values) + born[name]).max() >= 0.8 * counts.max()
        ):
            scale[name] = _numbers(event.values) + born[name]
            how = f"{event.headers[0]} minus {ages[name].headers[0]}"
            result[name] = {"birth_year": Cells(_texts(scale[name]), ages[name].headers + event.headers, how)}
            continue
        year, named = _clear_peak(counts), _A_YEAR.search(name)
        if named and (year is None or abs(year - int(named[0])) <= 1):
            year = int(named[0])
        if year is not None or not is_dated:
            made[name] = year or 0
            scale[name] = born[name] + made[name]
    for name, year in made.items():
        header, later = ages[name].headers[0], max(made.values()) - year
        if is_dated:
            result[name] = {"birth_year": Cells(_texts(scale[name]), (header,), f"{year} minus {header}")}
        else:
            how = f"{header} plus {later}" if later else header
            result[name] = {"age": Cells(_texts(later - born[name]), (header,), how)}
    return result


def _event_year(fields: Fields) -> Cells | None:
    """The year at which each age was given, such as that of a death."""
    return next(
        (fields[key] for key in ("death_year", "burial_year", "marriage_year", "year") if key in fields), None
    )


def _shifts(known: np.ndarray, unknown: np.ndarray, first: str, second: str, others: Others) -> np.ndarray:
    """How often each difference occurs between rows that are plainly in both files."""
    left, right = plain_pairs(first, second, others)
    found = known[left] - unknown[right]
    return np.bincount(
        (found[np.abs(found) < _WIDEST_SHIFT] + _WIDEST_SHIFT).astype(int), minlength=2 * _WIDEST_SHIFT
    )


def _clear_peak(counts: np.ndarray) -> int | None:
    """The commonest shift, if it stands out from chance."""
    smooth = np.convolve(counts, [1, 2, 1], "same") / 2
    peak = int(smooth.argmax())
    rival = smooth[np.abs(np.arange(len(smooth)) - peak) > _APART].max()
    return peak - _WIDEST_SHIFT if smooth[peak] > 1.2 * rival + np.sqrt(rival) + 1 else None


def _whole_years(ages: pd.Series) -> np.ndarray:
    fewest, most = read_ages(ages).T
    return np.where((fewest < 0) | (most - fewest > _LONGEST_RANGE), np.nan, (fewest + most) / 2 // YEAR)


def _numbers(years: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(years)
    found = [_A_YEAR.search(text) for text in distinct]
    return np.array([int(year[0]) if year else np.nan for year in found], float)[codes]


def _texts(numbers: np.ndarray) -> pd.Series:
    return pd.Series(numbers).astype("Int64").astype("int64[pyarrow]").astype("string[pyarrow]").fillna("")
