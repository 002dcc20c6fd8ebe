import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grouplink.cli.options import column_roles

_ROLES = "publication_id, name, first, last, authors, affiliation, orcid, title or venue"


def authors(
    authorships: Annotated[
        Path,
        Argument(help="A Scopus, Web of Science, BibTeX or RIS export, or rows of publication_id and name."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="A row for each author, with a cluster_id.")
    ],
    publications: Annotated[
        Path | None, Option(metavar="FILE", help="Rows of publication_id, title and venue.")
    ] = None,
    columns: Annotated[
        list[str] | None, Option("--column", metavar="ROLE=NAME", help=f"The header for {_ROLES}.")
    ] = None,
    encoding: Annotated[str | None, Option(help="The files' encoding, such as cp1250.")] = None,
) -> None:
    """Find which authors in a bibliography are one person, without labels."""
    from grouplink.api.authors import identify_authors
    from grouplink.authors.exports import read_bibliography
    from grouplink.files.read import read_table
    from grouplink.files.write import check_output, write_table

    check_output(output, authorships, publications)
    details = read_table(publications, encoding=encoding) if publications else None
    table = read_bibliography(authorships, encoding=encoding)
    write_table(identify_authors(table, details, columns=column_roles(columns)), output)
    logging.getLogger(__name__).info("Wrote %s", output)
