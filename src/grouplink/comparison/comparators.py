"""Similarities from 0 to 1. Each comparator takes a column and two arrays of its value codes."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Jaro, Levenshtein, Prefix
from rapidfuzz.process import cpdist

from grouplink.compiled import THREADS, bare_kernel
from grouplink.errors import InputError
from grouplink.partitions import pack, starts_of, unpack
from grouplink.plugins import Choice, choose, import_callable, is_own, name_and_options, users_fault
from grouplink.records.types import Column

_BATCH = 2**18
_NUMBER = (float, int, np.floating, np.integer, np.bool_)


def jaro_winkler(column: Column, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Jaro similarity, raised if it is above 0.7 for a shared prefix of up to four characters."""
    scores = _text_similarity(Jaro.normalized_similarity, column, a, b)
    # Versions of rapidfuzz's own JaroWinkler round differently at exactly 0.7, which changes clusters.
    near = np.flatnonzero(scores > 0.7 + 1e-9)
    prefix = np.minimum(_text_similarity(Prefix.similarity, column, a[near], b[near]), 4)
    scores[near] += 0.1 * prefix * (1 - scores[near])
    return scores


def levenshtein(column: Column, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """1 - edits / the longer length."""
    return _text_similarity(Levenshtein.normalized_similarity, column, a, b)


def _text_similarity(
    scorer: Callable[..., float], column: Column, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    values, scores = np.array(column.values, object), np.empty(len(a))
    for start in range(0, len(a), _BATCH):  # rapidfuzz holds some 100 bytes for each pair
        batch = slice(start, start + _BATCH)
        left, right = values[a[batch]].tolist(), values[b[batch]].tolist()
        scores[batch] = cpdist(left, right, scorer=scorer, dtype=np.float64, workers=THREADS.get())
    return scores


def exact(column: Column, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """1 for equal values, else 0."""
    return (a == b).astype(np.float64)


def tokens(column: Column, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The share of the two values' distinct words that both have (Jaccard)."""
    numbers: dict[str, int] = {}
    words = [
        sorted({numbers.setdefault(word, len(numbers)) for word in text.split()}) for text in column.values
    ]
    starts = starts_of(np.array([len(value) for value in words], np.int64))
    scores = np.empty(len(a))
    _jaccard(starts, np.fromiter(chain.from_iterable(words), np.int32), a, b, scores)
    return scores


@bare_kernel
def _jaccard(starts: np.ndarray, words: np.ndarray, a: np.ndarray, b: np.ndarray, scores: np.ndarray) -> None:
    for pair in range(len(a)):
        i, i_end, j, j_end = starts[a[pair]], starts[a[pair] + 1], starts[b[pair]], starts[b[pair] + 1]
        both, shared = i_end - i + j_end - j, 0
        while i < i_end and j < j_end:
            x, y = words[i], words[j]
            shared, i, j = shared + (x == y), i + (x <= y), j + (y <= x)
        scores[pair] = shared / (both - shared)


def date(column: Column, a: np.ndarray, b: np.ndarray, *, days: float = 3652) -> np.ndarray:
    """1 - the gap / `days`, down to 0. A partial date is as near as its nearest day."""
    if column.dates is None:
        raise InputError("the comparator date needs a column of dates: give it a date's role, or use another")
    earliest, latest = column.dates.earliest, column.dates.latest
    return _closeness(np.maximum(earliest[a] - latest[b], earliest[b] - latest[a]), days, "days")


def numeric(column: Column, a: np.ndarray, b: np.ndarray, *, scale: float | None = None) -> np.ndarray:
    """1 - the difference / `scale`, down to 0. The default scale is the larger of the two magnitudes."""
    text = pd.Series(column.values, dtype=object)
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").to_numpy(np.float64)
    unread = ~np.isfinite(numbers)
    present = column.codes[column.codes >= 0]
    if 2 * unread[present].sum() > len(present):
        raise InputError(f"the comparator numeric needs numbers, not {text[unread].iloc[0]!r}: use another")
    x, y = np.where(unread, 0, numbers)[[a, b],]
    relative = np.maximum(np.maximum(abs(x), abs(y)), np.finfo(float).tiny)
    scores = _closeness(abs(x - y), relative if scale is None else scale, "scale")
    return np.where(unread[a] | unread[b], a == b, scores)


def _closeness(distance: np.ndarray, span: np.ndarray | float, option: str) -> np.ndarray:
    if not np.all(np.greater(span, 0)):
        raise InputError(f"a comparator's `{option}` must be above 0, not {span}")
    return np.clip(1 - distance / span, 0, 1)


COMPARATORS: dict[str, Callable[..., np.ndarray]] = {
    "jaro_winkler": jaro_winkler,
    "levenshtein": levenshtein,
    "exact": exact,
    "tokens": tokens,
    "date": date,
    "numeric": numeric,
}


def _own(
    name: str, alike: Callable[[str, str], Any], column: Column, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """A user's function of two texts. It is slow beside ours, so it gets each pair once."""
    pairs, places = np.unique(pack(a, b), return_inverse=True)
    left, right = (np.array(column.values, object)[side] for side in unpack(pairs))
    with users_fault("comparator"):
        given = list(map(alike, left, right))
    scores = np.array([score if isinstance(score, _NUMBER) else np.nan for score in given], np.float64)
    if len(wrong := np.flatnonzero(~(abs(scores - 0.5) < 0.5 + 1e-7))):
        k = wrong[0]
        raise InputError(
            f"the comparator {name} gave {given[k]!r} for {left[k]!r} and {right[k]!r}: "
            "it must return a number from 0 to 1"
        )
    return scores[places]


def compare_values(
    column: Column, a: np.ndarray, b: np.ndarray, choice: Choice | None = None, folder: Path | None = None
) -> np.ndarray:
    """The similarity of each pair of value codes. The default is `date` for dates, else `jaro_winkler`."""
    choice = choice or ("date" if column.dates else "jaro_winkler")
    name, options = name_and_options(choice)
    if is_own(name):
        comparator = partial(_own, name, partial(import_callable(name, folder), **options))
    else:
        comparator = choose("comparator", COMPARATORS, choice)
    return comparator(column, np.minimum(a, b), np.maximum(a, b))
