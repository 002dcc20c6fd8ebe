"""The pairs of records that are worth considering, found by blocks that split until they are small."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import bare_kernel, in_threads
from grouplink.family.batch import Batch, Register
from grouplink.family.calendar import UNDATED
from grouplink.family.levels import (
    BLANKS,
    CLOSE,
    OTHER,
    SIMILAR,
    STRAY_CLOSE,
    STRAY_SLIP,
    Vocabulary,
    levels_of,
)
from grouplink.family.parameters import SECOND, Parameters
from grouplink.family.relatives import personal, shared_by_relatives
from grouplink.family.score import Weights, evidence, timing, weigh
from grouplink.partitions import in_order_of, pack, unpack

_ALL_PAIRS = 1000  # a part of up to this many records is one block
_BLOCK, _WINDOW, _DEPTH, _KEYS = 10, 2, 4, 10
_LEAST_ODDS = 3e-3
_MOST_IMPERSONAL = 0.2
_RELATED_DAYS = 4400
_CHUNK = 2048
_UNKNOWN = OTHER + 1


class Neighbours(NamedTuple):
    later: np.ndarray
    earlier: np.ndarray
    odds: np.ndarray  # that the later record directly follows the earlier one
    related: np.ndarray  # [record, kind of relative]: the best odds that it opens a related family


def neighbours(batch: Batch, parameters: Parameters) -> Neighbours:
    entries, reach = _blocks(_keys(batch), batch.part)
    size, names = len(batch.part), list(batch.spans)
    places = in_order_of(entries).astype(np.int32)
    starts = np.append(0, np.cumsum(np.bincount(entries, minlength=size)))
    shared, telling = shared_by_relatives(names), personal(names)
    related = np.zeros((size, len(shared)))
    weights = weigh(parameters, batch, related)
    step = min(_CHUNK, size // 8 + 1)

    def search(first: int) -> tuple[np.ndarray, ...]:
        end = min(first + step, size)
        room = int(reach[places[starts[first] : starts[end]]].sum())
        found = [np.empty(room, kind) for kind in (np.int32, np.int32, float, bool)]
        scratch = (np.zeros(end, np.int32), np.empty(len(names)))
        count = _search(
            batch.register,
            batch.words,
            weights,
            first,
            end,
            starts,
            places,
            entries,
            reach,
            shared,
            telling,
            related,
            *scratch,
            *found,
        )
        return tuple(array[:count].copy() for array in found)

    chunks = in_threads(search, range(0, size, step))
    later, earlier, odds, impersonal = map(np.concatenate, zip(*chunks, strict=True))
    # A few likely pairs that differ in name and birth date are errors. Many are housemates or neighbours.
    kept = ~impersonal | (np.sum(impersonal[odds > 1]) < _MOST_IMPERSONAL * np.sum(odds > 1))
    return Neighbours(later[kept], earlier[kept], odds[kept], related)


def _keys(batch: Batch) -> list[np.ndarray]:
    """For the most telling attributes, each record's value with misspellings and variants put right."""
    register, count = batch.register, batch.words.uses
    information = np.log(register.rarity).sum(0) * (register.kinds != BLANKS)
    stems = np.append(np.arange(len(count)), -1)
    chosen = [
        attribute
        for attribute in np.argsort(-information, kind="stable")[:_KEYS]
        if information[attribute] > 0
    ]
    for attribute in chosen:
        values = np.array(list(batch.spans.values())[attribute])
        backwards = values[
            np.argsort(np.array([batch.values[k][:-13:-1] for k in values.tolist()]), kind="stable")
        ]
        x = np.concatenate([order[step:] for order in (values, backwards) for step in (1, 2, 3)])
        y = np.concatenate([order[:-step] for order in (values, backwards) for step in (1, 2, 3)])
        near = np.isin(levels_of(batch.words, register.kinds[attribute], x, y)[0], (STRAY_SLIP, STRAY_CLOSE))
        stems = _point(stems, count, x[near], y[near])
    x = np.repeat(np.arange(len(count)), np.diff(batch.words.variant_starts))
    likely = batch.words.variant_chance > 0.3
    stems = _point(stems, count, x[likely], batch.words.variants[likely])
    return [stems[stems][register.codes[:, attribute]] for attribute in chosen]


