import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grouplink.errors import Spelling


def run(
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="[CONFIG] [-- SNAKEMAKE OPTIONS]",
            help="A config file, or a shipped one: paper (the default), robustness, skye or authors.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", help="The results' folder.  [default: results/NAME]")
    ] = None,
    cores: Annotated[
        int | None, Option(help="How many to use; with a profile, the most for one job.")
    ] = None,
    profile: Annotated[
        str | None, Option(help="slurm, generic (PBS, SGE, LSF), or a Snakemake profile.")
    ] = None,
) -> None:
    """Run an experiment: link, evaluate, draw and tabulate."""
    from grouplink.api.run import run

    for handler in logging.getLogger("grouplink").handlers:
        handler.setFormatter(Spelling("config"))
    options = list(words or [])
    config = options.pop(0) if options and not options[0].startswith("-") else "paper"
    if not (profile or options or os.environ.get("SNAKEMAKE_PROFILE")):  # or there may be jobs to cancel
        signal.signal(signal.SIGINT, _stop_at_once)
    if results := run(config, out=out, cores=cores, profile=profile, options=options):
        print(f"{results.summary.rstrip()}\n\nResults are in {results.folder}")


def _stop_at_once(*_: object) -> None:
    """Jobs cannot be interrupted in compiled code, and a killed run loses nothing."""
    show_cursor = "\033[?25h" * sys.stderr.isatty()
    os.write(2, f"{show_cursor}\nStopped. The same command resumes the run.\n".encode())
    os._exit(130)
