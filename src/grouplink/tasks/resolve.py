"""Deciding, once, what is being linked: from the table, the options and a saved model."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from grouplink.errors import InputError, Option
from grouplink.files.text import header_key, source_of
from grouplink.model.placeholders import without_placeholders
from grouplink.model.saved import Model
from grouplink.model.task import Task
from grouplink.records import roles
from grouplink.records.kind import table_kind
from grouplink.records.prepare import Schema, attribute_name, attributes, prepare
from grouplink.records.temporal import SIBLING_GAPS, Gaps
from grouplink.records.types import Records
from grouplink.tasks import births, families, identity
from grouplink.tasks.duplicates import Duplicates
from grouplink.tasks.families import Families


def resolve(
    frame: pd.DataFrame,
    schema: Schema,
    *,
    gaps: Gaps = SIBLING_GAPS,
    compare: Sequence[str] | None = None,
    as_duplicates: bool = False,
    within: str | None = None,
    model: Model | None = None,
) -> tuple[Records, Task]:
    """The task for a table of text, and the records that it needs."""
    sources = attributes(frame, schema)
    job = _job(frame, schema, as_duplicates, model)
    within = attribute_name(within, sources) if within else None
    if model:
        known = {header_key(name) for role, headers in sources.items() for name in (role, *headers)}
        names = [name for name in model.attributes if header_key(name) in known]
    elif compare:
        names = [attribute_name(name, sources) for name in compare]
    elif job == Families.name:  # A register's other columns describe the child or the page.
        names = [name for name in sources if name in roles.OF_THE_FAMILY]
    else:
        names = list(sources)
    if not (names := [name for name in dict.fromkeys(names) if name != within]):
        wanted = f"none of the model's columns ({', '.join(model.attributes)})" if model else "no columns"
        raise InputError(f"{source_of(frame)} has {wanted} to compare")
    beside = [within, *(name for name in births.CHILD if name in sources and job == Families.name)]
    records = prepare(frame, schema, [*names, *filter(None, beside)])
    return pose(records, names, job=job, gaps=gaps, within=within, model=model)


def pose(
    records: Records,
    names: Sequence[str],
    *,
    job: str = "",
    gaps: Gaps = SIBLING_GAPS,
    within: str | None = None,
    model: Model | None = None,
) -> tuple[Records, Task]:
    """The task of comparing these columns of prepared records, and the records as it reads them."""
    job = job or (Families.name if roles.names_parents(records.columns) else Duplicates.name)
    task: Task
    if job == Families.name:
        task = Families(families.meanings(names), within, model.births if model else bool(records.born), gaps)
    else:
        records, saved = replace(records, born=None), model.meanings if model else {}
        task = Duplicates(
            {name: saved.get(name, "") for name in names} if saved else identity.meanings(records, names),
            within,
        )
    if not task.meanings:
        raise InputError(
            "a birth's own date only spaces it from its siblings: name other columns too with ",
            Option("compare", key="attribute_sets"),
        )
    records, found = without_placeholders(records, task)
    if job == Families.name:
        records = births.tidied(records, [*task.meanings])
    return records, replace(task, placeholders=found)


def _job(frame: pd.DataFrame, schema: Schema, as_duplicates: bool, model: Model | None) -> str:
    saved = model.job if model else ""
    if saved not in ("", Families.name, Duplicates.name):
        raise InputError(f"the model is for {saved}, not for one table: leave out ", Option("model"))
    if as_duplicates and saved == Families.name:
        raise InputError(
            "the model is for families: leave out either ",
            Option("duplicates", True),
            " or ",
            Option("model"),
        )
    if as_duplicates or saved == Duplicates.name:
        return Duplicates.name
    if table_kind(frame, schema) == "births":
        return Families.name
    if saved:
        raise InputError(
            f"the model is for families, but {source_of(frame)} names no parents: give their columns with ",
            Option("columns", flag="column"),
            ", or leave out ",
            Option("model"),
        )
    return Duplicates.name
