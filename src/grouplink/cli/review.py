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


def review(
    records: linking.Linked,
    clusters: linking.Clusters,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write, ending in .html.")],
    decisions: Annotated[
        Path | None, typer.Option(help="Earlier decisions, for the page to start from.")
    ] = None,
    truth: Annotated[Path | None, typer.Option(help="True labels, to draw the clusters against.")] = None,
    truth_pairs: Annotated[bool, typer.Option("--truth-pairs", help="The truth lists pairs of ids.")] = False,
    reasons: Annotated[
        bool, typer.Option(help="Explain the doubtful records; this learns the model.")
    ] = True,
    clustering: linking.Clustering = None,
    config_file: ConfigFile = None,
    columns: Columns = None,
    header_row: HeaderRow = None,
    compare: linking.Compare = None,
    duplicates: linking.Duplicates = False,
    within: linking.Within = None,
    model: linking.SavedModel = None,
    one_per_file: OnePerFile = False,
    match: Match = None,
) -> None:
    """Write a page on which to read and correct a linkage, the most doubtful family first.

    Give it the options that `link` had.
    """
    from grouplink.api.review import review as make_page
    from grouplink.files.read import read_table
    from grouplink.files.write import atomic, check_output

    check_output(
        output, *records, clusters, truth, config_file, decisions, model, extensions=(".html", ".htm")
    )
    config, encoding = config_and_encoding(config_file)
    page = make_page(
        read_files(records, config, header_row),
        read_table(clusters),
        read_table(truth) if truth else None,
        config=config,
        columns=column_roles(columns),
        compare=compare,
        duplicates=duplicates,
        within=within,
        one_per_file=one_per_file,
        match=matched_headers(match),
        model=linking.read_model(model),
        decisions=read_table(decisions, encoding=encoding) if decisions else None,
        clustering=clustering,
        truth_pairs=truth_pairs,
        reasons=reasons,
    )
    with atomic(output) as partial:
        partial.write_text(page, encoding="utf-8")
    logging.getLogger(__name__).info("Wrote %s. Open it in a browser.", output)
