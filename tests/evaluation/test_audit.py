import json

import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink.evaluation.audit import Sample, draw, estimates
from grouplink.evaluation.categories import CATEGORIES


def spoilt(errors, size=1500):
    """True groups, and a clustering in which some records stray. Its confidence suspects two in three."""
    random = np.random.default_rng(errors)
    truth = np.sort(random.integers(0, size // 3, size) ** 2 // size)
    truth = np.where(np.bincount(truth)[truth] > 12, size + np.arange(size), truth)
    labels, confidence = truth.copy(), np.full(size, 0.999)
    strays = random.choice(size, errors, replace=False)
    labels[strays] = truth[random.choice(size, errors)]
    confidence[[*strays[: 2 * errors // 3], *random.choice(size, errors)]] = 0.6
    return truth, pd.factorize(labels)[0], confidence


def tables(errors=30):
    truth, labels, confidence = spoilt(errors, 300)
    ids = [f"r{k:03}" for k in range(300)]
    records = pd.DataFrame(
        {"record_id": ids, "surname": [f"name {label}" for label in truth], "person_id": truth}
    )
    return records, pd.DataFrame({"record_id": ids, "cluster_id": labels, "confidence": confidence})


def test_records_are_drawn_with_their_stated_chances():
    _, labels, confidence = spoilt(10, 60)
    samples = [draw(labels, confidence, 30, seed) for seed in range(400)]
    assert all(len(set(sample.records)) == 30 for sample in samples)
    drawn = np.bincount(np.concatenate([sample.records for sample in samples]), minlength=60) / 400
    assert drawn == pytest.approx(samples[0].chances, abs=0.09)
    assert samples[0].chances[confidence < 0.9].mean() > 2 * samples[0].chances[confidence > 0.9].mean()


@pytest.mark.parametrize("errors", [4, 100])
def test_intervals_cover_and_beat_a_plain_sample(errors):
    truth, labels, confidence = spoilt(errors)
    random, even = np.random.default_rng(0), np.full(len(labels), 100 / len(labels))

    def scored(samples):
        return np.array([[*estimates(labels, truth, sample).values()] for sample in samples])

    true = scored([draw(labels, confidence, len(labels), 0)])[0, :, 0]
    ours = scored(draw(labels, confidence, 100, seed) for seed in range(100))
    plain = scored(Sample(random.choice(len(labels), 100, replace=False), even) for _ in range(40))
    assert ((ours[..., 1] <= true) & (true <= ours[..., 2])).mean(0).min() >= 0.9
    assert (np.ptp(ours, axis=2).mean(0) < np.ptp(plain, axis=2).mean(0))[:3].all()


def test_checking_every_record_gives_the_exact_scores():
    records, clusters = tables()
    found = grouplink.audit(records, clusters, records, sample=1000).estimates
    exact = grouplink.evaluate(records, clusters).iloc[0][found.index].astype(float)
    exact[list(CATEGORIES)] /= len(records)
    for column in found:
        assert found[column].to_numpy() == pytest.approx(exact.to_numpy())


def test_only_the_sampled_groups_are_needed_and_order_has_no_say():
    records, clusters = tables()
    options = {"sample": 30, "seed": 4}
    sample = grouplink.audit_sample(records, clusters, **options)
    groups = records["person_id"][records["record_id"].isin(sample["record_id"])]
    checked = records[records["person_id"].isin(groups)]
    renamed = clusters.assign(cluster_id=999 - clusters["cluster_id"])
    found = grouplink.audit(records[::-1], renamed[::-1], checked, **options)
    assert found.to_json() == grouplink.audit(records, clusters, records, **options).to_json()
    precision = json.loads(found.to_json())["pairwise"]["precision"]
    assert precision["low"] < precision["estimate"] < precision["high"]
    assert f"precision was {precision['estimate']:.3f} (95% interval" in found.sentence
    with pytest.raises(grouplink.InputError, match=r"lacks \d+ of the 30 sampled records"):
        grouplink.audit(records, clusters, checked, sample=30, seed=5)


def test_a_sample_without_errors_claims_no_certainty():
    records, clusters = tables(errors=0)
    recall = grouplink.audit(records, clusters, records, sample=30).estimates.loc["recall"]
    assert recall["low"] < 0.98 < recall["estimate"]
