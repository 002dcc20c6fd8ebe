"""Which two spellings of a name could be one person's."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from nicknames import NickNamer

from grouplink.authors.names import EASTERN_SURNAMES, GENERATIONS, is_ideographic
from grouplink.model.levels import STRAY_SLIP, TEXT, levels_of
from grouplink.model.vocabulary import code
from grouplink.records.text import sorted_column

# How two spellings differ, from the most usual to the least. A pair has the last kind that applies.
KINDS = ("middle name", "initial", "nickname", "slip", "part")
MIDDLE, INITIAL, NICKNAME, SLIP, PART = range(len(KINDS))
_PARTICLES = {
    *("da", "das", "de", "dei", "del", "della", "den", "der", "di", "do", "dos", "du"),
    *("la", "las", "le", "los", "ten", "ter", "van", "von", "zu"),
}
_GENERATIONS = {word: word for word in GENERATIONS} | {"junior": "jr", "filho": "jr", "neto": "iii"}
_SHORTEST_SLIP = 6  # Shorter words that differ by a letter are mostly different names.
_MOST_WORDS = 8  # More is a committee.


class Spelling(NamedTuple):
    first: str  # empty if the name is not a person's given names and surname
    middle: tuple[str, ...]
    last: str
    generation: str


class Links(NamedTuple):
    """Pairs of spellings that could be one person's."""

    short: np.ndarray
    long: np.ndarray
    kind: np.ndarray
    nested: np.ndarray  # whether `short` says nothing that `long` does not


def parse(name: str) -> Spelling:
    """A normalised name's parts.

    >>> parse("jose c da silva filho")
    Spelling(first='jose', middle=('c',), last='silva', generation='jr')
    """
    words = name.split()
    if not 1 < len(words) <= _MOST_WORDS:
        return Spelling("", (), name, "")
    if is_ideographic(name):
        return Spelling(words[1], (), words[0], "")
    generation = _GENERATIONS[words.pop()] if len(words) > 2 and words[-1] in _GENERATIONS else ""
    first, *middle, last = words
    if last not in EASTERN_SURNAMES:
        middle = [word for word in middle if word not in _PARTICLES]
    return Spelling(first, tuple(middle), last, generation)


def initial(word: str) -> str:
    """The first letter, or the whole word in a script that has no initials."""
    return word[0] if word[:1].islower() else word


def link_spellings(spellings: Sequence[Spelling]) -> Links:
    """Look each spelling up under the ways that it might be shortened or misspelt."""
    with_ends: dict[tuple[str, str], list[int]] = defaultdict(list)
    for k, spelling in enumerate(spellings):
        with_ends[spelling.first, spelling.last].append(k)
    firsts, lasts = ([ends[side] for ends in with_ends] for side in (0, 1))
    other_firsts, other_lasts = _nicknames(set(firsts)), _slips(lasts)
    for word, slips in _slips(firsts).items():
        other_firsts[word] = slips | other_firsts[word]

    found = {}
    for k, long in enumerate(spellings):
        for first, middle, last, kind in _readings(long, other_firsts[long.first], other_lasts[long.last]):
            for other in with_ends.get((first, last), ()):
                if other != k and (other, k) not in found and (k, other) not in found:
                    short = spellings[other]
                    if fit := _fit(short, Spelling(first, middle, last, long.generation), kind):
                        found[other, k] = fit
    rows = np.array([(*pair, *fit) for pair, fit in found.items()], np.int64).reshape(-1, 4)
    return Links(rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3] > 0)


