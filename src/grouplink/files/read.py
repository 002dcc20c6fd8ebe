"""The one reader of users' tables: CSV, Parquet and spreadsheets, as people save them."""

import csv
import io
import logging
import re
from collections import Counter
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grouplink.errors import InputError
from grouplink.files.cut import cut_table
from grouplink.files.freereg import MARK, freereg_grid
from grouplink.files.layout import HEAD_ROWS, first_table_row
from grouplink.files.text import LONGEST_CELL, TEXT, Grid, as_text, check_expansion, trimmed

log = logging.getLogger(__name__)

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
SEPARATORS = ",;\t|"


def read_table(
    path: str | Path,
    *,
    encoding: str | None = None,
    header: bool | None = None,
    header_row: int | None = None,
) -> pd.DataFrame:
    """Read a table as text. The index holds line numbers, and `attrs["source"]` the path.

    The separator, the encoding and the header row are found from the file. A file whose first row is data
    gets the headers "column 1", "column 2" and so on; `header` settles that question instead. `header_row`
    is the line of the header, or 0 if every line is a record.
    """
    path = Path(path)
    if not path.exists() or path.is_dir():
        raise InputError(f"{path} is a folder, not a file" if path.is_dir() else f"{path}: no such file")
    if path.suffix.lower() in (".parquet", ".pq"):
        return _read_parquet(path)
    if path.suffix.lower() in SPREADSHEETS:
        from grouplink.files.sheets import spreadsheet_grid

        grid = spreadsheet_grid(path)
        if header_row is None and grid[0][0][0].as_py() == MARK:
            rows = zip(*(cells.to_pylist() for cells in grid[0]), strict=True)
            grid = freereg_grid(enumerate(rows, 1), path)
    else:
        grid = _csv_grid(read_text(path, encoding), path, header_row)
    table = cut_table(grid, path, header, header_row)
    given = {"encoding": encoding, "header_row": header_row}
    table.attrs |= {key: value for key, value in given.items() if value is not None}
    return table


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, which may be compressed, in UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    compression = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(path.suffix.lower())
    try:
        data = path.read_bytes()
        if compression:
            data = _expanded(data, compression, path)
        if encoding:
            return data.decode(encoding).removeprefix("\ufeff")
    except (OSError, LookupError, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    fits = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False
    )
    # Windows-1252 fits nearly any bytes, and the library's own ranking can prefer it to valid UTF-8.
    if (best := min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)) is None:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252: "
            "save it as UTF-8, correct its extension, or set the config key 'encoding'"
        )
    text = str(best)
    if best.encoding == "cp1252" and not data.isascii():
        # No western language has whole words of accented letters, which is how Russian would come out.
        page = (
            1251
            if len(re.findall(rb"(?<![a-zA-Z])[\xc0-\xff][\xe0-\xff]{4}", data[:LONGEST_CELL])) > 9
            else 1252
        )
        text = data.decode(f"cp{page}", "replace")
        log.warning(
            "%s is read as Windows-%d: if its letters come out wrong, set the config key 'encoding'",
            path,
            page,
        )
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise InputError(
            f"{path} is not text: line {line} has a NUL byte; remove it, or correct the extension"
        )
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def _expanded(data: bytes, compression: str, path: Path) -> bytes:
    packed, parts, size = pa.BufferReader(data), [], 0
    stream = pa.CompressedInputStream(packed, compression)
    while part := stream.read(1 << 23):
        parts.append(part)
        size += len(part)
        check_expansion(size, packed.tell(), path)
    return b"".join(parts)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    try:
        table = ParquetFile(path).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from error
    table = table.select([name for name in table.column_names if not name.startswith("__index_level_")])
    frame = as_text(table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True))
    frame.attrs["source"] = str(path)
    return frame


def _csv_grid(text: str, path: Path, header_row: int | None) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_CELL))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if header_row and header_row > 1:  # What stands above the header has no say.
        *above, body = text.split("\n", header_row - 1)
        if len(above) == header_row - 1 and body.strip():
            text = "\n" * len(above) + body
    # Excel's hint. Blanking it keeps the line numbers.
    if text[:4].lower() == "sep=" and text[4:5] in tuple(SEPARATORS):
        separator, text = text[4:5], text[5:]
    elif re.match(r"(\w+ )?\w*names?\r?\n[^,\n]+, [^,\n]+\n", text, re.IGNORECASE):  # A list: Bain, Ann
        separator = "\t"
    else:
        separator = max(SEPARATORS, key=lambda choice: _regularity(text, choice))
    if not text or text.isspace():
        raise InputError(f"{path} is empty")
    if '"' in text:
        text = _with_nicknames_quoted(text, separator)
    if header_row is None and re.match(rf'(.*\n){{0,9}}"?{re.escape(MARK)}\b', text):
        return freereg_grid(zip(*_rows(text, separator, path), strict=False), path)
    if grid := _regular_grid(text, separator):
        return grid
    # Typed ditto marks would open and close a quotation, and swallow the rows between them.
    if '"' in text:
        edge = re.escape(separator)
        quoted, dittos = re.subn(rf'(?<![^{edge}\n]) ?" ?(?![^{edge}\n])', '""""', text)
        if dittos and (grid := _regular_grid(quoted, separator)):
            return grid
    return _irregular_grid(text, separator, path, header_row)


