"""A few letters that stand for a row's content, by which a row without an id can be known again."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.errors import InputError
from grouplink.files.text import TEXT, find_column, header_key, source_of, where
from grouplink.records import roles

_LETTERS = np.frombuffer(b"bcdfghjklmnpqrstvwxz", np.uint8)  # Without vowels, no word can arise.
_LENGTH = 7
_NOT_CONTENT = {
    header_key(name)
    for name in (
        *roles.IDS,
        *roles.TRUTHS,
        *roles.LINK_OUTPUTS,
        roles.FINGERPRINT,
        "decided",
        "input_cluster_id",
    )
}


def fingerprints(frame: pd.DataFrame) -> pd.Series:
    """Seven letters for each row of a table of text.

    Ids, truths and the columns that `link` adds do not count. Nor do case, punctuation and the order of the
    columns or of a number's digits, so that a spreadsheet may rewrite 1861-03-04 as 4/3/1861.

    >>> table = pd.DataFrame({"name": ["Ann", "ANN", "Nan"], "born": ["1861-03-04", "4/3/1861", "4/3/1861"]})
    >>> pd.factorize(fingerprints(table))[0].tolist()
    [0, 0, 1]
    """
    return pd.Series(
        _spelt(sum(_hashes(frame), np.zeros(len(frame), np.uint64))), frame.index, name=roles.FINGERPRINT
    )


def check_order(records: pd.DataFrame, result: pd.DataFrame) -> bool:
    """Refuse a table without ids whose rows have moved since `link` made `result` from it.

    Returns whether the rows could be recognised, which they can after corrections or with a column added.
    """
    header, ids = find_column(result, roles.FINGERPRINT), find_column(result, "record_id")
    if not header or not ids:
        return False
    numbers = pd.Index(np.arange(1, len(records) + 1).astype(str))
    linked = result[header].set_axis(result[ids].array)
    expected = linked[~linked.index.duplicated()].reindex(numbers).fillna("").to_numpy(object)
    for found in readings(records):
        if found.isin(linked).mean() > 0.5:
            wrong = found.to_numpy(object) != expected
            # A corrected row matches no other. One that has moved matches a place that has lost its own.
            if len(moved := np.flatnonzero(wrong & found.isin(expected[wrong]).to_numpy(bool))):
                raise InputError(
                    f"{where(records, moved)}: these rows have moved since {source_of(result)} was made, and "
                    "row numbers are their only ids: restore their order, or link the table again"
                )
            return True
    return False


def readings(frame: pd.DataFrame) -> Iterator[pd.Series]:
    """The fingerprints of the table, of the table without any one column, and without its last columns."""
    hashes = _hashes(frame)
    whole = sum(hashes, np.zeros(len(frame), np.uint64))
    yield pd.Series(_spelt(whole))
    yield from (pd.Series(_spelt(whole - column)) for column in hashes)
    for column in hashes[:0:-1]:
        whole = whole - column
        yield pd.Series(_spelt(whole))


def _hashes(frame: pd.DataFrame) -> list[np.ndarray]:
    return [_column_hash(cells) for header, cells in frame.items() if header_key(header) not in _NOT_CONTENT]


def _column_hash(cells: pd.Series) -> np.ndarray:
    """A sum over a cell's pairs of neighbouring letters and its digits from 1 to 9; 0 if it has none."""
    codes, distinct = pd.factorize(cells)
    texts = pc.utf8_lower(pc.utf8_normalize(pa.array(distinct.to_numpy(object), TEXT), "NFKC"))
    texts = pc.replace_substring_regex(texts, r"[^\pL1-9]+", "")
    offsets = np.frombuffer(texts.buffers()[1], np.int64)[: len(texts) + 1]
    data = np.frombuffer(texts.buffers()[2], np.uint8)[: offsets[-1]]
    before = np.concatenate([np.zeros(1, np.uint8), data])
    before[offsets] = 0
    before = np.where((data > ord("9")) & (before[:-1] > ord("9")), before[:-1], 0)
    terms = _mixed(np.arange(1 << 16, dtype=np.uint64))[before.astype(np.uint16) << 8 | data]
    totals = np.concatenate([np.zeros(1, np.uint64), terms.cumsum()])
    return _mixed(np.diff(totals[offsets]))[codes]


def _mixed(numbers: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), which leaves 0 as it is."""
    numbers = (numbers ^ numbers >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> np.uint64(31)


def _spelt(hashes: np.ndarray) -> pd.arrays.ArrowStringArray:
    base = np.uint64(len(_LETTERS))
    letters = np.column_stack([_LETTERS[hashes // base ** np.uint64(k) % base] for k in range(_LENGTH)])
    return pd.arrays.ArrowStringArray(
        pa.array(letters.view(f"S{_LENGTH}").ravel(), pa.large_binary()).cast(TEXT)
    )
