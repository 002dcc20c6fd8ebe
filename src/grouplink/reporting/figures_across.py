"""Figures across an experiment's data sets."""

from itertools import cycle

import numpy as np
import pandas as pd

from grouplink.evaluation.categories import CATEGORIES
from grouplink.reporting.across import OVER_SEEDS, each_pool, methods_of
from grouplink.reporting.canvas import COLOURS, MARKERS, Paths, panels
from grouplink.reporting.figures import CATEGORY_COLOURS, LINES, plot_categories
from grouplink.reporting.study import Study, sentences
from grouplink.reporting.tables import HELD_OUT


def draw_datasets(table: pd.DataFrame, paths: Paths, study: Study) -> None:
    pools, methods = dict(each_pool(study, table)), methods_of(study)
    caption = sentences(
        "Held-out F1 of each method on each data set, with its 95% interval",
        HELD_OUT,
        OVER_SEEDS if len(pools) < len(study.scored) else "",
    )
    height, note = 0.9 + len(pools) * (0.15 + 0.08 * len(methods)), sentences(study.note)
    with panels([""], paths, xlabel="Held-out F1", note=note, caption=caption, height=height) as (panel,):
        panel.set_yticks(range(len(pools)), list(pools))
        panel.set_yticks(np.arange(len(pools) - 1) + 0.5, minor=True)
        panel.set_ylim(len(pools) - 0.5, -0.5)
        panel.grid(False, axis="y")
        panel.grid(True, "minor", "y")
        panel.tick_params(axis="y", which="both", length=0)
        offsets = np.linspace(-0.5, 0.5, len(methods) + 2)[1:-1]
        for method, offset, colour, marker in zip(methods, offsets, cycle(COLOURS), cycle(MARKERS)):
            rows = pd.concat(rows.set_index("method").reindex([method]) for rows in pools.values())
            places = np.arange(len(pools)) + offset
            panel.hlines(places, rows["held_out_low"], rows["held_out_high"], colour)
            label = study.names.method(method)
            panel.plot(rows["held_out_f1"], places, marker, color=colour, label=label, clip_on=False)
        panel.set_xlim(right=min(panel.get_xlim()[1], 1.005))


def draw_noise(table6: pd.DataFrame, paths: Paths, study: Study) -> None:
    """A panel for each method, and a line for each category's area."""
    table6 = table6[table6["dataset"].isin(study.by_noise)]
    curves = dict(list(table6.groupby(["dataset", "method"], sort=False)))
    titles = [
        study.names.method(method) + f"\n{study.names.of('dataset', entry)}" * (len(study.by_noise) > 1)
        for entry, method in curves
    ]
    graph = study.names.graph(*table6.iloc[0][["attribute_set", "weighting"]])
    caption = sentences(
        "The seven categories against noise, as their mean shares of the records over the thresholds",
        "Noise 1 is the generator's usual rate of errors",
        LINES,
        "Bands are 95% intervals for the mean over the seeds" if table6["seeds"].max() > 1 else "",
    )
    note = sentences(graph, next(about.note for about in study.scored if about.entry in study.by_noise))
    with panels(titles, paths, xlabel="Noise", ylabel="Share of records", note=note, caption=caption) as axes:
        for panel, rows in zip(axes, curves.values(), strict=True):
            plot_categories(panel, rows["noise"], rows)
            for category, colour in zip(CATEGORIES, CATEGORY_COLOURS, strict=True):
                mean, margin = rows[category], rows.get(f"{category}_margin", 0)
                panel.fill_between(rows["noise"], mean - margin, mean + margin, color=colour, alpha=0.2, lw=0)
