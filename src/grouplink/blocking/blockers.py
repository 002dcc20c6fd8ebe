"""The blocking passes. Each takes the records and their areas, and pairs records only within an area."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from math import comb
from typing import Any, Literal

import numpy as np

from grouplink.blocking.blocks import Blocks, blocks_by_key
from grouplink.blocking.indexers import recordlinkage
from grouplink.blocking.minhash import band_keys
from grouplink.errors import InputError
from grouplink.records.roles import NAMES
from grouplink.records.types import MISSING, Column, Records

Pass = Mapping[str, Any]
MAX_KEYS = 256  # in one pass; each takes 12 bytes a record
_MOST_PAIRED = 23  # columns, whose pairs come to MAX_KEYS or fewer
RARE = 50  # records with one value: a few families' worth, and at most 25 pairs a record


def keys(
    records: Records,
    areas: np.ndarray,
    *,
    columns: Sequence[str],
    agree: int | None = None,
    phonetic: Literal["soundex", "nysiis", "metaphone", None] = None,
    largest: int | None = None,
) -> Iterator[Blocks]:
    """Records that agree on all the columns, or on any `agree` of them: exactly, or by a phonetic code.

    Blocks of more than `largest` records are left out.
    """
    if largest is not None and largest < 2:
        raise InputError(f"`largest` is the most records in a block, so it must be 2 or more, not {largest}")
    agree = len(columns) if agree is None else agree
    if not 1 <= agree <= len(columns) or comb(len(columns), agree) > MAX_KEYS:
        raise InputError(
            f"blocking cannot ask that {agree} of {len(columns)} columns agree: choose from 1 to "
            f"the number of columns, with at most {MAX_KEYS} ways to pick them"
        )
    chosen = {name: records.columns[name] for name in columns}
    codes = {name: _sounds(column, phonetic) if phonetic else column.codes for name, column in chosen.items()}
    for names in combinations(columns, agree):
        parts = [codes[name] for name in names]
        yield blocks_by_key(f"the key {' + '.join(names)}", areas, parts, largest=largest)


def _sounds(column: Column, phonetic: str) -> np.ndarray:
    import jellyfish

    encode = getattr(jellyfish, phonetic)
    # The codes know only Latin letters; other values stand for themselves.
    sounds = [(value.isascii() and encode(value)) or value for value in column.values]
    return np.append(np.unique(np.array(sounds, object), return_inverse=True)[1], MISSING)[column.codes]


def sorted_neighbourhood(
    records: Records, areas: np.ndarray, *, columns: Sequence[str], window: int = 3
) -> Iterator[Blocks]:
    """Records whose keys fall in a window of distinct sorted keys, centred on either of them."""
    if window < 1 or window % 2 == 0 or not columns:
        raise InputError(f"sorted_neighbourhood needs columns and an odd window, such as 3 (it is {window})")
    codes = [records.columns[name].codes for name in columns]
    yield blocks_by_key(f"the sorted neighbourhood of {' + '.join(columns)}", areas, codes, window // 2)


def minhash(
    records: Records,
    areas: np.ndarray,
    *,
    columns: Sequence[str],
    bands: int = 32,
    rows: int = 4,
    seed: int = 0,
) -> Iterator[Blocks]:
    """Records whose character pairs have Jaccard similarity s, with probability 1 - (1 - s**rows)**bands."""
    if not (columns and 1 <= bands <= MAX_KEYS and 1 <= rows <= MAX_KEYS and seed >= 0):
        raise InputError(f"minhash needs columns, bands and rows from 1 to {MAX_KEYS}, and a seed from 0")
    for key in band_keys([records.columns[name] for name in columns], bands, rows, seed):
        yield blocks_by_key(f"a minhash band of {' + '.join(columns)}", areas, [key])


def all_pairs(records: Records, areas: np.ndarray) -> Iterator[Blocks]:
    """Every pair."""
    yield blocks_by_key("all_pairs", areas, [])


BLOCKERS: dict[str, Callable[..., Iterator[Blocks]]] = {
    "keys": keys,
    "sorted_neighbourhood": sorted_neighbourhood,
    "minhash": minhash,
    "all_pairs": all_pairs,
    "recordlinkage": recordlinkage,
}


def default_passes(attributes: Sequence[str], others: Sequence[str] = ()) -> list[Pass]:
    """Any two of the parents' names agree, or the records share a rare value of an attribute or of `others`.

    With too few of those names, any two attributes must agree, or one of two.
    """
    names = [name for name in NAMES if name in attributes]
    columns = names if len(names) > 2 else sorted(set(attributes))[:_MOST_PAIRED]
    return [
        {"method": "keys", "columns": columns, "agree": 2 if len(columns) > 2 else 1},
        {"method": "keys", "columns": sorted({*attributes, *others}), "agree": 1, "largest": RARE},
    ]


def pass_columns(passes: Sequence[Pass]) -> list[str]:
    """The columns that the passes read."""
    return sorted({name for one in passes for name in one.get("columns", ())})
