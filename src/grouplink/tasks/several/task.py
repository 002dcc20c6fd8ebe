"""The task of linking several files, and its two steps: learning a model, and matching with it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from grouplink.errors import Option
from grouplink.model.assign import NO_PAIRS
from grouplink.model.batch import make_batch, parts_of, with_variants
from grouplink.model.confidence import Doubts
from grouplink.model.constraints import Constraints
from grouplink.model.learn import Comparators, first_model
from grouplink.model.linkage import Linkage
from grouplink.model.parameters import SECOND
from grouplink.model.saved import Model
from grouplink.model.task import SEX, Task
from grouplink.model.variants import find_variants
from grouplink.partitions import connected
from grouplink.records.names import has_forename
from grouplink.records.types import Column, Records
from grouplink.tasks.duplicates import Duplicates
from grouplink.tasks.resolve import pose
from grouplink.tasks.several.entities import Entities
from grouplink.tasks.several.fit import Files, Fit
from grouplink.tasks.several.pairs import Comparer
from grouplink.tasks.several.shortlist import Shortlist
from grouplink.tasks.several.terms import PairScorer
from grouplink.tasks.several.weights import ratio_of
from grouplink.tasks.several.words import with_words

log = logging.getLogger(__name__)

_SAMPLE, _LEAST_M = 40_000, 1e-6
_LEARNING_ROUNDS, _MATCHING_ROUNDS = (4, 4), 12
# A pair is weighed if its odds are above these, were the smaller file all in the larger.
_LEAST_ODDS_IN_HASTE = 1e-2
_LEAST_ODDS = {15_000: 2e-5, 200_000: 2e-4}  # for up to so many records


@dataclass(frozen=True)
class SeveralFiles(Task):
    source: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int8))  # per record, from 0
    one_per_file: bool = False
    shortlist: Shortlist | None = None  # where one file dwarfs the others

    name: ClassVar = "several files"
    noun: ClassVar = "entity"
    nouns: ClassVar = "entities"

    def splits(self, column: Column) -> bool:
        """Only people's names end in a surname. Those of firms and places are compared by their words."""
        sample = column.values[:: len(column.values) // 300 + 1]
        alike_in_form = np.mean([value.count(" ") in (1, 2) for value in sample]) > 0.95
        return bool(alike_in_form or np.mean([*map(has_forename, sample)]) > 0.4)


@dataclass(frozen=True)
class Matching(Linkage):
    fit: Fit

    def scorer(self, members: np.ndarray) -> PairScorer:  # type: ignore[override]
        return PairScorer(self.fit, self.labels, self.doubts)


def pose_files(
    records: Records, names: Sequence[str], within: str | None, model: Model | None
) -> tuple[Records, SeveralFiles]:
    """The task of comparing these columns of several files' records, and the records as it reads them."""
    assert records.source is not None
    read, task = pose(records, names, job=Duplicates.name, within=within, model=model)
    return read, SeveralFiles(
        **{own.name: getattr(task, own.name) for own in fields(Task)}, source=records.source
    )


def learn_model(records: Records, task: SeveralFiles, comparators: Comparators) -> Model:
    """The columns' kinds, ties and variants, and m, from the pairs that are easy to find."""
    chosen = _sampled(records, _searched(records, task))
    model, batch = first_model(records, chosen, task, {"age": {"method": "year"}, **comparators})
    files = Files(
        task.source[batch.records], np.bincount(task.source[chosen], minlength=task.source.max() + 1)
    )
    if not files.sizes.all():
        return model
    m, (batch, words) = model.parameters.m[:-1, SECOND], with_words(batch)
    ends = Comparer(batch, ratio_of(m, batch.u), model, words).candidates(
        _LEAST_ODDS_IN_HASTE * files.sizes.max(), thorough=False
    )
    for rounds in _LEARNING_ROUNDS:
        fit = Fit(batch, files, ends, task, model, words)
        fit.m = m
        fit.improve(rounds)
        likely = fit.across.take(fit.chances > 0.5)
        variants = find_variants(batch, connected(len(chosen), likely.left, likely.right).astype(np.int64))
        variants = {name: rows for name, rows in variants.items() if _may_vary(name, task, model)}
        batch, m = with_words(with_variants(batch, variants))[0], np.maximum(fit.m, _LEAST_M)
    learnt = model.parameters.m.copy()
    learnt[:-1] = m[:, None]
    model = replace(model, variants=variants, parameters=model.parameters._replace(m=learnt))
    # Rounded as in its file, so that a saved model links just as the fresh one did.
    return Model.from_json(model.to_json())


def find_matching(
    records: Records,
    task: SeveralFiles,
    model: Model,
    *,
    same: np.ndarray = NO_PAIRS,
    different: np.ndarray = NO_PAIRS,
) -> Matching:
    """The best clusters that keep the pairs in `same` together and those in `different` apart.

    The overlap, the repeats and the look-alikes belong to the files in hand, so they are learnt each time.
    """
    size, tied = len(records), connected(len(records), *same.T)
    chosen = np.union1d(_searched(records, task), same) if len(same) else _searched(records, task)
    batch = make_batch(records, chosen, parts_of(records, task.within), task, model)
    batch, words = with_words(batch)
    if task.shortlist:
        batch = task.shortlist.with_true_rarity(batch, records.rows[batch.records])
    files, attributes = Files(task.source[batch.records], np.bincount(task.source)), [*model.kinds][:-1]

    # The search also allows for changes that the easy pairs did not show.
    m, usual = model.parameters.m[:-1, SECOND], task.prior(attributes).m[:, SECOND]
    least = files.sizes.max() * next(
        (odds for most, odds in _LEAST_ODDS.items() if len(chosen) <= most), _LEAST_ODDS_IN_HASTE
    )
    ends = Comparer(batch, ratio_of((m + usual) / 2, batch.u), model, words).candidates(least, thorough=True)
    fit = Fit(batch, files, ends, task, model, words)
    fit.improve(_MATCHING_ROUNDS)
    if names := [name for name, pressure in zip(attributes, fit.pressure, strict=True) if pressure < 1]:
        log.warning(
            "Most records that look alike differ in %s, so they are taken for relatives. "
            "If the files do not write it alike, name the other columns with %s.",
            " and ".join(names),
            Option("compare"),
        )

    decided = Constraints(tied, different, None).of(batch.records)
    found, doubts = Entities(fit, decided.tied, decided.apart).find(with_repeats=not task.one_per_file)
    first = np.full(len(found), size)
    np.minimum.at(first, found, batch.records)
    labels, first = np.arange(size, dtype=np.int32), np.append(first[found], -1)
    labels[batch.records] = first[:-1]
    everyone = Doubts(np.ones(size), np.full(size, -1, np.int32), np.zeros(size), np.zeros(size, np.int32))
    for whole, part in zip(everyone, doubts._replace(alternative=first[doubts.alternative]), strict=True):
        whole[batch.records] = part
    return Matching(records, task, model, labels, everyone, fit)


def _may_vary(name: str, task: Task, model: Model) -> bool:
    """Years are near by their difference alone, and one sex is no nickname for the other."""
    return model.kinds[name] != "year" and task.meaning(name) != SEX


def _searched(records: Records, task: SeveralFiles) -> np.ndarray:
    return np.flatnonzero(task.shortlist.kept[records.rows]) if task.shortlist else np.arange(len(records))


def _sampled(records: Records, chosen: np.ndarray) -> np.ndarray:
    """Of many records, those with certain values in the most varied column: partners stay together."""
    if len(chosen) < 3 * _SAMPLE:
        return chosen
    codes = max(records.columns.values(), key=lambda column: len(column.values)).codes[chosen]
    turn = pd.util.hash_array(np.where(codes < 0, -chosen - 1, codes))
    return chosen[turn <= np.partition(turn, _SAMPLE)[_SAMPLE]]
