"""The steps of a reconstitution, in order."""

import logging
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import in_threads
from grouplink.model.assign import assign
from grouplink.model.batch import batches
from grouplink.model.fields import take
from grouplink.model.learn import learn
from grouplink.partitions import connected, pack
from grouplink.records.types import Column, Records
from grouplink.tasks.families import Families
from grouplink.tasks.persons import pedigree
from grouplink.tasks.persons.couples import Couples, couples_of, holders, join_couples
from grouplink.tasks.persons.kin import join_kin, spouses
from grouplink.tasks.persons.lives import join_lives
from grouplink.tasks.persons.matching import LIKELY, Links
from grouplink.tasks.persons.mentions import CHILD, FATHER, MOTHER, NOBODY, PRINCIPALS, Mentions, at
from grouplink.tasks.persons.names import read_names
from grouplink.tasks.persons.stages import stages_of
from grouplink.tasks.resolve import pose

log = logging.getLogger(__name__)
_BATCH = 80_000  # mentions: whole parts are gathered until there is this much to learn from
_ALL_BUT_CERTAIN = 0.99
_A_GENERATION = 30  # years
# Joins are made in these turns, and then by chance, so that it is the weaker of two that a rule refuses.
KINDS = ("decision", "life", "siblings", "couple", "life", "spouse", "relatives")
_DECISIONS, _SURE_LIVES, _SIBLINGS, _COUPLES, _LIVES, _SPOUSES, _KIN = range(len(KINDS))


class Proposals(NamedTuple):
    """Possible joins, each of one pair of mentions or of two: the husbands and the wives of two couples."""

    pairs: np.ndarray  # [join, 4], with NOBODY where there is no pair
    chance: np.ndarray
    turn: np.ndarray
    terms: list[pd.DataFrame]  # for runs of the joins, in order. Some runs have no columns.


class Outcome(NamedTuple):
    facts: np.ndarray  # by mention, as `pedigree` defines them
    confidence: np.ndarray
    proposals: Proposals  # the decisions first
    made: np.ndarray  # by proposal


def reconstitute(mentions: Mentions, same: np.ndarray, different: np.ndarray) -> Outcome:
    """`same` and `different` are the pairs of mentions that a person has decided on."""
    progress = log.info if len(mentions) > _BATCH / 2 else log.debug
    progress("Finding siblings...")
    family, sure = _siblings(mentions)
    groups, done = batches(mentions.part.astype(np.int64), _BATCH), count(1)

    def link(chosen: np.ndarray) -> Proposals:
        apart = (
            pd.Index(chosen).get_indexer(different.ravel()).reshape(-1, 2) if len(different) else different
        )
        found = _propose(mentions.take(chosen), family[chosen], sure[chosen], apart[(apart >= 0).all(1)])
        if groups[1:]:
            progress(f"  {next(done)} of {len(groups)}")
        return found._replace(pairs=at(chosen, found.pairs).astype(np.int32))

    progress("Joining couples and lives...")
    found = in_threads(link, groups) if groups[1:] else [link(groups[0])]  # One alone gets the threads.
    proposals = _joined([_proposals(_DECISIONS, same.T, np.ones(len(same))), *found])
    tried = np.flatnonzero((proposals.chance > LIKELY) | (proposals.turn == _SIBLINGS))
    tried = tried[np.lexsort((-proposals.chance[tried], proposals.turn[tried]))]
    made = np.zeros(len(proposals.chance), bool)
    facts, confidence, made[tried] = pedigree.build(
        mentions, proposals.pairs[tried], proposals.chance[tried], different
    )

    # The pedigree casts a link's doubt on the smaller side. Of two stages, each bears it.
    between_stages = made & (proposals.turn == _LIVES)
    for end in proposals.pairs[between_stages, :2].T:
        np.minimum.at(confidence, end, proposals.chance[between_stages])
    # Someone who is left alone is rightly so unless one of the links that were turned down is true.
    doubt = np.zeros(len(mentions) + 1)
    np.add.at(doubt, proposals.pairs[~made].ravel(), np.repeat(proposals.chance[~made], 4))
    for parent in (mentions.father, mentions.mother):
        doubt[parent] += 1 - sure
    doubt[_has_unweighed_namesake(mentions)] += LIKELY
    alone = facts[facts[:, pedigree.LEADER], pedigree.SIZE] == 1
    return Outcome(facts, np.where(alone, 1 - doubt[:-1].clip(0, 1), confidence), proposals, made)


def _has_unweighed_namesake(mentions: Mentions) -> np.ndarray:
    """Relatives on marriages and deaths are matched only as couples, so each may be a namesake."""
    first, last = (mentions.columns[name].codes for name in ("first", "last"))
    named = np.flatnonzero(np.minimum(first, last) >= 0)
    name = pd.factorize(pack(pd.factorize(pack(first, last)[named])[0], mentions.part[named]))[0]
    place = name * 1e4 + np.nan_to_num(mentions.time[named])
    order = np.argsort(place)
    near = np.diff(place[order]) < _A_GENERATION
    namesakes = named[order][np.append(near, False)[: len(order)] | np.append(False, near)[: len(order)]]
    return namesakes[~np.isin(mentions.role[namesakes], (*PRINCIPALS, FATHER, MOTHER))]


