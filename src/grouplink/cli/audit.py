import logging
from pathlib import Path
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

_PAGES = (".html", ".htm")


def audit(
    records: linking.Linked,
    clusters: linking.Clusters,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the sample, as a page (.html) or a table.")
    ] = None,
    checked: Annotated[
        Path | None, typer.Option(metavar="TRUTH", help="The whole true group of each sampled record.")
    ] = None,
    sample: Annotated[int, typer.Option(metavar="N", help="How many records to draw.")] = 100,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed draws the same sample.")] = 0,
    as_json: linking.AsJson = False,
    clustering: linking.Clustering = None,
    config_file: ConfigFile = None,
    columns: Columns = None,
    header_row: HeaderRow = None,
    duplicates: linking.Duplicates = False,
    one_per_file: OnePerFile = False,
    match: Match = None,
) -> None:
    """Estimate a linkage's quality from a sample that you check.

    Draw the sample with -o, check it, and run again with --checked.
    """
    from grouplink.api import audit as api
    from grouplink.files.read import read_table
    from grouplink.files.write import TABLES, atomic, check_output, write_table

    if bool(output) == bool(checked):
        raise InputError("give either -o, to draw a sample, or --checked, to score one that has been checked")
    if output:
        if as_json:
            raise InputError("--json prints the estimates, so it goes with --checked")
        check_output(output, *records, clusters, config_file, extensions=(*_PAGES, *TABLES))
    config, _ = config_and_encoding(config_file)
    tables = read_files(records, config, header_row), read_table(clusters)
    options: dict[str, Any] = {
        "sample": sample,
        "seed": seed,
        "clustering": clustering,
        "duplicates": duplicates,
    }
    options |= {"config": config, "columns": column_roles(columns)}
    options |= {"one_per_file": one_per_file, "match": matched_headers(match)}
    if checked:
        found = api.audit(*tables, read_table(checked), **options)
        print(found.to_json() if as_json else found)
    elif output:
        if output.suffix.lower() in _PAGES:
            with atomic(output) as partial:
                partial.write_text(api.audit_page(*tables, **options), encoding="utf-8")
        else:
            write_table(api.audit_sample(*tables, **options), output)
        logging.getLogger(__name__).info(
            f"Wrote {output}. Check it, and run this again with --checked in place of -o."
        )
