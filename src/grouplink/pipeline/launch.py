"""Running Snakemake on a plan, in this process."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import filelock
from snakemake.cli import main as snakemake

from grouplink.errors import InputError, Spelling
from grouplink.pipeline import slurm
from grouplink.pipeline.execute import FAILED, logger
from grouplink.pipeline.options import PROFILES, CommandLine
from grouplink.pipeline.plan import Plan
from grouplink.pipeline.snakefile import save_plan
from grouplink.pipeline.watch import FAILURES, Failures


def launch(plan: Plan, line: CommandLine) -> None:
    failures = Failures()

    def succeeds() -> bool:
        FAILURES.set(failures)
        try:
            snakemake([*line.words, "--directory", str(plan.work)])
        except SystemExit as stop:
            return not stop.code
        return True

    with _lock(plan), _logging(), ExitStack() as stack:
        folders = {(plan.out / name).parent for name in plan.results}
        left_by_a_kill = chain(plan.work.rglob(".partial-*"), *(path.glob(".partial-*") for path in folders))
        for partial in left_by_a_kill:
            partial.unlink()
        save_plan(plan)
        if line.submits_to_slurm:
            stack.enter_context(_first_on_path(PROFILES / "slurm" / "bin"))
        if not _outside_event_loop(succeeds):
            if line.submits_to_slurm:
                slurm.cancel_left_over(plan.work)
            raise InputError(_cause(failures, plan.work))


def _cause(failures: Failures, work: Path) -> str:
    for log in reversed([*chain.from_iterable(failures.logs.values())]):
        with suppress(OSError, IndexError):
            last = (work / log).read_text("utf-8").splitlines()[-1]
            if last.startswith(FAILED):
                return last.removeprefix(FAILED)
    if failures.scheduler_said:
        return f"a job failed, and the scheduler said: {failures.scheduler_said}"
    # Once jobs have started, Snakemake's last error says only that not all of them finished.
    if errors := failures.errors[: -1 if failures.after_start else None]:
        cause = " ".join(errors[0].partition('\n  File "')[0].split())
        if cause.startswith("Traceback"):
            cause = errors[0].strip().splitlines()[-1]
    else:
        cause = "a job failed" if failures.logs else "the run was stopped: run it again to resume"
    return f"{cause} (see {work / '.snakemake' / 'log'})"


def _outside_event_loop(function: Callable[[], bool]) -> bool:
    """Snakemake cannot start in a thread that already runs an event loop, as a notebook's does."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return ThreadPoolExecutor(1).submit(function).result()
    return function()


@contextmanager
def _lock(plan: Plan) -> Iterator[None]:
    if plan.out.is_file():
        raise InputError(f"{plan.out} is a file: name a folder for the results")
    plan.work.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(filelock.FileLock(plan.work / "lock", timeout=0, preserve_lock_file=True))
        except filelock.Timeout:
            raise InputError(
                f"another run is using {plan.out}: wait for it, or choose another --out"
            ) from None
        except OSError:
            pass  # Some clusters' disks have no locks.
        yield


class _Unbreakable:
    """Ctrl-C also ends a `| tee`. Snakemake would die on its next message, before it cancels its jobs."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        with suppress(BrokenPipeError):
            self.stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(BrokenPipeError):
            self.stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def _logging() -> Iterator[None]:
    with ExitStack() as undo:
        if sys.stderr and not sys.stderr.isatty():
            undo.enter_context(redirect_stderr(_Unbreakable(sys.stderr)))
        # On a full disk, every line that misses a log would print a traceback.
        undo.callback(setattr, logging, "raiseExceptions", logging.raiseExceptions)
        logging.raiseExceptions = False
        # Python shows warnings only while there is no handler, and each job adds one for its log.
        if not logger.hasHandlers():
            warnings = logging.StreamHandler()
            warnings.setLevel(logging.WARNING)
            warnings.setFormatter(Spelling("config"))
            logger.addHandler(warnings)
            undo.callback(logger.removeHandler, warnings)
        yield


@contextmanager
def _first_on_path(folder: Path) -> Iterator[None]:
    """Its scripts stand in for commands, and find the real ones on GROUPLINK_PATH."""
    before = os.environ["PATH"]
    os.environ.update(GROUPLINK_PATH=before, PATH=f"{folder}{os.pathsep}{before}")
    try:
        yield
    finally:
        os.environ["PATH"] = os.environ.pop("GROUPLINK_PATH")
