"""An experiment on one self-contained page. It is made from totals alone, so it holds no record."""

import base64
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from grouplink.evaluation.categories import CATEGORIES, GOOD, MEANINGS
from grouplink.files.write import atomic
from grouplink.reporting import across, paper, typeset
from grouplink.reporting.selection import GRAPH, shown_curves, with_keys
from grouplink.reporting.study import PAPER_METHODS, About, Figure, GraphKey, Study, Tables, sentences
from grouplink.reporting.tables import curves_table, decimal, interval, table6


def write_page(
    path: Path | str, template: str, pictures: Iterable[Path], provenance: dict[str, Any], /, **parts: Any
) -> None:
    """`pictures` are PNG files, each with its caption beside it if it has one."""
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.globals |= {
        "pictures": {png.stem: _picture(png) for png in pictures},
        "files": provenance["results"],
        "provenance": yaml.safe_dump(
            _for_sharing(provenance), default_flow_style=None, sort_keys=False, allow_unicode=True
        ),
        "meanings": MEANINGS,
        "good": GOOD,
        "decimal": decimal,
        "interval": interval,
    }
    with atomic(Path(path)) as temporary:
        temporary.write_text(pages.get_template(template).render(parts), encoding="utf-8", newline="\n")


def _picture(png: Path) -> dict[str, str]:
    caption = png.with_suffix(".txt")
    return {
        "data": base64.b64encode(png.read_bytes()).decode(),
        "caption": caption.read_text("utf-8").strip() if caption.exists() else "",
    }


def _for_sharing(provenance: dict[str, Any]) -> dict[str, Any]:
    """The provenance with each file's name in place of its path, which could name a person or a machine."""

    def shortened(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: shortened(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(shortened, value))
        return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value

    inputs = [f"{checksum}  {Path(file).name}" for file, checksum in provenance["inputs"].items()]
    return shortened(
        {key: value for key, value in provenance.items() if key != "results"} | {"inputs": inputs}
    )


def births_parts(tables: Tables, study: Study, figures: dict[str, Figure]) -> dict[str, Any]:
    """What report.html shows of an experiment on registers."""
    stems = {figure: stem for stem, figure in figures.items()}
    drawn = {figure.dataset for figure in figures.values() if figure.kind not in ("datasets", "noise")}
    together = [*("datasets", "table6") * study.several, "published", "findings"]
    scores = across.each_pool(study, tables["datasets"]) if "datasets" in tables else ()
    return {
        "name": study.name,
        "note": study.note,
        "study": study,
        "names": study.names,
        "warning": typeset.warning(tables),
        "whole": {stem: typeset.of_all(stem, tables, study) for stem in together if stem in tables},
        "leaders": [(name, _leaders(rows)) for name, rows in scores],
        "chapters": [
            _chapter(tables, study, about, stems) for about in study.datasets if about.name in drawn
        ],
        "firmness": _firmness(tables["findings"]) if study.several and "findings" in tables else None,
        "paper_thresholds": paper.THRESHOLDS,
    }


def _firmness(findings: pd.DataFrame) -> dict[str, int]:
    totals = findings.groupby("finding")[["holds", "seeds"]].sum()
    always, never = totals["holds"].eq(totals["seeds"]).sum(), totals["holds"].eq(0).sum()
    return {"findings": len(totals), "always": always, "never": never}


def _leaders(best: pd.DataFrame) -> dict[str, Any]:
    """The first method, the others, and the best of the paper's three."""
    winner, *others = rows = with_keys(best).to_dict("records")
    of_paper = [
        row for row in rows if row["method"] in PAPER_METHODS and (row["weighting"] or "f1" not in row)
    ]
    return {"winner": winner, "others": others, "of_paper": of_paper}


def _chapter(tables: Tables, study: Study, about: About, stems: dict[Figure, str]) -> dict[str, Any]:
    shown = (stem for stem in typeset.MAKERS if stem != "metrics")
    chapter: dict[str, Any] = {
        "about": about,
        "title": study.title(about),
        "tables": {stem: typeset.of_dataset(stem, tables, about, study.names) for stem in shown},
        "figures": {figure.kind: stem for figure, stem in stems.items() if figure[1:] == (about.name, ())},
    }
    if not about.has_truth:
        scores = about.rows(tables["agreement"])["f1"]
        return chapter | {"agreement": scores.describe().map(decimal).to_dict() if len(scores) else None}

    best, metrics = with_keys(about.rows(tables["best"])), with_keys(about.rows(tables["metrics"]))
    usual, winner = shown_curves(metrics)[1], best.iloc[0]
    # A winner without a graph, such as the family model, shows in the best graph of its attributes.
    alike = metrics[(metrics["attribute_set"] == winner["attribute_set"]) & metrics["threshold"].notna()]
    by_f1 = alike.sort_values("f1", ascending=False, kind="stable")[GRAPH].itertuples(index=False, name=None)
    graphs = about.graphs or [usual]
    opened = next(graph for graph in (tuple(winner[GRAPH]), *by_f1, usual, graphs[0]) if graph in graphs)

    def view(graph: GraphKey) -> dict[str, Any]:
        name, rows = study.names.graph(*graph), shown_curves(metrics, graph)[0]
        fallback = chapter["figures"]["categories"] if graph == usual else ""
        return {
            "name": name,
            "open": graph == opened,
            "precision_recall": stems.get(Figure("precision_recall", about.name, graph), ""),
            "categories": stems.get(Figure("categories", about.name, graph), fallback),
            "areas": table6(about.rows(tables["auc"]), metrics, about.note, study.names, graph),
            "curves": curves_table(
                sentences("Scores at each threshold", name), rows, about.note, study.names
            ),
        }

    labelled = winner[list(CATEGORIES)].sum()
    return chapter | _leaders(best) | {"labelled": labelled, "views": list(map(view, graphs))}
