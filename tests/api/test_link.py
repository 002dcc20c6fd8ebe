import json
from itertools import combinations, pairwise

import numpy as np
import openpyxl
import pandas as pd
import pytest

import grouplink
from grouplink import InputError, link, link_with_model
from grouplink.compiled import THREADS
from grouplink.evaluation.measures import score
from grouplink.files.text import as_text
from grouplink.model import batch, learn
from grouplink.records.roles import NAMES


@pytest.fixture(scope="module")
def births():
    return as_text(grouplink.generate_births(2000, seed=102))


@pytest.fixture(scope="module")
def linked(births):
    return link(births)


def f1(truth, result):
    return score(pd.factorize(truth)[0], pd.factorize(result["cluster_id"])[0])["f1"]


def groups(result):
    return sorted(sorted(rows) for rows in result.groupby("cluster_id").groups.values())


def verdicts(*rows):
    return pd.DataFrame(rows, columns=["a", "b", "decision"])


def test_families_are_found_and_the_truth_plays_no_part(births, linked):
    assert f1(births["family_id"], linked) > 0.99
    assert linked["record_id"].tolist() == births["record_id"].tolist()
    assert link(births.drop(columns="family_id")).equals(linked)
    assert link(births.rename(columns={"family_id": "cluster_id"})).equals(linked)


def test_row_order_and_threads_change_nothing(births, linked):
    token = THREADS.set(1)
    shuffled = link(births.sample(frac=1, random_state=0))
    THREADS.reset(token)
    assert shuffled.sort_index().equals(linked)
    without_ids = births.drop(columns="record_id")
    assert groups(link(without_ids.sample(frac=1, random_state=1))) == groups(link(without_ids))


@pytest.mark.parametrize("seed", range(3))
def test_a_parish_of_fifty(seed):
    parish = grouplink.generate_births(50, seed=110 + seed)
    assert f1(parish["family_id"], link(parish)) > 0.95


@pytest.mark.parametrize("dates", [lambda d: d.str[:4], lambda d: d.mask(d.index % 3 == 0, ""), lambda d: ""])
def test_vague_and_missing_dates(births, dates):
    assert f1(births["family_id"], link(births.assign(birth_date=dates(births["birth_date"])))) > 0.98


def test_nicknames_are_learnt(births):
    nicknamed = (births["mother_first"] == "Mary") & (births.index % 4 == 0)
    result, model = link_with_model(
        births.assign(mother_first=births["mother_first"].mask(nicknamed, "Polly"))
    )
    assert ("polly", "mary") in [pair[:2] for pair in model.variants["mother_first"]]
    assert f1(births["family_id"], result) > 0.99


def test_a_record_that_fits_two_families_is_doubted_and_names_the_other(births):
    couple = dict(zip(NAMES, ["Una", "Tolmie", "Hector", "Urquhart"], strict=True))
    rows = [
        {
            "record_id": f"{home}{year}",
            "birth_date": f"{year}-{month}-01",
            "address": home,
            "marriage_date": wed,
        }
        for home, month, wed in (("Kilmuir", "03", "1868-02-11"), ("Sleat", "06", "1865-11-30"))
        for year in (1870, 1872, 1876, 1878)
    ]
    rows.append({"record_id": "either", "birth_date": "1874-04-15"})
    result = link(pd.concat([births, pd.DataFrame(rows).assign(**couple)])).set_index("record_id")
    either, families = result.loc["either"], set(result.loc[["Kilmuir1870", "Sleat1870"], "cluster_id"])
    assert {either["cluster_id"], either["alternative_cluster_id"]} == families
    assert 0.3 < either["confidence"] < 0.7
    assert either["alternative_confidence"] == pytest.approx(1 - either["confidence"], abs=0.02)
    assert either["alternatives"] == 1
    assert result.loc["Sleat1872", "confidence"] > 0.9


