"""The seven categories of Nanayakkara, Christen, Ranbaduge and Garrett (2019)."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from grouplink.errors import unknown_name
from grouplink.evaluation.contingency import UNLABELLED, Contingency, contingency
from grouplink.matching import first_come_matching, heaviest_matching

Mapping = Literal["greedy", "optimal"]

MEANINGS = {
    "SS": ("correct singleton", "alone in the truth and in the prediction"),
    "GG_E": ("exact group match", "its predicted group is exactly its true group"),
    "GG_M": ("majority group match", "in its true group's match, and that group is at least half of it"),
    "GG_m": ("minority group match", "in its true group's match, but that group is under half of it"),
    "SG": ("wrongly grouped singleton", "alone in the truth, but put in a group"),
    "GS": ("missed group member", "in a true group, but left alone"),
    "GG_W": ("wrongly assigned member", "in a predicted group that is not its true group's match"),
}
CATEGORIES = tuple(MEANINGS)
GOOD, BAD = CATEGORIES[:4], CATEGORIES[4:]


def mapped_cells(table: Contingency, mapping: Mapping) -> np.ndarray:
    """The cells whose predicted cluster is chosen to represent their true cluster."""
    cells = np.flatnonzero(table.shared >= 2)
    true, predicted, shared = table.true[cells], table.predicted[cells], table.shared[cells]
    # Floats order these fractions exactly for clusters of up to 60 million records.
    jaccard = shared / (table.true_size[cells] + table.predicted_size[cells] - shared)
    if mapping == "greedy":
        order = np.lexsort((-shared, -jaccard))
        return cells[order][first_come_matching(true[order], predicted[order], table.records)]
    if mapping == "optimal":
        # All the Jaccard terms together weigh less than one shared record, so they only break ties.
        return cells[heaviest_matching(true, predicted, shared + jaccard / (len(cells) + 1))]
    raise unknown_name("mapping", mapping, get_args(Mapping))


def cell_categories(table: Contingency, mapping: Mapping) -> np.ndarray:
    """The category of each cell's records, as an index into CATEGORIES."""
    unmapped = np.ones(len(table.shared), bool)
    unmapped[mapped_cells(table, mapping)] = False
    first_that_holds = {
        "SS": (table.true_size == 1) & (table.predicted_size == 1),
        "SG": table.true_size == 1,
        "GS": table.predicted_size == 1,
        "GG_W": unmapped,
        "GG_E": table.exact,
        "GG_M": 2 * table.shared >= table.predicted_size,
    }
    choices = [CATEGORIES.index(category) for category in first_that_holds]
    return np.select(list(first_that_holds.values()), choices, CATEGORIES.index("GG_m"))


def category_counts(table: Contingency, mapping: Mapping, by: np.ndarray | None = None) -> np.ndarray:
    """Records in each category, with a row for each value of `by`, a number per cell."""
    rows = np.zeros_like(table.true) if by is None else by
    counts = np.zeros((rows.max(initial=0) + 1, len(CATEGORIES)), int)
    np.add.at(counts.ravel(), rows * len(CATEGORIES) + cell_categories(table, mapping), table.shared)
    return counts


def record_categories(truth: np.ndarray, predicted: np.ndarray, mapping: Mapping = "greedy") -> np.ndarray:
    """Each record's category, as an index into CATEGORIES; -1 where it is unlabelled.

    >>> [CATEGORIES[c] for c in record_categories(np.array([0, 0, 0, 3]), np.array([0, 0, 2, 3]))]
    ['GG_M', 'GG_M', 'GS', 'SS']
    """
    table = contingency(truth, predicted)
    categories = np.full(table.records, UNLABELLED, np.int8)
    categories[truth != UNLABELLED] = cell_categories(table, mapping)[table.cell_of_record]
    return categories


def categories_by_size(truth: np.ndarray, predicted: np.ndarray, mapping: Mapping = "greedy") -> pd.DataFrame:
    """Records in each category, by the size of their true cluster."""
    table = contingency(truth, predicted)
    sizes, row = np.unique(table.true_size, return_inverse=True)
    counts = pd.DataFrame(category_counts(table, mapping, by=row), columns=CATEGORIES)
    records = counts.sum(axis="columns")
    return pd.DataFrame({"size": sizes, "clusters": records // sizes, "records": records}).join(counts)
