"""Linking a table without labels."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grouplink.api import several
from grouplink.api.settings import LinkOptions, schema_and_gaps
from grouplink.api.several import Tables, stacked
from grouplink.errors import InputError, Option
from grouplink.files.text import as_text
from grouplink.model.assign import assign
from grouplink.model.decisions import Content
from grouplink.model.earlier_work import NO_WORK, read_earlier_work
from grouplink.model.learn import learn
from grouplink.model.linkage import Linkage
from grouplink.model.saved import Model
from grouplink.model.task import Task
from grouplink.records.kind import understood
from grouplink.records.prepare import attribute_name, attributes
from grouplink.records.roles import FINGERPRINT, NAMING_PARENTS, named_roles
from grouplink.records.stack import Stack
from grouplink.records.temporal import TemporalRule
from grouplink.records.types import Records
from grouplink.reporting.linkage import beside, describe, result_table, summarise, summarise_sources
from grouplink.tasks.families import Families
from grouplink.tasks.resolve import resolve
from grouplink.tasks.several.task import SeveralFiles, find_matching

if TYPE_CHECKING:
    from grouplink.config.births import Config


def link(
    records: Tables,
    *,
    config: "Config | None" = None,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] | None = None,
    duplicates: bool = False,
    within: str | None = None,
    decisions: pd.DataFrame | None = None,
    previous: pd.DataFrame | None = None,
    model: Model | None = None,
    hard_rule: bool = False,
    all_columns: bool = False,
    one_per_file: bool = False,
    match: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Group births into families, or any other records into sets of duplicates. Needs no labels.

    Returns a row for each record, on the index of `records`. Several tables' rows follow one another.

    Args:
        records: A register of births, or any table of duplicates; or several tables, as a dict by name.
        config: From `load_config`. The other arguments override it.
        columns: The header for each role that is not found by its name.
        compare: The columns to compare. By default a register's usual ones, or all of another table's.
        duplicates: Look for duplicates, not families, though the table has parents' names.
        within: Link only records with the same value in this column.
        decisions: Two ids and `same` or `different` in each row. These are always obeyed.
        previous: An earlier result to start from. Its ids are kept, and `changes` lists what changed.
        model: A model from an earlier call, to use instead of learning one.
        hard_rule: Never put two births that break the temporal rule in one family.
        all_columns: Return the columns of `records` too.
        one_per_file: Of several tables, none has two records of one person or thing.
        match: Pairs of headers in several tables that mean the same, where their words do not show it.

    >>> births = pd.DataFrame({
    ...     "birth_date": ["1861-03-04", "1862-01-20", "1863-05-11"],
    ...     "mother_name": ["Ann Bain", "Flora Ross", "Anne Bain"],
    ...     "father_name": ["John Nicolson", "Angus Gillies", "John Nicolson"],
    ... })
    >>> link(births)["cluster_id"].nunique()
    2
    """
    options = LinkOptions(
        config,
        columns,
        compare,
        duplicates,
        within,
        model,
        one_per_file,
        match,
        decisions,
        previous,
        hard_rule,
    )
    return _link(records, options, all_columns)[0]


def link_with_model(
    records: Tables,
    *,
    config: "Config | None" = None,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] | None = None,
    duplicates: bool = False,
    within: str | None = None,
    decisions: pd.DataFrame | None = None,
    previous: pd.DataFrame | None = None,
    model: Model | None = None,
    hard_rule: bool = False,
    all_columns: bool = False,
    one_per_file: bool = False,
    match: Mapping[str, str] | None = None,
) -> tuple[pd.DataFrame, Model]:
    """`link`, with the same options, and the model that it used."""
    options = LinkOptions(
        config,
        columns,
        compare,
        duplicates,
        within,
        model,
        one_per_file,
        match,
        decisions,
        previous,
        hard_rule,
    )
    return _link(records, options, all_columns)


