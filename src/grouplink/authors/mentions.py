"""A bibliography as the later stages see it: one mention for each author of each publication."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grouplink.authors.columns import Roles, find_roles, require_role
from grouplink.authors.lists import several_names
from grouplink.authors.names import closed_up, in_words, uses_initials, with_umlauts_alike
from grouplink.errors import InputError, Option
from grouplink.files.text import find_column, source_of, where
from grouplink.partitions import distinct, pack, unpack
from grouplink.records.text import MISSING_WORDS, distinct_values, encode, sorted_column
from grouplink.records.types import MISSING, Column

logger = logging.getLogger(__name__)

_NO_NAME = (*MISSING_WORDS, "anonymous", "anon", "et al", "others", "no author name available")
_MOST_NAMES = 30  # of one ORCID; with more it is a placeholder


@dataclass(frozen=True)
class Mentions:
    """In order of name, then publication, so that each name's block is a run and row order is forgotten."""

    of_row: np.ndarray  # the mention of each row of the user's table
    name: Column
    words: list[str]  # by name: the same with every break that it is written with
    publication: np.ndarray
    details: dict[str, Column]  # those of affiliation, orcid, title and venue that are given

    def __len__(self) -> int:
        return len(self.publication)

    @property
    def blocks(self) -> np.ndarray:
        """Name k's mentions are `blocks[k]:blocks[k + 1]`. Those without a name come before them all."""
        return np.searchsorted(self.name.codes, np.arange(len(self.name.values) + 1))

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.blocks)

    @property
    def namesakes(self) -> np.ndarray:
        """Whether the mention before has the same name on the same publication."""
        name = self.name.codes
        return (
            (np.diff(name, prepend=-1) == 0)
            & (np.diff(self.publication, prepend=-1) == 0)
            & (name != MISSING)
        )

    def check_blocks(self, limit: int, starts: np.ndarray | None = None) -> None:
        """The work on a block grows as the square of its mentions. By default each name is a block."""
        starts = self.blocks if starts is None else starts
        if (largest := np.diff(starts).max(initial=0)) > limit:
            block = np.diff(starts).argmax()
            name = self.name.values[np.bincount(self.name.codes[starts[block] : starts[block + 1]]).argmax()]
            raise InputError(
                f"the name {name!r} has {largest:,} mentions to compare, and the limit is {limit:,}: "
                "empty it if it is a placeholder, or split the bibliography by subject"
            )

    def cluster_ids(self, labels: np.ndarray, names: list[str]) -> pd.api.extensions.ExtensionArray:
        """By mention, its cluster's commonest full name, as `names` spells it, and a number."""
        keys, counts = np.unique(pack(labels, self.name.codes + 1), return_counts=True)
        cluster, name = unpack(keys)
        spelling, texts = pd.factorize(pd.array(["no name", *names], "string[pyarrow]"))
        name, lengths = spelling[name], pd.Series(texts).str.len().to_numpy(np.int64)
        shortened = pd.Series(texts).str.match(r"\S ").to_numpy(bool)
        best = np.lexsort((-lengths[name], -counts, shortened[name], cluster))
        best = best[np.diff(cluster[best], prepend=-1) > 0]
        number = pd.Series(best).groupby(name[best]).cumcount().to_numpy() + 1
        ids = texts[name[best]] + " #" + pd.array(number, "int64[pyarrow]").astype("string[pyarrow]")
        return ids[np.searchsorted(cluster[best], labels)]

    def naive(self) -> np.ndarray:
        """Labels that make each name one person."""
        return np.where(self.name.codes == MISSING, np.arange(len(self)), self.blocks[self.name.codes])


def read_mentions(
    authorships: pd.DataFrame,
    publications: pd.DataFrame | None = None,
    roles: Roles | None = None,
    columns: Mapping[str, str] | None = None,
) -> Mentions:
    """Encode tables from `read_table` or `as_text`. Details may stand in either; no truth is read.

    `roles` are those of the authorships, and `columns` any that the user named in the publications.
    """
    roles = roles or find_roles(authorships)
    if "name" not in roles and {"first", "last"} <= roles.keys():
        names = (authorships[roles["last"]] + ", " + authorships[roles["first"]]).rename("name")
        roles, names.attrs = roles | {"authors": "name"}, authorships.attrs
    else:
        names = authorships[require_role(authorships, roles, "name")]
    ids = _publication_ids(authorships, roles)
    codes, texts = distinct_values(names, _NO_NAME)
    name, words = _names(codes, texts)
    if not name.values:
        raise InputError(f"{source_of(authorships)} has no row with a name")
    if roles.get("authors") != names.name and len(lists := several_names(names, ids.is_unique)):
        raise InputError(
            f"{where(names, lists)}: several names in one cell: give each author a row, or add ",
            Option("columns", {"authors": names.name}, flag="column"),
        )
    if len(nameless := np.flatnonzero(name.codes == MISSING)):
        logger.warning("%s: no name, so each is a person of its own", _lines(names, nameless))
    details = _details(authorships, roles, "affiliation", "title", "venue")
    if publications is not None:
        details |= _look_up(publications, find_roles(publications, columns), ids)
    if "orcid" in roles and (orcids := _orcids(authorships[roles["orcid"]], name)).values:
        details["orcid"] = orcids
    publication = pd.factorize(ids, sort=True)[0].astype(np.int32)

    keys = np.stack([name.codes, publication, *(column.codes for column in details.values())])
    rows = np.lexsort(keys[::-1])
    first = _first_copies(keys[:, rows])
    if not first.all():
        logger.warning("%s: a whole list of authors again, read as a copy", _lines(names, rows[~first]))
    of_row = np.empty(len(rows), np.int32)
    of_row[rows] = np.cumsum(first) - 1
    rows = rows[first]
    name, details = _take(name, rows), {role: _take(column, rows) for role, column in details.items()}
    mentions = Mentions(of_row, name, words, publication[rows], details)
    if "orcid" in details:
        _check_orcids(mentions, authorships[roles["orcid"]].iloc[rows])
    if mentions.namesakes.any():
        logger.warning(
            "%s: a name twice on one publication is read as two people: remove one if it is a repeat",
            _lines(names, rows[mentions.namesakes]),
        )
    return mentions


