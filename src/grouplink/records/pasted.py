"""Finding a second header among the records, where two tables with differently worded headers were joined."""

import numpy as np
import pandas as pd

from grouplink.errors import InputError
from grouplink.files.text import where
from grouplink.records import contents
from grouplink.records.headers import meaning

_MOST_TRIED = 200


def check_one_header(frame: pd.DataFrame) -> None:
    """A header has no digit in a column of numbers or dates, and most of its cells are words for columns."""
    numbers = next((cells for _, cells in frame.items() if contents.holds_numbers(cells)), None)
    if numbers is None or len(frame.columns) < 3:
        return
    rows = np.flatnonzero((numbers.ne("") & ~numbers.str.contains(r"\d")).to_numpy(bool))
    for row in rows[~numbers.iloc[rows].duplicated().to_numpy(bool)][:_MOST_TRIED]:
        cells = [cell[:200] for cell in frame.iloc[row] if cell]
        keys = {said.key for said in map(meaning, cells) if said.field and not said.unknown}
        if len(keys) > max(2, len(cells) / 2):
            raise InputError(
                f"{where(frame, [row])} is a second header, unlike the first: put the columns of both parts "
                "in one order and delete this row, or save the parts as separate files"
            )
