"""Which columns of several files mean the same: by role, by what their headers say, and by the headers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import pandas as pd

from grouplink.errors import InputError, Option, unknown_name
from grouplink.files.text import find_column, header_key
from grouplink.records import contents, roles
from grouplink.records.dates import holds_dates
from grouplink.records.forms import Cells, Fields, dated, in_one_form, joined, texts
from grouplink.records.headers import NAME_FIELDS, Meaning, meaning, meanings
from grouplink.records.plain_pairs import counts_up, is_each_files_own
from grouplink.records.prepare import Schema, attributes
from grouplink.records.register import Register
from grouplink.records.sources import SOURCE
from grouplink.records.years import ages_as_years

_WORD = re.compile(r"[^\W\d]{3,}|\d{5,}")
_VAGUE = ("", "id", "paperwork", "title", "dead")  # Only the same header shows that two of these are one.


@dataclass
class Matched:
    """One column, as each file that has it supplies it."""

    cells: dict[str, Cells] = field(default_factory=dict)

    @property
    def dates(self) -> bool:
        return all(own.dates for own in self.cells.values())

    @property
    def values(self) -> dict[str, pd.Series]:
        return {source: own.values for source, own in self.cells.items()}

    @property
    def headers(self) -> list[str]:
        return [header for own in self.cells.values() for header in own.headers]

    @property
    def names_the_file(self) -> bool:
        """Whether each file has a value of its own in every row, such as the year of a census."""
        columns = [own.values for own in self.cells.values()]
        firsts = {column.iloc[0] for column in columns}
        return len(firsts) == len(columns) and all(
            len(column) > 4 and column.eq(column.iloc[0]).all() for column in columns
        )

    def headers_in(self, source: str) -> tuple[str, ...]:
        return self.cells[source].headers if source in self.cells else ()

    def description(self) -> str:
        sources: dict[str, list[str]] = {}
        for source, own in self.cells.items():
            sources.setdefault(own.how or " + ".join(own.headers), []).append(source)
        return "; ".join(f"{how} in {', '.join(names)}" for how, names in sources.items())


@dataclass
class Source:
    name: str
    frame: pd.DataFrame
    schema: Schema

    @cached_property
    def headers(self) -> list[str]:
        """Those that may be compared: no id, no truth, and no count of the rows."""
        readable = {header for own in attributes(self.frame, self.schema).values() for header in own}
        readable |= {header for role, header in self.found.items() if role not in ("record_id", "family_id")}
        return [h for h in self.frame.columns if h in readable and not _counts_rows(self.frame[h])]

    @cached_property
    def found(self) -> dict[str, str]:
        return roles.find_roles(self.frame, self.schema.columns)

    @property
    def truth(self) -> tuple[str, str] | None:
        """The name and the header of the true labels."""
        headers = {
            "family_id": self.found.get("family_id"),
            "person_id": find_column(self.frame, "person_id"),
        }
        return next(((name, header) for name, header in headers.items() if header), None)

    def by_role(self) -> Fields:
        """A register's attributes, in whatever form it holds them."""
        register = Register(self.frame, self.found, self.schema.missing, self.schema.date_order)
        fields = {}
        for role, headers in register.sources.items():
            is_date = role in roles.DATES
            if headers == (self.found.get(role),) and not is_date and role != "sex":
                fields[role] = Cells(self.frame[headers[0]], headers)
            else:
                fields[role] = Cells(texts(register.column(role)), headers, dates=is_date)
        return fields

    def by_meaning(self, free: list[str]) -> dict[Meaning, list[str]]:
        """The headers that are understood. The child or the deceased is the record's own person."""
        given = {
            header: meaning(role)
            for role, header in roles.named_roles(self.frame, self.schema.columns).items()
            if role in self.schema.columns
        }
        understood: dict[Meaning, list[str]] = {}
        for header, said in (meanings(self.frame) | given).items():
            if (
                header in free
                and not said.unknown
                and said.field not in _VAGUE
                and _fits(said, self.frame[header])
            ):
                who = "" if said.who in ("child", "deceased") else said.who
                understood.setdefault(Meaning(who, said.event, said.field), []).append(header)
        return understood


