"""The odds that two mentions are one person before any evidence, learnt from the file."""

import logging
from typing import NamedTuple

import numpy as np

from grouplink.authors.blocks import Blocks
from grouplink.authors.evidence import Evidence, circles
from grouplink.authors.merge import Priors, merge_mentions
from grouplink.authors.searches import Search, Signs, commonness, find_search, odds_of_shared
from grouplink.authors.spellings import INITIAL, KINDS, initial
from grouplink.partitions import distinct, pack, starts_of, unpack

logger = logging.getLogger(__name__)

_RARE = 0.3  # A name with fewer namesakes is nearly always one person's, so it shows how one person behaves.
_NO_SUPPORT = -30.0
_CHANCE_MEETINGS = 0.25  # the share of strangers with like names that a circle of co-authors connects


class Beliefs(NamedTuple):
    """Log odds, unless the comment says otherwise."""

    one_name: float = 1.6  # for a name with one expected namesake
    slope: float = 1.6  # on the log of the namesakes
    lowest: float = -4.5
    fewest: tuple[float, ...] = (0.0, 0.2, 0.8)  # namesakes, by the surname's commonness in the world
    initials: float = 2.0  # times as many
    scattered: float = 10.0  # the number of circles of co-authors that counts as one more namesake
    # By kind of spelling: its usual rate, how many cases that belief is worth, and a correction.
    usual: tuple[float, ...] = (0.08, 0.4, 0.02, 0.01, 0.01)
    cases: tuple[float, ...] = (20.0, 2.0, 20.0, 20.0, 20.0)
    two_names: tuple[float, ...] = (2.0, 0.5, 2.0, 1.0, 1.0)
    # Below this share of its usual rate, a kind joins only names with fewer namesakes than `very_rare`.
    steady: float = 0.35
    very_rare: tuple[float, ...] = (0.03, 0.008, 0.03, 0.03, 0.03)
    # In a file that was collected for a few names.
    neutral: float = -1.0  # while seeing what the evidence joins
    searched: tuple[float, float] = (-6.0, -0.4)  # in a search: the base, and the slope on the log share
    owner: float = 4.0  # the least in one person's own list
    signs: Signs = Signs()


BELIEFS = Beliefs()


def learn_priors(blocks: Blocks, evidence: Evidence, beliefs: Beliefs = BELIEFS) -> Priors:
    """For two mentions of one name, and for each link between two spellings."""
    names, teamed = np.arange(len(blocks.spellings)), evidence.given[:, 0]
    name, circle = blocks.mentions.name.codes[teamed], circles(evidence)[teamed]
    abbreviated = np.array([spelling.first == initial(spelling.first) for spelling in blocks.spellings])
    rates = _rates_of_kinds(blocks, name, circle, abbreviated, beliefs)
    linked = _odds_of_links(blocks, rates, beliefs)

    # J. Smith's namesakes are only the people who are written so: few, unless the file shortens names.
    shortening = min(4 * rates[INITIAL], 1)
    written_so = np.where(abbreviated, max(abbreviated.mean(), shortening), 1)
    namesakes = blocks.chances.namesakes(names, names) * written_so + blocks.forms.rivals * shortening
    # A small file cannot show that Wei Wang is a common name.
    fame = np.array([commonness(spelling.last) for spelling in blocks.spellings])
    fewest = np.array(beliefs.fewest)[fame] * np.where(abbreviated, beliefs.initials, 1)
    namesakes = np.maximum(namesakes, fewest * np.exp(blocks.chances.middle / 2))
    if search := find_search(blocks):
        return _for_a_search(blocks, evidence, search, _odds_of_names(namesakes, beliefs), linked, beliefs)
    namesakes += (_scatter(name, circle, namesakes < _RARE) / beliefs.scattered) ** 3
    return _table(blocks, _odds_of_names(namesakes, beliefs), linked)


def _odds_of_names(namesakes: np.ndarray, beliefs: Beliefs) -> np.ndarray:
    return np.maximum(beliefs.one_name - beliefs.slope * np.log(namesakes), beliefs.lowest)


def _odds_of_links(blocks: Blocks, rates: np.ndarray, beliefs: Beliefs) -> np.ndarray:
    """How often a person has two such spellings, against how often a stranger would have the other."""
    short, long, kind, _ = blocks.links
    namesakes = blocks.chances.namesakes(short, long)
    strangers = np.where(kind == INITIAL, np.minimum(namesakes, 1), namesakes) + _rivals(blocks)
    odds = (beliefs.two_names + np.log(rates))[kind] - np.log(strangers)
    # Where hardly anyone's name varies, a like name in the same team is likelier to be a colleague's.
    steady = rates < np.multiply(beliefs.usual, beliefs.steady)
    return np.where(steady[kind] & (namesakes > np.array(beliefs.very_rare)[kind]), _NO_SUPPORT, odds)


