"""What kind of table this is, and whether enough of it is understood to go on."""

from collections.abc import Mapping
from typing import Literal

import pandas as pd

from grouplink.errors import InputError, Option
from grouplink.files.text import source_of
from grouplink.records import contents, roles
from grouplink.records.couples import is_man_and_woman, split_couples
from grouplink.records.date_text import read_date
from grouplink.records.headers import NAME_FIELDS, Meaning, meanings
from grouplink.records.names import have_surnames
from grouplink.records.prepare import DEFAULT_SCHEMA, Schema, attributes

Kind = Literal["births", "other"]
_DUPLICATES = Option("duplicates", True)


def table_kind(frame: pd.DataFrame, schema: Schema = DEFAULT_SCHEMA) -> Kind:
    """ "births" for a register of births, and "other" for a table that is plainly something else.

    A table that is half understood is refused, with the likely columns and the options that name them.
    """
    if frame.empty:
        raise InputError(f"{source_of(frame)} has no records")
    sources, said = attributes(frame, schema), meanings(frame)
    found = roles.likely_roles(frame, schema.columns, said)
    unused = {
        header: m
        for header, m in said.items()
        if header in sources and header not in found.values() and m.who in ("", "parents", "father", "mother")
    }
    event = roles.other_event(said)
    parents = {role: found[role] for role in roles.NAMING_PARENTS if found.get(role)}
    if event == "deaths" and len(parents) > 1 and not parents.keys() & schema.columns.keys():
        raise InputError(
            f"{source_of(frame)} looks like a register of deaths. To find one person entered twice, add ",
            _DUPLICATES,
            ". To group its rows by their parents, add ",
            _columns(parents),
        )
    if roles.names_parents(sources):
        _check_complete(frame, sources, unused, schema.columns)
        return "births"
    guesses = _likely_parents(frame, unused)
    if event or not (reason := _why_a_register(frame, said, guesses)):
        return "other"
    could = [h for h, m in unused.items() if _could_name(m, frame[h])]
    if len(guesses) > 1 or "parents" in guesses:
        could = list(guesses.values())
    elif not parents:  # One column of names could as well be the children's.
        guesses = {}
    guesses = {role: header for role, header in parents.items() if role != "mother_last"} | guesses
    for parent in ("father", "mother"):
        if not any(role.startswith((parent, "parents")) for role in guesses):
            guesses[f"{parent}_name"] = "HEADER"
    raise InputError(
        f"{source_of(frame)} may be a register of births, since {reason}, but its parents were not found. ",
        f"They may be in {_listed(frame, could)}. " if could else "",
        "To find families, add ",
        _columns(guesses),
        ", with a header in place of HEADER" if "HEADER" in guesses.values() else "",
        ". To find duplicates, add ",
        _DUPLICATES,
    )


def understood(frame: pd.DataFrame, schema: Schema = DEFAULT_SCHEMA) -> str:
    """A short table of each role, its header and an example value; "" if no column has a role."""
    found = roles.find_roles(frame, schema.columns)
    used = {
        header
        for name, headers in attributes(frame, schema).items()
        if name in roles.ROLES
        for header in headers
    }
    rows = [
        (role, _short(header), _example(frame[header]))
        for role, header in found.items()
        if header in used or role == "record_id"
    ]
    if not rows:
        return ""
    rows.insert(0, ("Role", "Header", "Example"))
    widths = [max(len(row[k]) for row in rows) for k in (0, 1)]
    return "\n".join(
        f"  {role:{widths[0]}}  {header:{widths[1]}}  {example}".rstrip() for role, header, example in rows
    )


def _check_complete(
    frame: pd.DataFrame,
    sources: Mapping[str, tuple[str, ...]],
    unused: Mapping[str, Meaning],
    given: Mapping[str, str],
) -> None:
    """Refuse a register without a parent, any surname or any date, if an unused column could hold it."""
    lacking: dict[str, dict[str, list[str]]] = {}
    parents = _likely_parents(frame, unused)
    for parent in ("father", "mother"):
        headers = sources.get(f"{parent}_first", ())
        # A column of "Parents" may name only the fathers.
        absent = not headers or (
            parent == "mother"
            and contents.sex_of_names(frame[headers[0]]) == "m"
            and not contents.holds_couples(frame[headers[0]])
        )
        if absent and not {f"{parent}_first", f"{parent}_name"} & given.keys():
            lacking[f"the {parent}'s forename"] = {r: [h] for r, h in parents.items() if r.startswith(parent)}
    if not _has_surnames(frame, sources) and not {"father_last", "child_last"} & given.keys():
        could = [
            h
            for h, m in unused.items()
            if _could_name(m, frame[h]) and not contents.holds_forenames(frame[h])
        ]
        lacking["a surname"] = {"father_last": sorted(could, key=lambda h: unused[h].field != "last")}
    if not {"birth_date", "baptism_date"} & {*sources, *given}:
        undecided = [
            h for h, m in unused.items() if m.event in ("", "birth", "baptism", "registration") and not m.who
        ]
        days = [h for h in undecided if contents.holds_days(frame[h]) or unused[h].field == "date"]
        years = [h for h in undecided if contents.holds_years(frame[h])]
        lacking["a date"] = {"birth_date": days or years}
    lacking = {what: could for what, could in lacking.items() if any(could.values())}
    if not lacking:
        return
    choices = {role: headers for could in lacking.values() for role, headers in could.items()}
    raise InputError(
        f"{source_of(frame)} is a register of births, but ",
        "; ".join(
            f"no column was recognised as {what}, which may be in {_listed(frame, *could.values())}"
            for what, could in lacking.items()
        ),
        ". If so, add ",
        _columns({role: headers[0] for role, headers in choices.items()}),
        ". If the table has none, add ",
        _columns(dict.fromkeys(choices, "")),
    )


