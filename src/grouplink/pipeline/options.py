"""Snakemake's command line for a run."""

import io
import shlex
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.cli import parse_args, parse_config
from snakemake.exceptions import WorkflowError

from grouplink.compiled import THREADS
from grouplink.errors import InputError, unknown_name
from grouplink.pipeline import slurm
from grouplink.pipeline.plan import PROJECT

PROFILES = PROJECT / "workflow" / "profiles"
_ALWAYS = (
    *("--snakefile", str(PROJECT / "Snakefile"), "--workflow-profile", "none"),
    *("--force-use-threads", "--scheduler", "greedy"),
    # Snakemake's lock outlives a killed run; ours does not.
    *("--nolock", "--rerun-incomplete"),
)


@dataclass
class CommandLine:
    words: list[str]
    config: dict[str, Any]  # given with --config
    submits_to_slurm: bool


def command_line(cores: int | None, profile: str | None, options: Sequence[str]) -> CommandLine:
    """With no profile or options, a progress bar replaces Snakemake's messages, which still go to its log."""
    if cores is not None and cores < 1:
        raise InputError(f"--cores must be 1 or more, not {cores}")
    words = [*_ALWAYS, *map(slurm.as_text, options)]
    if cores or not profile:
        words = ["--cores", str(cores or THREADS.get()), *words]
    # In one process figures take turns, and one that waited would hold a core idle.
    words = ["--profile", _profile(profile), *words] if profile else ["--resources", "matplotlib=1", *words]
    given = _parse(words, profile)
    if given.configfile or given.directory:
        raise InputError("give the config and the folder as `grouplink run CONFIG --out DIR`")

    words += ["--logger", *{"grouplink", *given.logger}]
    if not (options or given.profile):
        words += ["--logger-grouplink-quiet"]
    if given.report:  # Without a run first, it would show the results of an earlier config.
        words += ["--report", str(given.report.absolute()), "--report-after-run"]
    if (
        given.executor == "cluster-generic"
        and Path(script := str(given.cluster_generic_status_cmd)).is_file()
    ):
        words += ["--cluster-generic-status-cmd", shlex.quote(script)]  # A shell will read it.
    if submits_to_slurm := given.executor == "slurm" and not given.dryrun:
        words += _for_slurm(given, insist=any(word.startswith("--slurm-status-command") for word in options))
    return CommandLine(words, given.config, submits_to_slurm)


def _profile(name: str) -> str:
    if name in _shipped():
        if sys.platform != "linux":
            raise InputError(f"the profile {name} is for a cluster's login node: run here without --profile")
        return str(PROFILES / name)
    return str(Path(name).absolute()) if Path(name).exists() else name  # Snakemake changes folder.


def _shipped() -> list[str]:
    return sorted(path.name for path in PROFILES.iterdir())


def _parse(words: list[str], profile: str | None) -> Any:
    """The options as Snakemake will see them, with those from profiles."""
    with redirect_stderr(io.StringIO()) as said:
        try:
            given = parse_args(words)[1]
            given.config = parse_config(given.config)
        except (ValueError, WorkflowError) as error:
            raise InputError(f"Snakemake cannot read its options: {' '.join(str(error).split())}") from error
        except SystemExit as stop:
            if not stop.code:
                raise
            if stop.code == 1 and profile:
                raise unknown_name("profile", profile, _shipped()) from None
            raise InputError(said.getvalue().rpartition("error: ")[2].strip()) from None
    return given


def _for_slurm(given: Any, *, insist: bool) -> list[str]:
    command = slurm.status_command(given.slurm_status_command, insist=insist)
    defaults = given.default_resources.args if given.default_resources else []
    by_rule = [(rule, item) for rule, items in (given.set_resources or {}).items() for item in items.args]
    slurm.check_names([*defaults, *(item for _, item in by_rule)])
    words = ["--slurm-status-command", command, "--logger-grouplink-slurm"]
    if given.cores and (most := slurm.most_cores(defaults)) and most < given.cores:
        words += ["--cores", str(most)]
    if defaults:  # again, for those from a profile
        words += ["--default-resources", *map(slurm.as_text, defaults)]
    if by_rule:
        words += ["--set-resources", *(slurm.as_text(f"{rule}:{item}") for rule, item in by_rule)]
    return words
