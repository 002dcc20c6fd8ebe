"""The numbers that are learnt from a register: their priors, and how counts update them."""

from typing import NamedTuple

import numpy as np

from grouplink.model.levels import ALIKE, LEVELS, SAME, SIMILAR, VARIANT

# A value's level depends on the gap since the last birth, and on whether there is one earlier value or more.
CONTEXTS = ("twin_or_copy", "second", "later", "second_after_long_gap", "later_after_long_gap")
COPY, SECOND = 0, 1
TWIN_DAYS, LONG_GAP_DAYS = 2, 1461
# The prior share of gaps between births, by the day on which each band starts. No gap is impossible.
# fmt: off
_GAP_PRIOR = {
    0: .015, 3: .002, 150: .002, 270: .008, 330: .04, 420: .09, 540: .12, 660: .15, 780: .15, 900: .12,
    1020: .09, 1140: .06, 1260: .055, 1460: .04, 1750: .028, 2200: .017, 2900: .008, 4000: .003, 5500: .0015,
    8000: .0004, 14611: .0001,
}
# fmt: on
GAP_EDGES = np.array([*_GAP_PRIOR, 73_050])
RANKS = 32
# Bands of years since the wedding, from either end of the register, and since a family's first birth.
YEARS_MARRIED, YEARS_TO_EDGE, YEARS_SINCE_FIRST = (0, 1, 2, 3, 5, 10), (1.5, 3, 6), (10, 15, 20, 25)
LONE, UNMARRIED = 0, 1  # classes of record: see `Task.lone`
EDGE_CLASSES, SPAN_CLASSES = len(YEARS_TO_EDGE) + 1, len(YEARS_SINCE_FIRST) + 1
# The prior m of a name, and of a circumstance such as an address.
STEADY = np.array([0.9, 0.01, 0.04, 0.005, 0.015, 0.005, 0.008, 0.005, 0.012])
CHANGEABLE = np.array([0.6, 0.01, 0.05, 0.02, 0.05, 0.03, 0.04, 0.05, 0.15])
_MOST_INEXACT = 0.65
_SEVERAL, _STRICT = 3, 0.015  # see `Bounds.after`


class Parameters(NamedTuple):
    m: np.ndarray  # [attribute, context, level]
    attention: np.ndarray  # [attribute, steps back, times repeated]: which earlier value a record draws on
    gaps: np.ndarray  # the share in each band of GAP_EDGES
    opens: np.ndarray  # [marriage class, edge class]: the chance that a record is the first of its cluster
    relatives: dict[str, float]  # the share of clusters that are each kind of relative of an earlier one
    rank_odds: np.ndarray  # the odds that a cluster of each size grows
    growth_factors: np.ndarray  # [growth class, years since the first]: factors on those odds
    copying: np.ndarray  # the chance that a duplicate is a close copy of one earlier record
    two_names: np.ndarray  # the factor for each repeat of a name that an unlike name recurs beside


class Bounds(NamedTuple):
    """What learning may not exceed."""

    unlike: np.ndarray  # per attribute: m of the levels alike and other together
    relatives: dict[str, float]

    def after(self, m: np.ndarray) -> "Bounds":
        """Where learning presses against several bounds it is finding something else, so they tighten."""
        pressed = (self.unlike < 1) & (m[:, SECOND, SIMILAR:].sum(1) >= self.unlike * 0.999)
        strict = np.where(self.unlike < 1, np.minimum(self.unlike, _STRICT), 1)
        return self._replace(unlike=strict) if pressed.sum() >= _SEVERAL else self


class Counts(NamedTuple):
    """Expected counts of the events that the parameters govern."""

    levels: np.ndarray
    attended: np.ndarray  # [attribute, steps back, times repeated, chosen or offered]
    gap_days: np.ndarray
    firsts: np.ndarray  # per record
    growth: np.ndarray  # [rank, growth class, years since the first, stopped or grew]
    copies: np.ndarray


def prior(identifying: np.ndarray, relatives: dict[str, float]) -> Parameters:
    m = np.array([[STEADY if steady else CHANGEABLE] * len(CONTEXTS) for steady in identifying])
    m[:, COPY] = STEADY
    return Parameters(
        m=m,
        attention=np.ones((len(m), 3, 3)),
        gaps=np.array([*_GAP_PRIOR.values()]),
        opens=np.full((len(YEARS_MARRIED) + 3, EDGE_CLASSES), 0.3),
        relatives=relatives,
        rank_odds=np.ones(RANKS),
        growth_factors=np.ones((EDGE_CLASSES + 1, SPAN_CLASSES)),
        copying=np.array(0.5),
        two_names=np.array(1.0),
    )


