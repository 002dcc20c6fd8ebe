"""Our own results read again, with one id for each record however many columns name it."""

import pandas as pd

from grouplink.files.text import as_text
from grouplink.records.sources import JOINT, with_qualified_ids

MENTION = ["register", "record_id", "role"]


def lists_mentions(frame: pd.DataFrame) -> bool:
    return set(MENTION) <= set(frame.columns)


def with_whole_ids(table: pd.DataFrame) -> pd.DataFrame:
    """As text, with the ids `source:record_id` for several files and `register:record_id:role` for mentions.

    >>> with_whole_ids(pd.DataFrame([["births", 12, "father"]], columns=MENTION))["record_id"].tolist()
    ['births:12:father']
    """
    frame = as_text(table)
    if lists_mentions(frame):
        return frame.assign(record_id=frame["register"] + JOINT + frame["record_id"] + JOINT + frame["role"])
    return with_qualified_ids(frame)


def mention_records(mentions: pd.DataFrame) -> pd.DataFrame:
    """A reconstitution's mentions as plain records: an id, and what the register says."""
    added = ["register", "role", "cluster_id", "confidence", "decided"]
    return with_whole_ids(mentions).drop(columns=added, errors="ignore")
