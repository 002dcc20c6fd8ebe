"""Joining each wedding to its children, and mending sibling groups that a misspelling has broken."""

from typing import NamedTuple

import numpy as np

from grouplink.partitions import connected
from grouplink.tasks.persons.candidates import Side
from grouplink.tasks.persons.matching import LIKELY, Learnt, Links, match
from grouplink.tasks.persons.mentions import CHILD, EITHER, GROOM, NOBODY, Mentions, at, span
from grouplink.tasks.persons.names import ADDRESS, FIRST, LAST, OCCUPATION, WEDDING, Names
from grouplink.tasks.persons.problem import Problem, Term, band, term
from grouplink.tasks.persons.profiles import SPOUSE_FIRST, SPOUSE_LAST, Profiles, empty_profiles, own_profiles

# What a run of a couple's records is. A sibling group is cut where another wedding may have begun a new one.
_WEDDING, _BIRTHS, _BIRTHS_AFTER_CUT = range(3)
# [earlier kind, later kind]: the least and the most years between them. Some weddings were entered twice.
_WINDOW = np.array([[(0, 10), (-1, 30), (-1, 30)], *[[(-1, 12), (-25, 15), (-25, 15)]] * 2], float)
_GAPS = np.array([-0.1, 0.3, 0.7, 1.1, 1.6, 2.5, 4, 6, 10, 15])
# How often a year a run follows another at each of those gaps; the last is for a missing date.
_AFTER_WEDDING = np.array([0.005, 0.05, 0.1, 0.4, 0.25, 0.1, 0.04, 0.015, 0.005, 0.002, 0.0003, 0.01])
_AFTER_BIRTHS = np.array([0.02, 0.05, 0.02, 0.2, 0.5, 1, 1, 0.7, 0.3, 0.05, 0.01, 0.1]) / 100
_LONGEST_GAP = 25  # A birth any later than the last has a wrong date, or other parents.
KEYS = [
    (FIRST, LAST),
    (FIRST, LAST, SPOUSE_FIRST),
    (SPOUSE_FIRST, SPOUSE_LAST, FIRST),
    (LAST, SPOUSE_LAST),
    (FIRST, SPOUSE_FIRST, ADDRESS),
    (WEDDING,),
]
RELATIVES = {
    "his other marriage": (FIRST, LAST, ADDRESS, OCCUPATION),
    "her other marriage": (SPOUSE_FIRST, SPOUSE_LAST, ADDRESS),
}


class Couples(NamedTuple):
    """The partners on each birth and marriage record."""

    husband: np.ndarray
    wife: np.ndarray
    time: np.ndarray
    wedding: np.ndarray


def couples_of(mentions: Mentions) -> Couples:
    child, groom = mentions.having(CHILD), mentions.having(GROOM)
    husband = np.append(mentions.father[child], groom)
    wife = np.append(mentions.mother[child], mentions.partner[groom])
    return Couples(husband, wife, mentions.time[np.append(child, groom)], np.arange(len(wife)) >= len(child))


