"""Normalising text, and encoding a column by its distinct values."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.records.types import MISSING, Column
from grouplink.records.vocabulary import words

log = logging.getLogger(__name__)

MISSING_WORDS = tuple(dict.fromkeys(words("missing")))
BUILT_IN = "built-in"  # in a user's list of missing words, stands for ours
_QUOTES = "\"'“”„‘’«»"
_MANY_ROWS = 20_000  # from which Arrow is quicker than Python
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")


class _Punctuation(dict[int, str]):
    """A table for `str.translate`: apostrophes and invisible marks vanish, other punctuation parts words."""

    def __missing__(self, code: int) -> str:
        character, kind = chr(code), unicodedata.category(chr(code))
        vanishes = character in "'`‘’ʼ[]" or kind == "Cf"
        self[code] = "" if vanishes else character if kind[0] in "LMN" else " "
        return self[code]


_PUNCTUATION = _Punctuation()


def normalise(text: str) -> str:
    """Lower case, without punctuation or accents on Latin letters. Numbers keep their sign and point.

    >>> [normalise(text) for text in (" McLEOD ", "O'Neil-Núñez", "Андрей", "-1,5")]
    ['mcleod', 'oneil nunez', 'андрей', '-1.5']
    """
    if text.isascii():
        text = text.lower().strip()
    else:
        text = unicodedata.normalize("NFKD", text.replace("´", "'").replace("−", "-")).casefold().strip()
        text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", text))
    if _NUMBER.fullmatch(text):
        return text.replace(",", ".")
    return " ".join(text.translate(_PUNCTUATION).split())


def missing_set(missing: Iterable[str]) -> frozenset[str]:
    """Missing words as `is_missing` takes them: with and without their accents."""
    given = set(missing)
    if BUILT_IN in given:
        given = given.union(MISSING_WORDS) - {BUILT_IN}
    return frozenset(given | {normalise(word) for word in given if word.islower() and not word.isascii()})


MISSING_SET = missing_set(MISSING_WORDS)


def is_missing(text: str, missing: Collection[str] = MISSING_SET) -> bool:
    """Whether a cell only says that the value is not known. A word with capitals matches only as written.

    >>> [is_missing(text) for text in ("NA", "Na", "[Unknown]", "?", '"no conocido"')]
    [True, False, True, True, True]
    """
    if text.isalnum() or text[:4].isdigit():
        return text in missing or text.lower() in missing
    bare = " ".join(text.lower().strip(_QUOTES + " .?¿!*-()[]<>").split())
    return (
        text in missing
        or text.strip(_QUOTES) in missing
        or bare in missing
        or not any(map(str.isalnum, text))
    )


def distinct_values(values: pd.Series, missing: Iterable[str]) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the column's distinct texts, of which the missing ones are made empty."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts, absent = distinct.fillna("").tolist(), missing_set(missing)
    markers = [k for k, text in enumerate(texts) if text and is_missing(text, absent)]
    if markers:
        counts = np.bincount(codes)
        markers.sort(key=lambda k: (-counts[k], texts[k]))
        listed = ", ".join(f"{texts[k]!r} ({counts[k]:,})" for k in markers[:5])
        log.info("%s: read as missing: %s%s", values.name, listed, " and others" * (len(markers) > 5))
    for k in markers:
        texts[k] = ""
    return codes, texts


def sorted_column(codes: np.ndarray, texts: Sequence[str]) -> Column:
    """The column in which row i holds `texts[codes[i]]`, where "" is missing."""
    values = sorted(set(texts) - {""})
    position = dict(zip(values, range(len(values)), strict=True))
    return Column(np.array([position.get(text, MISSING) for text in texts], np.int32)[codes], values)


def encode(values: pd.Series, missing: Iterable[str] = MISSING_WORDS) -> Column:
    """Normalise a column of text, working once on each distinct value.

    >>> encode(pd.Series(["McLeod", "", "Bain", "MCLEOD"]))
    Column(codes=array([ 1, -1,  0,  1], dtype=int32), values=['bain', 'mcleod'], dates=None)
    """
    rest = np.ones(len(values), bool)
    if is_large := len(values) > _MANY_ROWS:
        places, distinct = pd.factorize(values)
        plain = _plainly_normalised(pa.array(distinct, pa.large_string()), missing)
        rest = np.append(plain.is_null().to_numpy(zero_copy_only=False), True)[places]
    codes, texts = distinct_values(values[rest], missing)
    texts = [normalise(text) for text in texts]
    if not is_large:
        return sorted_column(codes, texts)
    places[rest] = codes + len(plain)
    both = pa.concat_arrays(
        [plain, pa.array([text or None for text in texts], plain.type)]
    ).dictionary_encode()
    order = pc.sort_indices(both.dictionary).to_numpy()
    rank = np.full(len(order) + 1, MISSING, np.int32)
    rank[order] = np.arange(len(order))
    return Column(
        rank[both.indices.fill_null(-1).to_numpy()][places], both.dictionary.take(order).to_pylist()
    )


def _plainly_normalised(texts: pa.Array, missing: Iterable[str]) -> pa.Array:
    """`normalise` in bulk. Null for what needs a closer look: accents, numbers' signs, missing words."""
    plain = pc.ascii_lower(texts)
    is_odd = pc.invert(pc.match_substring_regex(plain, "^[a-z0-9]+( [a-z0-9]+)*$"))
    odd = plain.filter(is_odd)
    words = pc.replace_substring_regex(pc.replace_substring_regex(odd, r"['`\[\]]", ""), "[^a-z0-9]+", " ")
    unusual = pc.match_substring_regex(odd, r"[^ -~]|^ *-?\d+([.,]\d+)? *$")
    plain = pc.replace_with_mask(plain, is_odd, pc.if_else(unusual, None, pc.ascii_trim_whitespace(words)))
    absent = pa.array(["", *map(normalise, missing_set(missing))], plain.type)
    return pc.if_else(pc.is_in(plain, absent), None, plain)
