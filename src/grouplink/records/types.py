"""Records as every later stage sees them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MISSING = -1
# A missing date spans all time, so it passes any rule without a special case.
FIRST_DAY, LAST_DAY = -(10**8), 10**8


@dataclass(frozen=True)
class Dates:
    """Closed intervals as int32 days since 1970-01-01. A full date is an interval of one day."""

    earliest: np.ndarray
    latest: np.ndarray


@dataclass(frozen=True)
class Column:
    """An attribute with each distinct value stored once."""

    codes: np.ndarray  # int32 per record: an index into `values`, or MISSING
    values: list[str]  # normalised, distinct and sorted; dates in ISO form
    dates: Dates | None = None  # per value, in a column of dates


@dataclass(frozen=True)
class Records:
    """Records in the string order of their ids, so that a position serves as id and as tie-break."""

    ids: pd.Index  # exactly as the user wrote them
    rows: np.ndarray  # where each record stood in the user's table
    columns: dict[str, Column]  # by role, or by their own name; never an id or a truth
    born: Dates | None = None  # per record, from the birth date or else the baptism date
    source: np.ndarray | None = None  # of several files: per record, its file's number, rising from 0

    def __len__(self) -> int:
        return len(self.ids)
