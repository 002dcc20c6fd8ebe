"""Compiled loops, and the threads that run them."""

import hashlib
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching, compiler, runtime, serialize

Item = TypeVar("Item")
Result = TypeVar("Result")

# A context variable, so that workflow jobs that share a process each keep to their own share.
THREADS: ContextVar[int] = ContextVar("threads", default=numba.config.NUMBA_NUM_THREADS)
PACKAGE = Path(__file__).parent


def kernel(function: Callable[..., Result], **options: bool) -> Callable[..., Result]:
    """Compile on first use, cache on disk, and release the GIL so that `in_threads` can spread the work."""
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    compiled._cache = _CodeCache(function)
    return compiled


def bare_kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """A kernel that makes no arrays, and so needs no reference counts: they dwarf a small function's work."""
    return kernel(function, _nrt=False)


def inline_kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """A bare kernel for an inner loop, where passing its arrays would cost more than running it."""
    return kernel(function, _nrt=False, forceinline=True)


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`map`, in order, on this job's threads."""
    with ThreadPoolExecutor(THREADS.get(), initializer=THREADS.set, initargs=(1,)) as pool:
        return list(pool.map(function, items))


class _CodeCache(caching.NullCache):
    """A file for each compiled function, named after all that it depends on and written in one step.

    numba's own cache numbers its files in an index, so jobs that start together on unlike nodes can load each
    other's code. It also overlooks changes in imported modules, and fails where no folder is writable.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = f"{function.__module__}.{function.__name__}"
        self.source = _fingerprint(Path(function.__code__.co_filename)), function.__code__.co_firstlineno

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        key = self.source, signature, codegen.magic_tuple(), numba.__version__, sys.version
        name = f"{self.name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.nbc"
        if chosen := numba.config.CACHE_DIR:
            return [Path(chosen, name)]
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        return [PACKAGE / "__pycache__" / name, Path(home, "grouplink", name)]

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Cached code needs only the runtime. Loading the compiler as well would double the start-up.
        runtime.rtsys.initialize(context)
        for path in self._paths(signature, context.codegen()):
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                return compiler.CompileResult._rebuild(context, *pickle.loads(path.read_bytes()))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses in this process
            return
        for path in self._paths(signature, result.codegen):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                partial = path.with_suffix(f".{uuid.uuid4().hex}")
                partial.write_bytes(serialize.dumps(result._reduce()))
                partial.replace(path)
                return


@cache
def _fingerprint(module: Path) -> str:
    """Of a module's source, and of the sources in this package that it imports."""
    source = module.read_text("utf-8")
    names = re.findall(r"^from grouplink\.(\S+) import", source, re.MULTILINE)
    imported = (PACKAGE.joinpath(*name.split(".")).with_suffix(".py") for name in names)
    parts = [source, *(_fingerprint(path) for path in imported if path.exists())]
    return hashlib.sha256("".join(parts).encode()).hexdigest()
