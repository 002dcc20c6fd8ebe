import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import grouplink
from grouplink.cli import app


def test_the_tree_opens_in_another_reader_and_agrees_with_the_tables(population, tmp_path):
    ged4py = pytest.importorskip("ged4py")
    result = grouplink.reconstitute(**{name: table[:150] for name, table in population[1].items()})
    result.write(tmp_path)
    with ged4py.GedcomReader(str(tmp_path / "tree.ged")) as reader:
        people = list(reader.records0("INDI"))
        families = list(reader.records0("FAM"))
        assert [len(family.sub_tags("CHIL")) for family in families] == result.families["children"].tolist()
        for person, row in zip(
            people, result.persons.fillna({"mother_id": "", "last": ""}).itertuples(), strict=True
        ):
            assert (person.sub_tag_value("REFN"), person.name.surname) == (row.cluster_id, row.last)
            assert (person.mother.sub_tag_value("REFN") if person.mother else "") == row.mother_id
            if pd.notna(row.death_record):
                death = person.sub_tag("DEAT") or person.sub_tag("BURI")
                assert death.sub_tag_value("DATE").date.year == int(row.death_date[:4])
                assert death.sub_tag("SOUR", follow=False).sub_tag_value("PAGE") == row.death_record


def test_text_cannot_leave_its_line(tmp_path):
    ged4py = pytest.importorskip("ged4py")
    hostile = ["Ann\n0 @X@ INDI", "Bo\r0 TRLR", "Cy\u20281 SEX M", "@I1@", "a/b/c", "Zoë" * 300]
    births = pd.DataFrame({"record_id": hostile, "child_first": hostile, "child_last": hostile[::-1]})
    grouplink.reconstitute(births).write(tmp_path)
    lines = (tmp_path / "tree.ged").read_text("utf-8").splitlines()
    assert max(map(len, lines)) < 255 and lines.count("0 TRLR") == 1
    assert all(
        line.count("/") == 2 for line in lines if line.startswith("1 NAME ") and "grouplink" not in line
    )
    with ged4py.GedcomReader(str(tmp_path / "tree.ged")) as reader:
        assert [person.sex for person in reader.records0("INDI")].count("M") == 0
        assert len(list(reader.records0("INDI"))) == len(hostile)


def test_the_commands_generate_reconstitute_and_evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout

    run("generate population -o books --rows 400")
    run(
        "reconstitute -o out --links "
        + " ".join(f"--{n} books/{n}.csv" for n in ("births", "marriages", "deaths"))
    )
    (score,) = json.loads(run("evaluate books out --json"))
    assert sum(score["categories"].values()) == len(pd.read_csv("out/mentions.csv"))
    assert score["links"]["birth_death"]["f1"] > 0.9
    assert "Birth and death" in run("evaluate books out/mentions.csv")
    links = pd.read_csv("out/links.csv")
    assert links.iloc[:, 6:].sum(axis=1).tolist() == pytest.approx(links["total"].tolist())
    with pytest.raises(grouplink.InputError, match="also an input"):
        run("reconstitute --births out/persons.csv -o out")


def test_each_kind_of_link_is_counted_as_by_hand():
    rows = [
        ("births", "b1", "child", "ann", "x"), ("births", "b1", "father", "tom", "t"),
        ("births", "b1", "mother", "eve", "e"), ("births", "b2", "child", "bo", "y"),
        ("births", "b2", "father", "tom", "t"), ("births", "b2", "mother", "eve", "other"),
        ("marriages", "m:1", "groom", "tom", "t"), ("marriages", "m:1", "bride", "eve", "e"),
        ("deaths", "d1", "deceased", "ann", "x"), ("deaths", "d2", "deceased", "tom", "y"),
        ("deaths", "d3", "deceased", "", "e"),
    ]  # fmt: skip
    table = pd.DataFrame(rows, columns=["register", "record_id", "role", "person_id", "cluster_id"])
    scores = grouplink.evaluate_links(table, table).loc["prediction"]
    assert scores[["true_links", "links", "precision", "recall"]].T.to_dict("list") == {
        "birth_death": [1, 2, 0.5, 1],
        "birth_marriage": [0, 0, 1, 1],
        "marriage_birth": [2, 1, 1, 0.5],
        "marriage_death": [1, 0, 0, 0],
        "siblings": [1, 0, 0, 0],
    }
