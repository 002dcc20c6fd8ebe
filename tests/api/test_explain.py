import json

import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink.api.link import find_linkage
from grouplink.api.settings import LinkOptions
from grouplink.model.explain import BITS, Explainer


@pytest.fixture(scope="module")
def births():
    table = grouplink.generate_births(400, seed=101).drop(columns=["address", "marriage_date"])
    return table, find_linkage(table, LinkOptions())


def test_the_total_is_the_models_and_agrees_with_the_result(births):
    linkage = births[1]
    labels, scorer = linkage.labels, linkage.scorer(np.arange(400))
    explainer = Explainer(linkage.records, scorer, labels, linkage.doubts.alternative)

    def score(groups):
        return sum(sum(scorer.terms(np.array(list(group))).values()) for group in groups)

    near = scorer.batch.records[np.column_stack([scorer.near.later, scorer.near.earlier])]
    answers = set()
    for a, b in near[:: len(near) // 150].tolist():
        reasons = explainer.reasons(a, b)
        assert (reasons.total > 0) == reasons.together == (labels[a] == labels[b])
        replaced = {labels[record] for group in reasons.rival.groups for record in group}
        gain = score(reasons.rival.groups) - score(np.flatnonzero(labels == label) for label in replaced)
        assert abs(reasons.total) == pytest.approx(-gain * BITS)
        assert explainer.reasons(b, a).total == pytest.approx(reasons.total)
        answers.add(reasons.together)
    assert answers == {True, False}


def test_values_levels_and_a_decision_are_named(births):
    table, linkage = births
    a, b = table.groupby(["family_id", "mother_last"])["record_id"].agg(list).pipe(max, key=len)[:2]
    why = grouplink.explain(table, a, b, model=linkage.model)
    row = why.terms.set_index("name").loc["mother_last"]
    assert (row["level"], row["first"], row["weight"] > 0) == ("same", row["second"], True)
    document = json.loads(why.to_json())
    assert sum(term["weight"] for term in document["terms"]) == pytest.approx(document["total"])
    assert f"{a} and {b} are together" in str(why)

    decisions = pd.DataFrame({"first": [a], "second": [b], "decision": ["different"]})
    assert (
        f"you decided that {a} and {b}"
        in grouplink.explain(table, a, b, model=linkage.model, decisions=decisions).verdict
    )
    for other, message in ((a, "twice"), ("nobody", "no record has the id 'nobody'")):
        with pytest.raises(grouplink.InputError, match=message):
            grouplink.explain(table, a, other, model=linkage.model)


def test_several_files(births):

    people = births[0][["record_id", "birth_date", "mother_first", "mother_last"]].set_axis(
        ["record_id", "birth_date", "first_name", "surname"], axis="columns"
    )
    files = {"a": people[:300], "b": people[200:]}
    assert grouplink.explain(files, "a:B250", "b:B250").total > 0
    assert grouplink.explain(files, "B001", "b:B250").total < 0
    with pytest.raises(grouplink.InputError, match="write a:B250 or b:B250"):
        grouplink.explain(files, "B001", "B250")
