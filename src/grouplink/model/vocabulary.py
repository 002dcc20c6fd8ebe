"""The distinct values of all attributes, in the form that the compiled comparison reads."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import bare_kernel
from grouplink.records.types import MISSING, Column

KINDS = ("text", "exact", "date", "numeric", "blanks", "year")
TEXT, EXACT, DATE, NUMERIC, BLANKS, YEAR = range(len(KINDS))
BIGRAM_BLOCKS = 4  # of 64 bits
_NUMBERS_SPREAD = 4000  # between a column's quartiles, so that the bands for days fit its numbers too
# By attribute: the rarer value, the commoner, and the chance that a cluster with one has the other.
Variants = dict[str, list[tuple[str, str, float]]]


class Vocabulary(NamedTuple):
    """The values, end to end."""

    letters: np.ndarray  # code points, with a space around each value
    starts: np.ndarray
    bigrams: np.ndarray  # the set of a value's letter pairs, hashed into bits
    bigram_count: np.ndarray
    uses: np.ndarray  # how many records have the value
    low: np.ndarray  # a date's interval in days, a year, or a number on the scale of days
    high: np.ndarray
    variant_starts: np.ndarray  # each value's learnt variants, and the chance of each
    variants: np.ndarray
    variant_chance: np.ndarray


class Coded(NamedTuple):
    """Some columns with one numbering of their values."""

    codes: np.ndarray  # [record, attribute]
    kinds: np.ndarray  # per attribute, its position in KINDS
    words: Vocabulary
    values: list[str]
    spans: dict[str, range]  # each attribute's share of the values


def code(columns: Mapping[str, Column], kinds: Mapping[str, str]) -> Coded:
    values: list[str] = []
    size = len(next(iter(columns.values())).codes)
    spans, codes = {}, np.empty((size, len(columns)), np.int32)
    for attribute, (name, column) in enumerate(columns.items()):
        spans[name] = range(len(values), len(values) + len(column.values))
        codes[:, attribute] = np.append(np.arange(spans[name].start, spans[name].stop), MISSING)[column.codes]
        values += column.values
    numbers = np.array([KINDS.index(kinds[name]) for name in columns])
    low, high = np.hstack([*map(_positions, columns.values(), numbers)], dtype=np.float64)
    uses = np.bincount(codes[codes >= 0], minlength=len(values))
    words = Vocabulary(*_spell(values), uses, low, high, *_variant_table({}, values, spans))
    return Coded(codes, numbers, words, values, spans)


def knowing(words: Vocabulary, variants: Variants, values: list[str], spans: dict[str, range]) -> Vocabulary:
    """The vocabulary with these variants."""
    starts, others, chances = _variant_table(variants, values, spans)
    return words._replace(variant_starts=starts, variants=others, variant_chance=chances)


def _spell(values: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    letters = np.frombuffer(" ".join(["", *values, ""]).encode("utf-32-le"), np.uint32).copy()
    starts = np.cumsum(np.append(1, np.fromiter(map(len, values), np.int64) + 1))
    bigrams, count = np.zeros((len(values), BIGRAM_BLOCKS), np.uint64), np.zeros(len(values), np.int32)
    _hash_bigrams(letters, starts, bigrams, count)
    return letters, starts, bigrams, count


@bare_kernel
def _hash_bigrams(letters: np.ndarray, starts: np.ndarray, bigrams: np.ndarray, count: np.ndarray) -> None:
    for value in range(len(count)):
        for k in range(starts[value], starts[value + 1]):
            hashed = (letters[k - 1] * 8191 + letters[k]) * 2654435761 >> 13  # Knuth's multiplier
            block, bit = hashed // 64 % BIGRAM_BLOCKS, np.uint64(1) << np.uint64(hashed % 64)
            count[value] += not bigrams[value, block] & bit
            bigrams[value, block] |= bit


def _positions(column: Column, kind: int) -> np.ndarray:
    """Each value's lowest and highest place on a line, where it has one."""
    if kind in (DATE, YEAR) and column.dates:
        days = np.array([column.dates.earliest, column.dates.latest])
        return days if kind == DATE else days.astype("datetime64[D]").astype("datetime64[Y]").astype(int)
    numbers = np.full(len(column.values), np.nan)
    if kind in (NUMERIC, BLANKS, YEAR):
        numbers = pd.to_numeric(np.array(column.values, object), errors="coerce").astype(float)
    if kind == NUMERIC and len(known := np.unique(numbers[np.isfinite(numbers)])) > 1:
        numbers *= _NUMBERS_SPREAD / np.ptp(np.quantile(known, [0.25, 0.75]))
    return np.array([numbers, numbers])


def _variant_table(
    variants: Variants, values: list[str], spans: dict[str, range]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = []
    for name, pairs in variants.items():
        codes = (
            dict(zip(values[spans[name].start : spans[name].stop], spans[name], strict=True)) if pairs else {}
        )
        rows += [(codes[x], codes[y], chance) for x, y, chance in pairs if x in codes and y in codes]
    x, y, chance = np.array(sorted(rows + [(y, x, chance) for x, y, chance in rows])).reshape(-1, 3).T
    return np.searchsorted(x, np.arange(len(values) + 1)), y.astype(np.int32), chance.copy()