def _link(records: Tables, options: LinkOptions, all_columns: bool) -> tuple[pd.DataFrame, Model]:
    records = stacked(records, options)
    linkage = find_linkage(records, options)
    result = result_table(linkage)
    summarise(linkage, result)
    if (content := content_of(linkage.records, records, options)).numbered.any():
        result[FINGERPRINT] = content.row_fingerprints().array
    if isinstance(records, Stack):
        summarise_sources(linkage, records)
        result = several.with_sources(result, records)
        return beside(result, several.own_columns(records)) if all_columns else result, linkage.model
    result = result.set_axis(records.index)
    return beside(result, records) if all_columns else result, linkage.model


def find_linkage(tables: pd.DataFrame | Stack, options: LinkOptions) -> Linkage:
    prepared, task, model = find_model(tables, options)
    work = NO_WORK
    if options.decisions is not None or options.previous is not None:
        work = read_earlier_work(content_of(prepared, tables, options), options.decisions, options.previous)
    hard_rule = options.hard_rule or (options.config and options.config.hard_rule)
    rule = _hard_rule(prepared, task) if hard_rule else None
    if isinstance(task, SeveralFiles):
        return work.marked(work.steadied(partial(find_matching, prepared, task, model)))
    earlier = work.earlier and work.earlier.labels
    return work.marked(assign(prepared, task, model, hard_rule=rule, earlier=earlier, **work.constraints))


def find_model(tables: pd.DataFrame | Stack, options: LinkOptions) -> tuple[Records, Task, Model]:
    """All that comes before the search: the records, what is being linked, and the model."""
    config, columns, within, model = options.config, options.columns, options.within, options.model
    if not isinstance(model, Model | None):
        raise InputError(Option("model"), " must be a Model, from `link_with_model` or `Model.from_json`")
    compare = [options.compare] if isinstance(options.compare, str) else options.compare
    if config:
        within = within or config.within
        listed = [name for names in (config.attribute_sets or {}).values() for name in names]
        # Columns listed for a table without parents do not suit one whose parents have just been named.
        renamed = {*NAMING_PARENTS} & {*(columns or {})} and not {*NAMING_PARENTS} & {
            *config.columns,
            *listed,
        }
        compare = compare or ([] if renamed else listed)
    comparators = config.comparators if config else {}
    if isinstance(tables, Stack) and not tables.births:
        found = several.several_files(tables, compare, within, comparators, options.one_per_file, model)
        describe(*found, {name: (name,) for name in tables.shared})
        return found
    schema, gaps = schema_and_gaps(config, None if isinstance(tables, Stack) else columns)
    frame, schema = (
        (tables.register, tables.schema) if isinstance(tables, Stack) else (as_text(tables), schema)
    )
    prepared, task = resolve(
        frame,
        schema,
        gaps=gaps,
        compare=compare,
        as_duplicates=options.duplicates,
        within=within,
        model=model,
    )
    sources = attributes(frame, schema)
    if isinstance(task, Families) and not isinstance(tables, Stack):
        logging.getLogger(__name__).info("The columns were understood as:\n%s", understood(frame, schema))
    model = model or learn(
        prepared, task, {attribute_name(name, sources): how for name, how in comparators.items()}
    )
    describe(prepared, task, model, sources)
    return prepared, task, model


def content_of(prepared: Records, records: pd.DataFrame | Stack, options: LinkOptions) -> Content:
    """What decisions and earlier results are checked against."""
    if isinstance(records, Stack):
        sizes = np.array([len(frame) for frame in records.frames.values()])
        unnamed = [not named_roles(frame, {}).get("record_id") for frame in records.frames.values()]
        counted = records.ids[sizes.cumsum() - 1].to_numpy(object) == sizes.astype(str)
        numbered = np.repeat(unnamed & counted, sizes)
        return Content(prepared, records.table, numbered, partial(several.full_ids, tables=records))
    frame = as_text(records)
    schema, _ = schema_and_gaps(options.config, options.columns)
    unnamed_rows = not named_roles(frame, schema.columns).get("record_id")
    return Content(prepared, frame, np.full(len(frame), unnamed_rows))


def _hard_rule(records: Records, task: Task) -> TemporalRule | None:
    if not task.spaced or records.born is None:
        raise InputError(
            Option("hard_rule", True), " is for families, and needs a column of birth or baptism dates"
        )
    return task.rule(records)
