"""Questions for Slurm, which keep Snakemake's Slurm plugin from the states in which it waits for ever."""

import getpass
import re
import subprocess
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from grouplink.errors import InputError, unknown_name

_CLUSTER = ("cluster", "clusters", "slurm_cluster")
_NAMES = "|".join(("slurm_account", "slurm_partition", "qos", "constraint", "reservation", *_CLUSTER))


def _answer(*command: str) -> str | None:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def as_text(resource: str) -> str:
    """Quote a name. Snakemake reads a resource as Python, and adds up the numbers of a group of jobs.

    >>> print(*map(as_text, ["slurm_account=12345", "block:slurm_partition=all", "mem_mb=900"]))
    slurm_account='12345' block:slurm_partition='all' mem_mb=900
    """
    return re.sub(rf"\b({_NAMES})=([\w.,@-]+)$", r"\1='\2'", resource)


def status_command(wanted: str | None, *, insist: bool) -> str:
    """The wanted command if it will see every job end, or else the other one."""
    if not (age := re.search(r"MinJobAge\s*=\s*(\d+)", _answer("scontrol", "show", "config") or "")):
        raise InputError("Slurm does not answer here: run on a login node, or without --profile")
    # The plugin asks as seldom as every 180 s. A MinJobAge of 0 means for ever.
    remembers = not 0 < int(age[1]) < 200
    if wanted == "squeue" and (remembers or insist):
        return "squeue"
    if _answer("sacct", "--jobs", "1") is not None:
        return "sacct"
    if insist:
        raise InputError("this Slurm has no accounting, so sacct sees no job: use squeue")
    if remembers:
        return "squeue"
    raise InputError(
        f"this Slurm has no accounting and a MinJobAge of {age[1]} s, so jobs could end unnoticed: "
        "use --profile generic"
    )


def _names(resources: Iterable[str]) -> set[tuple[str, str]]:
    found = (re.fullmatch(r"(\w+)=['\"]([^'\"]*)['\"]", as_text(resource)) for resource in resources)
    return {(match[1], name) for match in found if match for name in match[2].replace(",", " ").split()}


def most_cores(resources: Iterable[str]) -> int | None:
    """Of a node in the partitions named, or else in the default one. A larger job would never start."""
    names = _names(resources)
    if any(key in _CLUSTER for key, _ in names):
        return None
    named = {name for key, name in names if key == "slurm_partition"}
    listing = _answer("sinfo", "--all", "--exact", "--noheader", "--format=%P %c") or ""
    nodes = re.findall(r"(?m)^(\S+?)(\*?) (\d+)", listing)
    return max((int(n) for name, default, n in nodes if (name in named if named else default)), default=None)


def check_names(resources: Iterable[str]) -> None:
    """Refuse an account or a partition that Slurm does not have."""
    names = _names(resources)
    if accounts := {name for key, name in names if key == "slurm_account"}:
        known = _answer("sacctmgr", "-nsP", "list", "user", getpass.getuser(), "format=account")
        known = known or _answer("sshare", "-nPU", "--format=account")
        if known is None:
            raise InputError(f"this Slurm lists no accounts: leave out slurm_account={min(accounts)}")
        _check("Slurm account", {account.lower() for account in accounts}, known.lower())
    partitions = {name for key, name in names if key == "slurm_partition"}
    if partitions and not any(key in _CLUSTER for key, _ in names):
        _check("Slurm partition", partitions, _answer("sinfo", "--all", "--noheader", "--format=%R") or "")


def _check(kind: str, names: set[str], listing: str) -> None:
    if (known := set(listing.split())) and names - known:
        raise unknown_name(kind, min(names - known), sorted(known))


def queued(folders: Collection[Path], resources: Iterable[Mapping[str, Any]]) -> list[str] | None:
    """The user's jobs that wait or run in these folders, each with its state. None without an answer."""
    clusters = {str(name) for job in resources for key in _CLUSTER if (name := job.get(key))}
    listing = _answer(
        *("squeue", "--all", "--noheader", "--user", getpass.getuser(), "--format=%i %T (%r)|%Z"),
        *(["--clusters", ",".join(clusters)] if clusters else []),
    )
    if listing is None:
        return None
    rows = (line.partition("|") for line in listing.splitlines())
    return [f"job {job.removesuffix(' (None)')}" for job, _, folder in rows if Path(folder) in folders]


def cancel_left_over(folder: Path) -> None:
    """The plugin does not cancel a job that it is just submitting or asking about."""
    listing = _answer("squeue", "--all", "--noheader", "--user", getpass.getuser(), "--format=%i|%k|%Z")
    if jobs := re.findall(rf"(?m)^(\d+)\|rule_.*\|{re.escape(str(folder))}$", listing or ""):
        _answer("scancel", *jobs)
