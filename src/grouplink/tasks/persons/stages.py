"""The stages that lives are made of: births, deaths, and each partner's side of a union."""

from typing import NamedTuple

import numpy as np

from grouplink.tasks.persons.couples import Couples, holders
from grouplink.tasks.persons.mentions import (
    BRIDE,
    CHILD,
    DECEASED,
    FEMALE,
    GROOM,
    MALE,
    MARRIED,
    NOBODY,
    Mentions,
    at,
    span,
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
KINDS = 5
BIRTH, MARRIAGE, COUPLE, LONE, DEATH = range(KINDS)
UNIONS = slice(MARRIAGE, DEATH)
_ELDEST = 3  # the children of each sex who may be named after grandparents
_RARE_CUSTOM = 0.1


class Stages(NamedTuple):
    mention: np.ndarray  # that stands for it: the wedding's, where a union has one
    kind: np.ndarray
    partner: np.ndarray  # the stage of the other partner in a union
    part: np.ndarray
    sex: np.ndarray
    status: np.ndarray
    kin_named: np.ndarray  # 2 if its record names a spouse, and 1 more if a parent
    start: np.ndarray
    end: np.ndarray
    leeway: np.ndarray
    born: np.ndarray  # [time or spread, stage]
    last_birth: np.ndarray
    name_reused: np.ndarray  # of a birth: when the family's next child of that forename was born
    eldest: np.ndarray  # [stage, sex, rank]: the stems of the first children's forenames
    of_mention: np.ndarray  # by mention: its stage, or NOBODY
    holder: np.ndarray  # by mention: the one that stands for its stage, or itself


def stages_of(mentions: Mentions, names: Names, couples: Couples, union: np.ndarray) -> Stages:
    """`union` labels the couples, whose first are those of the births."""
    holder, husband, wife = holders(len(mentions), couples, union)
    partners, child = np.append(husband, wife), mentions.having(CHILD)
    one = np.sort(np.append(mentions.having(CHILD, DECEASED), partners[partners != NOBODY]))
    place, partner, count = np.full(len(mentions), NOBODY), np.full(len(one), NOBODY), len(one)
    place[one] = np.arange(count)
    partner[place[partners[partners != NOBODY]]] = at(place, np.append(wife, husband))[partners != NOBODY]
    role, stage = mentions.role[one], place[holder]
    kinds = {BIRTH: role == CHILD, DEATH: role == DECEASED, MARRIAGE: np.isin(role, (GROOM, BRIDE))}
    members = np.flatnonzero(stage != NOBODY)
    parents = members[mentions.role[members] < GROOM]
    start, end = span(stage[members], mentions.time[members], count)

    born, aged = np.full((2, count), np.nan), members[~np.isnan(mentions.born[members])]
    aged = aged[np.argsort(-mentions.spread[aged], kind="stable")]
    born[:, stage[aged]] = mentions.born[aged], mentions.spread[aged]
    family, forename = union[: len(child)], names.codes[child, FIRST]
    reused = np.full(count, np.nan)
    reused[place[child]] = _next_namesake(family, forename, mentions.time[child])
    eldest = _eldest(family, mentions.sex[child], names.stems[forename], mentions.time[child], len(union))
    of_union = np.full(count, len(union))
    of_union[place[partners[partners != NOBODY]]] = np.flatnonzero(partners != NOBODY) % len(union)
    wed = mentions.spouse[one] != NOBODY
    return Stages(
        mention=one,
        kind=np.select([*kinds.values(), partner != NOBODY], [*kinds, COUPLE], LONE),
        partner=partner,
        part=mentions.part[one].astype(np.int64),
        sex=mentions.sex[one].astype(np.int64),
        status=np.maximum(mentions.status[one], MARRIED * wed),
        kin_named=2 * wed + (np.maximum(mentions.father, mentions.mother)[one] != NOBODY),
        start=start,
        end=end,
        leeway=mentions.leeway[one] * (kinds[BIRTH] | kinds[DEATH]),
        born=born,
        last_birth=span(stage[parents], mentions.time[parents], count)[1],
        name_reused=reused,
        eldest=eldest[of_union],
        of_mention=stage,
        holder=holder,
    )


def _next_namesake(family: np.ndarray, forename: np.ndarray, time: np.ndarray) -> np.ndarray:
    order = np.lexsort((time, forename, family))
    elder, younger = order[:-1], order[1:]
    again = (family[elder] == family[younger]) & (forename[elder] == forename[younger])
    again &= (forename[elder] >= 0) & (time[younger] - time[elder] > 0.5)
    reused = np.full(len(time), np.nan)
    reused[elder[again]] = time[younger[again]]
    return reused


def _eldest(
    family: np.ndarray, sex: np.ndarray, forename: np.ndarray, time: np.ndarray, count: int
) -> np.ndarray:
    """[family, sex, rank], and a last family with no children."""
    order = np.lexsort((time, sex, family))
    order = order[np.isin(sex[order], (MALE, FEMALE))]
    group = 2 * family[order] + sex[order]
    rank = np.arange(len(order)) - np.searchsorted(group, group)
    eldest = np.full((2 * count + 2, _ELDEST), -1, np.int32)
    eldest[group[rank < _ELDEST], rank[rank < _ELDEST]] = forename[order[rank < _ELDEST]]
    return eldest.reshape(-1, 2, _ELDEST)


def stage_profiles(
    mentions: Mentions, names: Names, stages: Stages, before: np.ndarray, after: np.ndarray
) -> tuple[Profiles, Profiles]:
    """Each stage as a later one would find it, with the stages `before`; and as an earlier one would."""
    one, holder = stages.mention, stages.holder
    own, partner = own_profiles(names, holder), at(one, stages.partner)
    father, mother, spouse = (
        at(holder, kin[one]) for kin in (mentions.father, mentions.mother, mentions.spouse)
    )
    future = empty_profiles(len(one))
    for slot, who, attribute in (
        *((slot, one, slot) for slot in (FIRST, ADDRESS, OCCUPATION)),
        *((ADDRESS, parent, ADDRESS) for parent in (father, mother)),
        (FATHER_FIRST, father, FIRST),
        (FATHER_LAST, father, LAST),
        (MOTHER_FIRST, mother, FIRST),
        (MOTHER_LAST, mother, LAST),
    ):
        future.absorb(slot, own, who, attribute)
    past = future.copy()
    for profiles, other in ((past, partner), (future, spouse)):
        profiles.absorb(SPOUSE_FIRST, own, other, FIRST)
        profiles.absorb(SPOUSE_LAST, own, other, LAST)
    past.absorb(ADDRESS, own, partner, ADDRESS)
    future.absorb(LAST, own, one, LAST)

    # The surnames that someone may go by later, each as often as the custom has it.
    husbands, fathers, mothers = names.customs
    wife = (stages.sex == FEMALE) & (partner != NOBODY)
    unnamed = (stages.kind == BIRTH) & (names.codes[one, LAST] < 0)
    for who, whose, share in (
        (~wife, one, 1),
        (wife, one, max(1 - husbands, _RARE_CUSTOM / 2)),
        (wife & (husbands > _RARE_CUSTOM / 2), partner, husbands),
        (stages.kind == BIRTH, father, fathers),
        (unnamed & (father == NOBODY), mother, 1),
        (unnamed & (mothers > _RARE_CUSTOM), mother, mothers),
    ):
        past.absorb(LAST, own, np.where(who, whose, NOBODY), LAST, share, beside=1)

    for slot in 2 * (
        FIRST,
        FATHER_FIRST,
        FATHER_LAST,
        MOTHER_FIRST,
        MOTHER_LAST,
    ):  # as far as two stages away
        past.absorb(slot, past, before, slot)
        future.absorb(slot, future, after, slot)
    for slot in (SPOUSE_FIRST, SPOUSE_LAST):
        past.absorb(slot, past, before, slot)
    # One's own surname stands in for a father's, and is not counted again beside it.
    past.absorb(FATHER_LAST, own, np.where(past.codes[:, FATHER_LAST, 0] < 0, one, NOBODY), LAST, fathers)
    future.codes[alike(names.words, future.codes[:, LAST, 0], future.codes[:, FATHER_LAST, 0]), LAST] = -1
    return past, future
