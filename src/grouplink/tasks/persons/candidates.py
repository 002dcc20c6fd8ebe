"""The pairs of an earlier and a later profile that could be one person or couple, and how they agree."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import bare_kernel, in_threads, inline_kernel
from grouplink.model.levels import CLOSE, OTHER, compare
from grouplink.model.vocabulary import Vocabulary
from grouplink.partitions import in_order_of
from grouplink.tasks.persons.mentions import FEMALE, MALE
from grouplink.tasks.persons.names import ADDRESS, FIRST, KINDS, LAST, Names
from grouplink.tasks.persons.profiles import (
    ATTRIBUTE_OF_SLOT,
    FATHER_FIRST,
    SLOTS,
    VALUES,
    WHOLE,
    Profiles,
)

ABSENT = OTHER + 1  # the level of a slot that one of the two leaves empty
_LARGEST_BLOCK = 300  # So many namesakes can be told apart only by something that another key finds.
_LEAST_ODDS = 5e-3
_CHUNK = 500_000
_KIND_OF_SLOT = KINDS[ATTRIBUTE_OF_SLOT]
# A glance counts the names that agree and differ. A surname and an address may rightly differ.
_GLANCED, _CHANGEABLE = [LAST, ADDRESS, FIRST, *range(FATHER_FIRST, len(SLOTS))], 2
_SEX, _KIND, _TIME, _BORN = range(len(_GLANCED), len(_GLANCED) + 4)
_AGES_APART = 15  # years, which count as two names that differ


class Side(NamedTuple):
    """The earlier or the later ends of possible links."""

    nodes: np.ndarray  # the profiles that take part
    profiles: Profiles
    part: np.ndarray  # this and the rest are by profile
    sex: np.ndarray
    kind: np.ndarray
    time: np.ndarray
    born: np.ndarray  # NaN unless it was stated


class Pairs(NamedTuple):
    earlier: np.ndarray
    later: np.ndarray
    crowded: np.ndarray  # by later profile: it has too many namesakes for all to be listed


class Evidence(NamedTuple):
    levels: np.ndarray  # [slot, pair]
    lifts: np.ndarray  # [slot, pair]: the rarity of what agrees


def pairs_by_keys(
    names: Names,
    earlier: Side,
    later: Side,
    keys: list[tuple[int, ...]],
    window: np.ndarray,
    allowed: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> Pairs:
    """Pairs that agree in all the slots of a key, and that a glance does not rule out.

    `window` is [earlier kind, later kind]: the least and the most years between them.
    """

    def block(key: tuple[int, ...]) -> tuple[np.ndarray, ...]:
        (held, holders), (sought, seekers) = _entries(names, earlier, key), _entries(names, later, key)
        number, distinct = pd.factorize(np.append(held, sought))
        held, sought = number[: len(held)], number[len(held) :]
        sizes = np.bincount(held, minlength=len(distinct))
        return (
            holders[in_order_of(held)],
            seekers,
            np.cumsum(sizes, dtype=np.int32)[sought],
            sizes.astype(np.int32)[sought],
        )

    holders, seekers, ends, sizes = zip(*in_threads(block, keys), strict=True)
    crowded = np.zeros(len(later.part), bool)
    crowded[seekers[0][sizes[0] > _LARGEST_BLOCK]] = True
    offsets = np.cumsum([0, *map(len, holders)]).tolist()
    end = np.concatenate([own + offset for own, offset in zip(ends, offsets, strict=False)])
    entries, seeker, size = map(np.concatenate, (holders, seekers, sizes))
    order = np.flatnonzero((size > 0) & (size <= _LARGEST_BLOCK))
    order = order[in_order_of(seeker[order])]
    seeker, end, size, work = seeker[order], end[order], size[order], np.cumsum(size[order])
    # A chunk holds all the blocks of its seekers.
    cuts = np.searchsorted(seeker, seeker[np.searchsorted(work, np.arange(_CHUNK, work[-1:].sum(), _CHUNK))])
    glances = _glance(names, earlier), _glance(names, later)

    def search(chunk: np.ndarray) -> np.ndarray:
        found, last_met = np.empty(size[chunk].sum(), np.int64), np.full(len(crowded), -1, np.int32)
        count = _search(*glances, window, seeker[chunk], end[chunk], size[chunk], entries, last_met, found)
        j, i = np.divmod(np.sort(found[:count]), len(crowded))
        kept = (earlier.part[i] == later.part[j]) & allowed(i, j)  # Hashes of two parts can collide.
        return np.array([i[kept], j[kept]], np.int32)

    i, j = np.hstack(in_threads(search, np.split(np.arange(len(seeker)), cuts)))
    return Pairs(i, j, crowded)


def _entries(names: Names, side: Side, key: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """A hash for each choice of one value from each slot of the key, and whose it is."""
    hashes, nodes = np.empty((2, len(side.nodes) * VALUES ** len(key)), np.int64)
    count = _hash(side.profiles.codes, names.stems, side.part, side.nodes, np.array(key), hashes, nodes)
    return hashes[:count].copy(), nodes[:count].astype(np.int32)


@bare_kernel
def _hash(
    codes: np.ndarray,
    stems: np.ndarray,
    part: np.ndarray,
    nodes: np.ndarray,
    key: np.ndarray,
    hashes: np.ndarray,
    owners: np.ndarray,
) -> int:
    end = 0
    for node in nodes:
        begin, count, hashes[end] = end, 1, part[node]
        for slot in key:
            values = 0
            while values < VALUES and codes[node, slot, values] >= 0:
                values += 1
            for value in range(values - 1, -1, -1):  # The first is last, since it overwrites what all read.
                for k in range(begin, begin + count):
                    hashes[k + value * count] = hashes[k] * 1_000_003 + stems[codes[node, slot, value]]
            count *= values
        for end in range(begin + 1, begin + count + 1):
            owners[end - 1] = node
    return end


def _glance(names: Names, side: Side) -> np.ndarray:
    """For each profile, one short row that is quick to fetch: the stems of its usual names, and its facts."""
    stems = np.append(names.stems[:-1], np.nan).astype(np.float32)[side.profiles.codes[:, _GLANCED, 0]]
    return np.column_stack([stems, side.sex, side.kind, side.time, side.born]).astype(np.float32, order="C")


@bare_kernel
def _search(
    earlier: np.ndarray,
    later: np.ndarray,
    window: np.ndarray,
    seeker: np.ndarray,
    end: np.ndarray,
    size: np.ndarray,
    entries: np.ndarray,
    last_met: np.ndarray,
    found: np.ndarray,
) -> int:
    count = 0
    for block in range(len(seeker)):
        j = seeker[block]
        for place in range(end[block] - size[block], end[block]):
            i, agree, differ = entries[place], 0, 0
            for name in range(_SEX):
                x, y = earlier[i, name], later[j, name]
                agree += x == y
                differ += (name >= _CHANGEABLE) & (abs(x - y) > 0)  # Neither holds for a missing name.
            differ += 2 * (abs(earlier[i, _BORN] - later[j, _BORN]) > _AGES_APART)
            gap, a, b = later[j, _TIME] - earlier[i, _TIME], int(earlier[i, _KIND]), int(later[j, _KIND])
            ruled_out = (gap < window[a, b, 0]) | (gap > window[a, b, 1]) | (last_met[i] == j) | (i == j)
            ruled_out |= (earlier[i, _SEX] + later[j, _SEX] == MALE + FEMALE) | (differ > max(agree, 2))
            found[count], last_met[i] = j * len(last_met) + i, j
            count += not ruled_out
    return count


def compared(
    names: Names, earlier: Side, later: Side, pairs: Pairs, ratio: np.ndarray
) -> tuple[Pairs, Evidence]:
    """The pairs that are not hopeless by `ratio` [slot, level], which is m / u, and how their slots agree."""
    # The more people there are to choose from, the more it takes. About a tenth are of the right sex and age.
    choice = np.bincount(earlier.part[earlier.nodes], minlength=later.part.max(initial=0) + 1) / 10

    def some(first: int) -> list[np.ndarray]:
        i, j = (own[first : first + _CHUNK // 16] for own in pairs[:2])
        levels, lifts = (np.empty((len(i), len(ratio)), kind) for kind in (np.int8, np.float32))
        likeness = np.ones(len(i))
        _compare(names.words, earlier.profiles, i, later.profiles, j, ratio, levels, lifts, likeness)
        return [own[likeness > _LEAST_ODDS * choice[later.part[j]]] for own in (i, j, levels, lifts)]

    chunks = in_threads(some, range(0, len(pairs.later) + 1, _CHUNK // 16))
    i, j, levels, lifts = map(np.concatenate, zip(*chunks, strict=True))
    return Pairs(i, j, pairs.crowded), Evidence(levels.T, lifts.T)


@bare_kernel
def _compare(
    words: Vocabulary,
    earlier: Profiles,
    i: np.ndarray,
    later: Profiles,
    j: np.ndarray,
    ratio: np.ndarray,
    levels: np.ndarray,
    lifts: np.ndarray,
    likeness: np.ndarray,
) -> None:
    for pair in range(len(i)):
        for slot in range(len(ratio)):
            level, lift = _agreement(words, earlier, i[pair], later, j[pair], slot, ratio)
            levels[pair, slot], lifts[pair, slot] = level, lift
            likeness[pair] *= lift * ratio[slot, level]


@inline_kernel
def _agreement(
    words: Vocabulary, a: Profiles, i: int, b: Profiles, j: int, slot: int, ratio: np.ndarray
) -> tuple[int, float]:
    """The level and the lift of the two values in a slot that agree best."""
    best_level, best_lift, best = ABSENT, 1.0, 0.0
    for x in range(VALUES):
        if a.codes[i, slot, x] < 0:
            break
        for y in range(VALUES):
            if b.codes[j, slot, y] < 0:
                break
            level, lift = compare(words, _KIND_OF_SLOT[slot], a.codes[i, slot, x], b.codes[j, slot, y])
            if level <= CLOSE:
                lift *= min(a.rarity[i, slot, x], b.rarity[j, slot, y])
            if level < OTHER:
                lift *= a.share[i, slot, x] / WHOLE * b.share[j, slot, y] / WHOLE
            if lift * ratio[slot, level] > best:
                best_level, best_lift, best = level, lift, lift * ratio[slot, level]
    return best_level, best_lift
