"""The pedigree as numbered persons and families."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.partitions import pack, unpack
from grouplink.records.ages import YEAR
from grouplink.records.types import Column
from grouplink.tasks.persons import pedigree
from grouplink.tasks.persons.mentions import (
    BRIDE,
    CHILD,
    DECEASED,
    FEMALE,
    GROOM,
    MALE,
    NOBODY,
    Mentions,
    at,
    span,
)

ENDINGS = ("last record", "husband's death", "wife's death", "remarriage")


_CUSTOMARY = 0.7


class Persons(NamedTuple):
    sex: np.ndarray
    father: np.ndarray  # persons, or NOBODY
    mother: np.ndarray
    family: np.ndarray  # the one that they were born into
    born: np.ndarray  # the time of birth, from its record or else from an age
    # The rest are mentions, or NOBODY.
    known_as: np.ndarray  # the birth, or else the first
    first: np.ndarray  # one that has the usual forename
    last: np.ndarray
    birth: np.ndarray
    age: np.ndarray  # the one whose age tells most
    death: np.ndarray


class Families(NamedTuple):
    husband: np.ndarray  # persons, or NOBODY
    wife: np.ndarray
    ending: np.ndarray  # a position in ENDINGS
    # The rest are mentions, or NOBODY.
    wedding: np.ndarray
    first_birth: np.ndarray
    last_birth: np.ndarray
    end: np.ndarray


class Tree(NamedTuple):
    person: np.ndarray  # by mention; NOBODY for a nameless burial that no birth explains
    persons: Persons
    families: Families


def grow(mentions: Mentions, facts: np.ndarray) -> Tree:
    leader, everyone = facts[:, pedigree.LEADER], np.arange(len(mentions))
    known_as = _least(leader, everyone, mentions.role != CHILD, len(mentions))
    counted = np.bincount(leader, mentions.named | (mentions.role == CHILD), len(mentions)) > 0
    known_as = np.sort(known_as[counted])
    person = np.full(len(mentions), NOBODY)
    person[leader[known_as]] = np.arange(len(known_as))
    person, own, count = person[leader], facts[leader[known_as]], len(known_as)
    father, mother = (at(person, own[:, parent]) for parent in (pedigree.OWN_FATHER, pedigree.OWN_MOTHER))
    birth, death = (_least(person, mentions.having(role), mentions.time, count) for role in (CHILD, DECEASED))
    age = _least(person, np.flatnonzero(~np.isnan(mentions.born)), mentions.spread, count)
    born = at(mentions.born, age, np.nan).clip(
        own[:, pedigree.BORN_FROM] / YEAR, own[:, pedigree.BORN_BY] / YEAR
    )
    # A woman goes by her own surname, which a burial or a child's baptism may not give.
    maiden = np.select([mentions.role == CHILD, mentions.role == BRIDE], [1000, 20], 1)
    first = _usual(person, mentions.columns["first"], 1 + 0.5 * (mentions.role == CHILD), count)
    last = _usual(person, mentions.columns["last"], np.where(mentions.sex == FEMALE, maiden, 1), count)

    # Where sons mostly bear their fathers' surnames, so does a child who is given none.
    surname, fathers = at(mentions.columns["last"].codes, last), at(last, father)
    sons = (own[:, pedigree.SEX] == MALE) & (last != NOBODY) & (fathers != NOBODY)
    if np.sum(surname[sons] == surname[father[sons]]) >= _CUSTOMARY * sons.sum():
        last = np.where((last == NOBODY) & (birth != NOBODY), fathers, last)

    grooms, wed = mentions.having(GROOM), np.flatnonzero(mentions.spouse != NOBODY)
    one, other = (
        at(person, np.append(grooms, wed)),
        at(person, np.append(mentions.partner[grooms], mentions.spouse[wed])),
    )
    sex = own[:, pedigree.SEX]
    turned = (at(sex, one) == FEMALE) | (at(sex, other) == MALE)
    couples = np.append(
        pack(father + 1, mother + 1), np.where(turned, pack(other + 1, one + 1), pack(one + 1, other + 1))
    )
    couples[count:][(one == NOBODY) | (other == NOBODY)] = 0
    family, couples = pd.factorize(np.append(0, couples), sort=True)
    family, (husband, wife) = family[1:] - 1, (side - 1 for side in unpack(couples[1:]))
    persons = Persons(sex, father, mother, family[:count], born, known_as, first, last, birth, age, death)
    of_mention = np.where(mentions.role == CHILD, at(persons.family, person), NOBODY)
    of_mention[grooms] = family[count:][: len(grooms)]
    return Tree(person, persons, _families(mentions, person, persons, husband, wife, of_mention))


def _families(
    mentions: Mentions,
    person: np.ndarray,
    persons: Persons,
    husband: np.ndarray,
    wife: np.ndarray,
    family: np.ndarray,
) -> Families:
    """`family` is by mention, for the children and the grooms."""
    count, time = len(husband), mentions.time
    births, grooms = mentions.having(CHILD), mentions.having(GROOM)
    wedding, first_birth = _least(family, grooms, time, count), _least(family, births, time, count)
    last_birth, last = (
        _least(family, births, -time, count),
        _least(family, np.append(births, grooms), -time, count),
    )

    # The first wedding of either partner after the family's last record.
    weddings = mentions.having(GROOM, BRIDE)
    later = pd.DataFrame({"person": person[weddings], "mention": weddings}).merge(
        pd.DataFrame({"person": np.append(husband, wife), "family": np.tile(np.arange(count), 2)})
    )
    later = later[time[later["mention"]] > at(time, last, np.nan)[later["family"]]]
    again = _least(later["family"].to_numpy(), np.arange(len(later)), time[later["mention"]], count)
    ends = np.array(
        [last, at(persons.death, husband), at(persons.death, wife), at(later["mention"].to_numpy(), again)]
    )
    when = np.where(ends == NOBODY, np.inf, np.nan_to_num(at(time, ends, np.nan), nan=1e5))
    when[0] = 1e6
    ending = when.argmin(0)
    return Families(husband, wife, ending, wedding, first_birth, last_birth, ends[ending, np.arange(count)])


def _least(group: np.ndarray, among: np.ndarray, key: np.ndarray, count: int) -> np.ndarray:
    """For each group, the first of its members in `among` with the least key, or NOBODY. NaN comes last."""
    among = among[group[among] != NOBODY]
    keys = np.nan_to_num(key[among].astype(float), nan=np.inf)
    best = among[keys == span(group[among], keys, count)[0][group[among]]][::-1]
    result = np.full(count, NOBODY)
    result[group[best]] = best
    return result


def _usual(person: np.ndarray, column: Column, weight: np.ndarray, count: int) -> np.ndarray:
    """A mention with each person's most used value. Of equals, the commoner is the better spelt."""
    value = pd.factorize(pack(person, column.codes + 1))[0]
    votes = np.bincount(value, weight)[value] + np.bincount(column.codes + 1)[column.codes + 1] / (
        4 * len(value)
    )
    return _least(person, np.flatnonzero(column.codes >= 0), -votes, count)
