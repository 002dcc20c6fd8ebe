"""Learning how much the files overlap, how often each repeats, and what a true pair is like."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.model.batch import Batch
from grouplink.model.levels import CLOSE
from grouplink.model.parameters import SECOND
from grouplink.model.saved import Model
from grouplink.model.task import Task
from grouplink.tasks.several import weights
from grouplink.tasks.several.competition import Contest, chance_of, odds_of
from grouplink.tasks.several.lookalikes import Discounts, credible_weights, fit_discounts
from grouplink.tasks.several.pairs import Comparer

_SHAPE_ATTRIBUTES = 10  # the most telling, whose states make a pair's shape
_UNMATCHED = 0.02  # of each file, at the least: else a full overlap would pair off whatever is left
_CLEANEST, _RAREST = 0.3, 0.5  # the shares of true pairs by which repeats are counted
_SURELY_OTHERS = 2  # times as many again, beyond which pairs count as look-alikes
_UNVOUCHED = 2  # repeats that may be namesakes: a file repeats only if others vouch for it
_SLACK = 1.5  # Repeats may differ from each other somewhat otherwise than true pairs across files do.


class Files(NamedTuple):
    source: np.ndarray  # per record of the batch
    sizes: np.ndarray  # each file's records, also those that the batch leaves out

    @property
    def held(self) -> np.ndarray:
        return np.bincount(self.source, minlength=len(self.sizes))


def link_odds(links: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The prior odds of one more link, when `links` of `first` and `second` records have been made."""
    free = [np.maximum(size - links, _UNMATCHED * size) + 0.5 for size in (first, second)]
    return (links + 0.5) / free[0] / free[1]


