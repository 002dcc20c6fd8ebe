"""The pairs of records that are worth considering, and each record's likeliest relatives."""

from typing import NamedTuple

import numpy as np

from grouplink.compiled import bare_kernel, in_threads, inline_kernel
from grouplink.model.batch import Batch, Register
from grouplink.model.blocks import Blocks, blocking_keys, blocks_of
from grouplink.model.calendar import UNDATED
from grouplink.model.levels import OTHER, SIMILAR, SLIP, STRAY_SLIP
from grouplink.model.parameters import COPY, SECOND, Parameters
from grouplink.model.score import Weights, counted_once, evidence, m_over_u, timing, weigh
from grouplink.model.task import Task
from grouplink.model.vocabulary import BLANKS, DATE, TEXT, Vocabulary

_LEAST_ODDS, _LEAST_RELATED = 3e-3, 0.1
_RELATED_DAYS = 4400  # within which a relative's family starts
_CHUNK = 2048
_MISSING = OTHER + 1


class Neighbours(NamedTuple):
    later: np.ndarray
    earlier: np.ndarray
    odds: np.ndarray  # that the later record directly follows the earlier one
    related: np.ndarray  # [record, kind of relative]: the best odds that it opens a related cluster


class Pair(NamedTuple):
    """Room to compare two records."""

    last_met: np.ndarray  # for each earlier record, the last one that it was compared with
    levels: np.ndarray
    ratios: np.ndarray  # [COPY or SECOND, attribute]: m / u


def neighbours(batch: Batch, task: Task, parameters: Parameters) -> Neighbours:
    blocks, size, names = blocks_of(blocking_keys(batch), batch.part), len(batch.part), list(batch.spans)
    relatives = task.relatives(names)
    # [kind of relative, attribute], and last what a cluster's own records share
    shared = np.array(
        [
            *(np.isin(names, relatives[kind].shares) for kind in parameters.relatives),
            np.ones(len(names), bool),
        ]
    )
    related = np.zeros((size, len(shared) - 1))
    weights = weigh(parameters, batch, related)
    step = min(_CHUNK, size // 8 + 1)

    def search(first: int) -> list[np.ndarray]:
        end = min(first + step, size)
        room = int(blocks.reach[blocks.places[blocks.starts[first] : blocks.starts[end]]].sum())
        found = Neighbours(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room), related)
        pair = Pair(np.zeros(end, np.int32), np.empty(len(names), np.int64), np.ones((2, len(names))))
        count = _search(batch.register, batch.words, weights, blocks, shared, (first, end), pair, found)
        return [field[:count].copy() for field in found[:3]]

    later, earlier, odds = map(np.concatenate, zip(*in_threads(search, range(0, size, step)), strict=True))
    return Neighbours(later, earlier, odds, related)


@bare_kernel
def _search(
    register: Register,
    words: Vocabulary,
    weights: Weights,
    blocks: Blocks,
    shared: np.ndarray,
    records: tuple[int, int],
    pair: Pair,
    found: Neighbours,
) -> int:
    """Compare each of a range of records, once, with the earlier ones that its blocks reach."""
    count = 0
    for i in range(*records):
        for k in range(blocks.starts[i], blocks.starts[i + 1]):
            for place in range(blocks.places[k] - blocks.reach[blocks.places[k]], blocks.places[k]):
                j = blocks.members[place]
                if pair.last_met[j] == i:
                    continue
                pair.last_met[j] = i
                at_best = _compare(register, words, weights, i, j, pair)
                follows = nearby = timing(register, weights, i, j, 1)
                if register.day[i] != UNDATED:
                    soon = register.day[i] - register.day[j] < _RELATED_DAYS
                    nearby = soon / _RELATED_DAYS / register.density[i]
                if at_best * max(follows, nearby) < _LEAST_ODDS:
                    continue
                likeness = _likeness(weights, pair, shared[-1])
                if likeness * max(follows, nearby) > _LEAST_ODDS and _could_be_one(register, pair):
                    found.later[count], found.earlier[count], found.odds[count] = i, j, likeness * follows
                    count += 1
                for kind in range(len(shared) - 1 if at_best * nearby > _LEAST_RELATED else 0):
                    # As in `timing`, an undated record may follow any record of a cluster, a birth only one.
                    odds, known = nearby * _likeness(weights, pair, shared[kind]), found.related[i, kind]
                    found.related[i, kind] = known + odds if register.day[i] == UNDATED else max(known, odds)
    return count


@inline_kernel
def _compare(register: Register, words: Vocabulary, weights: Weights, i: int, j: int, pair: Pair) -> float:
    """Fill in a pair's levels and ratios. Returns the product of the ratios above 1."""
    at_best = 1.0
    for attribute in range(len(register.kinds)):
        level, rarity = evidence(register, words, attribute, i, j)
        pair.levels[attribute], best = level if rarity else _MISSING, 1.0
        for context in range(COPY if weights.copying else SECOND, SECOND + 1):
            ratio = m_over_u(weights, attribute, context, level, rarity) if rarity else 1.0
            pair.ratios[context, attribute] = counted_once(register, i, attribute, ratio)
            best = max(best, pair.ratios[context, attribute])
        at_best *= best
    return at_best


@inline_kernel
def _could_be_one(register: Register, pair: Pair) -> bool:
    """They share a name or a birth date or, where hardly any can be compared, anything.

    A surname is not enough for two who were born months apart: slips seldom give such dates.
    """
    identifying, anything, surname, born_apart = 0, False, False, False
    for attribute in range(len(register.kinds)):
        level, kind = pair.levels[attribute], register.kinds[attribute]
        anything |= level <= SIMILAR and kind != BLANKS
        if register.identifying[attribute] and level != _MISSING:
            identifying += 1
            if level > (SIMILAR if kind == TEXT else SLIP):
                born_apart |= kind == DATE and level < OTHER
            elif register.surname[attribute]:
                surname = True
            else:
                return True
    return (surname and not born_apart) or (anything and identifying < 2)


@inline_kernel
def _likeness(weights: Weights, pair: Pair, shared: np.ndarray) -> float:
    """The likelihood ratio that a pair shares these attributes; 0 if it is the same in the others too."""
    drawn, copied, own, own_and_same = 1 - weights.copying, weights.copying, 0, 0
    for attribute in range(len(shared)):
        if shared[attribute]:
            drawn *= pair.ratios[SECOND, attribute]
            copied *= pair.ratios[COPY, attribute]
        else:
            own += 1
            own_and_same += pair.levels[attribute] <= STRAY_SLIP
    return 0.0 if 0 < own == own_and_same else drawn + copied
