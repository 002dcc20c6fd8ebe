"""What always holds, checked from the output tables alone, on registers that are spoilt at random."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink.compiled import THREADS

PRINCIPALS = ["child", "groom", "bride", "deceased"]


def spoilt(seed):
    """Few names, wrong and missing dates and sexes, repeated records, and some columns and registers lost."""
    rng = np.random.default_rng(seed)
    registers = grouplink.generate_population(int(rng.integers(20, 700)), seed, ["civil", "church"][seed % 2])
    for name, table in registers.items():
        table = table.rename(columns={"baptism_date": "date"}).astype(object)
        table = pd.concat([table, table.sample(frac=0.05, random_state=seed)], ignore_index=True)
        table["record_id"] = [f"r{k}" for k in range(len(table))]
        for header in table.columns[1:]:
            wrong = rng.random(len(table)) < rng.choice([0, 0.05, 0.2])
            table.loc[wrong, header] = rng.permutation(table[header].to_numpy())[wrong]
            table.loc[rng.random(len(table)) < rng.choice([0, 0.1]), header] = None
            if header.endswith("last") and seed % 3 == 0:
                table[header] = table[header].str[:3] + "son"
        optional = [h for h in table.columns[1:] if not h.endswith("first") and rng.random() < 0.1]
        registers[name] = table.drop(columns=optional)
    kept = rng.permutation([name for name, table in registers.items() if len(table)])[
        : rng.choice([1, 2, 3, 3, 3])
    ]
    return {name: registers[name] for name in kept}


@pytest.mark.parametrize("seed", range(6))
def test_what_always_holds(seed):
    registers = spoilt(seed)
    result = grouplink.reconstitute(**registers)
    mentions, persons = result.mentions.copy(), result.persons.set_index("cluster_id")
    mentions["day"] = pd.to_datetime(mentions["date"])
    mentions["sex"] = (
        mentions["role"]
        .str.extract("(father|mother|groom|bride)$")[0]
        .map({"father": "M", "groom": "M", "mother": "F", "bride": "F"})
    )
    assert mentions["confidence"].between(0, 1).all()
    assert not mentions.duplicated(["register", "record_id", "cluster_id"]).any()
    sexed = mentions.dropna(subset="sex")
    assert sexed["sex"].tolist() == persons["sex"][sexed["cluster_id"]].tolist()

    born, died = (
        mentions[mentions["role"] == role].set_index("cluster_id")["day"] for role in ("child", "deceased")
    )
    assert born.index.is_unique and died.index.is_unique
    since_birth = (mentions["day"] - born.reindex(mentions["cluster_id"]).to_numpy()).dt.days
    since_death = (mentions["day"] - died.reindex(mentions["cluster_id"]).to_numpy()).dt.days
    at_birth = {
        role: (mentions["register"] == "births") & (mentions["role"] == role) for role in ("father", "mother")
    }
    assert not (since_birth < 0).any()
    assert not (since_death[mentions["role"].isin(PRINCIPALS) | at_birth["mother"]] > 0).any()
    assert not (since_death[at_birth["father"]] > 300).any()
    mothers = persons["birth_year"] - persons["birth_year"].reindex(persons["mother_id"]).to_numpy()
    assert mothers.dropna().between(12, 55).all()

    by_role = mentions.set_index(["register", "record_id", "role"])["cluster_id"].to_dict()
    for (register, record, role), person in by_role.items():
        for parent in ("father", "mother") if role in PRINCIPALS else ():
            named = by_role.get((register, record, f"{role}_{parent}" if register == "marriages" else parent))
            assert named is None or persons.at[person, f"{parent}_id"] == named
    descent = nx.DiGraph([edge for h in ("father_id", "mother_id") for edge in persons[h].dropna().items()])
    assert nx.is_directed_acyclic_graph(descent)


def test_row_order_cores_ids_and_truth_change_nothing(population):
    _, registers, result = population
    shuffled = {
        name: table.sample(frac=1, random_state=1).filter(regex=r"record_id|(?<!_id)$")
        for name, table in registers.items()
    }
    token = THREADS.set(1)
    other = grouplink.reconstitute(**shuffled)
    THREADS.reset(token)
    key = ["register", "record_id", "role"]
    assert other.mentions.set_index(key).sort_index().equals(result.mentions.set_index(key).sort_index())
    assert other.persons.equals(result.persons) and other.families.equals(result.families)


def test_row_order_changes_nothing_without_ids():
    registers = grouplink.generate_population(500, 3, "church")

    def persons(seed):
        tables = {name: table.sample(frac=1, random_state=seed) for name, table in registers.items()}
        found = grouplink.reconstitute(
            **{name: t.drop(columns="record_id") for name, t in tables.items()}
        ).mentions
        ids = [
            tables[row.register]["record_id"].iloc[int(row.record_id) - 1] + row.role
            for row in found.itertuples()
        ]
        return set(pd.Series(ids).groupby(found["cluster_id"]).agg(frozenset))

    assert persons(0) == persons(1)
