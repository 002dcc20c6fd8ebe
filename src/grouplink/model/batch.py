"""Whole parts of a table, in the form that the compiled loops read."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.model import calendar
from grouplink.model.dependence import Dependence, explained, moves_with
from grouplink.model.fields import (
    WHOLE,
    Columns,
    blanks,
    content_hash,
    split_up,
    take,
    unswapped,
    without_repeats,
)
from grouplink.model.frequencies import chance_of_agreeing, chance_of_levels, rarity
from grouplink.model.parameters import EDGE_CLASSES, LONE, YEARS_TO_EDGE
from grouplink.model.saved import Model
from grouplink.model.task import SURNAME, Task
from grouplink.model.vocabulary import Variants, Vocabulary, code, knowing
from grouplink.partitions import in_order_of, seen_before
from grouplink.records.types import MISSING, Column, Records

_BATCH_RECORDS = 10_000
_MOST_COPIES = (
    5  # of a row, on average, that add to the density: a table of nothing but copies is one cluster
)


class Register(NamedTuple):
    """Records by part, then by date. Undated ones come last, in an order that only their content decides."""

    codes: np.ndarray  # [record, attribute]: positions in the vocabulary
    rarity: np.ndarray  # [record, attribute]: 1 / the value's frequency
    explained: np.ndarray  # [record, attribute]: the chance that the value merely follows from another
    day: np.ndarray
    day_error: np.ndarray  # how far off a vague date typically is
    density: np.ndarray  # births a day around this one; if it is undated, the records in its part
    growth_class: np.ndarray  # LONE, or the band of years that the register has left
    opening_class: np.ndarray  # by the years since the wedding and since the register began
    kinds: np.ndarray  # per attribute
    identifying: np.ndarray
    surname: np.ndarray
    moves_with: np.ndarray  # another attribute, a change in which changes this one too; or MISSING


class Batch(NamedTuple):
    records: np.ndarray  # positions in the whole table
    part: np.ndarray
    register: Register
    words: Vocabulary
    values: list[str]
    spans: dict[str, range]  # each attribute's share of the values
    agreeing: np.ndarray  # per attribute, the chance that two strangers have the same value
    u: np.ndarray  # [attribute, level]


def parts_of(records: Records, within: str | None) -> np.ndarray:
    """A number for each record, which those it may be linked to share. A blank is shared with no one."""
    if within is None:
        return np.zeros(len(records), np.int64)
    column = records.columns[within]
    return np.where(column.codes < 0, len(column.values) + np.cumsum(column.codes < 0), column.codes)


def batches(parts: np.ndarray, least: int = 0) -> list[np.ndarray]:
    """The records of whole parts, gathered until a batch is worth its overhead."""
    cuts = [0]
    for end in np.cumsum(np.bincount(parts)).tolist():
        if min(end - cuts[-1], len(parts) - end) >= (least or _BATCH_RECORDS):
            cuts.append(end)
    return np.split(in_order_of(parts), cuts[1:])


def compared_columns(records: Records, chosen: np.ndarray, model: Model) -> Columns:
    """Some records' attributes as the model compares them."""
    absent = Column(np.full(len(chosen), MISSING, np.int32), [])
    columns = {
        name: take(records.columns[name], chosen) if name in records.columns else absent
        for name in model.attributes
    }
    wholes = {name + WHOLE: column for name, column in columns.items()}
    columns = unswapped(split_up(without_repeats(columns, model.repeats), model.splits), model.swaps)
    return {name: columns.get(name) or wholes.get(name) or blanks(columns) for name in model.kinds}


def make_batch(records: Records, chosen: np.ndarray, parts: np.ndarray, task: Task, model: Model) -> Batch:
    columns = compared_columns(records, chosen, model)
    content = content_hash(columns.values())
    day, day_error = calendar.days(records.born if task.spaced else None, chosen)
    part = pd.factorize(parts[chosen], sort=True)[0]
    shuffled = _arbitrary_order(columns)
    order = shuffled[np.argsort(calendar.clock(part, day)[shuffled], kind="stable")]
    part, day, day_error = part[order], day[order], day_error[order]
    columns = {name: replace(column, codes=column.codes[order]) for name, column in columns.items()}

    # Identical rows count once, or a large cluster would make its own values look common.
    counted = ~pd.Index(content[order] + part.astype(np.uint64)).duplicated()
    rate, since_start, to_end = calendar.surroundings(part, day)
    others = np.minimum(np.bincount(part), _MOST_COPIES * np.bincount(part, counted))
    lone = task.lone(columns)
    married = np.where(lone, LONE, calendar.marriage_class(columns.get("marriage_date"), day))
    coded = code(columns, model.kinds)
    register = Register(
        codes=coded.codes,
        rarity=rarity(coded.codes, part, counted),
        explained=np.zeros((0, 0), np.float32),
        day=day,
        day_error=day_error,
        density=np.where(day == calendar.UNDATED, others[part], rate),
        growth_class=np.where(lone, LONE, 1 + np.searchsorted(YEARS_TO_EDGE, to_end)),
        opening_class=married * EDGE_CLASSES + np.searchsorted(YEARS_TO_EDGE, since_start),
        kinds=coded.kinds,
        identifying=task.identifying(list(columns)),
        surname=np.array([task.meaning(name) == SURNAME for name in columns]),
        moves_with=np.full(len(columns), MISSING),
    )
    agreeing = np.minimum([chance_of_agreeing(codes[counted]) for codes in coded.codes.T], 0.99)
    batch = Batch(chosen[order], part, register, coded.words, coded.values, coded.spans, agreeing, np.ones(0))
    return with_variants(with_dependence(batch, model.dependence), model.variants)


def _arbitrary_order(columns: Columns) -> np.ndarray:
    """By a hash of each row's text, so that other rows do not reshuffle it. Identical rows are scattered."""
    texts = (
        Column(pd.util.hash_array(np.array([*column.values, ""], object), categorize=False)[column.codes], [])
        for column in columns.values()
    )
    content = content_hash(texts)
    return np.argsort(pd.util.hash_array(content + seen_before(pd.factorize(content)[0]).astype(np.uint64)))


def with_variants(batch: Batch, variants: Variants) -> Batch:
    words = knowing(batch.words, variants, batch.values, batch.spans)
    attributes = zip(batch.register.kinds, batch.register.codes.T, batch.spans.values(), strict=True)
    return batch._replace(words=words, u=np.array([chance_of_levels(words, *each) for each in attributes]))


def with_dependence(batch: Batch, dependence: list[Dependence]) -> Batch:
    register = batch.register
    chances = explained(register.codes, register.rarity, batch.part, list(batch.spans), dependence)
    roots = moves_with(list(batch.spans), register.identifying, dependence)
    return batch._replace(register=register._replace(explained=chances, moves_with=roots))


def subset(batch: Batch, kept: np.ndarray) -> Batch:
    """Some of the records, with the frequencies of them all."""
    by_record = Register._fields[: Register._fields.index("kinds")]
    register = batch.register._replace(**{name: getattr(batch.register, name)[kept] for name in by_record})
    return batch._replace(records=batch.records[kept], part=batch.part[kept], register=register)
