from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grouplink.cli.options import Columns, ConfigFile, column_roles, config_and_encoding, read_records


def cluster(
    edges: Annotated[Path, Argument(help="A table of two ids and a similarity from 0 to 1.")],
    output: Annotated[Path, Option("--output", "-o", help="Where to write record_id and cluster_id.")],
    method: Annotated[str, Option(help="components, star, robust, hierarchical, or your module:function.")],
    threshold: Annotated[float, Option(help="The least similarity of an edge that is kept.")],
    records: Annotated[
        Path | None, Option(help="Adds the records that have no edge, and dates for the temporal rule.")
    ] = None,
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="An option of the method; may be repeated.")
    ] = None,
    config_file: ConfigFile = None,
    columns: Columns = None,
) -> None:
    """Cluster a list of edges."""
    from grouplink.api.cluster import cluster
    from grouplink.clustering.methods import find_method
    from grouplink.files.read import read_table
    from grouplink.files.write import check_output, write_table

    check_output(output, edges, records, config_file)
    find_method(method, Path.cwd())
    options = {}
    if option:
        from grouplink.config.load import read_option

        options = dict(map(read_option, option))
    config, encoding = config_and_encoding(config_file)
    roles = column_roles(columns)
    table = read_records(records, config) if records else None
    pairs = read_table(edges, encoding=encoding)
    write_table(
        cluster(pairs, method, threshold, records=table, config=config, columns=roles, options=options),
        output,
    )
