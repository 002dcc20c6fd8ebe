"""Whole parts of a register, in the form that the compiled loops read."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.family import calendar
from grouplink.family.fields import blanks, split_up, take, unswapped, without_repeats
from grouplink.family.frequencies import chance_of_levels, rarity
from grouplink.family.levels import BLANKS, DATE, KINDS, NUMERIC, Vocabulary, spell
from grouplink.family.model import Model, Variants
from grouplink.family.parameters import EDGE_CLASSES, FATHERLESS, YEARS_TO_EDGE
from grouplink.partitions import in_order_of
from grouplink.records.types import MISSING, Column, Records

_BATCH_RECORDS = 10_000
_MOST_COPIES = 5  # of a row, on average, that add to the crowd: a table of nothing but copies is one cluster


class Register(NamedTuple):
    """Records by part, then by date. Undated ones come last, in an order that only their content decides."""

    codes: np.ndarray  # [record, attribute]: positions in the vocabulary
    rarity: np.ndarray  # [record, attribute]
    day: np.ndarray
    leeway: np.ndarray
    crowd: np.ndarray  # births a day around this one; if it is undated, the records in its part
    edge: np.ndarray  # the class that the chance of a further birth depends on
    kinds: np.ndarray  # per attribute


class Batch(NamedTuple):
    records: np.ndarray  # positions in the whole table
    part: np.ndarray
    opening: np.ndarray  # the class that the chance of being a first birth depends on
    register: Register
    words: Vocabulary
    values: list[str]
    spans: dict[str, range]  # each attribute's share of the values
    u: np.ndarray  # [attribute, level]


def parts_of(records: Records, within: str | None) -> np.ndarray:
    """A number for each record, which those it may be linked to share. A blank is shared with no one."""
    if within is None:
        return np.zeros(len(records), np.int64)
    column = records.columns[within]
    return np.where(column.codes < 0, len(column.values) + np.cumsum(column.codes < 0), column.codes)


def batches(parts: np.ndarray) -> list[np.ndarray]:
    """The records of whole parts, gathered until a batch is worth its overhead."""
    cuts = [0]
    for end in np.cumsum(np.bincount(parts)).tolist():
        if min(end - cuts[-1], len(parts) - end) >= _BATCH_RECORDS:
            cuts.append(end)
    return np.split(in_order_of(parts), cuts[1:])


def make_batch(records: Records, chosen: np.ndarray, parts: np.ndarray, model: Model) -> Batch:
    absent = Column(np.full(len(chosen), MISSING, np.int32), [])
    columns = {
        name: take(records.columns[name], chosen) if name in records.columns else absent
        for name in model.attributes
    }
    columns = unswapped(split_up(without_repeats(columns, model.repeats), model.splits), model.swaps)
    columns = {name: columns.get(name) or blanks(columns) for name in model.kinds}
    content = np.zeros(len(chosen), np.uint64)
    for column in columns.values():
        content = pd.util.hash_array(content + column.codes.astype(np.uint64))

    day, leeway = calendar.days(records.born if model.births else None, chosen)
    part = pd.factorize(parts[chosen], sort=True)[0]
    shuffled = np.argsort(content, kind="stable")[np.random.default_rng(0).permutation(len(chosen))]
    order = shuffled[np.argsort(calendar.clock(part, day)[shuffled], kind="stable")]
    part, day, leeway = part[order], day[order], leeway[order]

    # Identical rows count once, or a large cluster would make its own values look common.
    counted = ~pd.Index(content[order] + part.astype(np.uint64)).duplicated()
    rate, since_start, to_end = calendar.surroundings(part, day)
    others = np.minimum(np.bincount(part), _MOST_COPIES * np.bincount(part, counted))
    crowd = np.where(day == calendar.UNDATED, others[part], rate)
    father = [columns[name].codes for name in ("father_first", "father_last") if name in columns]
    fatherless = (np.max(father, axis=0)[order] < 0) if father else False
    edge = np.where(fatherless, FATHERLESS, 1 + np.searchsorted(YEARS_TO_EDGE, to_end))
    married = np.where(
        fatherless, FATHERLESS, calendar.marriage_class(columns.get("marriage_date"), order, day)
    )
    opening = married * EDGE_CLASSES + np.searchsorted(YEARS_TO_EDGE, since_start)

    values: list[str] = []
    spans, codes = {}, np.empty((len(chosen), len(columns)), np.int32)
    for attribute, (name, column) in enumerate(columns.items()):
        spans[name] = range(len(values), len(values) + len(column.values))
        codes[:, attribute] = np.array([*spans[name], MISSING])[column.codes[order]]
        values += column.values
    kinds = np.array([KINDS.index(kind) for kind in model.kinds.values()])
    low, high = np.hstack([*map(_positions, columns.values(), kinds)], dtype=np.float64)
    count = np.bincount(codes[codes >= 0], minlength=len(values))
    words = Vocabulary(*spell(values), count, low, high, *_variant_table({}, values, spans))
    register = Register(codes, rarity(codes, part, counted), day, leeway, crowd, edge, kinds)
    return with_variants(
        Batch(chosen[order], part, opening, register, words, values, spans, np.ones(0)), model.variants
    )


def with_variants(batch: Batch, variants: Variants) -> Batch:
    starts, others, chances = _variant_table(variants, batch.values, batch.spans)
    words = batch.words._replace(variant_starts=starts, variants=others, variant_chance=chances)
    attributes = zip(batch.register.kinds, batch.register.codes.T, batch.spans.values(), strict=True)
    return batch._replace(words=words, u=np.array([chance_of_levels(words, *each) for each in attributes]))


def subset(batch: Batch, kept: np.ndarray) -> Batch:
    """Some of the records, with the frequencies of them all."""
    register = Register._make([*(field[kept] for field in batch.register[:-1]), batch.register.kinds])
    return batch._replace(
        records=batch.records[kept], part=batch.part[kept], opening=batch.opening[kept], register=register
    )


def _positions(column: Column, kind: int) -> np.ndarray:
    """Each value's lowest and highest place on a line, where it has one."""
    if kind == DATE and column.dates:
        return np.array([column.dates.earliest, column.dates.latest])
    numbers = np.full(len(column.values), np.nan)
    if kind in (NUMERIC, BLANKS):
        numbers = pd.to_numeric(np.array(column.values, object), errors="coerce").astype(float)
    if kind == NUMERIC and len(known := np.unique(numbers[np.isfinite(numbers)])) > 1:
        numbers *= 4000 / np.ptp(np.quantile(known, [0.25, 0.75]))  # so that the bands for days fit
    return np.array([numbers, numbers])


def _variant_table(
    variants: Variants, values: list[str], spans: dict[str, range]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = []
    for name, pairs in variants.items():
        code = dict(zip(values[spans[name].start : spans[name].stop], spans[name], strict=True))
        rows += [(code[x], code[y], chance) for x, y, chance in pairs if x in code and y in code]
    x, y, chance = np.array(sorted(rows + [(y, x, chance) for x, y, chance in rows])).reshape(-1, 3).T
    return np.searchsorted(x, np.arange(len(values) + 1)), y.astype(np.int32), chance.copy()
