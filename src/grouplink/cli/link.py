import logging
from pathlib import Path
from typing import Annotated

import typer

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
    compare: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Compare only these columns; repeat for each.")
    ] = None,
    duplicates: Annotated[
        bool, typer.Option("--duplicates", help="Find duplicates, not families, despite parents' names.")
    ] = False,
    within: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Link only records that agree in this column.")
    ] = None,
    decisions: Annotated[Path | None, typer.Option(help="Rows of two ids and `same` or `different`.")] = None,
    hard_rule: Annotated[bool, typer.Option("--hard-rule", help="Never break the temporal rule.")] = False,
    model: Annotated[Path | None, typer.Option(help="Use a saved model instead of learning one.")] = None,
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
    from grouplink.files.read import read_table, read_text
    from grouplink.files.write import atomic, check_output, write_table
    from grouplink.model.saved import Model

    inputs = *records, config_file, decisions, model
    check_output(output, *inputs)
    if save_model:
        check_output(save_model, *inputs, extensions=(".json",))
    if pairs:
        if len(records) != 2 or pairs.resolve() == output.resolve():
            raise InputError("--pairs is for two files, and needs a file of its own")
        check_output(pairs, *inputs)
    config, encoding = config_and_encoding(config_file)
    try:
        saved = Model.from_json(read_text(model)) if model else None
    except InputError as error:
        raise InputError(f"{model}: ", *error.args) from error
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
        model=saved,
        hard_rule=hard_rule,
        all_columns=all_columns or spreadsheet,
        one_per_file=one_per_file,
        match=matched_headers(match),
    )
    write_table(result, output)
    if pairs:
        write_table(link_pairs(result), pairs)
    if save_model:
        with atomic(save_model) as partial:
            partial.write_text(used.to_json(), encoding="utf-8")
    logging.getLogger(__name__).info("Wrote %s", output)