def _readings(
    name: Spelling, firsts: dict[str, int], lasts: dict[str, int]
) -> Iterator[tuple[str, tuple[str, ...], str, int]]:
    first, middle, last, _ = name
    if not first:
        return
    yield first, middle, last, MIDDLE
    letter, eastern = initial(first), last in EASTERN_SURNAMES
    if letter != first:
        yield letter, middle, last, INITIAL
        if eastern and not middle:  # Kehjiann as K. J.
            yield from ((letter, (second,), last, INITIAL) for second in dict.fromkeys(first[2:-1]))
        for other, kind in firsts.items():
            if kind == NICKNAME or not eastern:  # Jian, Jianmo and Jianbo are three names.
                yield other, middle, last, kind
        yield from ((first, middle, other, kind) for other, kind in lasts.items())
        if len(last) > 1:  # The surname first, without a comma.
            yield (last, (first, *middle[:-1]), middle[-1], PART) if middle else (last, (), first, PART)
    if middle and len("".join(middle) if eastern else middle[0]) > (
        5 if eastern else 1
    ):  # Known by the second name.
        yield middle[0], middle[1:], last, PART
    if middle and len(middle[-1]) > 1 and not eastern:  # A double surname, cut short or closed up.
        yield first, middle[:-1], middle[-1], PART
        yield letter, middle[:-1], middle[-1], PART
        yield first, middle[:-1], middle[-1] + last, SLIP


def _fit(short: Spelling, long: Spelling, kind: int) -> tuple[int, bool] | None:
    """The kind, and whether `short` is nested in `long`, if what lies between their like ends agrees."""
    if short.generation and long.generation and short.generation != long.generation:
        return None
    fewer, more = sorted((short.middle, long.middle), key=len)
    rest = iter(more)
    if not all(any(_alike(word, other) for other in rest) for word in fewer):
        return None
    # With the same ends, a pair is met from both sides: take it when the fuller name is `long`.
    if kind == MIDDLE and _fullness(short) > _fullness(long):
        return None
    nested = len(short.middle) <= len(long.middle) and _fullness(short) <= _fullness(long)
    if short.last in EASTERN_SURNAMES and len(short.first) > 1 and not fewer and more and len(more[0]) > 1:
        kind = PART
    return kind, nested and kind <= INITIAL


def _fullness(name: Spelling) -> tuple[int, int]:
    return sum(map(len, name.middle)), len(name.generation)


def _alike(a: str, b: str) -> bool:
    return a == b or a == b[0] or b == a[0]


def _nicknames(words: Collection[str]) -> dict[str, dict[str, int]]:
    """For each given name, its short forms in the file: the known ones, and its first letters."""
    known = NickNamer().nickname_lookup
    short: dict[str, dict[str, int]] = defaultdict(dict)
    for word in words:
        if word.isalpha():
            short[word] = {word[:k]: PART for k in range(3, len(word) - 1) if word[:k] in words}
            # Jane is listed for Jean, and Maria for Mary. Only a shorter word is safe.
            usual = sorted(other for other in known.get(word, ()) if len(other) < len(word))
            short[word] |= {other: NICKNAME for other in usual if other in words and other + "a" != word}
    return short


def _slips(words: list[str]) -> dict[str, dict[str, int]]:
    """For each word, those that it may be a slip for: a letter apart, with one of the two much the rarer."""
    column = sorted_column(np.arange(len(words)), words)
    # Two such words are the same when a letter is taken from one, or from each.
    sharing = defaultdict(list)
    for k, word in enumerate(column.values):
        if len(word) >= _SHORTEST_SLIP - 1 and word.isalpha():
            cuts = range(1, len(word)) if len(word) >= _SHORTEST_SLIP else ()
            for stump in {word, *(word[:cut] + word[cut + 1 :] for cut in cuts)}:
                sharing[stump].append(k)
    pairs = np.array([pair for near in sharing.values() if near[1:] for pair in combinations(near, 2)])
    slips: dict[str, dict[str, int]] = defaultdict(dict)
    if len(pairs):
        levels, _ = levels_of(code({"word": column}, {"word": "text"}).words, TEXT, *pairs.T.copy())
        for a, b in pairs[levels == STRAY_SLIP].tolist():
            if not _other_sex(column.values[a], column.values[b]):
                slips[column.values[a]][column.values[b]] = SLIP
    return slips


def _other_sex(a: str, b: str) -> bool:
    """Francesco and Francesca, Ivanov and Ivanova."""
    return a.rstrip("aeiouy") == b.rstrip("aeiouy") and a.endswith("a") != b.endswith("a")
