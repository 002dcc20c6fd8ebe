"""What the model needs to know about the job in hand. Each job's own answers are in `grouplink.tasks`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from grouplink.model.fields import LAST_WORD, Columns
from grouplink.model.parameters import Bounds, Parameters, prior
from grouplink.records.temporal import TemporalRule
from grouplink.records.types import Column, Records

if TYPE_CHECKING:
    from grouplink.model.batch import Batch
    from grouplink.model.linkage import Linkage

# What a column can say about who or what a record is. Any other column is a circumstance, such as an address.
FORENAME, SURNAME, NAME, BIRTH, SEX = "forename", "surname", "name", "birth", "sex"
WORD = "word"  # under a header that is not understood, values that could be names
KIN = "kin"  # the name of a parent, a spouse or a godparent
EMAIL = "email"  # Like addresses only repeat like names, so they are compared exactly.
PLACE = "place"  # where a thing is, if it is not a person: elsewhere, it is another branch
PAPERWORK = "paperwork"  # a header such as "page" or "clerk"
IDENTIFYING = (FORENAME, SURNAME, NAME, BIRTH)


class Relative(NamedTuple):
    """A reason for two clusters to resemble each other, for which they must not be merged."""

    shares: list[str]  # attributes
    rate: float  # the prior share of clusters that are such a relative of an earlier one
    most: float = 1.0  # the highest share that may be learnt


class Flag(NamedTuple):
    label: str
    meaning: str


@dataclass(frozen=True)
class Task:
    meanings: dict[str, str]  # the columns to compare, each with what it says about identity, or ""
    within: str | None = None
    spaced: bool = False  # whether dates space a cluster's records, as they do births
    placeholders: dict[str, list[str]] = field(default_factory=dict, kw_only=True)  # values taken as blank

    name: ClassVar[str]
    noun: ClassVar[str]  # for one cluster, and for several
    nouns: ClassVar[str]
    FLAGS: ClassVar[dict[str, Flag]] = {}

    def meaning(self, attribute: str) -> str:
        """Of a column, or of a part that the model has split off."""
        whole = self.meanings.get(attribute.removesuffix(LAST_WORD), "")
        return SURNAME if whole == NAME and attribute.endswith(LAST_WORD) else whole

    def identifying(self, attributes: list[str]) -> np.ndarray:
        """Which attributes a cluster's records must nearly always share: they say what a cluster is."""
        return np.array([self.meaning(name) in IDENTIFYING for name in attributes], bool)

    def bounds(self, attributes: list[str]) -> Bounds:
        """If more names or birth dates were unlike, the clusters would be households or towns.

        The bound is strictest where one such column must tell relatives apart alone.
        """
        meanings = set(map(self.meaning, attributes))
        alone = not self.spaced and not (BIRTH in meanings and meanings & {FORENAME, NAME})
        limits = {SURNAME: 0.15, KIN: 0.15} | dict.fromkeys((FORENAME, NAME, BIRTH), 0.02 if alone else 0.12)
        return Bounds(
            np.array([limits.get(self.meaning(name), 1.0) for name in attributes]),
            {kind: relative.most for kind, relative in self.relatives(attributes).items()},
        )

    def relatives(self, attributes: list[str]) -> dict[str, Relative]:
        return {}

    def prior(self, attributes: list[str]) -> Parameters:
        rates = {name: relative.rate for name, relative in self.relatives(attributes).items()}
        return prior(self.identifying(attributes), rates)

    def splits(self, column: Column) -> bool:
        """Whether to compare the last word apart, in a column that could hold whole names."""
        return True

    def lone(self, columns: Columns) -> np.ndarray | bool:
        """The records whose clusters tend to stay small, and so have a prior of their own."""
        return False

    def rule(self, records: Records) -> TemporalRule | None:
        """Which records' dates allow them in one cluster."""
        return None

    def ceiling(self, batch: "Batch", labels: np.ndarray) -> np.ndarray | float:
        """The most confidence that each record may have, where the evidence has a second reading."""
        return 1.0

    def check(self, batch: "Batch", labels: np.ndarray) -> None:
        """Raise an InputError if the clusters that learning found may be something else than was meant."""

    def flags(self, linkage: "Linkage") -> dict[str, np.ndarray]:
        """For each of FLAGS, the records that it marks."""
        return {}
