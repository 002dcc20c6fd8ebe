"""Precision and recall for each kind of link that a reconstitution makes."""

import numpy as np
import pandas as pd

from grouplink.evaluation.contingency import UNLABELLED
from grouplink.partitions import pack

_WED = ("marriages:groom", "marriages:bride")
# The roles at the two ends of each kind of link between persons.
_KINDS = {
    "birth_death": (("births:child",), ("deaths:deceased",)),
    "birth_marriage": (("births:child",), _WED),
    "marriage_death": (_WED, ("deaths:deceased",)),
}
TITLES = {
    "birth_death": "Birth and death",
    "birth_marriage": "Birth and marriage",
    "marriage_birth": "Marriage and child's birth",
    "marriage_death": "Marriage and death",
    "siblings": "Births to one couple",
}


def link_scores(mentions: pd.DataFrame, truth: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    """A row for each kind of link among labelled mentions, each with a `register`, `record_id` and `role`.

    A marriage and a birth are linked when the groom and the bride are the father and the mother.
    """
    labelled = truth != UNLABELLED
    table = mentions[labelled].assign(truth=truth[labelled], predicted=predicted[labelled])
    roles = {":".join(key): own for key, own in table.groupby(["register", "role"], observed=True)}

    def labels(*names: str) -> np.ndarray:
        return pd.concat([roles.get(name, table[:0]) for name in names])[["truth", "predicted"]].to_numpy(
            np.int64
        )

    def couples(his: str, hers: str) -> np.ndarray:
        both = roles.get(his, table[:0]).merge(roles.get(hers, table[:0]), on="record_id")
        return np.column_stack(
            [pack(both[f"{k}_x"].to_numpy(), both[f"{k}_y"].to_numpy()) for k in ("truth", "predicted")]
        )

    counts = {kind: _pairs(labels(*a), labels(*b)) for kind, (a, b) in _KINDS.items()}
    parents = couples("births:father", "births:mother")
    counts["marriage_birth"] = _pairs(couples(*_WED), parents)
    counts["siblings"] = (_pairs(parents, parents) - len(parents)) // 2
    rows = {}
    for kind in TITLES:
        true, found, right = counts[kind].tolist()
        shares = {"precision": (right, found), "recall": (right, true), "f1": (2 * right, true + found)}
        # Finding no link where there is none is right.
        scores = {
            name: part / whole if whole else float(true == found) for name, (part, whole) in shares.items()
        }
        rows[kind] = {"true_links": true, "links": found, **scores}
    return pd.DataFrame.from_dict(rows, "index").rename_axis("kind")


def _pairs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """How many pairs of a row from each share their true label, their predicted label, and both."""
    true, predicted = (pd.factorize(np.append(a[:, k], b[:, k]))[0] for k in (0, 1))
    counts = []
    for labels in (true, predicted, pd.factorize(pack(true, predicted))[0]):
        counts.append(
            np.bincount(labels[: len(a)], minlength=len(labels))
            @ np.bincount(labels[len(a) :], minlength=len(labels))
        )
    return np.array(counts)
