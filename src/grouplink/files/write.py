"""Writing files, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.errors import InputError
from grouplink.files.text import TEXT, to_arrow_text

TABLES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")


def check_output(path: str | Path, *inputs: str | Path | None, extensions: tuple[str, ...] = TABLES) -> None:
    """Refuse, before any work is done, an output that cannot be written or that would replace an input."""
    path = Path(path)
    if path.exists() and any(other and Path(other).exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is also an input: choose another name for the output")
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file for the output")
    if not path.name.lower().endswith(extensions):
        raise InputError(f"cannot write {path}: its name must end in {' or '.join(extensions)}")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def make_folder(path: Path) -> None:
    """For a command that writes several files."""
    if path.is_file():
        raise InputError(f"{path} is a file: name a folder for the output")
    path.mkdir(parents=True, exist_ok=True)


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """A hidden path with the same extension, which replaces `path` if the block ends without an error."""
    path = Path(path).resolve()
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        if path.exists():  # A file that its owner has made private stays so.
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        partial.unlink(missing_ok=True)


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write the columns, without the index, in the format that the extension names."""
    check_output(path)
    name = Path(path).name.lower()
    with atomic(path) as partial:
        if name.endswith(".xlsx"):
            from grouplink.files.workbook import write_workbook

            write_workbook(frame, partial)
        elif name.endswith(".parquet"):
            plain = frame.copy(deep=False)
            plain.attrs = {}  # Parquet would store the input's path.
            plain.rename(columns=str).to_parquet(partial, index=False)
        else:
            separator = "\t" if name.endswith((".tsv", ".tsv.gz")) else ","
            with pa.output_stream(partial, "gzip" if name.endswith(".gz") else None) as stream:
                stream.write(_lines([pa.array([str(header)], TEXT) for header in frame.columns], separator))
                for start in range(0, len(frame), step := 1 << 19):
                    part = frame.iloc[start : start + step]
                    stream.write(_lines([_cells(values) for _, values in part.items()], separator))


def _cells(values: pd.Series) -> pa.Array:
    cells = to_arrow_text(values)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _lines(columns: list[pa.Array], separator: str) -> pa.Buffer:
    """Rows of CSV. Arrow's own writer quotes every string, and pandas' takes ten times as long."""
    quote, nothing = pa.scalar('"', TEXT), pa.scalar("", TEXT)
    for k, cells in enumerate(columns):
        everything = _bytes(cells).to_pybytes()
        if any(mark.encode() in everything for mark in f'"\n\r{separator}'):
            quoted = pc.binary_join_element_wise(
                quote, pc.replace_substring(cells, '"', '""'), quote, nothing
            )
            columns[k] = pc.if_else(pc.match_substring_regex(cells, f'["\n\r{separator}]'), quoted, cells)
    columns[-1] = pc.binary_join_element_wise(columns[-1], pa.scalar("\n", TEXT), nothing)
    return _bytes(pc.binary_join_element_wise(*columns, pa.scalar(separator, TEXT)))


def _bytes(cells: pa.Array) -> pa.Buffer:
    """All the strings end to end, as Arrow already holds them."""
    _, offsets, data = cells.buffers()
    start, end = np.frombuffer(offsets, np.int64)[[cells.offset, cells.offset + len(cells)]]
    return data[start:end]
