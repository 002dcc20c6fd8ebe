"""Which column of a bibliography holds what."""

from collections.abc import Mapping

import pandas as pd

from grouplink.errors import InputError, Option, unknown_name
from grouplink.files.text import find_column, require_column, source_of

Roles = dict[str, str]  # the header of each role that a table has

# The likeliest header comes first. The two-letter ones are Web of Science's.
HEADERS = {
    "publication_id": (
        *("publication_id", "pub_id", "paper_id", "work_id", "article_id"),
        *("eid", "UT", "UT (Unique WOS ID)", "doi", "pmid", "key"),
    ),
    "name": ("name", "author_name", "author", "full_name"),
    "authors": ("author_full_names", "AF", "authors", "AU", "author_names", "autores", "auteurs", "autoren"),
    "first": ("first_name", "given_name", "forename", "given"),
    "last": ("last_name", "family_name", "surname", "family"),
    "affiliation": ("affiliation", "affiliations", "institution", "organisation", "organization"),
    "orcid": ("orcid", "orcid_id", "author_orcid", "orcids", "OI"),
    "title": ("title", "article_title", "document_title", "paper_title", "TI", "publication_title"),
    "venue": ("venue", "journal", "source_title", "conference", "booktitle", "journal/book", "SO"),
}


def find_roles(table: pd.DataFrame, columns: Mapping[str, str] | None = None) -> Roles:
    """The user's `columns`, in which an empty header turns a role off, and the usual headers for the rest."""
    columns = dict(columns or {})
    for role in columns.keys() - HEADERS.keys():
        raise unknown_name("role", role, HEADERS)
    roles = {role: require_column(table, header) for role, header in columns.items() if header}
    if roles.keys() & {"name", "authors", "last"}:
        columns |= {"name": "", "authors": ""}
    free = pd.DataFrame(columns=table.columns.drop(list(roles.values())))
    free.attrs = table.attrs
    for role in HEADERS.keys() - columns.keys():
        if header := find_column(free, *HEADERS[role]):
            roles[role] = header
    # Beside a title, this is Zotero's name for the journal.
    if "venue" not in roles | columns and (header := find_column(free, "publication_title")):
        roles |= {"venue": header} if header != roles.get("title") else {}
    return roles


def require_role(table: pd.DataFrame, roles: Roles, role: str) -> str:
    if role not in roles:
        raise InputError(
            f"{source_of(table)}: {unknown_name('column', role, table.columns)} (name its header with ",
            Option("columns", {role: "HEADER"}, flag="column"),
            *(
                [", or a list of authors with ", Option("columns", {"authors": "HEADER"}, flag="column")]
                * (role == "name")
            ),
            ")",
        )
    return roles[role]
