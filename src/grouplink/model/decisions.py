"""A person's corrections: pairs of records that are, or are not, in one cluster."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from grouplink.errors import InputError, unknown_name
from grouplink.files.text import find_column, source_of, where
from grouplink.partitions import connected
from grouplink.records.memberships import id_pairs

_VERDICTS = ("same", "different")


def read_decisions(
    table: pd.DataFrame, ids: pd.Index, naming: Callable[[pd.DataFrame], pd.DataFrame] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of positions that are the same and that are different, from rows of two ids and a word."""
    if len(table.columns) < 3:
        raise InputError(f"{source_of(table)} needs three columns: two ids, and `same` or `different`")
    if any(header.lower() in _VERDICTS for header in table.columns):  # The first row is no header.
        first = pd.DataFrame([table.columns], [table.index[0] - 1 if len(table) else 1], table.columns)
        table, attrs = pd.concat([first, table]), table.attrs
        table.attrs = attrs
    words = {header: table[header].str.lower() for header in table.columns}
    header = find_column(table, "decision", "verdict") or max(
        [*table.columns[2:], *table.columns[:2]], key=lambda name: words[name].isin(_VERDICTS).sum()
    )
    if len(odd := np.flatnonzero(~words[header].isin(_VERDICTS))):
        raise InputError(
            f"{where(table, odd)}: {unknown_name('decision', table[header].iloc[odd[0]], _VERDICTS)}"
        )
    listed = table.drop(columns=header)
    named = np.column_stack(id_pairs(naming(listed) if naming else listed))
    pairs = ids.get_indexer(named.ravel()).reshape(-1, 2)
    if len(lost := np.flatnonzero((pairs < 0).any(1))):
        raise InputError(f"{where(table, lost)}: no record has the id {named[pairs < 0][0]!r}")
    same = words[header].eq("same").to_numpy(bool)
    tied = connected(len(ids), *pairs[same].T)[pairs]
    if len(clash := np.flatnonzero(~same & (tied[:, 0] == tied[:, 1]))):
        a, b = named[clash[0]]
        raise InputError(
            f"{where(table, clash)}: {a!r} and {b!r} are different, but other decisions make them the same"
        )
    return pairs[same], pairs[~same]
