"""Learning how much the files overlap, how often each repeats, and what a true pair is like."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.model.batch import Batch
from grouplink.model.levels import ALIKE, CLOSE
from grouplink.model.parameters import SECOND
from grouplink.model.saved import Model
from grouplink.model.task import FORENAME, SEX, Task
from grouplink.model.vocabulary import TEXT
from grouplink.tasks.several import weights
from grouplink.tasks.several.competition import Contest, chance_of, odds_of
from grouplink.tasks.several.lookalikes import Discounts, credible_weights, fit_discounts
from grouplink.tasks.several.pairs import Comparer
from grouplink.tasks.several.repeats import Across, Inside, Patterns, Repeats, find_repeats
from grouplink.tasks.several.words import Words

_SHAPE_ATTRIBUTES = 10  # the most telling, whose states make a pair's shape
_UNMATCHED = 0.02  # of each file, at the least: else a full overlap would pair off whatever is left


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


def _is_personal(name: str, batch: Batch, task: Task) -> bool:
    """Whether an attribute tells spouses apart. Sexes do only if every file's codes were understood."""
    span = batch.spans[name]
    if task.meaning(name) != SEX:
        return task.meaning(name) == FORENAME and not name.startswith("middle")
    uses = batch.words.uses[span]
    return uses[np.isin(batch.values[span.start : span.stop], ("m", "f"))].sum() > 0.9 * uses.sum()


class Fit:
    """Expectation maximisation over a batch's candidate pairs."""

    def __init__(
        self,
        batch: Batch,
        files: Files,
        ends: tuple[np.ndarray, np.ndarray],
        task: Task,
        model: Model,
        words: Words,
    ) -> None:
        self.batch, self.files, self.most_unlike = batch, files, task.bounds([*model.kinds][:-1]).unlike
        self.m = self.start = m = model.parameters.m[:-1, SECOND]
        self.comparer = Comparer(batch, weights.ratio_of(m, batch.u), model, words)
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

        self.is_personal = np.array([_is_personal(name, batch, task) for name in [*batch.spans][:-1]])
        self.pressure = np.ones(len(m))
        self.tree: list[weights.Together] = []
        self.discounts = Discounts.none(3 ** min(len(m), _SHAPE_ATTRIBUTES))
        self.links = np.minimum.outer(files.held, files.held) / 2  # [earlier source, later source]
        self.repeats = Repeats.none(count, len(self.inside.left))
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
    def usual_prior(self) -> float:
        """Likewise, over all the pairs of files."""
        upper = np.triu_indices(len(self.links), 1)
        return float(np.log((self.links[upper].sum() + 0.5) / np.outer(*[self.files.sizes] * 2)[upper].sum()))

    def improve(self, rounds: int) -> None:
        for done in range(rounds):
            by_pattern = self.pattern_weights(self.levels)
            across, inside = (by_pattern[pairs.pattern] + pairs.lift for pairs in (self.across, self.inside))
            across_shape, inside_shape = self.shapes[self.across.pattern], self.shapes[self.inside.pattern]
            odds_across = across + self.pair_prior.ravel()[self.between]
            odds_inside = inside + self.usual_prior
            if done % 2:  # These need the chances of a round, and change slowly.
                self.repeats = self._find_repeats(
                    by_pattern, across, inside, self.discounts.of(inside_shape, odds_inside)
                )
                self.discounts = self._fit_discounts((across_shape, odds_across), (inside_shape, odds_inside))
            self.weight = across + self.discounts.of(across_shape, odds_across)
            self.weight_inside = inside + self.discounts.of(inside_shape, odds_inside)
            self.chances = self.contest.chances(
                odds_of(self.weight + self.link_prior.ravel()[self.between]), 3
            )
            self.links = np.bincount(self.between, self.chances, self.links.size).reshape(self.links.shape)
            counts = np.bincount(self.across.pattern, self._true(), len(self.levels))
            self.pressure = weights.pressed(self.levels, counts, self.pressure, self.is_personal)
            self.m = weights.fit_m(self.levels, counts, self.start, self.most_unlike)
            self.m[:, ALIKE:] *= self.pressure[:, None]
            self.tree = weights.fit_tree(self.levels, counts)

    def _true(self) -> np.ndarray:
        """The chance that each pair across files is one entity: as partners, or else through a repeat."""
        if not self.repeats.counts.any():
            return self.chances
        odds = np.add.outer(self.repeats.odds, self.repeats.odds).ravel()[self.between] * odds_of(self.weight)
        return self.chances + (1 - self.chances) * chance_of(odds)

    def _find_repeats(
        self, by_pattern: np.ndarray, across: np.ndarray, inside: np.ndarray, discount: np.ndarray
    ) -> Repeats:
        true, files = self._true(), self.files
        differing = (weights.states_of(self.levels) == weights.DIFFERS) @ (1 << np.arange(len(self.m)))
        patterns = Patterns(
            cleanness=by_pattern + ((self.levels <= CLOSE) * self.typical).sum(1),
            differing=pd.factorize(np.append(0, differing))[0][1:],
            links=np.bincount(self.across.pattern, true, len(self.levels)),
        )
        partners = sum(np.bincount(end, self.chances, len(files.source)) for end in self.across[:2])
        left, right = (np.minimum(partners, 1)[end] for end in self.inside[:2])
        return find_repeats(
            self.repeats,
            patterns,
            Across(self.across.pattern, across, true),
            Inside(
                files.source[self.inside.left],
                self.inside.pattern,
                inside,
                discount,
                np.maximum(left + right - 1, 0),
            ),
            files.sizes,
            files.held,
            has_words=TEXT in self.batch.register.kinds[np.argsort(-self.typical)[:2]],
        )

    def _fit_discounts(
        self, across: tuple[np.ndarray, np.ndarray], inside: tuple[np.ndarray, np.ndarray]
    ) -> Discounts:
        sizes = self.files.sizes
        # Where only some of a file's records were taken, they were taken for looking alike.
        pairs = np.where(self.files.held == sizes, sizes * (sizes - 1) / 2, 0)
        counted = credible_weights(
            inside[0], self.files.source[self.inside.left], self.repeats.as_lookalikes, pairs
        )
        ratio = max(pairs.sum(), 1) / np.triu(np.outer(sizes, sizes), 1).sum()
        return fit_discounts(len(self.discounts.shift), across, (*inside, counted), float(ratio))
