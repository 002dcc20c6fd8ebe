"""Why records of several files do or do not belong together, as named terms."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.model.confidence import Doubts
from grouplink.model.levels import LEVELS
from grouplink.model.score import evidence
from grouplink.model.scorer import Comparison
from grouplink.tasks.several.fit import Fit
from grouplink.tasks.several.weights import joint_weights, level_weights, ratio_of

TERMS = ("overlap", "repeats", "changed_together", "lookalikes", "rivals")  # and then the attributes
_SURE = 1e-4  # a chance below this shows as none


class PairScorer(NamedTuple):
    """Like `Scorer`, its methods take records by their positions in the whole table."""

    fit: Fit
    labels: np.ndarray
    doubts: Doubts

    def terms(self, members: np.ndarray) -> dict[str, float]:
        """The log odds that some records are one entity: each joins the earlier one that suits it best."""
        total = dict.fromkeys([*TERMS, *self._names()], 0.0)
        joined, waiting = [int(members[0])], members[1:].tolist()
        known: dict[tuple[int, int], dict[str, float]] = {}
        while waiting:
            known |= {(joined[-1], b): self._pair(joined[-1], b) for b in waiting}
            a, b = max(
                (pair for pair in known if pair[1] in waiting), key=lambda pair: sum(known[pair].values())
            )
            total = {name: weight + known[a, b].get(name, 0.0) for name, weight in total.items()}
            joined.append(b)
            waiting.remove(b)
        return total

    def comparisons(self, a: int, b: int) -> dict[str, Comparison]:
        batch, places = self.fit.batch, self._places(a, b)
        found = {}
        for k, name in enumerate([*batch.spans][:-1]):
            level, rarity = evidence(batch.register, batch.words, k, *places) if min(places) >= 0 else (0, 0)
            found[name] = Comparison(LEVELS[level] if rarity else "missing", rarity)
        return found

    def _names(self) -> list[str]:
        return [f"{name} (column)" if name in TERMS else name for name in [*self.fit.batch.spans][:-1]]

    def _places(self, a: int, b: int) -> np.ndarray:
        """In the batch, the later first; -1 for a record of a large file that was no one's candidate."""
        return np.sort(pd.Index(self.fit.batch.records).get_indexer([a, b]))[::-1].astype(np.int32)

    def _pair(self, a: int, b: int) -> dict[str, float]:
        fit, places = self.fit, self._places(a, b)
        if min(places) < 0:
            return {"overlap": -float(np.log(fit.files.sizes.max()))}
        levels, lifts, _ = fit.comparer.by_attribute(places[:1], places[1:])
        by_attribute = level_weights(levels, ratio_of(fit.m, fit.batch.u)) + np.log(lifts)
        terms = dict(zip(self._names(), by_attribute[0], strict=True))
        terms["changed_together"] = joint_weights(levels, fit.tree)[0]
        first, second = np.sort(fit.files.source[places])
        nearby = fit.nearness(places)[0]
        odds = (
            sum(terms.values())
            + nearby
            + (fit.pair_prior[first, second] if first != second else fit.usual_prior)
        )
        terms["lookalikes"] = fit.discounts.of(fit.shape_of(levels), np.array([odds]))[0]
        if first != second:
            terms["overlap"] = fit.link_prior[first, second] + nearby
        else:
            terms["repeats"] = np.log(max(fit.repeats.odds[first], fit.files.sizes[first] ** -2.0)) + nearby
        terms["rivals"] = min(self._most_odds(a, b) - sum(terms.values()), 0)
        return {name: float(weight) for name, weight in terms.items()}

    def _most_odds(self, a: int, b: int) -> float:
        """The log odds that the other candidates leave to this pair."""
        confidence, alternative, its_chance, _ = (field[[a, b]] for field in self.doubts)
        if self.labels[a] == self.labels[b]:
            chance = confidence.min()
        elif (named := alternative == self.labels[[b, a]]).any():
            chance = its_chance[named].max()
        else:
            chance = 1 - confidence.max()
        return np.inf if chance > 1 - _SURE else np.log(max(chance, _SURE) / (1 - chance))
