"""Carrying an earlier result forward: its clusters as the search's start, and its ids."""

import hashlib
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.errors import InputError, Option
from grouplink.files.text import as_text, find_column, source_of
from grouplink.partitions import pack, unpack
from grouplink.records import roles
from grouplink.records.memberships import membership
from grouplink.records.results import with_whole_ids
from grouplink.records.sources import JOINT, has_sources, source_names

NEW = -1
_FEWEST_LINKS, _LEAST_KEPT = 20, 0.25


class Earlier(NamedTuple):
    listed: pd.Series  # the earlier result: cluster ids by record id, without unplaced records
    rows: np.ndarray  # each present record's row in it, or NEW
    source: str

    @property
    def labels(self) -> np.ndarray:
        """Each present record's earlier cluster, as a position in `cluster_ids`, or NEW."""
        return np.append(pd.factorize(self.listed, sort=True)[0], NEW)[self.rows]

    @property
    def cluster_ids(self) -> pd.Index:
        return pd.factorize(self.listed, sort=True)[1]


def read_earlier(table: pd.DataFrame, ids: pd.Index, fingerprints: pd.Series | None = None) -> Earlier:
    """Find the present records in an earlier result. Those whose ids are row numbers have `fingerprints`."""
    several, table = has_sources(as_text(table)), with_whole_ids(table)
    listed = membership(table, truth=False)
    table, listed = table[listed.notna().to_numpy()], listed.dropna()
    if several:
        _check_sources(table, source_names(listed.index), source_names(ids))
    rows = listed.index.get_indexer(ids)
    if (header := find_column(table, roles.FINGERPRINT)) and fingerprints is not None:
        files = _numbered_files(listed.index, table[header])
        for source, now in _numbered_files(ids, fingerprints).items():
            if (then := files.get(source)) is None:
                continue
            if (found := _followed(then.to_numpy(object), now.to_numpy(object))) is None:
                raise InputError(
                    f"{source_of(table)} belongs to other records, or their columns have changed: most of "
                    f"its rows are not here. If they are, and in the same order, delete its column {header!r}"
                )
            rows[now.index] = np.append(then.index, NEW)[found]
    if (rows == NEW).all():
        raise InputError(
            f"{source_of(table)} has none of these records' ids, such as {ids[0]!r}: give ",
            Option("previous"),
            " an earlier result for the same records",
        )
    return Earlier(listed, rows, source_of(table))


def _check_sources(table: pd.DataFrame, then: list[str], now: list[str]) -> None:
    if (gone := [name for name in then if name not in now]) and (
        new := [name for name in now if name not in then]
    ):
        raise InputError(
            f"{source_of(table)} has the source {gone[0]!r}, but not {new[0]!r}. A file's name is in its "
            f"records' ids: keep the name, or delete the rows of {gone[0]!r} if that file is really gone"
        )


def _numbered_files(ids: pd.Index, fingerprints: pd.Series) -> dict[str, pd.Series]:
    """For each source without ids, its rows' fingerprints in their order, indexed by position in `ids`."""
    rows = pd.Series(ids.astype(object)).str.rpartition(JOINT).assign(print=fingerprints.fillna("").array)
    rows = rows[rows["print"] != ""].sort_values(2, key=lambda numbers: pd.to_numeric(numbers, "coerce"))
    return dict(iter(rows.groupby(0)["print"]))


def _followed(then: np.ndarray, now: np.ndarray) -> np.ndarray | None:
    """Each row's earlier place, by its content; or, if it was corrected, by the places of the rows around it.

    None if most rows are not found.
    """

    def counted(prints: np.ndarray) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([prints, pd.Series(prints).groupby(prints).cumcount()])

    found, places = counted(then).get_indexer(counted(now)), np.arange(len(now))
    if np.count_nonzero(found != NEW) < min(len(then), len(now)) / 2:
        return None
    shift = pd.Series(found - places).where(found != NEW)
    above, below = shift.ffill().fillna(0), shift.bfill().fillna(shift.ffill())
    guess = pd.Series(places + above.to_numpy(int))
    corrected = (found == NEW) & (above == below) & (guess < len(then)) & ~guess.isin(found)
    return np.where(corrected & ~guess.where(corrected).duplicated(), guess, found)


def check_resemblance(earlier: Earlier, labels: np.ndarray) -> None:
    """Refuse an earlier result of which the search left almost nothing: its ids were of other records."""
    old = pd.DataFrame({"then": earlier.labels, "now": labels}).query(f"then != {NEW}")
    links, kept = old.duplicated("then").sum(), old.duplicated().sum()
    if links >= _FEWEST_LINKS and kept < _LEAST_KEPT * links:
        raise InputError(
            f"{earlier.source} belongs to other records, or these have been renumbered: only {kept:,} of its "
            f"{links:,} links hold. Give another file, or leave out ",
            Option("previous"),
        )


def kept_ids(earlier: Earlier, labels: np.ndarray, ids: pd.Index, leavers: np.ndarray) -> pd.Index:
    """Each record's cluster id, where `labels` are positions of records.

    An earlier id goes to the cluster that shares most records with it; in a tie, not with `leavers`, which
    were taken out. Any other cluster is named after one of its records and a mark of the earlier result,
    so that an id which was given up does not come back.
    """
    before, names = earlier.labels, earlier.cluster_ids
    old = np.flatnonzero(before != NEW)
    cells, cell, shared = np.unique(pack(before[old], labels[old]), return_inverse=True, return_counts=True)
    namesake = np.bincount(cell, np.asarray(names[before[old]] == ids[old], bool))
    left = np.bincount(cell, np.isin(old, leavers))
    heirs: dict[int, int] = {}
    given = set()
    for name, label in zip(
        *(side.tolist() for side in unpack(cells[np.lexsort((-namesake, left, -shared))])), strict=True
    ):
        if label not in heirs and name not in given:
            heirs[label] = name
            given.add(name)
    content = pd.util.hash_pandas_object(earlier.listed.astype(object)).to_numpy().sum()
    choices = names.append(ids + "_" + hashlib.sha256(str(content).encode()).hexdigest()[:5])
    choice = np.arange(len(ids)) + len(names)
    choice[list(heirs)] = list(heirs.values())
    return choices[choice[labels]]


def changes_table(earlier: Earlier, clusters: pd.Series) -> pd.DataFrame:
    """A row for each record that is new, gone or in another cluster. `clusters` are ids by record id."""
    now = pd.Series(clusters.array)
    then = pd.Series(earlier.listed.array.take(earlier.rows, allow_fill=True))
    old, known = then.notna(), now.isin(earlier.listed)
    whole = now.groupby(then).transform("nunique").eq(1)
    kinds = {"joined": ~old & known, "new": ~old, "split": ~known, "merged": whole}
    change = np.select(
        [chosen.to_numpy(bool, na_value=False) for chosen in kinds.values()], [*kinds], "moved"
    )
    present = pd.DataFrame(
        {"record_id": clusters.index.array, "change": change, "previous_cluster_id": then, "cluster_id": now}
    )
    gone = earlier.listed[~np.isin(np.arange(len(earlier.listed)), earlier.rows)]
    removed = {"record_id": gone.index.array, "change": "removed", "previous_cluster_id": gone.array}
    changed = now.ne(then).fillna(True).astype(bool)
    return pd.concat([present[changed], pd.DataFrame(removed)], ignore_index=True)
