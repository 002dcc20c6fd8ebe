"""From a table of text to records."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.errors import InputError, unknown_name
from grouplink.files.text import find_column, header_key, source_of, where
from grouplink.records import roles
from grouplink.records.date_text import DateOrder
from grouplink.records.dates import by_record, encode_dates, holds_dates
from grouplink.records.pasted import check_one_header
from grouplink.records.register import Register
from grouplink.records.text import MISSING_WORDS, encode
from grouplink.records.types import FIRST_DAY, Column, Dates, Records

_NEVER_COMPARED = {header_key(name) for name in (*roles.IDS, *roles.TRUTHS, "input_cluster_id")}


@dataclass(frozen=True)
class Schema:
    """How to read a table of records."""

    columns: dict[str, str] = field(default_factory=dict)  # role: header, or "" for a role that is absent
    missing: tuple[str, ...] = MISSING_WORDS
    date_order: DateOrder | None = None  # of dates such as 04/03/1861; None lets each column decide
    baptism_days: int = 180  # how long after a birth its baptism may be

    def __post_init__(self) -> None:
        if unknown := [role for role in self.columns if role not in roles.ROLES]:
            raise unknown_name("role", unknown[0], roles.ROLES)
        if not 0 <= self.baptism_days <= 36_525:
            raise InputError(f"baptism_days must be from 0 to 36525, not {self.baptism_days}")


DEFAULT_SCHEMA = Schema()


def attributes(frame: pd.DataFrame, schema: Schema = DEFAULT_SCHEMA) -> dict[str, tuple[str, ...]]:
    """The names that `prepare` can encode, each with the header or headers that it is read from.

    Roles come first; every other column but ids and truths goes by its own header.
    """
    return _attributes(_register(frame, schema), schema)


def _register(frame: pd.DataFrame, schema: Schema) -> Register:
    return Register(frame, roles.find_roles(frame, schema.columns), schema.missing, schema.date_order)


def _attributes(register: Register, schema: Schema) -> dict[str, tuple[str, ...]]:
    frame, found = register.frame, register.found
    sources = {role: headers for role, headers in register.sources.items() if schema.columns.get(role) != ""}
    taken = {found.get("record_id"), found.get("family_id")}.union(*sources.values())
    if find_column(frame, "alternative_cluster_id"):
        taken |= {*roles.LINK_OUTPUTS, "decided", roles.FINGERPRINT}
    if (header := find_column(frame, "identifier")) and frame[header].is_unique:
        taken.add(header)
    others = [h for h in frame.columns if h not in taken and header_key(h) not in _NEVER_COMPARED]
    return sources | {h: (h,) for h in others if h not in sources and h not in schema.columns}


def attribute_name(name: str, sources: dict[str, tuple[str, ...]]) -> str:
    """The key in `attributes` for a role or a header, however it is spelt."""
    if name in sources:
        return name
    for candidate, headers in (*((key, (key,)) for key in sources), *sources.items()):
        if header_key(name) in map(header_key, headers):
            return candidate
    if header_key(name) in _NEVER_COMPARED:
        raise InputError(f"{name!r} is an id or a truth, which no method may compare: choose another column")
    raise unknown_name("column", name, sources)


def prepare(
    frame: pd.DataFrame, schema: Schema = DEFAULT_SCHEMA, only: Iterable[str] | None = None
) -> Records:
    """Encode a table from `read_table` or `as_text`.

    `only` lists the roles or headers to encode, which become the keys of `Records.columns` as they are given.
    """
    if frame.empty:
        raise InputError(f"{source_of(frame)} has no records")
    check_one_header(frame)
    register = _register(frame, schema)
    found, sources = register.found, _attributes(register, schema)
    wanted = {name: attribute_name(name, sources) for name in (sources if only is None else only)}
    needed = dict.fromkeys([*wanted.values(), *(r for r in ("birth_date", "baptism_date") if r in sources)])
    encoded = {name: _encode(register, name, schema) for name in needed}

    ids = record_ids(frame, schema)
    if "record_id" in found:
        keys = [pa.array(ids.array)]
    else:  # Row numbers would make the result depend on the order of the rows, so the content decides.
        keys = [encoded[name].codes for name in sorted(encoded)]
        keys += [pa.array(frame[header]) for name in sorted(sources) for header in sources[name]]
    table = pa.table({str(k): key for k, key in enumerate(keys or [np.arange(len(frame))])}).combine_chunks()
    rows = pc.sort_indices(table, [(k, "ascending") for k in table.column_names]).to_numpy().astype(np.int64)
    encoded = {name: replace(column, codes=column.codes[rows]) for name, column in encoded.items()}
    columns = {name: encoded[source] for name, source in wanted.items()}
    return Records(ids[rows], rows, columns, _born(encoded, schema.baptism_days))


def record_ids(frame: pd.DataFrame, schema: Schema = DEFAULT_SCHEMA) -> pd.Index:
    """The ids in row order. Without an id column, the row numbers from 1."""
    if header := roles.named_roles(frame, schema.columns).get("record_id"):
        return checked_ids(frame[header])
    return pd.Index(
        pd.arrays.ArrowStringArray(pa.array(np.arange(1, len(frame) + 1)).cast(pa.large_string()))
    )


def checked_ids(values: pd.Series) -> pd.Index:
    """A column of ids as an index, if each is there and stands once."""
    if len(empty := np.flatnonzero(values.eq("").to_numpy(bool))):
        raise InputError(f"{where(values, empty)}: {values.name!r} is empty: give every record an id")
    cells = pa.array(values)
    if not pc.all(pc.less(cells[:-1], cells[1:]), min_count=0).as_py() and len(pc.unique(cells)) < len(cells):
        repeated = values[values.duplicated()].iloc[0]
        rows = np.flatnonzero(values.eq(repeated).to_numpy(bool))
        raise InputError(
            f"{where(values, rows)}: the id {repeated!r} is repeated in {values.name!r}: "
            "give every record its own id"
        )
    return pd.Index(values.array)


def _encode(register: Register, name: str, schema: Schema) -> Column:
    if name in register.sources:
        return register.column(name)
    if holds_dates(values := register.frame[name]):
        return encode_dates(values, schema.missing, schema.date_order)
    return encode(values, schema.missing)


def _born(columns: dict[str, Column], baptism_days: int) -> Dates | None:
    born = by_record(columns["birth_date"]) if "birth_date" in columns else None
    if "baptism_date" not in columns:
        return born
    baptised = by_record(columns["baptism_date"])
    earliest = np.maximum(baptised.earliest - baptism_days, FIRST_DAY)
    if born is None:
        return Dates(earliest, baptised.latest)
    # A baptism narrows a birth that is known only to the month or the year, unless the two contradict.
    first, last = np.maximum(born.earliest, earliest), np.minimum(born.latest, baptised.latest)
    return Dates(np.where(first <= last, first, born.earliest), np.where(first <= last, last, born.latest))
