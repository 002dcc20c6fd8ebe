"""The page on which a person reads, corrects and audits a linkage. Its scripts are in review_page/."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

from grouplink.files.text import header_key
from grouplink.records.temporal import Gaps
from grouplink.records.types import FIRST_DAY, MISSING, Dates, Records

MOST_RECORDS = 30_000
MOST_AUDITED_RECORDS = 200_000  # An auditor searches them all for missed members.
LARGEST_DRAWING = 16
_PERSONS = (("mother_first", "mother_last"), ("father_first", "father_last"), ("child_first", "father_last"))
_NAME_PART = re.compile("(first|last|sur|given|fore|middle|family)?names?|first|last|nombres?|apellidos?")


class Words(NamedTuple):
    noun: str
    nouns: str
    flags: Mapping[str, tuple[str, str]]  # each flag's name on the page, and its meaning


@dataclass(frozen=True)
class Reviewed:
    """A clustering beside its records, with every array and table by record position."""

    records: Records  # its columns are the ones in which differences are marked
    table: pd.DataFrame  # the user's text, with the headers to show first leading
    leading: int  # how many headers lead
    sources: dict[str, tuple[str, ...]]  # the headers behind each role or column
    fingerprints: np.ndarray
    numbered: bool  # whether row numbers are the only ids
    born: Dates | None  # None where the records are not births
    gaps: Gaps
    words: Words
    title: str
    cluster_ids: pd.Index
    labels: np.ndarray  # positions in cluster_ids
    notes: pd.DataFrame  # the other columns of `link` that the clustering has

    def note(self, name: str) -> pd.Series:
        return self.notes[name] if name in self.notes else pd.Series("", self.notes.index)

    def numbers(self, name: str) -> np.ndarray:
        text = self.note(name).str.replace(",", ".")
        return pd.to_numeric(text, "coerce").to_numpy(float, na_value=np.nan)

    @property
    def alternatives(self) -> np.ndarray:
        """Each record's likeliest other cluster, or -1."""
        return self.cluster_ids.get_indexer(self.note("alternative_cluster_id"))


def review_page(
    reviewed: Reviewed,
    truth: np.ndarray | None = None,
    reasons: Mapping[int, list[dict[str, Any]]] | None = None,
    decisions: Sequence[Sequence[str]] = (),
) -> str:
    """Each cluster with its records, the most doubtful first."""
    labels = reviewed.labels
    lowest = pd.Series(reviewed.numbers("confidence")).groupby(labels).min()
    agreement = _lowest_agreement(reviewed.records, labels)
    listed = _first_records(reviewed, np.lexsort((-np.bincount(labels), agreement, lowest)), MOST_RECORDS)
    related = reviewed.alternatives[listed]
    if truth is not None:
        related = np.append(related, labels[np.isin(truth, truth[listed]) & (truth >= 0)])
    # Clusters that the listed ones point to come along, so that they can be compared.
    related = np.setdiff1d(related[related >= 0], labels[listed])
    shown = np.append(listed, _first_records(reviewed, related, MOST_RECORDS))
    data = _data(reviewed, shown, decisions)
    data["families"]["agreement"] = _rounded(agreement[pd.unique(labels[shown])])
    data["listed"] = len(np.unique(labels[listed]))
    data["truth"] = None if truth is None else _truth(truth, labels, shown)
    data["reasons"] = {k: reasons[r] for k, r in enumerate(shown.tolist()) if reasons and r in reasons}
    data["decisions"] = decisions
    return _render(reviewed, data, held=len(listed))


def audit_page(reviewed: Reviewed, missed: Mapping[int, np.ndarray], options: str) -> str:
    """The cluster of each sampled record, with the records that it is likeliest to have missed."""
    wanted = reviewed.labels[np.concatenate([list(missed), *missed.values()])]
    clusters = pd.unique(np.append(wanted, np.arange(len(reviewed.cluster_ids))))
    shown = _first_records(reviewed, clusters, MOST_AUDITED_RECORDS)
    place = pd.Index(shown).get_indexer
    data = _data(reviewed, shown, [list(missed), reviewed.labels.tolist()])
    data["records"]["confidence"] = [None] * len(shown)  # It would sway the auditor.
    data["records"]["alternative_id"] = [""] * len(shown)
    near = {int(place([r])[0]): [k for k in place(others).tolist() if k >= 0] for r, others in missed.items()}
    data["audit"] = {"sample": [k for k in near if k >= 0], "missed": near, "options": options}
    return _render(reviewed, data, held=len(shown))


def _first_records(reviewed: Reviewed, clusters: np.ndarray, most: int) -> np.ndarray:
    """The records of some clusters, in that order and then by date. Only a cluster above the limit is cut."""
    labels, born = reviewed.labels, reviewed.born
    rank = pd.Index(clusters).get_indexer(labels)
    middle = np.zeros(len(labels))
    if born:
        middle = np.where(born.earliest == FIRST_DAY, np.inf, born.earliest + born.latest)
    order = np.lexsort((middle, rank))[np.count_nonzero(rank < 0) :]
    if len(order) > most and np.count_nonzero(labels == labels[order[most]]) < most:
        return order[:most][labels[order[:most]] != labels[order[most]]]
    return order[:most]


