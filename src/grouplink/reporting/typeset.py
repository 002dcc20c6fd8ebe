"""Every table of an experiment, ready for a file, the page or a terminal."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from grouplink.evaluation.categories import CATEGORIES
from grouplink.reporting import across, paper
from grouplink.reporting.study import About, Names, Study, Tables, sentences
from grouplink.reporting.table import Table
from grouplink.reporting.tables import (
    best_table,
    by_size_table,
    plain_table,
    size_summary,
    stacked,
    table5,
    table6,
)

Maker = Callable[[pd.DataFrame, str, Names], Table]


def _plain(caption: str, *notes: str, places: int = 3) -> Maker:
    return lambda rows, note, names: plain_table(caption, rows, places, names, sentences(note, *notes))


def _metrics(rows: pd.DataFrame, note: str, names: Names) -> Table:
    caption = "Pairwise scores, and records in each category, for every clustering."
    return _plain(caption)(rows.loc[:, : CATEGORIES[-1]], note, names)


def _blocking(rows: pd.DataFrame, note: str, names: Names) -> Table:
    make = _plain(
        "The pairs that blocking keeps.",
        "The reduction ratio is the share of all pairs that it spares",
        "Pairs completeness, which needs a truth, is the share of true pairs that it keeps",
        places=5,
    )
    # A blocking that has no name is filed as "default", even if it is the user's own.
    return make(rows.replace({"blocking": {"default": "As configured"}}), note, names)


def _weights(rows: pd.DataFrame, note: str, names: Names) -> Table:
    make = _plain(
        "The weight of each attribute.",
        "m is the chance that the attribute is identical in a true pair, and u in a random pair",
        "A weight is log2(m/u), or 0 if that is negative",
        places=4,
    )
    numbers = rows.drop(columns=["weighting", "converged"], errors="ignore").groupby(
        rows["weighting"], sort=False
    )
    return stacked([(names.of("weighting", name), make(part, note, names)) for name, part in numbers])


# Those whose rows each belong to one data set.
MAKERS: dict[str, Maker] = {
    "best": best_table,
    "by_size": by_size_table,
    "table5": table5,
    "sizes": size_summary,
    "metrics": _metrics,
    "auc": _plain("Areas under the curves, for every graph and setting."),
    "agreement": _plain("Pairwise F1 between each two methods."),
    "blocking": _blocking,
    "weights": _weights,
}


def summaries(tables: Tables, study: Study) -> Tables:
    """The tidy tables that are made from the scores of all the data sets."""
    made = {"table6": across.by_pool(study, partial(across.pooled_areas, tables))}
    if study.several:
        made["datasets"] = across.by_pool(study, partial(across.pooled_f1, tables))
    if any(about.beside_paper for about in study.scored):
        made["published"] = paper.beside_published(made["table6"], study)
    if any(about.repeats_paper for about in study.scored):
        made["findings"] = across.by_pool(study, partial(paper.findings, tables))
    return made


def of_dataset(stem: str, tables: Tables, about: About, names: Names) -> Table | None:
    rows = about.rows(tables[stem]) if stem in tables else []
    return MAKERS[stem](rows, about.note, names) if len(rows) else None


def of_all(stem: str, tables: Tables, study: Study) -> Table:
    if stem == "table6" and not study.several:
        return table6(tables["auc"], tables["metrics"], study.note, study.names)
    together = {
        "table6": across.pooled_table6,
        "datasets": across.datasets_table,
        "published": paper.published_table,
        "findings": paper.findings_table,
    }
    if stem in together:
        return together[stem](tables[stem], study)
    parts = [
        (study.title(about), table)
        for about in study.datasets
        if (table := of_dataset(stem, tables, replace(about, note=study.note), study.names))
    ]
    return stacked(parts) if parts else MAKERS[stem](tables[stem], study.note, study.names)


def warning(tables: Tables) -> str:
    rough = "weights" in tables and "no" in set(tables["weights"].get("converged", ()))
    return "EM did not converge, so the Fellegi-Sunter weights are rough: raise em_iterations." * rough


def summary(tables: Tables, study: Study) -> str:
    """What `grouplink run` ends with."""
    stems = ["datasets", "table6", "findings", "sizes"] if study.several else ["best", "table6", "sizes"]
    shown = [of_all(stem, tables, study).text() for stem in stems if stem in tables]
    shown.append("There is no truth to score them." * ("sizes" in tables))
    return "\n\n".join(part.rstrip() for part in [*shown, warning(tables)] if part) + "\n"
