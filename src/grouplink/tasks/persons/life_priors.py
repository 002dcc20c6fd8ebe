"""What is expected of lives before any learning. On an axis of bands, the last is for a missing value."""

import numpy as np

from grouplink.tasks.persons.mentions import MARRIED, SINGLE
from grouplink.tasks.persons.stages import BIRTH, COUPLE, DEATH, KINDS, LONE, MARRIAGE, UNIONS

# fmt: off
GAPS = np.array([
    -0.8, -0.01, 0.02, 0.08, 0.25, 0.5, 1, 2, 3, 5, 8, 12, 15, 18, 21, 24, 27, 30, 35, 40, 50, 60, 70, 80, 90
])
# fmt: on


def _priors() -> tuple[np.ndarray, np.ndarray]:
    """The years that may lie between two stages, and how often a year one follows the other at each gap."""
    window = np.tile([np.inf, -np.inf], (KINDS, KINDS, 1))
    window[BIRTH, UNIONS], window[BIRTH, DEATH] = (12, 80), (-0.6, 110)
    window[UNIONS, UNIONS], window[UNIONS, DEATH] = (-25, 50), (-0.8, 90)
    middle = (np.append(-2, GAPS) + np.append(GAPS, 100)) / 2

    def curve(rates: dict[float, float]) -> np.ndarray:
        return np.append(np.exp(np.interp(middle, list(rates), np.log(list(rates.values())))), 0.005)

    timing = np.ones((KINDS, KINDS, len(GAPS) + 2))
    timing[BIRTH, UNIONS] = curve({13: 1e-4, 17: 0.005, 23: 0.03, 28: 0.02, 40: 0.002, 70: 2e-5})
    timing[BIRTH, COUPLE] /= 3
    timing[BIRTH, LONE] /= 20
    timing[BIRTH, DEATH] = curve(
        {-0.4: 0.003, 0: 1, 0.15: 0.15, 1: 0.04, 4: 0.01, 10: 0.003, 80: 0.002, 95: 2e-4}
    )
    timing[UNIONS, UNIONS] = curve({-0.4: 2e-4, 0: 0.002, 1: 0.015, 3: 0.01, 10: 0.002, 35: 1e-4})
    timing[UNIONS, COUPLE] /= 3
    timing[UNIONS, LONE] /= 20
    timing[UNIONS, DEATH] = curve({-0.4: 0.005, 0: 0.2, 0.3: 0.03, 3: 0.015, 40: 0.01, 60: 0.002, 80: 2e-5})
    return window, np.stack([timing] * 3)


WINDOW, TIMING = _priors()  # TIMING is [sex, earlier kind, later kind, band of GAPS].

# Factors on those rates. Most have a row for a union, then one for a death.
AGES = (14, 30, 45, 60, 75, 90, 100)
AGE_THEN = np.array(
    [[0.1, 1.5, 1, 0.5, 0.05, 0.002, 0.001, 0.001, 1], [0.1, 0.7, 0.7, 1, 1.5, 1, 0.1, 0.005, 1]]
)
AGES_AT_LAST_BIRTH = (42, 47, 55)
LAST_BIRTH = np.array([[1, 1, 1, 0.5, 1], [1, 0.5, 0.05, 1e-4, 1], [1, 1, 1, 1, 1]])  # by sex
# By the sign that someone was dead by some time: a stage after that, in the two years up to it, or earlier.
YEARS_UNTIL_DEAD = (-0.05, 2)
DEAD_BY = np.tile([[0.05, 1, 1, 1], [0.05, 4, 2, 1]], (4, 1, 1))
ALIVE_ON = np.array([[1, 1, 1], [1, 0.1, 1]])  # after someone is last thought to be alive, or before
# By marital status: before the partner's death, in the three years after it, or later.
YEARS_WIDOWED = (0, 3)
PARTNER = np.array([[[0.1, 5, 2, 1]] * 4, [[1, 1, 1, 1], [1, 1, 1, 1], [1.5, 0.5, 0.5, 1], [0.1, 2, 2, 1]]])
# [earlier kind, union or death, band of YOUTH, status, kin named]
YOUTH = (14, 25)
FORM = np.ones((KINDS, 2, 4, 4, 4))
FORM[BIRTH, :, :, MARRIED:] = 0.3
FORM[BIRTH, :, 0, MARRIED:] = 1e-3
FORM[MARRIAGE:LONE, :, :, SINGLE] = 0.1

# The share of ages that are out by each number of spreads. The last is for a missing age.
AGE_ERRORS = np.array([0, 0.15, 0.3, 0.6, 1, 1.5, 2.5, 4, 7])
AGE = np.tile([0.17, 0.15, 0.22, 0.18, 0.12, 0.09, 0.04, 0.015, 0.015, 1], (4, 1))
# How often a year a sibling or the like appears: by the kinds, the gap and the years between their births.
RELATIVES_GAPS, YEARS_APART = (12, 20, 32, 50), (3, 8, 15)
RELATIVES = np.tile([3e-3, 3e-3, 1e-3, 1e-4, 1e-3], (KINDS, KINDS, len(RELATIVES_GAPS) + 2, 1))
