from itertools import combinations
from math import log, prod

import numpy as np
import pytest

from grouplink.evaluation.categories import CATEGORIES, record_categories
from grouplink.model import blocks, confidence, neighbours
from grouplink.model.calendar import UNDATED
from grouplink.model.levels import ALIKE, CLOSE, levels_of
from grouplink.model.moves import outcomes
from grouplink.model.parameters import CONTEXTS, GAP_EDGES, RANKS, YEARS_SINCE_FIRST
from grouplink.model.search import climb, seed
from grouplink.model.tally import soft_counts


def plain_score(searched, members):
    """The formula in docs/family-model.md, term by term."""
    register, weights, parameters = searched.batch.register, searched.weights, searched.model.parameters
    assert not register.explained.any()
    batch, day, attributes = searched.batch, register.day, range(len(register.kinds))

    def ratio(attribute, context, i, j):
        x, y = register.codes[[i, j], attribute]
        if min(x, y) < 0:
            return 1
        (level,), (variant_chance,) = levels_of(
            batch.words, register.kinds[attribute], np.array([x]), np.array([y])
        )
        m, u = parameters.m[attribute, CONTEXTS.index(context), level], batch.u[attribute, level]
        frequency = 1 / register.rarity[[i, j], attribute].min()
        if x == y:
            kept = max((m - batch.agreeing[attribute]) / (1 - batch.agreeing[attribute]), 0.01)
            return kept / frequency + 1 - kept
        return min(m / u, 1) * variant_chance / frequency if level <= CLOSE else m / u

    def two_names(attribute, i, before):
        values = [code for code in register.codes[before, attribute] if code >= 0]
        own, times = register.codes[i, attribute], values.count(register.codes[i, attribute])
        if not times or not register.identifying[attribute]:
            return 1
        levels = levels_of(
            batch.words, register.kinds[attribute], np.array(values), np.full(len(values), own)
        )[0]
        rivals = [values.count(value) for value, level in zip(values, levels, strict=True) if level >= ALIKE]
        return parameters.two_names if max(rivals, default=0) > min(times, 2) else 1

    def drawn(attribute, i, before, gap):
        holders = [j for j in reversed(before) if register.codes[j, attribute] >= 0]
        if not holders or register.codes[i, attribute] < 0:
            return 1
        context = ("second" if len(holders) == 1 else "later") + "_after_long_gap" * int(gap > 1461)
        context = "twin_or_copy" if 0 <= gap <= 2 else context
        values = [register.codes[j, attribute] for j in holders]
        attention = [
            parameters.attention[attribute, min(back, 2), min(values.count(value) - 1, 2)]
            for back, value in enumerate(values)
        ]
        return np.average([ratio(attribute, context, i, j) for j in holders], weights=attention)

    total = log(weights.opens[members[0]]) if members else 0
    for rank, i in enumerate(members):
        bearing = sum(day[i] != UNDATED and day[i] - day[members[0]] > 365 * y for y in YEARS_SINCE_FIRST)
        odds = (
            parameters.rank_odds[min(rank, RANKS - 1)]
            * parameters.growth_factors[register.growth_class[i], bearing]
        )
        total += log((1 if i == members[-1] else odds) / (1 + odds))
        if before := members[:rank]:
            gap, timing = -1, rank
            if day[i] != UNDATED:
                gap, leeway = day[i] - day[before[-1]], register.day_error[[i, before[-1]]].sum()
                density = np.repeat(parameters.gaps / np.diff(GAP_EDGES), np.diff(GAP_EDGES))
                timing = density[max(gap - leeway, 0) : gap + leeway + 1].sum() / (2 * leeway + 1)
            pooled = prod(drawn(attribute, i, before, gap) for attribute in attributes)
            copied = np.mean([prod(ratio(a, "twin_or_copy", i, j) for a in attributes) for j in before])
            values = (1 - parameters.copying) * pooled + parameters.copying * copied
            total += log(timing / register.density[i] * values)
            total += sum(log(two_names(attribute, i, before)) for attribute in attributes)
    return total


def test_each_gain_is_the_change_in_the_plain_score(searched):
    rivals = searched.rivals.take(np.arange(0, len(searched.rivals.a), 4))
    move, records, sides = outcomes(searched.clusters, rivals)
    assert len(rivals.a) > 50
    for k, gain in enumerate(rivals.gain):
        dealt = [sorted(records[(move == k) & (sides == side)]) for side in (0, 1)]
        present = [list(np.flatnonzero(searched.labels == label)) for label in {rivals.a[k], rivals.b[k]}]
        assert sorted(dealt[0] + dealt[1]) == sorted(sum(present, []))  # noqa: RUF017
        after, before = (sum(plain_score(searched, c) for c in clusters) for clusters in (dealt, present))
        assert gain == pytest.approx(after - before, abs=1e-4)


def test_no_merge_of_neighbours_and_no_removal_improves_the_result(searched):
    labels, near = searched.labels, searched.near
    members = {label: list(np.flatnonzero(labels == label)) for label in set(labels)}
    scores = {label: plain_score(searched, own) for label, own in members.items()}
    pairs = sorted({(a, b) for a, b in zip(labels[near.later], labels[near.earlier], strict=True) if a != b})
    for a, b in pairs[::10]:
        assert plain_score(searched, sorted(members[a] + members[b])) <= scores[a] + scores[b] + 1e-4
    for record in range(0, len(labels), 10):
        rest = [other for other in members[labels[record]] if other != record]
        assert plain_score(searched, rest) + plain_score(searched, [record]) <= scores[labels[record]] + 1e-4


def test_soft_counts_place_each_record_once_and_keep_the_doubt(searched):
    counts = soft_counts(searched.batch, searched.weights, searched.clusters, searched.rivals)
    assert counts.growth.sum() == pytest.approx(len(searched.labels))
    assert counts.firsts.sum() == pytest.approx(counts.growth[..., 0].sum())
    assert np.any((counts.firsts > 0.1) & (counts.firsts < 0.9))


def test_blocking_gives_the_clusters_that_comparing_everything_does(searched, monkeypatch):
    monkeypatch.setattr(blocks, "_ALL_PAIRS", 2000)
    near = neighbours.neighbours(searched.batch, searched.task, searched.model.parameters)
    labels, *_ = climb(searched.batch, searched.weights, near, seed(searched.batch, near, searched.weights))
    assert np.mean(labels == searched.labels) > 0.99


def test_a_record_is_right_against_a_rival_just_when_the_seven_categories_say_so():
    right = [CATEGORIES.index(name) for name in ("SS", "GG_E", "GG_M")]
    for table in np.random.default_rng(0).integers(6, size=(300, 2, 2)):
        cells = np.repeat(np.arange(4), table.ravel())
        jaccards = [
            n / (table[p].sum() + table[:, t].sum() - n) for (p, t), n in np.ndenumerate(table) if n > 1
        ]
        if len(cells) and all(a != b for a, b in combinations(jaccards, 2)):
            expected = np.isin(record_categories(cells % 2, cells // 2), right)
            assert confidence._right(table[None]).ravel()[cells].tolist() == expected.tolist()