def _with_nicknames_quoted(text: str, separator: str) -> str:
    """A typed cell such as "Nan" Ann starts with a quotation mark that is part of it."""
    edge = re.escape(separator) if separator != "\t" else r"\t"
    nickname = rf'"[^"\n]+" *[^"\n {edge}][^\n{edge}]*'
    if not pc.match_substring_regex(pa.scalar(text, TEXT), rf"(^|[\n{edge}]) *{nickname}").as_py():
        return text
    cell = rf'(?<![^\n{edge}]) *(?:"(?:[^"]|"")*+" *(?![^\n{edge}])|({nickname}))'
    return re.sub(cell, lambda found: '"' + found[1].replace('"', '""') + '"' if found[1] else found[0], text)


def _head(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text[:LONGEST_CELL].lstrip("\n"), newline="")
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD_ROWS))


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows a separator splits into one same number of cells, and that number."""
    widths = Counter(len(row) for row in _head(text, separator) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _regular_grid(text: str, separator: str) -> Grid | None:
    """The quick way, for a file with one row on each line and the same number of cells in each."""
    widths = [len(row) for row in _head(text, separator)]
    if f'{separator} "' in text[:LONGEST_CELL] or not any(widths):
        return None
    names = [str(k) for k in range(max(widths))]
    # Titles are padded to the width of the table.
    blank = len(text[:LONGEST_CELL]) - len(text[:LONGEST_CELL].lstrip("\n"))
    *titles, body = text.split("\n", blank + widths.index(len(names)))
    if any(separator in title for title in titles):
        return None
    data = "".join([*(title + separator * (len(names) - 1) + "\n" for title in titles), body]).encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 23),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != data.count(b"\n") + (not data.endswith(b"\n")):
        return None
    return [trimmed(cells) for cells in table.columns], np.arange(1, len(table) + 1)


def _rows(text: str, separator: str, path: Path) -> tuple[list[int], list[tuple[str, ...]]]:
    """The line on which each row starts, with the line after the last; and the rows."""
    # StringIO would take four times the memory.
    source = (line[0] for line in re.finditer(r".+\n?|\n", text))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    rows, lines = [], [1]
    try:
        for cells in reader:
            rows.append(tuple(cells))  # The garbage collector soon stops visiting tuples.
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(
            f"{path}, line {lines[-1]}: a quotation mark is not closed or has text after it, "
            f"or a cell has more than {LONGEST_CELL:,} characters, which is the limit"
        ) from error
    return lines, rows


def _irregular_grid(text: str, separator: str, path: Path, header_row: int | None) -> Grid:
    lines, rows = _rows(text, separator, path)
    start = next((k for k, row in enumerate(rows) if row), 0)
    head = [[cell.strip() for cell in row] for row in rows[start : start + HEAD_ROWS]]
    top = start + (first_table_row(head) if header_row is None and any(map(any, head)) else 0)
    width = len(rows[top])
    for row, line, following in zip(rows[top:], lines[top:], lines[top + 1 :], strict=False):
        spanned = separator.join(row).split("\n") if following > line + 1 and width > 2 else ()
        if spanned and sum(part.count(separator) == width - 1 for part in spanned) > len(spanned) / 2 + 0.5:
            raise InputError(
                f"{path}: quotation marks on lines {line} and {following - 1} make one cell of the rows "
                "between them: remove the marks"
            )
        if len(row) > width and "".join(row[width:]).strip():
            raise InputError(
                f"{path}, line {line} has {len(row)} cells but line {lines[top]} has {width}: "
                f"put quotation marks round any value that holds {separator!r}"
            )
    short = [k for k in range(top, len(rows)) if len(rows[k]) < width and "".join(rows[k]).strip()]
    if short:
        log.warning(
            f"{path}: {len(short):,} line(s), such as line {lines[short[0]]}, have too few cells: "
            "their last columns are taken as empty"
        )
    columns = islice(zip_longest(*rows, fillvalue=""), width)
    return [trimmed(pa.array(cells, TEXT)) for cells in columns], np.array(lines[:-1])
