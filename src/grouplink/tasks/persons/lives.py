"""Joining a birth, the unions and a death into a life. Each of these stages leads to at most one other."""

import numpy as np

from grouplink.partitions import pack_unordered
from grouplink.tasks.persons import life_priors as prior
from grouplink.tasks.persons.candidates import Side
from grouplink.tasks.persons.matching import Learnt, Links, match
from grouplink.tasks.persons.mentions import FEMALE, MALE, MARRIED, NOBODY, WIDOWED, Mentions, at, span
from grouplink.tasks.persons.names import ADDRESS, FIRST, LAST, Names
from grouplink.tasks.persons.problem import Problem, Term, band, term
from grouplink.tasks.persons.profiles import (
    FATHER_FIRST,
    FATHER_LAST,
    MOTHER_FIRST,
    MOTHER_LAST,
    SPOUSE_FIRST,
    SPOUSE_LAST,
)
from grouplink.tasks.persons.stages import BIRTH, DEATH, KINDS, LONE, Stages, stage_profiles

_SURE = 0.8  # A link this likely lends its two ends each other's facts in the next round.
_USUAL_AGE, _ITS_SPREAD = 27, 8  # at the start of a union
_RARE_FORENAME = 25  # borne by one in this many
_KEYS = [
    (FIRST, LAST),
    (FIRST, FATHER_LAST),
    (FIRST, LAST, ADDRESS),
    (FIRST, FATHER_FIRST, FATHER_LAST),
    (FIRST, MOTHER_FIRST, MOTHER_LAST),
    (MOTHER_FIRST, MOTHER_LAST, LAST),
    (MOTHER_FIRST, MOTHER_LAST, FATHER_FIRST),
    (FIRST, FATHER_FIRST, MOTHER_FIRST),
    (FATHER_FIRST, FATHER_LAST, MOTHER_FIRST),
    (FATHER_LAST, MOTHER_LAST),
    (FATHER_FIRST, FATHER_LAST, ADDRESS),
    (SPOUSE_FIRST, SPOUSE_LAST),
    (FIRST, SPOUSE_FIRST, SPOUSE_LAST),
    (FIRST, LAST, SPOUSE_FIRST),
]
_RELATIVES = {
    "a sibling": (FATHER_FIRST, FATHER_LAST, MOTHER_FIRST, MOTHER_LAST, LAST, ADDRESS),
    "the spouse's other partner": (SPOUSE_FIRST, SPOUSE_LAST, ADDRESS),
}


def join_lives(mentions: Mentions, names: Names, stages: Stages, different: np.ndarray) -> Links:
    """`different` has pairs of mentions that a decision keeps apart."""
    apart = pack_unordered(*stages.of_mention[different].T.clip(0))[
        (stages.of_mention[different] != NOBODY).all(1)
    ]

    def problem(last: Links | None) -> Problem:
        return _Round(mentions, names, stages, last).problem(apart)

    # A death that names a spouse is first given to its union, for which it may then find the birth.
    links, learnt = match(names, problem(None), {}, 2), Learnt()
    links = match(names, problem(links), learnt, 6)
    return match(names, problem(links), learnt, 3, links.among)


