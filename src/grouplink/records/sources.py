"""Several files, each a named source, whose records are called `source:record_id`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from grouplink.errors import InputError
from grouplink.files.text import find_column, where
from grouplink.records import roles

SOURCE, JOINT = "source", ":"
_COMPRESSED = (".gz", ".bz2", ".zst")


def source_name(path: Path) -> str:
    """A file's name without its extension.

    >>> source_name(Path("censuses/1915.csv.gz"))
    '1915'
    """
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).stem


def named_paths(paths: Iterable[Path]) -> dict[str, Path]:
    """The files by their source names, if no file and no name stands twice."""
    named: dict[str, Path] = {}
    for path in paths:
        for other in named.values():
            if path.resolve() == other.resolve():
                raise InputError(f"{path} is given twice: to find its duplicates, give it once")
        if (name := source_name(path)) in named:
            raise InputError(
                f"{named[name]} and {path} have the same name, {name!r}, by which the result tells "
                "their records apart: rename one"
            )
        named[name] = path
    return named


def has_sources(frame: pd.DataFrame) -> bool:
    """Whether a result names its records by source and id. A user's own `source` column does not count."""
    source, ids = find_column(frame, SOURCE, "source_dataset"), find_column(frame, *roles.IDS)
    if not source or not ids:
        return False
    return [*frame.columns[:2]] == [source, ids] or not frame[ids].is_unique


def with_qualified_ids(frame: pd.DataFrame) -> pd.DataFrame:
    """A result or a truth with `source:record_id` as its ids, if it has sources; else the table itself."""
    return joined_ids(frame) if has_sources(frame) else frame


def joined_ids(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with its columns of sources and ids made into one, if it has them."""
    source, ids = find_column(frame, SOURCE, "source_dataset"), find_column(frame, *roles.IDS)
    if not source or not ids:
        return frame
    joined = frame.drop(columns=[source, ids])
    joined.insert(0, "record_id", frame[source] + JOINT + frame[ids])
    return joined


def qualify(names: pd.Series, ids: pd.Index, source: str | None = None) -> pd.Series:
    """The full ids of records as a person names them. A name that fits no record stays as it is.

    A bare id serves if only one file has it, or if `source` says which file is meant.

    >>> qualify(pd.Series(["a:1", "2", "1"]), pd.Index(["a:1", "a:2", "b:1"]), "b").tolist()
    ['a:1', 'a:2', 'b:1']
    """
    full = names.copy()
    if not (bare := ~names.isin(ids).to_numpy(bool)).any():
        return full
    sources = source_names(ids)
    fits = np.array([bare & (name + JOINT + names).isin(ids).to_numpy(bool) for name in sources])
    if source in sources:
        fits[np.array(sources) != source] &= ~fits[sources.index(source)]
    if len(rows := np.flatnonzero(fits.sum(0) > 1)):
        name = names.iloc[rows[0]]
        choices = " or ".join(own + JOINT + name for own in np.array(sources)[fits[:, rows[0]]])
        place = f"{where(names, rows)}: " if "source" in names.attrs else ""
        raise InputError(f"{place}more than one file has the id {name!r}: write {choices}")
    for name, rows in zip(sources, fits, strict=True):
        full = full.mask(rows, name + JOINT + names)
    return full


def qualify_pairs(left: pd.Series, right: pd.Series, ids: pd.Index) -> tuple[pd.Series, pd.Series]:
    """`qualify` for two columns. `ids` stand in the order of the files.

    A header such as `1915_id` says whose ids a column holds. Else two files' ids stand in the files' order.
    """
    sources = source_names(ids)
    named = [
        next((own for own in sources if side.name in (own, id_header(own))), None) for side in (left, right)
    ]
    first, second = sources if len(sources) == 2 and not any(named) else named
    return qualify(left, ids, first), qualify(right, ids, second)


def joined_pairs(frame: pd.DataFrame) -> pd.DataFrame:
    """A table of pairs with two columns of sources and two of ids, as two columns of full ids."""
    sources = [header for header in frame.columns if SOURCE in header.lower()]
    ids = [header for header in frame.columns if "id" in header.lower() and header not in sources]
    if len(sources) != 2 or len(ids) != 2:
        return frame
    full = {own: frame[source] + JOINT + frame[own] for source, own in zip(sources, ids, strict=True)}
    return frame.drop(columns=sources).assign(**full)


def source_names(ids: pd.Index) -> list[str]:
    """The sources of some full ids, in the order in which they first appear."""
    return ids.str.replace(f"(?s){JOINT}.*", "", regex=True).unique().tolist()


def id_header(source: str) -> str:
    return f"{source}_id"


def check_names(names: Sequence[object]) -> None:
    texts = [str(name) for name in names]
    for name in texts:
        if not name.strip() or name != name.strip() or JOINT in name or texts.count(name) > 1:
            raise InputError(
                f"{name!r} cannot name a source: give each file a name of its own, "
                f"with no {JOINT!r} and no space at either end"
            )
