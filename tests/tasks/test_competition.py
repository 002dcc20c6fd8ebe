from itertools import product

import numpy as np
import pytest

from grouplink.tasks.several.competition import LINKED_FROM, Contest
from grouplink.tasks.several.lookalikes import fit_discounts


def matchings(left, right):
    for taken in map(np.flatnonzero, product((0, 1), repeat=len(left))):
        if len(set(left[taken])) == len(set(right[taken])) == len(taken):
            yield taken


def exact_chances(left, right, odds):
    total, each = 0, np.zeros(len(odds))
    for taken in matchings(left, right):
        total += odds[taken].prod()
        each[taken] += odds[taken].prod()
    return each / total


def settled(left, right, odds):
    contest = Contest(left, right)
    chances = contest.chances(odds, 60)
    chosen = contest.best(chances)
    return contest.with_exchanges(chances, odds, chosen), chosen


@pytest.mark.parametrize("seed", range(20))
def test_chances_are_near_those_over_all_matchings(seed):
    rng = np.random.default_rng(seed)
    left, right = np.divmod(np.sort(rng.choice(16, 8, replace=False)), 4)
    odds = np.exp(rng.normal(2, 3, 8))
    chances, _ = settled(left, right + 4, odds)
    assert chances == pytest.approx(exact_chances(left, right, odds), abs=0.15)


@pytest.mark.parametrize("seed", range(10))
def test_the_best_matching_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    left, right = np.divmod(rng.choice(16, 8, replace=False), 4)
    chances = rng.random(8)
    best = max((chances[taken] - LINKED_FROM).sum() for taken in matchings(left, right))
    assert (chances[Contest(left, right + 4).best(chances)] - LINKED_FROM).sum() == pytest.approx(best)


SQUARE = np.array([0, 0, 1, 1]), np.array([2, 3, 2, 3])


def test_the_strongest_pair_gives_way_to_a_better_assignment():
    assert sorted(settled(*SQUARE, np.array([1e10, 1e9, 1e9, 1e2]))[1]) == [1, 2]


def test_two_pairs_that_could_change_partners_are_in_doubt():
    assert settled(*SQUARE, np.array([2e9, 1e9, 1e9, 1e9]))[0] == pytest.approx(
        [2 / 3, 1 / 3, 1 / 3, 2 / 3], abs=0.01
    )


def test_overwhelming_odds_still_compete():
    chances = Contest(np.array([0, 0]), np.array([1, 2])).chances(np.array([3e80, 1e80]), 2)
    assert chances == pytest.approx([0.75, 0.25])


def test_only_shapes_that_are_as_common_inside_the_files_are_discounted():
    across = np.repeat([0, 1], 200), np.full(400, 6.0)
    discounts = fit_discounts(2, across, (np.zeros(200, int), np.full(200, 6.0), np.ones(200)), 1.0)
    housemates, true_pairs = 6 + discounts.of(np.arange(2), np.full(2, 6.0))
    assert housemates < 0
    assert true_pairs == 6
