"""Why two records are, or are not, in one cluster, in the terms that the search itself adds up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from grouplink.model.batch import Batch
from grouplink.model.masks import WIDTH
from grouplink.model.saved import BLANKS_NAME
from grouplink.model.score import TERMS
from grouplink.model.scorer import Scorer
from grouplink.partitions import in_order_of
from grouplink.records.types import FIRST_DAY, Records

Group = frozenset[int]
BITS = 1 / np.log(2)
PRIOR, DATES, CONTEXT = "prior", "dates", "other records"


class Term(NamedTuple):
    name: str
    weight: float  # in bits, for a link
    first: str = ""
    second: str = ""
    level: str = ""
    rarity: float | None = None  # one record in this many shares what the two do


class Rival(NamedTuple):
    """The best arrangement that would give the other answer."""

    kind: str  # merge, pair, move, leave or split
    record: int  # the one that would move or leave
    target: int  # a record of the cluster that it would join, or -1
    groups: tuple[Group, ...]


class Reasons(NamedTuple):
    together: bool
    terms: list[Term]  # the two records alone, and then what the records around them add
    rival: Rival
    decisive: str  # the term that does most for the answer, with all those records counted

    @property
    def total(self) -> float:
        return sum(term.weight for term in self.terms)


class Explainer:
    """For one clustering. `alternatives` holds a record of each record's likeliest other cluster, or -1."""

    def __init__(
        self, records: Records, scorer: Scorer, labels: np.ndarray, alternatives: np.ndarray
    ) -> None:
        self.records, self.scorer, self.labels, self.alternatives = records, scorer, labels, alternatives
        self._by_label = in_order_of(labels)
        self._sorted_labels = labels[self._by_label]

    def members(self, record: int) -> np.ndarray:
        start, end = np.searchsorted(
            self._sorted_labels, self.labels[record] + np.arange(2, dtype=self.labels.dtype)
        )
        return self._by_label[start:end]

    def reasons(self, a: int, b: int) -> Reasons:
        """The total sets the best arrangement that joins the two against the best that parts them."""
        together = bool(self.labels[a] == self.labels[b])
        others = [int(self.alternatives[r]) for r in (a, b) if together and self.alternatives[r] >= 0]
        clusters = self._samples([a, b, *others])
        rivals = list(
            self._partings(a, b, clusters) if together else _joinings(a, b, clusters[a], clusters[b])
        )
        alone = (frozenset([a]), frozenset([b]), frozenset([a, b]))
        groups = {*alone, *clusters.values(), *(group for rival in rivals for group in rival.groups)}
        terms = self._terms(sorted(groups, key=sorted))

        def gain(rival: Rival) -> np.ndarray:
            replaced = {
                cluster for cluster in clusters.values() if not all(map(cluster.isdisjoint, rival.groups))
            }
            return np.sum([*(terms[g] for g in rival.groups), *(-terms[g] for g in replaced)], axis=0)

        rival = max(rivals, key=lambda each: gain(each).sum())
        in_context = self._named(-gain(rival) if together else gain(rival), a, b)
        pair = self._named(terms[alone[2]] - terms[alone[0]] - terms[alone[1]], a, b)
        context = Term(CONTEXT, sum(in_context.values()) - sum(pair.values()))
        decisive = (max if together else min)(in_context, key=in_context.__getitem__)
        listed = [
            *self._described(pair, self.scorer.batch, a, b),
            *[context] * (len(clusters[a] | clusters[b]) > 2 or bool(others)),
        ]
        return Reasons(together, listed, rival, decisive)

    def _terms(self, groups: list[Group]) -> dict[Group, np.ndarray]:
        """The model's `dates` includes the odds against any one record's being next: that is prior."""
        terms, batch = self.scorer.terms_of(groups), self.scorer.batch
        crowd = np.count_nonzero(batch.part == batch.part[batch.records == min(groups[0])])
        odds = np.log(crowd) * (np.array([len(group) for group in groups]) - 1)
        terms[:, TERMS.index(DATES)] += odds
        terms[:, TERMS.index("size")] -= odds
        return dict(zip(groups, terms, strict=True))

    def _samples(self, records: list[int]) -> dict[int, Group]:
        """Each record's cluster. As in the search, evenly spaced members stand for one that is too large."""
        labels = {int(self.labels[record]): self.members(record) for record in records}
        samples = {}
        for label, members in labels.items():
            if sum(map(len, labels.values())) > WIDTH:
                members = members[:: -(-len(members) // (WIDTH // len(labels) - len(records)))]
            samples[label] = frozenset([*members.tolist(), *(r for r in records if self.labels[r] == label)])
        return {record: samples[int(self.labels[record])] for record in records}

    def _partings(self, a: int, b: int, clusters: dict[int, Group]) -> Iterator[Rival]:
        whole = clusters[a]
        for record in (a, b):
            yield Rival("leave", record, -1, (whole - {record}, frozenset([record])))
            if (target := int(self.alternatives[record])) >= 0 and clusters[target] != whole:
                yield Rival("move", record, target, (whole - {record}, clusters[target] | {record}))
        codes = np.column_stack([column.codes[sorted(whole)] for column in self.records.columns.values()])
        like_a, like_b = ((codes == codes[sorted(whole).index(record)]).sum(1) for record in (a, b))
        sides = (like_a > like_b, like_a >= like_b)
        parts = [frozenset(np.array(sorted(whole))[side].tolist()) - {b} | {a} for side in sides]
        if born := self.records.born:
            line = sorted(whole, key=lambda record: born.earliest[record] + born.latest[record])
            first, last = sorted(map(line.index, (a, b)))
            parts += [frozenset(line[:cut]) for cut in range(first + 1, last + 1)]
        for part in parts:
            if 1 < len(part) < len(whole) - 1:
                yield Rival("split", a, -1, (part, whole - part))

    def _named(self, terms: np.ndarray, a: int, b: int) -> dict[str, float]:
        """In bits, with all that does not depend on the records' values as one prior."""
        named = dict(zip(self.scorer.names, (terms * BITS).tolist(), strict=True))
        undated = not (self._date(a) or self._date(b))
        prior = sum(named.pop(name) for name in ("opening", "size", *[DATES] * undated))
        return named | {PRIOR + " odds" * (PRIOR in named): prior}

    def _described(self, weights: dict[str, float], batch: Batch, a: int, b: int) -> Iterator[Term]:
        """The attributes with their values, and then the other terms that have any weight."""
        weights, codes = dict(weights), [batch.register.codes[batch.records == record] for record in (a, b)]
        for k, (name, (level, rarity)) in enumerate(self.scorer.comparisons(a, b).items()):
            first, second = (
                "".join(batch.values[code] for code in own[:, k] if code >= 0 and name != BLANKS_NAME)
                for own in codes
            )
            name = f"{name} (column)" if f"{name} (column)" in weights else name
            yield Term(name, weights.pop(name), first, second, level, rarity if rarity > 1 else None)
        for name, weight in weights.items():
            if name == DATES:
                yield Term(name, weight, self._date(a), self._date(b))
            elif abs(weight) > 1e-12:
                yield Term(name, weight)

    def _date(self, record: int) -> str:
        born = self.records.born
        if not born or born.earliest[record] == FIRST_DAY:
            return ""
        days = dict.fromkeys([int(born.earliest[record]), int(born.latest[record])])
        return " to ".join(str(np.datetime64(day, "D")) for day in days)


class PairExplainer(Explainer):
    """For a model that weighs pairs, as for several files. Its own terms allow for the other candidates."""

    def reasons(self, a: int, b: int) -> Reasons:
        together = bool(self.labels[a] == self.labels[b])
        weights = {name: weight * BITS for name, weight in self.scorer.terms(np.array([a, b])).items()}
        terms = [*self._described(weights, self.scorer.fit.batch, a, b)]  # type: ignore[attr-defined]
        clusters, leaves = self._samples([a, b]), a
        if min(map(len, clusters.values())) > 1 + together:
            # The one that is held less firmly in its cluster is the one that would have to leave.
            holds = {r: self._total(clusters[r]) - self._total(clusters[r] - {r}) for r in (a, b)}
            leaves = min(holds, key=holds.__getitem__)
            terms.append(Term(CONTEXT, holds[leaves] - sum(weights.values()) if together else -holds[leaves]))
        target = int(self.alternatives[leaves]) if together else a + b - leaves
        decisive = (max if together else min)(terms, key=lambda term: term.weight).name
        return Reasons(
            together, terms, Rival("leave" if target < 0 else "move", leaves, target, ()), decisive
        )

    def _total(self, group: Group) -> float:
        return sum(self.scorer.terms(np.array(sorted(group))).values()) * BITS


def explainer_for(
    records: Records, scorer: Scorer, labels: np.ndarray, alternatives: np.ndarray
) -> Explainer:
    return (Explainer if isinstance(scorer, Scorer) else PairExplainer)(records, scorer, labels, alternatives)


def _joinings(a: int, b: int, own_a: Group, own_b: Group) -> Iterator[Rival]:
    if len(own_a) > 1 and len(own_b) > 1:
        yield Rival("merge", a, b, (own_a | own_b,))
    yield Rival("move", a, b, tuple(filter(None, (own_a - {a}, own_b | {a}))))
    yield Rival("move", b, a, tuple(filter(None, (own_b - {b}, own_a | {b}))))
    yield Rival("pair", a, b, tuple(filter(None, (own_a - {a}, own_b - {b}, frozenset([a, b])))))
