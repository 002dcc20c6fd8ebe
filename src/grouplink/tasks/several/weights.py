"""The weight of each pattern of levels, and how it is learnt from the pairs that are likely to be true."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from grouplink.model.levels import ALIKE, CLOSE, LEVELS
from grouplink.model.parameters import shrunk
from grouplink.tasks.several.pairs import BLANK

AGREES, DIFFERS, UNKNOWN = STATES = range(3)
_IMAGINED_PAIRS = 20  # that hold a share to its prior
_MOSTLY, _SELDOM = 0.5, 0.02  # shares of the links
_LEAST_GAIN = 5.0  # in log likelihood, for two attributes to count as changing together


class Together(NamedTuple):
    """Two attributes that change together, as a street and a town do when someone moves."""

    first: int
    second: int
    weight: np.ndarray  # by the state of each


def states_of(levels: np.ndarray) -> np.ndarray:
    return np.where(levels == BLANK, UNKNOWN, levels > CLOSE).astype(np.int8)


def ratio_of(m: np.ndarray, u: np.ndarray) -> np.ndarray:
    """m / u by [attribute, level], but for the values' rarity. Near is never better than the same."""
    ratio = m / u[: len(m)]
    ratio[:, : CLOSE + 1] = np.minimum(ratio[:, : CLOSE + 1], 1)
    return ratio


def level_weights(levels: np.ndarray, ratio: np.ndarray) -> np.ndarray:
    """[pattern, attribute]: log m / u, and 0 for a blank."""
    return np.pad(np.log(ratio), ((0, 0), (0, 1)))[np.arange(len(ratio)), levels]


def joint_weights(levels: np.ndarray, tree: list[Together]) -> np.ndarray:
    states = states_of(levels)
    return sum((weight[states[:, a], states[:, b]] for a, b, weight in tree), np.zeros(len(levels)))


def fit_m(levels: np.ndarray, counts: np.ndarray, start: np.ndarray, most_unlike: np.ndarray) -> np.ndarray:
    """m from the number of true pairs that have each pattern."""
    seen = np.array([np.bincount(column, counts, BLANK + 1)[: len(LEVELS)] for column in levels.T])
    m = shrunk(seen, start, _IMAGINED_PAIRS)
    m[:, ALIKE:] *= np.minimum(most_unlike / m[:, ALIKE:].sum(1), 1)[:, None]
    return m


def pressed(
    levels: np.ndarray, counts: np.ndarray, pressure: np.ndarray, is_personal: np.ndarray
) -> np.ndarray:
    """By attribute, a factor on m for unlike values, which falls for as long as too many links have them.

    If most links differ in forename or sex, they are of spouses or housemates, whatever else agrees.
    """
    share = (counts @ ((levels >= ALIKE) & (levels != BLANK))) / (counts @ (levels != BLANK) + 1)
    is_pressed = is_personal & ((share > _MOSTLY) | (pressure < 1))
    return np.where(is_pressed, pressure * np.minimum(_SELDOM / np.maximum(share, 1e-9), 1) ** 2, 1)


def fit_tree(levels: np.ndarray, counts: np.ndarray) -> list[Together]:
    """The strongest ties between attributes' changes that close no circle (Chow and Liu)."""
    states, counts = states_of(levels[counts > 1e-3]), counts[counts > 1e-3]
    seen = np.stack([states == AGREES, states == DIFFERS], axis=2).reshape(len(states), 2 * levels.shape[1])
    both = (seen.T * counts) @ seen
    ties = []
    for a, b in combinations(range(levels.shape[1]), 2):
        table = both[2 * a : 2 * a + 2, 2 * b : 2 * b + 2]
        apart = np.outer(table.sum(1) + 0.5, table.sum(0) + 0.5)
        shares = table + _IMAGINED_PAIRS * apart / apart.sum()
        weight = np.log(shares * shares.sum() / np.outer(shares.sum(1), shares.sum(0)))
        if weight[DIFFERS, DIFFERS] > 0 and (gain := (table * weight).sum()) > _LEAST_GAIN:
            ties.append((gain, Together(a, b, np.pad(weight, (0, 1)))))
    group, tree = np.arange(levels.shape[1]), []
    for _, tie in sorted(ties, key=lambda row: -row[0]):
        if group[tie.first] != group[tie.second]:
            group[group == group[tie.first]] = group[tie.second]
            tree.append(tie)
    return tree
