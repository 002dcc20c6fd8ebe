"""FreeREG's format: an +INFO line, lines of comment, and then fixed columns without a header."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa

from grouplink.errors import InputError
from grouplink.files.text import TEXT, Grid, trimmed

MARK = "+INFO"
_LAYOUTS = {  # by the first letters of BAPTISMS, MARRIAGES and BURIALS
    "BA": """birth_date baptism_date child_first sex father_first mother_first father_last mother_last abode
        father_occupation""",
    "MA": """marriage_date groom_first groom_last groom_age groom_parish groom_status groom_occupation
        groom_abode bride_first bride_last bride_age bride_parish bride_status bride_occupation bride_abode
        groom_father_first groom_father_last groom_father_occupation
        bride_father_first bride_father_last bride_father_occupation
        witness_1_first witness_1_last witness_2_first witness_2_last""",
    "BU": """burial_date deceased_first relationship male_relative_first female_relative_first relative_last
        deceased_last deceased_age abode""",
}


def freereg_grid(lines: Iterable[tuple[int, Sequence[str]]], path: Path) -> Grid:
    """The records under their headers, from the numbered rows of a file."""
    rows = [(line, row) for line, row in lines if any(row)]
    (top, info), *rest = rows[next((k for k, (_, row) in enumerate(rows) if row[0].startswith(MARK)), 0) :]
    comments = {line: row for line, row in rest if row[0].lstrip().startswith(("#", "+"))}
    records = {line: row for line, row in rest if line not in comments and any(row[1:])}
    # In the flexible format, the row after "#,DEF" names the columns.
    if not any(cell.strip().upper() == "DEF" for row in comments.values() for cell in row[1:2]):
        layout = next(
            (_LAYOUTS[kind] for cell in info[4:] if (kind := cell.strip().upper()[:2]) in _LAYOUTS), None
        )
        if layout is None:
            raise InputError(
                f"{path}, line {top}: the fifth cell of FreeREG's {MARK} line must be "
                "BAPTISMS, MARRIAGES or BURIALS"
            )
        header = f"chapman_code parish church register_number {layout} notes film film_number"
        records = {top: header.split(), **records}
    if not records:
        raise InputError(f"{path} has no records")
    columns = zip_longest(*records.values(), fillvalue="")
    return [trimmed(pa.array(cells, TEXT)) for cells in columns], np.array(list(records))
