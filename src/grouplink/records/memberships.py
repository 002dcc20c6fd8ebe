"""Clusterings and truths, from the tables that this and other tools write."""

import logging
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.errors import InputError, Option
from grouplink.files.text import find_column, require_column, source_of, where
from grouplink.records import roles
from grouplink.records.fingerprints import check_order
from grouplink.records.prepare import checked_ids, record_ids
from grouplink.records.text import MISSING_WORDS

log = logging.getLogger(__name__)

_MOST_TYPED = 100_000
_UNLABELLED = [
    "",
    "?",
    "-",
    *(w for word in MISSING_WORDS for w in (word, word.upper(), word[0].upper() + word[1:])),
]
_PREDICTED = re.compile(r"^pred|predict|cluster|^(group|link|linked)([ _]?id)?$", re.IGNORECASE)
_THRESHOLD = r"(cluster\D*|mw_)?-?\d[\d._,]*|cluster_mw_(minus_)?inf"
_PAIRS = (
    ("record_id_l", "record_id_r"),
    ("unique_id_l", "unique_id_r"),
    ("record_id_1", "record_id_2"),
    ("id_1", "id_2"),
    ("id_l", "id_r"),
    ("left", "right"),
    ("source", "target"),
    ("level_0", "level_1"),
)


def membership(frame: pd.DataFrame, *, truth: bool, column: str | None = None) -> pd.Series:
    """The label of each record, indexed by its id. NA is unlabelled.

    >>> table = pd.DataFrame({"record_id": ["a", "b"], "family_id": ["F1", "F2"], "cluster_id": ["a", "a"]})
    >>> membership(table, truth=True).to_dict(), membership(table, truth=False).to_dict()
    ({'a': 'F1', 'b': 'F2'}, {'a': 'a', 'b': 'a'})
    """
    headers = [_named_column(frame, column)] if column else _label_columns(frame, truth)
    if len(headers) > 1:
        raise InputError(
            f"{source_of(frame)} holds several clusterings: choose a column from {', '.join(headers)}"
        )
    ids = _ids(frame, headers)
    if truth and len(frame.columns) == 2 and not column and _named_pair(frame):
        raise InputError(
            f"{source_of(frame)} has two columns of ids: if it lists pairs, add ", Option("truth_pairs", True)
        )
    return _labels(frame[headers[0]], ids)


def predictions(frame: pd.DataFrame) -> dict[str, pd.Series]:
    """Every clustering in a table, by header: `cluster_id`, or else a column per threshold."""
    headers = _label_columns(frame, truth=False)
    ids = _ids(frame, headers)
    return {header: _labels(frame[header], ids) for header in headers}


def with_ids_of(frame: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """A table with no known header for its ids, with the column that holds the other's named record_id."""
    theirs = find_column(other, *roles.IDS)
    if not theirs or find_column(frame, *roles.IDS):
        return frame
    if len(frame.columns) < 3:
        if not roles.named_roles(frame, {}).get("record_id"):
            check_order(frame, other)
        return frame
    ids, own = pd.Index(other[theirs].array), record_ids(frame)
    for header, cells in () if own.equals(ids) else frame.items():
        column = pd.Index(cells.array)
        if column.is_unique and not column.equals(own) and column.isin(ids).all():
            if own.isin(ids).all() and not column.equals(ids):
                raise InputError(
                    f"the ids of {source_of(other)} could be {header!r} or the row numbers of "
                    f"{source_of(frame)}: give that a column called record_id"
                )
            return frame.assign(record_id=cells)
    if not roles.named_roles(frame, {}).get("record_id") and not check_order(frame, other):
        log.info(
            "%s has no ids, so its rows must be in the order in which they were linked", source_of(frame)
        )
    return frame


def pair_columns(frame: pd.DataFrame) -> tuple[str, str]:
    """The headers of the two ids in a table of pairs: those with known names, or else the first two."""
    if named := _named_pair(frame):
        return named
    headers = _without_saved_index(frame)
    if len(headers) < 2:
        raise InputError(f"{source_of(frame)} has one column, but a list of pairs needs two columns of ids")
    return headers[0], headers[1]


def id_pairs(frame: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The two columns of ids in a table of pairs."""
    left, right = (frame[header] for header in pair_columns(frame))
    if len(empty := np.flatnonzero((left.eq("") | right.eq("")).to_numpy(bool))):
        raise InputError(f"{where(frame, empty)}: a pair needs two ids, but one is empty")
    return left, right


def _named_pair(frame: pd.DataFrame) -> tuple[str, str] | None:
    for names in _PAIRS:
        left, right = (find_column(frame, name) for name in names)
        if left and right:
            return left, right
    return None


def _without_saved_index(frame: pd.DataFrame) -> list[str]:
    """pandas and R save row numbers in a first column that has no header."""
    headers = list(frame.columns)
    saved_index = len(headers) > 2 and headers[0] in ("column 1", "Unnamed: 0") and headers[1] != "column 2"
    return headers[saved_index:]


def _named_column(frame: pd.DataFrame, name: str) -> str:
    """A threshold is found by its value, so that 0.70 finds 0.7."""
    wanted, *numbers = pd.to_numeric([name, *frame.columns], errors="coerce")
    return frame.columns[numbers.index(wanted)] if wanted in numbers else require_column(frame, name)


def _label_columns(frame: pd.DataFrame, truth: bool) -> list[str]:
    if header := find_column(frame, *(roles.TRUTHS if truth else ["cluster_id"])):
        return [header]
    headers = _without_saved_index(frame)
    id_header = find_column(frame, *roles.IDS) or headers[0]
    others = [header for header in headers if header != id_header]
    true = find_column(frame, *roles.TRUTHS)
    if len(headers) == 2:
        return [true] if true else others
    # A column per threshold: ours are called 0.7 and so on, and Splink's cluster_p_0_7 or cluster_mw_-5.
    if thresholds := [header for header in others if re.fullmatch(_THRESHOLD, header)]:
        return thresholds
    if truth or not true:
        return [require_column(frame, "family_id" if truth else "cluster_id")]
    header = next((name for name in others if _PREDICTED.search(name)), true)
    log.warning("%s has no cluster_id, so %r is taken as the prediction", source_of(frame), header)
    return [header]


def _ids(frame: pd.DataFrame, label_headers: list[str]) -> pd.Index:
    others = [header for header in _without_saved_index(frame) if header not in label_headers]
    named = find_column(frame, *roles.IDS)
    if not named and len(others) == 1 and not find_column(frame[others], *roles.TRUTHS):
        return checked_ids(frame[others[0]])
    return record_ids(frame)


def _labels(values: pd.Series, ids: pd.Index) -> pd.Series:
    if len(values) <= _MOST_TYPED:
        _warn_of_lookalikes(values)
    return pd.Series(values.mask(values.isin(_UNLABELLED)).array, ids, name=values.name)


def _warn_of_lookalikes(values: pd.Series) -> None:
    """Labels are codes, in which "a" and "A" may differ; but in a typed list that is more often a slip."""
    labels = values.drop_duplicates()
    labels = labels[~labels.isin(_UNLABELLED)]
    folded = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(pa.array(labels), "NFKC")), ".")
    if len(pc.unique(folded)) < len(labels):
        keys = pd.Series(folded.to_pylist())
        alike = labels[(keys == keys[keys.duplicated()].iloc[0]).to_numpy()]
        log.warning(
            f"{where(alike, range(len(alike)))}: the labels {' and '.join(map(repr, alike))} count as "
            "different clusters: spell them alike if they are one"
        )
