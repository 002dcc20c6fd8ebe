import numpy as np
import pandas as pd
import pytest

from grouplink import InputError, generate_births, read_table
from grouplink.datasets.births_certificates import TABLE_5
from grouplink.datasets.births_families import FAMILIES_BY_SIZE, GAP_DAYS


@pytest.fixture(scope="module", params=[0, 1])
def births(request):
    return generate_births(seed=request.param)


def test_distinct_and_missing_values_are_those_of_table_5(births):
    for name, (distinct, missing) in TABLE_5.items():
        assert births[name].nunique() == pytest.approx(distinct, rel=0.03)
        assert births[name].isna().sum() == missing


def test_family_sizes_are_the_real_ones(births):
    assert tuple(np.bincount(births.family_id.value_counts())[1:]) == FAMILIES_BY_SIZE


def test_dates_are_possible_and_gaps_are_the_published_ones(births):
    assert births.birth_date.between("1861-01-01", "1901-12-31").all()
    assert (births.marriage_date < births.birth_date).all()
    gaps = pd.to_datetime(births.birth_date).sort_values().groupby(births.family_id).diff().dt.days.dropna()
    assert (gaps <= 2).mean() == pytest.approx(0.015, abs=0.004)
    assert gaps[gaps > 2].min() >= 273
    assert gaps[gaps > 2].quantile(list(GAP_DAYS)).tolist() == pytest.approx(
        list(GAP_DAYS.values()), rel=0.03
    )


def test_neighbouring_rows_are_siblings_only_by_chance(births):
    assert (births.family_id == births.family_id.shift()).sum() < 20


@pytest.mark.parametrize("rows", [1, 2, 3, 50, 2000])
def test_a_small_register_has_the_rows_asked_for_and_follows_its_seed(rows):
    births = generate_births(rows, seed=3)
    assert births.record_id.nunique() == len(births) == rows
    assert "district" not in births
    assert births.equals(generate_births(rows, seed=3))
    assert not births.equals(generate_births(rows, seed=4))


def test_more_rows_add_districts_that_share_no_family():
    births = generate_births(40_000)
    assert births.groupby("district").size().tolist() == [13_333, 13_333, 13_334]
    assert births.groupby("family_id").district.nunique().max() == 1


@pytest.mark.parametrize(("rows", "seed"), [(0, 0), (10**12, 0), (10, -1)])
def test_impossible_requests_are_refused(rows, seed):
    with pytest.raises(InputError):
        generate_births(rows, seed)


def test_the_command_writes_what_the_function_returns(command, tmp_path):
    done = command(
        "generate", "births", "-o", tmp_path / "births.csv", "--rows", 200, "--seed", 5, "--noise", 2
    )
    assert "generated" in done.stderr
    written = read_table(tmp_path / "births.csv")
    assert written.to_numpy().tolist() == generate_births(200, 5, 2).fillna("").to_numpy().tolist()


def test_noise_multiplies_the_errors_and_keeps_the_families():
    def disagreeing(noise):
        births = generate_births(4000, noise=noise)
        pairs = births.merge(births, on="family_id").query("record_id_x < record_id_y")
        return len(pairs), (pairs["father_last_x"] != pairs["father_last_y"]).mean()

    pairs, shares = zip(*map(disagreeing, (0, 1, 2)), strict=True)
    assert len(set(pairs)) == 1
    assert shares[0] == 0 < shares[1] and shares[2] == pytest.approx(2 * shares[1], rel=0.25)
