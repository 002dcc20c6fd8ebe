from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from grouplink.evaluation.agreement import agreement, size_distribution
from grouplink.evaluation.ranking import FOLDS, deal_folds, leaders
from grouplink.evaluation.sweeps import Sweep, score_sweep

TRUTH = np.repeat(np.arange(50), 2)
ALONE, MERGED = np.arange(100), TRUTH // 2


def sweep(method, setting, labels, weighting="unweighted"):
    keys = {"attribute_set": "names", "weighting": weighting, "method": method, "setting": setting}
    return Sweep(keys, [0.8, 0.9] if len(labels) > 1 else [np.nan], np.array(labels))


SWEEPS = [
    sweep("star", "a", [MERGED, ALONE]),
    sweep("star", "b", [ALONE, TRUTH]),
    sweep("components", "", [MERGED, MERGED]),
    sweep("family", "", [TRUTH], weighting="learnt"),
]


def test_leaders_are_each_method_at_its_best_setting_and_threshold():
    metrics = pd.concat([score_sweep(TRUTH, one) for one in SWEEPS])
    best, by_size = leaders(TRUTH, metrics, SWEEPS)
    assert best[["method", "setting", "threshold", "f1", "behind"]].fillna(-1).to_numpy().tolist() == [
        ["star", "b", 0.9, 1, 0],
        ["family", "", -1, 1, 0],
        ["components", "", 0.8, 0.5, 0.5],
    ]
    assert best["behind_low"][1] == 0 < best["behind_low"][2] < 0.5 < best["behind_high"][2]
    assert by_size.set_index("method")["GG_E"].to_dict() == {"star": 100, "family": 100, "components": 0}


def ranked(sweeps, truth=TRUTH):
    return leaders(truth, pd.concat([score_sweep(truth, one) for one in sweeps]), sweeps)[0]


@pytest.mark.parametrize("seed", range(5))
def test_held_out_f1_is_that_of_a_slow_count_of_pairs(seed):
    random = np.random.default_rng(seed)
    truth = np.sort(random.integers(20, size=60))
    truth = np.where(random.random(60) < 0.1, -1, pd.factorize(truth)[0])
    tried = [np.where(random.random(60) < 0.3, random.integers(20, size=60), abs(truth)) for _ in range(6)]
    fold = dict(zip(pd.unique(truth[truth >= 0]), deal_folds(truth, 0), strict=True))

    def counts(labels, folds):
        """A pair belongs to its earlier true cluster, and counts half if one record is unlabelled."""
        total = np.zeros(3)
        for a, b in combinations(range(60), 2):
            known = [truth[k] for k in (a, b) if truth[k] >= 0]
            if known and fold[known[0]] in folds:
                found, true = labels[a] == labels[b], truth[a] == truth[b]
                total += np.array([found and true, found, true]) * len(known)
        return total

    def f1(total):
        return 2 * total[0] / total[1:].sum()

    chosen = [
        max(tried, key=lambda labels: f1(counts(labels, set(range(FOLDS)) - {k}))) for k in range(FOLDS)
    ]
    expected = f1(sum(counts(labels, {k}) for k, labels in enumerate(chosen)))
    sweeps = [sweep("star", str(k), tried[k : k + 2]) for k in (0, 2, 4)]
    assert ranked(sweeps, truth)["held_out_f1"].item() == pytest.approx(expected)


def test_a_method_that_only_tried_more_settings_does_not_win():
    random = np.random.default_rng(0)

    def right_for(share):
        return np.where((random.random(50) < share)[TRUTH], TRUTH, 100 + ALONE)

    lucky = [sweep("lucky", str(k), [right_for(0.5), right_for(0.5)]) for k in range(40)]
    best = ranked([*lucky, sweep("steady", "", [np.where(TRUTH < 30, TRUTH, 100 + ALONE)])])
    assert best["method"].tolist() == ["steady", "lucky"]
    assert best["held_out_f1"][1] < best["held_out_f1"][0] == pytest.approx(best["f1"][0])
    assert best["f1"][1] > best["f1"][0]


def test_size_distribution():
    rows = size_distribution(SWEEPS[0])[["threshold", "size", "clusters"]]
    assert rows.to_numpy().tolist() == [[0.8, 4, 25], [0.9, 1, 100]]


def test_a_method_without_a_threshold_is_compared_at_every_threshold():
    scores = agreement(SWEEPS).set_index(["method", "other_method", "threshold"])["f1"]
    assert scores.to_dict() == {
        ("star", "components", 0.8): 1,
        ("star", "family", 0.8): 0.5,
        ("components", "family", 0.8): 0.5,
        ("star", "components", 0.9): 0,
        ("star", "family", 0.9): 0,
        ("components", "family", 0.9): 0.5,
    }


def test_agreement_names_the_settings_that_it_uses():
    assert agreement(SWEEPS).loc[0, ["method", "setting", "other_setting"]].tolist() == ["star", "a", ""]
