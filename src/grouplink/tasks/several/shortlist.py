"""A few rows against very many: the large file's possible partners, found from the text alone."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.compiled import in_threads
from grouplink.model.batch import Batch
from grouplink.model.fields import LAST_WORD

_LEAST_ROWS, _LEAST_RATIO = 100_000, 50  # of the large file, and of its rows to all the others'
_MOST_COLUMNS, _MOST_IN_KEY = 6, 3
_MOST_PER_KEY = 8  # rows of the large file
_BEGINNING = 3  # letters


class Shortlist(NamedTuple):
    kept: np.ndarray  # per row of the stacked table
    thinning: dict[
        str, np.ndarray
    ]  # per column and kept row: its value's share of the kept rows / of all rows

    def with_true_rarity(self, batch: Batch, rows: np.ndarray) -> Batch:
        """The rows were kept for their values, which therefore look far commoner than they are."""
        rarity, place = batch.register.rarity.copy(), np.cumsum(self.kept)[rows] - 1
        for k, attribute in enumerate(batch.spans):
            if (name := attribute.removesuffix(LAST_WORD)) in self.thinning:
                parts = 1 + (name + LAST_WORD in batch.spans)
                rarity[:, k] *= self.thinning[name][place] ** (1 / parts)
        return batch._replace(register=batch.register._replace(rarity=np.maximum(rarity, 1)))


def shortlist(table: pd.DataFrame, source: np.ndarray) -> Shortlist | None:
    """The rows that share with a row of the small files one value, or up to three, that few others have."""
    sizes = np.bincount(source)
    if sizes.max() < max(_LEAST_ROWS, _LEAST_RATIO * (len(source) - sizes.max())):
        return None
    small = source != sizes.argmax()
    # Beginnings allow for a slip in every column, where there are too few columns to leave one out.
    forms = 1 + (len(table.columns) <= _MOST_IN_KEY + 1)
    coded = dict(zip(table, in_threads(lambda name: _coded(table[name], small, forms), table), strict=True))
    varied = sorted(coded.values(), key=lambda codes: -len(np.unique(codes[0][small])))[:_MOST_COLUMNS]
    keys = [
        [codes[form] for codes in chosen]
        for count in range(1, _MOST_IN_KEY + 1)
        for chosen in combinations(varied, count)
        for form in range(forms if count > 1 else 1)
    ]
    keys += [[codes[0] for codes in varied]] * (len(varied) > _MOST_IN_KEY)
    kept = small.copy()
    for rows in in_threads(lambda key: _sharing(key, small, len(key) == len(varied)), keys):
        kept[rows] = True

    def thinning(codes: np.ndarray) -> np.ndarray:
        own = codes[kept] + 1
        shares = np.bincount(own)[own] / len(own) / (np.bincount(codes + 1)[own] / len(codes))
        return np.where(own > 0, shares, 1)

    return Shortlist(kept, {name: thinning(codes[0]) for name, codes in coded.items()})


def _coded(values: pd.Series, small: np.ndarray, count: int) -> list[np.ndarray]:
    """Numbers for each row's text and perhaps for its beginning; -1 if no row of the small files has it."""
    codes, distinct = pd.factorize(values)
    texts = pc.utf8_lower(pa.table({"text": distinct.array})["text"].combine_chunks())
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKD")
    texts = pc.replace_substring(texts, " ", "")  # All this is roughly `normalise`, but far faster.
    is_odd = pc.invert(pc.utf8_is_alnum(texts))
    texts = pc.replace_with_mask(
        texts, is_odd, pc.replace_substring_regex(texts.filter(is_odd), r"[^\pL\pN]+", "")
    )
    forms = []
    for form in (texts, pc.utf8_slice_codeunits(texts, 0, _BEGINNING))[:count]:
        wanted = pc.unique(form.take(codes[small]))
        forms.append(
            pc.index_in(form, wanted.filter(pc.not_equal(wanted, ""))).fill_null(-1).to_numpy()[codes]
        )
    return forms


def _sharing(key: list[np.ndarray], small: np.ndarray, is_whole: bool) -> np.ndarray:
    """The rows that have a small row's key, unless it is common. If it is a whole row, the first few."""
    rows = np.flatnonzero(key[0] >= 0)
    number = key[0][rows].astype(np.int64)
    for codes in key[1:]:
        held = codes[rows] >= 0
        rows, number = rows[held], number[held] * (codes.max() + 1) + codes[rows[held]]
    found = pd.Index(np.unique(number[small[rows]])).get_indexer(number)
    rows, found = rows[found >= 0], found[found >= 0]
    if is_whole:
        return rows[pd.Series(found).groupby(found).cumcount() < 4 * _MOST_PER_KEY]
    return rows[np.bincount(found, ~small[rows])[found] <= _MOST_PER_KEY]
