"""What each attribute is worth: log2(m / u), after Fellegi and Sunter (1969).

Where both values are present, m is the chance that they are equal in a true pair, and u in any pair.
"""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grouplink.blocking.blockers import Pass
from grouplink.blocking.blocks import joint_key
from grouplink.blocking.candidates import Candidates, areas_of, runs, sample_pairs
from grouplink.blocking.quality import pairs_within
from grouplink.compiled import bare_kernel, in_threads
from grouplink.errors import InputError
from grouplink.records.types import Records

logger = logging.getLogger(__name__)

# A pattern has a digit in base 3 for each attribute, and fits in 64 bits.
_ABSENT, _DISAGREE, _AGREE = 0, 1, 2
MAX_ATTRIBUTES = 39
ITERATIONS = 20_000  # each takes microseconds, and four names alone can need over a thousand
SAMPLE_PAIRS = 30_000_000


def equal_weights(records: Records, attributes: Sequence[str]) -> dict[str, float]:
    """1 for each attribute, but 0 for an empty one."""
    return {name: float(bool(records.columns[name].values)) for name in attributes}


def count_patterns(records: Records, candidates: Candidates, attributes: Sequence[str]) -> Counter[int]:
    """How many candidates have each pattern of agreeing, disagreeing and missing."""
    if len(attributes) > MAX_ATTRIBUTES:
        raise InputError(f"weights can be learnt for {MAX_ATTRIBUTES} attributes, not {len(attributes)}")
    codes = np.stack([records.columns[name].codes for name in attributes], axis=1)

    def count(run: tuple[int, int]) -> dict[int, int]:
        patterns = np.empty(candidates.starts[run[1]] - candidates.starts[run[0]], np.int64)
        _patterns(*candidates, codes, *run, patterns)
        distinct, counts = np.unique(patterns, return_counts=True)
        return dict(zip(distinct.tolist(), counts.tolist(), strict=True))

    total: Counter[int] = Counter()
    for counts in in_threads(count, runs(candidates.starts)):
        total.update(counts)
    return total


@bare_kernel
def _patterns(
    starts: np.ndarray, partners: np.ndarray, codes: np.ndarray, begin: int, end: int, patterns: np.ndarray
) -> None:
    for record in range(begin, end):
        for k in range(starts[record], starts[record + 1]):
            pattern, other = 0, np.uint32(partners[k])
            for attribute in range(codes.shape[1]):
                a, b = codes[record, attribute], codes[other, attribute]
                pattern = 3 * pattern + ((a | b) >= 0) * (_DISAGREE + (a == b))
            patterns[k - starts[begin]] = pattern


def fellegi_sunter(
    records: Records,
    attributes: Sequence[str],
    passes: Sequence[Pass],
    *,
    within: str | None = None,
    iterations: int = ITERATIONS,
) -> pd.DataFrame:
    """m, u and weight by attribute, without labels, from the pairs of `passes`. Others count as non-matches.

    The passes must let each attribute disagree, or its m comes out as 1.
    """
    candidates, sampled = sample_pairs(records, passes, within=within, most=SAMPLE_PAIRS)
    patterns = count_patterns(records, candidates, attributes)
    areas = areas_of(records, within)
    u = _agreement(records, attributes, areas)
    distinct = sorted(patterns)
    counts = np.array([patterns[pattern] for pattern in distinct]) / sampled
    states = np.array(distinct, np.int64)[:, None] // 3 ** np.arange(len(attributes))[::-1] % 3
    agree, disagree = states == _AGREE, states == _DISAGREE
    all_pairs = max(pairs_within(areas), 1)

    def log_chance(of_agreeing: np.ndarray) -> np.ndarray:
        chance = np.clip(of_agreeing, 1e-12, 1 - 1e-12)
        return (agree * np.log(chance) + disagree * np.log1p(-chance)).sum(axis=1)

    by_chance = log_chance(u)
    m, share = np.maximum(u, 0.9), min(len(records) / all_pairs, 0.5)
    for _ in range(iterations):
        share = np.clip(share, 1e-15, 1 - 1e-15)
        log_odds = np.log(share / (1 - share)) + log_chance(m) - by_chance
        matches = (counts * np.exp(-np.logaddexp(0, -log_odds)))[:, None]
        before, m = m, _ratio((matches * agree).sum(axis=0), (matches * (agree | disagree)).sum(axis=0))
        share = matches.sum() / all_pairs
        if converged := np.abs(m - before).max() < 1e-6:
            break
    else:
        logger.warning(
            "EM did not converge in %d iterations, so the weights are rough: raise `em_iterations`",
            iterations,
        )
    return _weights(attributes, m, u).assign(converged="yes" if converged else "no")


def fellegi_sunter_from_truth(
    records: Records, attributes: Sequence[str], truth: np.ndarray, *, within: str | None = None
) -> pd.DataFrame:
    """m, u and weight by attribute, with m counted over the true pairs. -1 in `truth` is unlabelled."""
    u = _agreement(records, attributes, areas_of(records, within))
    return _weights(attributes, _agreement(records, attributes, truth), u)


def _agreement(records: Records, attributes: Sequence[str], groups: np.ndarray) -> np.ndarray:
    """By attribute: of the pairs in one group that have both values, the share in which they are equal."""
    codes = [records.columns[name].codes for name in attributes]
    equal = [pairs_within(joint_key([groups, column])) for column in codes]
    present = [pairs_within(groups[column >= 0]) for column in codes]
    return _ratio(np.array(equal), np.array(present))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


def _weights(attributes: Sequence[str], m: np.ndarray, u: np.ndarray) -> pd.DataFrame:
    # Rounded, so that the last bits of a machine's logarithms cannot move an edge across a threshold.
    weight = np.log2(np.maximum(_ratio(m, u), 1)).round(4)
    return pd.DataFrame(
        {"m": m.round(6), "u": u, "weight": weight}, index=pd.Index(attributes, name="attribute")
    )
