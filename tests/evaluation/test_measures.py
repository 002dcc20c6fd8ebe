import json
from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

from grouplink.evaluation.measures import score

NOT_OFFERED = ("blanc_", "rand_index", "fowlkes_mallows", "mutual_information")


def test_values_that_other_tools_expect(data):
    checked = 0
    for case in json.loads((data / "metric_cases.json").read_text())["partition_cases"]:
        sides = (
            {r: k for k, cluster in enumerate(case[side]) for r in cluster} for side in ("truth", "predicted")
        )
        scores = score(*(np.array([labels[record] for record in sorted(labels)]) for labels in sides))
        for name, value in case["expected"].items():
            if not name.startswith(NOT_OFFERED):
                ours = scores[name.removeprefix("pairwise_").removeprefix("basic_")]
                assert ours == pytest.approx(value, abs=case["tolerance"]), (case["id"], name)
                checked += 1
    assert checked > 100


def test_whole_truths_agree_with_scikit_learn_and_a_dense_assignment(small_cases):
    for truth, predicted in small_cases[1::3]:
        scores = score(truth, predicted)
        assert scores["adjusted_rand_index"] == pytest.approx(metrics.adjusted_rand_score(truth, predicted))
        assert [scores["homogeneity"], scores["completeness"], scores["v_measure"]] == pytest.approx(
            metrics.homogeneity_completeness_v_measure(truth, predicted), abs=1e-9
        )
        shared = metrics.cluster.contingency_matrix(truth, predicted)
        dice = 2 * shared / np.add.outer(shared.sum(axis=1), shared.sum(axis=0))
        records, total = (w[linear_sum_assignment(w, maximize=True)].sum() for w in (shared, dice))
        assert scores["ceaf_m_f1"] == pytest.approx(records / len(truth))
        assert (scores["ceaf_e_recall"], scores["ceaf_e_precision"]) == pytest.approx(
            total / np.array(shared.shape)
        )


def test_pairwise_counts_each_pair_from_its_labelled_ends(small_cases):
    for truth, predicted in small_cases:
        pairs = [(a, b) for a, b in permutations(range(len(truth)), 2) if truth[a] >= 0]
        true, found = ({(a, b) for a, b in pairs if labels[a] == labels[b]} for labels in (truth, predicted))
        if true and found:
            scores = score(truth, predicted)
            assert scores["precision"] == len(true & found) / len(found)
            assert scores["recall"] == len(true & found) / len(true)


def test_a_sample_of_true_clusters_estimates_the_whole():
    random = np.random.default_rng(1)
    truth = random.integers(20_000, size=60_000)
    predicted = np.where(random.random(len(truth)) < 0.2, random.permutation(truth), truth)
    whole, sample = score(truth, predicted), score(np.where(truth % 4, -1, truth), predicted)
    for name in (
        "precision",
        "b3_precision",
        "muc_precision",
        "cluster_precision",
        "adjusted_rand_index",
        "v_measure",
    ):
        assert sample[name] == pytest.approx(whole[name], abs=0.02), name


def test_unlabelled_records_need_a_split_of_their_own():
    assert score(np.array([0, 0, -1, -1]), np.array([0, 0, 0, 3]))["merge_distance"] == 1


ALONE, TOGETHER = np.arange(5), np.zeros(5, int)


@pytest.mark.parametrize("mapping", ["greedy", "optimal"])
@pytest.mark.parametrize(
    ("truth", "predicted", "category", "f1"),
    [
        (ALONE, ALONE, "SS", 1),
        (ALONE, TOGETHER, "SG", 0),
        (TOGETHER, ALONE, "GS", 0),
        (TOGETHER, TOGETHER, "GG_E", 1),
        (ALONE[:1], ALONE[:1], "SS", 1),
    ],
)
def test_extreme_clusterings_have_defined_values(truth, predicted, category, f1, mapping):
    scores = score(truth, predicted, mapping)
    assert (scores[category], scores["f1"]) == (len(truth), f1)
    assert np.isfinite(list(scores.values())).all()


def test_no_precision_exceeds_one_with_a_partial_truth():
    scores = score(np.array([0, 0, -1, -1, -1, 5, -1, -1]), np.array([0, 0, 0, 0, 0, 5, 5, 5]))
    assert scores["ceaf_e_precision"] == pytest.approx((4 / 7 * 2 / 5 + 1 / 2 * 1 / 3) / (2 / 5 + 1 / 3))
