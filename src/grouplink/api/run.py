"""Run an experiment."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from grouplink.errors import InputError, message
from grouplink.pipeline.launch import launch
from grouplink.pipeline.options import command_line
from grouplink.pipeline.plan import make_plan


class Results(NamedTuple):
    folder: Path
    summary: str  # Table 6 and each method at its best, as text

    def table(self, name: str) -> pd.DataFrame:
        """One of the folder's tables, such as "auc" or "metrics"."""
        return pd.read_csv(self.folder / f"{name}.csv", keep_default_na=False, na_values=[""])


def run(
    config: str | Path = "paper",
    *,
    out: str | Path | None = None,
    cores: int | None = None,
    profile: str | None = None,
    options: Sequence[str] = (),
) -> Results | None:
    """Bring an experiment's results up to date. Returns None if `options` asked for less, such as a dry run.

    Args:
        config: A file, or the name of a shipped one: "paper", "robustness", "skye" or "authors".
        out: The folder for the results; by default `results/<name>`.
        cores: How many to use; with a profile, the most for one job.
        profile: "slurm", "generic", or a Snakemake profile of your own.
        options: Further arguments for Snakemake.
    """
    line = command_line(cores, profile, options)
    try:
        plan = make_plan(config, line.config | ({"out": Path(out).absolute()} if out else {}))
    except InputError as error:
        raise InputError(message(error, "config")) from error
    published = plan.work / "logs" / "publish.log"
    before = published.exists() and published.stat().st_mtime_ns
    launch(plan, line)
    if not published.exists() or published.stat().st_mtime_ns == before:
        return None
    return Results(plan.out, (plan.out / "summary.txt").read_text("utf-8"))
