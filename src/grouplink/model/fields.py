"""The attributes as the model compares them: repeated words out, names split, and swaps put back."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from grouplink.errors import InputError
from grouplink.records.text import sorted_column
from grouplink.records.types import MISSING, Column, Dates

Columns = dict[str, Column]
Pairs = list[tuple[str, str]]
LAST_WORD, WHOLE = " (last word)", " (whole)"
_FEW_WORDS = re.compile(r"(?:[^\d ]+ ){1,3}([^\d ]+)")
_SAMPLE = 300


def take(column: Column, records: np.ndarray) -> Column:
    """The column of some records, with only the values that they use."""
    codes = column.codes[records]
    used = np.zeros(len(column.values) + 1, bool)
    used[codes] = True
    kept = np.flatnonzero(used[:-1])
    renumbered = np.append(np.cumsum(used[:-1]) - 1, MISSING).astype(np.int32)
    dates = column.dates and Dates(column.dates.earliest[kept], column.dates.latest[kept])
    return Column(renumbered[codes], [column.values[k] for k in kept.tolist()], dates)


def kind_of(name: str, column: Column, comparator: Mapping[str, Any] | None, of_birth: bool = False) -> str:
    """As the config's comparator says, or else as the values look. Most whole numbers are codes: text."""
    if comparator:
        if comparator["method"] == "date" and not column.dates:
            raise InputError(f"the comparator date needs a column of dates, which {name!r} is not")
        return (
            comparator["method"] if comparator["method"] in ("exact", "date", "numeric", "year") else "text"
        )
    sample = column.values[:: len(column.values) // _SAMPLE + 1]

    def share(pattern: str) -> float:
        return sum(bool(re.fullmatch(pattern, value)) for value in sample) / max(len(sample), 1)

    if column.dates:
        return "date"
    if share(r"-?\d+\.\d+") > 0.5:
        return "numeric"
    ages = of_birth and len(column.values) > 31 and share(r"\d\d?") > 0.8
    if ages or share(r"1[4-9]\d\d|20[0-4]\d") > 0.9:
        return "year"
    return "exact" if share(".{1,2}") == 1 else "text"  # Any two short codes are an edit or two apart.


def is_serial(column: Column) -> bool:
    """Whether each record has a number of its own, in one or two forms. Near numbers then mean nothing."""
    if column.dates or not 20 <= len(column.values) == np.count_nonzero(column.codes >= 0):
        return False
    sample = column.values[:: len(column.values) // _SAMPLE + 1]
    return len({re.sub(r"\d+", "0", value) for value in sample}) <= 3 and not any(
        "." in value for value in sample
    )


def differs_among_copies(column: Column, rows: np.ndarray) -> bool:
    """Whether records that are otherwise the same, by `content_hash`, seldom agree on a column."""
    held = pd.DataFrame({"row": rows, "value": column.codes})[column.codes >= 0]
    copies = held["row"].duplicated().sum()
    return bool(copies >= 5 and held.duplicated().sum() < 0.4 * copies)


def find_repeats(columns: Columns) -> Pairs:
    """Pairs such as a full name and a surname, whose evidence would otherwise count twice."""
    words = {
        name: [
            set(column.values[code].split()) if code >= 0 else set()
            for code in column.codes[:: len(column.codes) // _SAMPLE + 1]
        ]
        for name, column in columns.items()
    }
    repeats: Pairs = []
    for whole, part in permutations(columns, 2):
        inside = [a <= b for a, b in zip(words[part], words[whole], strict=True) if a and b]
        if len(inside) >= 10 and np.mean(inside) >= 0.7 and (part, whole) not in repeats:
            repeats.append((whole, part))
    return repeats


def without_repeats(columns: Columns, repeats: Pairs) -> Columns:
    result = dict(columns)
    for whole, part in repeats:
        wholes, parts = [*result[whole].values, ""], [*columns[part].values, ""]
        keys = result[whole].codes.astype(np.int64) % len(wholes) * len(parts)
        codes, both = pd.factorize(keys + columns[part].codes % len(parts))
        texts = [
            " ".join(word for word in wholes[w].split() if word not in parts[p].split())
            for w, p in zip(*np.divmod(both, len(parts)), strict=True)
        ]
        result[whole] = sorted_column(codes, texts)
    return result


def find_splits(columns: Columns) -> list[str]:
    """Columns such as whole names: two to four words, of which the last is as varied as a surname."""

    def is_compound(column: Column) -> bool:
        sample = column.values[:: len(column.values) // _SAMPLE + 1]
        lasts = Counter(found[1] for value in sample if (found := _FEW_WORDS.fullmatch(value)))
        return 2 * lasts.total() > len(sample) and 5 * max(lasts.values()) < lasts.total()

    return [name for name, column in columns.items() if is_compound(column)]


def is_long(column: Column) -> bool:
    """Whether values have more words than people's names do."""
    sample = column.values[:: len(column.values) // _SAMPLE + 1]
    return 2 * sum(value.count(" ") >= 3 for value in sample) > len(sample)


def split_up(columns: Columns, splits: list[str]) -> Columns:
    """Make the last word of each of these columns an attribute of its own."""
    result = dict(columns)
    for name in splits:
        parts = [value.rpartition(" ") for value in [*columns[name].values, ""]]
        result[name] = sorted_column(columns[name].codes, [head for head, _, _ in parts])
        result[name + LAST_WORD] = sorted_column(columns[name].codes, [last for _, _, last in parts])
    return result


def _jointly(first: Column, second: Column) -> tuple[np.ndarray, np.ndarray, list[str], np.ndarray]:
    """Both columns' codes in one list of values, and each value's log odds of being in the first column."""
    numbers, distinct = pd.factorize(np.array([*first.values, *second.values, ""], object))
    a = np.append(numbers[: len(first.values)], numbers[-1])[first.codes]
    b = numbers[len(first.values) :][second.codes]
    in_first, in_second = (np.bincount(codes, minlength=len(distinct)) for codes in (a, b))
    # A value that is seen once says nothing of where it belongs.
    leaning = np.log((in_first + 0.5) / (in_second + 0.5)) * (in_first + in_second > 1)
    leaning[numbers[-1]] = 0
    return a, b, distinct.tolist(), leaning


def find_swaps(columns: Columns) -> Pairs:
    """Pairs of attributes with different stocks of values, which some records hold the other way round."""
    found = []
    for first, second in combinations(columns, 2):
        if len(set(columns[first].values).intersection(columns[second].values)) < 2:
            continue
        a, b, values, leaning = _jointly(columns[first], columns[second])
        both = (columns[first].codes >= 0) & (columns[second].codes >= 0) & (a != b)
        a, b = a[both], b[both]
        reversed_ = leaning[a] < leaning[b]
        swapped = reversed_ & pd.Index(b * len(values) + a).isin(a * len(values) + b)
        # Where both attributes draw on one stock, as two surnames do, reversed pairs arise by chance.
        if (
            swapped.sum() > len(a) / 1000
            and np.median(leaning[a] - leaning[b]) > 2
            and swapped.sum() > 0.25 * reversed_.sum()
        ):
            found.append((-swapped.sum(), first, second))
    swaps: Pairs = []
    for _, first, second in sorted(found):
        if not any({first, second} & set(pair) for pair in swaps):
            swaps.append((first, second))
    return swaps


def unswapped(columns: Columns, swaps: Pairs) -> Columns:
    """Put each record's two values in their likelier order, which is the same however they were entered."""
    result = dict(columns)
    for first, second in swaps:
        a, b, values, leaning = _jointly(columns[first], columns[second])
        turn = (leaning[a] < leaning[b]) | ((leaning[a] == leaning[b]) & (leaning[a] != 0) & (a > b))
        for name, codes in ((first, np.where(turn, b, a)), (second, np.where(turn, a, b))):
            result[name] = take(sorted_column(codes, values), np.arange(len(codes)))
    return result


def content_hash(columns: Iterable[Column]) -> np.ndarray:
    """A number for each record, which identical rows share."""
    content = np.uint64(0)
    for column in columns:
        content = pd.util.hash_array(content + column.codes.astype(np.uint64))
    return np.asarray(content)


def blanks(columns: Columns) -> Column:
    """Which attributes a record lacks, as one more attribute: a number with a bit for each."""
    pattern = sum((column.codes < 0).astype(np.int64) << k for k, column in enumerate(columns.values()))
    distinct, codes = np.unique(pattern, return_inverse=True)
    return Column(codes.astype(np.int32), [str(number) for number in distinct])
