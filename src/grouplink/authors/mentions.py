"""A bibliography as the later stages see it: one mention for each author of each publication."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grouplink.authors.names import closed_up, in_words, uses_initials
from grouplink.errors import InputError
from grouplink.files.text import find_column, require_column, source_of, where
from grouplink.records.text import MISSING_WORDS, distinct_values, encode, sorted_column
from grouplink.records.types import MISSING, Column

logger = logging.getLogger(__name__)

HEADERS = {
    "publication_id": ("publication_id", "pub_id", "paper_id", "work_id", "article_id", "doi", "pmid"),
    "name": ("name", "author_name", "author", "full_name"),
    "affiliation": ("affiliation", "affiliations", "institution", "organisation", "organization"),
    "title": ("title", "publication_title", "paper_title"),
    "venue": ("venue", "journal", "source_title", "conference", "booktitle"),
}
_NO_NAME = (*MISSING_WORDS, "anonymous", "anon", "et al", "others")


@dataclass(frozen=True)
class Mentions:
    """In order of name, then publication, so that each name's block is a run and row order is forgotten."""

    of_row: np.ndarray  # the mention of each row of the user's table
    name: Column
    words: list[str]  # by name: the same with every break that it is written with
    publication: np.ndarray
    details: dict[str, Column]  # those of affiliation, title and venue that are given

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

    def check_blocks(self, limit: int) -> None:
        """The work on a name grows as the square of its mentions."""
        if (largest := self.sizes.max(initial=0)) > limit:
            raise InputError(
                f"the name {self.name.values[self.sizes.argmax()]!r} has {largest:,} mentions, and the limit "
                f"is {limit:,}: empty it if it is a placeholder, or split the bibliography by subject"
            )

    def cluster_ids(self, labels: np.ndarray) -> pd.api.extensions.ExtensionArray:
        """By mention, its name and the number of its cluster within that name."""
        counted, name = np.cumsum(labels == np.arange(len(self))), self.name.codes
        number = counted[labels] - np.append(0, counted)[np.append(self.blocks[:-1], 0)[name]]
        names = pd.array([*self.name.values, "no name"], "string[pyarrow]")[name]
        return names + " #" + pd.array(number, "int64[pyarrow]").astype("string[pyarrow]")

    def naive(self) -> np.ndarray:
        """Labels that make each name one person."""
        return np.where(self.name.codes == MISSING, np.arange(len(self)), self.blocks[self.name.codes])


def read_mentions(authorships: pd.DataFrame, publications: pd.DataFrame | None = None) -> Mentions:
    """Encode tables from `read_table` or `as_text`. Details may stand in either; no truth is read."""
    ids = _publication_ids(authorships)
    names = authorships[require_column(authorships, *HEADERS["name"])]
    codes, texts = distinct_values(names, _NO_NAME)
    name, words = _names(codes, texts)
    if not name.values:
        raise InputError(f"{source_of(authorships)} has no row with a name")
    # "Ann Bain, John Ross" could be a name, surnames first, unless each publication has just one row.
    joints = r"; |\|| and | & " + (r"|[，、]|\S \S+, \S+ \S" if ids.is_unique else "")
    if len(lists := np.flatnonzero(names.str.contains(joints))) > len(names) / 5:
        raise InputError(f"{where(names, lists)}: several names in one cell: give each author a row")
    if len(nameless := np.flatnonzero(name.codes == MISSING)):
        logger.warning("%s: no name, so each is a person of its own", where(names, nameless))
    details = _details(authorships) | ({} if publications is None else _look_up(publications, ids))
    publication = pd.factorize(ids, sort=True)[0].astype(np.int32)

    keys = np.stack([name.codes, publication, *(column.codes for column in details.values())])
    rows = np.lexsort(keys[::-1])
    first = _first_copies(keys[:, rows])
    if not first.all():
        logger.warning(
            "%s: a whole list of authors again, read as a copy", where(names, np.sort(rows[~first]))
        )
    of_row = np.empty(len(rows), np.int32)
    of_row[rows] = np.cumsum(first) - 1
    rows = rows[first]
    name, details = _take(name, rows), {role: _take(column, rows) for role, column in details.items()}
    mentions = Mentions(of_row, name, words, publication[rows], details)
    if mentions.namesakes.any():
        logger.warning(
            "%s: a name twice on one publication is read as two people: remove the row if it is a repeat",
            where(names, np.sort(rows[mentions.namesakes])),
        )
    return mentions


def _names(codes: np.ndarray, texts: list[str]) -> tuple[Column, list[str]]:
    abbreviated = uses_initials(texts)
    written = [in_words(text, abbreviated) for text in texts]
    words = {closed_up(name): name for name in sorted(sorted(set(written)), key=len)}
    name = sorted_column(codes, [closed_up(name) for name in written])
    return name, [words[value] for value in name.values]


def _take(column: Column, rows: np.ndarray) -> Column:
    """Row -1 is missing."""
    return Column(np.append(column.codes, np.int32(MISSING))[rows], column.values)


def _publication_ids(table: pd.DataFrame, *other_headers: str) -> pd.Series:
    ids = table[require_column(table, *HEADERS["publication_id"], *other_headers)]
    if len(blank := np.flatnonzero(ids == "")):
        raise InputError(f"{where(ids, blank)}: {ids.name} is empty: give each publication an id")
    return ids


def _details(table: pd.DataFrame) -> dict[str, Column]:
    headers = {role: find_column(table, *HEADERS[role]) for role in ("affiliation", "title", "venue")}
    columns = {role: encode(table[header]) for role, header in headers.items() if header}
    return {role: column for role, column in columns.items() if column.values}


def _look_up(publications: pd.DataFrame, wanted: pd.Series) -> dict[str, Column]:
    """The details of each wanted publication."""
    ids, details = _publication_ids(publications, "id"), _details(publications)
    details.pop("affiliation", None)  # Here it would belong to no author in particular.
    if not details:
        logger.warning("%s has no title or venue, so it adds nothing", source_of(publications))
    codes, distinct = pd.factorize(pd.concat([ids, wanted]))
    listed, asked = np.split(codes, [len(ids)])
    row = np.full(len(distinct), -1)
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