def test_flags_and_the_hard_rule(births):
    early = births.iloc[::40].assign(record_id=lambda rows: "copy" + rows["record_id"])
    early["birth_date"] = (pd.to_datetime(early["birth_date"]) + pd.Timedelta(days=100)).astype(str)
    table = pd.concat([births, early], ignore_index=True)

    def impossible(result):
        dates = pd.to_datetime(table["birth_date"]).groupby(result["cluster_id"])
        return {c for c, own in dates if any(2 < abs(a - b).days < 273 for a, b in combinations(own, 2))}

    soft = link(table)
    assert len(impossible(soft)) > 20
    assert set(soft["cluster_id"][soft["flags"].str.contains("dates")]) == impossible(soft)
    assert not impossible(link(table, hard_rule=True))
    fatherless = (
        (table["father_first"] + table["father_last"] == "").groupby(soft["cluster_id"]).transform("all")
    )
    fatherless &= soft.duplicated("cluster_id", keep=False)
    assert set(soft["cluster_id"][soft["flags"].str.contains("mother_only")]) == set(
        soft["cluster_id"][fatherless]
    )


@pytest.mark.parametrize("options", [{}, {"hard_rule": True}, {"within": "address"}])
def test_decisions_are_obeyed(births, linked, options):
    rng = np.random.default_rng(0)
    families = [own.tolist() for _, own in linked.groupby("cluster_id")["record_id"] if len(own) > 3]
    rows = [(*rng.choice(own, 2, replace=False), "different") for own in families[:40]]
    rows += [(a[1], b[2], "Same") for a, b in pairwise(families[40:70])]
    cluster = link(births, decisions=verdicts(*rows), **options).set_index("record_id")["cluster_id"]
    assert [cluster[a] == cluster[b] for a, b, _ in rows] == [verdict == "Same" for *_, verdict in rows]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(1, 2, "same"), (2, 3, "same"), (1, 3, "different")], "row 3: '1' and '3' are different, but"),
        ([(1, 9, "same")], "no record has the id '9'"),
        ([(1, 2, "diferent")], "did you mean 'different'"),
    ],
)
def test_bad_decisions(rows, message):
    with pytest.raises(InputError, match=message):
        link(pd.DataFrame({"name": ["a", "b", "c"]}), decisions=verdicts(*rows))


def test_within_keeps_parts_apart_however_they_are_batched(births, monkeypatch):
    monkeypatch.setattr(batch, "_BATCH_RECORDS", 500)
    table = births.assign(parish=(pd.factorize(births["family_id"])[0] % 7).astype(str))
    table.loc[table.index[:20], "parish"] = ""
    result = link(table, within="Parish")
    assert table.groupby(result["cluster_id"])["parish"].nunique().max() == 1
    assert not result.duplicated("cluster_id", keep=False)[:20].any()
    assert f1(table["family_id"], result) > 0.98


def test_a_large_register_is_learnt_from_a_sample(births, monkeypatch):
    monkeypatch.setattr(learn, "_SAMPLE", 600)
    assert f1(births["family_id"], link(births)) > 0.99


def test_a_model_applies_to_a_register_with_other_columns(births):
    other = grouplink.generate_births(300, seed=103).drop(columns=["marriage_date", "mother_occupation"])
    assert f1(other["family_id"], link(other, model=link_with_model(births)[1])) > 0.97


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"name": ["Ann"]}, [[0]]),
        ({"name": ["Ann", "Bob", "", ""], "town": [""] * 4}, [[0], [1], [2], [3]]),
        ({"name": ["", ""]}, [[0], [1]]),
        ({"name": ["Ann Bain", "Bob Ross", "ann bain"]}, [[0, 2], [1]]),
        (
            {
                "name": ["Ann Bain", "Bob Ross", "Ann Bian", "Kate Shaw"],
                "town": ["Uig", "Uig", "Uig", "Oban"],
            },
            [[0, 2], [1], [3]],
        ),
        ({"first": ["Ann"] * 5000, "last": ["Bain"] * 5000}, [list(range(5000))]),
    ],
)
def test_tiny_and_odd_tables(table, expected):
    assert groups(link(pd.DataFrame(table))) == expected


def test_a_table_of_people_compares_their_birth_dates_and_numbers():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(
        {
            "name": ["".join(rng.choice(list("abcdefgh"), 3)) for _ in range(300)],
            "birth_date": pd.Timestamp("1900") + pd.to_timedelta(rng.integers(30_000, size=300), "D"),
            "height": rng.normal(170, 10, 300),
        }
    )
    table = people.sample(900, replace=True, random_state=0)
    result, model = link_with_model(table.assign(height=(table["height"] + rng.normal(0, 0.1, 900)).round(2)))
    assert not model.births
    assert [model.kinds[name] for name in people] == ["text", "date", "numeric"]
    assert f1(table.index, result) > 0.98