def _data(reviewed: Reviewed, shown: np.ndarray, occasion: object) -> dict[str, Any]:
    """What every page needs. A browser keeps one piece of work for the same records and `occasion`."""
    ids, born = reviewed.records.ids, reviewed.born
    place, included = pd.factorize(reviewed.labels[shown])
    days = zip(born.earliest[shown].tolist(), born.latest[shown].tolist(), strict=True) if born else None
    content = repr([ids.tolist(), reviewed.fingerprints.tolist(), occasion])
    return {
        **reviewed.words._asdict(),
        "key": hashlib.sha256(content.encode()).hexdigest(),
        "totals": {"records": len(ids), "families": len(reviewed.cluster_ids)},
        "numbered": reviewed.numbered,
        "leading": reviewed.leading,
        "gaps": reviewed.gaps or (),
        "families": {
            "id": reviewed.cluster_ids[included].tolist(),
            "size": np.bincount(reviewed.labels)[included].tolist(),
        },
        "records": {
            "id": ids[shown].tolist(),
            "fingerprint": reviewed.fingerprints[shown].tolist(),
            "family": place.tolist(),
            "born": [None if day[0] == FIRST_DAY else day for day in days] if days else [],
            "alternative": pd.Index(included).get_indexer(reviewed.alternatives[shown]).tolist(),
            "alternative_id": reviewed.note("alternative_cluster_id").iloc[shown].tolist(),
            **{name: reviewed.note(name).iloc[shown].tolist() for name in ("flags", "decided")},
            **{
                name: _rounded(reviewed.numbers(name)[shown])
                for name in ("confidence", "alternative_confidence", "alternatives")
            },
        },
        "columns": [_column(reviewed, header, shown) for header in reviewed.table],
        "people": _people(list(reviewed.table), reviewed.sources),
        "reasons": {},
        "decisions": [],
    }


def _render(reviewed: Reviewed, data: dict[str, Any], held: int) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("review_page"))
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("page.html").render(title=reviewed.title, data=data, held=held)


def _lowest_agreement(records: Records, labels: np.ndarray) -> np.ndarray:
    """For each cluster, the least share of a record's values that are the cluster's commonest."""
    agree, present = np.zeros(len(labels)), np.zeros(len(labels))
    for column in records.columns.values():
        present += column.codes != MISSING
        agree += (column.codes != MISSING) & (
            column.codes == column.codes[_usual_records(labels, column.codes)]
        )
    return pd.Series(np.where(present, agree / np.maximum(present, 1), 1)).groupby(labels).min().to_numpy()


def _usual_records(family: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each record, one that holds its family's commonest value; itself if the family has none."""
    present = np.flatnonzero(codes != MISSING)
    keys = family[present].astype(np.int64) * (codes.max() + 1) + codes[present]
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    holders = present[first][np.lexsort((first, -counts))]
    families, best = np.unique(family[holders], return_index=True)
    usual = np.full(family.max() + 1, -1)
    usual[families] = holders[best]
    return np.where(usual[family] < 0, np.arange(len(family)), usual[family])


def _column(reviewed: Reviewed, header: str, shown: np.ndarray) -> dict[str, Any]:
    """A column's distinct texts and each record's index into them. Equal keys are one value to `link`."""
    codes, texts = pd.factorize(reviewed.table[header].iloc[shown])
    column = {"header": header, "texts": texts.tolist(), "codes": codes.tolist()}
    compared = reviewed.records.columns
    if parts := [compared[name].codes[shown] for name in compared if header in reviewed.sources[name]]:
        keys = pd.MultiIndex.from_arrays(parts).factorize()[0]
        column["keys"] = np.where(np.max(parts, axis=0) == MISSING, MISSING, keys).tolist()
    return column


def _people(headers: list[str], sources: dict[str, tuple[str, ...]]) -> list[list[int]]:
    """The sets of columns that may hold one person's name, which a search prefers to scattered words."""
    by_subject: dict[str, list[str]] = {}
    for header in headers:
        by_subject.setdefault(_NAME_PART.sub("", header_key(header)), []).append(header)
    by_role = [[header for role in roles for header in sources.get(role, ())] for roles in _PERSONS]
    people = {tuple(sorted(map(headers.index, set(person)))) for person in (*by_role, *by_subject.values())}
    return [list(person) for person in sorted(people) if person]


def _truth(truth: np.ndarray, family: np.ndarray, shown: np.ndarray) -> dict[str, Any]:
    import networkx as nx

    from grouplink.evaluation.categories import CATEGORIES, MEANINGS, record_categories

    category = record_categories(truth, family)
    counts = np.bincount(category[category >= 0], minlength=len(CATEGORIES))
    true_family, labels = pd.factorize(np.where(truth < 0, -1 - np.arange(len(truth)), truth)[shown])
    sizes = np.bincount(truth[truth >= 0], minlength=1)
    return {
        "categories": [[code, *MEANINGS[code], int(counts[k])] for k, code in enumerate(CATEGORIES)],
        "category": category[shown].tolist(),
        "family": true_family.tolist(),
        "size": np.where(labels < 0, 1, sizes[np.maximum(labels, 0)]).tolist(),
        # A cluster links all of its records, so its drawing depends on its size alone.
        "layouts": [
            [np.round(point, 3).tolist() for point in nx.circular_layout(nx.complete_graph(size)).values()]
            for size in range(LARGEST_DRAWING + 1)
        ],
    }


def _rounded(shares: np.ndarray) -> list[float | None]:
    return [None if share != share else share for share in shares.round(3).tolist()]