def no_counts(attributes: int, records: int) -> Counts:
    return Counts(
        np.zeros((attributes, len(CONTEXTS), len(LEVELS))),
        np.zeros((attributes, 3, 3, 2)),
        np.zeros(GAP_EDGES[-1]),
        np.zeros(records),
        np.zeros((RANKS, EDGE_CLASSES + 1, SPAN_CLASSES, 2)),
        np.zeros(1),
    )


def opening_odds(parameters: Parameters, opening: np.ndarray, related: np.ndarray) -> np.ndarray:
    """For each record, the odds of starting a cluster: as a stranger, or as a relative of an earlier one."""
    return parameters.opens.ravel()[opening] + related @ np.array([*parameters.relatives.values()])


def update(
    now: Parameters,
    start: Parameters,
    counts: Counts,
    opening: np.ndarray,
    related: np.ndarray,
    bounds: Bounds,
) -> Parameters:
    """The M step: the parameters that fit the counts, each held to its prior by a few imagined records."""
    pooled = shrunk(counts.levels[:, SECOND:].sum(1), start.m[:, SECOND], 20)
    expected = np.repeat(pooled[:, None], len(CONTEXTS), axis=1)
    expected[:, COPY] = (start.m[:, COPY] + pooled) / 2
    chosen, offered = counts.attended[..., 0], counts.attended[..., 1]
    firsts = counts.firsts / opening_odds(now, opening, related)
    strangers = np.bincount(opening, firsts, now.opens.size).reshape(now.opens.shape) * now.opens
    records = np.bincount(opening, minlength=now.opens.size).reshape(now.opens.shape)
    relatives = {
        kind: min(
            (found * rate + 50 * start.relatives[kind]) / (counts.firsts.sum() + 50), bounds.relatives[kind]
        )
        for (kind, rate), found in zip(now.relatives.items(), firsts @ related, strict=True)
    }
    rank_odds, growth_factors = _fit_growth(counts.growth, start)
    return Parameters(
        m=_bounded(shrunk(counts.levels, expected, 50), bounds.unlike),
        attention=(chosen + 3) / (offered / now.attention + 3),
        gaps=shrunk(np.add.reduceat(counts.gap_days, GAP_EDGES[:-1]), start.gaps, 50),
        opens=(strangers + 10 * start.opens) / (records + 10),
        relatives=relatives,
        rank_odds=rank_odds,
        growth_factors=growth_factors,
        copying=(counts.copies[0] + 2 * start.copying) / (counts.growth[..., 1].sum() + 2),
        two_names=now.two_names,
    )


def _bounded(m: np.ndarray, most_unlike: np.ndarray) -> np.ndarray:
    """Hold the identifying attributes to their bounds. What other levels lose goes to the same."""
    bounded = most_unlike < 1
    for first, most in (
        (ALIKE, most_unlike[bounded, None]),
        (SIMILAR, 2 * most_unlike[bounded, None]),
        (VARIANT, _MOST_INEXACT),
    ):
        m[bounded, :, first:] *= np.minimum(most / m[bounded, :, first:].sum(-1), 1)[..., None]
    m[..., SAME] = 1 - m[..., VARIANT:].sum(-1)
    return m


def shrunk(counts: np.ndarray, towards: np.ndarray, records: int) -> np.ndarray:
    """Shares along the last axis, as if `records` more had been seen in the shares `towards`."""
    return (counts + records * towards) / (counts.sum(-1, keepdims=True) + records)


def _fit_growth(growth: np.ndarray, start: Parameters) -> tuple[np.ndarray, np.ndarray]:
    """Odds by rank times factors by class, by iterative scaling."""
    trials, grew = growth.sum(-1), growth[..., 1]
    base = (grew.sum() + 5 * start.rank_odds[0]) / (growth[..., 0].sum() + 5)
    rank_odds, factors = np.full(RANKS, base), start.growth_factors
    for _ in range(30):
        stops = trials / (1 + rank_odds[:, None, None] * factors)
        rank_odds = (grew.sum((1, 2)) + 3) / ((stops * factors).sum((1, 2)) + 3 / base)
        factors = (grew.sum(0) + 3) / ((stops * rank_odds[:, None, None]).sum(0) + 3 / start.growth_factors)
    return rank_odds, factors
