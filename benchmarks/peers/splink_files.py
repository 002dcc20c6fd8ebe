"""Splink 5 on several files, unsupervised, with a plain recipe for each set and one-to-one matching after.

Usage: splink_files.py RECIPE OUT.csv FILE FILE [FILE]. Writes left, right and match_weight, best first.
"""

import sys
from pathlib import Path

import pandas as pd
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on


def exact(name):
    return cl.ExactMatch(name).configure(term_frequency_adjustments=True)


def text(name):
    return cl.JaroWinklerAtThresholds(name, [0.95, 0.88, 0.75, 0.6])


def near(name, *gaps):
    difference = f"abs(try_cast({name}_l AS double) - try_cast({name}_r AS double))"
    levels = [{"sql_condition": f"{difference} <= {gap}"} for gap in gaps]
    missing = {"sql_condition": f"{name}_l IS NULL OR {name}_r IS NULL", "is_null_level": True}
    return {"output_column_name": name, "comparison_levels": [missing, *levels, {"sql_condition": "ELSE"}]}


def iowa():
    for table in tables.values():
        table["middle_name"] = table["middle_name"].str[0]
    names = ["first_name", "last_name"]
    comparisons = [*map(cl.NameComparison, names), exact("middle_name"), near("birth_year", 0, 1, 2)]
    blocks = [
        ["last_name"],
        ["first_name", "birth_year"],
        ["substr(first_name,1,1)", "substr(last_name,1,3)"],
        ["first_name", "substr(last_name,1,1)"],
    ]
    return comparisons, blocks, [*names, "birth_year"], 0.7, blocks[:2]


def dblp_acm():
    for table in tables.values():
        table["title"] = table["title"].str.lower()
        authors = table["authors"].str.lower().str.split(", ")
        table["authors"] = authors.map(lambda names: " ".join(sorted(names)), na_action="ignore")
    comparisons = [text("title"), text("authors"), exact("year")]
    return comparisons, [["year"], ["substr(title,1,10)"]], ["title", "year"], 0.9, [["title"], ["authors"]]


def febrl4():
    names = ["given_name", "surname"]
    edits = [cl.DamerauLevenshteinAtThresholds(name, [1, 2]) for name in ("date_of_birth", "postcode")]
    blocks = [["given_name"], ["surname"], ["date_of_birth"], ["postcode"]]
    return [*map(cl.NameComparison, names), *edits], blocks, [*names, "date_of_birth"], 0.5, blocks[2:]


def censuses():
    for year, table in tables.items():
        table["born"] = (int(year) - pd.to_numeric(table["age"])).astype("Int64")
    names = ["first_name", "surname"]
    comparisons = [
        *map(cl.NameComparison, [*names, "birthplace"]),
        near("born", 0, 1, 2, 5),
        cl.LevenshteinAtThresholds("address", 1),
    ]
    comparisons += map(exact, ("sex", "occupation", "parish"))
    blocks = [
        names,
        ["address"],
        ["surname", "birthplace"],
        ["first_name", "birthplace"],
        ["born", "birthplace"],
        ["born", "surname"],
    ]
    return (
        comparisons,
        blocks,
        [*names, "born", "birthplace"],
        0.25,
        [[*names, "born"], ["address", "born"], ["birthplace", "first_name"]],
    )


def people():
    names = ["first_name", "surname"]
    comparisons = [*map(cl.NameComparison, names), *map(exact, ("dob", "address", "city", "phone"))]
    blocks = [names, ["dob", "first_name"], ["dob", "surname"], ["phone"]]
    return comparisons, blocks, [*names, "dob"], 0.6, [["phone"], ["dob", "surname"]]


recipe, out, *paths = sys.argv[1:]
tables = {
    Path(path).name.partition(".")[0]: pd.read_csv(path, dtype=str).drop(columns="person_id")
    for path in paths
}
comparisons, blocks, sure, recall, training = globals()[recipe]()

database = DuckDBAPI()
linker = Linker(
    [
        database.register(table.astype("string"), dataset_display_name=f"t{k}")
        for k, table in enumerate(tables.values())
    ],
    SettingsCreator(
        link_type="link_only",
        unique_id_column_name="record_id",
        comparisons=comparisons,
        blocking_rules_to_generate_predictions=[block_on(*keys) for keys in blocks],
        retain_matching_columns=False,
    ),
    log_level="ERROR",
)
linker.training.estimate_probability_two_random_records_match([block_on(*sure)], recall=recall)
linker.training.estimate_u_using_random_sampling(1e6, seed=1)
for keys in training:
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(*keys))
names = list(tables)  # Splink's own names for the tables must be plain words.
pairs = linker.inference.predict(threshold_match_weight=-15).as_duckdbpyrelation()
pairs = (
    pairs.select(
        f"{names}[source_dataset_l[2:]::int + 1] || ':' || record_id_l AS left, "
        f"{names}[source_dataset_r[2:]::int + 1] || ':' || record_id_r AS right, "
        "source_dataset_l || source_dataset_r AS files, match_weight"
    )
    .df()
    .sort_values(["match_weight", "left", "right"], ascending=False)
)
taken, kept = set(), []
for mentions in zip(pairs["files"] + pairs["left"], pairs["files"] + pairs["right"], strict=True):
    kept.append(taken.isdisjoint(mentions))
    taken.update(mentions if kept[-1] else ())
pairs[kept].drop(columns="files").to_csv(out, index=False)
