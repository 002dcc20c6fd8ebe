"""What a column holds, judged from a sample of its values."""

import re
from collections.abc import Callable

import pandas as pd

from grouplink.records import names
from grouplink.records.couples import halves, is_man_and_woman
from grouplink.records.date_text import read_date
from grouplink.records.text import is_missing

_MOST_SORTED, _SAMPLE = 20_000, 200


def sample(values: pd.Series) -> list[str]:
    """Cells that are not missing, evenly spread in sorted order, so that the rows' order has no say."""
    values = values.iloc[:: len(values) // _MOST_SORTED + 1]
    cells = values[values != ""].sort_values()
    return [
        cell for cell in cells.iloc[:: len(cells) // _SAMPLE + 1].str[:200].tolist() if not is_missing(cell)
    ]


def share(values: pd.Series, test: Callable[[str], object]) -> float:
    cells = sample(values)
    return sum(bool(test(cell)) for cell in cells) / max(len(cells), 1)


def holds_numbers(values: pd.Series, empty: bool = False) -> bool:
    """Whether most cells have a digit; `empty` is the answer for a column without values."""
    cells = sample(values)
    return 2 * sum(bool(re.search(r"\d", cell)) for cell in cells) > len(cells) if cells else empty


def holds_days(values: pd.Series) -> bool:
    """Whether most cells are dates with a day, a month and a year."""

    def is_day(cell: str) -> bool:
        reading = None if cell.isdigit() else read_date(cell)
        return reading is not None and len(reading.iso) == 10

    return share(values, is_day) > 0.6


def lacks_years(values: pd.Series) -> bool:
    """Whether most cells are a day and a month alone, as in "4 Mar"."""
    if values.iloc[:: len(values) // _SAMPLE + 1].str.contains(r"\d{4}").mean() > 0.6:
        return False

    def lacks_year(cell: str) -> bool:
        reading = None if re.search(r"\d{3}", cell) else read_date(f"{cell} 1860")
        return reading is not None and len(reading.iso) == 10

    return share(values, lacks_year) > 0.6


def holds_years(values: pd.Series) -> bool:
    return share(values, re.compile(r"1[4-9]\d\d|20[0-3]\d").fullmatch) > 0.9


def holds_words(values: pd.Series) -> bool:
    """Whether the cells could be names: a few words each, and not the same few throughout."""
    cells = sample(values)
    short = sum(not re.search(r"[\d@]", cell) and len(cell) > 2 and cell.count(" ") < 8 for cell in cells)
    return short > 0.8 * len(cells) and len(set(cells)) > min(8, len(cells) / 3)


def holds_forenames(values: pd.Series) -> bool:
    return share(values, names.has_forename) > 0.25


def holds_whole_names(values: pd.Series) -> bool:
    return names.have_surnames(sample(values))


def holds_couples(values: pd.Series) -> bool:
    return share(values, lambda cell: all(halves(cell))) > 0.4


def hold_a_man_and_a_woman(first: pd.Series, second: pd.Series) -> bool:
    """Whether two columns name one of each in most rows, in either order."""
    return share(first + " & " + second, is_man_and_woman) > 0.4


def sex_of_names(values: pd.Series) -> str:
    """ "m" or "f" if the column names men or women; "" if it names both, or nobody."""
    sexes = [names.sex_of(cell) for cell in sample(values)]
    men, women = sexes.count("m"), sexes.count("f")
    if men + women <= 0.25 * len(sexes) or min(men, women) > 0.15 * (men + women):
        return ""
    return "m" if men > women else "f"
