"""Generated populations are consistent, and the manual's measures of them come out near the truth."""

import re
from pathlib import Path

import pandas as pd
import pytest

import grouplink


def true_measures(registers):
    births, marriages, deaths = (
        table.assign(year=pd.to_datetime(table.iloc[:, 1]).astype("int64") / (365.25 * 86400e9))
        for table in registers.values()
    )
    births = births.fillna({"father_id": ""}).sort_values("year")
    died = deaths.set_index("deceased_id")["year"]
    intervals = births.groupby(["father_id", "mother_id"])["year"].diff()
    sizes = births.groupby(["father_id", "mother_id"]).size()
    ended = pd.Series(False, marriages.index)
    for partner in (marriages["groom_id"], marriages["bride_id"]):
        ended |= partner.isin(died.index) | partner.duplicated(keep="last")
    complete = sizes.reindex(
        pd.MultiIndex.from_frame(marriages[ended][["groom_id", "bride_id"]]), fill_value=0
    )
    infants = (births["child_id"].map(died).astype(float) - births["year"]) < 1
    return [intervals[intervals > 0.5].mean(), complete.mean(), 1000 * infants.mean()]


def test_the_manuals_measures_are_within_a_twentieth_of_the_truth(population, tmp_path, monkeypatch, capsys):
    _, registers, result = population
    monkeypatch.chdir(tmp_path)
    result.write("lives")
    manual = (Path(__file__).parents[2] / "docs/reconstitution.md").read_text("utf-8")
    exec(re.search(r"(?s)```python\n(.*?)```", manual)[1])
    measures = [float(line.split(":")[1]) for line in capsys.readouterr().out.splitlines()]
    assert measures == pytest.approx(true_measures(registers), rel=0.05)


def test_a_generated_population_is_repeatable_and_has_the_hard_cases(population):
    style, registers, _ = population
    births, marriages, deaths = registers.values()
    assert all(
        map(pd.DataFrame.equals, registers.values(), grouplink.generate_population(3000, 7, style).values())
    )
    assert births["child_id"].is_unique and deaths["deceased_id"].is_unique
    assert births["father_id"].isna().any() and marriages["groom_id"].duplicated().any()
    assert births.duplicated(["mother_id", "child_first"]).any()
    assert 0.3 < marriages["bride_id"].isin(births["child_id"]).mean() < 0.9
