from itertools import combinations

import jellyfish
import numpy as np
import pytest
from stage_cases import NAMES, pairs_of, random_records, records_of, values

from grouplink.blocking import candidates, indexers
from grouplink.blocking.blockers import default_passes
from grouplink.blocking.blocks import joint_key
from grouplink.blocking.candidates import block, count_pairs
from grouplink.blocking.quality import blocking_quality, tally
from grouplink.datasets.births import generate_births
from grouplink.errors import InputError
from grouplink.files.text import as_text
from grouplink.records.prepare import prepare

ALL_PAIRS = {"method": "all_pairs"}
PASSES = [
    {"method": "keys", "columns": NAMES, "agree": 2},
    {"method": "keys", "columns": NAMES[:2], "phonetic": "metaphone"},
    {"method": "sorted_neighbourhood", "columns": NAMES[:2], "window": 5},
    {"method": "minhash", "columns": NAMES},
    {"method": "recordlinkage", "indexer": "Block", "columns": NAMES[2:]},
    {"method": "recordlinkage", "indexer": "Random", "options": {"n": 20}},
    ALL_PAIRS,
]


def found(records, *passes, **options):
    return sorted(pairs_of(block(records, passes, **options)))


@pytest.mark.parametrize("agree", [1, 2, 4])
@pytest.mark.parametrize("phonetic", [None, "soundex", "nysiis"])
def test_keys_pair_the_records_that_agree(agree, phonetic):
    records = random_records(agree, 150)
    code = getattr(jellyfish, phonetic) if phonetic else str
    rows = list(zip(*([value and code(value) for value in values(records, n)] for n in NAMES), strict=True))
    expected = [
        (a, b)
        for a, b in combinations(range(150), 2)
        if sum(x is not None and x == y for x, y in zip(rows[a], rows[b], strict=True)) >= agree
    ]
    assert (
        found(records, {"method": "keys", "columns": NAMES, "agree": agree, "phonetic": phonetic}) == expected
    )


@pytest.mark.parametrize("window", [1, 3, 7, 99])
@pytest.mark.parametrize("within", [None, "district"])
def test_sorted_neighbourhood_equals_recordlinkage_s(window, within):
    records = random_records(window)
    ours = {"method": "sorted_neighbourhood", "columns": NAMES[:1], "window": window}
    theirs = {"method": "recordlinkage", "indexer": "SortedNeighbourhood", "columns": NAMES[:1]}
    expected = found(records, theirs | {"options": {"window": window}}, within=within)
    assert found(records, ours, within=within) == expected
    assert count_pairs(records, [ours], within=within) == len(expected) > 0


def test_minhash_finds_pairs_as_often_as_their_jaccard_similarity_says():
    records = records_of(name=["macleod", "mcleod", "ross", "", ""])  # the first two share 6 of 9 pairs
    trials = [
        found(records, {"method": "minhash", "columns": ["name"], "bands": 2, "rows": 3, "seed": seed})
        for seed in range(300)
    ]
    assert {pair for pairs in trials for pair in pairs} == {(0, 1)}
    assert sum(map(len, trials)) / 300 == pytest.approx(1 - (1 - (6 / 9) ** 3) ** 2, abs=0.08)


@pytest.mark.parametrize("one", PASSES)
def test_shards_partition_the_pairs_and_within_keeps_areas_apart(one):
    records = random_records(1, 120)
    whole, district = pairs_of(block(records, [one], within="district")), values(records, "district")
    assert whole
    assert all(a < b and district[a] == district[b] is not None for a, b in whole)
    for shards in (3, 150 if one is ALL_PAIRS else 2):
        parts = [block(records, [one], within="district", shard=(k, shards)) for k in range(shards)]
        assert [pair for part in parts for pair in pairs_of(part)] == whole


