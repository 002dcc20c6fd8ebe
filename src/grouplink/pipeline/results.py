"""The jobs from clusterings to tables, figures and the report. Rows travel as tidy tables by name."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grouplink.blocking.candidates import Candidates
from grouplink.blocking.quality import blocking_quality, tally
from grouplink.evaluation.agreement import agreement, size_distribution
from grouplink.evaluation.areas import areas
from grouplink.evaluation.categories import Mapping
from grouplink.evaluation.ranking import leaders
from grouplink.evaluation.sweeps import Sweep, score_sweep
from grouplink.files.write import atomic, write_table
from grouplink.records.sources import JOINT, SOURCE
from grouplink.records.types import Records
from grouplink.reporting import typeset
from grouplink.reporting.study import Figure, Study, Tables, sentences
from grouplink.reporting.tables import attribute_counts


def rows_of(dataset: str, **tables: pd.DataFrame) -> Tables:
    """The tables with the data set's name, if it has one, as their first column."""
    for table in tables.values():
        if dataset and "dataset" not in table:
            table.insert(0, "dataset", dataset)
    return tables


def join(parts: Iterable[Tables]) -> Tables:
    found = defaultdict(list)
    for part in parts:
        for name, rows in part.items():
            found[name].append(rows)
    return {
        name: pd.concat(list(filter(len, rows)) or rows, ignore_index=True) for name, rows in found.items()
    }


def clusters_table(records: Records, sweep: Sweep) -> pd.DataFrame:
    headers = ("cluster_id" if np.isnan(at) else str(at) for at in sweep.thresholds)
    columns = {header: records.ids[labels] for header, labels in zip(headers, sweep.labels, strict=True)}
    if records.source is None:
        return pd.DataFrame({"record_id": records.ids, **columns})
    source, _, ids = (records.ids.str.partition(JOINT).get_level_values(k) for k in range(3))
    return pd.DataFrame({SOURCE: source, "record_id": ids, **columns})


def count_attributes(records: Records, attributes: list[str], dataset: str) -> Tables:
    return rows_of(dataset, table5=attribute_counts(records, attributes))


def measure_blocking(
    records: Records,
    candidates: Iterable[Candidates],
    blocking: str,
    dataset: str,
    truth: np.ndarray | None = None,
    across: bool = False,
) -> Tables:
    total = np.sum([tally(shard, truth) for shard in candidates], axis=0)
    row = {
        "blocking": blocking,
        **blocking_quality(total, len(records), truth, records.source if across else None),
    }
    return rows_of(dataset, blocking=pd.DataFrame([row]))


def evaluate(truth: np.ndarray, sweep: Sweep, mapping: Mapping) -> Tables:
    return {"metrics": score_sweep(truth, sweep, mapping)}


def rank(sweeps: Iterable[Sweep], scores: Iterable[Tables], dataset: str, **arguments: Any) -> Tables:
    best, by_size = leaders(metrics=join(scores)["metrics"], sweeps=list(sweeps), **arguments)
    return rows_of(dataset, best=best, by_size=by_size)


def describe(sweeps: Iterable[Sweep], dataset: str) -> Tables:
    sweeps = list(sweeps)
    return rows_of(dataset, sizes=pd.concat(map(size_distribution, sweeps)), agreement=agreement(sweeps))


def tabulate(
    parts: Iterable[Tables], paths: list[str], study: Study, area_weights: dict[str, float]
) -> Tables:
    """Write every table as CSV, Markdown and LaTeX, and return them all."""
    tables = join(parts)
    if "metrics" in tables:
        tables["auc"] = areas(tables["metrics"], area_weights)
        tables |= typeset.summaries(tables, study)
    shown = cache(partial(typeset.of_all, tables=tables, study=study))
    for path in map(Path, paths):
        if path.suffix == ".csv":
            # Rounded, so that the last bits of one machine's arithmetic do not show.
            write_table(tables[path.stem].round(12), path)
            continue
        with atomic(path) as temporary:
            table = shown(path.stem)
            temporary.write_bytes((table.latex() if path.suffix == ".tex" else table.markdown()).encode())
    return tables


def draw(parts: Iterable[Tables], figure: Figure, paths: list[str], study: Study) -> None:
    from grouplink.reporting import figures, figures_across

    tables, names = join(parts), study.names
    if figure.kind == "datasets":
        return figures_across.draw_datasets(tables["datasets"], paths, study)
    if figure.kind == "noise":
        return figures_across.draw_noise(tables["table6"], paths, study)
    about = next(about for about in study.datasets if about.name == figure.dataset)
    rows = about.rows(tables["metrics" if about.has_truth else figure.kind])
    note = sentences(study.title(about), about.note)
    if figure.kind == "categories":
        return figures.draw_categories(rows, paths, note, names=names, graph=figure.graph)
    if figure.graph:
        return figures.draw_graph_precision_recall(rows, paths, note, names, figure.graph)
    drawers: dict[str, Callable[..., None]] = {
        "precision_recall": figures.draw_precision_recall,
        "sizes": figures.draw_sizes,
        "agreement": figures.draw_agreement,
    }
    return drawers[figure.kind](rows, paths, note, names)


def report_from_files(path: str, figures: Iterable[Path], provenance: Path, **parts: Any) -> None:
    from grouplink.reporting.report import write_page

    write_page(path, "report_authors.html", figures, json.loads(provenance.read_bytes()), **parts)


def write_report(
    tables: Tables,
    pictures: Iterable[Path],
    provenance: Path,
    path: str,
    study: Study,
    figures: dict[str, Figure],
) -> str:
    """Write the report, and return the summary that `grouplink run` ends with."""
    from grouplink.reporting.report import births_parts, write_page

    parts = births_parts(tables, study, figures)
    write_page(path, "report.html", pictures, json.loads(provenance.read_bytes()), **parts)
    return typeset.summary(tables, study)
