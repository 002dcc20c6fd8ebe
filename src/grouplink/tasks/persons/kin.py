"""Finding the relatives whom a record names, where its principal's life has not shown who they are."""

import numpy as np

from grouplink.partitions import connected
from grouplink.tasks.persons.candidates import Side
from grouplink.tasks.persons.couples import KEYS, RELATIVES, couple_profiles
from grouplink.tasks.persons.matching import LIKELY, Links, match
from grouplink.tasks.persons.mentions import (
    BRIDE,
    CHILD,
    DECEASED,
    EITHER,
    FEMALE,
    GROOM,
    NOBODY,
    Mentions,
    at,
    span,
)
from grouplink.tasks.persons.names import FIRST, LAST, Names, alike
from grouplink.tasks.persons.problem import Problem, Term, band, term
from grouplink.tasks.persons.profiles import own_profiles
from grouplink.tasks.persons.stages import BIRTH, DEATH, Stages

# A couple is known from its own records, or only as someone's parents, or from one partner's later record.
_UNION, _PARENTS, _SPOUSES = range(3)
_NEVER = (np.inf, -np.inf)
_WINDOW = np.array([[_NEVER, (-25, 60), _NEVER], *[[_NEVER, (0, 50), (0, 50)]] * 2])
_GAPS = [-10, -3, 0, 3, 8, 14, 20, 28, 40]
# How often a year a couple is named again at each of those gaps; the last is for a missing date.
_TIMING = np.array([1e-4, 0.003, 0.01, 0.03, 0.03, 0.02, 0.01, 0.003, 5e-4, 1e-4, 0.005])
_CHILDREN_AT = 30  # the usual age of a parent
_AGE_AT_WEDDING, _AGE_AT_DEATH = 26, (15, 55)  # the usual ages, where none is stated: at death, single or not


def spouses(
    mentions: Mentions, names: Names, stages: Stages, life: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a partner and a spouse of that name on a later record of the life; and the later stages."""
    naming = np.flatnonzero(mentions.spouse[stages.mention] != NOBODY)
    unions = np.flatnonzero(stages.partner != NOBODY)
    unions = unions[np.lexsort((-stages.start[unions], life[unions]))]  # the latest first
    begin, end = (np.searchsorted(life[unions], life[naming], side) for side in ("left", "right"))
    own = np.repeat(naming, end - begin)
    union = unions[np.arange(len(own)) - np.repeat(np.cumsum(end - begin) - end, end - begin)]
    named, partner = mentions.spouse[stages.mention[own]], stages.mention[stages.partner[union]]
    votes = np.zeros(
        len(own)
    )  # The life is already linked, so one name that agrees outweighs one that differs.
    for x, y in ((names.codes[named, k], names.codes[partner, k]) for k in (FIRST, LAST)):
        votes += np.where(alike(names.words, x, y), 1, -0.9 * ((x >= 0) & (y >= 0)))
    fits = np.flatnonzero((votes > 0) & (own != union) & ~(stages.start[union] > stages.start[own]))
    fits = fits[np.argsort(-votes[fits], kind="stable")]
    best = fits[np.unique(own[fits], return_index=True)[1]]
    return np.array([partner[best], named[best]]), own[best]


def join_kin(
    mentions: Mentions, names: Names, stages: Stages, person: np.ndarray
) -> tuple[np.ndarray, Links]:
    """Couples as [husband or wife, couple], and links among them. `person` labels the mentions so far."""
    size = len(mentions)
    in_union = np.zeros(size + 1, bool)
    unions = np.flatnonzero(~np.isin(stages.kind, (BIRTH, DEATH)))
    in_union[person[stages.mention[unions]]] = True
    unions = unions[(stages.partner[unions] == NOBODY) | (mentions.sex[stages.mention[unions]] != FEMALE)]
    later = mentions.having(GROOM, BRIDE, DECEASED)
    born = span(person[later], mentions.born[later], size)[0][person]
    usual = np.where(
        mentions.role == DECEASED, np.array(_AGE_AT_DEATH)[1 * (mentions.spouse != NOBODY)], _AGE_AT_WEDDING
    )
    guessed, born = np.isnan(born), np.where(np.isnan(born), mentions.time - usual, born)

    parent = np.maximum(mentions.father, mentions.mother)
    children = later[(parent[later] != NOBODY) & ~in_union[at(person, parent[later])]]
    children = children[np.unique(person[children], return_index=True)[1]]
    wed = later[mentions.spouse[later] != NOBODY]
    wed = wed[~in_union[person[mentions.spouse[wed]]]]
    one = np.concatenate([stages.mention[unions], mentions.father[children], wed])
    other = np.concatenate(
        [at(stages.mention, stages.partner[unions]), mentions.mother[children], mentions.spouse[wed]]
    )
    partners = np.where(at(mentions.sex, one) == FEMALE, [other, one], [one, other])
    kind = np.repeat([_UNION, _PARENTS, _SPOUSES], [len(unions), len(children), len(wed)])
    time = np.concatenate([stages.start[unions], born[children], born[wed] + _CHILDREN_AT])
    vague = np.concatenate([np.zeros(len(unions), bool), guessed[children], np.ones(len(wed), bool)]) * 1

    profiles = couple_profiles(own_profiles(names, person), *at(person, partners))
    part, count = mentions.part[partners.max(0)].astype(np.int64), len(kind)
    earlier = Side(
        np.arange(count), profiles, part, np.full(count, EITHER), kind, time, np.full(count, np.nan)
    )
    timing = np.tile(_TIMING, (3, 3, 2, 1))

    def in_order(i: np.ndarray, j: np.ndarray) -> np.ndarray:
        return (kind[i] == _UNION) | (time[i] < time[j]) | (i < j)

    def relatives_rate(i: np.ndarray, j: np.ndarray) -> Term:
        return term(np.full((3, 3), 1e-3), kind[i], kind[j])

    def rates(i: np.ndarray, j: np.ndarray) -> dict[str, Term]:
        gap = time[j] - time[i]
        return {
            "stages": term(np.ones((3, 3)), kind[i], kind[j]),
            "timing": term(timing, kind[i], kind[j], vague[i] | vague[j], band(_GAPS, gap)),
        }

    children_born = mentions.having(CHILD)
    opens = span(mentions.part[children_born], mentions.time[children_born], part.max(initial=0) + 1)[0]
    begins = (kind * 2 + (partners == NOBODY).any(0)) * 8 + band([-20, 0, 20], time - opens[part])
    later_side = earlier._replace(nodes=np.flatnonzero(kind != _UNION))
    problem = Problem(
        earlier,
        later_side,
        KEYS,
        _WINDOW,
        in_order,
        rates,
        RELATIVES,
        relatives_rate,
        kind,
        begins,
        one_each=False,
    )
    return partners, _to_groups(match(names, problem, {}, 4), count)


def _to_groups(links: Links, count: int) -> Links:
    """Links to several of one couple's records do not compete: the best one takes the chance of them all."""
    links = links.take(np.argsort(-links.chance, kind="stable"))
    best = np.unique(links.later, return_index=True)[1]
    likely = best[np.bincount(links.later, links.chance)[links.later[best]] > LIKELY]
    group, choice = connected(count, links.earlier[likely], links.later[likely]), np.zeros(count, int)
    choice[links.later[best]] = links.earlier[best]
    agrees = group[links.earlier] == group[choice[links.later]]
    links.chance[best] = np.bincount(links.later, links.chance * agrees)[links.later[best]]
    agrees[best] = False
    return links.take(np.flatnonzero(~agrees))