def made_up_words(rng, count):
    return np.array(["".join(rng.choice(list("abcdefghijklmnop"), 6)) for _ in range(count)], object)


@pytest.mark.parametrize("copies", [0, 300])
def test_housemates_are_not_duplicates(copies):
    rng = np.random.default_rng(0)
    homes = pd.DataFrame({name: made_up_words(rng, 400) for name in ("surname", "street", "phone")})
    people = homes.sample(1200, replace=True, random_state=0, ignore_index=True).assign(
        first_name=rng.choice(made_up_words(rng, 200), 1200),
        dob=pd.Timestamp("1940") + pd.to_timedelta(rng.integers(25_000, size=1200), "D"),
    )
    table = pd.concat([people, people.sample(copies, random_state=1)])
    assert abs(link(table)["cluster_id"].nunique() - len(people)) < 25


def test_a_bare_list_of_names():
    rng = np.random.default_rng(0)
    given, surnames = (rng.choice(made_up_words(rng, count), 800) for count in (150, 500))
    names = pd.Series(given + " " + surnames).sample(1600, replace=True, random_state=0)
    misspelt = names.where(rng.random(len(names)) > 0.2, names.str.slice_replace(9, 10, "z"))
    result, model = link_with_model(misspelt.to_frame("name"))
    assert model.splits == model.attributes == ["name"]
    assert f1(names.index, result) > 0.9
    assert link(misspelt.to_frame("name"), model=model).equals(result)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"record_id": [1, 2], "cluster_id": [1, 1]}, {}, "no columns to compare"),
        ({"name": ["a"], "family_id": [1]}, {"compare": ["family_id"]}, "no method may compare"),
        ({"name": ["a"], "district": ["b"]}, {"within": "distrct"}, "did you mean 'district'"),
        ({f"c{k}": ["a", "b"] for k in range(41)}, {}, "1 to 40 columns"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        link(pd.DataFrame(table), **options)


def test_the_command_saves_a_model_that_gives_the_same_file(births, command, tmp_path):
    births.to_csv(tmp_path / "births.csv", index=False)
    done = command("link", "births.csv", "-o", "a.csv", "--save-model", "model.json", cwd=tmp_path)
    assert "Compared: mother_first" in done.stderr
    assert "2,000 records form" in done.stderr
    assert json.loads((tmp_path / "model.json").read_text())["format_version"] == 2
    command("link", "births.csv", "-o", "b.csv", "--model", "model.json", cwd=tmp_path)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


def test_the_command_takes_a_config_and_bare_decisions_and_writes_every_column(births, command, tmp_path):
    births.rename(columns={"family_id": "cluster_id"}).to_csv(tmp_path / "births.csv", index=False)
    a, b = births["record_id"][:2]
    (tmp_path / "mine.csv").write_text(f"{a},{b},same\n")
    (tmp_path / "c.yaml").write_text(
        "attribute_sets: {a: [mother_last, address]}\ncomparators: {address: exact}"
    )
    options = "--config c.yaml --decisions mine.csv --save-model m.json"
    command("link", "births.csv", "-o", "out.xlsx", *options.split(), cwd=tmp_path)
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx")["Records"].values
    assert set(births.columns) - set(header) == {"family_id"}
    assert "input_cluster_id" in header
    assert len({row[1] for row in rows if row[0] in (a, b)}) == 1
    assert json.loads((tmp_path / "m.json").read_text())["attributes"]["address"]["kind"] == "exact"


@pytest.mark.parametrize(
    ("name", "label", "least"),
    [
        ("burzyn/births.csv", "family_id", 0.996),
        ("valipop/births.csv", "family_id", 0.998),
        ("cora/records.csv.gz", "cluster_id", 0.88),
        ("historical_50k/records.csv.gz", "cluster_id", 0.971),
    ],
)
def test_reference_data(data, name, label, least):
    table = grouplink.read_table(data / name)
    assert f1(table[label], link(table)) >= least


def test_real_noise(data):
    table = grouplink.read_table(data / "soure/births.csv")
    known = (table["father_id"] != "") & (table["mother_id"] != "")
    assert f1((table["father_id"] + table["mother_id"])[known], link(table)[known]) >= 0.97


def test_duplicates_in_a_register(births):
    twice = pd.concat([births[:600], births[:600:4]]).drop(columns="record_id")
    assert f1(twice.index, link(twice, duplicates=True)) > 0.98
