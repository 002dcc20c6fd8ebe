"""Persons, made by joining mentions one link at a time. A link that would break a rule of life is undone."""

from typing import NamedTuple

import numpy as np

from grouplink.compiled import bare_kernel, inline_kernel
from grouplink.records.ages import YEAR
from grouplink.records.types import FIRST_DAY, LAST_DAY
from grouplink.tasks.persons.mentions import (
    BRIDE,
    CHILD,
    DECEASED,
    EITHER,
    FATHER,
    GROOM,
    MOTHER,
    NOBODY,
    Mentions,
)

# A row of facts for each mention. Those after LEADER count only in a leader's row. Days are since 1970.
(
    LEADER,
    NEXT,  # The mentions of a person form a ring.
    SIZE,
    SEX,
    BIRTHS,
    DEATHS,
    OWN_FATHER,
    OWN_MOTHER,
    BORN_FROM,
    BORN_BY,
    ALIVE_ON,
    DEAD_BY,
    CHILDREN,
) = range(13)

# Rounded inwards, so that the rules hold however a year is counted.
_YOUNGEST, _OLDEST_MOTHER, _OLDEST, _PREGNANCY = int(12 * YEAR) + 2, int(55 * YEAR) - 2, int(115 * YEAR), 300
_ROOM = 4096  # for the changes that one link makes, and the ancestors that are searched


class _Work(NamedTuple):
    facts: np.ndarray
    record: np.ndarray
    apart_starts: np.ndarray  # for each mention, those that a decision keeps from it
    apart: np.ndarray
    pending: np.ndarray  # pairs still to be joined
    journal: np.ndarray  # rows as they were, each with its number
    ancestors: np.ndarray
    confidence: np.ndarray


