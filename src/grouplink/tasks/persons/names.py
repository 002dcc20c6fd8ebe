"""The mentions' values as the shared model compares them, and the customs of surnames that the books show."""

import re
from typing import NamedTuple

import numpy as np

from grouplink.model import vocabulary
from grouplink.model.blocks import stems
from grouplink.model.frequencies import chance_of_levels, rarity
from grouplink.model.levels import CLOSE, levels_of
from grouplink.model.variants import variant_pairs
from grouplink.model.vocabulary import TEXT, Vocabulary, code, knowing
from grouplink.records.types import MISSING
from grouplink.tasks.persons.mentions import DECEASED, EITHER, FEMALE, MALE, NOBODY, Mentions, at

ATTRIBUTES = ("first", "last", "address", "occupation", "wedding")
FIRST, LAST, ADDRESS, OCCUPATION, WEDDING = range(len(ATTRIBUTES))
_KIND_NAMES = dict.fromkeys(ATTRIBUTES, "text") | {"wedding": "date"}
KINDS = np.array([vocabulary.KINDS.index(kind) for kind in _KIND_NAMES.values()])


# Spellings that clerks chose between freely, each with the one that stands for them.
_SOUNDS = {
    r"\bmac": "mc",
    r"ph": "f",
    r"(?<=[tr])h|\bh(?!ua)": "",
    r"\b[gh]u(?=a)": "u",
    r"y": "i",
    r"z|c(?=[ei])": "s",
    r"k|qu(?=[ei])": "c",
    r"[vw]": "b",
    r"([a-z])\1+": r"\1",
}


def as_heard(name: str) -> str:
    """A normalised name without the differences that make no sound. An initial stays as it is.

    >>> {as_heard(name) for name in ("ysavel", "izabell", "hisabel")}
    {'isabel'}
    """
    for spellings, sound in _SOUNDS.items() if len(name) > 1 else ():
        name = re.sub(spellings, sound, name)
    return name


class Customs(NamedTuple):
    """The share of people who go by each relative's surname."""

    husbands: float
    fathers: float
    mothers: float


class Names(NamedTuple):
    codes: np.ndarray  # [mention, attribute]. A wife's surname is left out where it is only her husband's.
    rarity: np.ndarray
    words: Vocabulary
    u: np.ndarray  # [attribute, level]
    stems: np.ndarray  # for each code, one that its misspellings and variants share
    customs: Customs


def read_names(mentions: Mentions, persons: np.ndarray) -> Names:
    """`persons` labels the mentions that are known to be one person, from whom variants are learnt."""
    codes, kinds, words, values, spans = code(
        {name: mentions.columns[name] for name in ATTRIBUTES}, _KIND_NAMES
    )
    customs, married_name = _customs(mentions, words, codes[:, LAST])
    rare = _rarity(mentions, codes)
    codes[married_name, LAST] = MISSING
    variants = {
        name: [(values[x], values[y], chance) for x, y, chance in variant_pairs(codes[:, k], persons)]
        for k, name in enumerate(ATTRIBUTES[:WEDDING])
    }
    words = knowing(words, variants, values, spans)
    u = np.array(
        [chance_of_levels(words, *each) for each in zip(kinds, codes.T, spans.values(), strict=True)]
    )
    # Candidates are sought across every variant, however seldom it is used.
    loose = words._replace(variant_chance=np.ones_like(words.variant_chance))
    stem = stems(loose, values, [*spans.values()][:OCCUPATION], kinds[:OCCUPATION])
    return Names(codes, rare, words, u, stem, customs)


def _rarity(mentions: Mentions, codes: np.ndarray) -> np.ndarray:
    """A forename is as rare as it is among its own sex, since only they are ever compared."""
    part = np.unique(mentions.part, return_inverse=True)[1]
    rare = rarity(codes, part, np.ones(len(codes)))
    for sex in (MALE, FEMALE):
        if len(own := np.flatnonzero(mentions.sex == sex)):
            rare[own, FIRST] = rarity(codes[own, FIRST, None], part[own], np.ones(len(own)))[:, 0]
    rare[mentions.sex == EITHER, FIRST] /= 2
    return rare


def alike(words: Vocabulary, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether both names are there and are the same, give or take the spelling."""
    both = (x >= 0) & (y >= 0)
    both[both] = levels_of(words, TEXT, x[both], y[both])[0] <= CLOSE
    return both


def _customs(mentions: Mentions, words: Vocabulary, last: np.ndarray) -> tuple[Customs, np.ndarray]:
    """The customs, and the women who are named beside a husband and by his surname."""

    def share(who: np.ndarray, relative: np.ndarray, usual: float) -> float:
        both = who & (last >= 0) & (at(last, relative) >= 0)
        return (alike(words, last[both], last[relative[both]]).sum() + 2 * usual) / (both.sum() + 2)

    women = mentions.sex == FEMALE
    wed = np.flatnonzero(mentions.spouse != NOBODY)
    husband = mentions.partner.copy()
    husband[mentions.spouse[wed]], husband[wed] = wed, mentions.spouse[wed]
    his = women & alike(words, last, at(last, husband))
    by_chance = np.sum((np.bincount(last + 1)[1:] / max(int(np.sum(last >= 0)), 1)) ** 2)
    for role in np.unique(mentions.role[his]):
        if share(women & (mentions.role == role), husband, 0) < 0.02 + 3 * by_chance:
            his[mentions.role == role] = False
    own = ~women | (husband == NOBODY)
    husbands = share(women & (mentions.role == DECEASED), husband, 0.5)
    return Customs(husbands, share(own, mentions.father, 0.9), share(own, mentions.mother, 0.1)), his
