"""How many other people in the file can be expected to have each name, from the names alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.authors.names import EASTERN_SURNAMES, is_ideographic
from grouplink.authors.spellings import SLIP, Links, Spelling, initial
from grouplink.partitions import connected, distinct, pack, unpack

# The chance that two people agree in a middle name, by whether it is an initial or a word.
_MIDDLE_INITIAL, _MIDDLE_WORD = 0.12, 0.03
_UNSEEN = 20  # people's worth of belief in initials and given names that the file lacks


class Forms(NamedTuple):
    """A form is a fullest spelling, with any that could be the same. J. Smith may be short for several."""

    of_name: np.ndarray  # the form, as one of its names; a name that is short for several is its own
    weight: np.ndarray  # by name: the mentions of all the forms that it may be short for
    rivals: (
        np.ndarray
    )  # by name: how many forms beyond the first it may be short for, counting small ones less
    fullest: np.ndarray  # by name: whether it stands for its form


class Chances(NamedTuple):
    """By name, three logs that add up to the log of the expected number of namesakes."""

    key: np.ndarray  # of the other people with the surname and first initial
    first: np.ndarray  # of the share of those with the given name
    middle: np.ndarray  # of the share of those with the middle names

    def namesakes(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For what two names have in common."""
        return np.exp(sum(np.maximum(part[a], part[b]) for part in self))


def find_forms(links: Links, sizes: np.ndarray) -> Forms:
    count = len(sizes)
    full = np.bincount(links.short[links.nested], minlength=count) == 0
    alike = full[links.short] & full[links.long] & (links.kind <= SLIP)
    form = connected(count, links.short[alike], links.long[alike])
    nested = links.nested & full[links.long]
    own = np.flatnonzero(full)
    name, its_form = unpack(
        distinct(pack(np.append(links.short[nested], own), form[np.append(links.long[nested], own)]))
    )
    sure = np.bincount(name, minlength=count)[name] == 1
    form[name[sure]] = its_form[sure]
    mentions = np.bincount(form, sizes, count)[its_form]
    weight, squares = np.bincount(name, mentions, count), np.bincount(name, mentions**2, count)
    rivals = np.maximum(weight**2 / np.maximum(squares, 1) - 1, 0)
    return Forms(form, weight, rivals, full & (form == np.arange(count)))


def name_chances(spellings: Sequence[Spelling], counted: np.ndarray) -> Chances:
    """A file holds too few bearers of a name to count them, but many of its surname and its given name.

    Only the `counted` names stand for people.
    """
    last, first, letter = (
        pd.factorize(np.array(words, object))[0]
        for words in zip(*((name.last, name.first, initial(name.first)) for name in spellings), strict=True)
    )
    whole = np.array([name.first != initial(name.first) for name in spellings])
    eastern = np.array([name.last in EASTERN_SURNAMES or is_ideographic(name.last) for name in spellings])
    letters = np.bincount(letter, counted, _UNSEEN) + 1
    letters = letters / letters.sum()

    # In a file of initials, a hundred people of one surname leave only some twenty names.
    keys, key = np.unique(pack(last, letter), return_inverse=True)
    people = np.geomspace(1, 300, 60)
    seen = [np.sum(1 - (1 - letters) ** number) for number in people]
    hidden = np.interp(np.bincount(unpack(keys)[0]), seen, people)
    bearers = np.maximum(np.bincount(last, counted), hidden * (1 - whole.mean()))
    expected = _others(bearers)[last] * letters[letter]
    # A search for J. Silva leaves more of them than the Silvas and the J's would suggest.
    expected = np.maximum(expected, np.bincount(key, counted)[key] - 2)

    # Given names go with surnames, so those of East Asia are counted by themselves.
    given = pd.factorize(pack(first, eastern))[0]
    kind = 2 * letter + eastern
    share = _others(np.bincount(given, counted & whole))[given] / (
        np.bincount(kind, counted & whole)[kind] + _UNSEEN
    )
    middle = [
        sum(np.log(_MIDDLE_WORD if word[1:] else _MIDDLE_INITIAL) for word in name.middle)
        if name.middle
        else 0
        for name in spellings
    ]
    return Chances(np.log(expected), np.where(whole, np.log(share), 0), np.array(middle, float))


def _others(counts: np.ndarray) -> np.ndarray:
    """How many more bearers a second file like this would have of each word, by Good and Turing's rule."""
    once, twice = np.count_nonzero(counts.round() == 1), np.count_nonzero(counts.round() == 2)
    return np.maximum(counts - 0.8, min((2 * twice + 1) / (once + 10), 0.6))
