"""Options that the commands which read a register share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grouplink.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from grouplink.config.births import Config

ConfigFile = Annotated[Path | None, typer.Option("--config", help="A config, such as `init` writes.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=NAME", help="The header for a role, as in mother_last=Surname."),
]
Match = Annotated[
    list[str] | None,
    typer.Option(
        metavar="HEADER=HEADER", help="Columns of two files that mean the same, as in Firm=Company."
    ),
]
OnePerFile = Annotated[bool, typer.Option("--one-per-file", help="No file has two records of one entity.")]
HeaderRow = Annotated[
    int | None,
    typer.Option(min=0, metavar="LINE", help="The line of the records' header; 0 if they have none."),
]


def config_and_encoding(path: Path | None) -> tuple["Config | None", str | None]:
    if not path:
        return None, None
    from grouplink.config.births import Config
    from grouplink.config.load import load_config

    if not isinstance(config := load_config(path), Config):
        raise InputError(f"{path} is for the experiment {config.experiment}, not for a register")
    return config, config.encoding


def read_records(path: Path, config: "Config | None", header_row: int | None = None) -> "pd.DataFrame":
    """The table of records, read as the config and --header-row say."""
    from grouplink.files.read import read_table

    if config and header_row is None:
        header_row = config.header_row
    return read_table(path, encoding=config.encoding if config else None, header_row=header_row)


def read_files(
    paths: list[Path], config: "Config | None", header_row: int | None = None
) -> "pd.DataFrame | dict[str, pd.DataFrame]":
    """One file's table, or several by their source names."""
    from grouplink.records.sources import named_paths

    tables = {name: read_records(path, config, header_row) for name, path in named_paths(paths).items()}
    return tables if len(tables) > 1 else tables.popitem()[1]


def matched_headers(assignments: list[str] | None) -> dict[str, str]:
    """The values of --match as pairs. A header that stands twice joins all its partners.

    >>> matched_headers(["Firm=Company", "Firm=Trader"])
    {'Firm': 'Company', 'Company': 'Trader'}
    """
    pairs: dict[str, str] = {}
    for assignment in assignments or ():
        first, _, second = (part.strip() for part in assignment.partition("="))
        if not first or not second:
            raise InputError(f"--match {assignment!r} needs the form HEADER=HEADER, as in Firm=Company")
        for _ in range(len(pairs)):
            first = pairs.get(first, first)
        pairs[first] = second
    return pairs


def column_roles(assignments: list[str] | None) -> dict[str, str]:
    """The values of --column as a mapping.

    >>> column_roles(["address=Place of birth", "record_id="])
    {'address': 'Place of birth', 'record_id': ''}
    """
    roles = {}
    for assignment in assignments or ():
        role, equals, header = assignment.partition("=")
        if not equals:
            raise InputError(f"--column {assignment!r} needs the form ROLE=NAME, as in mother_last=Surname")
        roles[role.strip()] = header.strip()
    return roles
