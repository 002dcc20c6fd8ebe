"""Stating a linkage's quality without a truth, by checking a sample of it."""

import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grouplink.api.reviewed import Reading
from grouplink.api.settings import LinkOptions
from grouplink.api.several import Tables
from grouplink.errors import InputError, Option
from grouplink.evaluation.audit import Sample, draw, estimates
from grouplink.files.text import source_of
from grouplink.model.saved import Model
from grouplink.records.memberships import membership
from grouplink.reporting import review
from grouplink.reporting.audit import Audit
from grouplink.reporting.review_missed import likeliest_missed

if TYPE_CHECKING:
    from grouplink.config.births import Config

log = logging.getLogger(__name__)

_FEWEST_SAMPLED = 20


def audit_sample(
    records: Tables,
    clusters: pd.DataFrame,
    *,
    sample: int = 100,
    seed: int = 0,
    clustering: str | None = None,
    config: "Config | None" = None,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] | None = None,
    duplicates: bool = False,
    within: str | None = None,
    model: Model | None = None,
    one_per_file: bool = False,
    match: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The records to check, a row each, with the rest of its cluster and the records likeliest to be missing.

    Args:
        records: The table that was linked, or several by name.
        clusters: The result of `link`, or any table of record ids and clusters.
        sample: How many records to draw.
        seed: The same seed, size and `clusters` give the same sample.
        clustering: The column of `clusters` to check, where it has one per threshold.
        config, columns, compare, duplicates, within, model, one_per_file, match: As they were for `link`.
    """
    options = LinkOptions(config, columns, compare, duplicates, within, model, one_per_file, match)
    reviewed = Reading(records, clusters, clustering, options).reviewed
    drawn = _draw(reviewed, sample, seed)
    ids, labels, sampled = reviewed.records.ids, reviewed.labels, np.sort(drawn.records)
    members, missed = pd.Series(labels).groupby(labels).indices, likeliest_missed(reviewed, sampled)
    return pd.DataFrame(
        {
            "record_id": ids[sampled],
            "cluster_id": reviewed.cluster_ids[labels[sampled]],
            "chance": drawn.chances[sampled].round(6),
            "linked_with": ["; ".join(ids[np.setdiff1d(members[labels[r]], r)])[:30_000] for r in sampled],
            "likeliest_missed": ["; ".join(ids[others]) for others in missed.values()],
        }
    )


def audit_page(
    records: Tables,
    clusters: pd.DataFrame,
    *,
    sample: int = 100,
    seed: int = 0,
    clustering: str | None = None,
    config: "Config | None" = None,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] | None = None,
    duplicates: bool = False,
    within: str | None = None,
    model: Model | None = None,
    one_per_file: bool = False,
    match: Mapping[str, str] | None = None,
) -> str:
    """A page of HTML on which to check the records of `audit_sample`, and to download the checked truth."""
    options = LinkOptions(config, columns, compare, duplicates, within, model, one_per_file, match)
    reviewed = Reading(records, clusters, clustering, options).reviewed
    missed = likeliest_missed(reviewed, np.sort(_draw(reviewed, sample, seed).records))
    return review.audit_page(reviewed, missed, f"--sample {sample} --seed {seed}")


def audit(
    records: Tables,
    clusters: pd.DataFrame,
    checked: pd.DataFrame,
    *,
    sample: int = 100,
    seed: int = 0,
    clustering: str | None = None,
    config: "Config | None" = None,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] | None = None,
    duplicates: bool = False,
    within: str | None = None,
    model: Model | None = None,
    one_per_file: bool = False,
    match: Mapping[str, str] | None = None,
) -> Audit:
    """Estimate precision, recall and the seven categories, with 95% intervals.

    Takes the arguments that `audit_sample` or `audit_page` had. Print the result, or read its `estimates`
    and its `sentence`.

    Args:
        checked: Record ids and true groups, with the whole true group of each sampled record.
    """
    options = LinkOptions(config, columns, compare, duplicates, within, model, one_per_file, match)
    reading = Reading(records, clusters, clustering, options)
    reviewed = reading.reviewed
    drawn = _draw(reviewed, sample, seed)
    table, ids = reading.with_ids(checked), reviewed.records.ids
    true = membership(table, truth=True).dropna()
    # A truth may label someone whose name is lost, and who is therefore no mention.
    if len(strangers := true.index.difference(ids)) and not reading.mentions:
        raise InputError(
            f"{source_of(table)} belongs to other records: none of these has the id {strangers[0]!r}"
        )
    truth = pd.factorize(true.reindex(ids))[0]
    if len(unchecked := ids[np.sort(drawn.records[truth[drawn.records] < 0])]):
        raise InputError(
            f"{source_of(table)} lacks {len(unchecked):,} of the {len(drawn.records):,} sampled records, "
            f"such as {unchecked[0]!r}: check them all, and give the clustering, ",
            Option("sample"),
            " and ",
            Option("seed"),
            " with which they were drawn",
        )
    sizes = np.bincount(truth[truth >= 0])[truth[drawn.records]]
    if (sizes == 1).all() and np.mean(np.bincount(reviewed.labels)[reviewed.labels[drawn.records]] > 1) > 0.5:
        log.warning(
            f"In {source_of(table)} every sampled record is alone. It must hold their whole true groups."
        )
    found = estimates(reviewed.labels, truth, drawn)
    doubted = bool(np.nanmax(1 - reviewed.numbers("confidence"), initial=0))
    return Audit(found, len(drawn.records), len(ids), seed, doubted)


def _draw(reviewed: review.Reviewed, size: int, seed: int) -> Sample:
    if size < 2:
        raise InputError(Option("sample"), f" must be at least 2, not {size}")
    if size < min(_FEWEST_SAMPLED, len(reviewed.labels)):
        log.warning(f"Intervals from fewer than {_FEWEST_SAMPLED} records cannot be trusted.")
    if seed < 0:
        raise InputError(Option("seed"), f" must be 0 or more, not {seed}")
    # Numbered by their first records, so that the clusters' names have no say.
    return draw(pd.factorize(reviewed.labels)[0], reviewed.numbers("confidence"), size, seed)