def _point(stems: np.ndarray, count: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Point each value at the commonest that it is paired with, if that is commoner."""
    best = pack(count[stems[:-1]], stems[:-1])
    np.maximum.at(best, x, pack(count[y], y))
    np.maximum.at(best, y, pack(count[x], x))
    return np.append(unpack(best)[1], -1)


def _blocks(keys: list[np.ndarray], part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All blocks end to end, and for each entry how many of those before it to compare it with.

    A small block compares all its pairs. A large one compares neighbours, and is split by each further key.
    """
    entries, reaches = [], []
    record_bits = np.uint64(len(part).bit_length())

    def split(records: np.ndarray, block: np.ndarray, first_key: int, depth: int) -> None:
        opens = np.append(np.flatnonzero(np.diff(block, prepend=~block[:1])), len(block))
        sizes = np.diff(opens)
        size, place = np.repeat(sizes, sizes), np.arange(len(block)) - np.repeat(opens[:-1], sizes)
        large = size > (max(_BLOCK, 100_000 // len(part)) if depth else _ALL_PAIRS)
        entries.append(records[size > 1].astype(np.int32))
        reaches.append(np.where(large, np.minimum(place, _WINDOW), place)[size > 1].astype(np.int16))
        records, block = records[large], block[large]
        for k in range(first_key, len(keys) if depth < _DEPTH and len(records) else 0):
            key = keys[k][records]
            hashed = pd.util.hash_array(block << record_bits ^ key.astype(np.uint64))
            packed = np.sort((hashed << record_bits | records.astype(np.uint64))[key >= 0])
            split((packed & (2**record_bits - 1)).astype(np.int64), packed >> record_bits, k + 1, depth + 1)

    split(np.arange(len(part)), part.astype(np.uint64), 0, 0)
    return np.concatenate(entries), np.concatenate(reaches)


@bare_kernel
def _search(
    register: Register,
    words: Vocabulary,
    weights: Weights,
    first: int,
    end: int,
    starts: np.ndarray,
    places: np.ndarray,
    entries: np.ndarray,
    reach: np.ndarray,
    shared: np.ndarray,
    telling: np.ndarray,
    related: np.ndarray,
    last_met: np.ndarray,
    ratios: np.ndarray,
    later: np.ndarray,
    earlier: np.ndarray,
    odds: np.ndarray,
    impersonal: np.ndarray,
) -> int:
    count = 0
    for i in range(first, end):
        for k in range(starts[i], starts[i + 1]):
            for place in range(places[k] - reach[places[k]], places[k]):
                j = entries[place]
                if last_met[j] == i:
                    continue
                last_met[j], likeness, nearest, personally = i, 1.0, OTHER, _UNKNOWN
                for attribute in range(len(ratios)):
                    level, lift = evidence(register, words, attribute, i, j)
                    ratios[attribute] = lift * weights.ratio[attribute, SECOND, level] if lift else 1.0
                    likeness *= ratios[attribute]
                    nearest = min(nearest, level if register.kinds[attribute] != BLANKS else OTHER)
                    personally = min(personally, level if telling[attribute] and lift else _UNKNOWN)
                follows = nearby = timing(register, weights, i, j, 1)
                if register.day[i] != UNDATED:
                    soon = register.day[i] - register.day[j] < _RELATED_DAYS
                    nearby = soon / _RELATED_DAYS / register.crowd[i]
                if nearest <= SIMILAR and likeness * max(follows, nearby) > _LEAST_ODDS:
                    later[count], earlier[count], odds[count] = i, j, likeness * follows
                    impersonal[count], count = CLOSE < personally < _UNKNOWN, count + 1
                for kind in range(len(shared) if nearby else 0):
                    likeness = nearby
                    for attribute in range(len(ratios)):
                        likeness *= ratios[attribute] if shared[kind, attribute] else 1.0
                    related[i, kind] = max(related[i, kind], likeness * (likeness != nearby))
    return count
