import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from grouplink.cli.options import HeaderRow
from grouplink.errors import InputError


def init(
    records: Annotated[Path, typer.Argument(help="A table of records: CSV, Parquet or a spreadsheet.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The config to write. [default: RECORDS' name, as .yaml]"),
    ] = None,
    header_row: HeaderRow = None,
    encoding: Annotated[str | None, typer.Option(help="The file's encoding, such as cp1251.")] = None,
) -> None:
    """Write a config that gives a table's columns their likely roles."""
    from grouplink.api.init import init as propose
    from grouplink.files.read import read_table
    from grouplink.files.write import atomic, check_output

    config = output or Path(f"{records.name.split('.')[0]}.yaml")
    if not output and config.exists():
        raise InputError(f"{config} exists and may hold your corrections: name it with -o to replace it")
    check_output(config, records, extensions=(".yaml", ".yml"))
    nearby = records.resolve().is_relative_to(config.resolve().parent.parent)
    path = os.path.relpath(records.resolve(), config.resolve().parent) if nearby else records.resolve()
    text = propose(read_table(records, encoding=encoding, header_row=header_row), path)
    with atomic(config) as partial:
        partial.write_text(text, encoding="utf-8")
    logging.getLogger(__name__).info(
        "Wrote %s. Pass it to `link` and `review` with --config, or to `run`.", config
    )