def match_columns(sources: list[Source], match: Mapping[str, str], births: bool) -> dict[str, Matched]:
    """The columns that at least two files share, by name."""
    shared: dict[str, Matched] = {}

    def free(source: Source) -> list[str]:
        return [h for h in source.headers if not any(h in m.headers_in(source.name) for m in shared.values())]

    def add(fields: Mapping[str, Fields]) -> None:
        for name in dict.fromkeys(name for own in fields.values() for name in own):
            cells = {source: own[name] for source, own in fields.items() if name in own}
            if len(cells) > 1:
                while name in (*shared, SOURCE):
                    name = f"input_{name}"
                shared[name] = Matched(cells)

    def add_by_header(groups: list[list[str]]) -> None:
        for group in groups:
            keys = {header_key(header) or header for header in group}
            own = {s.name: (s, h) for s in sources for h in free(s)[::-1] if (header_key(h) or h) in keys}
            dates = len(own) > 1 and all(holds_dates(s.frame[h]) for s, h in own.values())
            add(
                {
                    name: {group[0]: dated(s.frame[h], (h,), s.schema) if dates else Cells(s.frame[h], (h,))}
                    for name, (s, h) in own.items()
                }
            )

    add_by_header(_given_groups(sources, match))
    if births:
        taken = {source.name: set(source.headers) - set(free(source)) for source in sources}
        own = {
            s.name: {r: c for r, c in s.by_role().items() if taken[s.name].isdisjoint(c.headers)}
            for s in sources
        }
        add(_with_both_dates(own))
    said = {source.name: source.by_meaning(free(source)) for source in sources}
    forms = in_one_form({s.name: (s.schema, _singled(s, said)) for s in sources})
    ages = {name: fields.pop("age") for name, fields in forms.items() if "age" in fields}
    years = {
        name: fields.pop("birth_year") for name, fields in forms.items() if ages and "birth_year" in fields
    }
    add(forms)
    spent = {h for own in years.values() for h in own.headers}
    spent |= {h for own in said.values() for h in own.get(Meaning(field="age"), ())}
    understood = set(shared)
    add_by_header([[h] for h in dict.fromkeys(h for s in sources for h in free(s)) if h not in spent])
    # Pages and households are mostly numbered afresh in each file, and then agree only by chance.
    numbered = [
        name
        for name in shared
        if name not in understood and all(map(counts_up, shared[name].values.values()))
    ]
    others = [matched.values for name, matched in shared.items() if name not in numbered]
    for name in [name for name in numbered if not births and is_each_files_own(shared[name].values, others)]:
        del shared[name]
    if ages and not births:
        add(ages_as_years(ages, years, forms, others))
    return {
        name: matched
        for name, matched in shared.items()
        if births or name == "sex" or not matched.names_the_file
    }


def _with_both_dates(registers: dict[str, Fields]) -> dict[str, Fields]:
    """A register's date spaces its births, whether or not another register has that kind of date."""
    for role in ("birth_date", "baptism_date"):
        if any(role in fields for fields in registers.values()):
            for fields in registers.values():
                blank = next(iter(fields.values())).values.str[:0]
                fields.setdefault(role, Cells(blank, (), "nothing", dates=True))
    return registers


def _singled(source: Source, said: Mapping[str, dict[Meaning, list[str]]]) -> dict[Meaning, Cells]:
    """One column for each meaning. The parts of an address or a name are joined, unless all have them."""
    singled = {}
    for meant, headers in said[source.name].items():
        everywhere = [[header_key(h) for h in own[meant]] for own in said.values() if meant in own]
        common = set.intersection(*map(set, everywhere))
        joinable = meant.field in ("address", "first", "middle", "last")
        if max(map(len, everywhere)) > 1 and (common or not joinable):
            headers = [h for h in headers if header_key(h) not in common]  # The rest go by their headers.
        if len(headers) == 1 or (headers and joinable):
            singled[meant] = Cells(joined([source.frame[h] for h in headers]), tuple(headers))
    return singled


def _given_groups(sources: list[Source], match: Mapping[str, str]) -> list[list[str]]:
    """The headers that the user says are one column."""
    known = {header_key(header): header for source in sources for header in source.headers}
    groups: list[list[str]] = []
    for pair in match.items():
        for name in pair:
            if header_key(name) not in known:
                raise InputError(Option("match"), f": {unknown_name('column', name, known.values())}")
        headers = [known[header_key(name)] for name in pair]
        touching = [group for group in groups if set(headers) & set(group)]
        groups = [group for group in groups if group not in touching]
        groups.append(list(dict.fromkeys([*(header for group in touching for header in group), *headers])))
    for group in groups:
        for source in sources:
            if len(own := [h for h in source.headers if known[header_key(h)] in group]) > 1:
                raise InputError(
                    Option("match"), f": {source.name} has both {own[0]!r} and {own[1]!r}: rename one"
                )
    return groups


def _fits(said: Meaning, values: pd.Series) -> bool:
    """A coded header can pass for a date's or a name's by chance."""
    if said.field in NAME_FIELDS:
        return contents.share(values, str.isdigit) < 0.5
    return said.field != "date" or contents.share(values, re.compile(r"\d{4}|\d\D+\d+\D+\d").search) > 0.5


def _counts_rows(values: pd.Series) -> bool:
    """Row numbers agree across files by their nature."""
    head = values.iloc[:200].tolist()
    return len(head) > 4 and any(head == [str(k + first) for k in range(len(head))] for first in (0, 1))


def suggested_match(frames: Mapping[str, pd.DataFrame], unmatched: Mapping[str, list[str]]) -> dict[str, str]:
    """Pairs of unmatched headers under which the files have many of the same words."""
    values = {
        (name, header): {
            *_WORD.findall(" ".join(frames[name][header].iloc[:5000].unique())[:200_000].casefold())
        }
        for name, headers in unmatched.items()
        for header in headers[:40]
    }
    shares = [
        (len(values[x] & values[y]) / max(min(len(values[x]), len(values[y])), 2), x[1], y[1])
        for x, y in combinations(values, 2)
        if x[0] != y[0] and header_key(x[1]) != header_key(y[1])
    ]
    match: dict[str, str] = {}
    for share, first, second in sorted(shares, reverse=True):
        if share > 0.3 and {first, second}.isdisjoint({*match, *match.values()}):
            match[first] = second
    return match
