"""The likelihood of one cluster, relative to its records being unrelated, as a product of named terms.

Each record in turn, in order of date, adds

    opening   if it is the first: the odds that it opens a cluster, as a stranger or as a relative
    size      the chance that another record follows, or that none does
    dates     how much likelier its date is after the record before than among all records
    copying   how much it gains from being perhaps a close copy of one earlier record
    two_names a penalty if it repeats a name that is unlike another which the cluster repeats
    and for each attribute, the mean over the earlier records of m / u
"""

from typing import NamedTuple

import numpy as np

from grouplink.compiled import bare_kernel, inline_kernel
from grouplink.model.batch import Batch, Register
from grouplink.model.calendar import UNDATED
from grouplink.model.levels import ALIKE, CLOSE, OTHER, SAME, compare
from grouplink.model.masks import WIDTH, first_of, only
from grouplink.model.parameters import (
    COPY,
    GAP_EDGES,
    LONG_GAP_DAYS,
    RANKS,
    SECOND,
    TWIN_DAYS,
    YEARS_SINCE_FIRST,
    Parameters,
    opening_odds,
)
from grouplink.model.vocabulary import Vocabulary

TERMS = ("opening", "size", "dates", "copying", "two_names")  # and then the attributes
OPENING, SIZE, DATES, COPYING, TWO_NAMES, ATTRIBUTES = range(len(TERMS) + 1)
NO_GAP = -1
FURTHEST = 2  # steps back, and times repeated, beyond which `attention` is the same


class Weights(NamedTuple):
    """Parameters, worked out for one batch."""

    ratio: np.ndarray  # [attribute, context, level]: m / u, but for the values' rarity
    anyway: np.ndarray  # likewise: the part of m / u that does not grow with rarity
    attention: np.ndarray
    gaps_below: np.ndarray  # by day
    grows: np.ndarray  # [rank, growth class, band of years since the first]
    copying: float
    two_names: float
    opens: np.ndarray  # per record


class Table(NamedTuple):
    """Room for the comparisons among a few records, and for the terms of a cluster of them."""

    members: np.ndarray
    levels: np.ndarray  # [later, attribute, earlier]
    rarity: np.ndarray  # likewise; 0 if either value is missing
    likeness: np.ndarray  # [member, member]: the likelihood ratio of the two alone
    as_copy: np.ndarray
    chosen: np.ndarray  # the members being scored, by rank
    repeats: np.ndarray  # [attribute, rank]: how often that member's value has been repeated so far
    terms: np.ndarray  # [rank, term]


def weigh(parameters: Parameters, batch: Batch, related: np.ndarray) -> Weights:
    ratio = parameters.m / batch.u[:, None, :]
    ratio[..., : CLOSE + 1] = np.minimum(ratio[..., : CLOSE + 1], 1)  # near is never better than the same
    # A value is kept, or else drawn afresh and so perhaps the same by chance, as common values often are.
    chance, anyway = batch.agreeing[:, None], np.zeros_like(ratio)
    ratio[..., SAME] = np.maximum((parameters.m[..., SAME] - chance) / (1 - chance), 0.01)
    anyway[..., SAME] = 1 - ratio[..., SAME]
    odds = parameters.rank_odds[:, None, None] * parameters.growth_factors
    return Weights(
        ratio=ratio,
        anyway=anyway,
        attention=parameters.attention,
        gaps_below=np.interp(np.arange(GAP_EDGES[-1] + 1), GAP_EDGES, np.cumsum([0, *parameters.gaps])),
        grows=odds / (1 + odds),
        copying=float(parameters.copying),
        two_names=float(parameters.two_names),
        opens=opening_odds(parameters, batch.register.opening_class, related),
    )


def empty_table(attributes: int) -> Table:
    return Table(
        members=np.zeros(WIDTH, np.int64),
        levels=np.zeros((WIDTH, attributes, WIDTH), np.uint8),
        rarity=np.zeros((WIDTH, attributes, WIDTH), np.float32),
        likeness=np.zeros((WIDTH, WIDTH)),
        as_copy=np.zeros((WIDTH, WIDTH)),
        chosen=np.zeros(WIDTH, np.int64),
        repeats=np.zeros((attributes, WIDTH), np.uint8),
        terms=np.ones((WIDTH, ATTRIBUTES + attributes)),
    )


@inline_kernel
def evidence(register: Register, words: Vocabulary, attribute: int, i: int, j: int) -> tuple[int, float]:
    """The level of two records' values, and the rarity of what they share: 0 if they say nothing.

    They say nothing if either is missing, or if they differ along with the attribute that they move with.
    """
    x, y = register.codes[i, attribute], register.codes[j, attribute]
    if x < 0 or y < 0:
        return OTHER, 0.0
    level, chance = compare(words, register.kinds[attribute], x, y)
    if level > CLOSE:
        other = register.moves_with[attribute]
        if other < 0 or min(register.codes[i, other], register.codes[j, other]) < 0:
            return level, 1.0
        return level, 1.0 if register.codes[i, other] == register.codes[j, other] else 0.0
    return level, chance * min(register.rarity[i, attribute], register.rarity[j, attribute])


@inline_kernel
def m_over_u(weights: Weights, attribute: int, context: int, level: int, rarity: float) -> float:
    return rarity * weights.ratio[attribute, context, level] + weights.anyway[attribute, context, level]


@inline_kernel
def counted_once(register: Register, record: int, attribute: int, ratio: float) -> float:
    """A value that follows from another column says nothing, though a name that differs still tells."""
    if ratio < 1 and register.identifying[attribute]:
        return ratio
    return ratio + register.explained[record, attribute] * (1 - ratio)


