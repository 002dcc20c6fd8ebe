"""Learning the model from unlabelled records, by expectation maximisation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from grouplink.errors import InputError, Option
from grouplink.model.batch import Batch, batches, make_batch, parts_of, subset, with_dependence, with_variants
from grouplink.model.copies import stand_ins
from grouplink.model.dependence import find_dependence, find_restatements
from grouplink.model.fields import (
    WHOLE,
    content_hash,
    differs_among_copies,
    find_repeats,
    find_splits,
    find_swaps,
    is_long,
    is_serial,
    kind_of,
    split_up,
    take,
    without_repeats,
)
from grouplink.model.levels import OTHER
from grouplink.model.neighbours import Neighbours, neighbours
from grouplink.model.parameters import SECOND, Parameters, update
from grouplink.model.saved import BLANKS_NAME, Model
from grouplink.model.score import weigh
from grouplink.model.search import improve, moves_around, seed
from grouplink.model.tally import soft_counts
from grouplink.model.task import BIRTH, EMAIL, FORENAME, NAME, PAPERWORK, SURNAME, Task
from grouplink.model.variants import find_variants
from grouplink.partitions import connected
from grouplink.records.types import Records

Comparators = Mapping[str, Mapping[str, Any]]
MOST_ATTRIBUTES = 40  # beyond this, a product of likelihood ratios could overflow
_SAMPLE = 30_000
_FIRST_VARIANTS = 2
_STALE = 2.0  # Beyond this `_distance`, the neighbours and relatives are sought afresh.


def learn(records: Records, task: Task, comparators: Comparators | None = None) -> Model:
    """The model of how a task's columns vary within a cluster. A large table is learnt from a sample."""
    parts = parts_of(records, task.within)
    groups = batches(parts)
    wanted = min(len(groups), -(-_SAMPLE * len(groups) // len(records)))
    chosen = np.concatenate([groups[(2 * k + 1) * len(groups) // (2 * wanted)] for k in range(wanted)])
    chosen = chosen[stand_ins(records, task, parts)[chosen] == chosen]
    model, batch = first_model(records, chosen, task, comparators or {})
    batch, near = _sampled(batch, neighbours(batch, task, model.parameters))

    # Until variants are known, a nickname would count as a second name.
    parameters, variants = model.parameters._replace(two_names=np.array(1.0)), model.variants
    opening, bounds = batch.register.opening_class, task.bounds(list(model.kinds))
    labels = seed(batch, near, weigh(parameters, batch, near.related))
    searched_with = parameters
    # A small table learns slowly, but its rounds are cheap.
    rounds = int(np.clip(100_000 // len(labels), 6, 16))
    for done in range(rounds):
        weights = weigh(parameters, batch, near.related)
        clusters, moves = moves_around(batch, weights, near, labels, np.ones(len(labels), bool))
        labels, _ = improve(labels, clusters, moves)
        if done in (_FIRST_VARIANTS, rounds - 2):
            variants = find_variants(batch, labels)
            batch = with_variants(batch, variants)
            parameters = parameters._replace(two_names=model.parameters.two_names)
        if done:  # The seeds are too cautious to learn from.
            counts = soft_counts(batch, weights, clusters, moves)
            parameters = update(parameters, model.parameters, counts, opening, near.related, bounds)
            bounds = bounds if task.spaced else bounds.after(parameters.m)
        if not task.spaced and done < rounds - 1 and _distance(parameters, searched_with) > _STALE:
            near, searched_with = neighbours(batch, task, parameters), parameters
    task.check(batch, labels)
    # Rounded as in its file, so that a saved model links just as the fresh one did.
    return Model.from_json(replace(model, variants=variants, parameters=parameters).to_json())


def _distance(now: Parameters, before: Parameters) -> float:
    """How much likelier it has become, in natural logs, that a pair differs in everything."""
    return np.log(np.maximum(now.m[:, SECOND, OTHER] / before.m[:, SECOND, OTHER], 1)).sum()


def first_model(
    records: Records, chosen: np.ndarray, task: Task, comparators: Comparators
) -> tuple[Model, Batch]:
    """What the columns alone show, before any record is linked; and the chosen records as it reads them."""
    names = _worth_comparing(records, task)
    if not 0 < len(names) <= MOST_ATTRIBUTES:
        raise InputError(
            f"the model compares from 1 to {MOST_ATTRIBUTES} columns, not {len(names)}: choose them with ",
            Option("compare", key="attribute_sets"),
        )
    columns = {name: take(records.columns[name], chosen) for name in names}
    kinds = {
        name: kind_of(name, column, comparators.get(name), task.meaning(name) == BIRTH)
        for name, column in columns.items()
    }
    kinds |= {name: "exact" for name in names if task.meaning(name) == EMAIL and name not in comparators}
    texts = {name: column for name, column in columns.items() if kinds[name] == "text"}
    repeats = find_repeats(texts)
    texts, splits = without_repeats(texts, repeats), []
    if not task.spaced:  # A register's names are split by their roles.
        paired = {name for pair in (*repeats, *find_swaps(texts)) for name in pair}
        splits = [
            name
            for name in find_splits(texts)
            if name not in paired
            and task.meaning(name) not in (FORENAME, PAPERWORK, SURNAME)
            and task.splits(texts[name])
        ]
        splits = splits[: MOST_ATTRIBUTES - len(names)]
    texts = split_up(texts, splits)
    # The parts of a long label recur by chance, as a colour and a size do, but the whole does not.
    parted = [name for name in names if name in splits or name in dict(repeats)]
    kinds |= {
        name + WHOLE: "exact" for name in parted if task.meaning(name) == NAME and is_long(columns[name])
    }
    kinds |= dict.fromkeys(texts, "text") | {BLANKS_NAME: "blanks"}
    model = Model(
        job=task.name,
        meanings=task.meanings,
        births=task.spaced,
        kinds=kinds,
        repeats=repeats,
        splits=splits,
        swaps=[pair for pair in find_swaps(texts) if {*map(task.meaning, pair)} != {SURNAME}],
        dependence=[],
        variants={},
        parameters=task.prior(list(kinds)),
    )
    batch = make_batch(records, chosen, parts_of(records, task.within), task, model)
    register = batch.register
    dependence = find_dependence(
        register.codes, register.kinds, batch.words, [*kinds], register.identifying, register.surname
    )
    dependence += find_restatements(columns)
    return replace(model, dependence=dependence), with_dependence(batch, dependence)


def _worth_comparing(records: Records, task: Task) -> list[str]:
    present = [name for name in task.meanings if records.columns[name].values]
    varied = [name for name in present if len(records.columns[name].values) > 1]
    names = [name for name in varied if not is_serial(records.columns[name])] or present or [*task.meanings]
    if told := [records.columns[name] for name in names if task.meaning(name) != PAPERWORK]:
        rows = content_hash(told)  # A page or a clerk is only noise, but a patient's number is worth keeping.
        names = [
            name
            for name in names
            if task.meaning(name) != PAPERWORK or not differs_among_copies(records.columns[name], rows)
        ]
    return names


def _sampled(batch: Batch, near: Neighbours) -> tuple[Batch, Neighbours]:
    """Of a very large batch, whole groups of records that might belong together."""
    size = len(batch.part)
    if size < 2 * _SAMPLE:
        return batch, near
    possible = near.odds > 0.02
    group = connected(size, near.later[possible], near.earlier[possible])
    turn = np.random.default_rng(0).permutation(size)[group]
    kept = turn <= np.partition(turn, _SAMPLE)[_SAMPLE]
    place, inside = (np.cumsum(kept) - 1).astype(np.int32), kept[near.later] & kept[near.earlier]
    near = Neighbours(
        place[near.later[inside]], place[near.earlier[inside]], near.odds[inside], near.related[kept]
    )
    return subset(batch, kept), near
