"""The pairs of an earlier and a later profile that could be one person or couple, and how they agree."""

from typing import NamedTuple

import numpy as np

from grouplink.compiled import bare_kernel, in_threads, inline_kernel
from grouplink.model.levels import CLOSE, OTHER, compare
from grouplink.model.vocabulary import Vocabulary
from grouplink.partitions import in_order_of
from grouplink.tasks.persons.mentions import EITHER
from grouplink.tasks.persons.names import KINDS, Names
from grouplink.tasks.persons.profiles import ATTRIBUTE_OF_SLOT, VALUES, Profiles

ABSENT = OTHER + 1  # the level of a slot that one of the two leaves empty
_LARGEST_BLOCK = 400  # So many namesakes can be told apart only by something that another key finds.
_LEAST_ODDS = 2e-3
_CHUNK = 100_000


class Side(NamedTuple):
    """The earlier or the later ends of possible links."""

    nodes: np.ndarray  # the profiles that take part
    profiles: Profiles
    part: np.ndarray  # this and the rest are by profile
    sex: np.ndarray
    kind: np.ndarray
    time: np.ndarray
    born: np.ndarray  # NaN unless it was stated


class Candidates(NamedTuple):
    earlier: np.ndarray
    later: np.ndarray
    levels: np.ndarray  # [pair, slot]
    lifts: np.ndarray  # [pair, slot]: the rarity of what agrees
    crowded: np.ndarray  # by later profile: it has too many namesakes for all to be listed


def candidates(
    names: Names,
    earlier: Side,
    later: Side,
    keys: list[tuple[int, ...]],
    ratio: np.ndarray,
    window: np.ndarray,
) -> Candidates:
    """Pairs that agree in all the slots of a key, and that are not hopeless by `ratio` [slot, level]: m / u.

    `window` is [earlier kind, later kind]: the least and the most years between them.
    """
    blocks: list[np.ndarray] = []
    seekers, begins, ends, crowded = [], [], [], np.zeros(len(later.part), bool)
    for key in keys:
        (held, holders), (sought, seeker) = _entries(names, earlier, key), _entries(names, later, key)
        order, offset = np.argsort(held), sum(map(len, blocks))
        begin, end = (np.searchsorted(held[order], sought, side) for side in ("left", "right"))
        small = end - begin <= _LARGEST_BLOCK
        crowded[seeker[~small]] |= key == keys[0]
        small &= end > begin
        blocks.append(holders[order])
        seekers.append(seeker[small])
        begins.append(begin[small] + offset)
        ends.append(end[small] + offset)
    order = in_order_of(np.concatenate(seekers))
    seeker, begin, end = (np.concatenate(pieces)[order] for pieces in (seekers, begins, ends))
    entries, work = np.concatenate(blocks), np.cumsum(end - begin)
    # A chunk holds all the blocks of its seekers.
    cuts = np.searchsorted(seeker, seeker[np.searchsorted(work, np.arange(_CHUNK, work[-1:].sum(), _CHUNK))])
    rivals = np.bincount(earlier.part[earlier.nodes], minlength=later.part.max(initial=0) + 1)
    least = _LEAST_ODDS * rivals[later.part] / 10

    def search(chunk: np.ndarray) -> list[np.ndarray]:
        room = int((end[chunk] - begin[chunk]).sum())
        found = [np.empty(room, np.int64), np.empty(room, np.int64)]
        found += [np.empty((room, len(ratio)), kind) for kind in (np.int8, np.float32)]
        wanted = (seeker[chunk], begin[chunk], end[chunk], entries, np.full(len(earlier.part), -1))
        count = _search(names.words, earlier, later, ratio, window, least, *wanted, *found)
        order = np.argsort(found[1][:count] * len(earlier.part) + found[0][:count])
        return [array[order] for array in found]

    chunks = in_threads(search, np.split(np.arange(len(seeker)), cuts))
    return Candidates(*map(np.concatenate, zip(*chunks, strict=True)), crowded)  # type: ignore[call-arg]


def _entries(names: Names, side: Side, key: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """A hash for each choice of one value from each slot of the key, and whose it is."""
    nodes, hashes = side.nodes, side.part[side.nodes].astype(np.int64)
    for slot in key:
        codes = side.profiles.codes[nodes, slot]
        entry, value = np.nonzero(codes >= 0)
        nodes, hashes = nodes[entry], hashes[entry] * 1_000_003 + names.stems[codes[entry, value]]
    return hashes, nodes


_KIND_OF_SLOT = KINDS[ATTRIBUTE_OF_SLOT]
_AGES_APART = 15


@bare_kernel
def _search(
    words: Vocabulary,
    earlier: Side,
    later: Side,
    ratio: np.ndarray,
    window: np.ndarray,
    least: np.ndarray,
    seeker: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
    entries: np.ndarray,
    last_met: np.ndarray,
    out_earlier: np.ndarray,
    out_later: np.ndarray,
    levels: np.ndarray,
    lifts: np.ndarray,
) -> int:
    count = 0
    for block in range(len(seeker)):
        j = seeker[block]
        for place in range(begin[block], end[block]):
            i = entries[place]
            if last_met[i] == j or i == j:
                continue
            last_met[i], gap = j, later.time[j] - earlier.time[i]
            if (
                gap < window[earlier.kind[i], later.kind[j], 0]
                or gap > window[earlier.kind[i], later.kind[j], 1]
            ):
                continue
            if earlier.sex[i] != later.sex[j] and max(earlier.sex[i], later.sex[j]) != EITHER:
                continue
            likeness = 1e-3 if abs(earlier.born[i] - later.born[j]) > _AGES_APART else 1.0
            for slot in range(len(ratio)):
                level, lift = _agreement(words, earlier.profiles, i, later.profiles, j, slot, ratio)
                levels[count, slot], lifts[count, slot] = level, lift
                likeness *= lift * ratio[slot, level]
            if likeness > least[j] and earlier.part[i] == later.part[j]:
                out_earlier[count], out_later[count], count = i, j, count + 1
    return count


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
                lift *= a.share[i, slot, x] * b.share[j, slot, y]
            if lift * ratio[slot, level] > best:
                best_level, best_lift, best = level, lift, lift * ratio[slot, level]
    return best_level, best_lift
