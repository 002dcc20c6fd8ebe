"""A matching of earlier ends with later ones, as each step of a reconstitution poses it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grouplink.model.calendar import UNDATED, clock, surroundings
from grouplink.records.ages import YEAR
from grouplink.tasks.persons.candidates import Side
from grouplink.tasks.persons.mentions import EITHER

_CHANCE_PAIRS = 40_000
_YEARS_OF_A_BOOK = 50  # over which undated records are taken to be spread


class Term(NamedTuple):
    """One factor of the odds: for each pair, a cell in a table that is learnt."""

    cells: np.ndarray
    prior: np.ndarray
    lifts: np.ndarray | None = (
        None  # Where two values agree, a row of the table is an m. These add to its log.
    )
    u: np.ndarray | None = None


def term(prior: np.ndarray, *coordinates: np.ndarray | int) -> Term:
    """The cells at these coordinates, along each axis of the table."""
    cells = np.zeros((), np.int16)
    for size, place in zip(prior.shape, coordinates, strict=True):
        cells = cells * np.int16(size) + np.asarray(place, np.int16)
    return Term(cells, prior)


def band(edges: np.ndarray | Sequence[float], values: np.ndarray) -> np.ndarray:
    """The number of edges below each value. NaN has a band of its own, after the others.

    >>> band([0, 10], np.array([-1, 5, 11, np.nan])).tolist()
    [0, 1, 2, 3]
    """
    return np.searchsorted(np.append(edges, np.inf), values).astype(np.int32)


@dataclass(frozen=True)
class Problem:
    """Each function takes pairs, as an array of earlier ends and one of later ends."""

    earlier: Side
    later: Side
    keys: list[tuple[int, ...]]  # A candidate agrees in all the slots of one. The first is the loosest.
    window: np.ndarray  # [earlier kind, later kind]: the least and the most years between them
    allowed: Callable[[np.ndarray, np.ndarray], np.ndarray]  # no two ends may each follow the other
    # How often a year a link is made, and by how much each circumstance changes that
    rates: Callable[[np.ndarray, np.ndarray], dict[str, Term]]
    # Who else a later end may be, the slots that they would share, and how often a year there is one
    relatives: dict[str, tuple[int, ...]]
    relatives_rate: Callable[[np.ndarray, np.ndarray], Term]
    # For each end, a class of those that are as likely to have no link
    earlier_class: np.ndarray
    later_class: np.ndarray
    age: Callable[[np.ndarray, np.ndarray], Term] | None = None
    spouse_may_change: bool = False
    one_each: bool = True  # or else an earlier end takes any number of links


def per_year(side: Side) -> np.ndarray:
    """How many there are a year of each one's kind and part, around its time."""
    time = side.time[side.nodes]
    day = np.where(np.isnan(time), UNDATED, np.nan_to_num(time) * YEAR).astype(np.int64)
    group = np.unique((side.part * 8 + side.kind)[side.nodes], return_inverse=True)[1]
    order = np.argsort(clock(group, day), kind="stable")
    result = np.ones(len(side.time))
    if len(order):
        result[side.nodes[order]] = YEAR * surroundings(group[order], day[order])[0]
    result[side.nodes[np.isnan(time)]] = np.maximum(np.bincount(group)[group] / _YEARS_OF_A_BOOK, 1)[
        np.isnan(time)
    ]
    return result


def chance_pairs(problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Random pairs that a link could join, and how many pairs each stands for. Near ones are drawn most."""
    earlier, later, rng = problem.earlier, problem.later, np.random.default_rng(0)
    if not (len(earlier.nodes) and len(later.nodes)):
        return earlier.nodes[:0], later.nodes[:0], np.zeros(0)

    def place(side: Side, nodes: np.ndarray) -> np.ndarray:
        return side.part[nodes] * 1e5 + np.nan_to_num(side.time[nodes], nan=2e4)

    order = earlier.nodes[np.argsort(place(earlier, earlier.nodes), kind="stable")]
    count = min(_CHANCE_PAIRS, 40 * len(later.nodes))
    j = later.nodes[np.arange(count) * len(later.nodes) // count]
    here = np.searchsorted(place(earlier, order), place(later, j))
    begin, end = (np.searchsorted(earlier.part[order], later.part[j], side) for side in ("left", "right"))
    back = rng.random(count) < 0.8
    room = np.where(back, here - begin, end - here)
    # The number of steps away is drawn with a density that falls as 1 / (steps + near).
    near = 1 + room / 50
    steps = (near * ((1 + room / near) ** rng.random(count) - 1)).astype(np.int64)
    drawn = np.log1p(1 / (steps + near)) / np.log1p(np.maximum(room, 1) / near) * np.where(back, 0.8, 0.2)
    i = order[np.where(back, here - 1 - steps, here + steps).clip(0, len(order) - 1)]
    least, most = problem.window[earlier.kind[i], later.kind[j]].T
    gap, sexes = later.time[j] - earlier.time[i], np.array([earlier.sex[i], later.sex[j]])
    kept = (room > 0) & problem.allowed(i, j) & (i != j) & ~(gap < least) & ~(gap > most)
    kept &= (sexes[0] == sexes[1]) | (sexes == EITHER).any(0)
    return i[kept], j[kept], (len(later.nodes) / count / drawn)[kept]
