"""Cutting the table out of a file's cells, without losing a row that could be a record."""

import logging
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.errors import InputError, Option
from grouplink.files import layout
from grouplink.files.layout import HEAD_ROWS, Row
from grouplink.files.text import TEXT, Grid, header_key, text_frame

log = logging.getLogger(__name__)

_FOOT_ROWS = 6
Columns = list[pa.ChunkedArray]


def cut_table(grid: Grid, path: Path, header: bool | None, header_row: int | None) -> pd.DataFrame:
    columns, lines = grid
    filled = [pc.not_equal(cells, "") for cells in columns]
    used = [k for k, mask in enumerate(filled) if pc.any(mask).as_py()]
    if not used:
        raise InputError(f"{path} is empty")
    columns, keep = [columns[k] for k in used], reduce(pc.or_, filled).to_numpy().copy()
    start, blank = int(keep.argmax()), [""] * len(columns)
    if header_row is None:
        top, header = _find_top(_rows(columns, start, HEAD_ROWS), lines[start:], path, header)
        top += start
    elif header_row == 0:
        top, header = start, False
    elif header_row in lines[keep]:
        top, header = int(np.searchsorted(lines, header_row)), True
    else:
        raise InputError(f"{path} has nothing on line {header_row}: correct ", Option("header_row"))
    keep[: top + header] = False
    names = _rows(columns, top, 1)[0] if header else blank
    if any(map(str.isalpha, "".join(names))):
        _drop_repeated_headers(columns, names, keep, lines, path)
    if keep.any():
        _drop_footer(columns, keep, lines, path)
    names = layout.header_names(names, _rows(columns, top - 1, 1)[0] if top and header else blank)
    first, count = int(keep.argmax()), int(keep.sum())
    unbroken = keep[first : first + count].all()
    columns = [cells.slice(first, count) if unbroken else cells.filter(keep) for cells in columns]
    return text_frame(names, columns, lines[keep], str(path))


def _rows(columns: Columns, start: int, count: int) -> list[Row]:
    return [
        list(row) for row in zip(*(cells.slice(start, count).to_pylist() for cells in columns), strict=True)
    ]


def _find_top(head: list[Row], lines: np.ndarray, path: Path, header: bool | None) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    top = layout.first_table_row(head)
    if header is None:
        header = layout.is_header(head[top], head[top + 1 :])
    records = head[top + header :]
    whole = [k for k, row in enumerate(head[:top]) if len(row) > 2 and all(row)]
    doubtful = [k for k, row in enumerate(head[:top]) if layout.resembles_records(row, records)] or whole[1:]
    if doubtful and not header and doubtful[0] == 0:  # A list without a header may start with sparse rows.
        return 0, False
    if doubtful:
        raise InputError(
            f"{path}, line {lines[doubtful[0]]} could be a record, but the table seems to start on line "
            f"{lines[top]}: delete what is above the header, or give its line (0 for none) with ",
            Option("header_row"),
        )
    if top:
        log.info("%s: the table starts on line %d", path, lines[top])
    return top, header


def _drop_repeated_headers(
    columns: Columns, names: Row, keep: np.ndarray, lines: np.ndarray, path: Path
) -> None:
    """A header stands again where files or pages were joined, and must then name the same columns."""
    forms = {form(name) for name in names if name for form in (str, str.lower, str.upper, str.title)}
    forms |= {f"\ufeff{name}" for name in forms} | {f'\ufeff"{name}"' for name in forms}
    known = pa.array(sorted(forms), TEXT)
    rows = np.flatnonzero(keep & reduce(pc.or_, (pc.is_in(cells, known) for cells in columns[:2])).to_numpy())
    named = sum(pc.is_in(cells.take(rows), known).to_numpy().astype(int) for cells in columns)
    keys = list(map(header_key, names))
    for row in rows[2 * named > sum(map(bool, names))]:
        theirs = list(map(header_key, _rows(columns, row, 1)[0]))
        if theirs == keys:
            keep[row] = False
        elif 2 * len(set(theirs) & set(keys) - {""}) > sum(map(bool, keys)):
            raise InputError(
                f"{path}, line {lines[row]} is a second header, with other columns or another order than the "
                "first: put the columns of both parts in one order, or save the parts as separate files"
            )


def _drop_footer(columns: Columns, keep: np.ndarray, lines: np.ndarray, path: Path) -> None:
    first, end = int(keep.argmax()), len(keep) - int(keep[::-1].argmax())
    start = max(first, end - _FOOT_ROWS)
    tail = _rows(columns, start, end - start)
    # The first column's own cells, from rows that have more than one.
    firsts = [
        row[0] for row in _rows(columns, first, min(HEAD_ROWS, end - first - 1)) if row[0] and any(row[1:])
    ]

    def adds_up(row: int, column: int) -> bool:
        cells = columns[column].filter(keep & (np.arange(len(keep)) <= start + row)).to_pandas()
        *above, total = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
        return len(above) > 1 and bool(total == len(above) or abs(np.nansum(above) - total) < 0.01)

    if length := layout.footer_length(tail, [cell for cell in firsts if not layout.is_total(cell)], adds_up):
        log.info("%s: leaving out the totals or notes from line %d on", path, lines[end - length])
        keep[end - length :] = False