def _siblings(mentions: Mentions) -> tuple[np.ndarray, np.ndarray]:
    """By mention of a child: a label that siblings share, and the family model's confidence in it."""
    family, sure = np.arange(len(mentions)), np.ones(len(mentions))
    child = mentions.having(CHILD)
    child = child[np.maximum(mentions.father[child], mentions.mother[child]) != NOBODY]
    if len(child) < 2:
        return family, sure
    everyone, father, mother = np.arange(len(child)), mentions.father[child], mentions.mother[child]

    def of(who: np.ndarray, attribute: str) -> Column:
        column = mentions.columns[attribute]
        return take(replace(column, codes=at(column.codes, who).astype(np.int32)), everyone)

    columns = {
        f"{parent}_{attribute}": of(who, attribute)
        for parent, who in (("mother", mother), ("father", father))
        for attribute in ("first", "last", "occupation")
    }
    columns |= {"address": of(child, "address"), "marriage_date": of(father, "wedding")}
    compared = [name for name, column in columns.items() if column.values]
    parts, part = np.unique(mentions.part[child], return_inverse=True)
    columns["part"] = Column(part.astype(np.int32), list(map(str, parts)))
    born = None if np.isnan(mentions.time[child]).all() else mentions.days(child)
    records = Records(
        pd.Index(everyone), everyone, {name: columns[name] for name in (*compared, "part")}, born
    )
    records, task = pose(records, compared, job=Families.name, within="part")
    found = assign(records, task, learn(records, task))
    family[child], sure[child] = child[found.labels], found.doubts.confidence
    return family, sure


def _propose(mentions: Mentions, family: np.ndarray, sure: np.ndarray, different: np.ndarray) -> Proposals:
    couples = couples_of(mentions)
    union, found = _unions(mentions, couples, family, sure)
    names = read_names(mentions, holders(len(mentions), couples, union)[0])
    stages = stages_of(mentions, names, couples, union)
    lives = join_lives(mentions, names, stages, different)
    pairs = stages.mention[[lives.earlier, lives.later]]
    turn = np.where(lives.chance > _ALL_BUT_CERTAIN, _SURE_LIVES, _LIVES)
    found.append(_proposals(turn, pairs, lives.chance, lives))

    likely, arrival = lives.take(lives.chance > LIKELY), np.ones(len(stages.kind))
    life, arrival[likely.later] = connected(len(arrival), likely.earlier, likely.later), likely.chance
    wed, stage = spouses(mentions, names, stages, life)
    found.append(_proposals(_SPOUSES, wed, arrival[stage]))

    joined = [pairs[:, lives.chance > LIKELY], wed, np.array([np.arange(len(mentions)), stages.holder])]
    for parent in (mentions.father[stages.mention], mentions.mother[stages.mention]):
        named, one_of_life = np.flatnonzero(parent != NOBODY), np.zeros(len(life), np.int64)
        one_of_life[life[named]] = parent[named]
        joined.append(np.array([one_of_life[life[named]], parent[named]]))
    partners, kin = join_kin(mentions, names, stages, connected(len(mentions), *np.hstack(joined)))
    return _joined([*found, _of_couples(_KIN, partners, kin)])


def _unions(
    mentions: Mentions, couples: Couples, family: np.ndarray, sure: np.ndarray
) -> tuple[np.ndarray, list[Proposals]]:
    """A label for each of the couples, and the joins that make those of one label the same."""
    child, size = mentions.having(CHILD), len(couples.time)
    births = np.arange(len(child))
    siblings = np.append(np.unique(family[child], return_inverse=True)[1], np.arange(len(child), size))
    names = read_names(mentions, holders(len(mentions), couples, siblings)[0])
    run, mended, links = join_couples(mentions, names, couples, siblings)
    found = [_of_couples(_COUPLES, np.array(holders(len(mentions), couples, run)[1:]), links)]

    # The surest birth of a run stands for it, so that a doubtful one casts no doubt on the rest.
    sure, pairs = sure[child] * mended[births], []
    surest_last = np.argsort(sure, kind="stable")
    for parent in (couples.husband, couples.wife):
        named, standing = surest_last[parent[surest_last] != NOBODY], np.full(size, NOBODY)
        standing[run[named]] = parent[named]
        pairs += [standing[run[births]], parent[births]]
    found.append(_proposals(_SIBLINGS, np.array(pairs), sure))
    likely = links.take(links.chance > LIKELY)
    return connected(size, likely.earlier, likely.later)[run], found


def _of_couples(turn: int, partners: np.ndarray, links: Links) -> Proposals:
    pairs = [side[end] for side in partners for end in (links.earlier, links.later)]
    return _proposals(turn, np.array(pairs), links.chance, links)


def _proposals(
    turn: int | np.ndarray, pairs: np.ndarray, chance: np.ndarray, links: Links | None = None
) -> Proposals:
    padded = np.full((len(chance), 4), NOBODY, np.int32)
    padded[:, : len(pairs)] = pairs.T
    terms = pd.DataFrame(links.terms if links else {}, pd.RangeIndex(len(chance)))
    return Proposals(padded, chance, np.full(len(chance), turn, np.int8), [terms])


def _joined(found: list[Proposals]) -> Proposals:
    pairs, chance, turn, terms = zip(*found, strict=True)
    return Proposals(
        np.concatenate(pairs),
        np.concatenate(chance),
        np.concatenate(turn),
        [run for own in terms for run in own],
    )
