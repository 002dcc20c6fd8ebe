"""The plan and the jobs of an experiment on a bibliography."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grouplink.authors.columns import HEADERS
from grouplink.authors.distances import hop_graph
from grouplink.authors.identify import identify
from grouplink.authors.mentions import Mentions, read_mentions
from grouplink.authors.notebook import cluster_hops
from grouplink.config.authors import Config
from grouplink.datasets.bibliography import generate_authors
from grouplink.errors import InputError
from grouplink.evaluation.authors import f1_by_name, mean_with_interval, notebook_f1
from grouplink.evaluation.categories import Mapping
from grouplink.evaluation.contingency import UNLABELLED
from grouplink.evaluation.sweeps import Sweep, score_sweep
from grouplink.files.read import read_table
from grouplink.files.text import find_column, require_column
from grouplink.graph.types import Graph
from grouplink.pipeline.inputs import Checksums, checksums, unchanged
from grouplink.pipeline.plan import Plan
from grouplink.pipeline.results import report_from_files
from grouplink.records.memberships import membership
from grouplink.reporting.authors import best_cuts, summary

GENERATED = {"authorships": "generated_authorships.csv", "publications": "generated_publications.csv"}


@dataclass(frozen=True)
class Bibliography:
    mentions: Mentions
    truth: np.ndarray  # by mention
    rows: np.ndarray  # where each row of `mentions.of_row` stood in the user's table


def methods(config: Config) -> list[str]:
    return [*dict.fromkeys(config.linkages), "naive", "evidence"]


def make_plan(config: Config) -> Plan:
    inputs, size = checksums([config.authorships, config.publications]), config.rows
    if config.authorships:
        table = read_table(config.authorships, encoding=config.encoding)
        size = len(table)
        for role in ("publication_id", "name"):
            require_column(table, *HEADERS[role])
        if not find_column(table, "person_id"):
            raise InputError(
                f"{config.authorships} has no person_id to score against: use `grouplink authors`"
            )
    notes = [
        config.note,
        "" if config.authorships else "Generated data, not a real bibliography",
        "The hops use the true ids of other names" * (config.coauthors == "ids"),
    ]
    results = [
        *("metrics.csv", "auc.csv", "summary.txt", "report.html"),
        *(f"{table}.{kind}" for table in ("auc", "by_name") for kind in ("md", "tex")),
        *(f"figures/{figure}.{kind}" for figure in ("f1", "categories") for kind in ("png", "pdf", "txt")),
        *(f"clusters/{method}.csv" for method in methods(config)),
        *(() if config.authorships else GENERATED.values()),
    ]
    return Plan(config=config, size=size, note=". ".join(filter(None, notes)), inputs=inputs, results=results)


def generate(rows: int, seed: int) -> dict[str, pd.DataFrame]:
    return dict(zip(GENERATED, generate_authors(rows, seed), strict=True))


def read_bibliography(
    authorships: Path,
    publications: Path | None,
    encoding: str | None,
    drop_single_authors: bool,
    inputs: Checksums,
) -> Bibliography:
    with unchanged(inputs):
        table = read_table(authorships, encoding=encoding)
        details = read_table(publications, encoding=encoding) if publications else None
    # Identical namesakes on one publication keep their order, so give them one that the file cannot change.
    rows = np.argsort(pd.util.hash_pandas_object(table, index=False).to_numpy(), kind="stable")
    if drop_single_authors:
        rows = rows[
            table.duplicated(require_column(table, *HEADERS["publication_id"]), keep=False).to_numpy()[rows]
        ]
        if not len(rows):
            raise InputError("drop_single_authors leaves no publication: turn it off")
    mentions = read_mentions(table.iloc[rows], details)
    person = membership(table[[require_column(table, "person_id")]], truth=True)
    truth = np.empty(len(mentions), np.int64)
    truth[mentions.of_row] = pd.factorize(person)[0][rows]
    if (truth == UNLABELLED).all():
        raise InputError(f"{authorships} has no person_id filled in, so there is nothing to score")
    return Bibliography(mentions, truth, rows)


def choose_names(bibliography: Bibliography, sample: int | None, seed: int) -> np.ndarray:
    """All the names, or a sample of those that have labels."""
    mentions = bibliography.mentions
    if sample is None:
        return np.arange(len(mentions.sizes))
    labelled = np.unique(mentions.name.codes[(bibliography.truth != UNLABELLED) & (mentions.name.codes >= 0)])
    return np.sort(np.random.default_rng(seed).permutation(labelled)[:sample])


def measure_hops(bibliography: Bibliography, names: np.ndarray, last_cut: int, coauthors: str) -> Graph:
    return hop_graph(
        bibliography.mentions, last_cut, names, bibliography.truth if coauthors == "ids" else None
    )


def cluster_by_hops(bibliography: Bibliography, hops: Graph, last_cut: int, linkage: Any) -> Sweep:
    cuts = range(2, last_cut + 1, 2)
    return Sweep(
        {"method": linkage}, cuts, cluster_hops(hops, bibliography.mentions.publication, cuts, linkage)
    )


def cluster_without_cut(bibliography: Bibliography, method: str) -> Sweep:
    labels = bibliography.mentions.naive() if method == "naive" else identify(bibliography.mentions).labels
    return Sweep({"method": method}, [np.nan], labels[None])


def score(bibliography: Bibliography, names: np.ndarray, sweep: Sweep, mapping: Mapping) -> pd.DataFrame:
    """Every method is scored on the same mentions: those of the chosen names."""
    name = bibliography.mentions.name.codes
    chosen = np.isin(name, names)
    truth, labels = bibliography.truth[chosen], sweep.labels[:, chosen]
    own = [
        notebook_f1(truth, row) | {"name_f1": f1_by_name(truth, row, name[chosen]).mean()} for row in labels
    ]
    return score_sweep(truth, Sweep(sweep.keys, sweep.thresholds, labels), mapping).join(pd.DataFrame(own))


def cluster_table(bibliography: Bibliography, names: np.ndarray, sweep: Sweep) -> pd.DataFrame:
    """The row numbers, from 1, and a column of clusters for each cut."""
    mentions, order = bibliography.mentions, np.argsort(bibliography.rows)
    name = mentions.name.codes[mentions.of_row[order]]
    order = order[np.isin(name, names) | (name < 0)]
    headers = ["cluster_id" if np.isnan(cut) else str(cut) for cut in sweep.thresholds]
    columns = [
        mentions.cluster_ids(labels, mentions.name.values)[mentions.of_row[order]] for labels in sweep.labels
    ]
    return pd.DataFrame(
        {"record_id": bibliography.rows[order] + 1} | dict(zip(headers, columns, strict=True))
    )


def join_scores(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)


def measure_lead(
    bibliography: Bibliography, names: np.ndarray, metrics: pd.DataFrame, sweeps: Iterable[Sweep]
) -> tuple[float, float, float]:
    """The best method's mean F1 over names less the next best's, with a 95% interval."""
    name = bibliography.mentions.name.codes
    name = np.where(np.isin(name, names), name, -1)
    rivals = best_cuts(metrics).head(2)
    cut = metrics.groupby("method").cumcount()[rivals.index].set_axis(rivals["method"])
    scores = {
        method: f1_by_name(bibliography.truth, sweep.labels[cut[method]], name)
        for sweep in sweeps
        if (method := sweep.keys["method"]) in cut
    }
    return mean_with_interval((scores[cut.index[0]] - scores[cut.index[1]]).to_numpy())


def write_page(
    figures: Iterable[Path],
    provenance: Path,
    path: str,
    auc: pd.DataFrame,
    metrics: pd.DataFrame,
    note: str,
    **parts: Any,
) -> dict[str, Any]:
    """Write the report. Returns its tables, and the summary that `grouplink run` ends with."""
    shown = summary(auc, metrics, note)
    report_from_files(path, figures, provenance, note=note, **shown, **parts)
    return {**shown, "summary": "\n".join(table.text() for table in shown.values())}
