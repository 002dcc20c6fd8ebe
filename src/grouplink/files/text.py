"""Tables of text, the one form in which users' data enters the package."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.errors import InputError, unknown_name

TEXT = pa.large_string()
LONGEST_CELL = 100_000
_MOST_EXPANSION, _SMALL_FILE = 100, 64 << 20  # Tables of records shrink to a fifth or a tenth.
Grid = tuple[list[pa.ChunkedArray], np.ndarray]  # the cells by column, and each row's line number


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Any DataFrame in the form that `read_table` gives: trimmed text, with "" for an empty cell.

    >>> as_text(pd.DataFrame({"year": [1861, None], "name": [" Ann", None]})).to_numpy().tolist()
    [['1861', 'Ann'], ['', '']]
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"give a DataFrame, such as `read_table` returns, not a {type(frame).__name__}")
    source = frame.attrs.get("source")
    if named_levels := [name for name in frame.index.names if name is not None and name not in frame]:
        frame, source = frame.reset_index(named_levels), None
    lines = frame.index if source else pd.RangeIndex(1, len(frame) + 1)
    columns = [trimmed(to_arrow_text(values)) for _, values in frame.items()]
    return text_frame([str(name).strip() for name in frame.columns], columns, lines, source)


def text_frame(
    headers: list[str], columns: list[pa.ChunkedArray], lines: Iterable[int], source: str | None
) -> pd.DataFrame:
    if repeated := [name for name in headers if headers.count(name) > 1]:
        raise InputError(f"{source or 'the table'} has two columns called {repeated[0]!r}: rename one")
    frame = pd.DataFrame(
        {name: pd.arrays.ArrowStringArray(cells) for name, cells in zip(headers, columns, strict=True)},
        index=lines,
    )
    if source:
        frame.attrs["source"] = source
    for name, cells in zip(headers, columns, strict=True):
        if (pc.max(pc.binary_length(cells)).as_py() or 0) <= LONGEST_CELL:  # Bytes are quicker to count.
            continue
        if len(long := np.flatnonzero(pc.utf8_length(cells).to_numpy() > LONGEST_CELL)):
            raise InputError(
                f"{where(frame, long)}: a cell of {name!r} has more than {LONGEST_CELL:,} characters, "
                "which is the limit: shorten it, or leave the column out"
            )
    return frame


def check_expansion(size: int, compressed: int, path: object) -> None:
    """Refuse a small file that would fill the memory."""
    if size > max(_SMALL_FILE, _MOST_EXPANSION * compressed):
        raise InputError(
            f"{path} expands to more than {_MOST_EXPANSION} times its size, which is the limit: "
            "if it is a table of records, save it as uncompressed text"
        )


def to_arrow_text(values: pd.Series) -> pa.Array | pa.ChunkedArray:
    """A column as Arrow strings without nulls."""
    if pd.api.types.infer_dtype(values) in ("string", "integer") and values.dtype != object:
        return pa.array(values).cast(TEXT).fill_null("")
    if pd.api.types.infer_dtype(values) == "string":
        return pa.array(values, TEXT, from_pandas=True).fill_null("")
    if pd.api.types.is_float_dtype(values):
        numbers = pa.array(values.to_numpy(na_value=np.nan), from_pandas=True)
        if not pc.any(
            pc.greater_equal(pc.abs(numbers), 1e9)
        ).as_py():  # Arrow writes large ones with exponents.
            return numbers.cast(TEXT).fill_null("")
    try:
        codes, distinct = pd.factorize(values)
    except (TypeError, NotImplementedError):  # Lists and the like cannot be hashed.
        codes, distinct = pd.factorize(values.astype(object).map(str, na_action="ignore"))
    return pa.array(["", *map(cell_text, distinct.tolist())], TEXT).take(codes + 1)


def cell_text(value: object) -> str:
    """A spreadsheet's or a DataFrame's value as its user sees it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def trimmed(cells: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(pa.chunked_array([cells]) if isinstance(cells, pa.Array) else cells)


@lru_cache(4096, typed=True)
def header_key(name: object) -> str:
    """What is left of a header without case, accents, spaces and punctuation.

    >>> header_key("Mother's  Prénom ")
    'mothersprenom'
    """
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", str(name)).casefold())


def find_column(frame: pd.DataFrame, *names: str) -> str | None:
    """The frame's header for the first of `names` that it has, ignoring case, spaces and punctuation."""
    for name in names:
        if name in frame.columns:
            return name
        matches = [header for header in frame.columns if header_key(header) == header_key(name)]
        if len(matches) > 1:
            raise InputError(f"{source_of(frame)} has both {matches[0]!r} and {matches[1]!r}: rename one")
        if matches:
            return matches[0]
    return None


def require_column(frame: pd.DataFrame, *names: str) -> str:
    """`find_column`, or an error that suggests the nearest header."""
    if (header := find_column(frame, *names)) is None:
        raise InputError(f"{source_of(frame)}: {unknown_name('column', names[0], frame.columns)}")
    return header


def source_of(frame: pd.DataFrame | pd.Series) -> str:
    return frame.attrs.get("source", "the table")


def where(frame: pd.DataFrame | pd.Series, positions: Iterable[int]) -> str:
    """Where some rows stand, for a message: "births.csv, lines 3, 8"."""
    numbers = frame.index[np.asarray(positions)]
    unit = "line" if "source" in frame.attrs else "row"
    listed = ", ".join(map(str, numbers[:5])) + (
        f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    )
    return f"{source_of(frame)}, {unit}{'s' * (len(numbers) > 1)} {listed}"
