"""Blocks of records that share values, which split until they are small."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.model.batch import Batch
from grouplink.model.levels import STRAY_CLOSE, STRAY_SLIP, levels_of
from grouplink.model.vocabulary import BLANKS, Vocabulary
from grouplink.partitions import in_order_of, pack, unpack

_ALL_PAIRS = 1000  # a part of up to this many records is one block
_BLOCK = 10  # the largest block that compares all its pairs, in a large table
_WINDOW = 2  # the neighbours that a record is compared with in a larger block
_DEPTH, _KEYS = 4, 10  # the most keys of one block, and of all


class Blocks(NamedTuple):
    members: np.ndarray  # all blocks, end to end
    reach: np.ndarray  # for each of those, how many of the members before it to compare it with
    starts: np.ndarray  # each record's share of `places`
    places: np.ndarray  # where records stand in `members`


def blocking_keys(batch: Batch) -> list[np.ndarray]:
    """For the most telling attributes, each record's value with misspellings and variants put right."""
    register, spans = batch.register, list(batch.spans.values())
    information = np.log(register.rarity).sum(0) * (register.kinds != BLANKS)
    chosen = [k for k in np.argsort(-information, kind="stable")[:_KEYS] if information[k] > 0]
    stem = stems(batch.words, batch.values, [spans[k] for k in chosen], register.kinds[chosen])
    return [stem[register.codes[:, attribute]] for attribute in chosen]


def stems(words: Vocabulary, values: list[str], spans: list[range], kinds: np.ndarray) -> np.ndarray:
    """For each value, and last for a missing one, the commoner value that it is a stray or a variant of."""
    stem = np.append(np.arange(len(values)), -1)
    for span, kind in zip(spans, kinds, strict=True):
        # A misspelling stands near its word in the alphabet, read either forwards or backwards.
        forwards = np.arange(span.start, span.stop)
        backwards = forwards[np.argsort(np.array([values[k][:-13:-1] for k in span]), kind="stable")]
        x = np.concatenate([order[step:] for order in (forwards, backwards) for step in (1, 2, 3)])
        y = np.concatenate([order[:-step] for order in (forwards, backwards) for step in (1, 2, 3)])
        near = np.isin(levels_of(words, kind, x, y)[0], (STRAY_SLIP, STRAY_CLOSE))
        stem = _point(stem, words.uses, x[near], y[near])
    x = np.repeat(np.arange(len(values)), np.diff(words.variant_starts))
    likely = words.variant_chance > 0.3
    stem = _point(stem, words.uses, x[likely], words.variants[likely])
    return stem[stem]


def _point(stems: np.ndarray, count: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Point each value at the commonest that it is paired with, if that is commoner."""
    best = pack(count[stems[:-1]], stems[:-1])
    np.maximum.at(best, x, pack(count[y], y))
    np.maximum.at(best, y, pack(count[x], x))
    return np.append(unpack(best)[1], -1)


def blocks_of(keys: list[np.ndarray], part: np.ndarray, largest: int = 0, window_from: int = 0) -> Blocks:
    """A small block compares all pairs. A large one compares neighbours, and splits by each further key."""
    entries, reaches, largest = [], [], largest or max(_BLOCK, 100_000 // len(part))
    record_bits = np.uint64(len(part).bit_length())

    def split(records: np.ndarray, block: np.ndarray, first_key: int, depth: int) -> None:
        opens = np.append(np.flatnonzero(np.diff(block, prepend=~block[:1])), len(block))
        sizes = np.diff(opens)
        size, place = np.repeat(sizes, sizes), np.arange(len(block)) - np.repeat(opens[:-1], sizes)
        large = size > (largest if depth else _ALL_PAIRS)
        kept = (size > 1) & ~(large & (depth < window_from))
        entries.append(records[kept].astype(np.int32))
        reaches.append(np.where(large, np.minimum(place, _WINDOW), place)[kept].astype(np.int16))
        records, block = records[large], block[large]
        for k in range(first_key, len(keys) if depth < _DEPTH and len(records) else 0):
            key = keys[k][records]
            hashed = pd.util.hash_array(block << record_bits ^ key.astype(np.uint64))
            # The block's hash and the record share one number, so that a plain sort groups them.
            packed = np.sort((hashed << record_bits | records.astype(np.uint64))[key >= 0])
            split((packed & (2**record_bits - 1)).astype(np.int64), packed >> record_bits, k + 1, depth + 1)

    split(np.arange(len(part)), part.astype(np.uint64), 0, 0)
    members = np.concatenate(entries)
    starts = np.append(0, np.cumsum(np.bincount(members, minlength=len(part))))
    return Blocks(members, np.concatenate(reaches), starts, in_order_of(members).astype(np.int32))
