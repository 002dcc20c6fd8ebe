"""The pairs of records that are worth weighing, across the files and inside each, and how they compare."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import bare_kernel, in_threads, inline_kernel
from grouplink.model.batch import Batch, Register
from grouplink.model.blocks import Blocks, blocks_of, stems
from grouplink.model.levels import ALIKE, CLOSE, LEVELS, OTHER, SIMILAR, SLIP, compare
from grouplink.model.saved import Model
from grouplink.model.score import counted_once
from grouplink.model.vocabulary import EXACT, TEXT, YEAR, Vocabulary
from grouplink.partitions import in_order_of, starts_of
from grouplink.tasks.several.words import Words, by_words, word_blocks

BLANK = len(LEVELS)  # the level at which either value is missing
_COMPARISONS = 1_500_000  # for each key, which sets the size of the largest block
_BLOCK_SIZES = (6, 300)
_MANY_RECORDS, _FEW_ATTRIBUTES = 200_000, 4  # Loose keys are worth their cost below either.
_MOST_KEYS, _MOST_LOOSE_KEYS, _YEARS_IN_KEY = 10, 6, 4
_UNEQUAL = 0.7  # a generous ratio for values that differ, and may be near
_WINDOW_FROM = 4  # keys. Records come in no telling order, so neighbours in a wider block are strangers.
_CHUNK = 4096
Extras = tuple[np.ndarray, Words]  # the attribute that each is swapped with, or -1; and the texts' words


class Pairs(NamedTuple):
    """Positions in a batch. `left` is from the earlier source, if they differ."""

    left: np.ndarray
    right: np.ndarray
    pattern: np.ndarray  # a row of the table of levels
    lift: np.ndarray  # the log of what the values' rarity adds to the levels' weight

    def take(self, chosen: np.ndarray) -> "Pairs":
        return Pairs._make(field[chosen] for field in self)


class Comparer(NamedTuple):
    """Finds and compares pairs of a batch's records."""

    batch: Batch
    ratio: np.ndarray  # m / u by [attribute, level]
    model: Model
    words: Words

    def candidates(self, least: float, thorough: bool) -> tuple[np.ndarray, np.ndarray]:
        """The pairs in a block whose likelihood ratio is above `least`."""
        batch, ratio, size = self.batch, self.ratio, len(self.batch.part)
        largest = int(np.clip(_COMPARISONS / (1 if thorough else 3) / size, *_BLOCK_SIZES))
        keys = [_keys(batch)[: _MOST_KEYS if thorough else _MOST_LOOSE_KEYS]]
        if (
            thorough
            and TEXT in batch.register.kinds
            and (size < _MANY_RECORDS or len(ratio) <= _FEW_ATTRIBUTES)
        ):
            keys += [_loose_keys(batch, _beginnings, 0), _loose_keys(batch, _ends, _YEARS_IN_KEY // 2)]
        passes = in_threads(
            lambda own: blocks_of(own, batch.part, largest, min(len(own), _WINDOW_FROM)), keys
        )
        blocks = passes[0]
        if len(passes) > 1:
            blocks = _together(
                [*(own[:2] for own in passes), word_blocks(self.words, batch, largest // 4)], size
            )

        # Where near values are few, or pairs are very many, equal values alone show which deserve a look.
        is_brisk = len(ratio) > _FEW_ATTRIBUTES and (len(keys) == 1)
        unequal = (
            np.where(batch.register.kinds[:-1] == EXACT, ratio[:, OTHER], _UNEQUAL)
            if is_brisk
            else np.ones(0)
        )

        step = max(_CHUNK, size // 32)

        def search(first: int) -> np.ndarray:
            end = min(first + step, size)
            room = blocks.reach[blocks.places[blocks.starts[first] : blocks.starts[end]]].sum()
            found, last_met = np.empty((min(room, step * end), 2), np.int32), np.zeros(end, np.int32)
            count = _search(
                batch.register,
                batch.words,
                self._extras(),
                ratio,
                unequal,
                least,
                blocks,
                (first, end),
                last_met,
                found,
            )
            return found[:count].copy()

        left, right = np.concatenate(in_threads(search, range(0, size, step))).T
        return left, right

    def _extras(self) -> tuple[np.ndarray, Words]:
        names, swapped = [*self.batch.spans], np.full(len(self.ratio), -1)
        for pair in self.model.swaps:
            places = [names.index(name) for name in pair]
            swapped[places] = places[::-1]
        return swapped, self.words

    def by_attribute(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By [pair, attribute], the level and the factor for rarity; and a number for each pair's levels."""
        names, shape = [*self.batch.spans], (len(left), len(self.ratio))
        parents = np.zeros(len(names), np.int64)
        for child, parent, _ in self.model.dependence:
            parents[names.index(child)] |= 1 << names.index(parent)
        found = np.empty(shape, np.uint8), np.empty(shape, np.float32), np.empty(len(left), np.int64)
        _compare(
            self.batch.register, self.batch.words, self._extras(), self.ratio, parents, left, right, *found
        )
        return found

    def pairs(self, left: np.ndarray, right: np.ndarray) -> tuple[Pairs, np.ndarray]:
        """The pairs, and the table of their distinct levels by [pattern, attribute]."""

        def chunk(first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            levels, lifts, hashes = self.by_attribute(
                *(end[first : first + 16 * _CHUNK] for end in (left, right))
            )
            return levels, np.log(lifts) @ np.ones(len(self.ratio), np.float32), hashes

        chunks = in_threads(chunk, range(0, len(left) + 1, 16 * _CHUNK))
        levels, lift, hashes = map(np.concatenate, zip(*chunks, strict=True))
        pattern, distinct = pd.factorize(hashes)
        example = np.empty(len(distinct), np.int64)
        example[pattern] = np.arange(len(pattern))
        return Pairs(left, right, pattern.astype(np.int32), lift), levels[example]


def _together(passes: list[tuple[np.ndarray, np.ndarray]], size: int) -> Blocks:
    members, reach = map(np.concatenate, zip(*passes, strict=True))
    starts = starts_of(np.bincount(members, minlength=size))
    return Blocks(members, reach, starts, in_order_of(members).astype(np.int32))


def _telling(batch: Batch) -> np.ndarray:
    information = np.log(batch.register.rarity[:: len(batch.part) // 50_000 + 1, :-1]).sum(0)
    return np.argsort(-information, kind="stable")[: np.count_nonzero(information > 0)]


def _keys(batch: Batch) -> list[np.ndarray]:
    """Values with their slips put right, unless they are mostly unique, as telephone numbers are."""
    register, spans, chosen = batch.register, [*batch.spans.values()], _telling(batch)[:_MOST_KEYS]
    mended = [k for k in chosen if len(spans[k]) < _MANY_RECORDS]
    stem = stems(batch.words, batch.values, [spans[k] for k in mended], register.kinds[mended]).astype(
        np.int32
    )
    return [stem[register.codes[:, k]] for k in chosen]


def _loose_keys(batch: Batch, parts: Callable[[list[str]], list[str]], offset: int) -> list[np.ndarray]:
    """Keys that survive an error in every attribute: a part of each text, and a band of years."""
    register, spans = batch.register, list(batch.spans.values())[:-1]
    keys = []
    for k in _telling(batch)[:_MOST_LOOSE_KEYS]:
        span, key = spans[k], np.arange(len(spans[k]))
        if register.kinds[k] == TEXT:
            key = pd.factorize(np.array(parts(batch.values[span.start : span.stop]), object))[0]
        elif register.kinds[k] == YEAR:
            key = pd.factorize((batch.words.low[span.start : span.stop] + offset) // _YEARS_IN_KEY)[0]
        codes = register.codes[:, k]
        keys.append(np.append(key, -1)[np.where(codes < 0, -1, codes - span.start)])
    return keys


def _beginnings(values: list[str]) -> list[str]:
    return [value[: 4 if value[0].isdigit() or " " in value else 2] for value in values]


def _ends(values: list[str]) -> list[str]:
    return [value[0] + value[-4 if value.isdigit() or " " in value else -1 :] for value in values]


@inline_kernel
def _evidence(
    register: Register, words: Vocabulary, extras: Extras, attribute: int, i: int, j: int
) -> tuple[int, float]:
    """A value may also be met in the column that its own is sometimes swapped with."""
    swapped, texts = extras
    level, rarity = by_words(register, words, texts, attribute, i, j)
    other = swapped[attribute]
    if level >= ALIKE and other >= 0:
        x, y = register.codes[i, attribute], register.codes[j, other]
        if min(x, y) >= 0 and compare(words, TEXT, x, y)[0] <= SLIP:
            return SLIP, min(register.rarity[i, attribute], register.rarity[j, other])
    return level, rarity


@inline_kernel
def _at_a_glance(register: Register, unequal: np.ndarray, i: int, j: int) -> float:
    likeness = 1.0
    for attribute in range(len(unequal)):
        x, y = register.codes[i, attribute], register.codes[j, attribute]
        likeness *= 1.0 if min(x, y) < 0 else register.rarity[i, attribute] if x == y else unequal[attribute]
    return likeness


@bare_kernel
def _search(
    register: Register,
    words: Vocabulary,
    extras: Extras,
    ratio: np.ndarray,
    unequal: np.ndarray,
    least: float,
    blocks: Blocks,
    records: tuple[int, int],
    last_met: np.ndarray,
    found: np.ndarray,
) -> int:
    count = 0
    for i in range(*records):
        for k in range(blocks.starts[i], blocks.starts[i + 1]):
            for place in range(blocks.places[k] - blocks.reach[blocks.places[k]], blocks.places[k]):
                j = blocks.members[place]
                if last_met[j] == i:
                    continue
                last_met[j], likeness, nearest = i, 1.0, OTHER
                if len(unequal) and _at_a_glance(register, unequal, i, j) < least:
                    continue
                for attribute in range(len(ratio)):
                    level, rarity = _evidence(register, words, extras, attribute, i, j)
                    if rarity:
                        likeness *= rarity * ratio[attribute, level]
                        nearest = min(nearest, level)
                if likeness > least and nearest <= SIMILAR:
                    found[count, 0], found[count, 1], count = i, j, count + 1
    return count


@bare_kernel
def _compare(
    register: Register,
    words: Vocabulary,
    extras: Extras,
    ratio: np.ndarray,
    parents: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    levels: np.ndarray,
    lifts: np.ndarray,
    hashes: np.ndarray,
) -> None:
    for pair in range(len(left)):
        later, earlier = max(left[pair], right[pair]), min(left[pair], right[pair])
        hashed, agreeing = 0, 0
        for attribute in range(len(ratio)):
            level, rarity = _evidence(register, words, extras, attribute, later, earlier)
            levels[pair, attribute], lifts[pair, attribute] = (level, rarity) if rarity else (BLANK, 1.0)
            agreeing |= (levels[pair, attribute] <= CLOSE) << attribute
            hashed = hashed * (BLANK + 1) + levels[pair, attribute]
        for attribute in range(len(ratio)):
            # After a move, a surname that goes with the address is evidence of its own again.
            if parents[attribute] & agreeing and levels[pair, attribute] != BLANK:
                usual = ratio[attribute, levels[pair, attribute]]
                lifts[pair, attribute] = (
                    counted_once(register, later, attribute, lifts[pair, attribute] * usual) / usual
                )
        hashes[pair] = hashed
