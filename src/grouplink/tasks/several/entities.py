"""From weighed pairs to clusters: each file in turn is matched with the rest, and repeats are merged."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.model.confidence import Doubts
from grouplink.model.search import first_come
from grouplink.partitions import pack, pack_unordered, smallest_member, unpack
from grouplink.tasks.several.competition import Contest, chance_of, odds_of
from grouplink.tasks.several.fit import Fit, link_odds

_NEGLIGIBLE = np.log(1e-5)  # the log odds of a pair that can change nothing
_FAINT, _LEAST_MISSED, _MOST_MISSED = 0.1, 0.001, 0.05  # a chance, and two shares of the links
_COULD_FIT = 0.01
_PRIOR_ROUNDS, _SWEEPS, _MOST_MESSAGES = 4, (6, 60), 5_000_000
_MOST_MERGE_ROUNDS = 100


class Offers(NamedTuple):
    """One file's groups, what is left of the clusters without them, and the pairs between the two."""

    node: np.ndarray  # per record, the first member of its group or of what is left
    contest: Contest
    odds: np.ndarray
    chances: np.ndarray


class Rivals(NamedTuple):
    """Other clusters that a record could be in."""

    record: np.ndarray
    member: np.ndarray
    chance: np.ndarray


class Entities:
    """The clusters of a batch. A person has joined the groups in `tied`, and parted the pairs in `apart`."""

    def __init__(self, fit: Fit, tied: np.ndarray, apart: np.ndarray) -> None:
        self.fit, self.apart, self.labels = fit, apart, tied
        self.source, self.count = fit.files.source, len(fit.files.sizes)
        self.home = self.source[tied]  # Tied records move together, in their first member's turn.
        kept = fit.weight + fit.link_prior.ravel()[fit.between] > _NEGLIGIBLE
        self.left, self.right, self.likeness = (
            fit.across.left[kept],
            fit.across.right[kept],
            odds_of(fit.weight[kept]),
        )
        self.is_free = np.bincount(tied)[tied] == 1
        self.confidence = np.ones(len(tied))
        self.rivals: list[Rivals] = []

    def find(self, with_repeats: bool) -> tuple[np.ndarray, Doubts]:
        for source in range(1, self.count):
            offers = self._match(source, self.home < source)
        merging = with_repeats and self.fit.repeats.counts.any()
        if merging:
            self._merge_repeats()
        turns = [*range(self.count)] if self.count > 2 else [1]  # One turn settles both of two files.
        for source in turns * (2 if self.count > 2 else int(merging)):
            self._match(source, self.home != source)
        if merging:
            self._doubt_repeats(*self._merge_repeats())
        for source in turns:
            is_same = self.count == 2 and not merging  # as in the one turn that there was
            self._doubt(source, offers if is_same else self._offers(source, self.home != source))
        return self.labels, self._doubts()

    def _sets(self, labels: np.ndarray) -> np.ndarray:
        """By label, the files that its records are from, a bit for each."""
        sets = np.zeros(len(labels), np.int64)
        for source in range(self.count):
            sets[labels[self.source == source]] |= 1 << source
        return sets

    def _allowed(self, labels: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return ~np.isin(pack_unordered(a, b), pack_unordered(*labels[self.apart].T))

    def _offers(self, source: int, is_open: np.ndarray) -> Offers:
        moving = self.home == source
        node = smallest_member(2 * self.labels.astype(np.int64) + moving)
        sets, sizes = self._sets(node), np.bincount(node, minlength=len(node))
        own, other = (
            np.where(moving[self.left], *ends) for ends in ((self.left, self.right), (self.right, self.left))
        )
        kept = moving[own] & is_open[other] & (sets[node[own]] & sets[node[other]] == 0)
        a, b, likeness = node[own[kept]], node[other[kept]], self.likeness[kept]
        if sizes.max() > 1:  # A record is a more or less faithful copy of one of the others.
            pair, pairs = pd.factorize(pack(a, b))
            a, b = unpack(pairs)
            likeness = np.bincount(pair, likeness, len(pairs)) / (sizes[a] * sizes[b])
        allowed = self._allowed(node, a, b)
        contest, likeness = Contest(a[allowed], b[allowed]), likeness[allowed]

        # The prior goes by the files that a cluster is in: one in both other censuses is likely in this too.
        left_out = self.fit.files.sizes - self.fit.files.held
        is_first = node == np.arange(len(node))
        kinds, clusters = np.unique(sets[is_first & is_open], return_counts=True)
        clusters = clusters + ((kinds[:, None] == 1 << np.arange(self.count)) * left_out).sum(1)
        kind = np.searchsorted(kinds, sets[contest.right])
        groups = np.count_nonzero(is_first & moving) + left_out[source]
        usual = np.maximum(self.fit.links[source], self.fit.links[:, source]).max()
        links = min(usual, groups, clusters.sum()) * clusters / max(clusters.sum(), 1)
        for _ in range(_PRIOR_ROUNDS):
            odds = likeness * link_odds(links, clusters, groups - links.sum() + links)[kind]
            links = np.bincount(kind, contest.chances(odds, 1), len(kinds))
        sweeps = int(np.clip(_MOST_MESSAGES // (len(odds) + 1), *_SWEEPS))
        return Offers(node, contest, odds, contest.chances(odds, sweeps))

    def _match(self, source: int, is_open: np.ndarray) -> Offers:
        node, contest, _, chances = offers = self._offers(source, is_open)
        chosen, joins = contest.best(chances), np.arange(len(node))
        joins[contest.left[chosen]] = contest.right[chosen]
        self.labels = smallest_member(joins[node])
        return offers

    def _doubt(self, source: int, offers: Offers) -> None:
        """A record's confidence is the chance of its link, or of its having none."""
        node, contest, odds, chances = offers
        is_linked = self.labels[contest.left] == self.labels[contest.right]
        chances = contest.with_exchanges(chances, odds, np.flatnonzero(is_linked))
        moving = self.home == source
        sides = [(contest.left, contest.right, moving), (contest.right, contest.left, ~moving)]
        for own, other, whose in sides[: 2 if self.count == 2 else 1]:
            most_alone = np.where(whose & self.is_free, self._surest_alone(chances, node, whose), 1)
            confidence = np.clip(1 - np.bincount(own, chances, len(node)), 0, most_alone)
            confidence[own[is_linked]] = chances[is_linked]
            self.confidence *= confidence[node]
            self._add_rivals(node, own[~is_linked], other[~is_linked], chances[~is_linked])

    def _surest_alone(self, chances: np.ndarray, node: np.ndarray, side: np.ndarray) -> float:
        """The search misses about as many true pairs as it finds faint, and their records look alone."""
        links, files = chances.sum(), self.fit.files
        missed = min(chances[chances < _FAINT].sum(), _MOST_MISSED * links) + _LEAST_MISSED * links
        groups = np.count_nonzero(side & (node == np.arange(len(node))))
        groups += (files.sizes - files.held)[np.unique(self.home[side])].sum()
        return max(1 - missed / max(groups - links, 1), 0.5)

    def _merges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pairs of clusters that share a file, the smaller first, and the chance that they are one."""
        fit, labels = self.fit, self.labels
        left, right = np.append(self.left, fit.inside.left), np.append(self.right, fit.inside.right)
        likeness = np.append(self.likeness, odds_of(fit.weight_inside))
        share = np.append(np.ones(len(self.left)), fit.repeats.share)
        kept = (labels[left] != labels[right]) & (likeness * fit.repeats.odds.max() > _COULD_FIT)
        left, right, likeness, share = left[kept], right[kept], likeness[kept], share[kept]
        sets, sizes = self._sets(labels), np.bincount(labels, minlength=len(labels))
        kinds, kind = np.unique(sets[labels[left]] & sets[labels[right]], return_inverse=True)
        repeated = (kinds[:, None] >> np.arange(self.count) & 1).astype(bool)
        prior = np.where(repeated, fit.repeats.odds, 1).min(1) * (kinds > 0)
        chance = (
            chance_of(prior[kind] * likeness) * share * self._allowed(labels, labels[left], labels[right])
        )

        # Most records of each must find a match in the other, or one vague record would join two entities.
        ends = pd.DataFrame({"record": np.append(left, right), "other": labels[np.append(right, left)]})
        best = ends.assign(chance=np.tile(chance, 2)).groupby(["record", "other"], as_index=False).max()
        own = labels[best["record"]]
        support = (best["chance"] / sizes[own]).groupby(pack(own, best["other"].to_numpy())).sum()
        a, b = unpack(support.index.to_numpy())
        returned = support.reindex(pack(b, a)).to_numpy()
        chance = np.where(sizes[a] == 1, support, np.minimum(support, returned))
        smaller_first = pack(sizes[a], a) < pack(sizes[b], b)
        return a[smaller_first], b[smaller_first], chance[smaller_first]

    def _merge_repeats(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Merge the likeliest pairs of clusters until none is likely. Returns those that are left."""
        for _ in range(_MOST_MERGE_ROUNDS):
            a, b, chance = self._merges()
            order = np.argsort(-chance, kind="stable")[: np.count_nonzero(chance > 0.5)]
            if not len(order):
                break
            is_taken = np.zeros(len(order), bool)
            first_come(a[order], b[order], np.zeros(len(self.labels), bool), is_taken)
            taken = order[is_taken]
            sizes, joins, doubt = (
                np.bincount(self.labels),
                np.arange(len(self.labels)),
                np.ones(len(self.labels)),
            )
            joins[a[taken]], doubt[a[taken]] = b[taken], chance[taken]
            doubt[b[taken]] = np.where(sizes[b[taken]] == 1, chance[taken], 1)
            self.confidence *= doubt[self.labels]
            self.labels = smallest_member(joins[self.labels])
        return a, b, chance

    def _doubt_repeats(self, a: np.ndarray, b: np.ndarray, chance: np.ndarray) -> None:
        sizes = np.bincount(self.labels)
        even = sizes[a] == sizes[b]
        own, other, chance = np.append(a, b[even]), np.append(b, a[even]), np.append(chance, chance[even])
        doubt = np.zeros(len(self.labels))
        np.maximum.at(doubt, own, chance)
        self.confidence *= 1 - doubt[self.labels]
        self._add_rivals(self.labels, own, other, chance)

    def _add_rivals(self, node: np.ndarray, own: np.ndarray, other: np.ndarray, chance: np.ndarray) -> None:
        """Each rival of a group is one for all its records."""
        kept = chance >= _COULD_FIT / 10
        offers = pd.DataFrame({"node": own[kept], "member": other[kept], "chance": chance[kept]})
        records = np.flatnonzero(np.isin(node, own[kept]))
        rows = offers.merge(pd.DataFrame({"node": node[records], "record": records}))
        self.rivals.append(Rivals(*(rows[field].to_numpy() for field in Rivals._fields)))

    def _doubts(self) -> Doubts:
        size = len(self.labels)
        record, member, chance = map(np.concatenate, zip(*self.rivals, strict=True))
        order = np.argsort(-chance, kind="stable")
        order = order[~pd.Index(pack(record, self.labels[member])[order]).duplicated()]
        best = order[~pd.Index(record[order]).duplicated()]
        alternative, its_chance = np.full(size, -1), np.zeros(size)
        alternative[record[best]] = member[best]
        its_chance[record[best]] = np.minimum(chance[best], 1 - self.confidence[record[best]])
        fitting = record[order][chance[order] >= _COULD_FIT]
        return Doubts(self.confidence, alternative, its_chance, np.bincount(fitting, minlength=size))
