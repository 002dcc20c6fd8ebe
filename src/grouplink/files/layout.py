"""Where the table stands among the rows of a file: titles above it, its header, totals below."""

import re
from collections.abc import Callable
from itertools import zip_longest
from statistics import median_low

Row = list[str]
HEAD_ROWS = 60
_NOTE = re.compile(r"[#*]|[\w ]{3,20}: ")
_DATE = re.compile(r"9[-/. ]+\w+[-/., ]+9|[a-z]+\.? 9,? 9")  # as a shape
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|razem|итого|всего)\b.{0,40}", re.IGNORECASE
)


def first_table_row(rows: list[Row]) -> int:
    """The first row that is as wide as the table, passing over titles and notes."""
    filled = [sum(map(bool, row)) for row in rows]
    typical = median_low(count for count in filled if 2 * count > max(filled))
    # A saved index leaves the first header empty.
    widths = [
        count + (count > 0 and not row[0] and all(row[1:])) for count, row in zip(filled, rows, strict=True)
    ]
    wide = [k for k, width in enumerate(widths) if 2 * width > max(filled) and width >= 0.75 * typical]
    # Notes can be as wide as a narrow table. Then a gap, and a header that names ids, show where it starts.
    starts = [k for k in wide[:6] if k == wide[0] or not filled[k - 1]]
    top = next((k for k in starts if _heads_ids(rows[k], rows[k + 1 :])), wide[0])
    if top + 2 < len(rows) and _completes(rows[top], rows[top + 1]):
        return top + 1
    # A header that leaves some columns unnamed is narrower than its records.
    narrower = top > 0 and 2 * filled[top - 1] > max(filled) and is_header(rows[top - 1], rows[top:])
    if narrower and not is_header(rows[top], rows[top + 1 :]):
        return top - 1
    return top


def is_header(row: Row, below: list[Row]) -> bool:
    """False if the row resembles the data below it, as in a bare list of pairs.

    >>> is_header(["id1", "id2"], [["R7", "R12"]]), is_header(["R3", "R9"], [["R7", "R12"]])
    (True, False)
    """
    numbered = len(row) > 2 and row == [str(k) for k in range(len(row))]  # as pandas heads unnamed columns
    if _heads_ids(row, below) or row[:2] == ["", "0"] or numbered:
        return True
    if any(_DATE.fullmatch(shape) for shape in _shared_shapes(row, below)):
        return False
    shapes = {_shape(cell) for other in below if other != row for cell in other if cell}
    alike = sum(_shape(cell) in shapes for cell in row)
    if not below:
        alike = sum(bool(re.fullmatch(r"[A-Z]?[\d.]+", cell)) for cell in row)
    return 3 * alike < sum(map(bool, row))


def header_names(row: Row, above: Row) -> list[str]:
    """Names for all columns. Repeated ones take the group name above them: "Mother" over "First"."""
    names, group = [], ""
    for k, name in enumerate(row):
        group = above[k] or group
        if sum(map(bool, above)) > 1 and (row.count(name) > 1 or not name):
            name = f"{group} {name}" if name else above[k]
        names.append(" ".join(name.split()) or f"column {k + 1}")
    return names


def resembles_records(row: Row, records: list[Row]) -> bool:
    """Whether a row above the header has cells like those below it, column for column."""
    alike = len(_shared_shapes(row, records))
    return alike > 1 and 2 * alike > sum(map(bool, row))


def footer_length(rows: list[Row], firsts: Row, adds_up: Callable[[int, int], bool]) -> int:
    """How many of the last rows cannot be records: totals, a rule, or sentences below a gap.

    `firsts` are first cells of records. `adds_up(row, column)` says if a cell sums or counts those above.
    """
    coded = bool(firsts) and all(re.search(r"\d", cell) for cell in firsts)
    longest = max((len(cell.split()) for cell in firsts), default=0)

    def is_note(row: Row) -> bool:
        length = len(row[0].split())
        unlike = _NOTE.match(row[0]) or length > longest + (0 if coded else 3)
        return not any(row[1:]) and bool(unlike)

    def is_sum(k: int) -> bool:
        label, *numbers = [column for column, cell in enumerate(rows[k]) if cell]
        if not is_total(rows[k][label]) or any(map(str.isalpha, "".join(rows[k][label + 1 :]))):
            return False
        return (
            (coded and label == 0) or ":" in rows[k][label] or any(adds_up(k, column) for column in numbers)
        )

    for k, row in enumerate(rows):
        if all(is_note(other) for other in rows[k + 1 :] if any(other)):
            rule = any(row) and not any(map(str.isalnum, "".join(row)))
            if rule or (is_sum(k) if any(row) else len(row) > 2):
                return len(rows) - k
    return 0


def is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell))


def _completes(groups: Row, parts: Row) -> bool:
    """Whether a row is the second of a header, as in "No,Mother,,Father," over ",First,Last,First,Last"."""
    repeats = len({part for part in parts if part and parts.count(part) > 1})
    under_blanks = [part for group, part in zip_longest(groups, parts) if not group]
    return repeats > 1 and bool(under_blanks) and all(under_blanks) and not re.search(r"\d", "".join(parts))


def _heads_ids(row: Row, below: list[Row]) -> bool:
    """Whether a cell is the header of a column of ids. ID among other states is Idaho."""
    return any(
        re.search(r"(\b|_)id$", cell, re.IGNORECASE)
        and (cell != "ID" or k == 0 or any(re.search(r"\d", "".join(other[k : k + 1])) for other in below))
        for k, cell in enumerate(row)
    )


def _shared_shapes(row: Row, below: list[Row]) -> list[str]:
    columns = zip_longest(*below, fillvalue="")
    return [
        _shape(cell)
        for cell, others in zip(row, columns, strict=False)
        if cell and _shape(cell) in map(_shape, others)
    ]


def _shape(cell: str) -> str:
    return re.sub(r"[\da-f]{8}[\da-f-]*|\d+([.,]\d+)?", "9", cell.lower())
