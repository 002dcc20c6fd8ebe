"""Choosing among candidate links, with the weights learnt from the candidates themselves.

The odds of a link are

    (how often a year such an earlier end leads to such a later one) / (such later ends in a year)
    x (m / u for each value that can be compared)
    / (the chance that the earlier end leads nowhere)
    / (the chance that the later end is a stranger + the odds that it is a relative instead)

Each end has at most one link, so that rivals lower each other's chances.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import bare_kernel
from grouplink.model.levels import CLOSE, OTHER
from grouplink.model.parameters import CHANGEABLE, STEADY, shrunk
from grouplink.partitions import pack
from grouplink.tasks.persons.candidates import ABSENT, Evidence, Pairs, compared, pairs_by_keys
from grouplink.tasks.persons.names import FIRST, LAST, Names
from grouplink.tasks.persons.problem import Problem, Term, chance_pairs, per_year, term
from grouplink.tasks.persons.profiles import ATTRIBUTE_OF_SLOT, SLOTS, SPOUSE_FIRST, SPOUSE_LAST

Learnt = dict[str, np.ndarray]
LIKELY = 0.5  # A link is made if its chance is above this.
_WORTH_SHOWING, _NEGLIGIBLE = 0.01, 1e-4
_MOST_ODDS = 1e13  # beyond which a sum of odds would lose the smaller ones
_LEAST_UNLINKED = 0.01  # However well the books join up, some people do come and go.
_MOST_CHANGE = 5  # Circumstances rest on other links, and would reinforce them if learning moved them freely.
_SWEEPS = 8
_CLASSES = 4096  # more than any problem has
# [slot, level]. The last level is that of a missing value, which says nothing.
_PRIOR_M = np.array([[*(STEADY if own <= LAST else CHANGEABLE), 1] for own in ATTRIBUTE_OF_SLOT])


class Links(NamedTuple):
    earlier: np.ndarray
    later: np.ndarray
    chance: np.ndarray
    terms: dict[str, np.ndarray]  # natural logs, which add up to the log odds before rivals are weighed
    among: Pairs  # all the candidates

    def take(self, chosen: np.ndarray) -> "Links":
        terms = {name: weights[chosen] for name, weights in self.terms.items()}
        return Links(self.earlier[chosen], self.later[chosen], self.chance[chosen], terms, self.among)


def match(names: Names, problem: Problem, learnt: Learnt, rounds: int, pairs: Pairs | None = None) -> Links:
    """The links that are not hopeless, after some rounds of expectation maximisation. Updates `learnt`.

    `pairs` are the candidates of an earlier match of the same ends, which saves searching again.
    """
    earlier, later = problem.earlier, problem.later
    pairs = pairs or pairs_by_keys(names, earlier, later, problem.keys, problem.window, problem.allowed)
    u = np.column_stack([names.u[ATTRIBUTE_OF_SLOT], np.ones(len(SLOTS))])
    lenient = _ratio(np.maximum(_PRIOR_M, 0.03), u)  # since learning may find the books untidier than most
    fit = _Fit(problem, *compared(names, earlier, later, pairs, lenient), u, learnt)
    for _ in range(rounds):
        fit.expect()
        fit.maximise()
    fit.expect()
    return fit.links()


def _ratio(m: np.ndarray, u: np.ndarray | None) -> np.ndarray:
    if u is None:
        return m
    ratio = m / u
    ratio[..., : CLOSE + 1] = np.minimum(ratio[..., : CLOSE + 1], 1)  # Near is never better than the same.
    return ratio


class _Fit:
    """`i` and `j` are the earlier and later ends of the pairs that are still in play."""

    def __init__(
        self, problem: Problem, pairs: Pairs, evidence: Evidence, u: np.ndarray, learnt: Learnt
    ) -> None:
        self.problem, self.pairs, self.learnt = problem, pairs, learnt
        i, j = self.i, self.j = pairs.earlier.astype(np.int64), pairs.later.astype(np.int64)
        self.per_year, self.free_of_rivals = per_year(problem.later), np.ones(len(i))
        self.later_class = 2 * problem.later_class + pairs.crowded
        self.terms = problem.rates(i, j) | ({"age": problem.age(i, j)} if problem.age else {})
        if problem.spouse_may_change:  # Another spouse is then one disagreement, not two.
            evidence.levels[SPOUSE_LAST, (evidence.levels[[SPOUSE_FIRST, SPOUSE_LAST]] == OTHER).all(0)] = (
                ABSENT
            )
        for slot in np.flatnonzero((evidence.levels != ABSENT).any(1)):
            m = np.tile(_PRIOR_M[slot], (*problem.window.shape[:2], 1))
            own = term(m, problem.earlier.kind[i], problem.later.kind[j], evidence.levels[slot])
            self.terms[SLOTS[slot]] = own._replace(lifts=np.log(evidence.lifts[slot]), u=u[slot])
        self.as_relative = problem.relatives_rate(i, j)
        priors = {name: own.prior for name, own in self.terms.items()}
        priors |= dict.fromkeys(problem.relatives, self.as_relative.prior)
        learnt |= priors | dict.fromkeys(("ends", "begins"), np.full(_CLASSES, 0.5)) | learnt

        i, j, stands_for = chance_pairs(problem)
        self.chance_rates, self.chance_as_relative = problem.rates(i, j), problem.relatives_rate(i, j)
        self.years_offered = stands_for / self.per_year[j]

    def expect(self) -> None:
        """Each link's chance, and each relative's."""
        problem, learnt, i, j, size = self.problem, self.learnt, self.i, self.j, len(self.per_year)
        self.weights = {name: self._weight(name) for name in self.terms}
        relatives = {name: self._odds_of_relative(name) for name in problem.relatives}
        as_relative = sum(relatives.values(), np.zeros(len(i)))
        self.stranger = learnt["begins"][self.later_class]
        self.unlinked = self.stranger + np.bincount(j, as_relative, size)
        self.alone = learnt["ends"][problem.earlier_class] if problem.one_each else np.ones(size)
        odds = np.exp(sum(self.weights.values()), dtype=float) / self._others()
        self.chance = _chances(i, j, odds.clip(max=_MOST_ODDS), self.free_of_rivals, size, problem.one_each)
        self.free = np.maximum(1 - np.bincount(j, self.chance, size), 0)
        self.relatives = {name: own * (self.free / self.unlinked)[j] for name, own in relatives.items()}

        # A link that only its rivals hold down may yet rise, so it stays unless they far outdo it.
        kept = odds > _NEGLIGIBLE * np.maximum(_NEGLIGIBLE * np.bincount(j, odds, size)[j], 1)
        kept |= (self.chance > _NEGLIGIBLE) | (as_relative > _WORTH_SHOWING * self.unlinked[j])
        if kept.sum() < 0.8 * len(kept):
            self._keep(np.flatnonzero(kept))

    def _weight(self, name: str) -> np.ndarray:
        own = self.terms[name]
        weight = np.log(_ratio(self.learnt[name], own.u), dtype=np.float32).take(own.cells)
        return weight if own.lifts is None else weight + own.lifts

    def _odds_of_relative(self, name: str) -> np.ndarray:
        """A relative shares some slots as the same person would. The first of them must agree."""
        nothing = np.zeros(len(self.i), np.float32)
        shared = [self.weights.get(SLOTS[slot], nothing) for slot in self.problem.relatives[name]]
        rate = self.learnt[name].take(self.as_relative.cells) / self.per_year[self.j]
        return rate * np.exp(sum(shared), dtype=float) * (shared[0] > 0)

    def _others(self) -> np.ndarray:
        return (self.per_year * self.unlinked)[self.j] * self.alone[self.i]

    def _keep(self, kept: np.ndarray) -> None:
        def fewer(own: Term) -> Term:
            return own._replace(cells=own.cells[kept], lifts=None if own.lifts is None else own.lifts[kept])

        self.i, self.j, self.chance = self.i[kept], self.j[kept], self.chance[kept]
        self.free_of_rivals, self.as_relative = self.free_of_rivals[kept], fewer(self.as_relative)
        self.terms = {name: fewer(own) for name, own in self.terms.items()}
        for arrays in (self.weights, self.relatives):
            arrays.update({name: array[kept] for name, array in arrays.items()})

    def maximise(self) -> None:
        for name, own in self.terms.items():
            if own.lifts is not None:
                self.learnt[name] = _agreement(name, _tally(own, self.chance), own.prior)
        self._learn_rates()
        self._learn_unlinked()

    def _learn_rates(self) -> None:
        """Iterative scaling: chance pairs, weighted by all the factors, should fill each cell as links do."""
        learnt, expected = self.learnt, self.years_offered.copy()
        for name, own in self.chance_rates.items():
            expected *= learnt[name].take(own.cells)
        for name, own in self.chance_rates.items():
            expected /= learnt[name].take(own.cells)
            learnt[name] = _rate(_tally(self.terms[name], self.chance), _tally(own, expected), own.prior)
            if name not in ("stages", "timing"):
                learnt[name] = learnt[name].clip(own.prior / _MOST_CHANGE, own.prior * _MOST_CHANGE)
            expected *= learnt[name].take(own.cells)
        offered = _tally(self.chance_as_relative, self.years_offered)
        for name, chance in self.relatives.items():
            learnt[name] = _rate(_tally(self.as_relative, chance), offered, self.as_relative.prior)

    def _learn_unlinked(self) -> None:
        problem, size = self.problem, len(self.per_year)
        for name, nodes, classes, unlinked in (
            (
                "ends",
                problem.earlier.nodes,
                problem.earlier_class,
                1 - np.bincount(self.i, self.chance, size),
            ),
            ("begins", problem.later.nodes, self.later_class, self.free * self.stranger / self.unlinked),
        ):
            some, everyone = (np.bincount(classes[nodes], own, _CLASSES) for own in (unlinked[nodes], None))
            self.learnt[name] = np.maximum((some + 2) / (everyone + 4), _LEAST_UNLINKED)

    def links(self) -> Links:
        terms = {"others": -np.log(self._others()).astype(np.float32), **self.weights}
        chance = self.chance
        if self.problem.one_each:
            chance = _allowing_for_swaps(
                self.i, self.j, np.sum([*terms.values()], 0), chance, len(self.per_year)
            )
        return Links(self.i, self.j, chance, terms, self.pairs).take(chance > _WORTH_SHOWING)


def _tally(own: Term, weights: np.ndarray) -> np.ndarray:
    return np.bincount(own.cells, weights, own.prior.size).reshape(own.prior.shape)


def _rate(seen: np.ndarray, offered: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """As if two more had been seen at the prior rate."""
    return (seen + 2) / (offered + 2 / prior)


def _agreement(name: str, seen: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """m for each kind of link, held near that of them all: very near for names, which say who someone is."""
    m, seen = prior.copy(), seen[..., :-1]
    pooled = shrunk(seen.reshape(-1, seen.shape[-1]).sum(0), prior[..., :-1], 20)
    m[..., :-1] = shrunk(seen, pooled, 300 if name.endswith((SLOTS[FIRST], SLOTS[LAST])) else 30)
    if name == SLOTS[FIRST]:  # Otherwise learning could take siblings for one person who changed names.
        m[..., OTHER] = np.minimum(m, prior)[..., OTHER]
    return m


def _chances(
    i: np.ndarray, j: np.ndarray, odds: np.ndarray, free: np.ndarray, size: int, one_each: bool
) -> np.ndarray:
    """Belief propagation for a matching (Williams and Lau, 2014). `free` carries on from the last call."""
    bids = odds.copy()
    for _ in range(_SWEEPS if one_each else 0):
        _sweep(i, j, odds, free, bids, np.zeros(size), np.zeros(size))
    return bids / (1 + np.bincount(j, bids, size))[j]


def _allowing_for_swaps(
    i: np.ndarray, j: np.ndarray, weight: np.ndarray, chance: np.ndarray, size: int
) -> np.ndarray:
    """Belief propagation is too sure where two links could as well exchange their ends, as namesakes' can."""
    made, (out_of, into) = np.flatnonzero(chance > LIKELY), np.full((2, size), -1)
    out_of[i[made]] = into[j[made]] = made
    rival = np.flatnonzero((out_of[i] >= 0) & (into[j] >= 0) & (out_of[i] != into[j]))
    one, other = out_of[i[rival]], into[j[rival]]
    mirror = pd.Index(pack(i, j)).get_indexer(pack(i[other], j[one]))
    odds = np.exp((weight[rival] + weight[mirror] - weight[one] - weight[other]).clip(max=0)) * (mirror >= 0)
    share = 1 / (1 + np.bincount(one, odds, len(i)))
    chance = np.minimum(chance, share)
    chance[rival] = np.maximum(chance[rival], odds * np.minimum(chance[one], chance[other]))
    return chance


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
