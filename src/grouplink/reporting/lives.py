"""The page that shows a reconstitution, family by family."""

from typing import Any

import jinja2
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.files.text import TEXT
from grouplink.tasks.persons.mentions import CHILD, NOBODY, PRINCIPALS, ROLES, ROLES_BY_REGISTER, at
from grouplink.tasks.persons.tables import Tables, mention_names

MOST_FAMILIES = 10_000  # A browser is slow to open more.
_BETWEEN_CELLS = "\x1f"


def lives_page(tables: Tables) -> str:
    """One file with its own script and style. Beyond MOST_FAMILIES it shows the first parts only."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("grouplink.reporting", "lives_page"), autoescape=True
    )
    return pages.get_template("page.html").render(data=_data(tables))


def _data(tables: Tables) -> dict[str, Any]:
    (person, persons, families), mentions = tables.tree, tables.registers.mentions
    someone = persons.known_as[np.maximum(families.husband, families.wife)]
    shown = np.sort(np.lexsort((families.end == NOBODY, mentions.part[someone]))[:MOST_FAMILIES])
    family = np.full(len(someone), NOBODY)
    family[shown] = np.arange(len(shown))
    partners = np.append(families.husband[shown], families.wife[shown])
    people = np.union1d(partners[partners != NOBODY], np.flatnonzero(at(family, persons.family) != NOBODY))
    place = np.full(len(persons.sex), NOBODY)
    place[people] = np.arange(len(people))
    events = mentions.having(*PRINCIPALS)
    events = events[at(place, person[events]) != NOBODY]

    register = np.array([list(ROLES_BY_REGISTER).index(name) for name, _ in ROLES])[mentions.role[events]]
    headers, cells = {}, []
    for name, book in tables.registers.books.items():
        headers[name] = [header for header in book.frame if not header.endswith("_id")]
        rows = book.frame[headers[name]].iloc[
            mentions.row[events[register == list(ROLES_BY_REGISTER).index(name)]]
        ]
        texts = (pc.replace_substring(pa.array(own.array), _BETWEEN_CELLS, " ") for _, own in rows.items())
        cells += pc.binary_join_element_wise(*texts, pa.scalar(_BETWEEN_CELLS, TEXT)).to_pylist()
    # A birth is also in doubt where its parents are.
    own = tables.outcome.confidence
    parents = np.minimum(at(own, mentions.father[events], 1), at(own, mentions.mother[events], 1))
    confidence = np.minimum(own[events], np.where(mentions.role[events] == CHILD, parents, 1))
    return {
        "counts": {"persons": len(place), "families": len(family)},
        "headers": headers,
        "families": _columns(
            tables.families.iloc[shown][["family_id", "marriage_date", "ended_by", "end_date"]]
        )
        | {side: at(place, getattr(families, side)[shown]).tolist() for side in ("husband", "wife")},
        "persons": _columns(
            tables.persons.iloc[people][
                ["first", "last", "birth_date", "death_date", "birth_year_from_age", "confidence"]
            ]
        )
        | {"family": at(family, persons.family[people]).tolist()},
        "events": _columns(pd.DataFrame({"name": mention_names(tables.registers, events), "cells": cells}))
        | {
            "person": place[person[events]].tolist(),
            "confidence": confidence.round(2).tolist(),
        },
    }


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {name: values.to_numpy(object, na_value=None).tolist() for name, values in table.items()}
