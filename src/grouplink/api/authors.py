"""Find which mentions in a bibliography are one person."""

import logging
from collections.abc import Mapping

import numpy as np
import pandas as pd

from grouplink.authors.columns import find_roles
from grouplink.authors.identify import identify
from grouplink.authors.lists import a_row_for_each_author, list_column
from grouplink.authors.mentions import read_mentions
from grouplink.files.text import as_text, find_column

logger = logging.getLogger(__name__)


def identify_authors(
    authorships: pd.DataFrame,
    publications: pd.DataFrame | None = None,
    *,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """A row for each author, in the same order, with a `cluster_id` for each person and a `confidence`.

    `authorships` has `publication_id` and `name`, or a list of `authors` for each publication, and
    optionally `affiliation` and `orcid`. A `title` and a `venue` may stand there too, or beside
    `publication_id` in `publications`. `columns` gives the header of any of these. No labels are used.

    >>> papers = pd.DataFrame({"authors": ["Quill O.; Harlan K.T.", "Kim Harlan; Owen Quill", "Quill, Owen"]})
    >>> identify_authors(papers).cluster_id.tolist()
    ['owen quill #1', 'kim harlan #1', 'kim harlan #1', 'owen quill #1', 'owen quill #1']
    """
    table, details = as_text(authorships), None if publications is None else as_text(publications)
    own, theirs = _divided(columns or {}, table, details)
    roles, result = find_roles(table, own), authorships.copy()
    if header := list_column(table, roles):
        table, roles = a_row_for_each_author(table, roles, header)
        result = table.reset_index(drop=True)
        result.attrs = {}
    mentions = read_mentions(table, details, roles, theirs)
    logger.info("Comparing %s", ", ".join(["co-authors", *(f"{role}s" for role in mentions.details)]))
    labels, confidence = identify(mentions)
    for name, values in (
        ("cluster_id", mentions.cluster_ids(labels, mentions.words)),
        ("confidence", confidence.round(4)),
    ):
        if earlier := find_column(result, name):
            logger.warning("The input's %s is replaced", earlier)
            del result[earlier]
        result[name] = values[mentions.of_row]
    people, unsure = np.sum(labels == np.arange(len(labels))), np.sum(result["confidence"] < 0.9)
    logger.info(f"Found {people:,} people under {len(mentions.sizes):,} names in {len(result):,} rows")
    logger.info(f"{unsure:,} rows have a confidence below 0.9")
    return result


def _divided(
    columns: Mapping[str, str], authorships: pd.DataFrame, publications: pd.DataFrame | None
) -> tuple[dict[str, str], dict[str, str]]:
    """The user's columns for each table. One that neither has is left for the first to report."""
    theirs = {
        role: header
        for role, header in columns.items()
        if publications is not None
        and role in ("publication_id", "title", "venue")
        and (not header or find_column(publications, header))
    }
    return {
        role: header
        for role, header in columns.items()
        if role not in theirs or not header or find_column(authorships, header)
    }, theirs
