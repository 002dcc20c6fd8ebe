"""How two values of one attribute differ, as one of a few levels."""

import numpy as np

from grouplink.compiled import bare_kernel, inline_kernel
from grouplink.model.masks import size_of
from grouplink.model.vocabulary import BIGRAM_BLOCKS, BLANKS, EXACT, TEXT, YEAR, Vocabulary

# "Stray" says that one value is much rarer than the other, and so is likely a misspelling of it.
LEVELS = ("same", "variant", "stray_slip", "slip", "stray_close", "close", "similar", "alike", "other")
SAME, VARIANT, STRAY_SLIP, SLIP, STRAY_CLOSE, CLOSE, SIMILAR, ALIKE, OTHER = range(len(LEVELS))


@inline_kernel
def _one_edit_apart(letters: np.ndarray, x: int, x_end: int, y: int, y_end: int) -> bool:
    while x < x_end and y < y_end and letters[x] == letters[y]:
        x, y = x + 1, y + 1
    while x < x_end and y < y_end and letters[x_end - 1] == letters[y_end - 1]:
        x_end, y_end = x_end - 1, y_end - 1
    if x_end - x == 2 and y_end - y == 2:
        return (letters[x] == letters[y + 1]) & (letters[x + 1] == letters[y])
    return x_end - x <= 1 and y_end - y <= 1


@inline_kernel
def compare(words: Vocabulary, kind: int, x: int, y: int) -> tuple[int, float]:
    """The level of two values, and the chance of that variant where they are a learnt one (else 1)."""
    if x == y:
        return SAME, 1.0
    if kind == BLANKS:
        return min(CLOSE + size_of(np.uint64(words.low[x]) ^ np.uint64(words.low[y])), OTHER), 1.0
    for k in range(words.variant_starts[x], words.variant_starts[x + 1]):
        if words.variants[k] == y:
            return VARIANT, words.variant_chance[k]
    if kind == EXACT:
        return OTHER, 1.0
    gap = 0.0 if kind == TEXT else max(words.low[x] - words.high[y], words.low[y] - words.high[x])
    if kind == YEAR:
        return SLIP if gap <= 1 else OTHER - (gap <= 10) - (gap <= 4) - (gap <= 2), 1.0

    shared = 0
    for block in range(BIGRAM_BLOCKS):
        shared += size_of(words.bigrams[x, block] & words.bigrams[y, block])
    fewer = min(words.bigram_count[x], words.bigram_count[y])
    more = max(words.bigram_count[x], words.bigram_count[y])
    if more - shared <= 3 and _one_edit_apart(
        words.letters, words.starts[x], words.starts[x + 1] - 1, words.starts[y], words.starts[y + 1] - 1
    ):
        level = SLIP
    elif kind == TEXT:
        dice = 2 * shared / (fewer + more)
        inside = shared == fewer and fewer > 3
        prefix = shared >= fewer - 1 and words.letters[words.starts[x]] == words.letters[words.starts[y]]
        level = CLOSE if inside or prefix else OTHER - (dice >= 0.35) - (dice >= 0.55) - (dice >= 0.75)
    else:
        level = OTHER - (gap <= 1200) - (gap <= 400) - (gap <= 31)
    if level <= CLOSE:
        rarer, commoner = min(words.uses[x], words.uses[y]), max(words.uses[x], words.uses[y])
        level -= rarer == 1 or 10 * rarer <= commoner
    return level, 1.0


@bare_kernel
def _compare_many(
    words: Vocabulary, kind: int, x: np.ndarray, y: np.ndarray, levels: np.ndarray, chances: np.ndarray
) -> None:
    for k in range(len(x)):
        levels[k], chances[k] = compare(words, kind, x[k], y[k])


def levels_of(words: Vocabulary, kind: int, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`compare` for arrays of values, none of which is missing."""
    levels, chances = np.empty(len(x), np.int8), np.empty(len(x))
    x, y = (np.ascontiguousarray(codes, np.int32) for codes in (x, y))
    _compare_many(words, kind, x, y, levels, chances)
    return levels, chances
