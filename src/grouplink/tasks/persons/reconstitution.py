"""The steps of a reconstitution, in order."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import in_threads
from grouplink.model.assign import assign
from grouplink.model.batch import batches
from grouplink.model.fields import take
from grouplink.model.learn import learn
from grouplink.partitions import connected
from grouplink.records.types import FIRST_DAY, LAST_DAY, Column, Dates, Records
from grouplink.tasks.persons import pedigree
from grouplink.tasks.persons.couples import couples_of, holders, join_couples
from grouplink.tasks.persons.kin import join_kin, spouses
from grouplink.tasks.persons.lives import join_lives
from grouplink.tasks.persons.matching import LIKELY, Links
from grouplink.tasks.persons.mentions import CHILD, NOBODY, YEAR, Mentions, at
from grouplink.tasks.persons.names import read_names
from grouplink.tasks.persons.stages import stages_of
from grouplink.tasks.resolve import pose

log = logging.getLogger(__name__)
_BATCH = 100_000  # mentions: whole parts are gathered until there is this much to learn from

# Joins are made in this order, and then by chance, so that it is the weaker of two that a rule refuses.
KINDS = ("decision", "life", "siblings", "couple", "life", "spouse", "relatives")
_DECISIONS, _SURE_LIVES, _SIBLINGS, _COUPLES, _LIVES, _SPOUSES, _KIN = range(len(KINDS))


class Proposals(NamedTuple):
    """Possible joins, each of one pair of mentions or of two."""

    pairs: np.ndarray  # [join, 4]
    chance: np.ndarray
    turn: np.ndarray
    terms: pd.DataFrame  # by join


class Outcome(NamedTuple):
    facts: np.ndarray  # by mention, as `pedigree` defines them
    confidence: np.ndarray
    proposals: Proposals
    made: np.ndarray


def reconstitute(mentions: Mentions, same: np.ndarray, different: np.ndarray) -> Outcome:
    family, sure = _siblings(mentions)

    def link(chosen: np.ndarray) -> Proposals:
        found = _propose(mentions.take(chosen), family[chosen], sure[chosen])
        return found._replace(pairs=at(chosen, found.pairs))

    groups = batches(mentions.part.astype(np.int64), _BATCH)
    decided = _proposals(_DECISIONS, same.T, np.ones(len(same)))
    proposals = _joined([decided, *(in_threads(link, groups) if groups[1:] else [link(groups[0])])])
    tried = np.flatnonzero((proposals.chance > LIKELY) | (proposals.turn == _SIBLINGS))
    tried = tried[np.lexsort((-proposals.chance[tried], proposals.turn[tried]))]
    facts, confidence, done = pedigree.build(
        mentions, pedigree.Joins(proposals.pairs[tried], proposals.chance[tried]), different
    )
    made = np.zeros(len(proposals.chance), bool)
    made[tried] = done

    # Someone who is left alone is rightly so unless one of the links that were turned down is true.
    ends = proposals.pairs[~made].ravel()
    doubt = np.bincount(ends + 1, np.repeat(proposals.chance[~made], 4), len(mentions) + 1)[1:].astype(float)
    for parent in (mentions.father, mentions.mother):
        doubt[parent[parent != NOBODY]] += (1 - sure)[parent != NOBODY]
    alone = facts[facts[:, pedigree.LEADER], pedigree.SIZE] == 1
    return Outcome(facts, np.where(alone, 1 - doubt.clip(0, 1), confidence), proposals, made)


def _siblings(mentions: Mentions) -> tuple[np.ndarray, np.ndarray]:
    """By mention of a child: a label that siblings share, and the confidence in it."""
    family, sure = np.arange(len(mentions)), np.ones(len(mentions))
    child = mentions.having(CHILD)
    child = child[np.maximum(mentions.father[child], mentions.mother[child]) != NOBODY]
    if len(child) < 2:
        return family, sure

    def of(who: np.ndarray, attribute: str) -> Column:
        column = mentions.columns[attribute]
        return take(
            Column(at(column.codes, who).astype(np.int32), column.values, column.dates), np.arange(len(who))
        )

    parents = {"mother": mentions.mother[child], "father": mentions.father[child]}
    columns = {
        f"{who}_{name}": of(own, name)
        for who, own in parents.items()
        for name in ("first", "last", "occupation")
    }
    columns |= {"address": of(child, "address"), "marriage_date": of(parents["father"], "wedding")}
    columns = {name: column for name, column in columns.items() if column.values}
    parts, part = np.unique(mentions.part[child], return_inverse=True)
    time, leeway = mentions.time[child], mentions.leeway[child]
    born = Dates(
        *(
            np.where(np.isnan(time), far, np.rint((time + sign * leeway) * YEAR)).astype(np.int32)
            for sign, far in ((-1, FIRST_DAY), (1, LAST_DAY))
        )
    )
    records = Records(
        pd.RangeIndex(len(child)),
        np.arange(len(child)),
        columns | {"part": Column(part.astype(np.int32), list(map(str, parts)))},
        born,
    )
    records, task = pose(records, list(columns), job="families", within="part")
    found = assign(records, task, learn(records, task))
    family[child], sure[child] = child[found.labels], found.doubts.confidence
    return family, sure


def _propose(mentions: Mentions, family: np.ndarray, sure: np.ndarray) -> Proposals:
    size, child, couples = len(mentions), mentions.having(CHILD), couples_of(mentions)
    count, partners = len(couples.time), np.array([couples.husband, couples.wife])
    siblings = np.append(np.unique(family[child], return_inverse=True)[1], np.arange(len(child), count))
    names = read_names(mentions, holders(size, couples, siblings)[0])

    run, mended, weddings = join_couples(mentions, names, couples, siblings)
    sure = sure[child] * mended[: len(child)]
    standing = np.array(holders(size, couples, run)[1:])
    found = [
        _proposals(
            _COUPLES,
            _both(standing[:, weddings.earlier], standing[:, weddings.later]),
            weddings.chance,
            weddings,
        )
    ]
    # The surest birth of a run stands for it, so that a doubtful one does not cast doubt on the rest.
    best = np.full((2, count), NOBODY)
    for chosen, side in zip(best, partners[:, : len(child)], strict=True):
        order = np.argsort(sure, kind="stable")
        order = order[side[order] != NOBODY]
        chosen[run[order]] = side[order]
    found.append(_proposals(_SIBLINGS, _both(best[:, run[: len(child)]], partners[:, : len(child)]), sure))

    likely = weddings.take(weddings.chance > LIKELY)
    union = connected(count, likely.earlier, likely.later)[run]
    names = read_names(mentions, holders(size, couples, union)[0])
    stages = stages_of(mentions, names, couples, union)
    lives = join_lives(mentions, names, stages)
    pairs = stages.mention[[lives.earlier, lives.later]]
    found.append(_proposals(np.where(lives.chance > 0.99, _SURE_LIVES, _LIVES), pairs, lives.chance, lives))

    likely = lives.take(lives.chance > LIKELY)
    life = connected(len(stages.kind), likely.earlier, likely.later)
    wed = spouses(mentions, names, stages, life)
    found.append(_proposals(_SPOUSES, wed[:2], _weakest(life, likely)[wed[2]]))
    joined = [pairs[:, lives.chance > LIKELY], wed[:2], np.array([np.arange(size), stages.holder])]
    for parent in (mentions.father, mentions.mother):
        joined.append(_shared_parents(parent[stages.mention], life))
    partners, kin = join_kin(mentions, names, stages, connected(size, *np.hstack(joined)))
    found.append(_proposals(_KIN, _both(partners[:, kin.earlier], partners[:, kin.later]), kin.chance, kin))
    return _joined(found)


def _weakest(life: np.ndarray, links: Links) -> np.ndarray:
    """For each stage, the chance of the link that leads to it."""
    chance = np.ones(len(life))
    chance[links.later] = links.chance
    return chance


def _shared_parents(parent: np.ndarray, life: np.ndarray) -> np.ndarray:
    named, one = np.flatnonzero(parent != NOBODY), np.zeros(len(life), np.int64)
    one[life[named]] = parent[named]
    return np.array([one[life[named]], parent[named]])


def _both(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    return np.array([earlier[0], later[0], earlier[1], later[1]])


def _proposals(
    turn: int | np.ndarray, pairs: np.ndarray, chance: np.ndarray, links: Links | None = None
) -> Proposals:
    padded = np.full((len(chance), 4), NOBODY)
    padded[:, : len(pairs)] = pairs.T
    terms = pd.DataFrame(links.terms if links else {}, pd.RangeIndex(len(chance)))
    return Proposals(padded, chance, np.full(len(chance), turn, np.int8), terms)


def _joined(found: list[Proposals]) -> Proposals:
    pairs, chance, turn, terms = zip(*found, strict=True)
    return Proposals(
        np.concatenate(pairs),
        np.concatenate(chance),
        np.concatenate(turn),
        pd.concat(terms, ignore_index=True),
    )
