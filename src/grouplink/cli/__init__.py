"""The command line. Each command imports its libraries when it runs, which keeps --help quick."""

import gc
import io
import logging
import sys

import typer

from grouplink.cli import (
    audit,
    authors,
    cluster,
    evaluate,
    explain,
    generate,
    init,
    link,
    reconstitute,
    review,
    run,
)
from grouplink.errors import InputError, Spelling, message

app = typer.Typer(
    help="Link records into groups, and evaluate any linkage record by record.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    run.run,
    link.link,
    reconstitute.reconstitute,
    cluster.cluster,
    evaluate.evaluate,
    authors.authors,
    review.review,
    explain.explain,
    audit.audit,
    init.init,
    generate.generate,
):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # Windows redirects in a code page that lacks most letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("grouplink")
    logger.handlers = [logging.StreamHandler()]
    logger.handlers[0].setFormatter(Spelling("command"))
    logger.setLevel(logging.INFO)
    # Most objects here are libraries' modules. Searching them for cycles took a fifth of a short command.
    gc.set_threshold(200_000)
    try:
        app(prog_name="grouplink")
    except (InputError, OSError) as error:
        print(f"Error: {message(error, 'command')}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()
