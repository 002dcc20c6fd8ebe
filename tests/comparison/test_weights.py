from itertools import combinations

import numpy as np
import pytest
from stage_cases import NAMES, random_records, records_of, values

from grouplink.blocking.blockers import default_passes
from grouplink.comparison import weights
from grouplink.comparison.weights import (
    equal_weights,
    fellegi_sunter,
    fellegi_sunter_from_truth,
)


@pytest.fixture(scope="module")
def register():
    """600 families of four, whose columns are independent and each keep their value at a known rate."""
    random, truth = np.random.default_rng(0), np.arange(2400) // 4
    columns = {}
    for name, distinct, kept in zip(NAMES, (30, 200, 50, 100), (0.9, 0.98, 0.8, 0.95), strict=True):
        own, slips = random.integers(distinct, size=600)[truth], random.integers(distinct, size=2400)
        text = np.char.add("n", np.where(random.random(2400) < kept, own, slips).astype(str))
        columns[name] = np.where(random.random(2400) < 0.05, "", text)
    useless = {"constant": "x", "address": "", "unique": [f"u{k}" for k in range(2400)]}
    return records_of(**columns, **useless, nth=[f"r{k % 4}" for k in range(2400)]), truth


def learn(records, attributes, **options):
    return fellegi_sunter(records, attributes, default_passes(NAMES), **options)


def test_em_finds_the_weights_that_the_truth_gives(register, caplog):
    records, truth = register
    expected = fellegi_sunter_from_truth(records, NAMES, truth)
    assert learn(records, NAMES)["weight"].tolist() == pytest.approx(expected["weight"].tolist(), abs=0.15)
    assert not caplog.text


def test_useless_columns_weigh_nothing(register):
    records, truth = register
    useless = ["constant", "address", "unique", "nth"]
    for table in (
        learn(records, NAMES + useless),
        fellegi_sunter_from_truth(records, NAMES + useless, truth),
    ):
        assert np.isfinite(table[["m", "u", "weight"]].to_numpy()).all()
        assert table["weight"][useless].tolist() == [0, 0, 0, 0]
        assert (table["weight"][NAMES] > 3).all()
    assert equal_weights(records, ["address", "unique"]) == {"address": 0, "unique": 1}


def test_em_cut_short_warns(register, caplog):
    assert set(learn(register[0], NAMES, iterations=1)["converged"]) == {"no"}
    assert "did not converge" in caplog.text


def test_no_candidates_give_no_weights():
    records = records_of(**{name: ["ann", "bob"] for name in NAMES})
    assert learn(records, NAMES)["weight"].tolist() == [0, 0, 0, 0]


def test_m_and_u_are_shares_of_the_pairs_with_both_values():
    records, truth = random_records(0), np.arange(60) % 7 - 1
    texts, district = values(records, NAMES[0]), values(records, "district")
    equal = {(a, b): texts[a] == texts[b] for a, b in combinations(range(60), 2) if texts[a] and texts[b]}
    m = np.mean([same for (a, b), same in equal.items() if truth[a] == truth[b] >= 0])
    u = np.mean([same for (a, b), same in equal.items() if district[a] == district[b] is not None])
    table = fellegi_sunter_from_truth(records, NAMES[:1], truth, within="district")
    assert table.iloc[0].tolist() == pytest.approx([m, u, max(np.log2(m / u), 0)], abs=1e-4)


def test_a_sample_of_the_pairs_gives_nearly_the_same_weights(register, monkeypatch):
    whole = learn(register[0], NAMES)["weight"]
    monkeypatch.setattr(weights, "SAMPLE_PAIRS", 30_000)
    sampled = learn(register[0], NAMES)["weight"]
    assert 0 < (whole - sampled).abs().max() < 0.1