class Fit:
    """Expectation maximisation over a batch's candidate pairs."""

    def __init__(
        self, batch: Batch, files: Files, ends: tuple[np.ndarray, np.ndarray], task: Task, model: Model
    ) -> None:
        self.batch, self.files, self.most_unlike = batch, files, task.bounds([*model.kinds][:-1]).unlike
        self.m = self.start = m = model.parameters.m[:-1, SECOND]
        self.comparer = Comparer(batch, weights.ratio_of(m, batch.u), model)
        source, count = files.source, len(files.sizes)
        turned = source[ends[0]] > source[ends[1]]
        pairs, self.levels = self.comparer.pairs(np.where(turned, *ends[::-1]), np.where(turned, *ends))
        if batch.part[-1] > 0:
            pairs.lift[:] += self.nearness(pairs.left)
        is_inside = source[pairs.left] == source[pairs.right]
        self.across, self.inside = pairs.take(~is_inside), pairs.take(is_inside)
        self.between = source[self.across.left].astype(np.int16) * count + source[self.across.right]
        self.typical = np.log(batch.register.rarity[:, : len(m)]).mean(0)
        self.shapes = self.shape_of(self.levels)

        self.tree: list[weights.Together] = []
        self.discounts = fit_discounts(3 ** min(len(m), _SHAPE_ATTRIBUTES), _NONE[:2], _NONE, 1.0)
        self.links = np.minimum.outer(files.held, files.held) / 2  # [earlier source, later source]
        self.repeats = np.zeros(count)  # pairs of records in each file that are one entity
        self.as_repeat = np.zeros(len(self.inside.left))  # the chance of each pair inside a file
        self.share = np.ones(len(self.inside.left))  # and the most that its shape allows
        self.as_other = np.ones(len(self.inside.left))  # how far it counts as two that look alike
        self.chances = np.zeros(len(self.across.left))
        self.contest = self._contest()

    def _contest(self) -> Contest:
        left, right, source, count = *self.across[:2], self.files.source, len(self.files.sizes)
        if count > 2:  # A record has a partner in each other file.
            slots = np.append(
                left.astype(np.int64) * count + source[right], right.astype(np.int64) * count + source[left]
            )
            left, right = np.split(pd.factorize(slots)[0], 2)
        return Contest(left, right)

    def nearness(self, records: np.ndarray) -> np.ndarray:
        """What it adds to the log odds that a partner must be one of the few in a record's own part."""
        part = self.batch.part
        return np.log(len(part) / np.bincount(part))[part[records]]

    def shape_of(self, levels: np.ndarray) -> np.ndarray:
        """A number for which of the most telling attributes agree, differ or are blank."""
        telling = np.argsort(-self.typical, kind="stable")[:_SHAPE_ATTRIBUTES]
        return weights.states_of(levels[:, telling]) @ 3 ** np.arange(len(telling))

    def pattern_weights(self, levels: np.ndarray) -> np.ndarray:
        ratio = weights.ratio_of(self.m, self.batch.u)
        return weights.level_weights(levels, ratio).sum(1) + weights.joint_weights(levels, self.tree)

    @property
    def link_prior(self) -> np.ndarray:
        """[earlier source, later source]: the log odds of a link between two records that are free."""
        return np.log(link_odds(self.links, self.files.sizes[:, None], self.files.sizes))

    @property
    def pair_prior(self) -> np.ndarray:
        """Likewise, for any two records."""
        return np.log((self.links + 0.5) / np.outer(self.files.sizes, self.files.sizes))

    @property
    def repeat_odds(self) -> np.ndarray:
        """For each file, the odds that two of its records are one entity."""
        return 2 * self.repeats / np.maximum(self.files.held, 1) / self.files.sizes

    def improve(self, rounds: int) -> None:
        for done in range(rounds):
            by_pattern = self.pattern_weights(self.levels)
            across, inside = (by_pattern[pairs.pattern] + pairs.lift for pairs in (self.across, self.inside))
            across_shape, inside_shape = self.shapes[self.across.pattern], self.shapes[self.inside.pattern]
            odds_across = across + self.pair_prior.ravel()[self.between]
            odds_inside = inside + self.usual_prior
            if done % 2:  # These need the chances of a round, and change slowly.
                self._count_repeats(by_pattern, across, inside, self.discounts.of(inside_shape, odds_inside))
                self.discounts = self._fit_discounts((across_shape, odds_across), (inside_shape, odds_inside))
            self.weight = across + self.discounts.of(across_shape, odds_across)
            self.weight_inside = inside + self.discounts.of(inside_shape, odds_inside)
            self.chances = self.contest.chances(
                odds_of(self.weight + self.link_prior.ravel()[self.between]), 3
            )
            self.links = np.bincount(self.between, self.chances, self.links.size).reshape(self.links.shape)
            counts = np.bincount(self.across.pattern, self._true(), len(self.levels))
            self.m = weights.fit_m(self.levels, counts, self.start, self.most_unlike)
            self.tree = weights.fit_tree(self.levels, counts)

    @property
    def usual_prior(self) -> float:
        """Likewise, over all the pairs of files."""
        upper = np.triu_indices(len(self.links), 1)
        return float(np.log((self.links[upper].sum() + 0.5) / np.outer(*[self.files.sizes] * 2)[upper].sum()))

    def _true(self) -> np.ndarray:
        """The chance that each pair across files is one entity: as partners, or else through a repeat."""
        if not self.repeats.any():
            return self.chances
        odds = np.add.outer(self.repeat_odds, self.repeat_odds).ravel()[self.between] * odds_of(self.weight)
        return self.chances + (1 - self.chances) * chance_of(odds)

    def _count_repeats(
        self, by_pattern: np.ndarray, across: np.ndarray, inside: np.ndarray, discount: np.ndarray
    ) -> None:
        """By the pairs inside a file that are as clean and as rare as the best true pairs across files.

        Housemates never agree so well, and namesakes have no such rare values.
        """
        true, sizes, source = self._true(), self.files.sizes, self.files.source[self.inside.left]
        cleanness = by_pattern + ((self.levels <= CLOSE) * self.typical).sum(1)
        counts = np.bincount(self.across.pattern, true, len(self.levels))
        agreeing = (weights.states_of(self.levels) != weights.DIFFERS).all(1)
        is_clean = cleanness >= _top(cleanness, counts, _CLEANEST) if counts.sum() > 10 else agreeing
        likely = np.flatnonzero(is_clean[self.across.pattern] & (true > 0.01))
        least = _top(across[likely], true[likely], _RAREST) if counts.sum() > 10 else 0
        least = np.maximum(least, np.log(sizes * sizes / 2))  # Below this, chance alone would find one.
        found = np.flatnonzero(
            is_clean[self.inside.pattern]
            & (inside >= least[source])
            & (inside + discount >= np.log(sizes * sizes / 2)[source])
        )
        reached = [true[likely][across[likely] >= own].sum() / max(counts.sum(), 1) for own in least]
        shares = np.maximum(reached, _CLEANEST * _RAREST) if counts.sum() > 10 else np.full(len(sizes), 0.5)

        # Two that each have a partner of their own are two, unless the partners' file repeats as well.
        rates = np.bincount(source[found], minlength=len(sizes)) / shares / np.maximum(self.files.held, 1)
        partnered = np.minimum(
            sum(np.bincount(end, self.chances, len(self.files.source)) for end in self.across[:2]), 1
        )
        both = np.maximum(partnered[self.inside.left[found]] + partnered[self.inside.right[found]] - 1, 0)
        elsewhere = np.minimum([3 * np.delete(rates, own).max() for own in range(len(sizes))], 1)
        counted = np.bincount(source[found], 1 - both * (1 - elsewhere[source[found]]), len(sizes))
        clean = np.maximum(counted - _UNVOUCHED, 0) / shares
        self.repeats = np.clip(np.bincount(source, self.as_repeat, len(sizes)), clean, 4 * clean)

        # No shape holds many more repeats than its share of the true pairs would give it.
        chance = chance_of(self.repeat_odds[source] * odds_of(inside))
        differing = pd.factorize(
            (weights.states_of(self.levels) == weights.DIFFERS) @ (1 << np.arange(len(self.m)))
        )[0]
        shape = differing[self.inside.pattern]
        usual = np.bincount(differing, counts + agreeing / max(agreeing.sum(), 1)) / (counts.sum() + 1)
        cell = shape * len(sizes) + source
        seen = np.bincount(cell, chance)[cell]
        room = _SLACK * self.repeats[source] * usual[shape] + 1
        self.share = room / np.maximum(seen, room)
        self.as_repeat = chance * self.share
        self.as_other = 1 - chance * np.minimum(self.share * _SURELY_OTHERS, 1)

    def _fit_discounts(
        self, across: tuple[np.ndarray, np.ndarray], inside: tuple[np.ndarray, np.ndarray]
    ) -> Discounts:
        sizes = self.files.sizes
        # Where only some of a file's records were taken, they were taken for looking alike.
        pairs = np.where(self.files.held == sizes, sizes * (sizes - 1) / 2, 0)
        counted = credible_weights(inside[0], self.files.source[self.inside.left], self.as_other, pairs)
        ratio = max(pairs.sum(), 1) / np.triu(np.outer(sizes, sizes), 1).sum()
        return fit_discounts(len(self.discounts.shift), across, (*inside, counted), float(ratio))


_NONE = (np.zeros(0, np.int64), np.zeros(0), np.zeros(0))


def _top(values: np.ndarray, counts: np.ndarray, share: float) -> float:
    """The least of the values that make up the highest `share` of the counts."""
    return (
        float(np.quantile(values, 1 - share, weights=counts, method="inverted_cdf"))
        if counts.any()
        else np.inf
    )
