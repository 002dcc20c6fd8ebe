"""A page on which to read a linkage and correct it, family by family."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grouplink.api.link import find_linkage, find_model
from grouplink.api.reviewed import Reading
from grouplink.api.settings import LinkOptions
from grouplink.api.several import Tables
from grouplink.evaluation.alignment import Pairs, align
from grouplink.files.text import as_text
from grouplink.model.decisions import VERDICTS, read_rows
from grouplink.model.saved import Model
from grouplink.model.scorer import make_scorer
from grouplink.records.memberships import membership
from grouplink.records.verdicts import linked_pairs
from grouplink.reporting.review import MOST_RECORDS, review_page
from grouplink.reporting.review_reasons import doubtful_records, reasons_for

if TYPE_CHECKING:
    from grouplink.config.births import Config

log = logging.getLogger(__name__)


def review(
    records: Tables,
    clusters: pd.DataFrame,
    truth: pd.DataFrame | None = None,
    *,
    config: "Config | None" = None,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] | None = None,
    duplicates: bool = False,
    within: str | None = None,
    model: Model | None = None,
    one_per_file: bool = False,
    match: Mapping[str, str] | None = None,
    decisions: pd.DataFrame | None = None,
    clustering: str | None = None,
    truth_pairs: bool = False,
    reasons: bool = True,
) -> str:
    """A self-contained HTML page on which to read and correct the clusters, the most doubtful first.

    Args:
        records: The table that was linked, or several by name.
        clusters: The result of `link`, or any table of record ids and clusters.
        truth: True labels, or with `truth_pairs` true pairs, to draw the clusters against.
        config, columns, compare, duplicates, within, model, one_per_file, match: As they were for `link`.
        decisions: Earlier decisions, for the page to start from.
        clustering: The column of `clusters` to show, where it has one per threshold.
        reasons: Explain the doubtful records, which takes about as long as linking.
    """
    options = LinkOptions(config, columns, compare, duplicates, within, model, one_per_file, match)
    reading = Reading(records, clusters, clustering, options)
    reviewed = reading.reviewed
    true_labels = None if truth is None else _true_labels(reading, truth, truth_pairs)
    rows = [] if decisions is None else _decision_rows(reading, as_text(decisions))
    found = _reasons(reading, options) if reasons and not reading.mentions else {}
    if len(reviewed.records) > MOST_RECORDS:
        log.info(f"The page lists only the most doubtful clusters, with up to {MOST_RECORDS:,} records.")
    return review_page(reviewed, true_labels, found, rows)


def _reasons(reading: Reading, options: LinkOptions) -> dict[int, list[dict[str, Any]]]:
    if not len(doubtful := doubtful_records(reading.reviewed)):
        return {}
    if reading.several:  # Their weights are fitted in the course of matching.
        linkage = find_linkage(reading.tables, options)
        return reasons_for(doubtful, reading.reviewed, linkage.records, linkage.task, linkage.scorer)
    records, task, model = find_model(reading.frame, replace(options, duplicates=reading.duplicates))
    return reasons_for(doubtful, reading.reviewed, records, task, partial(make_scorer, records, task, model))


def _true_labels(reading: Reading, truth: pd.DataFrame, as_pairs: bool) -> np.ndarray:
    known, ids = reading.with_ids(truth), reading.reviewed.records.ids
    true = Pairs(*linked_pairs(known, ids)) if as_pairs else membership(known, truth=True)
    aligned = align(true, {"the clustering": pd.Series(reading.reviewed.labels, ids)})
    return aligned.truth[aligned.ids.get_indexer(ids)]


def _decision_rows(reading: Reading, table: pd.DataFrame) -> list[list[str]]:
    """As the page writes them, with the ids and fingerprints that the records have now."""
    ids, prints = reading.reviewed.records.ids, reading.reviewed.fingerprints
    pairs, same = read_rows(table, ids, reading.content)
    notes = table["note"] if "note" in table else [""] * len(pairs)
    return [
        [*ids[pair], VERDICTS[not is_same], note, *prints[pair]]
        for pair, is_same, note in zip(pairs, same.tolist(), notes, strict=True)
    ]