def _lines(cells: pd.Series, rows: np.ndarray) -> str:
    """Where some rows stand. The authors of one list share a line."""
    return where(cells, rows[np.unique(cells.index[rows], return_index=True)[1]])


def _names(codes: np.ndarray, texts: list[str]) -> tuple[Column, list[str]]:
    abbreviated = uses_initials(texts)
    written = [in_words(text, abbreviated) for text in texts]
    closed = list(map(closed_up, written))
    broken = sorted(
        (len(name), name, short) for name, short in zip(written, closed, strict=True) if name != short
    )
    name, words = sorted_column(codes, closed), {short: name for _, name, short in broken}
    return name, with_umlauts_alike([words.get(value, value) for value in name.values], texts)


def _take(column: Column, rows: np.ndarray) -> Column:
    """Row -1 is missing."""
    return Column(np.append(column.codes, np.int32(MISSING))[rows], column.values)


def _orcids(cells: pd.Series, name: Column) -> Column:
    """Without the address or the hyphens. A row with no name has none, and neither has a row of zeros."""
    codes, texts = distinct_values(cells, MISSING_WORDS)
    bare = [re.sub(r"^.*orcid(\.org)?|[\W_]", "", text.lower()).lstrip("0") for text in texts]
    return sorted_column(np.where(name.codes == MISSING, -1, codes), [*bare, ""])


def _check_orcids(mentions: Mentions, cells: pd.Series) -> None:
    """An ORCID binds, so one that cannot be a single person's must not pass."""
    orcid = mentions.details["orcid"].codes
    twice = pd.Index(pack(orcid, mentions.publication)).duplicated(keep=False) & (orcid != MISSING)
    names = np.bincount(unpack(distinct(pack(orcid + 1, mentions.name.codes + 1)))[0])[orcid + 1]
    for rows, fault in (
        (twice, "two authors of one publication have"),
        ((names > _MOST_NAMES) & (orcid != MISSING), f"over {_MOST_NAMES} different names have"),
    ):
        if rows.any():
            raise InputError(
                f"{_lines(cells, np.flatnonzero(rows))}: {fault} the same ORCID: "
                "correct it, or ignore the column with ",
                Option("columns", {"orcid": ""}, flag="column"),
            )


def _publication_ids(table: pd.DataFrame, roles: Roles) -> pd.Series:
    ids = table[require_role(table, roles, "publication_id")]
    if len(blank := np.flatnonzero(ids == "")):
        raise InputError(f"{where(ids, blank)}: {ids.name} is empty: give each publication an id")
    return ids


def _details(table: pd.DataFrame, roles: Roles, *wanted: str) -> dict[str, Column]:
    columns = {role: encode(table[roles[role]]) for role in wanted if role in roles}
    return {role: column for role, column in columns.items() if column.values}


def _look_up(publications: pd.DataFrame, roles: Roles, wanted: pd.Series) -> dict[str, Column]:
    """The details of each wanted publication."""
    if "publication_id" not in roles and (header := find_column(publications, "id")):
        roles = roles | {"publication_id": header}
    ids, details = _publication_ids(publications, roles), _details(publications, roles, "title", "venue")
    if not details:
        logger.warning("%s has no title or venue, so it adds nothing", source_of(publications))
    codes, known = pd.factorize(pd.concat([ids, wanted]))
    listed, asked = np.split(codes, [len(ids)])
    row = np.full(len(known), -1)
    row[listed] = np.arange(len(listed))
    for role, column in details.items():
        if len(differ := np.flatnonzero(column.codes != column.codes[row[listed]])):
            lines = where(ids, np.flatnonzero(listed == listed[differ[0]]))
            raise InputError(
                f"{lines}: publication {ids.iloc[differ[0]]!r} has more than one {role}: keep one"
            )
    if len(unlisted := np.flatnonzero(row[asked] < 0)):
        problem = f"{where(wanted, unlisted)}: the publication is not in {source_of(publications)}"
        if len(unlisted) == len(wanted):
            raise InputError(f"{problem}: write the ids alike in both tables")
        logger.warning("%s, so it has no details", problem)
    return {role: _take(column, row[asked]) for role, column in details.items()}


def _first_copies(keys: np.ndarray) -> np.ndarray:
    """False for the rows that only repeat a publication's whole list of authors. `keys` are sorted by column.

    One repeated row may be a namesake, but a list of several authors in which all are repeated is a copy.
    """
    starts = np.flatnonzero(np.append(True, np.diff(keys).any(axis=0)))
    counts, publication = np.diff(starts, append=keys.shape[1]), keys[1, starts]
    copies = np.zeros(publication.max() + 1, np.int64)
    np.gcd.at(copies, publication, counts)
    several = np.bincount(publication) > 1
    # A lone author's row is taken for a copy only if every longer list is one.
    copies[~several] = np.gcd(copies[~several], np.gcd.reduce(copies[several]) or 1)
    return (np.arange(keys.shape[1]) - np.repeat(starts, counts)) % copies[keys[1]] == 0
