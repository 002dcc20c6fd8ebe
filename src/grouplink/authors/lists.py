"""Exports that have a list of authors in a cell, as a row for each author."""

import html
import logging
import re
from collections import Counter

import numpy as np
import pandas as pd

from grouplink.authors.columns import HEADERS, Roles
from grouplink.authors.names import in_words
from grouplink.errors import InputError
from grouplink.files.text import as_text, find_column, header_key, where

logger = logging.getLogger(__name__)

Lists = list[list[str]]  # by publication, a value for each author
_MARKS = (";|；", r"\|", "、", "\n")  # between authors, where the column has any
_AND = r",? (?:and|&) "
_ENDING = re.compile(r"(?<=[A-Z]{2})\.$|,? (et al\.?|\.\.\.|…)$")
# What follows a comma within one name: initials, or a generation.
_TAIL = re.compile(r"(?:[^\W\d_]{1,3}|(?:[^\W\d_]{1,2}\.[ -]*)+[^\W\d_]?|[^\W\d_](?:[ -][^\W\d_])+)\.?")
_SCOPUS_ID = re.compile(r"(.*?)\s*(?:\((\d+)\))?")
_SHORT_NAMES, _IDS, _RESEARCHER_IDS = ("authors", "AU"), "Author(s) ID", ("Researcher Ids", "RI")
_SCOPUS_PLACES, _WOS_PLACES = "Authors with affiliations", ("Addresses", "C1")


def several_names(cells: pd.Series, a_row_each: bool) -> np.ndarray:
    """The cells that look like lists, if enough do. Commas count only if each publication has one row."""
    joints = r"; |\|| and | & " + (r"|[，、]|\S \S+, \S+ \S" if a_row_each else "")
    lists = np.flatnonzero(cells.str.contains(joints))
    return lists if len(lists) > len(cells) / 5 else lists[:0]


def list_column(table: pd.DataFrame, roles: Roles) -> str | None:
    """The header of the lists of authors, unless the table has a row for each author already."""
    if "name" not in roles or ("authors" in roles and "publication_id" not in roles):
        return roles.get("authors")
    header = roles["name"]
    if header_key(header) != "author":  # Only this header is used for one author and for a list.
        return None
    if "publication_id" not in roles:
        return header
    one_row_each = table[roles["publication_id"]].is_unique
    lists = one_row_each and table[header].str.contains("; | and ").any()
    return header if lists or len(several_names(table[header], one_row_each)) else None


def a_row_for_each_author(table: pd.DataFrame, roles: Roles, header: str) -> tuple[pd.DataFrame, Roles]:
    """The new table, and its roles. The export's other columns are repeated for each author."""
    cells = table[header]
    spent: set[str | None] = {header}
    if (
        short := find_column(table, *_SHORT_NAMES)
        if header_key(header) in ("af", "authorfullnames")
        else None
    ):
        cells = cells.mask(cells == "", table[short])
    ids = _publication_ids(table, roles, header)
    listed = [[_SCOPUS_ID.fullmatch(name) for name in names] for names in _split(cells, ids.is_unique)]
    names = [[match[1] for match in matches if match] for matches in listed]
    found: dict[str, Lists] = {"name": names}
    truth = [[match[2] or "" for match in matches if match] for matches in listed]

    if source := find_column(table, _SCOPUS_PLACES):
        found["affiliation"] = [list(map(_after_name, row)) for row in _in_order(table[source], names)]
    elif source := find_column(table, *_WOS_PLACES):
        found["affiliation"] = list(map(_addresses, table[source], names))
    if source and "affiliation" in roles and header_key(roles["affiliation"]) == "affiliation":
        del found["affiliation"]
    spent |= {short, source}
    if source := roles.get("orcid"):
        by_name = table[source].str.contains(r"[^\W\d]\.?/\d").any() and "http" not in table[source].max()
        found["orcid"] = (
            list(map(_by_name, table[source], names)) if by_name else _in_order(table[source], names)
        )
        spent.add(source)
    if source := find_column(table, _IDS, "person_id"):
        truth = _in_order(table[source].mask(table[source].str.startswith("[No "), ""), names)
    elif source := find_column(table, *_RESEARCHER_IDS):
        truth = list(map(_by_name, table[source], names))
    spent.add(source)
    if any(map(any, truth)):
        found["person_id"] = truth

    rows = np.repeat(np.arange(len(table)), [len(row) for row in names])
    columns = {"publication_id": ids.to_numpy()[rows]}
    columns |= {role: [value for row in lists for value in row] for role, lists in found.items()}
    rest = table[[name for name in table if name not in spent | columns.keys()]].iloc[rows]
    result = pd.concat([as_text(pd.DataFrame(columns)).set_axis(rest.index), rest], axis="columns")
    result.attrs = table.attrs
    kept = {role: name for role, name in roles.items() if name in rest}
    return result, kept | {role: role for role in columns if role in HEADERS} | {"authors": "name"}


