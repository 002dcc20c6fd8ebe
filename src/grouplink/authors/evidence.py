"""What the mentions of one name have in common, and how little of it chance would explain."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.authors.mentions import Mentions
from grouplink.blocking.candidates import starts_of
from grouplink.partitions import pack
from grouplink.records.types import MISSING, Column

FIELDS = ("coauthors", "title", "venue", "affiliation", "publication")
# A long list of authors is represented by its rarest names, which keeps the work linear.
MOST_COAUTHORS = 25
UNKNOWN_COMMONNESS = -10


class Clues(NamedTuple):
    """The co-authors, words and venues that two or more mentions of a name share."""

    starts: np.ndarray  # clue k's holders are at starts[k]:starts[k + 1]
    holders: np.ndarray
    weights: np.ndarray  # by holder; a clue counts for the product of its two holders' weights
    field: np.ndarray  # by clue


class Evidence(NamedTuple):
    clues: Clues
    given: np.ndarray  # (mentions, fields): whether the mention has the field at all
    commonness: np.ndarray  # by name: the log of its expected share of all names
    focus: np.ndarray  # by name: the mean share of a co-author's publications that it is on
    strays: np.ndarray  # by name: the mentions whose co-authors are on none of its other publications


def gather_evidence(mentions: Mentions) -> Evidence:
    name, size = mentions.name.codes, len(mentions)
    repeated = np.flatnonzero((mentions.sizes[name] > 1) & (name != MISSING))
    commonness = _commonness(mentions.name.values)
    holder, clue, weight, focus = _coauthors(mentions, repeated, commonness)
    entries = {"coauthors": (holder, clue, weight)}
    for field in set(FIELDS) & set(mentions.details):
        entries[field] = _terms(mentions.details[field], repeated, mentions.publication, field == "venue")
    entries["publication"] = repeated, mentions.publication[repeated], np.ones(len(repeated))

    given, parts = np.zeros((size, len(FIELDS)), bool), []
    for k, field in enumerate(FIELDS):
        if field in entries:
            holder, clue, weight = entries.pop(field)
            given[holder, k] = True
            order, counts = _grouped(name[holder], clue)
            shared, counts = order[np.repeat(counts > 1, counts)], counts[counts > 1]
            parts.append((counts, holder[shared], weight[shared], np.full(len(counts), k, np.int8)))
    counts, holders, weights, fields = map(np.concatenate, zip(*parts, strict=True))
    stray = given[:, 0].copy()
    stray[parts[0][1]] = False
    strays = np.bincount(name[stray], minlength=len(focus))
    return Evidence(Clues(starts_of(counts), holders, weights, fields), given, commonness, focus, strays)


def _commonness(names: list[str]) -> np.ndarray:
    """A file holds too few bearers of a name to count them, but many of its given name and its surname."""
    parts = [name.split() for name in names]
    first, last = Counter(words[0] for words in parts), Counter(words[-1] for words in parts)
    # A middle name divides the namesakes among about seven common initials.
    bearers = np.array([first[words[0]] * last[words[-1]] / (7 if words[2:] else 1) for words in parts])
    estimate = np.log(bearers / (len(names) + 100) ** 2)
    # A lone word says nothing, nor do names whose parts never recur, such as made-up ones.
    trust = min(4 * (1 - min(len(first), len(last)) / max(len(names), 1)), 1)
    return UNKNOWN_COMMONNESS + trust * (estimate - UNKNOWN_COMMONNESS) * [len(words) > 1 for words in parts]


def _coauthors(
    mentions: Mentions, repeated: np.ndarray, commonness: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    name, publication, names = mentions.name.codes, mentions.publication, len(commonness)
    listed = np.flatnonzero((name != MISSING) & ~mentions.namesakes)
    listed = listed[np.lexsort((commonness[name[listed]], publication[listed]))]
    authors = np.bincount(publication[listed], minlength=publication.max() + 1)
    holder, place = _expand(repeated, publication, starts_of(authors), np.minimum(authors, MOST_COAUTHORS))
    coauthor = name[listed[place]]
    holder, coauthor = holder[coauthor != name[holder]], coauthor[coauthor != name[holder]]

    order, counts = _grouped(name[holder], coauthor)
    holder, coauthor, together = holder[order], coauthor[order], np.repeat(counts, counts)
    apart = np.maximum(mentions.sizes[coauthor] - together, 0)
    # A co-author says less if the name is likely to be several people's, or is on many other publications.
    doubt = np.exp(commonness[coauthor]) * names + apart * 1000 / (len(authors) + 5000)
    weight = (1 + doubt) ** -0.5 / np.sqrt(np.minimum(authors, MOST_COAUTHORS)[publication[holder]] - 1)
    shares = np.bincount(name[holder], 1 / (together + apart), names)
    focus = (shares + 0.5) / (np.bincount(name[holder], 1 / together, names) + 1)
    return holder, coauthor, weight, focus


def _terms(
    column: Column, repeated: np.ndarray, publication: np.ndarray, whole: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each mention's words, weighted by rarity to unit length; or its `whole` value, by its rarity."""
    terms = [[value] if whole else split_words(value) for value in column.values]
    lengths = np.fromiter(map(len, terms), np.int64, len(terms))
    term = pd.factorize(np.fromiter(chain.from_iterable(terms), object, lengths.sum()))[0]
    value = np.repeat(np.arange(len(terms)), lengths)
    present = np.flatnonzero(column.codes != MISSING)
    order, counts = _grouped(column.codes[present], publication[present])
    uses = np.bincount(column.codes[present[order[starts_of(counts)[:-1]]]], minlength=len(terms))
    weight = np.log((uses.sum() + 100) / np.maximum(np.bincount(term, uses[value]), 1))[term] ** 2
    weight = np.minimum(weight / 36, 1) if whole else weight / np.sqrt(np.bincount(value, weight**2))[value]
    holder, place = _expand(
        repeated[column.codes[repeated] != MISSING], column.codes, starts_of(lengths), lengths
    )
    return holder, term[place], weight[place]


def split_words(text: str) -> list[str]:
    """The distinct words. In scripts without spaces, each pair of characters stands for a word.

    >>> split_words("the 图聚类 of the graph")
    ['the', '图聚', '聚类', 'of', 'graph']
    """
    words = text.split()
    if not text.isascii():
        words = [
            word if word[-1] < "\u2e80" else word[k : k + 2]
            for word in words
            for k in range(1 if word[-1] < "\u2e80" else max(len(word) - 1, 1))
        ]
    return list(dict.fromkeys(words))


def _expand(
    holders: np.ndarray, lists: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each holder once for every place in its list, and those places."""
    counts = lengths[lists[holders]]
    places = np.repeat(starts[lists[holders]] - starts_of(counts)[:-1], counts) + np.arange(counts.sum())
    return np.repeat(holders.astype(np.int32), counts), places


def _grouped(major: np.ndarray, minor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that brings equal pairs of codes together, and how many there are of each pair."""
    keys = pack(major, minor)
    order = np.argsort(keys, kind="stable")
    return order, np.diff(np.flatnonzero(np.diff(keys[order], prepend=-1)), append=len(keys))
