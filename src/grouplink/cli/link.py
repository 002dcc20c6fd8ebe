import logging
from pathlib import Path
from typing import Annotated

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


def link(
    records: Annotated[
        list[Path],
        typer.Argument(help="A register of births, a table of duplicates, or several files to link."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv, .parquet or .xlsx file.")],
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
    save_model: Annotated[Path | None, typer.Option(help="Write the model to this .json file.")] = None,
    all_columns: Annotated[
        bool, typer.Option("--all-columns", help="Write the input's columns too, as .xlsx always does.")
    ] = False,
    one_per_file: OnePerFile = False,
    match: Match = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="OUT", help="For two files, write the linked pairs here too.")
    ] = None,
) -> None:
    """Group births into families, find duplicates, or link several files, without labels."""
    from grouplink.api.link import link_with_model
    from grouplink.api.several import link_pairs
    from grouplink.files.read import read_table
    from grouplink.files.write import atomic, check_output, write_table

    inputs = *records, config_file, decisions, previous, model
    check_output(output, *inputs)
    if previous:
        check_output(linking.changes_path(output), *inputs)
    if save_model:
        check_output(save_model, *inputs, extensions=(".json",))
    if pairs:
        if len(records) != 2 or pairs.resolve() == output.resolve():
            raise InputError("--pairs is for two files, and needs a file of its own")
        check_output(pairs, *inputs)
    config, encoding = config_and_encoding(config_file)
    saved = linking.read_model(model)
    earlier = read_table(previous) if previous else None
    table = read_files(records, config, header_row)
    if spreadsheet := output.suffix.lower() == ".xlsx":
        from grouplink.files.workbook import check_rows

        check_rows(sum(map(len, table.values())) if isinstance(table, dict) else len(table))
    result, used = link_with_model(
        table,
        config=config,
        columns=column_roles(columns),
        compare=compare,
        duplicates=duplicates,
        within=within,
        decisions=read_table(decisions, encoding=encoding) if decisions else None,
        previous=earlier,
        model=saved,
        hard_rule=hard_rule,
        all_columns=all_columns or spreadsheet,
        one_per_file=one_per_file,
        match=matched_headers(match),
    )
    write_table(result, output)
    if pairs:
        write_table(link_pairs(result), pairs)
    if earlier is not None:
        linking.write_changes(earlier, result, output)
    if save_model:
        with atomic(save_model) as partial:
            partial.write_text(used.to_json(), encoding="utf-8")
    logging.getLogger(__name__).info("Wrote %s", output)
