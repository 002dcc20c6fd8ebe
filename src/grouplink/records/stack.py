"""Several tables as one, with the columns that mean the same under one header."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.compiled import in_threads
from grouplink.errors import InputError, Option, unknown_name
from grouplink.files.text import TEXT, as_text, find_column, header_key, source_of
from grouplink.records import roles
from grouplink.records.dates import encode_dates
from grouplink.records.forms import whole_numbers
from grouplink.records.headers import meaning
from grouplink.records.kind import table_kind
from grouplink.records.matched_columns import Matched, Source, match_columns, suggested_match
from grouplink.records.prepare import DEFAULT_SCHEMA, Schema, attributes, record_ids
from grouplink.records.sources import JOINT, SOURCE, check_names
from grouplink.records.text import encode
from grouplink.records.types import MISSING, Column, Records

log = logging.getLogger(__name__)

MOST_SOURCES = 62  # one bit each in a set of sources


@dataclass(frozen=True)
class Stack:
    """The files' rows, one file after another."""

    table: pd.DataFrame  # of text: `record_id` as source:id, `source`, the shared columns, then the others
    frames: dict[str, pd.DataFrame]  # as they were given, but as text
    ids: pd.Index  # each row's id within its file
    shared: dict[str, Matched]  # the columns that at least two files have
    unmatched: dict[str, list[str]]  # by source
    births: bool  # whether every file is a register of births, in which families are sought
    schema: Schema  # for reading `table`

    @property
    def names(self) -> list[str]:
        """The sources in the order of their full ids."""
        return sorted(self.frames, key=lambda name: name + JOINT)

    @cached_property
    def source(self) -> np.ndarray:
        """Each row's file, as its place in `names`: the files' order has no say."""
        places = [self.names.index(name) for name in self.frames]
        return np.repeat(places, [len(frame) for frame in self.frames.values()]).astype(np.int8)

    @property
    def register(self) -> pd.DataFrame:
        """The ids and the shared columns alone."""
        return self.table[["record_id", *self.shared]]

    @property
    def labelled(self) -> pd.DataFrame:
        """Those, and the true labels if the files have any."""
        return self.table[["record_id", *self.shared, *(name for name in roles.TRUTHS if name in self.table)]]

    def column(self, name: str) -> str:
        """The shared column that a user means by its name, or by its header in any file."""
        if not (shared := self.find_column(name)):
            raise unknown_name("shared column", name, self.shared)
        return shared

    def find_column(self, name: str) -> str | None:
        names = [(own, own) for own in self.shared]
        names += [(header, own) for own, matched in self.shared.items() for header in matched.headers]
        return next((own for known, own in names if header_key(known) == header_key(name)), None)

    def records(self, names: list[str], rows: np.ndarray | None = None) -> Records:
        """Some shared columns, encoded just as they stand. With `rows`, all other rows are left blank."""
        ids = self.table["record_id"].array
        order = pc.sort_indices(pa.table({"id": ids}).combine_chunks()["id"]).to_numpy().astype(np.int64)
        chosen = slice(None) if rows is None else rows

        def encoded(name: str) -> Column:
            read = partial(encode_dates, report=False) if self.shared[name].dates else encode
            column, codes = (
                read(self.table[name].iloc[chosen], self.schema.missing),
                np.full(len(ids), MISSING, np.int32),
            )
            codes[chosen] = column.codes
            return replace(column, codes=codes[order])

        columns = dict(zip(names, in_threads(encoded, names), strict=True))
        pa.default_memory_pool().release_unused()
        return Records(pd.Index(ids.take(order)), order, columns, source=self.source[order])

    def describe(self) -> None:
        for name, matched in self.shared.items():
            log.info("Matched %s: %s", name, matched.description())
        for source, headers in self.unmatched.items():
            if headers:
                log.info("Not matched in %s, so not used: %s", source, ", ".join(headers))
        for source, headers in self.unmatched.items():
            if not {"age", "birth_year", "birth_date"} & {*self.shared} and any(
                meaning(h).key == "age" for h in headers
            ):
                log.info(
                    "To compare the ages in %s, put the year in which they were given in its name.", source
                )
        if match := suggested_match(self.frames, self.unmatched):
            log.warning("Some of those hold the same words. To compare them, add %s", Option("match", match))