def _has_surnames(frame: pd.DataFrame, sources: Mapping[str, tuple[str, ...]]) -> bool:
    """Whether a parent has a column of surnames, or whole names rather than forenames alone."""
    for side, parent in enumerate(("father", "mother")):
        for header in sources.get(f"{parent}_last", ()):
            if header not in sources.get(f"{parent}_first", ()):
                return True
            cells = contents.sample(frame[header])
            if contents.holds_couples(frame[header]):
                cells = [pair[side] for pair in split_couples(cells).values()]
            if have_surnames(cells):
                return True
    return False


def _could_name(said: Meaning, values: pd.Series) -> bool:
    open_ended = not said.field or (said.field in NAME_FIELDS and (said.unknown or said.who))
    return bool(open_ended) and (contents.holds_words(values) or contents.holds_forenames(values))


def _likely_parents(frame: pd.DataFrame, unused: Mapping[str, Meaning]) -> dict[str, str]:
    """The first column of men's names and the first of women's, or else one of couples."""
    likely: dict[str, str] = {}
    for header, said in unused.items():
        values = frame[header]
        if said.field in ("", "paperwork", "name") and contents.share(values, is_man_and_woman) > 0.25:
            return likely if len(likely) > 1 else {"parents": header}
        if not _could_name(said, values):
            continue
        parent = {"m": "father", "f": "mother"}.get(contents.sex_of_names(values))
        if parent and not any(role.startswith(parent) for role in likely):
            likely[f"{parent}_{'name' if contents.holds_whole_names(values) else 'first'}"] = header
    return likely


def _why_a_register(frame: pd.DataFrame, said: Mapping[str, Meaning], guesses: Mapping[str, str]) -> str:
    signs = [
        header
        for header, m in said.items()
        if m.key in ("baptism_date", "baptism_year", "legitimacy")
        or (m.who == "godparent" and contents.holds_forenames(frame[header]))
    ]
    if signs:
        return f"it has the column {_short(signs[0])!r}"
    if len(guesses) > 1 or "parents" in guesses:
        return "each row names a man and a woman"
    numbered = [h for h, m in said.items() if m.who == "parents" and m.number and m.field in NAME_FIELDS]
    if len(numbered) > 1:
        return f"it has the column {_short(numbered[0])!r}"
    strange = [h for h, m in said.items() if m.unknown and _could_name(m, frame[h]) and m.who != "other"]
    kin = [h for h, m in said.items() if m.who in ("child", "father", "mother") and m.field in NAME_FIELDS]
    if kin and (guesses or (len(strange) > 1 and any(said[header].who == "child" for header in kin))):
        return f"it has the column {_short(kin[0])!r}"
    named = any(m.field in NAME_FIELDS and not m.unknown for m in said.values())
    if (
        len(strange) > 2
        and not named
        and any(m.field == "date" and _is_old(frame[h]) for h, m in said.items())
    ):
        return "it has old dates and several columns that could be names"
    return ""


def _is_old(dates: pd.Series) -> bool:
    return contents.share(dates, lambda text: (date := read_date(text)) and date.iso < "1930") > 0.5


def _columns(headers: Mapping[str, str]) -> Option:
    return Option("columns", dict(headers), flag="column")


def _listed(frame: pd.DataFrame, headers: list[str]) -> str:
    return " or ".join(f"{_short(header)!r} ({_example(frame[header])})" for header in headers[:6])


def _example(values: pd.Series) -> str:
    cells = contents.sample(values)
    return _short(cells[len(cells) // 2]) if cells else ""


def _short(text: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text[:41])
    return text if len(text) <= 40 else text[:39] + "…"
