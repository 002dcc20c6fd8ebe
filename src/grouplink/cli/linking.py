"""Options of `link` that the commands which explain, review and audit its result take too."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grouplink.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from grouplink.model.saved import Model

Compare = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Compare only these columns; repeat for each.")
]
Duplicates = Annotated[
    bool, typer.Option("--duplicates", help="Find duplicates, not families, despite parents' names.")
]
Within = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Link only records that agree in this column.")
]
Decisions = Annotated[Path | None, typer.Option(help="Rows of two ids and `same` or `different`.")]
HardRule = Annotated[bool, typer.Option("--hard-rule", help="Never break the temporal rule.")]
SavedModel = Annotated[Path | None, typer.Option(help="Use a saved model instead of learning one.")]
Previous = Annotated[
    Path | None, typer.Option(metavar="CLUSTERS", help="Start from this earlier result, and keep its ids.")
]
Clustering = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of CLUSTERS to use, such as 0.85.")
]
Linked = Annotated[list[Path], typer.Argument(help="The table that was linked, or several.")]
Clusters = Annotated[Path, typer.Argument(help="The output of `link`, or any record ids and clusters.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def read_model(path: Path | None) -> "Model | None":
    from grouplink.files.read import read_text
    from grouplink.model.saved import Model

    try:
        return Model.from_json(read_text(path)) if path else None
    except InputError as error:
        raise InputError(f"{path}: ", *error.args) from error


def changes_path(output: Path) -> Path:
    """Where the changes go, beside a result.

    >>> changes_path(Path("families.csv.gz")).name
    'families.changes.csv'
    """
    from grouplink.records.sources import source_name

    return output.with_name(f"{source_name(output)}.changes.csv")


def write_changes(previous: "pd.DataFrame", result: "pd.DataFrame", output: Path) -> None:
    from grouplink.api.changes import changes
    from grouplink.files.write import write_table

    write_table(changes(previous, result), changes_path(output))
    logging.getLogger(__name__).info("Wrote %s", changes_path(output))
