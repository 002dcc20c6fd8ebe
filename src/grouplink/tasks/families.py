"""Births into the families of their parents."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from grouplink.model.batch import Batch
from grouplink.model.constraints import breaking_rule
from grouplink.model.fields import Columns
from grouplink.model.linkage import Linkage
from grouplink.model.parameters import LONE, Parameters
from grouplink.model.task import FORENAME, SURNAME, Flag, Relative, Task
from grouplink.records.roles import NAMES, PATRONYMICS
from grouplink.records.temporal import SIBLING_GAPS, Gaps, TemporalRule, temporal_rule
from grouplink.records.types import Records
from grouplink.tasks.births import first_entries, names_any
from grouplink.tasks.readings import TWO_READINGS

DATES = ("birth_date", "baptism_date")
MOTHER, FATHER = NAMES[:2], NAMES[2:]
# What a new family may share with an earlier one, and the prior share of families that do.
_RELATIVES = {
    "father_remarries": ((*FATHER, "father_patronymic", "father_occupation", "address"), 0.015),
    "mother_remarries": ((*MOTHER, "mother_patronymic", "mother_occupation"), 0.005),
    "brothers": (("father_last", "father_patronymic", "address"), 0.01),
}
_TWO_NAMES = 0.2  # A slip is seldom made twice, so two names that both recur are likelier two people.
_FADING = (1, 0.7, 0.3, 0.1, 0.02)  # the odds of another birth, by the band of years since the first


@dataclass(frozen=True)
class Families(Task):
    gaps: Gaps = SIBLING_GAPS  # the temporal rule

    name: ClassVar = "families"
    noun: ClassVar = "family"
    nouns: ClassVar = "families"
    FLAGS: ClassVar = {
        "dates": Flag("Dates conflict", "two births break the temporal rule"),
        "mother_only": Flag(
            "Mother's name only", "no birth names a father, so the family rests on the mother's name"
        ),
        "entered_twice": Flag(
            "Entered twice", "a record repeats another's birth, so it is no further sibling"
        ),
    }

    def relatives(self, attributes: list[str]) -> dict[str, Relative]:
        """Those that share one of the compared names and not another."""
        names = set(attributes) & set(NAMES)
        return {
            kind: Relative([name for name in attributes if name in shares], rate)
            for kind, (shares, rate) in _RELATIVES.items()
            if names & set(shares) and names - set(shares)
        }

    def prior(self, attributes: list[str]) -> Parameters:
        usual = super().prior(attributes)
        if not self.spaced:
            return usual
        usual.opens[LONE], usual.growth_factors[LONE] = 0.8, 0.15
        return usual._replace(
            rank_odds=3 * usual.rank_odds,
            growth_factors=usual.growth_factors * _FADING,
            copying=np.array(0.0),
            two_names=np.array(_TWO_NAMES),
        )

    def lone(self, columns: Columns) -> np.ndarray | bool:
        """Births that name no father."""
        return bool(set(FATHER) & set(columns)) and ~names_any(columns, FATHER)

    def ceiling(self, batch: Batch, labels: np.ndarray) -> np.ndarray:
        """A birth without a father could be a namesake's, however well its mother fits a married couple."""
        lone = batch.register.growth_class == LONE
        fatherless, size = np.bincount(labels, lone)[labels], np.bincount(labels)[labels]
        return np.where((fatherless < size) & (lone | (2 * fatherless >= size)), TWO_READINGS, 1.0)

    def rule(self, records: Records) -> TemporalRule | None:
        return temporal_rule(len(records), records.born, self.gaps) if self.spaced and self.gaps else None

    def flags(self, linkage: Linkage) -> dict[str, np.ndarray]:
        labels, columns = linkage.labels, linkage.records.columns
        everyone, rule = np.arange(len(labels)), self.rule(linkage.records)
        births = first_entries(linkage.records, labels)
        broken = breaking_rule(labels, everyone, rule, births) if rule else everyone[:0]

        def anyone_names(parent: tuple[str, ...]) -> np.ndarray:
            return np.bincount(labels, names_any(columns, parent))[labels] > 0

        return {
            "dates": np.isin(labels, broken),
            "mother_only": (np.bincount(labels, births == everyone)[labels] > 1)
            & anyone_names(MOTHER)
            & ~anyone_names(FATHER),
            "entered_twice": births != everyone,
        }


def meanings(names: Iterable[str]) -> dict[str, str]:
    """A birth's own date spaces it from its siblings, so it is never compared."""
    parents = dict(zip(NAMES, (FORENAME, SURNAME) * 2, strict=True))
    parents |= dict.fromkeys(PATRONYMICS, SURNAME)
    return {name: parents.get(name, "") for name in names if name not in DATES}
