"""Compare the candidates' attributes. Values repeat, so each distinct pair of values is compared once."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from grouplink.blocking.candidates import Candidates
from grouplink.comparison.comparators import compare_values
from grouplink.compiled import bare_kernel, in_threads
from grouplink.errors import InputError
from grouplink.plugins import Choice
from grouplink.records.types import MISSING, Column, Records

# Similarities are whole millionths, so that ties and thresholds are exact.
SCALE = 1_000_000
ONE_MISSING, BOTH_MISSING = -1, -2


def millionths(similarity: npt.ArrayLike) -> np.ndarray:
    return np.rint(np.multiply(similarity, SCALE)).astype(np.int32)


class Comparison(NamedTuple):
    """One attribute of the candidates. Pair k has the similarity `similarity[levels[k]]`."""

    levels: np.ndarray  # uint16, unless there are more levels than that
    similarity: np.ndarray  # millionths, ONE_MISSING or BOTH_MISSING


def compare(
    records: Records,
    candidates: Candidates,
    attributes: Sequence[str],
    comparators: Mapping[str, Choice] | None = None,
    folder: Path | None = None,
) -> dict[str, Comparison]:
    """Each attribute's comparison, by its comparator or the default. A user's own may lie in `folder`."""

    def compare_one(name: str) -> Comparison:
        try:
            return _compare(records.columns[name], candidates, (comparators or {}).get(name), folder)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    return dict(zip(attributes, in_threads(compare_one, attributes), strict=True))


def _compare(
    column: Column, candidates: Candidates, choice: Choice | None, folder: Path | None
) -> Comparison:
    order = np.flatnonzero(np.diff(candidates.starts))
    order = order[np.argsort(column.codes[order])]
    index, a, b = (np.empty(len(candidates.partners), np.int32) for _ in range(3))
    slots = np.full(len(column.values) + 1, -1, np.int32)
    count = _distinct_values(*candidates, column.codes, order, slots, index, a, b)
    a, b = a[:count], b[:count]

    scores = np.where(a == b, np.int32(BOTH_MISSING), np.int32(ONE_MISSING))
    present = (a != MISSING) & (b != MISSING)
    scores[present] = millionths(compare_values(column, a[present], b[present], choice, folder))

    scores -= BOTH_MISSING
    occurs = np.zeros(SCALE + 1 - BOTH_MISSING, np.bool_)
    occurs[scores] = True
    distinct = np.flatnonzero(occurs)
    level = np.zeros(len(occurs), np.uint16 if len(distinct) <= 2**16 else np.uint32)
    level[distinct] = np.arange(len(distinct))
    return Comparison(level[scores][index], (distinct + BOTH_MISSING).astype(np.int32))


@bare_kernel
def _distinct_values(
    starts: np.ndarray,
    partners: np.ndarray,
    codes: np.ndarray,
    order: np.ndarray,
    slots: np.ndarray,
    index: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
) -> int:
    """List the distinct pairs of values in `a` and `b`, and each candidate's place there in `index`.

    Records come ordered by value, so one slot for each partner's value does the work of a hash table.
    """
    count, opened, value = 0, 0, MISSING
    for record in order:
        if codes[record] != value:
            value, opened = codes[record], count
        for k in range(starts[record], starts[record + 1]):
            other = codes[partners[k]]
            if slots[other + 1] < opened:
                slots[other + 1], a[count], b[count] = count, value, other
                count += 1
            index[k] = slots[other + 1]
    return count