@inline_kernel
def timing(register: Register, weights: Weights, later: int, earlier: int, rank: int) -> float:
    """How much likelier a record's date is as the next in a cluster of `rank` records than among them all."""
    if register.day[later] == UNDATED:
        return rank / register.density[later]
    gap = register.day[later] - register.day[earlier]
    error = register.day_error[later] + register.day_error[earlier]
    high = min(gap + error + 1, len(weights.gaps_below) - 1)
    low = high - 2 * error - 1
    share = weights.gaps_below[high] - weights.gaps_below[max(low, 0)]
    return share / (high - low) / register.density[later]


@bare_kernel
def fill(register: Register, words: Vocabulary, weights: Weights, table: Table, size: int) -> None:
    """Compare the table's first `size` members with each other."""
    for later in range(size):
        table.likeness[later, later] = 0
        for earlier in range(later):
            i, j, likeness, as_copy = table.members[later], table.members[earlier], 1.0, 1.0
            for attribute in range(len(register.kinds)):
                level, rarity = evidence(register, words, attribute, i, j)
                table.levels[later, attribute, earlier] = level
                table.rarity[later, attribute, earlier] = rarity
                if rarity:
                    likeness *= counted_once(
                        register, i, attribute, m_over_u(weights, attribute, SECOND, level, rarity)
                    )
                    as_copy *= counted_once(
                        register, i, attribute, m_over_u(weights, attribute, COPY, level, rarity)
                    )
            table.likeness[later, earlier] = table.likeness[earlier, later] = likeness
            table.as_copy[later, earlier] = as_copy


@bare_kernel
def score(register: Register, weights: Weights, table: Table, mask: int) -> float:
    """The log likelihood ratio of the table's members in `mask`. Leaves its terms in the table."""
    total, rank, terms = 0.0, 0, table.terms
    while mask:
        member = table.chosen[rank] = first_of(mask)
        record, mask = table.members[member], mask ^ only(member)
        drawn = 1.0
        for attribute in range(len(register.kinds)):
            terms[rank, ATTRIBUTES + attribute] = _draws(register, weights, table, rank, attribute)
            drawn *= terms[rank, ATTRIBUTES + attribute]
        if rank:
            copied = 0.0
            for k in range(rank if weights.copying else 0):
                copied += table.as_copy[member, table.chosen[k]] / rank
            terms[rank, COPYING] = 1 - weights.copying + weights.copying * copied / drawn
            terms[rank, DATES] = timing(
                register, weights, record, table.members[table.chosen[rank - 1]], rank
            )
        else:
            terms[rank, OPENING] = weights.opens[record]
        terms[rank, TWO_NAMES] = weights.two_names ** note_repeats(register, table, rank)
        grows = weights.grows[growth_cell(register, table, rank)]
        terms[rank, SIZE] = grows if mask else 1 - grows
        for term in range(ATTRIBUTES):
            drawn *= terms[rank, term]
        total, rank = total + np.log(drawn), rank + 1
    return total


@inline_kernel
def growth_cell(register: Register, table: Table, rank: int) -> tuple[int, int, int]:
    """What the chance of a further record depends on."""
    record, first, band = table.members[table.chosen[rank]], table.members[table.chosen[0]], 0
    for years in YEARS_SINCE_FIRST:
        band += (register.day[record] != UNDATED) & (register.day[record] - register.day[first] > 365 * years)
    return min(rank, RANKS - 1), register.growth_class[record], band


@inline_kernel
def gap_before(register: Register, table: Table, rank: int) -> int:
    day = register.day[table.members[table.chosen[rank]]]
    return NO_GAP if day == UNDATED else day - register.day[table.members[table.chosen[rank - 1]]]


@inline_kernel
def context_of(gap: int, earlier_values: int) -> int:
    return COPY if 0 <= gap <= TWIN_DAYS else SECOND + (earlier_values > 1) + 2 * (gap > LONG_GAP_DAYS)


@inline_kernel
def values_before(table: Table, rank: int, attribute: int) -> int:
    """How many earlier members have a value to compare with this one's."""
    count = 0
    for k in range(rank):
        count += table.rarity[table.chosen[rank], attribute, table.chosen[k]] > 0
    return count


@inline_kernel
def _draws(register: Register, weights: Weights, table: Table, rank: int, attribute: int) -> float:
    """A value is a more or less faithful repeat of one of the earlier ones, chosen by `attention`."""
    earlier_values = values_before(table, rank, attribute)
    if not earlier_values:
        return 1.0
    member, context = table.chosen[rank], context_of(gap_before(register, table, rank), earlier_values)
    likelihood, offered, back = 0.0, 0.0, 0
    for k in range(rank - 1, -1, -1):
        rarity = table.rarity[member, attribute, table.chosen[k]]
        if rarity:
            level = table.levels[member, attribute, table.chosen[k]]
            attention = weights.attention[attribute, back, table.repeats[attribute, k]]
            likelihood += attention * m_over_u(weights, attribute, context, level, rarity)
            offered += attention
            back = min(back + 1, FURTHEST)
    return counted_once(register, table.members[member], attribute, likelihood / offered)


@inline_kernel
def note_repeats(register: Register, table: Table, rank: int) -> int:
    """Count a member's values as repeats. Returns how many are names that an unlike name recurs beside."""
    member, contested = table.chosen[rank], 0
    for attribute in range(len(table.repeats)):
        times, rival_times = 0, 0
        for k in range(rank):
            level = table.levels[member, attribute, table.chosen[k]]
            if level == SAME:
                times = table.repeats[attribute, k] = min(table.repeats[attribute, k] + 1, FURTHEST)
            elif level >= ALIKE:
                rival_times = max(rival_times, table.repeats[attribute, k])
        table.repeats[attribute, rank] = times
        contested += register.identifying[attribute] and 0 < times <= rival_times
    return contested
