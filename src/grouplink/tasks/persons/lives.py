"""Joining a birth, the unions and a death into a life. Each of these stages leads to at most one other."""

from typing import NamedTuple

import numpy as np

from grouplink.tasks.persons.candidates import Side
from grouplink.tasks.persons.couples import Couples, band, holders, span
from grouplink.tasks.persons.matching import Learnt, Links, Problem, Term, match, term
from grouplink.tasks.persons.mentions import (
    BRIDE,
    CHILD,
    DECEASED,
    FEMALE,
    GROOM,
    MARRIED,
    NOBODY,
    SINGLE,
    WIDOWED,
    Mentions,
    at,
)
from grouplink.tasks.persons.names import ADDRESS, FIRST, LAST, OCCUPATION, Names, alike
from grouplink.tasks.persons.profiles import (
    FATHER_FIRST,
    FATHER_LAST,
    MOTHER_FIRST,
    MOTHER_LAST,
    SPOUSE_FIRST,
    SPOUSE_LAST,
    Profiles,
    empty_profiles,
    own_profiles,
)

# The kinds of stage. A couple is known only from its children, and so is a lone parent.
STAGES = ("birth", "marriage", "couple", "lone parent", "death")
BIRTH, MARRIAGE, COUPLE, LONE, DEATH = range(len(STAGES))
_UNIONS = slice(MARRIAGE, DEATH)
_SURE = 0.8  # A link this likely lends its two ends each other's facts in the next round.
_KEYS = [
    (FIRST, LAST),
    (FIRST, FATHER_LAST),
    (FIRST, LAST, ADDRESS),
    (FIRST, FATHER_FIRST, FATHER_LAST),
    (FIRST, MOTHER_FIRST, MOTHER_LAST),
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
_PARENTS = (FATHER_FIRST, FATHER_LAST, MOTHER_FIRST, MOTHER_LAST)

_GAPS = np.array(
    [
        -0.8,
        -0.01,
        0.02,
        0.08,
        0.25,
        0.5,
        1,
        2,
        3,
        5,
        8,
        12,
        15,
        18,
        21,
        24,
        27,
        30,
        35,
        40,
        50,
        60,
        70,
        80,
        90,
    ]
)
_AGES = [14, 30, 45, 60, 75, 90, 100]
_AGE_ERRORS = np.array([0, 0.15, 0.3, 0.6, 1, 1.5, 2.5, 4, 7])  # in spreads
_AGE_PRIOR = np.array([0.17, 0.15, 0.22, 0.18, 0.12, 0.09, 0.04, 0.015, 0.015, 1])
_USUAL_AGE, _ITS_SPREAD = 27, 8  # at the start of a union
# Why someone is thought to be dead by some time.
_NO_SIGN, _NAME_REUSED, _CALLED_DEAD, _PARTNER_WIDOWED = range(4)


def _priors() -> tuple[np.ndarray, np.ndarray]:
    """The years that may lie between two stages, and how often a year one follows the other at each gap."""
    window = np.tile([np.inf, -np.inf], (len(STAGES), len(STAGES), 1))
    window[BIRTH, _UNIONS], window[BIRTH, DEATH] = (12, 80), (-0.6, 110)
    window[_UNIONS, _UNIONS], window[_UNIONS, DEATH] = (-25, 50), (-0.8, 90)
    middle = (np.append(-2, _GAPS) + np.append(_GAPS, 100)) / 2

    def curve(rates: dict[float, float]) -> np.ndarray:
        return np.append(np.exp(np.interp(middle, list(rates), np.log(list(rates.values())))), 0.005)

    timing = np.ones((len(STAGES), len(STAGES), len(_GAPS) + 2))
    timing[BIRTH, _UNIONS] = curve({13: 1e-4, 17: 0.005, 23: 0.03, 28: 0.02, 40: 0.002, 70: 2e-5})
    timing[BIRTH, COUPLE] /= 3
    timing[BIRTH, LONE] /= 20
    timing[BIRTH, DEATH] = curve(
        {-0.4: 0.003, 0: 1, 0.15: 0.15, 1: 0.04, 4: 0.01, 10: 0.003, 80: 0.002, 95: 2e-4}
    )
    timing[_UNIONS, _UNIONS] = curve({-0.4: 2e-4, 0: 0.002, 1: 0.015, 3: 0.01, 10: 0.002, 35: 1e-4})
    timing[_UNIONS, COUPLE] /= 3
    timing[_UNIONS, LONE] /= 20
    timing[_UNIONS, DEATH] = curve({-0.4: 0.005, 0: 0.2, 0.3: 0.03, 3: 0.015, 40: 0.01, 60: 0.002, 80: 2e-5})
    return window, np.stack([timing] * 3)


_WINDOW, _TIMING = _priors()


class Stages(NamedTuple):
    """A birth, a death, or one partner's side of a union."""

    mention: np.ndarray  # that stands for it: the wedding's, where a union has one
    kind: np.ndarray
    partner: np.ndarray  # the stage of the other partner in a union
    start: np.ndarray
    end: np.ndarray
    last_birth: np.ndarray
    of_mention: np.ndarray  # by mention: its stage, or NOBODY


def stages_of(mentions: Mentions, couples: Couples, union: np.ndarray) -> tuple[Stages, np.ndarray]:
    """The stages, and for each mention the one that stands for it."""
    holder, husband, wife = holders(len(mentions), couples, union)
    partners = np.append(husband, wife)
    mention = np.sort(np.append(mentions.having(CHILD, DECEASED), partners[partners != NOBODY]))
    place = np.full(len(mentions), NOBODY)
    place[mention] = np.arange(len(mention))
    partner = np.full(len(mention), NOBODY)
    partner[place[partners[partners != NOBODY]]] = at(place, np.append(wife, husband))[partners != NOBODY]
    role, of_mention = mentions.role[mention], place[holder]
    kinds = {BIRTH: role == CHILD, DEATH: role == DECEASED, MARRIAGE: np.isin(role, (GROOM, BRIDE))}
    kind = np.select([*kinds.values(), partner != NOBODY], [*kinds, COUPLE], LONE)
    members = np.flatnonzero(of_mention != NOBODY)
    start, end = span(of_mention[members], mentions.time[members], len(mention))
    parents = members[mentions.role[members] < GROOM]
    last_birth = span(of_mention[parents], mentions.time[parents], len(mention))[1]
    return Stages(mention, kind, partner, start, end, last_birth, of_mention), holder


def join_lives(
    mentions: Mentions, names: Names, stages: Stages, holder: np.ndarray, family: np.ndarray
) -> Links:
    """`family` is, for each mention of a child, a label that its siblings share."""
    lives, learnt = _Lives(mentions, names, stages, holder, family), Learnt()
    # A death that names a spouse is first given to its union, for which it may then find the birth.
    links = match(names, lives.problem(None), {}, 2)
    for rounds in (6, 3):
        links = match(names, lives.problem(links.take(links.chance > _SURE)), learnt, rounds)
    return links


class _Lives:
    def __init__(
        self, mentions: Mentions, names: Names, stages: Stages, holder: np.ndarray, family: np.ndarray
    ) -> None:
        self.mentions, self.names, self.stages, self.holder = mentions, names, stages, holder
        one, kind = stages.mention, stages.kind
        self.part, self.sex = mentions.part[one].astype(np.int64), mentions.sex[one].astype(np.int64)
        self.leeway = np.where(np.isin(kind, (BIRTH, DEATH)), mentions.leeway[one], 0)
        self.status = np.where(
            mentions.spouse[one] == NOBODY, mentions.status[one], np.maximum(mentions.status[one], MARRIED)
        )
        self.past, self.future = self._profiles(own_profiles(names, holder))
        self.reused = self._name_reused(family[one])
        named = (mentions.father[one] != NOBODY) | (mentions.mother[one] != NOBODY)
        self.form = (self.status * 2 + (mentions.spouse[one] != NOBODY)) * 2 + named

    def _profiles(self, own: Profiles) -> tuple[Profiles, Profiles]:
        """Each stage as a later one would find it, and as an earlier one would."""
        mentions, stages, customs = self.mentions, self.stages, self.names.customs
        one = stages.mention
        father, mother, spouse = (
            at(self.holder, kin[one]) for kin in (mentions.father, mentions.mother, mentions.spouse)
        )
        partner = at(one, stages.partner)
        future = empty_profiles(len(one))
        for slot in (FIRST, ADDRESS, OCCUPATION):
            future.absorb(slot, own, one, slot)
        for relative in (father, mother):
            future.absorb(ADDRESS, own, relative, ADDRESS)
        for slot, relative in ((FATHER_FIRST, father), (MOTHER_FIRST, mother)):
            future.absorb(slot, own, relative, FIRST)
            future.absorb(slot + 1, own, relative, LAST)
        past = future.copy()
        for profiles, other in ((past, partner), (future, spouse)):
            profiles.absorb(SPOUSE_FIRST, own, other, FIRST)
            profiles.absorb(SPOUSE_LAST, own, other, LAST)
        past.absorb(ADDRESS, own, partner, ADDRESS)
        future.absorb(LAST, own, one, LAST)

        wife = (self.sex == FEMALE) & (partner != NOBODY)
        past.absorb(LAST, own, np.where(wife, NOBODY, one), LAST)
        past.absorb(LAST, own, np.where(wife, one, NOBODY), LAST, max(1 - customs.husbands, 0.05))
        if customs.husbands > 0.05:
            past.absorb(LAST, own, np.where(wife, partner, NOBODY), LAST, customs.husbands, 1)
        unnamed = (stages.kind == BIRTH) & (past.codes[:, LAST, 0] < 0)
        past.absorb(LAST, own, np.where(unnamed, father, NOBODY), LAST, customs.fathers, 1)
        past.absorb(LAST, own, np.where(unnamed & (father == NOBODY), mother, NOBODY), LAST)
        if customs.mothers > 0.1:
            past.absorb(LAST, own, np.where(unnamed, mother, NOBODY), LAST, customs.mothers, 1)
        self.own = own
        return past, future

    def _name_reused(self, family: np.ndarray) -> np.ndarray:
        """For each birth, when the next child of that family and forename was born."""
        stages, name = self.stages, self.names.codes[self.stages.mention, FIRST]
        births = np.flatnonzero((stages.kind == BIRTH) & (name >= 0))
        births = births[np.lexsort((stages.start[births], name[births], family[births]))]
        elder, younger = births[:-1], births[1:]
        again = (family[elder] == family[younger]) & (name[elder] == name[younger])
        again &= stages.start[younger] - stages.start[elder] > 0.5
        reused = np.full(len(name), np.nan)
        reused[elder[again]] = stages.start[younger[again]]
        return reused

    def problem(self, sure: Links | None) -> Problem:
        """The matching, given the links that the last round was sure of. The first round has no births."""
        stages, kind, size = self.stages, self.stages.kind, len(self.part)
        before, after = np.full((2, size), NOBODY)
        if sure:
            before[sure.later], after[sure.earlier] = sure.earlier, sure.later
        past, future = self.past.copy(), self.future.copy()
        born_past, born_future = self._born(before), self._born(after)
        for _ in range(2):  # as far as two stages away
            for slot in (FIRST, *_PARENTS):
                past.absorb(slot, past, before, slot)
                future.absorb(slot, future, after, slot)
        for slot in (SPOUSE_FIRST, SPOUSE_LAST):
            past.absorb(slot, self.past, before, slot)
        # One's own surname stands in for a father's, and is not counted again beside it.
        past.absorb(
            FATHER_LAST,
            self.own,
            np.where(past.codes[:, FATHER_LAST, 0] < 0, stages.mention, NOBODY),
            LAST,
            self.names.customs.fathers,
        )
        future.codes[
            alike(self.names.words, future.codes[:, LAST, 0], future.codes[:, FATHER_LAST, 0]), LAST
        ] = -1

        leads, follows = kind != DEATH, kind != BIRTH
        if sure is None:
            leads, follows = (
                leads & follows,
                (kind == DEATH) & (self.mentions.spouse[stages.mention] != NOBODY),
            )
        earlier = Side(np.flatnonzero(leads), past, self.part, self.sex, kind, stages.end, born_past[0])
        later = Side(np.flatnonzero(follows), future, self.part, self.sex, kind, stages.start, born_future[0])
        facts = _Facts(self, before, after, born_past, born_future)
        return Problem(
            earlier,
            later,
            _KEYS,
            _WINDOW,
            facts.circumstances,
            facts.classes(),
            _RELATIVES,
            facts.in_order,
            facts.agreements,
        )

    def _born(self, neighbour: np.ndarray) -> np.ndarray:
        """The time of birth and its spread: the closest that a stage or those on one side of it give."""
        mention = self.stages.mention
        born = np.array([self.mentions.born[mention], self.mentions.spread[mention]])
        for _ in range(3):
            theirs = born[:, neighbour]
            born = np.where((neighbour != NOBODY) & (np.isnan(born[0]) | (theirs[1] < born[1])), theirs, born)
        return born


class _Facts:
    """What one round knows of each stage besides its names."""

    def __init__(
        self, lives: _Lives, before: np.ndarray, after: np.ndarray, past: np.ndarray, future: np.ndarray
    ) -> None:
        self.lives, self.stages, stages = lives, lives.stages, lives.stages
        self.guessed = np.isnan(past[0]) & (stages.kind != BIRTH)
        self.past = np.where(
            self.guessed, [stages.start - _USUAL_AGE, np.full(len(after), _ITS_SPREAD)], past
        )
        self.future, self.age = future, stages.start - future[0]
        self.commonness = self._commonness_of_ages()

        # What became of the other partner.
        next_stage = at(after, stages.partner)
        died = at(stages.kind, next_stage) == DEATH
        then = at(stages.start, next_stage, np.nan)
        self.partner_died = np.where(died, then, np.nan)
        widowed = np.where(died, at(lives.status, next_stage) == WIDOWED, at(stages.kind, next_stage) != LONE)
        called_dead, self.alive_on = self._as_parents(before)
        self.alive_on = np.fmax(
            self.alive_on,
            np.where(
                died & (at(lives.status, next_stage) == MARRIED) & (lives.status == WIDOWED).any(),
                then,
                np.nan,
            ),
        )
        signs = np.array(
            [np.full(len(then), np.nan), lives.reused, called_dead, np.where(widowed, then, np.nan)]
        )
        self.sign = np.nan_to_num(signs, nan=np.inf).argmin(0)
        self.dead_by = np.fmin.reduce(signs)

    def _as_parents(self, before: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """When a parent is first called dead, and last is not, on the later records of the children."""
        mentions, stages = self.lives.mentions, self.stages
        first = np.arange(len(before))
        for _ in range(3):
            first = np.where(before[first] == NOBODY, first, before[first])
        grown = np.flatnonzero(stages.kind[first] == BIRTH)
        named, at_birth = (
            np.append(mentions.father[one], mentions.mother[one])
            for one in (stages.mention[grown], stages.mention[first[grown]])
        )
        both = (named != NOBODY) & (at_birth != NOBODY)
        named, parent = named[both], stages.of_mention[at_birth[both]]
        dead, time = mentions.dead[named], mentions.time[named]
        noted = np.bincount(mentions.role, mentions.dead) > 0.05 * np.bincount(mentions.role)
        alive = ~dead & noted[mentions.role[named]]
        return span(parent[dead], time[dead], len(before))[0], span(parent[alive], time[alive], len(before))[
            1
        ]

    def _commonness_of_ages(self) -> np.ndarray:
        """The density of each stated age among the stages of its kind and form."""
        stated = np.flatnonzero(~np.isnan(self.age))
        group = (self.stages.kind * 16 + self.lives.form)[stated]
        place, reach = group * 1000 + self.age[stated].clip(-5, 200), self.future[1, stated]
        ordered = np.sort(place)
        near = np.searchsorted(ordered, place + reach) - np.searchsorted(ordered, place - reach)
        density = np.ones(len(self.age))
        density[stated] = (near / (2 * reach) + 5 / 40) / (np.bincount(group)[group] + 5)
        return density

    def in_order(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        kind, start = self.stages.kind, self.stages.start
        return (kind[i] == BIRTH) | (kind[j] == DEATH) | (start[i] < start[j])

    def circumstances(self, i: np.ndarray, j: np.ndarray) -> dict[str, Term]:
        stages, lives = self.stages, self.lives
        a, b, when, sex = stages.kind[i], stages.kind[j], stages.start[j], lives.sex[i]
        gap, leeway = when - stages.end[i], lives.leeway[i] + lives.leeway[j]
        gap = np.where(np.abs(gap) < leeway, leeway / 4, gap)
        age, dies = when - self.past[0, i], (b == DEATH).astype(np.int32)
        youth = band([_AGES[0], 25], age)
        union = (a != BIRTH).astype(np.int32)
        return {
            "stages": term(np.ones((5, 5)), a, b),
            "timing": term(_TIMING, sex, a, b, band(_GAPS, gap)),
            "age then": term(_AGE_THEN, dies, np.where(union, band(_AGES, age), len(_AGES) + 1)),
            "age at last birth": term(
                _LAST_BIRTH, sex, band([42, 47, 55], stages.last_birth[j] - self.past[0, i]) * (1 - dies)
            ),
            "status and kin named": term(_FORM, a, dies, youth, *np.divmod(lives.form[j], 4)),
            "thought dead": term(_DEAD_BY, self.sign[i], dies, band([-0.05, 2], self.dead_by[i] - when)),
            "thought alive": term(_ALIVE_ON, dies, band([0.05], self.alive_on[i] - when)),
            "partner's death": term(
                _PARTNER, dies, lives.status[j], band([0, 3], when - self.partner_died[i])
            ),
        }

    def agreements(self, i: np.ndarray, j: np.ndarray) -> dict[str, Term]:
        spread = np.hypot(self.past[1, i], self.future[1, j])
        level = band(_AGE_ERRORS[1:], np.abs(self.past[0, i] - self.future[0, j]) / spread)
        width = 2 * np.append(np.diff(_AGE_ERRORS), [1, 1])[level] * spread
        lifts = np.where(level < len(_AGE_ERRORS) - 1, 1 / (width * self.commonness[j]), 1)
        context = np.where(self.guessed[i], 0, 1 + band([3, 14], np.nan_to_num(self.age[j])))
        prior = np.tile(_AGE_PRIOR, (4, 1))
        return {"age": Term(term(prior, context, level).cells, prior, lifts)}

    def classes(self) -> tuple[np.ndarray, np.ndarray]:
        """Whether a stage has a link depends most on whether the books cover the years when it would."""
        stages, part, kind = self.stages, self.lives.part, self.stages.kind
        (births_open, births_close), (deaths_open, deaths_close) = (
            np.array(span(part[kind == own], stages.start[kind == own], part.max(initial=0) + 1))[:, part]
            for own in (BIRTH, DEATH)
        )
        left = band([2, 10, 22, 30, 45, 65], np.fmax(deaths_close, births_close) - stages.end)
        ends = ((kind * 2 + (self.sign > 0)) * 8 + left) * 4 + band([0, 25], deaths_open - stages.end)
        born = self.future[0]
        covered = np.where(
            np.isnan(born),
            2 + band([5, 20, 30, 45, 65], stages.start - births_open),
            (born > births_open) & (born < births_close),
        )
        return ends, ((kind * 16 + self.lives.form) * 9 + covered) * 2 + (self.age < _AGES[0])


# The factors before any learning. Where a band is by `band`, the last is for a missing value.
_AGE_THEN = np.array(
    [[0.1, 1.5, 1, 0.5, 0.05, 0.002, 0.001, 0.001, 1], [0.1, 0.7, 0.7, 1, 1.5, 1, 0.1, 0.005, 1]]
)
_LAST_BIRTH = np.array([[1, 1, 1, 0.5, 1], [1, 0.5, 0.05, 1e-4, 1], [1, 1, 1, 1, 1]])
_DEAD_BY = np.tile([[0.05, 1, 1, 1], [0.05, 4, 2, 1]], (4, 1, 1))
_ALIVE_ON = np.array([[1, 1, 1], [1, 0.1, 1]])
_PARTNER = np.array(
    [[[0.1, 5, 2, 1]] * 4, [[1, 1, 1, 1], [1, 1, 1, 1], [1.5, 0.5, 0.5, 1], [0.1, 2, 2, 1]]], float
)
_FORM = np.ones(
    (len(STAGES), 2, 4, 4, 4)
)  # [earlier kind, whether a death follows, youth, status, kin named]
_FORM[BIRTH, :, :, MARRIED:] = 0.3
_FORM[BIRTH, :, 0, MARRIED:] = 1e-3
_FORM[MARRIAGE:LONE, :, :, SINGLE] = 0.1
