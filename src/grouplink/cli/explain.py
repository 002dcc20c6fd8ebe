from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

import typer

from grouplink.cli import linking
from grouplink.cli.options import (
    Columns,
    ConfigFile,
    HeaderRow,
    Match,
    OnePerFile,
    column_roles,
    config_and_encoding,
    matched_headers,
    read_files,
)
from grouplink.errors import InputError


def explain(
    records: linking.Linked,
    first: Annotated[
        str, typer.Argument(metavar="ID", help="A record's id, or its row number if it has none.")
    ],
    second: Annotated[
        str, typer.Argument(metavar="ID", help="Another's. With several files, write FILE:ID.")
    ],
    as_json: linking.AsJson = False,
    config_file: ConfigFile = None,
    columns: Columns = None,
    header_row: HeaderRow = None,
    compare: linking.Compare = None,
    duplicates: linking.Duplicates = False,
    within: linking.Within = None,
    decisions: linking.Decisions = None,
    previous: linking.Previous = None,
    hard_rule: linking.HardRule = False,
    model: linking.SavedModel = None,
    one_per_file: OnePerFile = False,
    match: Match = None,
) -> None:
    """Say why two records are, or are not, in one cluster.

    Give it the options that `link` had. For persons, give the folder of `reconstitute --links`.
    """
    from grouplink.api.explain import explain as find_reasons
    from grouplink.files.read import read_table

    config, encoding = config_and_encoding(config_file)
    found = find_reasons(
        _reconstituted(records[0]) if records[0].is_dir() else read_files(records, config, header_row),
        first,
        second,
        config=config,
        columns=column_roles(columns),
        compare=compare,
        duplicates=duplicates,
        within=within,
        one_per_file=one_per_file,
        match=matched_headers(match),
        decisions=read_table(decisions, encoding=encoding) if decisions else None,
        previous=read_table(previous) if previous else None,
        hard_rule=hard_rule,
        model=linking.read_model(model),
    )
    print(found.to_json() if as_json else found)


def _reconstituted(folder: Path) -> Any:
    from grouplink.files.read import read_table

    if not (folder / "links.csv").exists():
        raise InputError(
            f"{folder} has no links.csv: run `reconstitute` with --links, or give a table of records"
        )
    return SimpleNamespace(**{name: read_table(folder / f"{name}.csv") for name in ("mentions", "links")})
