"""A user's own blocker: a function from the records to a key for each."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grouplink.blocking.blocks import Blocks, blocks_by_key
from grouplink.errors import InputError
from grouplink.plugins import import_callable, name_and_options, users_fault
from grouplink.records.types import Records


def values_of(records: Records, columns: Sequence[str]) -> pd.DataFrame:
    """The normalised text by position, with None where it is missing."""
    chosen = {name: records.columns[name] for name in columns}
    return pd.DataFrame(
        {name: np.array([*column.values, None], object)[column.codes] for name, column in chosen.items()},
        index=pd.RangeIndex(len(records)),
    )


def own_keys(
    records: Records, areas: np.ndarray, one: Mapping[str, Any], folder: Path | None
) -> Iterator[Blocks]:
    """Records to which the pass's function gives equal keys. A missing or empty key joins no block."""
    name, options = name_and_options(one)
    function, columns = import_callable(name, folder), options.pop("columns", None)
    ids = pd.Index(records.ids, object, name="record_id")
    frame = values_of(records, columns or list(records.columns)).set_axis(ids)
    with users_fault("blocker", f" (its columns are {', '.join(frame)})"):
        keys = function(frame, **options)
    if isinstance(keys, list | np.ndarray) and len(keys) == len(ids):
        keys = pd.Series(list(keys), ids)
    if not isinstance(keys, pd.Series) or not keys.index.is_unique or not keys.index.isin(ids).all():
        raise InputError(f"the blocker {name} must return one key a record, as a Series with the same index")
    keys = keys.astype(object).reindex(ids)
    try:
        codes = keys.mask(keys.isin([""])).factorize()[0]
    except TypeError as error:
        raise InputError(
            f"the blocker {name} must give text, a number or a tuple as a key: {error}"
        ) from error
    yield blocks_by_key(f"the key {name}", areas, [codes])
