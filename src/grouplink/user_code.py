"""Importing a user's module as it is now, in a process that may hold an older one or a namesake.

Each version of a folder's code is imported as a package of its own, `grouplink.user_code.<version>_<folder>`.
No module that is already loaded changes, and another process can import a function by its name.
"""

import builtins
import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module, machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

__path__: list[str] = []  # This makes it a package, whose contents `_Finder` supplies.


def source_files(module: str, folder: Path | None) -> list[Path]:
    """A user's module, and those beside it that it could import. Empty for a library's.

    It follows every word that names a module, so that imports inside functions count too.
    """
    if not (root := _root(module, folder)):
        return []
    words, found = {*module.split("."), "__init__"}, set[Path]()

    def named(parent: Path) -> Iterator[Path]:
        for path in parent.iterdir():
            if path.name in words and path.is_dir() and not parent.resolve().is_relative_to(path.resolve()):
                yield from named(path)
            elif path.suffix == ".py" and path.stem in words and path.is_file():
                yield path

    while new := set(named(root)) - found:
        found |= new
        words.update(*(re.findall(r"\w+", path.read_text("utf-8", "replace")) for path in new))
    return sorted(found)


def import_current(module: str, folder: Path | None) -> ModuleType:
    """From `folder` if it is there, and afresh if any of its source files is new or has changed."""
    root = _root(module, folder)
    _ByPlainName.folder = root or folder
    if not root:
        return import_module(module)
    sources = [(str(file), file.read_bytes()) for file in source_files(module, folder)]
    version = hashlib.sha256(repr(sources).encode()).hexdigest()[:12]
    return import_module(f"{__name__}.{version}_{os.fsencode(root).hex()}.{module}")


def _root(module: str, folder: Path | None) -> Path | None:
    """The folder that holds a user's module."""
    others = [] if _is_library(module.partition(".")[0]) else sys.path
    for root in (Path(entry).absolute() for entry in ([str(folder), *others] if folder else others)):
        if any((root / (module.replace(".", "/") + end)).is_file() for end in (".py", "/__init__.py")):
            return root
    return None


@cache
def _is_library(name: str) -> bool:
    standard = sysconfig.get_path("stdlib")
    libraries = [
        path for path in map(str, sys.path) if path.startswith(standard) or path.endswith("-packages")
    ]
    reserved = name in sys.stdlib_module_names or name in ("__main__", "grouplink")
    return reserved or machinery.PathFinder.find_spec(name, libraries) is not None


def _package_and_folder(name: str) -> tuple[str, Path]:
    """Of a module that is named within this package."""
    own = name.removeprefix(f"{__name__}.").partition(".")[0]
    return f"{__name__}.{own}", Path(os.fsdecode(bytes.fromhex(own.partition("_")[2])))


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> machinery.ModuleSpec | None:
        if not name.startswith(f"{__name__}."):
            return None
        package, folder = _package_and_folder(name)
        if name == package:
            spec = machinery.ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [str(folder)]
            return spec
        # A new finder, since Python's own remember what a folder held.
        return machinery.FileFinder(next(iter(path)), (_Loader, [".py"])).find_spec(name)


class _ByPlainName:
    """The last resort, for a module that a saved object or a string names."""

    folder: Path | None = None  # the latest in use

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> machinery.ModuleSpec | None:
        if path is not None or not _ByPlainName.folder:
            return None
        return machinery.PathFinder.find_spec(name, [str(_ByPlainName.folder)])


class _Loader(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """From the source. Bytecode outlives an edit of the same length within one second."""
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        own_import = partial(_import, *_package_and_folder(module.__name__))
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": own_import}
        super().exec_module(module)


def _import(
    package: str, folder: Path, /, name: str, globals: Any = None, locals: Any = None,
    fromlist: Any = (), level: int = 0,
) -> ModuleType:  # fmt: skip
    """`import` in a user's module. Those beside it come from the same version, but never hide a library."""
    top = name.partition(".")[0]
    statement = fromlist != []  # Compiled code, such as pickle's, passes a list and wants the plain name.
    if level or not statement or _is_library(top) or not _holds(folder, top):
        return builtins.__import__(name, globals, locals, fromlist, level)
    module = builtins.__import__(f"{package}.{name}", fromlist=fromlist or ["__name__"])
    return module if fromlist else import_module(f"{package}.{top}")


def _holds(folder: Path, name: str) -> bool:
    return (folder / f"{name}.py").is_file() or any((folder / name).rglob("*.py"))


sys.meta_path[:] = [_Finder, *sys.meta_path, _ByPlainName]
