"""The cells of a spreadsheet."""

import datetime
import logging
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from grouplink.errors import InputError
from grouplink.files.layout import HEAD_ROWS, first_table_row
from grouplink.files.text import TEXT, Grid, cell_text, check_expansion, header_key, trimmed

log = logging.getLogger(__name__)


def spreadsheet_grid(path: Path) -> Grid:
    """The longest visible sheet."""
    merges = path.suffix.lower() != ".ods"
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_expansion(sum(part.file_size for part in archive.infolist()), path.stat().st_size, path)
        book = CalamineWorkbook.from_path(path)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path} as a spreadsheet: {error}") from error
    sheets = sorted((s for s in sheets if s.height), key=lambda s: (s.width < 2, -s.height))
    if not sheets:
        raise InputError(f"{path} is empty")
    sheet, *others = sheets
    own = _headers(sheet)
    for other in others:
        theirs = _headers(other)
        if 2 * len(own & theirs) > len(own | theirs) and (sheet.name, other.name) != ("Records", "Families"):
            raise InputError(
                f"{path} has much the same columns on the sheets {sheet.name!r} and {other.name!r}: "
                "put the records on one sheet, in a file without the other"
            )
    if others:
        log.info("%s: reading the sheet %r", path, sheet.name)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    if merges and any(datetime.time() in row for row in rows):
        _restore_early_dates(rows, path, sheet.name)
    # A cell merged over several rows, such as the parents of three children, belongs to each of them.
    merged = sheet.merged_cell_ranges if merges else None
    for (top, left), (bottom, _) in merged or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    columns = [trimmed(pa.array(map(cell_text, cells), TEXT)) for cells in zip(*rows, strict=True)]
    return columns, np.arange(1, len(rows) + 1)


def _headers(sheet: CalamineSheet) -> set[str]:
    head = [[cell_text(cell).strip() for cell in row] for row in sheet.to_python(nrows=HEAD_ROWS)]
    return set(map(header_key, head[first_table_row(head)])) - {""} if any(map(any, head)) else set()


def _restore_early_dates(rows: list[list[Any]], path: Path, name: str) -> None:
    """A date before 1900 is stored as a negative number, which calamine takes for midnight."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError(
            f"{path} may hold dates before 1900, which are lost in this format: save it as .xlsx"
        )
    from openpyxl import load_workbook

    with path.open("rb") as file:
        book = load_workbook(file, read_only=True, data_only=True)
        for row, cells in zip(rows, book[name].iter_rows(1, len(rows), 1, len(rows[0])), strict=False):
            for k in (k for k, value in enumerate(row) if value == datetime.time()):
                # Where days count from 1904, only the format tells its first day from midnight.
                dated = book.epoch.year == 1904 and re.search(
                    r"[dy]", cells[k].number_format or "", re.IGNORECASE
                )
                row[k] = book.epoch if dated and cells[k].value == datetime.time() else cells[k].value
