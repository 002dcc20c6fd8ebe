"""What the columns of a register of births mean, and which column has each role."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from grouplink.errors import InputError, unknown_name
from grouplink.files.text import find_column, require_column
from grouplink.records import contents
from grouplink.records.ages import YEAR, read_age
from grouplink.records.headers import DATE_FIELDS, Meaning, meaning, meanings

NAMES = ("mother_first", "mother_last", "father_first", "father_last")
COMPARED = (*NAMES, "address", "mother_occupation", "father_occupation", "marriage_date")
PATRONYMICS = ("mother_patronymic", "father_patronymic")
OF_THE_FAMILY = (*COMPARED, *PATRONYMICS, "district")  # all that siblings share; COMPARED is the paper's part
NAMING_PARENTS = (*NAMES, *PATRONYMICS, "mother_name", "father_name", "parents")
DATES = ("birth_date", "baptism_date", "marriage_date")
SHOWN = ("child_first", "sex", "legitimacy")
TRUTHS = ("family_id", "person_id", "cluster_id")
LINK_OUTPUTS = ("confidence", "alternative_cluster_id", "alternative_confidence", "alternatives", "flags")
FINGERPRINT = "row_fingerprint"
# Roles that a register may hold in another form: a date in three columns, a parent's name in one.
# `parents` holds both first names, as in "John & Ann".
DATE_PARTS = {role: tuple(role.replace("date", part) for part in ("year", "month", "day")) for role in DATES}
_EVERYWHERE = (
    *("record_id", "birth_date", "baptism_date", *COMPARED, *SHOWN, "family_id"),
    *(part for parts in DATE_PARTS.values() for part in parts),
)
ROLES = (
    *_EVERYWHERE,
    *("mother_name", "father_name", "parents", *PATRONYMICS, "district"),
    *("child_last", "child_patronymic", "child_age"),
)

IDS = ("record_id", "unique_id", "id", "rec_id")
# These often restart in each volume, so they serve as the id only where they do not repeat.
POSSIBLE_IDS = (
    "identifier",
    "birth_id",
    "entry_id",
    "uid",
    "ref",
    "reference",
    "entry",
    "number",
    "no",
    "nr",
)


_OWN = ("child", "")


def _keys(people: tuple[str, ...], *things: str) -> list[str]:
    return [f"{who}_{thing}".lstrip("_") for thing in things for who in people]


# The meanings that can fill each role, best first. A header serves the first role here that asks for it.
_FILLED_BY = {
    **{
        f"{parent}_{role}": _keys((parent,), *fields)
        for parent in ("mother", "father")
        for role, fields in (
            ("first", ["first"]),
            ("last", ["maiden", "last"]),
            ("name", ["name"]),
            ("patronymic", ["patronymic"]),
            ("occupation", ["occupation"]),
        )
    },
    "parents": ["parents_name", "parents_first"],
    **{
        f"{event}_{part}": _keys(_OWN, f"{event}_{part}")
        for event in ("birth", "baptism")
        for part in DATE_FIELDS
    },
    **{
        f"marriage_{part}": _keys(("parents", "", "father", "mother"), f"marriage_{part}")
        for part in DATE_FIELDS
    },
    "child_first": _keys(_OWN, "first", "name"),
    "child_last": _keys((*_OWN, "parents"), "last"),
    "child_patronymic": _keys(_OWN, "patronymic"),
    "child_age": _keys(_OWN, "age"),
    "sex": _keys(_OWN, "sex"),
    "legitimacy": _keys(_OWN, "legitimacy"),
    "address": [
        *_keys(("parents", "", "father", "child", "mother"), "address"),
        *_keys(("parents", "father"), "place"),
        *_keys(_OWN, "birth_address", "birth_place", "place"),
    ],
    "district": _keys(
        ("", "parents", "father"), "district", "registration_district", "birth_district", "baptism_district"
    ),
}
# Likely, but worth a look: `init` marks these.
_GUESSED_FROM = {"mother_last": ["maiden"], "father_occupation": ["parents_occupation", "occupation"]}


def names_parents(attributes: Iterable[str]) -> bool:
    """Whether a table with these attributes is a register of births."""
    return not set(NAMES).isdisjoint(attributes)


def find_roles(frame: pd.DataFrame, columns: Mapping[str, str]) -> dict[str, str]:
    """The header for each role that the table has: as `columns` says, else by its name, else by its meaning.

    Meanings count only in a register of births: elsewhere "dob" does not date a birth record.

    >>> find_roles(pd.DataFrame(columns=["Mother's surname", "DOB", "Nr."]), {"record_id": "nr"})
    {'record_id': 'Nr.', 'birth_date': 'DOB', 'mother_last': "Mother's surname"}
    """
    named = named_roles(frame, columns)
    said = meanings(frame)
    found = likely_roles(frame, columns, said)
    if not _is_register(frame, found, said, columns):
        found = {role: header for role, header in named.items() if role in _EVERYWHERE or role in columns}
    return {role: found[role] for role in ROLES if found.get(role)}


def likely_roles(frame: pd.DataFrame, columns: Mapping[str, str], said: dict[str, Meaning]) -> dict[str, str]:
    """The roles if the table is a register of births, with "" for those that the user says it lacks."""
    found = named_roles(frame, columns)
    said = _with_parents(frame, said)
    for role in ("mother_name", "father_name"):  # Beside a column of surnames, this may hold forenames.
        if role in found and role not in columns and said[found[role]].field != "name":
            del found[role]
    if (header := found.get("birth_day")) and "birth_day" not in columns and said[header].field == "date":
        del found["birth_day"]

    def free(keys: list[str]) -> Iterator[str]:
        fitting = [h for h, m in said.items() if m.key in keys and h not in found.values()]
        fitting.sort(key=lambda h: (said[h].unknown, keys.index(said[h].key)))
        return (header for header in fitting if _is_credible(said[header], frame[header]))

    for role, keys in (*_FILLED_BY.items(), *_GUESSED_FROM.items()):
        if role not in found and (header := next(free(keys), None)):
            found[role] = header
    bare = {part: header for part in DATE_FIELDS[1:] if (header := next(free([part]), None))}
    _find_event_date(found, said)
    event = _event_of(frame, found, bare)
    for part, header in bare.items() if event else ():
        found.setdefault(f"{event}_{part}", header)
    return found


def is_plain(role: str, header: str) -> bool:
    """Whether a header says in so many words that it has a role, which is otherwise a guess."""
    said = meaning(header)
    keys = _FILLED_BY.get(role, [])
    if said.unknown or (role.endswith("_name") and " " not in header.replace("_", " ")):
        return False
    return said.key in keys and (role != "address" or said.field == "address")


def named_roles(frame: pd.DataFrame, columns: Mapping[str, str]) -> dict[str, str]:
    """The roles that the user gives, those that are headers themselves, and the id."""
    found: dict[str, str] = {}
    for role, name in columns.items():
        if role not in ROLES:
            raise unknown_name("role", role, ROLES)
        if name and (header := require_column(frame, name)) in found.values():
            raise InputError(f"the column {header!r} is given two roles: keep one")
        found[role] = name and header  # An empty name says that the table lacks the role.
    for role in ROLES:
        if role not in found and (same := find_column(frame, role)) and same not in found.values():
            found[role] = same
    if "record_id" not in found and (id_header := _find_id(frame)) and id_header not in found.values():
        found["record_id"] = id_header
    return found


def _with_parents(frame: pd.DataFrame, said: dict[str, Meaning]) -> dict[str, Meaning]:
    """Forenames show which of "Parent 1" and "Parent 2" is the mother. Beside a child, the wife is."""
    whos = {found.who for found in said.values()}
    if "child" in whos and not whos & {"father", "mother"}:
        parent = {"husband": "father", "wife": "mother"}
        said = {
            header: found._replace(who=parent.get(found.who, found.who)) for header, found in said.items()
        }
    named = [h for h, m in said.items() if m.who == "parents" and m.field in ("first", "name") and m.number]
    if len(named) < 2:
        return said
    sexes = {said[header].number: contents.sex_of_names(frame[header]) for header in named}
    if len(sexes) == 2 and len(set(sexes.values())) == 2:
        fathers = max(sexes, key=lambda number: ("f", "", "m").index(sexes[number]))
        parent = {str(number): "father" if number == fathers else "mother" for number in sexes}
    elif len(named) == 2 and contents.hold_a_man_and_a_woman(*(frame[header] for header in named)):
        whole = all(said[header].field == "name" for header in named)  # Whole names are sorted row by row.
        parent = dict(zip(map(str, sexes), ("father", "mother"), strict=False)) if whole else {}
    else:
        parent = {}
    return {
        header: m._replace(who=parent.get(str(m.number), "other")) if m.who == "parents" and m.number else m
        for header, m in said.items()
    }


def _is_credible(said: Meaning, values: pd.Series) -> bool:
    """A header with words that are not known, or that many tables have, needs the support of its values."""
    if len(values) and values.eq("").all():
        return False
    if said.key in ("parents_name", "parents_first"):
        return contents.holds_couples(values) or contents.holds_forenames(values)
    if said.field == "age" and not said.who:  # It may be the age of the parent beside it.
        return contents.share(values, lambda text: (age := read_age(text)) and age[0] < 12 * YEAR) > 0.5
    if not said.unknown:
        return True
    if said.field in ("name", "first"):
        return bool(said.who) and contents.holds_forenames(values)
    return bool(said.who or said.event) or said.field in ("address", "district", "sex")


def _event_of(frame: pd.DataFrame, found: Mapping[str, str], bare: Mapping[str, str]) -> str:
    """Whose a bare "Year", "Month" and "Day" are: they complete a date, or else make one that is lacking."""
    lacking = []
    for event in ("baptism", "birth"):
        parts = {part for part in DATE_FIELDS if f"{event}_{part}" in found}
        if "date" in parts:
            header = found[f"{event}_date"]
            if header and "year" not in parts and contents.lacks_years(frame[header]):
                return event
        elif not parts:
            lacking.append(event)
        elif not parts & bare.keys():
            return event
    # Beside another date, a year alone only repeats it.
    return lacking[-1] if len(lacking) > 1 or (lacking and len(bare) > 1) else ""


def _find_event_date(found: dict[str, str], said: Mapping[str, Meaning]) -> None:
    """The date of an unnamed event is safest taken as a baptism, which allows for a birth on that day too."""
    if "baptism_date" in found or found.get("baptism_month"):
        return
    dates = [
        header
        for header, m in said.items()
        if m.key in ("date", "child_date", "registration_date") and header not in found.values()
    ]
    plain = [header for header in dates if meaning(header).key == "date" and not said[header].unknown]
    if plain or (len(dates) == 1 and not (found.get("birth_date") or found.get("birth_year"))):
        found["baptism_date"] = (plain or dates)[0]


def _is_register(
    frame: pd.DataFrame, found: Mapping[str, str], said: Mapping[str, Meaning], given: Mapping[str, str]
) -> bool:
    """It names a parent, unless that is just one more fact about a person, as a mother's maiden name is."""
    named = {role for role in NAMING_PARENTS if found.get(role)}
    if named & given.keys():
        return True
    if found.get("mother_last") and not said[found["mother_last"]].who:  # A bare "Maiden name"
        named.remove("mother_last")
    if not named - {"father_last"} or other_event(said):
        return False
    couples = "parents" in named and contents.holds_couples(frame[found["parents"]])
    own = "child_first" in found and said.get(found["child_first"], Meaning("child")).who == ""
    parents = {role.partition("_")[0] for role in named}
    baptisms = any(m.event == "baptism" or m.who == "godparent" for m in said.values())
    return couples or len(parents) > 1 or not own or baptisms


def other_event(said: Mapping[str, Meaning]) -> str:
    """ "marriages" or "deaths", if the headers show a register of those."""
    whos = {found.who for found in said.values()}
    events = {found.event for found in said.values() if found.field in DATE_FIELDS and found.who in _OWN}
    if "child" in whos or "baptism" in events:
        return ""
    if whos & {"groom", "bride", "husband_father", "wife_father"}:
        return "marriages"
    keys = {found.key for found in said.values()}
    if keys & {"deceased_first", "deceased_last"}:
        return "deaths"
    # A register of births may note when a child died, beside the date of its entry.
    died = "deceased_name" in keys or "burial" in events or "death" in events
    entered = "" in events and not keys & {"deceased_name", "age"}
    return "deaths" if died and not entered and "birth" not in events else ""


def _find_id(frame: pd.DataFrame) -> str | None:
    if header := find_column(frame, *IDS):
        return header
    possible = (find_column(frame, name) for name in POSSIBLE_IDS)
    return next((h for h in possible if h and frame[h].ne("").all() and frame[h].is_unique), None)
