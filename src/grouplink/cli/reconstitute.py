import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from grouplink.cli.linking import write_changes
from grouplink.cli.options import ConfigFile, column_roles, config_and_encoding


def reconstitute(
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Where to write the results.")],
    births: Annotated[Path | None, Option(metavar="FILE", help="A register of births or baptisms.")] = None,
    marriages: Annotated[Path | None, Option(metavar="FILE", help="A register of marriages.")] = None,
    deaths: Annotated[Path | None, Option(metavar="FILE", help="A register of deaths or burials.")] = None,
    config_file: ConfigFile = None,
    columns: Annotated[
        list[str] | None,
        Option(
            "--column", metavar="ROLE=NAME", help="The header for a role, as in deaths.deceased_last=Nom."
        ),
    ] = None,
    within: Annotated[
        str | None, Option(metavar="COLUMN", help="Link only records that agree in this column.")
    ] = None,
    decisions: Annotated[
        Path | None, Option(metavar="FILE", help="Rows of two mentions and `same` or `different`.")
    ] = None,
    previous: Annotated[
        Path | None, Option(metavar="MENTIONS", help="An earlier mentions.csv, whose persons keep their ids.")
    ] = None,
    links: Annotated[
        bool, Option("--links", help="Write links.csv too: why each link was made or not.")
    ] = False,
) -> None:
    """Join births, marriages and deaths into lives and a family tree, without labels."""
    import pyarrow as pa

    from grouplink.api import reconstitute as api
    from grouplink.files.read import read_table
    from grouplink.files.write import check_output, make_folder

    pa.set_memory_pool(pa.system_memory_pool())  # so that text and numbers reuse what the other has freed
    registers = births, marriages, deaths
    config, encoding = config_and_encoding(config_file)
    tables = [path and read_table(path, encoding=encoding) for path in registers]
    make_folder(output)
    for name in (*api.FILES, "mentions.changes.csv"):
        check_output(output / name, *registers, config_file, decisions, previous, extensions=(name,))
    earlier = read_table(previous) if previous else None
    result = api.reconstitute(
        *tables,
        config=config,
        columns=column_roles(columns),
        within=within,
        decisions=read_table(decisions) if decisions else None,
        previous=earlier,
    )
    result.write(output, links=links)
    if earlier is not None:
        write_changes(earlier, result.mentions, output / "mentions.csv")
    logging.getLogger(__name__).info("Wrote %s. Open %s to see the families.", output, output / "review.html")
