"""Files that were collected for a few names, and whether each of those is one person or many."""

from typing import NamedTuple

import numpy as np

from grouplink.authors.blocks import Blocks
from grouplink.authors.names import COMMON_SURNAMES, EASTERN_SURNAMES, is_ideographic
from grouplink.partitions import distinct

_LEADS, _FEWEST = 0.7, 3  # A block leads if it is the largest on this share of its publications.
_COVER = 0.72  # Whole bibliographies have leaders on 40 to 60% of their publications.


class Search(NamedTuple):
    """The names that a file was collected for."""

    names: np.ndarray
    together: float  # the mean number of them on a publication that has any
    sole: bool  # whether one block is on nearly every publication


class Signs(NamedTuple):
    """The log odds that a name was searched for, and so is shared, and is not one chosen person's."""

    surname: tuple[float, ...] = (-2.5, -1.0, 0.8)  # any, common, or East Asian
    sole: tuple[float, ...] = (-1.0, -0.5, 0.0)  # added to that: a file of one name is most often an own list
    scatter: float = 3.0
    usual_clusters: float = 2.2
    most_clusters: float = 7.5
    together: float = -10.0


def find_search(blocks: Blocks) -> Search | None:
    """None for a whole bibliography, in which no few names account for the publications."""
    mentions, links, sizes = blocks.mentions, blocks.links, blocks.mentions.sizes
    named = mentions.name.codes >= 0
    block, publication = blocks.of_name[mentions.name.codes[named]], mentions.publication[named]
    totals, largest = np.bincount(block), np.zeros(publication.max() + 1, np.int64)
    np.maximum.at(largest, publication, totals[block])
    publications = int(np.count_nonzero(largest))
    leads = np.bincount(block, totals[block] == largest[publication]) / totals
    leading = (leads >= _LEADS) & (totals >= min(_FEWEST, publications))
    led = publication[leading[block]]
    covered = len(distinct(led))
    if covered < _COVER * publications:
        return None
    # A search for J. Silva brings all the Josés and Joanas into the file, which can then count them itself.
    in_form = np.bincount(blocks.forms.of_name, sizes * (blocks.forms.rivals < 1), len(sizes))
    forms = np.bincount(blocks.of_name, in_form) ** 2 / np.maximum(np.bincount(blocks.of_name, in_form**2), 1)
    if np.median(forms[leading]) >= 2:
        return None
    # The search was for a spelling that most of its block answers to: J. Silva, if there are many Silvas.
    reach = sizes + np.bincount(links.short[links.nested], sizes[links.long[links.nested]], len(sizes))
    widest = np.zeros(len(totals))
    np.maximum.at(widest, blocks.of_name, reach)
    chosen = ((leads >= _LEADS / 2) & (totals > 1) | leading)[blocks.of_name] & (
        2 * reach > widest[blocks.of_name]
    )
    return Search(np.flatnonzero(chosen), len(led) / covered, totals.max() >= 0.9 * publications)


def odds_of_shared(blocks: Blocks, search: Search, labels: np.ndarray, signs: Signs) -> float:
    """The log odds that the file is a search for shared names, and not some chosen people's publications.

    `labels` are the clusters that the evidence alone would make.
    """
    mentions, names = blocks.mentions, search.names
    named = mentions.name.codes >= 0
    block, labels = blocks.of_name[mentions.name.codes[named]], labels[named]
    # Someone who writes alone or with one other leaves little to join, so that their scatter says less.
    team = np.minimum(np.bincount(mentions.publication)[mentions.publication[named]] - 1, 2) / 2
    weight = np.bincount(block, team)
    clusters = (weight**2 + 1) / (np.bincount(block, team * np.bincount(labels, team)[labels]) + 1)
    scatter = np.log(np.minimum(clusters, signs.most_clusters) / signs.usual_clusters)
    scatter *= weight / (np.bincount(block) + 2)
    by_surname = np.add(signs.surname, np.multiply(signs.sole, search.sole))
    odds = (
        by_surname[[commonness(blocks.spellings[name].last) for name in names]]
        + signs.scatter * scatter[blocks.of_name[names]]
    )
    # Colleagues write together, and strangers with common names do not.
    together = signs.together * max(search.together - 1.1, 0)
    return np.average(odds, weights=np.log1p(mentions.sizes[names])) + together


def commonness(surname: str) -> int:
    return 2 if surname in EASTERN_SURNAMES or is_ideographic(surname) else int(surname in COMMON_SURNAMES)
