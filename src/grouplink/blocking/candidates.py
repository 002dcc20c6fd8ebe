"""The union of the blocking passes: counted first, then built one shard at a time."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grouplink.blocking.blockers import BLOCKERS, Pass, pass_columns
from grouplink.blocking.blocks import Blocks
from grouplink.blocking.own import own_keys
from grouplink.compiled import bare_kernel, in_threads
from grouplink.errors import InputError, unknown_name
from grouplink.partitions import starts_of
from grouplink.plugins import choose, is_own
from grouplink.records.types import Records

logger = logging.getLogger(__name__)

MAX_PAIRS = 2_000_000_000  # counting a pair once for each key that finds it, which is known at once
MAX_SHARD_PAIRS = 250_000_000
_RUN_PAIRS = 2**18


class Candidates(NamedTuple):
    """Record r is paired with the later records `partners[starts[r]:starts[r + 1]]`."""

    starts: np.ndarray  # int64
    partners: np.ndarray  # int32

    @property
    def left(self) -> np.ndarray:
        """Each pair's earlier record."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def across(self, source: np.ndarray) -> "Candidates":
        """The pairs whose records are from different files."""
        left = self.left
        kept = source[left] != source[self.partners]
        return Candidates(starts_of(np.bincount(left[kept], minlength=len(source))), self.partners[kept])


def runs(starts: np.ndarray, pairs: int = _RUN_PAIRS) -> list[tuple[int, int]]:
    """Cut the records into runs of about `pairs` pairs: pieces of work that fit the processor's cache."""
    cuts = np.searchsorted(starts, np.arange(pairs, starts[-1], pairs))
    return list(pairwise([0, *np.unique(cuts).tolist(), len(starts) - 1]))


def areas_of(records: Records, within: str | None) -> np.ndarray:
    """Each record's value of `within`, as a code."""
    if within and within not in records.columns:
        raise unknown_name("blocking column", within, records.columns)
    return records.columns[within].codes if within else np.zeros(len(records), np.int32)


def count_pairs(
    records: Records, passes: Sequence[Pass], *, within: str | None = None, limit: int = MAX_PAIRS
) -> int:
    """An upper bound on the candidates, found without building them."""
    return sum(blocks.pairs for blocks in _all_blocks(records, passes, areas_of(records, within), limit))


def block(
    records: Records,
    passes: Sequence[Pass],
    *,
    within: str | None = None,
    shard: tuple[int, int] = (0, 1),
    limit: int = MAX_PAIRS,
    folder: Path | None = None,
) -> Candidates:
    """The pairs that any pass finds. Shard (k, n) is the k-th of n runs of records, equal in pairs.

    A user's own blocker may lie in `folder`.
    """
    areas = areas_of(records, within)
    if blank := np.count_nonzero(areas < 0):
        logger.warning("%s records have no %s, and so are compared with no other", f"{blank:,}", within)
    return _union(_all_blocks(records, passes, areas, limit, folder), shard)


def sample_pairs(
    records: Records, passes: Sequence[Pass], *, within: str | None = None, most: int
) -> tuple[Candidates, float]:
    """The passes' pairs, or if there are over `most`, those of some records; and the share that is kept."""
    found = _all_blocks(records, passes, areas_of(records, within), np.inf)
    share = most / max(sum(blocks.pairs for blocks in found), most)
    chosen = np.random.default_rng(0).random(len(records)) < share
    return _union([one._replace(last=np.where(chosen, one.last, one.first)) for one in found]), share


def _union(found: list[Blocks], shard: tuple[int, int] = (0, 1)) -> Candidates:
    size = len(found[0].first)
    index, shards = shard
    work = starts_of(np.sum([blocks.last - blocks.first for blocks in found], axis=0))
    begin, end = np.searchsorted(work, [work[-1] * k // shards for k in (index, index + 1)])
    members = np.concatenate([blocks.members for blocks in found])
    offsets = starts_of(np.array([len(blocks.members) for blocks in found]))[:-1]
    first = np.stack([blocks.first[begin:end] for blocks in found], axis=1) + offsets
    last = np.stack([blocks.last[begin:end] for blocks in found], axis=1) + offsets
    counts = np.zeros(size, np.int64)

    def unite(run: tuple[int, int]) -> np.ndarray:
        a, b = run
        partners = np.empty(work[begin + b] - work[begin + a] + 1, np.int32)
        seen = np.zeros(size, np.bool_)
        return partners[: _unite(members, first[a:b], last[a:b], begin + a, seen, counts, partners)].copy()

    pieces = runs(work[begin : end + 1] - work[begin])
    if work[end] - work[begin] > MAX_SHARD_PAIRS:  # so count the distinct pairs before keeping any
        pairs = sum(in_threads(lambda run: len(unite(run)), pieces))
        if pairs > MAX_SHARD_PAIRS:
            enough = 2 * shards * pairs // MAX_SHARD_PAIRS
            raise InputError(
                f"blocking gives {pairs:,} pairs in one shard, which holds {MAX_SHARD_PAIRS:,}: "
                f"set `within`, block on more columns, or set `shards` to {enough}"
            )
    partners = np.concatenate(in_threads(unite, pieces))
    return Candidates(starts_of(counts), partners)


def _blocker(one: Pass, folder: Path | None) -> Callable[..., Iterator[Blocks]]:
    if is_own(one.get("method", "")):
        return partial(own_keys, one=one, folder=folder)
    return choose("blocker", BLOCKERS, one)


def _all_blocks(
    records: Records, passes: Sequence[Pass], areas: np.ndarray, limit: float, folder: Path | None = None
) -> list[Blocks]:
    if not passes:
        raise InputError("blocking needs at least one pass; all_pairs compares every pair")
    for name in pass_columns(passes):
        if name not in records.columns:
            raise unknown_name("blocking column", name, records.columns)
    found = [blocks for one in passes for blocks in _blocker(one, folder)(records, areas)]
    total = sum(blocks.pairs for blocks in found)
    if total > limit:
        widest = max(found, key=lambda blocks: blocks.pairs)
        others = f" ({total:,} with the other keys)" if total > widest.pairs else ""
        raise InputError(
            f"blocking on {widest.name} gives {widest.pairs:,} pairs{others}, above the limit of {limit:,}: "
            "block on more columns, set `within`, list a placeholder under `missing`, or raise `max_pairs`"
        )
    return found


@bare_kernel
def _unite(
    members: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    begin: int,
    seen: np.ndarray,
    counts: np.ndarray,
    partners: np.ndarray,
) -> int:
    total = 0
    for row in range(len(first)):
        record, start = begin + row, total
        for key in range(first.shape[1]):
            for k in range(first[row, key], last[row, key]):
                other = members[k]
                partners[total] = other
                new = (other > record) & ~seen[other]
                seen[other] |= new
                total += new
        for k in range(start, total):
            seen[partners[k]] = False
        counts[record] = total - start
    return total
