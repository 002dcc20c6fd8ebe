from types import SimpleNamespace

import numpy as np
import pytest

import grouplink
from grouplink.files.text import as_text
from grouplink.model.learn import learn
from grouplink.model.scorer import make_scorer
from grouplink.model.search import climb, seed
from grouplink.records.prepare import prepare
from grouplink.records.roles import NAMES
from grouplink.tasks.resolve import pose


@pytest.fixture(scope="session", params=["births", "duplicates"])
def searched(request):
    """A small register with enough doubt to have rival clusterings, at the end of the search."""
    births = as_text(grouplink.generate_births(1500, seed=101))
    births.loc[births.index[::17], "birth_date"] = ""
    births.loc[births.index[::11], "birth_date"] = births["birth_date"].str[:4]
    if request.param == "duplicates":
        births = births.drop(columns="birth_date")
    records, task = pose(prepare(births, only=NAMES), NAMES)
    model = learn(records, task)
    batch, near, weights = make_scorer(records, task, model, np.arange(len(records)))
    labels, clusters, rivals = climb(batch, weights, near, seed(batch, near, weights))
    return SimpleNamespace(
        task=task,
        model=model,
        batch=batch,
        near=near,
        weights=weights,
        labels=labels,
        clusters=clusters,
        rivals=rivals,
    )
