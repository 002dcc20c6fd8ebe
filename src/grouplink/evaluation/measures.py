"""The field's measures of a clustering.

Each is a sum over labelled records, in which unlabelled ones still count towards the size of a predicted
cluster. With a whole truth they are the usual definitions.
"""

from collections.abc import Callable, Sequence

import numpy as np

from grouplink.errors import unknown_name
from grouplink.evaluation.categories import CATEGORIES, Mapping, category_counts
from grouplink.evaluation.contingency import Contingency, contingency
from grouplink.matching import heaviest_matching

Scores = dict[str, float]


def _ratio(part: float, whole: float, empty: float = 0.0) -> float:
    return float(part / whole) if whole else empty


def _with_f1(precision: float, recall: float) -> Scores:
    return {
        "precision": precision,
        "recall": recall,
        "f1": _ratio(2 * precision * recall, precision + recall),
    }


def _true_clusters(table: Contingency) -> int:
    return int(table.true.max(initial=-1)) + 1


def _predicted_clusters(table: Contingency) -> float:
    """Each predicted cluster counts as the share of it that is labelled."""
    labelled = np.bincount(table.predicted_size, table.shared)[1:]
    return float(np.sum(labelled / np.arange(1, len(labelled) + 1)))


def _total(terms: np.ndarray) -> float:
    """Sorted first, so that even its rounding does not depend on the order of the records."""
    return np.sort(terms).sum()


def _mean(table: Contingency, by_cell: np.ndarray) -> float:
    return _ratio(_total(table.shared * by_cell), table.labelled)


def pairwise(table: Contingency) -> Scores:
    """Precision and recall of the pairs within clusters. Finding no pair where there is none is right."""
    right, predicted, true = table.pair_ends().sum(axis=1)
    empty = float(predicted == true)
    return _with_f1(_ratio(right, predicted, empty), _ratio(right, true, empty))


def b_cubed(table: Contingency) -> Scores:
    """Bagga and Baldwin (1998): each record's own precision and recall, averaged."""
    sizes = table.predicted_size, table.true_size
    return _with_f1(*(_mean(table, table.shared / size) for size in sizes))


def b_cubed_by_entity(table: Contingency) -> Scores:
    """B-cubed with the same weight on each true cluster."""
    weighted, clusters = table.shared**2 / table.true_size, _true_clusters(table)
    sizes = table.predicted_size, table.true_size
    return _with_f1(*(_ratio(_total(weighted / size), clusters) for size in sizes))


def exact_clusters(table: Contingency) -> Scores:
    """Precision and recall of whole clusters, singletons included."""
    exact = table.exact.sum()
    return _with_f1(_ratio(exact, _predicted_clusters(table)), _ratio(exact, _true_clusters(table)))


def muc(table: Contingency) -> Scores:
    """Vilain and others (1995): precision and recall of the fewest links that hold each cluster together."""
    right = table.labelled - len(table.shared)
    clusters = _predicted_clusters(table), _true_clusters(table)
    return _with_f1(*(_ratio(right, table.labelled - count) for count in clusters))


def ceaf_by_mention(table: Contingency) -> Scores:
    """Luo (2005): the share of records that the best one-to-one matching of clusters keeps."""
    kept = table.shared[heaviest_matching(table.true, table.predicted, table.shared)].sum()
    return _with_f1(_ratio(kept, table.labelled), _ratio(kept, table.labelled))


def ceaf_by_entity(table: Contingency) -> Scores:
    """Luo (2005): the Dice similarity of the best one-to-one matching, per cluster."""
    dice = 2 * table.shared / (table.true_size + table.predicted_size)
    matched = heaviest_matching(table.true, table.predicted, dice, exact=False)
    labelled = np.bincount(table.predicted, table.shared)[table.predicted] / table.predicted_size
    precision = _ratio((dice * labelled)[matched].sum(), _predicted_clusters(table))
    return _with_f1(precision, _ratio(dice[matched].sum(), _true_clusters(table)))


def adjusted_rand(table: Contingency) -> float:
    """Hubert and Arabie (1985): agreement on pairs beyond chance."""
    right, predicted, true = table.pair_ends().sum(axis=1).tolist()
    pairs = table.labelled * (table.records - 1)
    return _ratio(
        2 * (right * pairs - predicted * true), (predicted + true) * pairs - 2 * predicted * true, 1.0
    )


def _conditional_entropies(table: Contingency) -> list[float]:
    """Of the truth and of the prediction, each given the other, in nats. Meilă (2003) adds them."""
    return [_mean(table, np.log(size / table.shared)) for size in (table.predicted_size, table.true_size)]


def v_measure(table: Contingency) -> Scores:
    """Rosenberg and Hirschberg (2007): how much each clustering tells about the other."""
    entropies = (
        _mean(table, np.log(table.records / size)) for size in (table.true_size, table.predicted_size)
    )
    homogeneity, completeness = (1 - ratio for ratio in map(_ratio, _conditional_entropies(table), entropies))
    both = _with_f1(homogeneity, completeness)["f1"]
    return {"homogeneity": homogeneity, "completeness": completeness, "v_measure": both}


def merge_distance(table: Contingency) -> int:
    """Menestrina and others (2010): the splits, then merges, that turn the prediction into the truth."""
    labelled = np.bincount(table.predicted, table.shared)[table.predicted]
    wholly_labelled = np.count_nonzero(np.bincount(table.predicted[labelled == table.predicted_size]))
    return int(2 * len(table.shared) - wholly_labelled - _true_clusters(table))


MEASURES: dict[str, Callable[[Contingency], Scores]] = {
    "pairwise": pairwise,
    "b3": b_cubed,
    "b3_entity_weighted": b_cubed_by_entity,
    "cluster": exact_clusters,
    "muc": muc,
    "ceaf_m": ceaf_by_mention,
    "ceaf_e": ceaf_by_entity,
    "adjusted_rand_index": lambda table: {"adjusted_rand_index": adjusted_rand(table)},
    "v_measure": v_measure,
    "variation_of_information": lambda table: {
        "variation_of_information": sum(_conditional_entropies(table))
    },
    "merge_distance": lambda table: {"merge_distance": merge_distance(table)},
}
EVERY_MEASURE = ("pairwise", "categories", *list(MEASURES)[1:])
TIE_BREAKING = {"categories", "ceaf_e"}  # only these need the records in the order of their ids


def score(
    truth: np.ndarray,
    predicted: np.ndarray,
    mapping: Mapping = "greedy",
    measures: Sequence[str] = EVERY_MEASURE,
) -> Scores:
    """One flat row. Plain `precision`, `recall` and `f1` are pairwise; the categories are counts.

    >>> scores = score(np.array([0, 0, 0, 3]), np.array([0, 0, 2, 3]))
    >>> scores["f1"], scores["GG_M"], scores["merge_distance"]
    (0.5, 2, 1)
    """
    table = contingency(truth, predicted)
    row: Scores = {}
    for name in measures:
        if name == "categories":
            row.update(zip(CATEGORIES, category_counts(table, mapping)[0].tolist(), strict=True))
        elif name in MEASURES:
            scores = MEASURES[name](table)
            prefix = f"{name}_" if "f1" in scores and name != "pairwise" else ""
            row |= {prefix + part: value for part, value in scores.items()}
        else:
            raise unknown_name("measure", name, EVERY_MEASURE)
    return row
