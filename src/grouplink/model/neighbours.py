"""The pairs of records that are worth considering, and each record's likeliest relatives."""

from typing import NamedTuple

import numpy as np

from grouplink.compiled import bare_kernel, in_threads
from grouplink.model.batch import Batch, Register
from grouplink.model.blocks import Blocks, blocking_keys, blocks_of
from grouplink.model.calendar import UNDATED
from grouplink.model.levels import OTHER, SIMILAR
from grouplink.model.parameters import SECOND, Parameters
from grouplink.model.score import Weights, counted_once, evidence, timing, weigh
from grouplink.model.task import Task
from grouplink.model.vocabulary import BLANKS, Vocabulary

_LEAST_ODDS = 3e-3
_RELATED_DAYS = 4400  # within which a relative's family starts
_CHUNK = 2048


class Neighbours(NamedTuple):
    later: np.ndarray
    earlier: np.ndarray
    odds: np.ndarray  # that the later record directly follows the earlier one
    related: np.ndarray  # [record, kind of relative]: the best odds that it opens a related cluster


def neighbours(batch: Batch, task: Task, parameters: Parameters) -> Neighbours:
    blocks, size, names = blocks_of(blocking_keys(batch), batch.part), len(batch.part), list(batch.spans)
    relatives = task.relatives(names)
    shared = np.array([np.isin(names, relatives[kind].shares) for kind in parameters.relatives], bool)
    shared, related = shared.reshape(-1, len(names)), np.zeros((size, len(shared)))
    weights = weigh(parameters, batch, related)
    step = min(_CHUNK, size // 8 + 1)

    def search(first: int) -> list[np.ndarray]:
        end = min(first + step, size)
        room = int(blocks.reach[blocks.places[blocks.starts[first] : blocks.starts[end]]].sum())
        found = Neighbours(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room), related)
        scratch = np.zeros(end, np.int32), np.empty(len(names))
        count = _search(batch.register, batch.words, weights, blocks, shared, (first, end), scratch, found)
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
    scratch: tuple[np.ndarray, np.ndarray],
    found: Neighbours,
) -> int:
    """Compare each of a range of records, once, with the earlier ones that its blocks reach."""
    count, (last_met, ratios) = 0, scratch
    for i in range(*records):
        for k in range(blocks.starts[i], blocks.starts[i + 1]):
            for place in range(blocks.places[k] - blocks.reach[blocks.places[k]], blocks.places[k]):
                j = blocks.members[place]
                if last_met[j] == i:
                    continue
                last_met[j], likeness, at_best, nearest = i, 1.0, 1.0, OTHER
                for attribute in range(len(ratios)):
                    level, rarity = evidence(register, words, attribute, i, j)
                    ratio = rarity * weights.ratio[attribute, SECOND, level] if rarity else 1.0
                    ratio = ratios[attribute] = counted_once(register, i, attribute, ratio)
                    likeness, at_best = likeness * ratio, at_best * max(ratio, 1.0)
                    nearest = min(nearest, level if register.kinds[attribute] != BLANKS else OTHER)
                follows = nearby = timing(register, weights, i, j, 1)
                if register.day[i] != UNDATED:
                    soon = register.day[i] - register.day[j] < _RELATED_DAYS
                    nearby = soon / _RELATED_DAYS / register.density[i]
                if nearest <= SIMILAR and likeness * max(follows, nearby) > _LEAST_ODDS:
                    found.later[count], found.earlier[count], found.odds[count] = i, j, likeness * follows
                    count += 1
                for kind in range(len(shared) if at_best * nearby > 0.1 else 0):
                    odds = nearby
                    for attribute in range(len(ratios)):
                        odds *= ratios[attribute] if shared[kind, attribute] else 1.0
                    # As in `timing`, an undated record may follow any record of a cluster, a birth only one.
                    known = found.related[i, kind]
                    found.related[i, kind] = known + odds if register.day[i] == UNDATED else max(known, odds)
    return count
