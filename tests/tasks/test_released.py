"""What the first release saved still opens, and gives the same groups."""

from pathlib import Path

from random_tables import f1

from grouplink import Model, link, load_config, read_table

SAVED = Path(__file__).parents[1] / "released_1"


def test_a_registers_config_decisions_and_model():
    options = {"config": load_config(SAVED / "parish.yaml"), "decisions": read_table(SAVED / "decisions.csv")}
    births, families = read_table(SAVED / "births.csv"), read_table(SAVED / "families.csv")
    model = Model.from_json((SAVED / "model.json").read_text("utf-8"))
    assert f1(families["cluster_id"], link(births, model=model, **options)) == 1
    sure = (
        families["confidence"].astype(float) > 0.6
    )  # A model that is learnt afresh may settle a toss-up otherwise.
    assert f1(families["cluster_id"][sure], link(births, **options)[sure]) == 1


def test_a_model_of_duplicates_also_after_saving_it_again():
    model = Model.from_json((SAVED / "duplicates_model.json").read_text("utf-8"))
    for each in (model, Model.from_json(model.to_json())):
        result = link(read_table(SAVED / "people.csv"), model=each)
        assert f1(read_table(SAVED / "duplicates.csv")["cluster_id"], result) == 1
