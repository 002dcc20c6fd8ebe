"""Texts of several words, such as firms, addresses and titles, which are alike if they share rare words."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import bare_kernel, inline_kernel
from grouplink.model.batch import Batch, Register
from grouplink.model.levels import ALIKE, CLOSE, SIMILAR, SLIP
from grouplink.model.score import evidence
from grouplink.model.vocabulary import TEXT, Vocabulary
from grouplink.partitions import distinct, in_order_of, pack, unpack

_WORDY = 0.3  # the share of an attribute's values that have several words
_MOST_VALUES = 200_000
_LEAST_SHARED = 0.3  # of the lighter text's weight, for two texts to be similar
_SAMPLE, _LEAST_U = 20_000, 0.02
_UNSEEN = 50  # records' worth of belief in words not yet seen, which matters in a small table


class Words(NamedTuple):
    starts: np.ndarray  # each value's share of `numbers`, which is none outside the wordy attributes
    numbers: np.ndarray  # rising within a value
    weights: np.ndarray  # by number: the log of 1 / the share of records that have the word
    is_wordy: np.ndarray  # per attribute


def with_words(batch: Batch) -> tuple[Batch, Words]:
    """The batch with u for the levels that words change, and its words."""
    words, u = _words_of(batch), batch.u.copy()
    for k in np.flatnonzero(words.is_wordy):
        # u is the mean rarity over all pairs, which is estimated from those that share a word.
        record, word, sizes = _by_word(words, batch, np.arange(len(words.is_wordy)) == k)
        step = len(record) // _SAMPLE + 1
        place = np.flatnonzero(word[1:] == word[:-1])[::step]
        stands_for = step * np.repeat(sizes, sizes)[place] / len(batch.part) ** 2
        pairs = record[place], record[place + 1], word[place], stands_for
        u[k, ALIKE] += u[k, SIMILAR]
        u[k, SIMILAR] = _LEAST_U + _total_rarity(batch.register, batch.words, words, k, *pairs)
    return batch._replace(u=u), words


def _words_of(batch: Batch) -> Words:
    owners, numbers, weights = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], [np.zeros(0)]
    is_wordy = np.zeros(len(batch.spans) - 1, bool)
    for k, span in enumerate([*batch.spans.values()][:-1]):
        if batch.register.kinds[k] != TEXT or len(span) > _MOST_VALUES:
            continue
        values = batch.values[span.start : span.stop]
        counts = np.array([value.count(" ") + 1 for value in values], np.int64)
        is_wordy[k] = np.count_nonzero(counts > 1) > _WORDY * len(values)
        if is_wordy[k]:
            words = pd.factorize(np.array(" ".join(values).split(" "), object))[0]
            owner, word = unpack(distinct(pack(np.repeat(span, counts), words)))
            uses, total = np.bincount(word, batch.words.uses[owner]), batch.words.uses[span].sum()
            owners.append(owner)
            numbers.append(word + sum(map(len, weights)))
            weights.append(np.log((total + _UNSEEN) / (uses - 0.5)))
    starts = np.searchsorted(np.concatenate(owners), np.arange(len(batch.values) + 1))
    return Words(starts, np.concatenate(numbers), np.concatenate(weights), is_wordy)


def word_blocks(words: Words, batch: Batch, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """The `members` and `reach` of a block for each word that few records of a part have."""
    record, _, sizes = _by_word(words, batch, words.is_wordy)
    kept = np.repeat((sizes > 1) & (sizes <= largest), sizes)
    return record[kept].astype(np.int32), _places(sizes)[kept].astype(np.int16)


def _by_word(words: Words, batch: Batch, attributes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Records with each of their words, in runs by part and word; and the runs' lengths."""
    record, attribute = np.nonzero((batch.register.codes[:, :-1] >= 0) & attributes)
    value = batch.register.codes[record, attribute]
    counts = np.diff(words.starts)[value]
    record, word = (
        np.repeat(record, counts),
        words.numbers[np.repeat(words.starts[value], counts) + _places(counts)],
    )
    run = pd.factorize(pack(batch.part[record], word))[0]
    order = in_order_of(run)
    return record[order], word[order], np.bincount(run)


def _places(sizes: np.ndarray) -> np.ndarray:
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


@bare_kernel
def _total_rarity(
    register: Register,
    vocabulary: Vocabulary,
    words: Words,
    attribute: int,
    left: np.ndarray,
    right: np.ndarray,
    word: np.ndarray,
    stands_for: np.ndarray,
) -> float:
    total = 0.0
    for k in range(len(left)):
        level, rarity = by_words(register, vocabulary, words, attribute, left[k], right[k])
        if level == SIMILAR:  # A pair is met once for each word that it shares.
            shared = _shared(words, register.codes[left[k], attribute], register.codes[right[k], attribute])[
                0
            ]
            total += stands_for[k] * rarity * words.weights[word[k]] / shared
    return total


@inline_kernel
def by_words(
    register: Register, vocabulary: Vocabulary, words: Words, attribute: int, i: int, j: int
) -> tuple[int, float]:
    """`evidence`, except that two texts are similar if they share words: the rarer, the more so."""
    level, rarity = evidence(register, vocabulary, attribute, i, j)
    if not (words.is_wordy[attribute] and rarity and level > SLIP):
        return level, rarity
    shared, lighter, heavier = _shared(words, register.codes[i, attribute], register.codes[j, attribute])
    of_words = min(np.exp(shared), register.rarity[i, attribute], register.rarity[j, attribute])
    if level <= CLOSE:
        return level, min(rarity, of_words) if shared == lighter else rarity
    if shared > _LEAST_SHARED * lighter:
        return SIMILAR, of_words * (shared / lighter) ** 2 * (shared / heavier)
    return max(level, ALIKE), rarity


@inline_kernel
def _shared(words: Words, x: int, y: int) -> tuple[float, float, float]:
    """The weight of the words that two values share, and that of all the lighter's and the heavier's."""
    shared, first, second = 0.0, 0.0, 0.0
    k = words.starts[y]
    for place in range(words.starts[x], words.starts[x + 1]):
        word = words.numbers[place]
        while k < words.starts[y + 1] and words.numbers[k] < word:
            k += 1
        first += words.weights[word]
        if k < words.starts[y + 1] and words.numbers[k] == word:
            shared += words.weights[word]
    for place in range(words.starts[y], words.starts[y + 1]):
        second += words.weights[words.numbers[place]]
    return shared, min(first, second), max(first, second)
