"""A person's corrections: pairs of records that are, or are not, in one cluster."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.errors import InputError, unknown_name
from grouplink.files.text import find_column, source_of, where
from grouplink.partitions import connected
from grouplink.records.fingerprints import fingerprints, readings
from grouplink.records.memberships import id_pairs
from grouplink.records.results import mention_records
from grouplink.records.types import Records

log = logging.getLogger(__name__)

VERDICTS = ("same", "different")
_IDS = ["first", "second"]
_FINGERPRINTS = ("first_fingerprint", "second_fingerprint")


class Content(NamedTuple):
    """The records' own text, by which a file that was made for other records is known."""

    records: Records
    table: pd.DataFrame
    numbered: np.ndarray  # the rows whose number is their only id
    naming: Callable[[pd.DataFrame], pd.DataFrame] | None = None  # puts whole ids in a table of pairs

    def row_fingerprints(self) -> pd.Series:
        """Blank for a row that has an id of its own."""
        return fingerprints(self.table).where(self.numbered, "")


def read_decisions(
    table: pd.DataFrame, ids: pd.Index, content: Content | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of positions that are the same and that are different, from rows of two ids and a word."""
    pairs, same = read_rows(table, ids, content)
    return pairs[same], pairs[~same]


def read_rows(table: pd.DataFrame, ids: pd.Index, content: Content | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's pair of positions, and whether they are the same."""
    if len(table.columns) < 3:
        raise InputError(f"{source_of(table)} needs three columns: two ids, and `same` or `different`")
    if any(header.lower() in VERDICTS for header in table.columns):  # The first row is no header.
        first = pd.DataFrame([table.columns], [table.index[0] - 1 if len(table) else 1], table.columns)
        table, attrs = pd.concat([first, table]), table.attrs
        table.attrs = attrs
    words = {header: table[header].str.lower() for header in table.columns}
    header = find_column(table, "decision", "verdict") or max(
        [*table.columns[2:], *table.columns[:2]], key=lambda name: words[name].isin(VERDICTS).sum()
    )
    if len(odd := np.flatnonzero(~words[header].isin(VERDICTS))):
        raise InputError(
            f"{where(table, odd)}: {unknown_name('decision', table[header].iloc[odd[0]], VERDICTS)}"
        )
    listed = table[_IDS] if set(_IDS) <= set(table.columns) else table.drop(columns=header)
    named = np.column_stack(id_pairs(content.naming(listed) if content and content.naming else listed))
    pairs = ids.get_indexer(named.ravel()).reshape(-1, 2)
    if content and set(_FINGERPRINTS) <= set(table.columns):
        pairs = _recognised(table, named, pairs, content)
    if len(lost := np.flatnonzero((pairs < 0).any(1))):
        raise InputError(f"{where(table, lost)}: no record has the id {named[pairs < 0][0]!r}")
    same = words[header].eq("same").to_numpy(bool)
    tied = connected(len(ids), *pairs[same].T)[pairs]
    if len(clash := np.flatnonzero(~same & (tied[:, 0] == tied[:, 1]))):
        a, b = named[clash[0]]
        raise InputError(
            f"{where(table, clash)}: {a!r} and {b!r} are different, but other decisions make them the same"
        )
    return pairs, same


def _recognised(table: pd.DataFrame, named: np.ndarray, pairs: np.ndarray, content: Content) -> np.ndarray:
    """The pairs, if the records are those that were decided on. Rows without ids may have moved."""
    prints = table[list(_FINGERPRINTS)].to_numpy(object)
    meant = pd.DataFrame({"id": named.ravel(), "record": pairs.ravel(), "print": prints.ravel()})
    meant = meant[meant["print"] != ""].drop_duplicates("id").set_index("id")
    if meant.empty:
        return pairs
    for reading in readings(content.table):
        present = reading.to_numpy(object)[content.records.rows]
        changed = meant["print"] != np.append(present, "")[meant["record"]]
        moved = _moved(meant, changed, np.where(content.numbered[content.records.rows], present, ""))
        lost = changed.index[changed].difference(moved.index)
        # A few corrected records are to be expected, but not among rows whose numbers cannot be trusted.
        if 2 * len(lost) <= len(meant) and not (len(moved) and len(lost)):
            if len(moved):
                log.info(f"{source_of(table)}: {len(moved):,} of its records were found on other rows.")
            if len(lost):
                log.warning(
                    f"{source_of(table)}: {len(lost):,} of its records have changed, such as {lost[0]!r}."
                )
            found = moved.reindex(named.ravel(), fill_value=-1).to_numpy().reshape(-1, 2)
            return np.where(found < 0, pairs, found)
        if reading.isin(meant["print"]).sum() > len(meant) / 2:
            break
    raise InputError(
        f"{source_of(table)} belongs to other records: {lost[0]!r} is not the record that was decided on. "
        f"If the ids are right and the records were only edited, delete {' and '.join(_FINGERPRINTS)}"
    )


def _moved(meant: pd.DataFrame, changed: pd.Series, present: np.ndarray) -> pd.Series:
    """The present position of each changed record whose content is elsewhere. Identical rows go in turn."""
    free = pd.DataFrame({"print": present, "now": np.arange(len(present))}).drop(meant["record"][~changed])
    wanted, free = (own.assign(turn=own.groupby("print").cumcount()) for own in (meant[changed], free))
    return wanted.reset_index().merge(free, on=["print", "turn"]).set_index("id")["now"]


def check_mentions(table: pd.DataFrame, mentions: pd.DataFrame) -> None:
    """Refuse a page's decisions about persons if they were made for other registers."""
    if set(_FINGERPRINTS) <= set(table.columns):
        own = mention_records(mentions)
        records = Records(pd.Index(own["record_id"].array), np.arange(len(own)), {})
        read_rows(table, records.ids, Content(records, own, np.zeros(len(own), bool)))


def marks(size: int, same: np.ndarray, different: np.ndarray) -> np.ndarray:
    """For each record, the kinds of decision that name it.

    >>> marks(4, np.array([[0, 1]]), np.array([[1, 2]])).tolist()
    ['same', 'same;different', 'different', '']
    """
    kinds = np.zeros(size, int)
    kinds[same] |= 1
    kinds[different] |= 2
    return np.array(["", *VERDICTS, ";".join(VERDICTS)], object)[kinds]
