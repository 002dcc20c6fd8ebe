"""What a header says, in any language: whom its column is about, which event, and what it holds."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import pandas as pd

from grouplink.records import contents
from grouplink.records.text import normalise
from grouplink.records.vocabulary import entries, listed

# Of several in one header, the first here counts: baptized_birth_date is a date of birth.
EVENTS = ("birth", "marriage", "death", "burial", "baptism", "registration")
NAME_FIELDS = ("first", "middle", "last", "maiden", "patronymic", "name")
DATE_FIELDS = ("date", "year", "month", "day")
# Likewise: a parish name is a district, and a house number an address.
_FIELDS = (
    *(
        "id",
        "paperwork",
        "age",
        "date",
        "sex",
        "legitimacy",
        "occupation",
        "status",
        "postcode",
        "phone",
        "email",
    ),
    *("district", "address", "place", "title", "nickname", "maiden", "middle", "patronymic", "last", "first"),
    *("name", "year", "month", "day", "number"),
)
_KIN = ("father", "mother", "parents", "spouse", "husband", "wife")
_PEOPLE = (
    "godparent",
    "other",
    "groom",
    "bride",
    "husband",
    "wife",
    "spouse",
    "deceased",
    *_KIN[:3],
    "child",
)
_JOINTS = ("s", "n", "e", "en", "of", "the", "de", "id", "nr", "no")  # the short parts of compound words
_LONGEST_PHRASE, _LONGEST_WORD = 4, 40


class Meaning(NamedTuple):
    """Each part is "" where the header does not say.

    `who` is child, father, mother, parents, groom, bride, husband, wife, spouse, deceased, godparent or
    other; or someone's kin, as in groom_father and bride_former_spouse. `event` is one of EVENTS. `field` is
    one of NAME_FIELDS or DATE_FIELDS, or age, sex, legitimacy, status, dead, occupation, address, place,
    district, postcode, phone, email, title, nickname, id or paperwork.
    """

    who: str = ""
    event: str = ""
    field: str = ""
    number: int = 0  # the 2 of "Parent 2"
    unknown: int = 0  # how many words were not understood, as in "company name"

    @property
    def key(self) -> str:
        """Alike for headers that mean the same: father_first, birth_date."""
        return "_".join(filter(None, (self.who, self.event, self.field)))


@lru_cache(4096)
def meaning(header: str) -> Meaning:
    """What a header alone says.

    >>> [meaning(header).key for header in ("Apellido padre", "Geburtsdatum", "chrDate", "Date du mariage")]
    ['father_last', 'birth_date', 'baptism_date', 'marriage_date']
    """
    # Brackets hold an explanation, unless they say whose column it is, or which event's: "Name (father)".
    outside = _concepts(re.sub(r"\(.*?\)", " ", header))
    inside = _concepts(" ".join(re.findall(r"\((.*?)\)", header)))
    if set(outside) <= {"", "filler"} or (len(inside) <= 2 and "" not in inside):
        outside += inside
    joined = {"father", "mother"} <= set(outside) and re.search(r"[&/+,]", header)
    return _combined([*outside, "and"] if joined else outside)


def meanings(frame: pd.DataFrame) -> dict[str, Meaning]:
    """What each header of a table of text means, given its values and the other headers.

    >>> table = pd.DataFrame({"Name": ["Roth"], "Vorname": ["Eva"], "geb.": ["4.3.1861"]})
    >>> [found.key for found in meanings(table).values()]
    ['last', 'first', 'birth_date']
    """
    said = _with_initials({header: meaning(header) for header in frame.columns})
    said = {header: _by_values(found, frame[header]) for header, found in said.items()}
    for header, found in list(said.items()):
        if found.field not in ("name", "first", "last") or (found.unknown and not found.who):
            continue
        own = {found.who} if found.who not in ("", "child") else {"", "child"}
        beside = {
            m.field
            for h, m in said.items()
            if h != header and m.who in own and m.number == found.number and (m.who or not m.unknown)
        }
        has_first, has_last = "first" in beside, bool(beside & {"last", "maiden"})
        values = frame[header]
        if found.field == "name" and has_first != has_last and not contents.holds_whole_names(values):
            said[header] = found._replace(field="last" if has_first else "first")
        elif found.field != "name" and not (has_first or has_last or "name" in beside):  # "Nom prénom"
            whole = contents.holds_whole_names(values) and contents.holds_forenames(values)
            said[header] = found._replace(field="name") if whole else found
    return said


def _by_values(found: Meaning, values: pd.Series) -> Meaning:
    if found.field == "day" and contents.holds_days(values):  # "Birth day"
        return found._replace(field="date")
    if found.field == "date" and not found.event and not contents.holds_numbers(values, empty=True):
        return found._replace(field="", unknown=found.unknown + 1)
    if found.field in NAME_FIELDS and found.unknown and contents.holds_numbers(values):  # "last seen"
        return found._replace(field="")
    if found.field == "dead" and contents.holds_days(values):
        return found._replace(event="death", field="date")
    if found.who in _KIN[:3] and not found.field and not found.event and contents.holds_forenames(values):
        return found._replace(field="name")  # "Parents and other details"
    if found.event and not found.field:
        if contents.holds_numbers(values, empty=True):
            return found._replace(field="date")
        if found.event == "birth" and found.who in ("mother", "wife", "bride") and not found.unknown:
            return found._replace(event="", field="maiden")
        if found.event == "baptism" and not found.who and contents.holds_forenames(values):
            return found._replace(who="child", event="", field="name")
    if found.field == "name" and found.who == "child" and contents.holds_days(values):  # "Baptizado"
        return Meaning(event="baptism", field="date")
    if not found.field and not found.event and contents.holds_days(values):
        return found._replace(field="date")
    return found


def _with_initials(said: dict[str, Meaning]) -> dict[str, Meaning]:
    """F and M are the parents where both stand before the same word, as in f_surname and m_surname."""
    split = {header: _tokens(header) for header in said}
    for fathers, mothers in (("f", "m"), ("fa", "mo"), ("p", "m"), ("v", "m")):
        rests = {
            who: {
                h: " ".join(t for t in tokens if t != initial)
                for h, tokens in split.items()
                if initial in tokens
            }
            for who, initial in (("father", fathers), ("mother", mothers))
        }
        shared = set(rests["father"].values()) & set(rests["mother"].values())
        if any(meaning(rest).key in ("first", "last") for rest in shared):
            for who, headers in rests.items():
                said |= {
                    h: meaning(f"{who} {rest}") for h, rest in headers.items() if rest and not said[h].who
                }
    return said


def _combined(concepts: list[str]) -> Meaning:
    present = set(concepts)
    who, event, field = _who(present), next((e for e in EVENTS if e in present), ""), _field(present)
    unknown = concepts.count("")
    if who and not field and not unknown:
        if event == "death" or ("deceased" in present and who != "deceased"):
            event, field = "", "dead"
        elif not event:
            field = "name"
    if field == "paperwork" or (event == "registration" and field in ("", "name")):
        event, field = "", "paperwork"
    elif field in NAME_FIELDS:
        field = "maiden" if event == "birth" and field in ("last", "name") and who != "child" else field
        who = who or {"baptism": "child", "death": "deceased", "burial": "deceased"}.get(event, "")
        event = ""
    elif event == "baptism" and field not in (*DATE_FIELDS, "place", "district", "id", ""):
        who, event = who or "child", ""
    number = next((int(concept) for concept in concepts if concept.isdecimal()), 0)
    return Meaning(who, event, field, number, unknown)


def _who(present: set[str]) -> str:
    people = [person for person in _PEOPLE if person in present]
    if people[:2] == ["father", "mother"]:
        return "parents" if "and" in present else "other"
    if not people or people[0] in ("godparent", "other"):
        return "".join(people[:1])
    first, *kin = people
    kin = [person for person in kin if person in _KIN]
    if first == "deceased" and kin:  # On a burial, the father is the deceased's.
        return kin[0]
    if kin[:1] in (["spouse"], ["husband"], ["wife"]):
        return f"{first}_former_spouse" if first in ("groom", "bride") else "other"
    if "former" in present and first in ("spouse", "husband", "wife"):
        return "other"
    return "_".join([first, *kin[:1]])


def _field(present: set[str]) -> str:
    fields = [field for field in _FIELDS if field in present]
    names = [field for field in fields if field in NAME_FIELDS]
    parts = [field for field in fields if field in DATE_FIELDS[1:]]
    if {"first", "last"} <= present or (names and "and" in present and "middle" not in names):
        return "name"  # "Name and trade of father" starts with the name.
    if {"first", "middle"} <= present:
        return "first"
    if fields[:1] == ["date"] and len(parts) == 1 and "and" not in present:
        return parts[0]
    if len(parts) > 1 and fields[0] in parts:
        return "date"
    return "paperwork" if fields == ["number"] else "".join(fields[:1])


def _tokens(header: str) -> list[str]:
    spaced = "".join(
        f" {letter}"
        if letter.isupper() and (before.islower() or (before.isupper() and after.islower()))
        else letter
        for before, letter, after in zip(f" {header}", header, f"{header[1:]} ", strict=False)
    )
    return re.findall(r"\d{1,9}|[^\W\d_]+", normalise(re.sub(r"['’`´]", " ", spaced.replace("º", "o"))))


def _concepts(header: str) -> list[str]:
    """What each word or phrase stands for; "" for one that is not known."""
    phrases, tokens, found = _phrases(), _tokens(header), []
    while tokens:
        length = next((n for n in range(_LONGEST_PHRASE, 1, -1) if " ".join(tokens[:n]) in phrases), 1)
        phrase, tokens = " ".join(tokens[:length]), tokens[length:]
        found += [phrase] if phrase.isdecimal() else _looked_up(phrase) or _compound(phrase) or [""]
        if not tokens and len(phrase) < 3 and found[-1] == "" and any(found):  # A tag, as in surname_cl
            found.pop()
    return found


def _looked_up(word: str) -> list[str]:
    phrases = _phrases()
    stems = (f"{word[:length]}*" for length in range(min(len(word), _LONGEST_WORD), 2, -1))
    found = phrases.get(word) or next((phrases[stem] for stem in stems if stem in phrases), [])
    # baptismdate is more than baptis*, but mariage is not mari and age.
    if found and word not in phrases and f"{word}*" not in phrases and (parts := _compound(word)):
        return parts
    return found


@lru_cache(4096)
def _compound(word: str) -> list[str]:
    """The concepts of a word that is wholly made of known ones, such as Geburtsdatum or fathersname."""
    phrases = _phrases()
    for cut in range(len(word) - 1, 2, -1) if len(word) <= _LONGEST_WORD else ():
        start, rest = word[:cut], word[cut:]
        # A stem starts a compound only in its own form, or with a plain ending: baptism, sponsors.
        known = phrases.get(start) or next(
            (phrases[stem] for stem in (f"{start}*", f"{start[:-1]}*") if stem in phrases), None
        )
        for joint in ("s", "", *_JOINTS[1:]) if known else ():
            if rest.startswith(joint) and (len(tail := rest[len(joint) :]) > 2 or tail in _JOINTS[-3:]):
                ending = phrases.get(tail) or phrases.get(f"{tail}*") or _compound(tail)
                if known and ending:
                    return known + ending
    return []


@cache
def _phrases() -> dict[str, list[str]]:
    """Where languages disagree about a word, the earlier wins, but any meaning beats a filler."""
    pairs = [pair for language in entries("headers") for pair in language.items()]
    phrases: dict[str, list[str]] = {}
    for concepts, text in sorted(pairs, key=lambda pair: pair[0] == "filler"):
        for word in listed(text):
            phrases.setdefault(normalise(word) + "*" * word.endswith("*"), concepts.split())
    return phrases
