"""What is known of someone from several mentions: a few values for each name, and how much each counts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import bare_kernel
from grouplink.partitions import pack
from grouplink.tasks.persons.names import ATTRIBUTES, FIRST, LAST, Names

# A profile has a slot for each of one's own attributes, and then for the names of relatives.
SLOTS = (*ATTRIBUTES, *(f"{who}_{name}" for who in ("father", "mother", "spouse") for name in ATTRIBUTES[:2]))
FATHER_FIRST, FATHER_LAST, MOTHER_FIRST, MOTHER_LAST, SPOUSE_FIRST, SPOUSE_LAST = range(len(SLOTS))[-6:]
ATTRIBUTE_OF_SLOT = np.array([*range(len(ATTRIBUTES)), *(FIRST, LAST) * 3])
VALUES = 3  # in a slot
LESSER = 0.5  # how much a value counts beside the usual one
WHOLE = 100  # Shares are in per cent and rarities are whole numbers, which halves the memory.


class Profiles(NamedTuple):
    """Each field is [profile, slot, value]. A slot's values come before its vacancies, whose code is -1."""

    codes: np.ndarray
    rarity: np.ndarray
    share: np.ndarray

    def copy(self) -> "Profiles":
        return Profiles(*(field.copy() for field in self))

    def absorb(
        self,
        slot: int,
        source: "Profiles",
        rows: np.ndarray,
        its_slot: int,
        share: float = 1,
        beside: float = LESSER,
    ) -> None:
        """Add to each profile the values in a row of `source` (or NOBODY), at `beside` if it has some."""
        own = np.flatnonzero(rows >= 0)
        _absorb(self, own, slot, source, rows[own].astype(np.int64), its_slot, float(share), float(beside))


def empty_profiles(count: int, slots: int = len(SLOTS), values: int = VALUES) -> Profiles:
    shape = (count, slots, values)
    return Profiles(np.full(shape, -1, np.int32), np.zeros(shape, np.uint16), np.zeros(shape, np.uint8))


def own_profiles(names: Names, holder: np.ndarray) -> Profiles:
    """A row for each mention, with the values of all those whose `holder` it is, the most used first."""
    profiles, each = (empty_profiles(len(holder), len(ATTRIBUTES), values) for values in (VALUES, 1))
    each.codes[..., 0], each.rarity[..., 0], each.share[:] = (
        names.codes,
        names.rarity.clip(1, 2**16 - 1).round(),
        WHOLE,
    )
    several = np.bincount(holder)[holder] > 1
    alone, several = np.flatnonzero(~several), np.flatnonzero(several)
    for attribute, column in enumerate(names.codes.T):
        present = several[column[several] >= 0]
        held = pd.factorize(pack(holder[present], column[present]))[0]
        standing = np.empty(held.max(initial=-1) + 1, np.int64)
        standing[held] = present
        # Of values that are used equally often, the commoner in the books is the better spelt.
        rank = np.bincount(held).clip(max=2**10) * 2**20 + names.words.uses[column[standing]].clip(
            max=2**20 - 1
        )
        chosen = np.append(alone, standing[np.argsort(pack(holder[standing], 2**31 - rank), kind="stable")])
        _absorb(profiles, holder[chosen], attribute, each, chosen, attribute, 1.0, LESSER)
    return profiles


@bare_kernel
def _absorb(
    target: Profiles,
    rows: np.ndarray,
    slot: int,
    source: Profiles,
    its_rows: np.ndarray,
    its_slot: int,
    share: float,
    beside: float,
) -> None:
    for k in range(len(rows)):
        row, other = rows[k], its_rows[k]
        scale = beside * share if target.codes[row, slot, 0] >= 0 else share
        for value in range(source.codes.shape[2]):
            code, place = source.codes[other, its_slot, value], 0
            if code < 0:
                break
            while place < VALUES and 0 <= target.codes[row, slot, place] != code:
                place += 1
            if place < VALUES:
                counts = max(target.share[row, slot, place], scale * source.share[other, its_slot, value], 1)
                target.codes[row, slot, place], target.share[row, slot, place] = code, counts
                target.rarity[row, slot, place] = source.rarity[other, its_slot, value]