def stack(
    tables: Mapping[str, pd.DataFrame],
    schema: Schema = DEFAULT_SCHEMA,
    *,
    columns: Mapping[str, str] | None = None,
    match: Mapping[str, str] | None = None,
    families: bool = True,
) -> Stack:
    """Match the tables' columns and put their rows together.

    Args:
        columns: Headers by role, beside those of `schema`. A key such as "1915:sex" is for one source.
        match: Pairs of headers that mean the same, where their words do not show it.
        families: Whether registers of births are to be read as such.
    """
    if not 2 <= len(tables) <= MOST_SOURCES:
        raise InputError(f"give from 2 to {MOST_SOURCES} tables to link, not {len(tables)}")
    check_names(list(tables))
    frames = {str(name): _as_text(str(name), table) for name, table in tables.items()}
    schemas = _schemas(frames, schema, {**schema.columns, **(columns or {})})
    births = families and all(_is_register(frames[name], schemas[name]) for name in frames)
    if births:
        for name, frame in frames.items():
            table_kind(frame, schemas[name])  # Refuses a register that is half understood.
    sources = {name: Source(name, whole_numbers(frame), schemas[name]) for name, frame in frames.items()}
    shared = match_columns(list(sources.values()), match or {}, births)
    unmatched = {
        name: [h for h in source.headers if not any(h in m.headers_in(name) for m in shared.values())]
        for name, source in sources.items()
    }
    if not shared or (alone := [n for n in frames if not any(n in m.cells for m in shared.values())]):
        raise _nothing_shared(frames, unmatched, [*frames] if not shared else alone)

    ids = {name: pd.Series(record_ids(frame, schemas[name]).array) for name, frame in frames.items()}
    cells = {
        "record_id": {name: name + JOINT + own for name, own in ids.items()},
        SOURCE: {name: _repeated(name, len(frame)) for name, frame in frames.items()},
        **{name: {s: own.values for s, own in matched.cells.items()} for name, matched in shared.items()},
    }
    for name, frame in frames.items():
        if truth := sources[name].truth:
            cells.setdefault(truth[0], {})[name] = frame[truth[1]]
        for header in unmatched[name]:
            cells[f"{header} ({name})"] = {name: frame[header]}
    table = pd.DataFrame({header: _end_to_end(own, frames) for header, own in cells.items()}, copy=False)
    table.index += 1
    plain = replace(schema, columns={}, date_order=None)
    return Stack(table, frames, pd.Index(_end_to_end(ids, frames)), shared, unmatched, births, plain)


def _as_text(name: str, table: pd.DataFrame) -> pd.DataFrame:
    frame = as_text(table)
    if "source" not in frame.attrs:  # Messages then say which table they mean.
        frame.attrs["source"] = name
    if frame.empty:
        raise InputError(f"{source_of(frame)} has no records")
    return frame


def _schemas(
    frames: Mapping[str, pd.DataFrame], schema: Schema, given: Mapping[str, str]
) -> dict[str, Schema]:
    """A role's header holds for each file that has it."""
    own: dict[str, dict[str, str]] = {name: {} for name in frames}
    for key, header in sorted(given.items(), key=lambda pair: JOINT in pair[0]):
        source, _, role = key.rpartition(JOINT)
        if source and source not in frames:
            raise unknown_name("source", source, frames)
        having = [name for name, frame in frames.items() if not header or find_column(frame, header)]
        if not source and not having:
            raise unknown_name("column", header, dict.fromkeys(h for frame in frames.values() for h in frame))
        for name in [source] if source else having:
            own[name][role] = header
    return {name: replace(schema, columns=columns) for name, columns in own.items()}


def _is_register(frame: pd.DataFrame, schema: Schema) -> bool:
    return roles.names_parents(attributes(frame, schema))


def _nothing_shared(
    frames: Mapping[str, pd.DataFrame], unmatched: dict[str, list[str]], alone: list[str]
) -> InputError:
    listed = "; ".join(f"{name} has {', '.join(unmatched[name]) or 'only ids'}" for name in alone)
    subject = (
        "the files have no column in common"
        if len(alone) == len(frames)
        else "a file has no column in common with the others"
    )
    match = suggested_match(frames, unmatched)
    return InputError(
        f"{subject}: {listed}. Say which columns mean the same, with ",
        Option("match", match or {"HEADER": "HEADER"}),
    )


def _repeated(text: str, count: int) -> pd.Series:
    return pd.Series(pd.arrays.ArrowStringArray(pa.repeat(pa.scalar(text, TEXT), count)))


def _end_to_end(
    cells: Mapping[str, pd.Series], frames: Mapping[str, pd.DataFrame]
) -> pd.arrays.ArrowStringArray:
    parts = [cells[name] if name in cells else _repeated("", len(frame)) for name, frame in frames.items()]
    return pd.concat([part.astype("string[pyarrow]") for part in parts]).array