def _for_a_search(
    blocks: Blocks, evidence: Evidence, search: Search, own: np.ndarray, linked: np.ndarray, beliefs: Beliefs
) -> Priors:
    """The file's counts say little of names that it was collected for: see first what the evidence joins."""
    name, starts, sizes = blocks.mentions.name.codes, blocks.starts, blocks.mentions.sizes
    neutral = _table(blocks, np.minimum(own, beliefs.neutral), linked)
    labels, _ = merge_mentions(starts, name, neutral, evidence)
    example = blocks.mentions.words[search.names[sizes[search.names].argmax()]]
    if (shared := odds_of_shared(blocks, search, labels, beliefs.signs)) > 0:
        logger.info(
            "This looks like a search for shared names, such as %r: only evidence joins them", example
        )
        base, slope = beliefs.searched
        return _table(blocks, np.minimum(own, base + slope * blocks.share), linked)
    logger.info(
        "This looks like some people's own papers, such as those of %r, who is not split lightly", example
    )
    if search.sole:  # One person's own list: a spelling that could be theirs is.
        theirs, sure = blocks.of_name == np.diff(starts).argmax(), beliefs.owner - shared
        own = np.where(theirs, np.maximum(own, sure * (1 - 2 * blocks.forms.rivals)), own)
        least = sure * (1 - 2 * _rivals(blocks))
        linked = np.where(theirs[blocks.links.short], np.maximum(linked, least), linked)
    stray = np.isin(name, search.names) & (2 * np.bincount(labels)[labels] < sizes[name])
    return _table(blocks, own, linked)._replace(doubt=stray * np.exp(shared))


def _rivals(blocks: Blocks) -> np.ndarray:
    """By link: the mentions of the other names that the short one could stand for, over the long one's."""
    (short, long, _, nested), weight = blocks.links, blocks.forms.weight
    return nested * np.maximum(weight[short] / np.maximum(weight[long], 1) - 1, 0)


def _rates_of_kinds(
    blocks: Blocks, name: np.ndarray, circle: np.ndarray, abbreviated: np.ndarray, beliefs: Beliefs
) -> np.ndarray:
    """By kind, the share of people who are seen under two such spellings with one circle of co-authors.

    For initials it is the share of the abbreviated names that are seen so.
    """
    from scipy.sparse import csr_array

    short, long, kind, _ = blocks.links
    met = csr_array((np.ones(len(name)), (name, circle)), (len(abbreviated), len(blocks.mentions)))
    joined = met[short].multiply(met[long]).sum(axis=1) > 0
    seen, tried = (
        np.bincount(unpack(distinct(pack(kind[these], short[these])))[0], minlength=len(KINDS))
        for these in (joined, slice(None))
    )
    people = np.full(len(KINDS), len(distinct(blocks.forms.of_name[name[np.bincount(circle)[circle] > 1]])))
    people[INITIAL] = min(abbreviated.sum(), (~abbreviated).sum())
    rates = (seen + np.multiply(beliefs.cases, beliefs.usual)) / (people + beliefs.cases)
    # Some files give only certain authors in full, so count also among the initials that fit a full name.
    beyond_chance = (seen[INITIAL] - 1) / (tried[INITIAL] + 2) - _CHANCE_MEETINGS
    rates[INITIAL] = max(rates[INITIAL], beyond_chance / (1 - _CHANCE_MEETINGS))
    return rates


def _scatter(name: np.ndarray, circle: np.ndarray, rare: np.ndarray) -> np.ndarray:
    """By name, its circles of co-authors, counting small ones less, as a multiple of a rare name's."""
    keys, counts = np.unique(pack(name, circle), return_counts=True)
    sizes = np.bincount(name, minlength=len(rare))
    pairs, together = sizes * (sizes - 1.0), np.bincount(unpack(keys)[0], counts * (counts - 1), len(rare))
    rare = rare & (pairs > 0)
    usual = (np.sum(together[rare] / pairs[rare]) + 2) / (rare.sum() + 4)
    # Chance can connect a third of a very common name's mentions, so the plain count matters too.
    return usual * np.maximum(
        pairs / (together + sizes + 2), np.bincount(unpack(keys)[0], None, len(rare)) / 3
    )


def _table(blocks: Blocks, own: np.ndarray, linked: np.ndarray) -> Priors:
    names, (short, long, _, nested), (a, b) = np.arange(len(own)), blocks.links, blocks.harmless
    # Two spellings are never surer to be one person than one of them twice is.
    linked = np.minimum(linked, np.maximum(own[short], own[long]) - 1)
    linked = np.minimum(linked, np.where(nested, own[short] + 1, np.inf))
    here, there = np.concatenate([names, short, long, a, b]), np.concatenate([names, long, short, b, a])
    odds = np.concatenate([own, linked, linked, np.full(2 * len(a), _NO_SUPPORT)])
    keys, first = np.unique(pack(here, there), return_index=True)
    here, there = unpack(keys)
    return Priors(starts_of(np.bincount(here)), there, odds[first], np.zeros(len(blocks.mentions)))
