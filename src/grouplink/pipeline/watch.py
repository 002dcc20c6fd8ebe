"""A logger plugin for Snakemake: it shows progress, says what a silent run waits for, and notes failures."""

import logging
import os
import re
import signal
import sys
import threading
from collections import Counter
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

from grouplink.pipeline import slurm

SCHEDULER_LOG = "logs/scheduler.log"  # where the profiles' scripts leave a scheduler's complaints
TICK = 20  # seconds
REPEAT_TICKS = 15
LOST_TICKS = 12  # The Slurm plugin asks as seldom as every 180 s.
LOST = (
    "Slurm has none of the jobs that the run waits for: it has forgotten them, or they were never "
    "submitted. Check slurm_account and slurm_extra, and run again to resume"
)


@dataclass
class Failures:
    logs: dict[int, list[str]] = field(default_factory=dict)  # of each job whose last attempt failed
    errors: list[str] = field(default_factory=list)
    after_start: bool = False
    scheduler_said: str = ""


# Snakemake makes the handler, so this is how its caller hears from it.
FAILURES: ContextVar[Failures] = ContextVar("failures")


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    quiet: bool = field(default=False, metadata={"help": "Show progress in place of Snakemake's messages."})
    slurm: bool = field(default=False, metadata={"help": "Ask Slurm about the jobs that keep a run waiting."})


class LogHandler(LogHandlerBase):
    settings: LogHandlerSettings
    writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True

    @property
    def writes_to_stream(self) -> bool:
        return self.settings.quiet

    def __post_init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        self.setLevel(logging.INFO)
        self.failures = FAILURES.get(Failures())
        self.launch_folder = self.work = Path.cwd()
        self.running: dict[int, Any] = {}
        self.silent_ticks, self.empty_ticks, self.last_said = 0, 0, ""
        self.bar = Progress(
            "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(),
            console=Console(stderr=True), transient=True,
            disable=not (self.settings.quiet and sys.stderr.isatty()),
        )  # fmt: skip
        self.task = self.bar.add_task("Planning", total=None)
        self.bar.start()
        self.finished = threading.Event()
        if self.bar.disable:
            threading.Thread(target=self._keep_time, daemon=True).start()

    def close(self) -> None:
        self.finished.set()
        if not self.bar.disable:
            self.bar.stop()
        super().close()

    def emit(self, record: Any) -> None:
        self.silent_ticks = self.empty_ticks = 0
        match getattr(record, "event", None):
            case LogEvent.PROGRESS:
                self.bar.update(self.task, completed=record.done, total=record.total)
                if self.settings.quiet and self.bar.disable and 10 * record.done % record.total < 10:
                    print(f"{record.done} of {record.total} jobs done", file=sys.stderr)
            case LogEvent.JOB_INFO:
                self.running[record.jobid], self.work = record, Path.cwd()
                self.failures.after_start = True
                if self.failures.logs.pop(record.jobid, None):  # It has another attempt.
                    self.failures.scheduler_said = ""
                self.bar.update(self.task, description=f"{record.rule_name:<18}")
            case LogEvent.JOB_FINISHED:
                self.running.pop(record.job_id, None)
            case LogEvent.JOB_ERROR:
                self.running.pop(record.jobid, None)
                self.failures.logs[record.jobid] = record.log
                self._pass_on_complaints()
            case LogEvent.ERROR:
                self.failures.errors.append(record.getMessage())

    def _pass_on_complaints(self) -> None:
        with suppress(OSError):
            lines = (self.work / SCHEDULER_LOG).read_text("utf-8", "replace").splitlines()
            (self.work / SCHEDULER_LOG).unlink()
            if said := " ".join(" ".join(dict.fromkeys(lines)).split()):
                self.failures.scheduler_said = said
                print(f"The scheduler said: {said}", file=sys.stderr)

    def _keep_time(self) -> None:
        while not self.finished.wait(TICK):
            self.tick()

    def tick(self) -> None:
        """After a whole tick of silence, say what the run waits for. Stop it if that can never come."""
        self.silent_ticks += 1
        if self.silent_ticks == 1:
            self.last_said = ""
            return
        jobs = list(self.running.values())
        rules = Counter(job.rule_name for job in jobs)
        names = [rule if count == 1 else f"{rule} ({count} jobs)" for rule, count in rules.items()]
        news = f"Still waiting for {', '.join(names) or 'Snakemake'}."
        if self.settings.slurm and (remote := [job.resources for job in jobs if not job.local]):
            queue = slurm.queued({self.launch_folder, self.work}, remote)
            self.empty_ticks = self.empty_ticks + 1 if queue == [] else 0
            news += f" Slurm {'does not answer' if queue is None else 'lists ' + _listed(queue)}."
            if re.search(r"Partition(Config|\w+Limit)|Max\w+PerJob", news):
                news += " That is more than Slurm allows one job: lower --cores, or name another partition."
        if news != self.last_said or self.silent_ticks % REPEAT_TICKS == 0:
            self.last_said = news
            print(news, file=sys.stderr)
        if self.empty_ticks == LOST_TICKS:
            print(f"{LOST}.", file=sys.stderr)
            self.failures.errors.append(LOST)
            os.kill(os.getpid(), signal.SIGINT)


def _listed(queue: list[str]) -> str:
    more = f" and {len(queue) - 5} more" if len(queue) > 5 else ""
    return ", ".join(queue[:5]) + more or "no job of this run"
