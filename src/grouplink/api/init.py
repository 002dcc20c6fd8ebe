"""Proposing a config for a table of records."""

import logging
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pandas as pd
import yaml

from grouplink.errors import InputError, message
from grouplink.files.text import as_text, header_key, source_of
from grouplink.records import roles
from grouplink.records.date_text import DateOrder
from grouplink.records.dates import AmbiguousDates
from grouplink.records.kind import table_kind
from grouplink.records.prepare import Schema, attributes, prepare, record_ids
from grouplink.records.text import normalise
from grouplink.records.types import MISSING, Records

log = logging.getLogger(__name__)


def init(records: pd.DataFrame, path: str | Path | None = None) -> str:
    """A commented config, as YAML, that gives the columns their likely roles. Guesses are marked CHECK.

    `path` is where the config will find the records; by default, where `read_table` found them.
    """
    frame = as_text(records)
    path = Path(path or frame.attrs.get("source", "records.csv"))
    found = roles.find_roles(frame, {})
    checks = {role: _doubt(frame[header], role) for role, header in found.items()}
    try:
        record_ids(frame)
    except InputError:
        checks["record_id"] = f"{found['record_id']!r} has repeats or gaps, so row numbers serve as ids"
        found["record_id"] = ""
    schema, prepared = _prepare(frame, Schema(found))
    filled = [name for name, column in prepared.columns.items() if (column.codes != MISSING).any()]
    if not filled:
        raise InputError(f"{source_of(frame)} has no column with values to compare, apart from ids")

    name = re.sub(r"[^a-z0-9]+", "_", normalise(path.name.split(".")[0])).strip("_") or "records"
    lines = [
        f"# For {len(frame):,} records. Look at each line marked CHECK, and correct it if it is wrong.",
        f"name: {_yaml(name)}",
        f"records: {_yaml(path.as_posix())}",
        *(
            f"{key}: {_yaml(records.attrs[key])}"
            for key in ("encoding", "header_row")
            if key in records.attrs
        ),
        "",
        '# role: the header of its column, or "" if there is none',
        "columns:" if found else "columns: {}",
        *(f"  {role}: {_yaml(header)}{_check(role, checks[role])}" for role, header in found.items()),
    ]
    if "record_id" not in found:
        lines.append("  # record_id: no column found, so row numbers serve as ids")
    doubt = ""
    try:
        table_kind(frame, schema)
    except InputError as error:
        doubt = message(error, "config")
    if roles.names_parents(prepared.columns):
        absent = [role for role in (*roles.NAMES, "address") if role not in prepared.columns]
        absent += ["birth_date"] * (prepared.born is None)
        lines += [f"  # {role}:{_check(role, 'no column found; name it if there is one')}" for role in absent]
        unused = [name for name in attributes(frame, schema) if name not in roles.ROLES]
        lines += _wrapped_comment("Columns without a role, which are kept but not compared:", unused)
    elif not doubt:
        log.warning("No parents' names found. If these are births, give their roles under `columns`.")
        lines += [
            "",
            "# The columns to compare. If you name parents' columns above, delete these lines.",
            "attribute_sets:",
            f"  all: {_yaml(filled)}",
        ]
    if doubt:
        log.warning("Check the columns: %s", doubt)
        lines += ["", *textwrap.wrap(f"CHECK: {doubt}", 110, initial_indent="# ", subsequent_indent="#   ")]
    if schema.date_order:
        doubt = "the dates do not show whether it is day_first or month_first"
        lines += ["", f"date_order: {schema.date_order}{_check('date_order', doubt)}"]
    return "\n".join(lines) + "\n"


def _doubt(values: pd.Series, role: str) -> str:
    """Why a header may not have this role; empty if the header says so plainly."""
    key = header_key(values.name)
    if key in map(header_key, (role, *roles.IDS)) or roles.is_plain(role, str(values.name)):
        return ""
    examples = values[values != ""].drop_duplicates().str[:30].head(2)
    return f"guessed from the header {values.name!r}, with values such as {', '.join(map(repr, examples))}"


def _check(key: str, doubt: str) -> str:
    if doubt:
        log.warning("Check %s: %s", key, doubt)
    return doubt and f"  # CHECK: {doubt}"


def _prepare(frame: pd.DataFrame, schema: Schema) -> tuple[Schema, Records]:
    """Read the records as a run will. Where the order of dates is open, take the first that fits them."""
    sources = attributes(frame, schema)
    only = [name for name in sources if name in roles.ROLES] if roles.names_parents(sources) else None
    try:
        return schema, prepare(frame, schema, only)
    except AmbiguousDates:
        for order in get_args(DateOrder):
            with suppress(InputError):
                return replace(schema, date_order=order), prepare(
                    frame, replace(schema, date_order=order), only
                )
        raise


def _yaml(value: str | Sequence[str]) -> str:
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**9).strip()[1:-1]


def _wrapped_comment(title: str, names: list[str]) -> list[str]:
    text = f"{title} {', '.join(map(repr, names))}"
    return textwrap.wrap(text, 110, initial_indent="# ", subsequent_indent="#   ") if names else []
