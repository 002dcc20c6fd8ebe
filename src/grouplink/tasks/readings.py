"""Clusters that could be read another way: as twins, namesakes, branches or sizes."""

import re

import numpy as np

from grouplink.model.batch import Batch
from grouplink.model.frequencies import chance_of_agreeing
from grouplink.model.levels import ALIKE, SAME, levels_of
from grouplink.partitions import in_order_of, pack, unpack

TWO_READINGS = 0.89  # the most confidence in a link that could be read another way
_DIGITS = re.compile(r"\d+")


def dissent(
    batch: Batch, labels: np.ndarray, attribute: int, unlike: int = ALIKE, by_numbers: bool = False
) -> np.ndarray:
    """The records whose value is unlike their cluster's commonest, or whose cluster has no majority.

    Values are unlike from the level `unlike` on. With `by_numbers`, so are two with different numbers.
    """
    codes = batch.register.codes[:, attribute]
    held = np.flatnonzero((codes >= 0) & (np.bincount(labels)[labels] > 1))
    pairs, counts = np.unique(pack(labels[held], codes[held]), return_counts=True)
    commonest = np.zeros(len(labels), np.int64)
    clusters, values = unpack(pairs[np.argsort(counts, kind="stable")])
    commonest[clusters] = values
    own, usual = codes[held], commonest[labels[held]]
    levels = levels_of(batch.words, batch.register.kinds[attribute], own, usual)[0]
    odd = levels >= unlike
    for k in np.flatnonzero(~odd & (levels > SAME)).tolist() if by_numbers else ():
        mine, theirs = (set(_DIGITS.findall(batch.values[code])) for code in (own[k], usual[k]))
        odd[k] = not (mine <= theirs or theirs <= mine)
    against, voters = (np.bincount(labels[held], votes, len(labels)) for votes in (odd, None))
    found = (2 * against >= np.maximum(voters, 1))[labels]
    found[held[odd]] = True
    found |= (codes < 0) & (against[labels] > 1)  # Where there are two parties, a blank could be with either.
    return found


def steadily_differs(batch: Batch, labels: np.ndarray, attribute: int) -> bool:
    """Whether a cluster's records hardly agree more on a varied column than strangers do."""
    codes = batch.register.codes[:, attribute]
    held = np.flatnonzero(codes >= 0)
    held = held[in_order_of(labels[held])]
    together = labels[held[1:]] == labels[held[:-1]]
    x, y = codes[held[1:]][together], codes[held[:-1]][together]
    unlike = levels_of(batch.words, batch.register.kinds[attribute], x, y)[0] >= ALIKE
    return len(unlike) >= 4 and chance_of_agreeing(codes) < 0.4 and unlike.mean() > 0.6
