"""What the mentions of one block have in common, and how little of it chance would explain."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.authors.mentions import Mentions
from grouplink.files.text import TEXT
from grouplink.partitions import connected, distinct, pack, starts_of, unpack
from grouplink.records.types import MISSING, Column

FIELDS = ("coauthors", "title", "venue", "affiliation", "publication", "orcid")
# A long list of authors is represented by its rarest names, which keeps the work linear.
MOST_COAUTHORS = 25
_UNSPACED = re.compile("[\u2e80-\U0010ffff]{2,}")
_STEM = 6  # letters of a word, so that cluster and clustering agree


class Clues(NamedTuple):
    """The co-authors, words and venues that two or more mentions of a block share."""

    starts: np.ndarray  # clue k's holders are at starts[k]:starts[k + 1]
    holders: np.ndarray
    weights: np.ndarray  # by holder; a clue counts for the product of its two holders' weights
    field: np.ndarray  # by clue


class Evidence(NamedTuple):
    clues: Clues
    given: np.ndarray  # (mentions, fields): whether the mention has the field at all


def gather_evidence(mentions: Mentions, block: np.ndarray, alias: np.ndarray, share: np.ndarray) -> Evidence:
    """Clues within each block. By name: its `block`, its `alias` as a co-author, and its log `share`."""
    block = np.append(block, MISSING)[mentions.name.codes]
    repeated = np.flatnonzero((np.bincount(block + 1)[block + 1] > 1) & (block != MISSING))
    entries = {"coauthors": _coauthors(mentions, repeated, block, alias, share)}
    for field in {"title", "venue", "affiliation"} & mentions.details.keys():
        entries[field] = _terms(mentions.details[field], repeated, mentions.publication, field == "venue")
    entries["publication"] = repeated, mentions.publication[repeated], np.ones(len(repeated))
    if orcid := mentions.details.get("orcid"):
        holder = repeated[orcid.codes[repeated] != MISSING]
        entries["orcid"] = holder, orcid.codes[holder], np.ones(len(holder))

    given, parts = np.zeros((len(mentions), len(FIELDS)), bool), []
    for k, field in enumerate(FIELDS):
        if field in entries:
            holder, clue, weight = entries.pop(field)
            given[holder, k] = True
            order, counts = _grouped(block[holder], clue)
            shared, counts = order[np.repeat(counts > 1, counts)], counts[counts > 1]
            parts.append((counts, holder[shared], weight[shared], np.full(len(counts), k, np.int8)))
    counts, holders, weights, fields = map(np.concatenate, zip(*parts, strict=True))
    return Evidence(Clues(starts_of(counts), holders, weights, fields), given)


def _coauthors(
    mentions: Mentions, repeated: np.ndarray, block: np.ndarray, alias: np.ndarray, share: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    name, publication = np.append(alias, MISSING)[mentions.name.codes], mentions.publication
    named = np.flatnonzero(name != MISSING)
    listed = named[np.unique(pack(name[named], publication[named]), return_index=True)[1]]
    listed = listed[np.lexsort((share[name[listed]], publication[listed]))]
    authors = np.bincount(publication[listed], minlength=publication.max() + 1)
    holder, place = _expand(repeated, publication, starts_of(authors), np.minimum(authors, MOST_COAUTHORS))
    coauthor = name[listed[place]]
    holder, coauthor = holder[coauthor != name[holder]], coauthor[coauthor != name[holder]]

    order, counts = _grouped(block[holder], coauthor)
    holder, coauthor, together = holder[order], coauthor[order], np.repeat(counts, counts)
    apart = np.maximum(np.bincount(name[named])[coauthor] - together, 0)
    # A co-author says less if the name is likely to be several people's, or is on many other publications.
    doubt = np.exp(share[coauthor]) * len(share) + apart * 1000 / (len(authors) + 5000)
    weight = (1 + doubt) ** -0.5 / np.sqrt(np.minimum(authors, MOST_COAUTHORS)[publication[holder]] - 1)
    return holder, coauthor, weight


def circles(evidence: Evidence) -> np.ndarray:
    """Labels of the groups of mentions that shared co-authors connect."""
    starts, holders, _, field = evidence.clues
    count = np.count_nonzero(field == FIELDS.index("coauthors"))  # These clues come first.
    firsts = np.repeat(holders[starts[:count]], np.diff(starts[: count + 1]))
    return connected(len(evidence.given), firsts, holders[: starts[count]])


def _terms(
    column: Column, repeated: np.ndarray, publication: np.ndarray, whole: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each mention's words, weighted by rarity to unit length; or its `whole` value, by its rarity."""
    count = len(column.values)
    value, term = (np.arange(count), np.arange(count)) if whole else _words(column.values)
    lengths = np.bincount(value, minlength=count)
    present = np.flatnonzero(column.codes != MISSING)
    order, counts = _grouped(column.codes[present], publication[present])
    uses = np.bincount(column.codes[present[order[starts_of(counts)[:-1]]]], minlength=count)
    weight = np.log((uses.sum() + 100) / np.maximum(np.bincount(term, uses[value]), 1))[term] ** 2
    weight = np.minimum(weight / 36, 1) if whole else weight / np.sqrt(np.bincount(value, weight**2))[value]
    holder, place = _expand(
        repeated[column.codes[repeated] != MISSING], column.codes, starts_of(lengths), lengths
    )
    return holder, term[place], weight[place]


def _words(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The place of each text, once for each of its distinct stems, and those stems as codes.

    >>> _words(["clusters of clustering", "图聚类 of"])
    (array([0, 0, 1, 1, 1]), array([0, 1, 1, 2, 3]))
    """
    spaced = [text if text.isascii() else _UNSPACED.sub(_in_pairs, text) for text in texts]
    lists = pc.utf8_split_whitespace(pa.array(spaced, TEXT))
    words = lists.flatten()
    stems = pc.if_else(pc.utf8_is_alpha(words), pc.utf8_slice_codeunits(words, 0, _STEM), words)
    text, stem = pc.list_parent_indices(lists).to_numpy(), stems.dictionary_encode().indices.to_numpy()
    return unpack(distinct(pack(text, stem)))


def _in_pairs(word: re.Match[str]) -> str:
    """In scripts without spaces, each pair of characters stands for a word."""
    return " ".join(word[0][k : k + 2] for k in range(len(word[0]) - 1))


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
