"""Lists of linked pairs, which may also list pairs that were judged to differ."""

import logging
import re

import numpy as np
import pandas as pd

from grouplink.errors import InputError
from grouplink.files.text import find_column, header_key, source_of, where
from grouplink.records import roles
from grouplink.records.memberships import id_pairs, pair_columns

log = logging.getLogger(__name__)

_YES = ("1", "1.0", "true", "t", "yes", "y", "same", "match", "link", "duplicate", "positive")
_NO = (
    *("0", "0.0", "-1", "false", "f", "no", "n", "different", "distinct", "negative"),
    *(
        f"{no}{joint}{what}"
        for no in ("no", "non", "not", "un")
        for joint in ("", " ", "-", "_")
        for what in ("match", "link")
    ),
)
_VERDICT = re.compile(
    r"(is|true)?(a)?(match(ed|es)?|same\w*|link(ed)?|dup(licate)?|label|verdict|decision|truth|gold|correct|class)"
    r"|clericalmatchscore"
)
_OPPOSITE = re.compile(r"(is)?(diff(erent)?|distinct|(no|non|not|mis)(match|link|same))")


def linked_pairs(frame: pd.DataFrame, records: pd.DataFrame | pd.Index) -> tuple[pd.Series, pd.Series]:
    """The two ids of each pair that a table links. `records` has the ids, or is another table of them.

    >>> table = pd.DataFrame({"id1": ["a", "a"], "id2": ["b", "c"], "match": ["1", "0"]})
    >>> [side.tolist() for side in linked_pairs(table, pd.Index(["a", "b", "c"]))]
    [['a'], ['b']]
    """
    if header := _verdict_column(frame):
        verdicts = frame[header].str.lower()
        if len(odd := np.flatnonzero(~verdicts.isin(_YES + _NO))):
            raise InputError(
                f"{where(frame, odd)}: {header!r} has the verdict {frame[header].iloc[odd[0]][:40]!r}: "
                "write 1 or 0, or same or different, or delete the row"
            )
        opposite = _OPPOSITE.fullmatch(header_key(header)) and not verdicts.isin(["same", "different"]).any()
        linked = verdicts.isin(_NO if opposite else _YES).to_numpy(bool)
        log.info(
            f"{source_of(frame)}: {header!r} says that {linked.sum():,} of {len(frame):,} pairs are links"
        )
        frame = frame[linked].drop(columns=header)
    elif list(frame.columns) == ["column 1", "column 2"] and frame.iloc[:1].to_numpy().tolist() == [
        ["0", "1"]
    ]:
        frame = _without_pandas_header(frame, records)
    return id_pairs(frame)


def _verdict_column(frame: pd.DataFrame) -> str | None:
    if len(frame.columns) < 3:
        return None
    spare = [h for h in frame.columns if h not in pair_columns(frame)]
    judged = {
        h: frame[h].str.lower().isin(_YES + _NO) for h in frame.columns if frame[h].head(1000).nunique() < 12
    }
    named = [h for h in judged if _VERDICT.fullmatch(header_key(h)) or _OPPOSITE.fullmatch(header_key(h))]
    named = [h for h in named if (judged[h] | frame[h].eq("")).any() and (h in spare or judged[h].all())]
    likely = named or [
        h
        for h in spare
        if h in judged and (judged[h] | frame[h].eq("")).all() and frame[h].str.lower().isin(_NO).any()
    ]
    if len(likely) > 1 or (likely and not named and len(spare) > 1):
        raise InputError(
            f"{source_of(frame)}: cannot tell whether {' or '.join(map(repr, likely))} marks the links: "
            "keep the two ids, and the column that does so under the header 'match'"
        )
    return next(iter(likely), None)


def _without_pandas_header(frame: pd.DataFrame, records: pd.DataFrame | pd.Index) -> pd.DataFrame:
    """pandas heads two unnamed columns "0,1", which is also a pair where the ids start from 0."""
    if isinstance(records, pd.DataFrame):
        records = pd.Index(records[find_column(records, *roles.IDS) or records.columns[0]].array)
    rest = frame.iloc[1:]
    if "0" not in records or rest.isin(["0", "1"]).all(axis="columns").any():
        return rest
    raise InputError(
        f"{where(frame, [0])}: 0,1 may be a header or the pair of records 0 and 1: write id1,id2 "
        "in its place if it is a header, and above it if it is a pair"
    )
