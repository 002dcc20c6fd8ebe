"""The checksums of a run's input files and of the user's own code, and holding its jobs to them."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grouplink.errors import InputError
from grouplink.plugins import import_callable
from grouplink.user_code import import_current, source_files

Checksums = Mapping[str, str]  # SHA-256 by path


def checksums(paths: Iterable[Path | None]) -> dict[str, str]:
    """Rules depend on these, since a replaced file can have an older date."""
    found = {}
    for path in filter(None, paths):
        if not path.is_file():
            raise InputError(f"there is no file {path}: paths are relative to the config file")
        with path.open("rb") as file:
            found[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


@contextmanager
def unchanged(expected: Checksums) -> Iterator[None]:
    """Fail unless the files have these checksums all through the block.

    A job can start hours after the plan was made. Its output would then be kept under the wrong checksum.
    """
    paths = [Path(name) for name in expected if name]
    stamps = list(map(_stamp, paths))
    for path, stamp in zip(paths, stamps, strict=True):
        if not stamp or checksums([path])[str(path)] != expected[str(path)]:
            raise _changed(path)
    yield
    for path, stamp in zip(paths, stamps, strict=True):
        if _stamp(path) != stamp:
            raise _changed(path)


def _stamp(path: Path) -> tuple[int, ...]:
    """Unlike a file's date, its time of change cannot be put back."""
    return (path.stat().st_ino, path.stat().st_size, path.stat().st_ctime_ns) if path.is_file() else ()


def _changed(path: Path) -> InputError:
    return InputError(f"{path} changed after the run started: run again")


def own_code(name: str, folder: Path | None) -> dict[str, str]:
    """The checksums of the files behind `module:function`."""
    import_callable(name, folder)
    module = name.partition(":")[0]
    files = source_files(module, folder) or [
        Path(getattr(import_current(module, folder), "__file__", None) or "")
    ]
    return checksums(file for file in files if file.is_file()) or _always_new()


def registered_code(table: Mapping[str, Callable[..., Any]]) -> dict[str, str]:
    """Nothing for one of our tables as we ship it. What a program has put there can change unseen."""
    modules = (getattr(function, "__module__", None) or "" for function in table.values())
    ours = all(
        name.startswith("grouplink.") and not name.startswith("grouplink.user_code") for name in modules
    )
    return {} if ours else _always_new()


def _always_new() -> dict[str, str]:
    """For code that has no file, as in a notebook."""
    return {"": str(time.time_ns())}
