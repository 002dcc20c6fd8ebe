"""A truth and predictions, each keyed by record id, brought onto the same records."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.compiled import in_threads
from grouplink.errors import InputError, Option, unknown_name
from grouplink.evaluation.categories import CATEGORIES, Mapping, categories_by_size, record_categories
from grouplink.evaluation.contingency import UNLABELLED
from grouplink.evaluation.intervals import intervals
from grouplink.evaluation.measures import EVERY_MEASURE, score
from grouplink.partitions import connected

log = logging.getLogger(__name__)

Unlisted = Literal["singleton", "unlabelled"]


class Pairs(NamedTuple):
    """Links between ids, which stand for their transitive closure."""

    left: pd.Series
    right: pd.Series


Clustering: TypeAlias = pd.Series | Pairs  # a Series holds labels, NA for none, by distinct ids


@dataclass(frozen=True)
class Aligned:
    """Labels on the same records."""

    ids: pd.Index
    truth: np.ndarray
    predictions: dict[str, np.ndarray]

    def scores(self, mapping: Mapping, measures: Sequence[str] = EVERY_MEASURE) -> pd.DataFrame:
        rows = in_threads(
            lambda labels: score(self.truth, labels, mapping, measures), self.predictions.values()
        )
        return pd.DataFrame(rows, pd.Index(self.predictions, name="prediction"))

    def categories(self, mapping: Mapping) -> pd.DataFrame:
        names = list(self.predictions) if len(self.predictions) > 1 else ["category"]
        codes = (record_categories(self.truth, labels, mapping) for labels in self.predictions.values())
        columns = (pd.Categorical.from_codes(column, CATEGORIES) for column in codes)
        return pd.DataFrame(dict(zip(names, columns, strict=True)), self.ids.rename("record_id"))

    def by_size(self, mapping: Mapping) -> pd.DataFrame:
        tables = (categories_by_size(self.truth, labels, mapping) for labels in self.predictions.values())
        return pd.concat(
            [table.set_index("size") for table in tables], keys=self.predictions, names=["prediction"]
        )

    def intervals(self, mapping: Mapping, seed: int) -> pd.DataFrame:
        if (labelled := np.count_nonzero(self.truth != UNLABELLED)) < len(self.truth):
            log.warning(
                f"The truth labels only {labelled:,} of {len(self.truth):,} records: these intervals hold "
                "only if whole true groups were drawn at random. "
                "To state quality from a sample, use `grouplink audit`."
            )
        table = intervals(self.truth, list(self.predictions.values()), mapping, seed)
        table["prediction"] = table["prediction"].map(dict(enumerate(self.predictions)))
        return table.set_index(["prediction", "measure"])


def align(
    truth: Clustering,
    predictions: dict[str, Clustering],
    unlisted: Unlisted | None = None,
    drop_unlabelled: bool = False,
    in_order: bool = True,
) -> Aligned:
    """Every prediction must hold every record. The truth may lack some, and `unlisted` says what they are.

    By default they are singletons if the truth is pairs, and otherwise unlabelled.
    `in_order` sorts the records by id, which settles ties.
    """
    if unlisted not in (None, *get_args(Unlisted)):
        raise unknown_name("kind of unlisted record", unlisted, get_args(Unlisted))
    clusterings = [truth, *predictions.values()]
    ids, places = _positions(clusterings, in_order)
    (true, in_truth), *found = in_threads(
        lambda k: _labels(clusterings[k], places[k], len(ids)), range(len(places))
    )
    labels = {}
    for (name, prediction), (predicted, listed) in zip(predictions.items(), found, strict=True):
        labels[name] = predicted
        if isinstance(prediction, Pairs):
            if listed.any() and not isinstance(truth, Pairs) and not (listed & in_truth).any():
                raise InputError(f"the truth has none of the {_named(ids, listed)} of {name}: check the ids")
        elif (lacking := in_truth & ~listed).any():
            raise InputError(
                f"{name} lacks {_named(ids, lacking)} of the truth: it needs a row for every record"
            )
        elif not listed.all():
            raise InputError(
                f"{name} lacks {_named(ids, ~listed)} of another prediction: give all the same records"
            )
        elif (blank := predicted == UNLABELLED).any():
            raise InputError(
                f"{name} has no cluster for {_named(ids, blank)}: give each singleton a cluster id too"
            )

    unlisted = unlisted or ("singleton" if isinstance(truth, Pairs) else "unlabelled")
    true[~in_truth] = UNLABELLED if unlisted == "unlabelled" else len(ids) + np.flatnonzero(~in_truth)
    if not (labelled := true != UNLABELLED).any():
        raise InputError("the truth labels no record, so there is nothing to evaluate")
    if not in_truth.all():
        if not isinstance(truth, Pairs) and truth.is_unique and truth.isin(ids[~in_truth]).all():
            raise InputError(
                "each label of the truth is another record's id: if it lists pairs, add ",
                Option("truth_pairs", True),
            )
        log.info(
            "The truth does not list %s: each counts as %s (see %s)",
            _named(ids, ~in_truth),
            unlisted,
            Option("unlisted"),
        )
    if all(isinstance(clustering, Pairs) for clustering in clusterings):
        log.info("Every input is pairs, so records that are in no pair are unknown and not counted")
    if drop_unlabelled:
        return Aligned(ids[labelled], true[labelled], {name: row[labelled] for name, row in labels.items()})
    return Aligned(ids, true, labels)


def _positions(clusterings: list[Clustering], in_order: bool) -> tuple[pd.Index, list[np.ndarray]]:
    """All the ids, and where each clustering's own ids stand among them."""
    distinct: list[pd.Index] = []
    which = []
    for clustering in clusterings:
        ids = pd.Index(pd.concat(clustering)) if isinstance(clustering, Pairs) else clustering.index
        # Files often list the same ids in the same order, and comparing is far quicker than hashing.
        which.append(next((k for k, seen in enumerate(distinct) if seen.equals(ids)), len(distinct)))
        if which[-1] == len(distinct):
            distinct.append(ids)
    if len(distinct) == 1 and not any(isinstance(clustering, Pairs) for clustering in clusterings):
        codes = np.arange(len(ids))
    else:
        codes, ids = distinct[0].append(distinct[1:]).factorize()
    if in_order:
        order = pc.sort_indices(pa.array(ids)).to_numpy()
        rank = np.empty(len(ids), int)
        rank[order] = np.arange(len(ids))
        codes, ids = rank[codes], ids[order]
    places = np.split(codes, np.cumsum([len(seen) for seen in distinct]))
    return ids, [places[k] for k in which]


def _labels(clustering: Clustering, places: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each record's label, and whether the clustering lists it."""
    labels, listed = np.full(size, UNLABELLED), np.zeros(size, bool)
    listed[places] = True
    if isinstance(clustering, Pairs):
        labels[:] = connected(size, *places.reshape(2, -1))
    else:
        labels[places] = pd.factorize(clustering)[0]
    return labels, listed


def _named(ids: pd.Index, chosen: np.ndarray) -> str:
    count = int(chosen.sum())
    examples = ", ".join(map(repr, ids[chosen][:5])) + ", ..." * (count > 5)
    return f"{count:,} record{'s' * (count > 1)} ({examples})"
