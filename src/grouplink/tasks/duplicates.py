"""Records of one person or thing."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from grouplink.errors import InputError, Option
from grouplink.model.batch import Batch
from grouplink.model.levels import VARIANT
from grouplink.model.saved import BLANKS_NAME
from grouplink.model.task import (
    BIRTH,
    FORENAME,
    KIN,
    NAME,
    PAPERWORK,
    PLACE,
    SEX,
    SURNAME,
    WORD,
    Relative,
    Task,
)
from grouplink.tasks.readings import TWO_READINGS, dissent, steadily_differs

# What each kind of relative has of their own, and the prior share of entities that are one. They may share
# anything else.
_RELATIVES = {
    "housemate": ((FORENAME, NAME, BIRTH, SEX), 0.02),
    "neighbour": ((FORENAME, NAME, SURNAME, WORD, KIN, BIRTH, SEX), 0.02),
    "contemporary": (
        (FORENAME, NAME, SURNAME, WORD, KIN, SEX),
        0.005,
    ),  # as on one page of a register
    "twin": ((FORENAME, NAME, SEX, PAPERWORK), 0.002),
    "namesake": ((BIRTH,), 0.002),
    "inmate": ((SURNAME, BIRTH), 0.002),
    "branch": ((PLACE,), 0.01),
}
# These differ in one column alone, as a duplicate with one wrong value does, so only nature bounds them.
_AT_MOST = {"twin": 0.004, "namesake": 0.01}


@dataclass(frozen=True)
class Duplicates(Task):
    name: ClassVar = "duplicates"
    noun: ClassVar = "set of duplicates"
    nouns: ClassVar = "sets of duplicates"

    def relatives(self, attributes: list[str]) -> dict[str, Relative]:
        meaning = {name: self.meaning(name) for name in attributes}
        kinds = {
            kind: ({name for name in attributes if meaning[name] in own}, rate)
            for kind, (own, rate) in _RELATIVES.items()
        }
        if (
            KIN not in meaning.values()
        ):  # Outside a register they are rare, and hard to tell from two wrong names.
            del kinds["contemporary"]
        housemate, rate = kinds["housemate"]
        for name in attributes:
            if meaning[name] == WORD and housemate:  # Any such column could be the forename.
                kinds[f"housemate with another {name}"] = (housemate | {name}, rate)
        found: dict[str, Relative] = {}
        for kind, (own, rate) in kinds.items():
            shares = [name for name in attributes if name not in own]
            differs = any(meaning[name] not in (SEX, PAPERWORK) for name in own)
            if (
                differs
                and shares != [BLANKS_NAME]
                and shares not in [known.shares for known in found.values()]
            ):
                found[kind] = Relative(shares, rate, _AT_MOST.get(kind, 1.0))
        return found

    def ceiling(self, batch: Batch, labels: np.ndarray) -> np.ndarray:
        """Another forename could be a twin's, another birth date a parent's, another number another size."""
        meanings = {*self.meanings.values()}
        person = FORENAME in meanings or BIRTH in meanings
        doubted = np.zeros(len(labels), bool)
        for attribute, name in enumerate(batch.spans):
            meaning = self.meaning(name)
            if meaning in (FORENAME, NAME, WORD, BIRTH):
                doubted |= dissent(batch, labels, attribute, by_numbers=not person)
            elif not person and meaning != PAPERWORK and name != BLANKS_NAME:
                numbers = any(map(str.isdigit, "".join(batch.values[k] for k in batch.spans[name][:20])))
                if numbers or steadily_differs(batch, labels, attribute):
                    doubted |= dissent(batch, labels, attribute, by_numbers=True)
        if FORENAME in meanings:
            doubted |= self._could_be_twins(batch, labels)
        return np.where(doubted, TWO_READINGS, 1.0)

    def _could_be_twins(self, batch: Batch, labels: np.ndarray) -> np.ndarray:
        """However alike two forenames are, another sex or another number of their own makes them suspect."""
        renamed, otherwise = np.zeros((2, len(labels)), bool)
        for attribute, name in enumerate(batch.spans):
            meaning = self.meaning(name)
            if meaning == FORENAME:
                renamed |= dissent(batch, labels, attribute, VARIANT)
            elif meaning == SEX or (meaning == PAPERWORK and not steadily_differs(batch, labels, attribute)):
                otherwise |= dissent(batch, labels, attribute, VARIANT)
        return renamed & otherwise

    def check(self, batch: Batch, labels: np.ndarray) -> None:
        """With no name or birth date to go by, the clusters could as well be households."""
        if {FORENAME, NAME, BIRTH} & {*self.meanings.values()}:
            return
        for attribute, name in enumerate(batch.spans):
            if self.meanings.get(name) == WORD and steadily_differs(batch, labels, attribute):
                raise InputError(
                    f"records that otherwise look alike nearly always differ in {name!r}, a header that was "
                    "not understood. If it tells them apart, as a forename does in a household, change the "
                    "header to 'forename' or 'name'. If it does not matter, add ",
                    Option(
                        "compare", [other for other in self.meanings if other != name], key="attribute_sets"
                    ),
                )