def _publication_ids(table: pd.DataFrame, roles: Roles, lists: str) -> pd.Series:
    """The export's own ids if they tell all its publications apart, and else the rows' numbers."""
    if header := roles.get("publication_id"):
        ids = table[header]
        rows = table[[header, roles.get("title", lists)]].drop_duplicates()
        if header_key(header).endswith("id") and header_key(header) not in ("eid", "pmid"):
            return ids
        if (ids != "").all() and rows[header].is_unique:
            return ids
    return pd.Series(np.arange(1, len(table) + 1).astype(str))


def _split(cells: pd.Series, a_row_each: bool) -> Lists:
    """By one rule for the whole column, since `Garcia Lopez, Ana Maria` alone could be one name or two."""
    texts = [_ENDING.sub("", html.unescape(text).replace("\xa0", " ")) for text in cells]
    mark = next((mark for mark in _MARKS if any(re.search(mark, text) for text in texts)), None)
    sample = [part for text in texts for part in _parts(text, mark or ";") if re.search("[,，]", part)]
    pieces = [piece for part in sample for piece in _at_commas(part)]
    if mark:  # PubMed parts its people by commas, and puts a semicolon before a study group.
        pubmed = (
            pieces
            and sum(bool(re.fullmatch(r"[^,]+ [A-Z]{1,3}\.?", one)) for one in pieces) > 0.8 * len(pieces)
            and len(pieces) > len(sample)
        )
        return [
            [name for part in _parts(text, mark) for name in (_at_commas(part) if pubmed else [part])]
            for text in texts
        ]
    if a_row_each and sum(" " in piece or piece[:1] > "\u2e80" for piece in pieces) >= 0.9 * len(pieces):
        return list(map(_at_commas, texts))
    # A cell in which every name ends in initials is clear by itself: Harlan, K. T., Quill, O.
    lists = [
        names if all(name.endswith(".") and " " in name for name in names) else _parts(text, _AND)
        for text, names in zip(texts, map(_at_commas, texts), strict=True)
    ]
    if unclear := [k for k, names in enumerate(lists) if any(name.count(",") > 2 for name in names)]:
        raise InputError(
            f"{where(cells, unclear)}: commas stand both within names and between them: "
            "put a semicolon between the authors"
        )
    return lists


def _parts(text: str, mark: str) -> list[str]:
    return [part for part in map(str.strip, re.split(mark, text)) if part] or [""]


def _at_commas(text: str) -> list[str]:
    """The names in a list.

    >>> _at_commas("Quill, O., Harlan KT, Bain J., Jr., and Ann Ross")
    ['Quill, O.', 'Harlan KT', 'Bain J., Jr.', 'Ann Ross']
    """
    names: list[str] = []
    for part in _parts(text, f"{_AND}|[,，]"):
        if names and _TAIL.fullmatch(part) and (part.isupper() or part.endswith(".") or part in ("Jr", "Sr")):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names


def _in_order(cells: pd.Series, names: Lists) -> Lists:
    """Lists that have an item for each author. One of another length cannot be matched to them."""
    lists = [[item.strip() for item in html.unescape(cell).split(";")] for cell in cells]
    unmatched = []
    for k, row in enumerate(names):
        if len(lists[k]) < len(row) or any(lists[k][len(row) :]):
            unmatched += [k] if any(lists[k]) else []
            lists[k] = [""] * len(row)
        del lists[k][len(row) :]
    if unmatched:
        logger.warning(
            "%s: %s has not one item for each author, so it is left out", where(cells, unmatched), cells.name
        )
    return lists


def _after_name(text: str) -> str:
    """Scopus writes `Quill O., Leeds` or `Quill, Owen, Leeds`."""
    name, _, rest = text.partition(",")
    return (rest if name.endswith(".") else rest.partition(",")[2]).strip()


def _addresses(cell: str, names: list[str]) -> list[str]:
    """Web of Science writes `[Quill, Owen; Ross, Ann] Leeds; [Harlan, Kim] York`, or no names at all."""
    groups = [
        (_parts(people, ";"), place.strip("; ")) for people, place in re.findall(r"\[(.*?)\]([^\[]*)", cell)
    ]
    places: dict[str, list[str]] = {}
    for people, place in groups:
        for person in people:
            places.setdefault(person, []).append(place)
    return ["; ".join(places.get(name, ())) if groups else cell for name in names]


def _by_name(cell: str, names: list[str]) -> list[str]:
    """Web of Science writes `Quill, Owen/ID; ...` for some of the authors, in any order and spelling."""
    if not cell:
        return [""] * len(names)

    parts = [item.rpartition("/") for item in _parts(cell, ";")]
    items = {(in_words(name), value) for name, _, value in parts}
    authors, found = list(map(in_words, names)), [""] * len(names)
    # By the whole name where that is enough, and then by initial and surname.
    for key in (str, lambda name: name[:1] + " " + name.rpartition(" ")[2]):
        values = {key(name): value for name, value in items}
        bearers, holders = Counter(map(key, authors)), Counter(key(name) for name, _ in items)
        for k, name in enumerate(map(key, authors)):
            if not found[k] and bearers[name] == holders[name] == 1:
                found[k] = values[name]
    return found
