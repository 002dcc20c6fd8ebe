"""How far to trust the evidence, judged by how often different records of one file look alike.

Housemates, branches of a firm and people with the same common answers agree far more often than their
values' frequencies would have it. They are as common inside a file as across two, whereas true pairs are not.
So if the odds of a true pair are o, a pair that looks like this is across the files with the chance

    (1 + o) / (1 + o + pairs inside the files / pairs across them)

For each shape of agreement, o is lowered until that fits where such pairs were found.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

_STEP, _LOWEST, _HIGHEST = 0.5, -20, 50  # the bands of log odds
_BANDS = np.arange(_LOWEST, _HIGHEST + _STEP, _STEP)
# What may be done to a shape's log odds, and the cost of each in log likelihood, so that it takes evidence.
_SHIFTS, _SHIFT_COST = np.arange(0, -12.5, -0.5), 1.0
_SLOPES, _SLOPE_COST = np.array([1, 0.6, 0.3]), 2.0
_CROWDING, _CROWDING_COST = (
    np.array([0, -0.3, 0.15, 0.3, 0.6, 1.2]),
    3.0,
)  # Files differ, so the ratio may too.
_MOST_SHAPES = 2000


class Discounts(NamedTuple):
    """By shape: log odds x become shift + slope * x, where x is above 0, and else shift + x."""

    shift: np.ndarray
    slope: np.ndarray

    @classmethod
    def none(cls, shapes: int) -> "Discounts":
        return cls(np.zeros(shapes), np.ones(shapes))

    def of(self, shape: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        return self.shift[shape] + (self.slope[shape] - 1) * np.maximum(log_odds, 0)


def fit_discounts(
    shapes: int,
    across: tuple[np.ndarray, np.ndarray],
    inside: tuple[np.ndarray, np.ndarray, np.ndarray],
    ratio: float,
) -> Discounts:
    """From the shape and log odds of each pair across the files, and those inside with their weights too."""
    discounts = Discounts.none(shapes)
    # Only a pair that would have been believed can show that the odds are too high.
    telling = np.bincount(inside[0], inside[2] * (inside[1] > -4), shapes)
    chosen = np.argsort(-telling, kind="stable")[: min(np.count_nonzero(telling > 0.5), _MOST_SHAPES)]
    if not len(chosen):
        return discounts
    row = np.full(shapes, len(chosen))
    row[chosen] = np.arange(len(chosen))

    def counts(shape: np.ndarray, log_odds: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        band = np.rint((np.clip(log_odds, _LOWEST, _HIGHEST) - _LOWEST) / _STEP).astype(np.int64)
        cells = np.bincount(row[shape] * len(_BANDS) + band, weights, (len(chosen) + 1) * len(_BANDS))
        return cells.reshape(-1, len(_BANDS))[:-1]

    shift, slope, cost, log_chances = _choices(ratio)
    best = (np.hstack([counts(*across), counts(*inside)]) @ log_chances - cost).argmax(1)
    discounts.shift[chosen], discounts.slope[chosen] = shift[best], slope[best]
    return discounts


def credible_weights(
    shape: np.ndarray, source: np.ndarray, weights: np.ndarray, inside: np.ndarray
) -> np.ndarray:
    """The weights of pairs inside the files, lowered where a file has more of a shape than the rest allow.

    Records of two files are alike by chance only as far as both files' records are. `inside` is each file's
    number of pairs.
    """
    cell = shape * len(inside) + source
    own = np.bincount(cell, weights, (shape.max(initial=0) + 1) * len(inside)).reshape(-1, len(inside))
    others = own.sum(1, keepdims=True) - own
    allowed = (others + 2 * np.sqrt(others + 1)) * inside / np.maximum(inside.sum() - inside, 1)
    return weights * np.minimum(allowed / np.maximum(own, 1e-9), 1).ravel()[cell]


@cache
def _choices(ratio: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each choice's shift, slope and cost; and the log chances by [band across and then inside, choice]."""
    shift, slope, crowding = (
        grid.ravel() for grid in np.meshgrid(_SHIFTS, _SLOPES, _CROWDING, indexing="ij")
    )
    cost = -_SHIFT_COST * shift + _SLOPE_COST * (1 - slope) + _CROWDING_COST * np.abs(crowding)
    bands = _BANDS[:, None]
    across, inside = 1 + np.exp(shift + np.where(bands > 0, slope * bands, bands)), ratio * np.exp(crowding)
    return shift, slope, cost, np.log(np.vstack([across / (across + inside), inside / (across + inside)]))