def test_passes_unite():
    records = random_records(2)
    union = sorted({pair for one in PASSES[:-1] for pair in found(records, one)})
    assert found(records, *PASSES[:-1]) == union
    assert found(records, *PASSES) == list(combinations(range(60), 2))


@pytest.mark.parametrize("one", PASSES[:5])
def test_blanks_form_no_block(one):
    assert found(records_of(**{name: ["", "", ""] for name in NAMES}), one) == []


def test_wide_keys_keep_their_order_and_do_not_overflow():
    parts = np.random.default_rng(0).choice([0, 1, 2**30], (5, 200))
    ranks = np.unique(parts.T, axis=0, return_inverse=True)[1]
    assert np.unique(joint_key(parts), return_inverse=True)[1].tolist() == ranks.ravel().tolist()


def test_a_huge_block_is_refused_with_its_key_and_its_pairs():
    with pytest.raises(InputError, match=r"the key name gives 4,999,950,000 pairs.*block on more columns"):
        block(records_of(name=["ann"] * 100_000), [{"method": "keys", "columns": ["name"]}])


def test_a_huge_shard_is_refused(monkeypatch):
    monkeypatch.setattr(candidates, "MAX_SHARD_PAIRS", 1000)
    with pytest.raises(InputError, match=r"1,770 pairs in one shard.*set `shards` to 3"):
        block(random_records(0), [ALL_PAIRS])
    assert len(block(random_records(0, 40), [ALL_PAIRS] * 3).partners) == 780


def test_a_wide_indexer_is_refused_from_a_sample(monkeypatch):
    records = records_of(name=[f"n{k}" for k in range(20_000)])
    with pytest.raises(InputError, match="Full would make more than"):
        block(records, [{"method": "recordlinkage", "indexer": "Full"}])
    monkeypatch.setattr(indexers, "MAX_INDEXED_PAIRS", 25_000)
    assert (
        len(
            found(records, {"method": "recordlinkage", "indexer": "SortedNeighbourhood", "columns": ["name"]})
        )
        == 19_999
    )


@pytest.mark.parametrize(
    ("one", "message"),
    [
        ({"method": "key"}, "did you mean 'keys'"),
        ({"method": "keys"}, "needs `columns`"),
        ({"method": "keys", "columns": ["mother_frist"]}, "did you mean 'mother_first'"),
        ({"method": "keys", "columns": NAMES, "agree": 5}, "5 of 4 columns"),
        ({"method": "sorted_neighbourhood", "columns": NAMES, "window": 4}, "odd window"),
        ({"method": "minhash", "columns": NAMES, "bands": 0}, "bands and rows"),
        ({"method": "recordlinkage", "indexer": "Blok"}, "cannot load"),
        ({"method": "recordlinkage", "indexer": "Random"}, "check its columns and options"),
    ],
)
def test_bad_passes_are_named(one, message):
    with pytest.raises(InputError, match=message):
        block(random_records(0), [one])


def test_quality_counts_only_labelled_pairs():
    records, truth = records_of(name=["a", "a", "b", "c", "c"]), np.array([0, 0, 0, -1, -1])
    total = tally(block(records, [{"method": "keys", "columns": ["name"]}]), truth)
    expected = {"candidates": 2, "reduction_ratio": 0.8, "pairs_completeness": 1 / 3}
    assert blocking_quality(total, 5, truth) == pytest.approx(expected)


def test_the_default_keeps_nearly_all_true_pairs_of_a_generated_register():
    births = generate_births(seed=11)
    records = prepare(as_text(births), only=NAMES)
    truth = births["family_id"].factorize()[0][records.rows]
    total = tally(block(records, default_passes(NAMES)), truth)
    assert blocking_quality(total, len(records), truth)["pairs_completeness"] >= 0.995


def test_blocks_above_the_largest_are_left_out():
    records = records_of(name=["a", "b", "a", "b", "b", "", ""])
    assert found(records, {"method": "keys", "columns": ["name"], "largest": 2}) == [(0, 2)]
