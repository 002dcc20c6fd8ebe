import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def generate(
    kind: Annotated[
        Literal["births", "authors", "population", "censuses"],
        Argument(
            help="A register of births, a bibliography, births with marriages and deaths, or 3 censuses."
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="The table to write; for several, a folder.")
    ],
    rows: Annotated[int, Option(metavar="N", help="How many rows in all.")] = 17_613,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same data.")] = 0,
    publications: Annotated[
        Path | None, Option(metavar="FILE", help="Write titles, venues and years here, not in OUT.")
    ] = None,
    style: Annotated[
        Literal["civil", "church"] | None,
        Option(help="Of a population: rich certificates, or sparse books. [default: civil]"),
    ] = None,
    noise: Annotated[float, Option(metavar="X", help="Of births: this many times the usual errors.")] = 1,
) -> None:
    """Make up data with a known truth, to try the methods on."""
    import grouplink
    from grouplink.errors import InputError
    from grouplink.files.write import check_output, make_folder, write_table

    if style and kind != "population":
        raise InputError("--style goes with `population`")
    if noise != 1 and kind != "births":
        raise InputError("--noise goes with `births`")
    if kind == "population" and not publications:
        make_folder(output)
        for name, register in grouplink.generate_population(rows, seed, style or "civil").items():
            write_table(register, output / f"{name}.csv")
        logging.getLogger(__name__).info(
            f"Wrote {rows:,} generated rows to {output}. The truth is each role's _id."
        )
        return
    if kind == "censuses" and not publications:
        censuses = grouplink.generate_censuses(-(-rows // 3), seed)
        make_folder(output)
        for year, census in censuses.items():
            write_table(census, output / f"{year}.csv")
        logging.getLogger(__name__).info(
            f"Wrote three generated censuses to {output}. The truth is person_id."
        )
        return
    for path in filter(None, [output, publications]):
        check_output(path)
    if publications and (kind != "authors" or publications.resolve() == output.resolve()):
        raise InputError("--publications goes with `authors`, and needs a file of its own")
    if kind == "births":
        table = grouplink.generate_births(rows, seed, noise)
    else:
        table, details = grouplink.generate_authors(rows, seed)
        if publications:
            write_table(details, publications)
        else:
            table = table.merge(details, how="left")
    write_table(table, output)
    truth = "family_id" if kind == "births" else "person_id"
    logging.getLogger(__name__).info(f"Wrote {rows:,} generated rows to {output}. The truth is {truth}.")
