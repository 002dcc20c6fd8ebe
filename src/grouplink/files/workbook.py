"""Spreadsheets for people to read: each family's records together, and a sheet of families."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from grouplink.errors import InputError
from grouplink.files.text import find_column, to_arrow_text

MOST_ROWS, LONGEST_TEXT = 1_048_575, 32_767  # Excel's own limits


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"a spreadsheet holds {MOST_ROWS:,} rows, not {rows:,}: write .csv or .parquet")


def write_workbook(frame: pd.DataFrame, path: Path) -> None:
    check_rows(len(frame))
    columns = {str(name): _cells(values) for name, values in frame.items()}
    for name, cells in columns.items():
        if any(isinstance(cell, str) and len(cell) > LONGEST_TEXT for cell in cells):
            raise InputError(
                f"a spreadsheet cell holds {LONGEST_TEXT:,} characters, but {name!r} has a longer value: "
                "write .csv or .parquet"
            )
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
            if "cluster_id" not in columns or frame.empty:
                _add_sheet(book, "Records", columns)
                return
            family = pd.factorize(columns["cluster_id"], use_na_sentinel=False)[0]
            order = np.argsort(family, kind="stable")
            grouped = {name: cells[order] for name, cells in columns.items()}
            if find_column(frame, "record_id"):
                _add_sheet(book, "Records", grouped, shaded=family[order] % 2)
            else:  # Row numbers are these records' only ids, so the rows must stay where they are.
                _add_sheet(book, "Records", columns)
            _add_sheet(book, "Families", _families(grouped, np.bincount(family)))
    except FileCreateError as error:
        raise OSError(str(error)) from error


def _cells(values: pd.Series) -> np.ndarray:
    """Measures stay numbers. All else is text, which a spreadsheet cannot take for a formula or a date."""
    if pd.api.types.is_float_dtype(values):
        return values.to_numpy(object, na_value="")
    if pd.api.types.is_integer_dtype(values) and not str(values.name).lower().endswith("id"):
        return values.to_numpy(object, na_value="") if values.abs().lt(10**15).all() else _texts(values)
    return _texts(values)


def _texts(values: pd.Series) -> np.ndarray:
    return np.array(to_arrow_text(values).to_pylist(), object)


def _families(grouped: dict[str, np.ndarray], sizes: np.ndarray) -> dict[str, np.ndarray]:
    """A row for each family: its size, its lowest confidence, and the different values of each column."""
    ends = np.cumsum(sizes)
    spans = list(zip((ends - sizes).tolist(), ends.tolist(), strict=True))
    families = {"cluster_id": grouped["cluster_id"][ends - 1], "number_of_records": sizes.astype(object)}
    for name, cells in grouped.items():
        if name in families or name.startswith(("alternative_", "row_fingerprint")):
            continue
        values = [[cell for cell in dict.fromkeys(cells[start:end]) if cell != ""] for start, end in spans]
        if name == "confidence":
            families["lowest_confidence"] = np.array([min(own, default="") for own in values], object)
        else:
            families[name] = np.array([_listed(own) for own in values], object)
    return families


def _listed(values: list[object]) -> str:
    text = "; ".join(map(str, values))
    return text if len(text) <= 1000 else text[:1000] + "…"


def _add_sheet(
    book: Any, title: str, columns: dict[str, np.ndarray], shaded: np.ndarray | None = None
) -> None:
    sheet = book.add_worksheet(title)
    shades: tuple[dict[str, str], ...] = ({}, {"bg_color": "#E8EEF5"})
    plain = [book.add_format(shade) for shade in shades]
    text = [book.add_format({"num_format": "@", **shade}) for shade in shades]
    heading = book.add_format({"bold": True, "bottom": 1})
    for k, (name, cells) in enumerate(columns.items()):
        sheet.set_column(k, k, min(40, max([len(name) + 2, *(len(str(cell)) for cell in cells[:200])]) + 2))
        _write_text(sheet, 0, k, name, heading)
    row = 0
    for row, values in enumerate(zip(*columns.values(), strict=True), 1):
        shade = 0 if shaded is None else shaded[row - 1]
        if shade:
            sheet.set_row(row, None, plain[shade])
        for k, cell in enumerate(values):
            if not isinstance(cell, str):
                sheet.write_number(row, k, cell, plain[shade])
            elif cell:
                _write_text(sheet, row, k, cell, text[shade])
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row, len(columns) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would pass this on as its own markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
