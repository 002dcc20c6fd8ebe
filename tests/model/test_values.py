import json

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import OSA

from grouplink import InputError, Model
from grouplink.model import fields
from grouplink.model.levels import LEVELS, SLIP, levels_of
from grouplink.model.vocabulary import TEXT, code
from grouplink.records.text import encode
from grouplink.records.types import Column


def vocabulary(values, counts):
    column = Column(np.repeat(np.arange(len(values)), counts), values)
    return code({"name": column}, {"name": "text"}).words


def texts(column):
    return [[*column.values, ""][code] for code in column.codes]


def test_a_slip_is_exactly_one_edit():
    rng = np.random.default_rng(0)
    values = sorted({"".join(rng.choice(list("abcé"), rng.integers(1, 7))) for _ in range(300)})
    x, y = np.triu_indices(len(values), 1)
    words = vocabulary(values, [5] * len(values))
    levels = levels_of(words, TEXT, x, y)[0]
    assert (levels == SLIP).tolist() == [
        OSA.distance(values[a], values[b]) == 1 for a, b in zip(x, y, strict=True)
    ]
    assert levels.tolist() == levels_of(words, TEXT, y, x)[0].tolist()


@pytest.mark.parametrize(
    ("other", "count", "level"),
    [
        ("mary anne", 1, "stray_slip"),
        ("mary anne", 30, "slip"),
        ("m", 2, "stray_close"),
        ("ann mary", 30, "close"),
        ("flora", 1, "other"),
    ],
)
def test_levels(other, count, level):
    words = vocabulary(["mary ann", other], [40, count])
    assert LEVELS[levels_of(words, TEXT, np.array([0]), np.array([1]))[0][0]] == level


def test_swapped_names_are_put_back_but_two_surnames_are_left_alone():
    rng = np.random.default_rng(0)
    first = rng.choice(["ann", "mary", "flora", "kate"], 300)
    last, other = rng.choice(["bain", "ross", "gillies", "shaw"], (2, 300))
    swapped = rng.random(300) < 0.05
    entered = {
        "first": np.where(swapped, last, first),
        "last": np.where(swapped, first, last),
        "other": other,
    }
    columns = {name: encode(pd.Series(values)) for name, values in entered.items()}
    assert fields.find_swaps(columns) == [("first", "last")]
    mended = fields.unswapped(columns, [("first", "last")])
    assert (texts(mended["first"]), texts(mended["last"])) == (first.tolist(), last.tolist())


def test_a_full_name_keeps_only_what_its_parts_do_not_say():
    table = {
        "full": ["ann jane bain", "john ross"] * 6,
        "last": ["bain", "ross"] * 6,
        "first": ["ann", "john"] * 6,
    }
    columns = {name: encode(pd.Series(values)) for name, values in table.items()}
    rest = fields.without_repeats(columns, fields.find_repeats(columns))
    assert [texts(column)[:2] for column in rest.values()] == [
        ["jane", ""],
        ["bain", "ross"],
        ["ann", "john"],
    ]


def test_a_model_survives_its_file(searched):
    text = searched.model.to_json()
    assert Model.from_json(text).to_json() == text
    assert json.loads(text)["attributes"]["mother_first"]["m"]["later"]["same"] > 0.8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "upgrade"),
        ({"gaps": {}}, "lacks 'from day 0'"),
        ({"rank_odds": [1]}, "rank_odds"),
        ({"copying": -1}, "copying"),
        ({"swaps": [["a", "b"]]}, "'a' is no attribute"),
    ],
)
def test_a_damaged_model_is_refused(searched, change, message):
    with pytest.raises(InputError, match=message):
        Model.from_json(json.dumps(json.loads(searched.model.to_json()) | change))
