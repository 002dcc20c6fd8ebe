"""Choosing among candidate links, with the weights learnt from the candidates themselves.

The odds of a link are

    (how often such an earlier end leads to such a later one) / (how many such later ends there are a year)
    x (m / u for each value that can be compared)
    / (the chance that the earlier end leads nowhere) / (the chance that the later end comes from nowhere)

Each end has at most one link, so that rivals lower each other's chances.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from grouplink.compiled import bare_kernel
from grouplink.model.calendar import UNDATED, clock, surroundings
from grouplink.model.levels import CLOSE, LEVELS
from grouplink.model.parameters import CHANGEABLE, STEADY, shrunk
from grouplink.tasks.persons.candidates import ABSENT, Evidence, Pairs, Side, compared, pairs_by_keys
from grouplink.tasks.persons.mentions import EITHER, YEAR
from grouplink.tasks.persons.names import LAST, Names
from grouplink.tasks.persons.profiles import ATTRIBUTE_OF_SLOT, SLOTS

Learnt = dict[str, np.ndarray]
LIKELY = 0.5  # A link is made if its chance is above this.
_CHANCE_PAIRS = 60_000
_NEGLIGIBLE = 1e-4
_LEAST_UNLINKED = 0.01  # However well the books join up, some people do come and go.
_RELATIVES_A_YEAR = 1e-3
_SWEEPS = 8
_CLASSES = 4096  # more than any problem has


class Term(NamedTuple):
    """One factor of the odds: a cell in a table that is learnt, for each pair."""

    cells: np.ndarray
    prior: np.ndarray
    lifts: np.ndarray | None = None  # If given, each row of the table is an m, and this multiplies it.
    u: np.ndarray | float = 1.0


def term(prior: np.ndarray, *coordinates: np.ndarray | int) -> Term:
    """A factor that says how much likelier than by chance a link is in each circumstance."""
    cells = np.zeros((), np.int32)
    for size, place in zip(prior.shape, coordinates, strict=True):
        cells = cells * np.int32(size) + place
    return Term(cells, prior)


@dataclass(frozen=True)
class Problem:
    earlier: Side
    later: Side
    keys: list[tuple[int, ...]]
    window: np.ndarray  # [earlier kind, later kind]: the least and the most years between them
    circumstances: Callable[[np.ndarray, np.ndarray], dict[str, Term]]  # of pairs of an earlier and a later
    classes: tuple[
        np.ndarray, np.ndarray
    ]  # of earlier and of later ends, by how likely they are to be linked
    relatives: dict[str, tuple[int, ...]]  # who else a later end may be, and the slots that they would share
    in_order: Callable[[np.ndarray, np.ndarray], np.ndarray]  # so that no two ends each follow the other
    agreements: Callable[[np.ndarray, np.ndarray], dict[str, Term]] = field(default=lambda *_: {})
    relatives_after: float = -np.inf  # the least gap at which a relative is possible
    one_each: bool = True  # or else an earlier end takes any number of links


class Links(NamedTuple):
    earlier: np.ndarray
    later: np.ndarray
    chance: np.ndarray
    terms: dict[str, np.ndarray]  # natural logs, which add up to the log odds before rivals are weighed

    def take(self, chosen: np.ndarray) -> "Links":
        return Links(*(f[chosen] for f in self[:3]), {name: w[chosen] for name, w in self.terms.items()})  # type: ignore


def match(names: Names, problem: Problem, learnt: Learnt, rounds: int) -> Links:
    """The links that are not hopeless, after some rounds of expectation maximisation. Updates `learnt`."""
    u = np.column_stack([names.u[ATTRIBUTE_OF_SLOT], np.ones(len(SLOTS))])
    m = np.array([[*(STEADY if attribute <= LAST else CHANGEABLE), 1] for attribute in ATTRIBUTE_OF_SLOT])
    lenient = _ratio(np.maximum(m, 0.03), u)
    earlier, later = problem.earlier, problem.later
    pairs = pairs_by_keys(names, earlier, later, problem.keys, problem.window)
    kept = problem.in_order(pairs.earlier, pairs.later)
    pairs = Pairs(pairs.earlier[kept], pairs.later[kept], pairs.crowded)
    fit = _Fit(problem, *compared(names, earlier, later, pairs, lenient), m, u, learnt)
    for _ in range(rounds):
        fit.expect()
        fit.maximise()
    fit.expect()
    return fit.links()


def _ratio(m: np.ndarray, u: np.ndarray | float) -> np.ndarray:
    ratio = m / u
    if np.ndim(u):  # Near is never better than the same.
        ratio[..., : CLOSE + 1] = np.minimum(ratio[..., : CLOSE + 1], 1)
    return ratio


class _Fit:
    def __init__(
        self, problem: Problem, found: Pairs, evidence: Evidence, m: np.ndarray, u: np.ndarray, learnt: Learnt
    ) -> None:
        self.problem, self.learnt, self.i, self.j = problem, learnt, found.earlier, found.later
        self.per_year = _per_year(problem.later)
        self.terms = problem.circumstances(self.i, self.j) | problem.agreements(self.i, self.j)
        kinds, kind = problem.window[..., 0].size, self._kind(self.i, self.j)
        for slot, name in enumerate(SLOTS):
            if (evidence.levels[slot] != ABSENT).any():
                cells = kind * (len(LEVELS) + 1) + evidence.levels[slot]
                self.terms[name] = Term(cells, np.tile(m[slot], (kinds, 1)), evidence.lifts[slot], u[slot])
        self.terms = {
            name: t._replace(lifts=t.lifts if t.lifts is None else np.log(t.lifts, dtype=np.float32))
            for name, t in self.terms.items()
        }
        for name, own in self.terms.items():
            learnt.setdefault(name, own.prior)
        for name in problem.relatives:
            learnt.setdefault(name, np.full(kinds, _RELATIVES_A_YEAR))
        self.classes = problem.classes[0], 2 * problem.classes[1] + found.crowded
        for name in ("ends", "begins"):
            learnt.setdefault(name, np.full(_CLASSES, 0.5))
        i, j, stands_for = _chance_pairs(problem)
        self.by_chance = problem.circumstances(i, j), self._kind(i, j), stands_for / self.per_year[j]
        self.messages = np.ones(len(self.i))

    def _kind(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        return self.problem.earlier.kind[i] * self.problem.window.shape[1] + self.problem.later.kind[j]

    def _weights(self) -> dict[str, np.ndarray]:
        weights = {}
        for name, own in self.terms.items():
            weights[name] = np.log(_ratio(self.learnt[name], own.u), dtype=np.float32).take(own.cells)
            if own.lifts is not None:
                weights[name] += own.lifts
        return weights

    def expect(self) -> None:
        """Each link's chance, and each relative's. Those that are hopeless are dropped."""
        problem, learnt, i, j = self.problem, self.learnt, self.i, self.j
        self.weights, kind, size = self._weights(), self._kind(i, j), len(self.per_year)
        per_pair = 1 / self.per_year[j]
        relatives, in_time = {}, ~(problem.later.time[j] - problem.earlier.time[i] < problem.relatives_after)
        for name, slots in problem.relatives.items():
            shared = sum(
                (self.weights.get(SLOTS[slot], 0) for slot in slots[1:]), np.zeros(len(i), np.float32)
            )
            telling = self.weights.get(SLOTS[slots[0]], 0)
            relatives[name] = (
                learnt[name][kind]
                * per_pair
                * np.exp(shared + telling, dtype=float)
                * ((telling > 0) & in_time)
            )
        self.stranger = learnt["begins"][self.classes[1]]
        self.unlinked = self.stranger + sum(np.bincount(j, odds, size) for odds in relatives.values())
        self.alone = learnt["ends"][self.classes[0]] if problem.one_each else np.ones(size)
        odds = np.exp(sum(self.weights.values()), dtype=float) * per_pair / self.alone[i] / self.unlinked[j]
        self.chance = _chances(i, j, np.minimum(odds, 1e13), self.messages, size, problem.one_each)
        self.free = np.maximum(1 - np.bincount(j, self.chance, size), 0)
        self.relatives = {name: odds * (self.free / self.unlinked)[j] for name, odds in relatives.items()}
        # A link that is held down only by its rivals may yet rise, so it is its own odds that condemn it.
        best = np.bincount(j, odds, size)
        kept = (odds > _NEGLIGIBLE * np.clip(best[j] * _NEGLIGIBLE, 1, None)) | (self.chance > _NEGLIGIBLE)
        kept |= sum(relatives.values(), np.zeros(len(i))) > 0.01 * self.unlinked[j]
        if kept.mean() < 0.8 if len(kept) else False:
            self._keep(np.flatnonzero(kept))

    def _keep(self, kept: np.ndarray) -> None:
        self.i, self.j, self.chance, self.messages = (
            a[kept] for a in (self.i, self.j, self.chance, self.messages)
        )
        for name, own in self.terms.items():
            self.terms[name] = own._replace(
                cells=own.cells[kept], lifts=own.lifts if own.lifts is None else own.lifts[kept]
            )
        for arrays in (self.weights, self.relatives):
            arrays.update({name: array[kept] for name, array in arrays.items()})

    def maximise(self) -> None:
        learnt, size = self.learnt, len(self.per_year)
        seen = {
            name: np.bincount(own.cells, self.chance, own.prior.size).reshape(own.prior.shape)
            for name, own in self.terms.items()
        }
        for name, own in self.terms.items():
            if own.lifts is not None:  # The last level is that of a missing value, which says nothing.
                counts, prior = seen[name][:, :-1], own.prior[:, :-1]
                pooled = shrunk(counts.sum(0), prior, 20)
                learnt[name] = np.column_stack(
                    [
                        shrunk(counts, pooled, 300 if name.endswith(("first", "last")) else 30),
                        own.prior[:, -1],
                    ]
                )
        # Iterative scaling: chance pairs, weighted by all the factors, should fill each cell as the links do.
        circumstances, kind, exposure = self.by_chance
        expected = exposure.copy()
        for name, own in circumstances.items():
            expected *= learnt[name].take(own.cells)
        for name, own in circumstances.items():
            expected /= learnt[name].take(own.cells)
            offered = np.bincount(own.cells, expected, own.prior.size).reshape(own.prior.shape)
            learnt[name] = (seen[name] + 2) / (offered + 2 / own.prior)
            expected *= learnt[name].take(own.cells)
        for name, chance in self.relatives.items():
            count = np.bincount(self._kind(self.i, self.j), chance, len(learnt[name]))
            learnt[name] = (count + 1) / (np.bincount(kind, exposure, len(count)) + 1 / _RELATIVES_A_YEAR)
        unlinked = 1 - np.bincount(self.i, self.chance, size), self.free * self.stranger / self.unlinked
        sides = self.problem.earlier, self.problem.later
        for name, side, classes, share in zip(("ends", "begins"), sides, self.classes, unlinked, strict=True):
            found, all_ = (np.bincount(classes[side.nodes], w, _CLASSES) for w in (share[side.nodes], None))
            learnt[name] = np.maximum((found + 2) / (all_ + 4), _LEAST_UNLINKED)

    def links(self) -> Links:
        others = -np.log(self.per_year[self.j] * self.alone[self.i] * self.unlinked[self.j], dtype=np.float32)
        links = Links(self.i, self.j, self.chance, {"others": others, **self.weights})
        return links.take(np.flatnonzero(self.chance > 0.01))


def _chances(
    i: np.ndarray, j: np.ndarray, odds: np.ndarray, free: np.ndarray, size: int, one_each: bool
) -> np.ndarray:
    """Belief propagation for a matching (Williams and Lau, 2014). `free` carries on from the last call."""
    bids = odds.copy()
    for _ in range(_SWEEPS if one_each else 0):
        _sweep(i, j, odds, free, bids, np.zeros(size), np.zeros(size))
    return bids / (1 + np.bincount(j, bids, size))[j]


@bare_kernel
def _sweep(
    i: np.ndarray,
    j: np.ndarray,
    odds: np.ndarray,
    free: np.ndarray,
    bids: np.ndarray,
    offers: np.ndarray,
    demand: np.ndarray,
) -> None:
    """A link's bid is its odds over its earlier end's other offers; it is free as far as none outbids it."""
    for k in range(len(odds)):
        offers[i[k]] += odds[k] * free[k]
    for k in range(len(odds)):
        bids[k] = odds[k] / (1 + max(offers[i[k]] - odds[k] * free[k], 0))
        demand[j[k]] += bids[k]
    for k in range(len(odds)):
        free[k] = 1 / (1 + max(demand[j[k]] - bids[k], 0))


def _per_year(side: Side) -> np.ndarray:
    """How many there are a year of each one's kind and part, around its time."""
    time = side.time[side.nodes]
    day = np.where(np.isnan(time), UNDATED, np.nan_to_num(time) * YEAR).astype(np.int64)
    group = np.unique((side.part * 8 + side.kind)[side.nodes], return_inverse=True)[1]
    order = np.argsort(clock(group, day), kind="stable")
    result = np.ones(len(side.time))
    if len(order):
        result[side.nodes[order]] = YEAR * surroundings(group[order], day[order])[0]
    result[side.nodes[np.isnan(time)]] = np.maximum(np.bincount(group)[group] / 50, 1)[np.isnan(time)]
    return result


def _chance_pairs(problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
    kept = (room > 0) & problem.in_order(i, j) & (i != j) & ~(gap < least) & ~(gap > most)
    kept &= (sexes[0] == sexes[1]) | (sexes == EITHER).any(0)
    return i[kept], j[kept], (len(later.nodes) / count / drawn)[kept]