class _Round:
    """What is known of each stage, given the links that the last round was sure of."""

    def __init__(self, mentions: Mentions, names: Names, stages: Stages, last: Links | None) -> None:
        self.mentions, self.names, self.stages, self.is_first = mentions, names, stages, last is None
        before, after = np.full((2, len(stages.kind)), NOBODY)
        if last:
            sure = last.take(last.chance > _SURE)
            before[sure.later], after[sure.earlier] = sure.earlier, sure.later
        self.past, self.future = stage_profiles(mentions, names, stages, before, after)
        self.stated_before, self.born_after = self._born(before), self._born(after)
        self.guessed = np.isnan(self.stated_before[0]) & (stages.kind != BIRTH)
        usual = [stages.start - _USUAL_AGE, np.full(len(after), _ITS_SPREAD)]
        self.born_before = np.where(self.guessed, usual, self.stated_before)
        self.age = stages.start - self.born_after[0]
        self.form = (stages.kind * 4 + stages.status) * 4 + stages.kin_named
        self.age_density = self._age_density()

        # What became of the other partner, and so when this one was alive or dead.
        theirs = at(after, stages.partner)
        then, status, kind = (
            at(stages.start, theirs, np.nan),
            at(stages.status, theirs),
            at(stages.kind, theirs),
        )
        self.partner_died = np.where(kind == DEATH, then, np.nan)
        widowed = np.where(kind == DEATH, status == WIDOWED, kind != LONE)
        outlived = (kind == DEATH) & (status == MARRIED) & (stages.status == WIDOWED).any()
        called_dead, not_called_dead = self._named_by_children(before)
        self.alive_on = np.fmax(not_called_dead, np.where(outlived, then, np.nan))
        signs = [np.full(len(then), np.nan), stages.name_reused, called_dead, np.where(widowed, then, np.nan)]
        self.sign, self.dead_by = np.nan_to_num(signs, nan=np.inf).argmin(0), np.fmin.reduce(signs)

    def _born(self, neighbour: np.ndarray) -> np.ndarray:
        """The time of birth and its spread: the closest that a stage or those on one side of it give."""
        born = self.stages.born
        for _ in range(3):
            theirs = born[:, neighbour]
            born = np.where((neighbour != NOBODY) & (np.isnan(born[0]) | (theirs[1] < born[1])), theirs, born)
        return born

    def _named_by_children(self, before: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """When a parent is first called dead, and last is not, on the later records of the children."""
        mentions, stages, count = self.mentions, self.stages, len(before)
        first = np.arange(count)
        for _ in range(3):
            first = np.where(before[first] == NOBODY, first, before[first])
        grown = np.flatnonzero(stages.kind[first] == BIRTH)
        parents = np.array([mentions.father, mentions.mother])
        named, at_birth = parents[:, stages.mention[grown]], parents[:, stages.mention[first[grown]]]
        both = (named != NOBODY) & (at_birth != NOBODY)
        named, parent = named[both], stages.of_mention[at_birth[both]]
        dead, time = mentions.dead[named], mentions.time[named]
        # Silence means life only in a role where the clerks did note the dead.
        noted = np.bincount(mentions.role, mentions.dead) > 0.05 * np.bincount(mentions.role)
        alive = ~dead & noted[mentions.role[named]]
        first_dead, _ = span(parent[dead], time[dead], count)
        return first_dead, span(parent[alive], time[alive], count)[1]

    def _age_density(self) -> np.ndarray:
        """How common each stated age is, a year, among the stages of its kind and form."""
        stated = np.flatnonzero(~np.isnan(self.age))
        form, reach = self.form[stated], self.born_after[1, stated]
        place = form * 1000 + self.age[stated].clip(-5, 200)
        near = np.searchsorted(np.sort(place), place + reach) - np.searchsorted(np.sort(place), place - reach)
        density = np.ones(len(self.age))
        # As if five more had been seen, spread over forty years.
        density[stated] = (near / (2 * reach) + 5 / 40) / (np.bincount(form)[form] + 5)
        return density

    def problem(self, apart: np.ndarray) -> Problem:
        stages, kind = self.stages, self.stages.kind
        leads, follows = kind != DEATH, kind != BIRTH
        if self.is_first:
            leads, follows = leads & follows, (kind == DEATH) & (stages.kin_named >= 2)

        def allowed(i: np.ndarray, j: np.ndarray) -> np.ndarray:
            in_order = (kind[i] == BIRTH) | (kind[j] == DEATH) | (stages.start[i] < stages.start[j])
            return in_order & ~np.isin(pack_unordered(i, j), apart)

        facts = stages.part, stages.sex, kind
        earlier_class, later_class = self._classes()
        return Problem(
            earlier=Side(np.flatnonzero(leads), self.past, *facts, stages.end, self.stated_before[0]),
            later=Side(np.flatnonzero(follows), self.future, *facts, stages.start, self.born_after[0]),
            keys=_KEYS,
            window=prior.WINDOW,
            allowed=allowed,
            rates=self._rates,
            relatives=_RELATIVES,
            relatives_rate=self._relatives_rate,
            earlier_class=earlier_class,
            later_class=later_class,
            age=self._age,
            spouse_may_change=True,
        )

    def _rates(self, i: np.ndarray, j: np.ndarray) -> dict[str, Term]:
        stages = self.stages
        a, b, when, sex, status = (
            stages.kind[i],
            stages.kind[j],
            stages.start[j],
            stages.sex[i],
            stages.status[j],
        )
        gap, leeway = when - stages.end[i], stages.leeway[i] + stages.leeway[j]
        gap = np.where(np.abs(gap) < leeway, leeway / 4, gap)  # Vague dates that overlap are taken in order.
        born, dies = self.born_before[0, i], b == DEATH
        return {
            "stages": term(np.ones((KINDS, KINDS)), a, b),
            "timing": term(prior.TIMING, sex, a, b, band(prior.GAPS, gap)),
            "age then": term(
                prior.AGE_THEN, dies, band(prior.AGES, np.where(a == BIRTH, np.nan, when - born))
            ),
            "age at last birth": term(
                prior.LAST_BIRTH, sex, band(prior.AGES_AT_LAST_BIRTH, stages.last_birth[j] - born)
            ),
            "status and kin named": term(
                prior.FORM, a, dies, band(prior.YOUTH, when - born), status, stages.kin_named[j]
            ),
            "thought dead": term(
                prior.DEAD_BY, self.sign[i], dies, band(prior.YEARS_UNTIL_DEAD, self.dead_by[i] - when)
            ),
            "thought alive": term(prior.ALIVE_ON, dies, band([0.05], self.alive_on[i] - when)),
            "partner's death": term(
                prior.PARTNER, dies, status, band(prior.YEARS_WIDOWED, when - self.partner_died[i])
            ),
            "son named after father": self._namesake(i, j, FATHER_FIRST, MALE),
            "daughter named after mother": self._namesake(i, j, MOTHER_FIRST, FEMALE),
        }

    def _namesake(self, i: np.ndarray, j: np.ndarray, slot: int, sex: int) -> Term:
        """A parent's forename is missing, or is not among a union's eldest, or is and is common, or rare."""
        name, children = self.names.stems[self.past.codes[i, slot, 0]], self.stages.eldest[j, sex]
        recurs = (children == name[:, None]).any(1) * (1 + (self.past.rarity[i, slot, 0] > _RARE_FORENAME))
        return term(np.ones(4), (name >= 0) * (children[:, 0] >= 0) * (1 + recurs))

    def _relatives_rate(self, i: np.ndarray, j: np.ndarray) -> Term:
        stages, apart = self.stages, np.abs(self.stated_before[0, i] - self.born_after[0, j])
        gap = band(prior.RELATIVES_GAPS, stages.start[j] - stages.end[i])
        return term(prior.RELATIVES, stages.kind[i], stages.kind[j], gap, band(prior.YEARS_APART, apart))

    def _age(self, i: np.ndarray, j: np.ndarray) -> Term:
        """The density of the error in the later end's age, over that of the age itself."""
        spread = np.hypot(self.born_before[1, i], self.born_after[1, j])
        level = band(prior.AGE_ERRORS[1:], np.abs(self.born_before[0, i] - self.born_after[0, j]) / spread)
        width = 2 * np.append(np.diff(prior.AGE_ERRORS), [1, 1])[level] * spread
        lifts = np.where(level < len(prior.AGE_ERRORS) - 1, -np.log(width * self.age_density[j]), 0)
        context = np.where(self.guessed[i], 0, 1 + band([3, 14], np.nan_to_num(self.age[j])))
        return term(prior.AGE, context, level)._replace(lifts=lifts.astype(np.float32))

    def _classes(self) -> tuple[np.ndarray, np.ndarray]:
        """Whether a stage has a link depends most on whether the books cover the years when it would."""
        stages, part, kind, born = self.stages, self.stages.part, self.stages.kind, self.born_after[0]
        (births_open, births_close), (deaths_open, deaths_close) = (
            np.array(span(part[kind == own], stages.start[kind == own], part.max(initial=0) + 1))[:, part]
            for own in (BIRTH, DEATH)
        )
        years_left = band([2, 10, 22, 30, 45, 65], np.fmax(deaths_close, births_close) - stages.end)
        ends = (kind, self.sign > 0, years_left, band([0, 25], deaths_open - stages.end))
        years_past = 2 + band([5, 20, 30, 45, 65], stages.start - births_open)
        covered = np.where(np.isnan(born), years_past, (born > births_open) & (born < births_close))
        begins = (self.form, covered, self.age < prior.YOUTH[0])
        return np.ravel_multi_index(ends, (KINDS, 2, 8, 4)), np.ravel_multi_index(begins, (KINDS * 16, 9, 2))
