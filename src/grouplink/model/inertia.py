"""A search that starts from an earlier result, and departs from it only on clear evidence."""

import numpy as np
import pandas as pd

from grouplink.model.constraints import Constraints
from grouplink.model.moves import Clusters, Moves, outcomes
from grouplink.model.previous import NEW
from grouplink.partitions import connected, distinct, pack, smallest_member, unpack

# The log odds that each split or merger of earlier clusters must have. Moving a record is one of each.
TOLL = 2.0
CLEAR = 0.9  # for a search that takes no toll: the confidence that a change needs


def resume(earlier: np.ndarray, part: np.ndarray, constraints: Constraints | None) -> np.ndarray:
    """The earlier clusters, as far as they are still allowed, with each new record on its own."""
    everyone = np.arange(len(earlier))
    groups = pack(part, np.where(earlier == NEW, earlier.max() + 1 + everyone, earlier))
    labels = smallest_member(np.unique(groups, return_inverse=True)[1]).astype(np.int64)
    if not constraints:
        return labels
    tied = constraints.tied
    torn = labels[np.isin(tied, tied[labels != labels[tied]])]
    broken = np.append(torn, constraints.broken(labels, everyone, np.zeros_like(labels)))
    return np.where(np.isin(labels, broken), tied, labels)


def after_tolls(moves: Moves, clusters: Clusters, labels: np.ndarray, earlier: np.ndarray) -> Moves:
    """The moves, less a toll for departing from `earlier`, or plus one for returning to it."""
    move, records, sides = outcomes(clusters, moves)
    old = earlier[records] != NEW
    move, records, sides = move[old], records[old], sides[old]

    def distance(sides: np.ndarray) -> np.ndarray:
        """The splits and mergers that lead from the earlier clusters to these, but for a constant."""
        group = 2 * move + sides
        pieces = unpack(distinct(pack(group, earlier[records])))[0]
        return 2 * np.bincount(pieces // 2, minlength=len(moves.a)) - np.bincount(
            distinct(group) // 2, minlength=len(moves.a)
        )

    return moves._replace(
        gain=moves.gain - TOLL * (distance(sides) - distance(labels[records] != moves.a[move]))
    )


def held_back(
    earlier: np.ndarray, labels: np.ndarray, confidence: np.ndarray, decided: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For a search that cannot resume: what to impose on a second run to undo its unclear changes.

    Returns pairs that are the same, pairs that differ, and the most confidence that each record may have.
    Clusters that hold a `decided` record are left as they are.
    """
    size = len(labels)
    rows = pd.DataFrame({"record": np.arange(size), "then": earlier, "now": labels, "confidence": confidence})
    rows = rows[earlier != NEW]
    # Clusters that traded records stand or fall together.
    trade = connected(size + earlier.max() + 1, rows["now"].to_numpy(), size + rows["then"].to_numpy())
    by_trade = rows.groupby(trade[rows["now"]])
    changed = (by_trade[["then", "now"]].transform("nunique") > 1).any(axis="columns")
    unclear = by_trade["confidence"].transform("min") < CLEAR
    rows = rows[changed & unclear & ~np.isin(trade[rows["now"]], trade[labels[decided]])]
    rows = rows.assign(first=rows.groupby("then")["record"].transform("min"))
    heads = rows[["now", "first"]].drop_duplicates()
    met = heads.merge(heads, on="now").query("first_x < first_y")
    ceiling = np.ones(size)
    ceiling[rows["record"]] = 0.5
    same = rows.query("first != record")[["first", "record"]]
    return same.to_numpy(np.int64), met[["first_x", "first_y"]].to_numpy(np.int64), ceiling
