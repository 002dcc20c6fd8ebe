"""Running and tabulating. It imports no library, because a child's peak memory starts from its parent's."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from math import isnan, nan
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
MOST_RUNS, ENOUGH_SECONDS, LONGEST_COMPILE = 3, 2, 60


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # of the largest process


class Row(NamedTuple):
    work: str
    size: int
    ours: Cost
    peer_name: str
    peer: Cost | None


@dataclass
class Bench:
    folder: Path
    sizes: list[int]
    country: int
    seed: int
    peers: str
    rows: list[Row] = field(default_factory=list)
    targets: list[list[str]] = field(default_factory=list)
    warmed: set[str] = field(default_factory=set)

    def input(self, kind: str, size: int) -> str:
        """A file from inputs.py, made once."""
        path = self.folder / f"{kind}-{size}.csv"
        if not path.exists():
            self.once([sys.executable, HERE / "inputs.py", kind, size, self.seed, path])
        return path.name

    def once(self, line: list, **environment: str) -> Cost:
        """Run a process, with no results left from the last. calls.py prints its own time."""
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            child = subprocess.Popen(
                list(map(str, line)), cwd=self.folder, stdout=log, stderr=log, env=os.environ | environment
            )
            _, child.returncode, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            log.seek(0)
            output = log.read()
        if child.returncode:
            print(*line, "failed:", output[-2000:], file=sys.stderr)
            return Cost(nan, nan)
        _, timed, own = output.rpartition("call seconds:")
        gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
        return Cost(float(own.split()[0]) if timed else seconds, gigabytes)

    def best(self, work: str, line: list) -> Cost:
        """The quickest of a few runs. A kind of work's first may have been compiling, so it gets a second."""
        start, costs = time.perf_counter(), [self.once(line)]
        if work not in self.warmed and time.perf_counter() - start < LONGEST_COMPILE:
            costs.append(self.once(line))
        self.warmed.add(work)
        while len(costs) < MOST_RUNS and time.perf_counter() - start < ENOUGH_SECONDS:
            costs.append(self.once(line))
        return min(costs)

    def time(self, work: str, size: int, line: list, peer_name: str = "", peer: list | None = None) -> Row:
        row = Row(work, size, self.best(work, line), peer_name, self.best(peer_name, peer) if peer else None)
        print(" | ".join(self._cells(row)), file=sys.stderr, flush=True)
        self.rows.append(row)
        return row

    def target(
        self, what: str, value: float, *, at_least: float = 0, at_most: float = 0, unit: str = "×"
    ) -> None:
        met = value >= at_least if at_least else value <= at_most
        bound = f"{'at least' if at_least else 'at most'} {at_least or at_most:g}{unit}"
        self.targets.append([what, bound, _number(value, unit), "met" if met else "**missed**"])

    def speed_up(self, row: Row, at_least: float) -> None:
        what = f"{row.work} at {row.size:,}: speed against {row.peer_name}"
        self.target(what, row.peer.seconds / row.ours.seconds, at_least=at_least)

    def markdown(self) -> str:
        works = list(dict.fromkeys(row.work for row in self.rows))
        header = ["Work", "Records", "Time", "Growth", "Memory", "Peer", "Its time", "Its memory", "Speed-up"]
        rows = [self._cells(row) for row in sorted(self.rows, key=lambda row: works.index(row.work))]
        return _table(header, rows)

    def verdicts(self) -> str:
        return _table(["Target", "Bound", "Measured", "Result"], self.targets)

    def _cells(self, row: Row) -> list[str]:
        growth = ""
        if smaller := [other for other in self.rows if other.work == row.work and other.size < row.size]:
            growth = _number(row.ours.seconds / smaller[-1].ours.seconds * smaller[-1].size / row.size, "×")
        seconds, gigabytes = _costs(row.ours)
        speed_up = _number(row.peer.seconds / row.ours.seconds, "×") if row.peer else ""
        peer = [row.peer_name, *_costs(row.peer), speed_up] if row.peer else [""] * 4
        return [row.work, f"{row.size:,}" if row.size else "", seconds, growth, gigabytes, *peer]


def _number(value: float, unit: str) -> str:
    return "failed" if isnan(value) else f"{float(f'{value:.3g}'):,g}{unit}"


def _costs(cost: Cost) -> list[str]:
    return [_number(cost.seconds, " s"), _number(round(cost.gigabytes, 2), " GB")]


def _table(header: list[str], rows: list[list[str]]) -> str:
    """Markdown, without the columns that are empty."""
    columns = [[name, "---", *cells] for name, *cells in zip(header, *rows, strict=True) if any(cells)]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))
