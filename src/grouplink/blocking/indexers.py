"""recordlinkage's indexers as blockers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from grouplink.blocking.blocks import Blocks
from grouplink.blocking.own import values_of
from grouplink.errors import InputError
from grouplink.partitions import pack, pack_unordered
from grouplink.plugins import import_callable
from grouplink.records.types import Records

MAX_INDEXED_PAIRS = 30_000_000  # recordlinkage needs about 100 bytes for each


def recordlinkage(
    records: Records,
    areas: np.ndarray,
    *,
    indexer: str,
    columns: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
) -> Iterator[Blocks]:
    """The pairs of `indexer(columns, **options)`: a class of `recordlinkage.index`, or `module:Class`."""
    build = import_callable(indexer if ":" in indexer else f"recordlinkage.index:{indexer}")
    arguments = [columns[0] if len(columns) == 1 else list(columns)] if columns else []
    seeded = {"random_state": 0} if indexer == "Random" else {}
    frame = values_of(records, columns)

    def pairs_of(chosen: np.ndarray) -> np.ndarray:
        found = [np.empty(0, np.int64)]
        for _, area in frame.iloc[chosen].groupby(areas[chosen]):
            if len(area) < 2:
                continue
            try:
                index = build(*arguments, **{**seeded, **(options or {})}).index(area)
            except (TypeError, ValueError, KeyError) as error:
                raise InputError(
                    f"the indexer {indexer} failed ({error}): check its columns and options"
                ) from error
            a, b = (index.get_level_values(level).to_numpy(np.int64) for level in (0, 1))
            found.append(pack_unordered(a, b)[a != b])
        return np.concatenate(found)

    # An indexer cannot count its pairs in advance, so watch how their number grows on ever larger samples.
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(areas >= 0))
    pairs = np.empty(0, np.int64)
    for steps in reversed(range(max(int(np.log2(len(shuffled) / 250 + 1)) // 2, 1))):
        before, pairs = len(pairs), pairs_of(np.sort(shuffled[:: 4**steps]))
        expected = len(pairs) * (min(len(pairs) / before, 16) if before > 1000 else 4) ** steps
        if expected > MAX_INDEXED_PAIRS:
            raise InputError(
                f"the indexer {indexer} would make more than its limit of {MAX_INDEXED_PAIRS:,} pairs: "
                "narrow it, or use the blockers keys or sorted_neighbourhood"
            )
    pairs.sort()
    starts = np.searchsorted(pairs, pack(np.arange(len(records) + 1), 0)).astype(np.int32)
    yield Blocks(f"the indexer {indexer}", len(pairs), pairs.astype(np.int32), starts[:-1], starts[1:])
