"""What must hold on any table. Each table's size, columns, headers and errors are drawn from its seed."""

import numpy as np
import pandas as pd
import pytest
import random_tables as tables
from random_tables import f1, wrongly_merged

from grouplink import InputError, link

SEEDS = range(2000, 2004)
NOTHING = 0.005  # of F1


def drawn(seed, kind=None, **options):
    rng = np.random.default_rng(seed)
    kind = kind or (tables.people, tables.births)[seed % 2]
    return rng, *kind(rng, int(rng.integers(600, 1100)), **options)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", [tables.people, tables.businesses])
def test_a_table_with_no_duplicates_gives_almost_no_clusters(seed, kind):
    rng, rows, _ = drawn(seed, kind, duplicates=0)
    assert link(tables.with_paperwork(rng, rows))["cluster_id"].nunique() >= 0.99 * len(rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_column_that_follows_from_others_changes_nothing(seed):
    _, rows, truth = drawn(seed, tables.people, duplicates=0.6)
    assert f1(truth, link(tables.with_followers(rows))) > f1(truth, link(rows)) - NOTHING


@pytest.mark.parametrize("seed", SEEDS)
def test_paperwork_changes_nothing(seed):
    rng, rows, truth = drawn(seed, **({} if seed % 2 else {"duplicates": 0.6}))
    assert f1(truth, link(tables.with_paperwork(rng, rows))) > f1(truth, link(rows)) - NOTHING


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("copies", [False, True])
def test_unrelated_rows_change_nothing_for_the_rest(seed, copies):
    rng, rows, truth = drawn(seed, **({} if seed % 2 else {"duplicates": 0.6}))
    others = tables.elsewhere(rng, rows)
    both = pd.concat([rows, others.iloc[[0] * 5000] if copies else others], ignore_index=True)
    assert f1(truth, link(both)[: len(rows)]) > f1(truth, link(rows)) - NOTHING


@pytest.mark.parametrize("seed", SEEDS)
def test_a_placeholder_is_as_good_as_a_blank(seed):
    _, rows, truth = drawn(seed, **({} if seed % 2 else {"duplicates": 0.6}))
    filled, blank = (
        link(tables.with_gaps(np.random.default_rng(seed), rows, fill)) for fill in (True, False)
    )
    assert f1(truth, filled) > f1(truth, blank) - NOTHING


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("headers", ["german", "other english", None])
def test_other_headers_give_the_same_result_or_a_question(seed, headers):
    _, rows, truth = drawn(seed, tables.people, duplicates=0.6)
    try:
        result = link(rows.rename(columns=tables.HEADERS[headers]) if headers else tables.unnamed(rows))
    except InputError as question:
        assert not headers and question.option
    else:
        assert f1(truth, result) > f1(truth, link(rows)) - NOTHING


@pytest.mark.parametrize("seed", SEEDS)
def test_twins_are_apart_or_in_doubt(seed):
    rng, rows, _ = drawn(seed, tables.people, duplicates=0.2)
    twins = rows[rows["forename"] != ""].drop_duplicates("surname").head(10)
    result = link(pd.concat([rows, twins.assign(forename=tables.words(rng, 10, 4))], ignore_index=True))
    second = result[len(rows) :]
    assert not (
        second["cluster_id"].isin(result["cluster_id"][: len(rows)]) & (second["confidence"] >= 0.9)
    ).any()


def test_few_rows_of_any_table_are_merged_wrongly_and_confidently():
    shares = []
    for rows, truth in map(tables.any_table, range(2000, 2020)):
        try:
            shares.append(wrongly_merged(truth, link(rows)).mean())
        except InputError as question:
            assert rows.columns[0] == "v1" and question.option
    assert len(shares) > 15 and max(shares) <= 0.005
