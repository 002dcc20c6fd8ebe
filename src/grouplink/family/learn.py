"""Learning the model from unlabelled records, by expectation maximisation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grouplink.errors import InputError, Option
from grouplink.family.batch import Batch, batches, make_batch, parts_of, subset, with_variants
from grouplink.family.fields import (
    find_repeats,
    find_splits,
    find_swaps,
    kind_of,
    split_up,
    take,
    without_repeats,
)
from grouplink.family.model import BLANKS_NAME, Model
from grouplink.family.moves import Clusters, Moves, count_events, joined
from grouplink.family.neighbours import Neighbours, neighbours
from grouplink.family.parameters import Counts, prior, update
from grouplink.family.score import Weights, weigh
from grouplink.family.search import improve, moves_around, seed
from grouplink.family.variants import find_variants
from grouplink.partitions import connected
from grouplink.records.types import Records

MOST_ATTRIBUTES = 40  # beyond this, a product of likelihood ratios could overflow
_SAMPLE = 30_000
_FIRST_VARIANTS = 2


def learn(
    records: Records,
    attributes: Sequence[str],
    *,
    comparators: Mapping[str, Mapping[str, Any]] | None = None,
    within: str | None = None,
) -> Model:
    """The model of how `attributes` vary within a cluster. A large register is learnt from a sample."""
    parts = parts_of(records, within)
    groups = batches(parts)
    wanted = min(len(groups), -(-_SAMPLE * len(groups) // len(records)))
    chosen = np.concatenate([groups[(2 * k + 1) * len(groups) // (2 * wanted)] for k in range(wanted)])
    model = _first_model(records, chosen, attributes, comparators or {})
    batch = make_batch(records, chosen, parts, model)
    batch, near = _sampled(batch, neighbours(batch, model.parameters))

    parameters, variants = model.parameters, model.variants
    labels = seed(batch, near, weigh(parameters, batch, near.related))
    # A small table learns slowly, but its rounds are cheap.
    rounds = int(np.clip(100_000 // len(labels), 6, 16))
    for done in range(rounds):
        weights = weigh(parameters, batch, near.related)
        clusters, moves = moves_around(batch, weights, near, labels, np.ones(len(labels), bool))
        labels, _ = improve(labels, clusters, moves)
        if done in (_FIRST_VARIANTS, rounds - 2):
            variants = find_variants(batch, labels)
            batch = with_variants(batch, variants)
        if done:  # The seeds are too cautious to learn from.
            counts = soft_counts(batch, weights, clusters, moves)
            parameters = update(parameters, model.parameters, counts, batch.opening, near.related)
    # Rounded as in its file, so that a saved model links just as the fresh one did.
    return Model.from_json(replace(model, variants=variants, parameters=parameters).to_json())


def soft_counts(batch: Batch, weights: Weights, clusters: Clusters, moves: Moves) -> Counts:
    """Count the present clusters and their rivals, each by its chance, so that doubt is not lost."""

    def by_cluster(values: np.ndarray) -> np.ndarray:
        size = len(batch.part)
        return np.bincount(moves.a, values, size) + np.bincount(moves.b, values * (moves.a != moves.b), size)

    odds = np.exp(np.minimum(moves.gain, 300))
    total = 1 + by_cluster(odds)
    shares = odds / np.maximum(total[moves.a], total[moves.b])
    shares[shares < 0.003] = 0
    whole = np.flatnonzero(np.diff(clusters.starts))
    unchanged = Moves(whole, whole, np.zeros_like(whole), np.zeros(len(whole)))
    shares = np.append(shares, 1 - by_cluster(shares)[whole])
    counted = shares > 1e-6
    return count_events(batch, weights, clusters, joined([moves, unchanged]).take(counted), shares[counted])


def _first_model(
    records: Records,
    chosen: np.ndarray,
    attributes: Sequence[str],
    comparators: Mapping[str, Mapping[str, Any]],
) -> Model:
    present = [name for name in attributes if records.columns[name].values]
    names = [name for name in present if len(records.columns[name].values) > 1] or present or list(attributes)
    if not 0 < len(names) <= MOST_ATTRIBUTES:
        raise InputError(
            f"the family model compares from 1 to {MOST_ATTRIBUTES} columns, not {len(names)}: "
            "choose them with ",
            Option("compare", key="attribute_sets"),
        )
    columns = {name: take(records.columns[name], chosen) for name in names}
    kinds = {name: kind_of(name, column, comparators.get(name)) for name, column in columns.items()}
    texts = {name: column for name, column in columns.items() if kinds[name] == "text"}
    births = records.born is not None and not {"birth_date", "baptism_date"} & set(attributes)
    repeats = find_repeats(texts)
    texts, splits = without_repeats(texts, repeats), []
    if not births:  # A register's names are split by their roles.
        paired = {name for pair in (*repeats, *find_swaps(texts)) for name in pair}
        splits = [name for name in find_splits(texts) if name not in paired][: MOST_ATTRIBUTES - len(names)]
    texts = split_up(texts, splits)
    kinds |= dict.fromkeys(texts, "text") | {BLANKS_NAME: "blanks"}
    return Model(kinds, births, repeats, splits, find_swaps(texts), {}, prior(list(kinds), births))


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
