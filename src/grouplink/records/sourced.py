"""Truths and predictions about the records of several files, brought to the same ids."""

from collections.abc import Mapping

import pandas as pd

from grouplink.errors import InputError, Option
from grouplink.files.text import find_column, source_of
from grouplink.records.memberships import membership, pair_columns
from grouplink.records.roles import IDS, TRUTHS
from grouplink.records.sources import (
    SOURCE,
    check_names,
    has_sources,
    joined_ids,
    joined_pairs,
    qualify,
    qualify_pairs,
)


def stacked_truth(tables: Mapping[str, pd.DataFrame], column: str | None) -> pd.DataFrame:
    """One truth from the labels in each of the files that were linked."""
    check_names(list(tables))
    for table in tables.values():
        if not column and len(table.columns) > 2 and not find_column(table, *TRUTHS):
            raise InputError(
                f"{source_of(table)} has no true labels: give it a column person_id, or name theirs with ",
                Option("truth_column"),
            )
    labels = {name: membership(table, truth=True, column=column) for name, table in tables.items()}
    stacked = pd.concat(labels, names=[SOURCE, "record_id"])
    return stacked.rename(column or "person_id").reset_index()


def with_full_ids(tables: list[pd.DataFrame], list_pairs: list[bool]) -> list[pd.DataFrame]:
    """The tables with `source:record_id` as their ids, if any of them names its records so."""
    sourced = [
        table for table, pairs in zip(tables, list_pairs, strict=True) if not pairs and has_sources(table)
    ]
    if not sourced:
        return tables
    ids = pd.Index(joined_ids(sourced[-1])["record_id"].array)
    return [in_full(table, pairs, ids) for table, pairs in zip(tables, list_pairs, strict=True)]


def in_full(table: pd.DataFrame, pairs: bool, ids: pd.Index) -> pd.DataFrame:
    """A table of labels or of pairs, with its ids as they are in `ids`, which stand in the files' order."""
    if pairs:
        table = joined_pairs(table)
        left, right = pair_columns(table)
        full = qualify_pairs(table[left], table[right], ids)
        return table.assign(**{left: full[0], right: full[1]})
    joined = joined_ids(table)
    if joined is not table and (has_sources(table) or joined["record_id"].isin(ids).any()):
        return joined
    header = find_column(table, *IDS) or (table.columns[0] if len(table.columns) == 2 else None)
    return table.assign(**{header: qualify(table[header], ids)}) if header else table
