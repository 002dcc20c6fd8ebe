"""An audit's estimates, as a table, as a sentence for a methods section and as JSON."""

import json
import math
from dataclasses import dataclass

import pandas as pd

from grouplink.evaluation.audit import Estimate
from grouplink.evaluation.categories import CATEGORIES, MEANINGS


@dataclass(frozen=True, repr=False)
class Audit:
    """A linkage's quality, estimated from a checked sample."""

    measures: dict[str, Estimate]
    sample: int
    records: int
    seed: int
    by_doubt: bool  # whether the clustering had a confidence for the sample to go by

    @property
    def estimates(self) -> pd.DataFrame:
        """A row for each measure, with its estimate and the ends of its 95% interval."""
        return pd.DataFrame(self.measures.values(), pd.Index(self.measures, name="measure"))

    @property
    def sentence(self) -> str:
        def stated(name: str, label: str = "") -> str:
            estimate, low, high = _rounded(self.measures[name])
            if math.isnan(estimate):
                return "not estimable, for want of pairs in the sample"
            interval = f" ({label}{low:.3f} to {high:.3f})" * (self.sample < self.records)
            return f"{estimate:.3f}{interval}"

        found = (
            f"precision was {stated('precision', '95% interval ')} and pairwise recall was {stated('recall')}"
        )
        if self.sample == self.records:
            return f"We checked the links of all {self.records:,} records: pairwise {found}."
        return (
            f"We checked the links of {self.sample:,} records, drawn at random from "
            f"{self.records:,} with higher chances for {'doubtful records and ' * self.by_doubt}large "
            f"clusters; weighted by those chances, pairwise {found}."
        )

    def to_json(self) -> str:
        numbers = {
            name: {key: None if math.isnan(value) else value for key, value in estimate._asdict().items()}
            for name, estimate in self.measures.items()
        }
        document = {
            "sample": self.sample,
            "records": self.records,
            "seed": self.seed,
            "pairwise": {name: own for name, own in numbers.items() if name not in CATEGORIES},
            "categories": {name: numbers[name] for name in CATEGORIES},
            "sentence": self.sentence,
        }
        return json.dumps(document, indent=2, ensure_ascii=False)

    def __repr__(self) -> str:
        lines = [f"{'':34}Estimate  95% interval"]
        for name, own in self.measures.items():
            label = (
                f"{name:5}{MEANINGS[name][0]}" if name in MEANINGS else f"Pairwise {name.replace('f1', 'F1')}"
            )
            estimate, low, high = _rounded(own)
            lines.append(f"{label:34}{estimate:8.3f}  {low:.3f} to {high:.3f}".replace("nan", "  -"))
        return "\n".join([*lines, "", self.sentence])


def _rounded(estimate: Estimate) -> Estimate:
    """The interval is rounded outwards, so that it never claims more than it should."""
    low, high = round(1000 * estimate.low, 6), round(1000 * estimate.high, 6)
    return Estimate(estimate.estimate, math.floor(low) / 1000, math.ceil(high) / 1000)