def build(
    mentions: Mentions, pairs: np.ndarray, chance: np.ndarray, different: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Make the joins in order. Each row of `pairs` has two pairs of mentions, joined both or neither.

    Returns the facts, each mention's confidence, and which joins were made.
    """
    both_ways = np.concatenate([different, different[:, ::-1]])
    both_ways = both_ways[np.argsort(both_ways[:, 0])]
    facts = _facts(mentions)
    work = _Work(
        facts,
        mentions.record.astype(np.int64),
        np.searchsorted(both_ways[:, 0], np.arange(len(mentions) + 1)),
        both_ways[:, 1].astype(np.int64),
        np.empty((_ROOM, 2), np.int64),
        np.empty((_ROOM, facts.shape[1] + 1), np.int32),
        np.empty(_ROOM, np.int64),
        np.ones(len(mentions)),
    )
    made = np.zeros(len(chance), bool)
    _join_all(work, pairs.astype(np.int64), chance.astype(float), made)
    return facts, work.confidence, made


def _facts(mentions: Mentions) -> np.ndarray:
    role, days = mentions.role, mentions.days()
    earliest, latest = days.earliest, days.latest
    facts = np.zeros((len(mentions), CHILDREN + 1), np.int32)
    facts[:, LEADER] = facts[:, NEXT] = np.arange(len(mentions))
    facts[:, SIZE], facts[:, SEX] = 1, mentions.sex
    facts[:, BIRTHS], facts[:, DEATHS] = role == CHILD, role == DECEASED
    facts[:, OWN_FATHER], facts[:, OWN_MOTHER] = mentions.father, mentions.mother
    parents = np.append(mentions.father, mentions.mother)
    facts[parents[parents != NOBODY], CHILDREN] = 1
    present = np.isin(role, (CHILD, FATHER, MOTHER, GROOM, BRIDE, DECEASED))
    grown = ~np.isin(role, (CHILD, DECEASED)) | (mentions.spouse != NOBODY)
    oldest = np.select([role == CHILD, role == MOTHER, present], [0, _OLDEST_MOTHER, _OLDEST], LAST_DAY)
    facts[:, BORN_FROM], facts[:, BORN_BY] = earliest - oldest, latest - _YOUNGEST * grown
    facts[:, ALIVE_ON] = np.where(present, earliest - mentions.lag - _PREGNANCY * (role == FATHER), FIRST_DAY)
    facts[:, DEAD_BY] = np.where(role == DECEASED, latest, LAST_DAY)
    return facts


@bare_kernel
def _join_all(work: _Work, pairs: np.ndarray, chance: np.ndarray, made: np.ndarray) -> None:
    facts = work.facts
    for join in range(len(pairs)):
        waiting, written, possible = 0, 0, True
        for k in (2, 0):
            if min(pairs[join, k], pairs[join, k + 1]) >= 0:
                work.pending[waiting, 0], work.pending[waiting, 1] = pairs[join, k], pairs[join, k + 1]
                waiting += 1
        while waiting and possible:
            waiting -= 1
            a, b = facts[work.pending[waiting, 0], LEADER], facts[work.pending[waiting, 1], LEADER]
            if a == b:
                continue
            if facts[a, SIZE] < facts[b, SIZE]:
                a, b = b, a
            possible = written < _ROOM - 4 and _strangers(work, a, b) and not _descends(work, a, b)
            possible = possible and not _descends(work, b, a)
            if possible:
                for parent in (OWN_FATHER, OWN_MOTHER):  # One person has one pair of parents.
                    if min(facts[a, parent], facts[b, parent]) >= 0:
                        work.pending[waiting, 0], work.pending[waiting, 1] = (
                            facts[a, parent],
                            facts[b, parent],
                        )
                        waiting += 1
                possible = _merge(work, a, b, written)
                written += 4
        made[join] = possible
        for entry in range(written - 4, -1, -4):
            if possible:
                _doubt(work, entry, chance[join])
            else:
                _undo(work, entry)


@inline_kernel
def _strangers(work: _Work, a: int, b: int) -> bool:
    """Whether no record names both persons, and no decision parts them. A record's mentions are together."""
    facts, mention = work.facts, b
    for _ in range(facts[b, SIZE]):
        for step in (-1, 1):
            other = mention + step
            while 0 <= other < len(facts) and work.record[other] == work.record[mention]:
                if facts[other, LEADER] == a:
                    return False
                other += step
        for k in range(work.apart_starts[mention], work.apart_starts[mention + 1]):
            if facts[work.apart[k], LEADER] == a:
                return False
        mention = facts[mention, NEXT]
    return True


@bare_kernel
def _descends(work: _Work, person: int, ancestor: int) -> bool:
    facts, waiting = work.facts, int(work.facts[ancestor, CHILDREN] > 0)
    work.ancestors[0] = person
    for _ in range(_ROOM - 2):
        if not waiting:
            return False
        waiting -= 1
        child = work.ancestors[waiting]
        if child == ancestor:
            return True
        for parent in (OWN_FATHER, OWN_MOTHER):
            if facts[child, parent] >= 0 and facts[child, BORN_BY] >= facts[ancestor, BORN_FROM]:
                work.ancestors[waiting], waiting = facts[facts[child, parent], LEADER], waiting + 1
    return True  # A pedigree too large to search cannot be vouched for.


@inline_kernel
def _merge(work: _Work, a: int, b: int, entry: int) -> bool:
    """Make b part of a, and say whether a life so made is possible. Writes four entries in the journal."""
    facts = work.facts
    _note(work, entry, a)
    _note(work, entry + 1, b)
    _lead(facts, b, a)
    facts[a, NEXT], facts[b, NEXT] = facts[b, NEXT], facts[a, NEXT]
    possible = facts[a, SEX] == facts[b, SEX] or max(facts[a, SEX], facts[b, SEX]) == EITHER
    for fact in (SIZE, BIRTHS, DEATHS, CHILDREN):
        facts[a, fact] += facts[b, fact]
    for fact in (OWN_FATHER, OWN_MOTHER, BORN_FROM, ALIVE_ON):
        facts[a, fact] = max(facts[a, fact], facts[b, fact])
    for fact in (SEX, BORN_BY, DEAD_BY):
        facts[a, fact] = min(facts[a, fact], facts[b, fact])
    # A birth binds parents whom only another record names.
    for k, parent in enumerate((OWN_FATHER, OWN_MOTHER)):
        elder = facts[facts[a, parent], LEADER] if facts[a, parent] >= 0 and facts[a, BIRTHS] else a
        _note(work, entry + 2 + k, elder)
        if elder != a:
            facts[elder, BORN_BY] = min(facts[elder, BORN_BY], facts[a, BORN_BY] - _YOUNGEST)
            facts[elder, ALIVE_ON] = max(facts[elder, ALIVE_ON], facts[a, BORN_FROM] - _PREGNANCY)
            if parent == OWN_MOTHER:
                facts[elder, BORN_FROM] = max(facts[elder, BORN_FROM], facts[a, BORN_FROM] - _OLDEST_MOTHER)
        possible = possible and _livable(facts, elder)
    return possible and _livable(facts, a)


@inline_kernel
def _livable(facts: np.ndarray, person: int) -> bool:
    in_time = (
        facts[person, BORN_FROM] <= facts[person, BORN_BY]
        and facts[person, ALIVE_ON] <= facts[person, DEAD_BY]
    )
    return in_time and max(facts[person, BIRTHS], facts[person, DEATHS]) <= 1


@inline_kernel
def _lead(facts: np.ndarray, ring: int, leader: int) -> None:
    for _ in range(facts[ring, SIZE]):
        facts[ring, LEADER], ring = leader, facts[ring, NEXT]


@inline_kernel
def _note(work: _Work, entry: int, person: int) -> None:
    work.journal[entry, -1] = person
    for fact in range(work.facts.shape[1]):
        work.journal[entry, fact] = work.facts[person, fact]


@inline_kernel
def _undo(work: _Work, entry: int) -> None:
    for k in range(entry + 3, entry - 1, -1):
        for fact in range(work.facts.shape[1]):
            work.facts[work.journal[k, -1], fact] = work.journal[k, fact]
    _lead(work.facts, work.journal[entry + 1, -1], work.journal[entry + 1, -1])


@inline_kernel
def _doubt(work: _Work, entry: int, chance: float) -> None:
    """The doubt of a join falls on the smaller side, and on the other if it had been alone."""
    mention = work.journal[entry + 1, NEXT]
    for _ in range(work.journal[entry + 1, SIZE]):
        work.confidence[mention] *= chance
        mention = work.facts[mention, NEXT]
    if work.journal[entry, SIZE] == 1:
        work.confidence[work.journal[entry, -1]] *= chance
