"""An experiment's plan: all that its rules need to know, settled and checked before any work starts."""

import filecmp
import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from grouplink.compiled import PACKAGE
from grouplink.config.load import load_config
from grouplink.errors import InputError

# A wheel holds the workflow inside the package; a checkout has it at the top.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]


def _code_version() -> str:
    sources = sorted(path for kind in ("py", "html", "css", "toml") for path in PACKAGE.rglob(f"*.{kind}"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


@dataclass(kw_only=True)
class Plan:
    config: Any  # with every default filled in
    size: int  # records
    note: str  # for every figure and table, such as that the data is generated
    inputs: dict[str, str]  # checksums
    results: list[str]  # files in the work folder, to be published under the same names
    version: str = field(default_factory=_code_version)  # Snakemake does not see changes in the package

    def __post_init__(self) -> None:
        self.out = (self.config.out or Path("results", self.config.name)).resolve()
        self.work = self.out / "work"
        self.results = ["provenance.json", *self.results]
        written = {self.out / name for name in self.results}
        for path in (Path(name).resolve() for name in self.inputs):
            if path in written or path.is_relative_to(self.work):
                raise InputError(
                    f"{path} is an input, but the results could replace it: choose another `out`"
                )
        self.check_ownership()

    def resolved(self) -> dict[str, Any]:
        """The config as the provenance records it."""
        return self.config.model_dump(mode="json")

    def published(self) -> list[str]:
        """The results of the run before."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            if "provenance.json" in (
                names := json.loads((self.out / "provenance.json").read_bytes())["results"]
            ):
                return names
        return []

    def check_ownership(self) -> None:
        """Refuse to replace a file that no run wrote."""
        earlier = self.published()
        foreign = [
            self.out / name
            for name in self.results
            if name not in earlier and (self.out / name).exists()
            if not (
                (self.work / name).exists() and filecmp.cmp(self.work / name, self.out / name, shallow=False)
            )
        ]
        inside = {path.name for path in self.work.glob("*")}
        if self.work.is_file() or (inside and not inside & {"lock", ".snakemake"}):
            foreign.append(self.work)
        if foreign:
            raise InputError(
                f"the run would overwrite {', '.join(map(str, foreign[:3]))}, which no earlier run wrote: "
                "move your files, or choose another `out`"
            )

    @property
    def threads(self) -> int:
        """Small jobs do best side by side, on one thread each."""
        return min(1 + self.size // 25_000, 16)

    def needs(self, kb: float = 0, ms: float = 0, inputs: float = 0) -> dict[str, Callable[..., int]]:
        """A rule's resources, doubled on each retry.

        It needs `kb` of memory and `ms` of time for each record, or more if its input files exist by then and
        `inputs` times their size is more than that memory.
        """

        def megabytes(files: Iterable[str]) -> float:
            stored = sum(path.stat().st_size for path in map(Path, files) if path.exists())
            return max(kb * self.size / 1e3, inputs * stored / 1e6)

        def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
            return int(750 + megabytes(input)) << attempt - 1

        def runtime(wildcards: Any, input: Any, attempt: int) -> int:
            return int(5 + ms * self.size / 60_000 + megabytes(input) / 200) << attempt - 1

        return {"mem_mb": mem_mb, "runtime": runtime}


def make_plan(config: str | Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    """From a config file, or the name of a shipped one."""
    path, shipped = Path(config), {path.stem: path for path in (PROJECT / "config").glob("*.yaml")}
    if not path.is_file():
        if str(config) not in shipped:
            raise InputError(f"there is no config file {path}: name one, or {' or '.join(sorted(shipped))}")
        path = shipped[str(config)]
    checked = load_config(path, overrides)
    return import_module(f"grouplink.pipeline.{checked.experiment}").make_plan(checked)
