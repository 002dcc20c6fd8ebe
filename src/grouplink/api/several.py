"""Linking several tables: the parts of `link` that one table does not need."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from grouplink.api.settings import LinkOptions, schema_and_gaps
from grouplink.errors import InputError, Option
from grouplink.files.text import as_text
from grouplink.model.learn import Comparators
from grouplink.model.saved import Model
from grouplink.model.task import Task
from grouplink.records.sourced import in_full
from grouplink.records.sources import SOURCE, has_sources, id_header
from grouplink.records.stack import Stack, stack
from grouplink.records.types import Records
from grouplink.tasks.duplicates import Duplicates
from grouplink.tasks.several.shortlist import shortlist
from grouplink.tasks.several.task import SeveralFiles, learn_model, pose_files

Tables: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame] | Stack


def stacked(records: Tables, options: LinkOptions) -> pd.DataFrame | Stack:
    """Several tables as a Stack. One table, or a Stack, stays as it is."""
    config, match, one_per_file = options.config, options.match, options.one_per_file
    if isinstance(records, Mapping):
        saved_job = getattr(options.model, "job", "")
        entities = options.duplicates or one_per_file or saved_job in (SeveralFiles.name, Duplicates.name)
        schema = schema_and_gaps(config, None)[0]
        records = stack(
            records,
            schema,
            columns=options.columns,
            match={**(config.match if config else {}), **(match or {})},
            families=not entities,
        )
        records.describe()
    elif isinstance(records, list | tuple):
        raise InputError('give several tables with their names, as in {"1915": first, "1940": second}')
    elif not isinstance(records, Stack) and (match or one_per_file):
        raise InputError(
            Option("match") if match else Option("one_per_file", True), " needs two files or more"
        )
    return records


def several_files(
    tables: Stack,
    compare: Sequence[str] | None,
    within: str | None,
    comparators: Comparators,
    one_per_file: bool,
    model: Model | None,
) -> tuple[Records, Task, Model]:
    """The records, the task and the model for files of the same people or things."""
    if model and model.job not in (SeveralFiles.name, Duplicates.name):
        raise InputError(
            "the model is for families, which these files are not linked into: leave out ", Option("model")
        )
    within = within and tables.column(within)
    names = [tables.column(name) for name in compare] if compare else [*tables.shared]
    if model:
        names = [name for name in model.attributes if name in tables.shared]
    if not (names := [name for name in dict.fromkeys(names) if name != within]):
        wanted = (
            f"none of the model's columns ({', '.join(model.attributes)})" if model else "no other column"
        )
        raise InputError(f"the files share {wanted} to compare")
    needed = [*names, within] if within else names
    short = shortlist(tables.table[needed], tables.source)
    records = tables.records(needed, short and np.flatnonzero(short.kept))
    records, task = pose_files(records, names, within, model)
    task = replace(task, one_per_file=one_per_file, shortlist=short)
    chosen = {tables.column(name): how for name, how in comparators.items()}
    return records, task, model or learn_model(records, task, chosen)


def full_ids(pairs: pd.DataFrame, tables: Stack) -> pd.DataFrame:
    """A table of pairs with `source:record_id` in its two columns of ids."""
    return in_full(pairs, True, pd.Index(tables.table["record_id"].array))


def with_sources(result: pd.DataFrame, tables: Stack) -> pd.DataFrame:
    """The result with each record's source and its id in that file."""
    result = result.assign(record_id=tables.ids.array)
    result.insert(0, SOURCE, tables.table[SOURCE].array)
    return result


def own_columns(tables: Stack) -> pd.DataFrame:
    return pd.concat(tables.frames.values(), ignore_index=True).fillna("")


def link_pairs(result: pd.DataFrame) -> pd.DataFrame:
    """From the result of linking two tables, a row for each linked pair: its two ids and its confidence.

    >>> link_pairs(pd.DataFrame({
    ...     "source": ["a", "a", "b"], "record_id": ["1", "2", "1"],
    ...     "cluster_id": ["a:1", "a:2", "a:2"], "confidence": [1, 0.8, 0.8],
    ... })).to_dict("records")
    [{'a_id': '2', 'b_id': '1', 'confidence': 0.8}]
    """
    if (
        not isinstance(result, pd.DataFrame)
        or not has_sources(as_text(result.head()))
        or result[SOURCE].nunique() != 2
    ):
        raise InputError("pairs come from the result of linking two tables")
    first, second = (
        own[["record_id", "cluster_id", "confidence"]].rename(columns={"record_id": id_header(str(name))})
        for name, own in result.groupby(SOURCE, sort=False)
    )
    pairs = first.merge(second, on="cluster_id").drop(columns="cluster_id")
    return pairs.assign(confidence=np.minimum(pairs.pop("confidence_x"), pairs.pop("confidence_y")))