def holders(size: int, couples: Couples, group: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One mention to stand for each partner in each group: by mention, and the husband and wife by group."""
    holder, partners = np.arange(size), np.full((2, len(group)), NOBODY)
    for standing, side in zip(partners, couples[:2], strict=True):
        named = np.flatnonzero(side != NOBODY)
        standing[group[named]] = side[named]  # The last is the wedding, if there is one.
        holder[side[named]] = standing[group[named]]
    return holder, partners[0], partners[1]


def couple_profiles(own: Profiles, husband: np.ndarray, wife: np.ndarray) -> Profiles:
    profiles = empty_profiles(len(husband))
    for slot in (FIRST, LAST, ADDRESS, OCCUPATION, WEDDING):
        profiles.absorb(slot, own, husband, slot)
    for slot, hers in ((SPOUSE_FIRST, FIRST), (SPOUSE_LAST, LAST), (ADDRESS, ADDRESS)):
        profiles.absorb(slot, own, wife, hers)
    return profiles


def join_couples(
    mentions: Mentions, names: Names, couples: Couples, family: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Links]:
    """Label the couples by runs of births, starting from the sibling groups in `family`.

    Returns the labels, the chance of the mend that put each couple in its run, and the links between runs.
    """
    size = len(family)
    everyone, order, previous = np.arange(size), np.lexsort((couples.time, family)), np.full(size, NOBODY)
    previous[order[1:]] = np.where(np.diff(family[order]) == 0, order[:-1], NOBODY)
    last_born = at(couples.time, previous, np.nan)
    follows = (previous != NOBODY) & ~(couples.time - last_born > _LONGEST_GAP)

    def runs(cut: np.ndarray) -> np.ndarray:
        return connected(size, everyone[follows & ~cut], previous[follows & ~cut])

    # Each birth is first taken alone, to find those that could be the first after another wedding.
    cut = np.zeros(size, bool)
    alone = match(names, _problem(mentions, names, couples, everyone, cut, weddings_only=True), {}, 0)
    cut[alone.later[(couples.time[alone.earlier] > last_born[alone.later]) & (alone.chance > 0.1)]] = True
    run, learnt = runs(cut), Learnt()
    links = match(names, _problem(mentions, names, couples, run, np.isin(run, run[cut])), learnt, 5)
    links = links.take(links.chance > LIKELY)

    # A cut that no wedding claims is undone, and runs that follow each other pool their names.
    cut &= np.isin(run, links.later[couples.wedding[links.earlier]])
    mends = links.take(~couples.wedding[links.earlier] & ~couples.wedding[links.later])
    mends = mends.take(family[mends.earlier] != family[mends.later])
    chance, uncut = np.ones(size), runs(cut)
    chance[mends.later] = mends.chance
    mended = connected(size, np.append(everyone, mends.earlier), np.append(uncut, mends.later))
    problem = _problem(mentions, names, couples, mended, np.isin(mended, mended[cut]))
    return mended, chance[run], match(names, problem, learnt, 2)


def _problem(
    mentions: Mentions,
    names: Names,
    couples: Couples,
    run: np.ndarray,
    cut: np.ndarray,
    weddings_only: bool = False,
) -> Problem:
    size = len(run)
    holder, husband, wife = holders(len(mentions), couples, run)
    profiles = couple_profiles(own_profiles(names, holder), husband, wife)
    start, end = span(run, couples.time, size)
    kind = np.where(couples.wedding, _WEDDING, np.where(cut, _BIRTHS_AFTER_CUT, _BIRTHS))
    nodes, part = np.flatnonzero(husband != NOBODY), at(mentions.part, husband, 0).astype(np.int64)
    earlier = Side(nodes, profiles, part, np.full(size, EITHER), kind, end, np.full(size, np.nan))
    later, window = earlier._replace(time=start), _WINDOW
    if weddings_only:
        earlier = earlier._replace(nodes=nodes[kind[nodes] == _WEDDING])
        later = later._replace(nodes=nodes[kind[nodes] != _WEDDING])
        window = np.minimum(window, 5)
    timing = np.array([[_AFTER_WEDDING] * 3, *[[_AFTER_BIRTHS] * 3] * 2])
    timing[_WEDDING, _BIRTHS_AFTER_CUT] /= 20
    timing[_WEDDING, _WEDDING] /= 200

    def in_order(i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """A wedding comes before its births whatever the dates say, unless it follows them all."""
        by_date = (start[i] < start[j]) | (~(start[i] > start[j]) & (i < j))
        unlike = couples.wedding[i] != couples.wedding[j]
        return np.where(unlike, couples.wedding[i] | (start[i] < start[j]), by_date)

    def relatives_rate(i: np.ndarray, j: np.ndarray) -> Term:
        """Another marriage seldom begins while the first still has children."""
        return term(np.tile([1e-6, 1e-3], (3, 3, 1)), kind[i], kind[j], ~(start[j] < end[i]))

    def rates(i: np.ndarray, j: np.ndarray) -> dict[str, Term]:
        return {
            "stages": term(np.ones((3, 3)), kind[i], kind[j]),
            "timing": term(timing, kind[i], kind[j], band(_GAPS, start[j] - end[i])),
            "years of childbearing": term(np.array([1, 0.3, 0.01, 1]), band([22, 28], end[j] - start[i])),
        }

    # A run is the likelier to stand alone the less the books cover the years after or before it.
    births = ~couples.wedding
    opens, closes = span(part[births], couples.time[births], part.max(initial=0) + 1)
    first_wedding = span(part[~births], couples.time[~births], len(opens))[0]
    ends = kind * 8 + np.where(end < opens[part] - 5, 7, band([1, 3, 10], closes[part] - end))
    begins = kind * 16 + 8 * (start - opens[part] < 3) + band([0, 3, 10, 20], start - first_wedding[part])
    return Problem(earlier, later, KEYS, window, in_order, rates, RELATIVES, relatives_rate, ends, begins)
