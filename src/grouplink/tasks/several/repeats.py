"""How often each file holds one entity twice, and which pairs inside the files are such repeats."""

from typing import NamedTuple

import numpy as np

from grouplink.tasks.several.competition import chance_of, odds_of

_CLEANEST, _RAREST = 0.3, 0.5  # the shares of true pairs by which repeats are counted
_FEW_LINKS = 10  # too few to show what the best true pairs are like
_UNVOUCHED = 2  # repeats that may be namesakes: a file repeats only if others vouch for it
_MANY = 0.1  # repeats a record, which no look-alikes with rare words can account for
_MOST_GROWTH = 4  # times the clean repeats' count, since repeats may be noisier than true pairs across files
_SLACK = 1.5  # times its share of the true pairs, that a shape may have of the repeats
_SURELY_OTHERS = 2  # times as many again, beyond which pairs count as look-alikes


class Patterns(NamedTuple):
    """For each pattern of levels."""

    cleanness: np.ndarray  # its weight for values of usual rarity
    differing: np.ndarray  # a number for the set of attributes that differ: 0 for none
    links: np.ndarray  # how many true pairs across the files have it


class Across(NamedTuple):
    """For each pair across the files."""

    pattern: np.ndarray
    weight: np.ndarray
    chance: np.ndarray


class Inside(NamedTuple):
    """For each pair inside a file."""

    source: np.ndarray
    pattern: np.ndarray
    weight: np.ndarray
    discount: np.ndarray  # for look-alikes
    partnered: np.ndarray  # the chance that each of the two has a partner of its own


class Repeats(NamedTuple):
    counts: np.ndarray  # per file, its pairs of records that are one entity
    odds: np.ndarray  # and the odds that two of its records are
    chance: np.ndarray  # per pair inside a file
    share: np.ndarray  # the most of that chance which its shape allows

    @classmethod
    def none(cls, files: int, pairs: int) -> "Repeats":
        return cls(np.zeros(files), np.zeros(files), np.zeros(pairs), np.ones(pairs))

    @property
    def as_lookalikes(self) -> np.ndarray:
        """How far each pair counts as two entities that look alike."""
        return 1 - self.chance * np.minimum(_SURELY_OTHERS, 1 / self.share)


def find_repeats(
    before: Repeats,
    patterns: Patterns,
    across: Across,
    inside: Inside,
    sizes: np.ndarray,
    held: np.ndarray,
    has_words: bool,
) -> Repeats:
    """`sizes` are the files' numbers of records, of which `held` were searched."""
    clean = _count_by_the_cleanest(patterns, across, inside, sizes, held, has_words)
    counts = np.clip(np.bincount(inside.source, before.chance, len(sizes)), clean, _MOST_GROWTH * clean)
    odds = 2 * counts / np.maximum(held, 1) / sizes
    chance = chance_of(odds[inside.source] * odds_of(inside.weight))

    # No shape holds many more repeats than its share of the true pairs would give it.
    usual = np.bincount(patterns.differing, patterns.links, 1)
    usual[0] += 1
    shape = patterns.differing[inside.pattern]
    cell = shape * len(sizes) + inside.source
    room = _SLACK * counts[inside.source] * usual[shape] / usual.sum() + 1
    share = room / np.maximum(np.bincount(cell, chance)[cell], room)
    return Repeats(counts, odds, chance * share, share)


def _count_by_the_cleanest(
    patterns: Patterns, across: Across, inside: Inside, sizes: np.ndarray, held: np.ndarray, has_words: bool
) -> np.ndarray:
    """From the pairs inside a file that are as clean and as rare as the best true pairs across files.

    Housemates never agree so well, and namesakes have no such rare values.
    """
    beyond_chance = np.log(sizes * sizes / 2)
    is_clean, least, shares = patterns.differing == 0, beyond_chance, np.full(len(sizes), _RAREST)
    if (links := patterns.links.sum()) > _FEW_LINKS:
        is_clean = patterns.cleanness >= _top(patterns.cleanness, patterns.links, _CLEANEST)
        likely = is_clean[across.pattern] & (across.chance > 0.01)
        weight, chance = across.weight[likely], across.chance[likely]
        least = np.maximum(least, _top(weight, chance, _RAREST))
        shares = np.maximum([chance[weight >= own].sum() / links for own in least], _CLEANEST * _RAREST)
    found = Inside._make(
        field[is_clean[inside.pattern] & (inside.weight >= least[inside.source])] for field in inside
    )

    def rates(weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(found.source, weights, len(sizes)) / shares / np.maximum(held, 1)

    # Large clusters look like crowds of look-alikes, so they must not be judged by the discounts for those.
    is_many = has_words & (rates(None) > _MANY)
    believed = is_many[found.source] | (found.weight + found.discount >= beyond_chance[found.source])
    # Two that each have a partner of their own are two, unless the partners' file repeats as well.
    elsewhere = np.minimum([3 * np.delete(rates(believed), own).max() for own in range(len(sizes))], 1)
    counted = believed * (1 - found.partnered * (1 - elsewhere[found.source]))
    return np.maximum(np.bincount(found.source, counted, len(sizes)) - _UNVOUCHED, 0) / shares


def _top(values: np.ndarray, counts: np.ndarray, share: float) -> float:
    """The least of the values that make up the highest `share` of the counts."""
    if not counts.any():
        return np.inf
    return float(np.quantile(values, 1 - share, weights=counts, method="inverted_cdf"))
