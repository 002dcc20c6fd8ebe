"""The figures of one data set, each drawn from one tidy table."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from grouplink.evaluation.areas import shares
from grouplink.evaluation.categories import CATEGORIES, GOOD, MEANINGS
from grouplink.reporting.canvas import COLOURS, MARKERS, Paths, panels
from grouplink.reporting.selection import GRAPH, IN_SAMPLE, best_settings, shown_curves
from grouplink.reporting.study import PLAIN_NAMES, GraphKey, Names, sentences

UNIT = (-0.03, 1.03)
THRESHOLD = "Similarity threshold"
LINES = "Solid lines are better high, dashed lines low"
SYMBOLS = "*PXph"
CATEGORY_COLOURS = ("#56B4E9", "#0072B2", "#009E73", "#000000", "#E69F00", "#CC79A7", "#D55E00")


def _styles(names: pd.Series, choices: Sequence[Any]) -> dict[str, Any]:
    return dict(zip(names.unique(), cycle(choices), strict=False))


def _method_panels(rows: pd.DataFrame, names: Names) -> list[tuple[str, pd.DataFrame]]:
    return [
        (f"{names.method(method)}\n{setting}".strip(), curve.sort_values("threshold", kind="stable"))
        for (method, setting), curve in rows.groupby(["method", "setting"], sort=False)
    ]


def _curve(panel: Axes, curve: pd.DataFrame, **style: Any) -> None:
    panel.plot(*curve.sort_values("threshold")[["recall", "precision"]].to_numpy().T, **style)


def _mark_thresholds(
    panel: Axes, rows: pd.DataFrame, colours: Sequence[str], room: tuple[float, float]
) -> None:
    """Write each point's threshold beside it, from the best F1 down, unless another is within `room`."""
    marked: list[np.ndarray] = []
    for k in np.argsort(-rows["f1"].to_numpy(), kind="stable"):
        point, threshold = (
            np.array([rows["recall"].iloc[k], rows["precision"].iloc[k]]),
            rows["threshold"].iloc[k],
        )
        if not np.isnan(threshold) and all(np.any(abs(point - other) > room) for other in marked):
            marked.append(point)
            side = "bottom" if point[1] < room[1] else "top"
            offset = (-3, 3 if side == "bottom" else -3)
            mark = panel.annotate(
                f"{threshold:g}", tuple(point), offset, textcoords="offset points", ha="right", va=side
            )
            mark.set(
                color=colours[k],
                size=6.5,
                in_layout=False,
                bbox={"fc": "white", "alpha": 0.75, "pad": 0.1, "lw": 0},
            )


def _point(panel: Axes, row: Any, symbol: str, **style: Any) -> None:
    style |= {"markersize": 9 if symbol == "*" else 6, "markeredgecolor": "black", "markeredgewidth": 0.4}
    panel.plot(row.recall, row.precision, symbol, clip_on=False, in_layout=False, **style)


def draw_precision_recall(
    metrics: pd.DataFrame, paths: Paths, note: str = "", names: Names = PLAIN_NAMES
) -> None:
    """The paper's Figure 7. A method without a threshold is a point in every panel."""
    rows = best_settings(metrics)
    swept, single = rows[rows["threshold"].notna()], rows[rows["threshold"].isna()]
    colour, marker = _styles(rows["attribute_set"], COLOURS), _styles(rows["attribute_set"], MARKERS)
    dashes = _styles(swept["weighting"], ["-", (0, (3, 1.5)), ":", "-."])
    symbol = _styles(single["method"], SYMBOLS)
    methods = swept["method"].unique()
    caption = sentences(
        "Figure 7. Precision and recall of the linked pairs, for each method and graph",
        "The points on a line are thresholds, and the best line shows their values where there is room"
        * len(methods[:1]),
        "A method without a threshold is a single point, coloured by its attribute set if it has one"
        * len(single[:1]),
        IN_SAMPLE if any(rows["setting"]) else "",
    )
    titles = list(map(names.method, methods)) or [""]
    with panels(
        titles, paths, xlabel="Recall", ylabel="Precision", note=sentences(note), caption=caption
    ) as axes:
        for panel, method in zip(axes, methods, strict=False):
            own = swept[swept["method"] == method]
            best = own[(own[GRAPH] == own.loc[own["f1"].idxmax(), GRAPH]).all(axis="columns")]
            _mark_thresholds(panel, best, best["attribute_set"].map(colour).tolist(), (0.2, 0.2))
            curves = sorted(own.groupby(GRAPH, sort=False), key=lambda curve: list(dashes).index(curve[0][1]))
            for (attributes, weighting), curve in curves:
                _curve(
                    panel,
                    curve,
                    color=colour[attributes],
                    marker=marker[attributes],
                    markerfacecolor=colour[attributes] if dashes[weighting] == "-" else "white",
                    linestyle=dashes[weighting],
                    label=names.graph(attributes, weighting).removesuffix(" weights"),
                )
        for panel in axes:
            panel.set(xlim=UNIT, ylim=UNIT, xticks=np.linspace(0, 1, 6))
            for row in single.itertuples():
                # Without lines, nothing else says what its colour means.
                attributes = names.graph(row.attribute_set) if swept.empty and row.weighting else ""
                label = ", ".join(filter(None, [names.method(row.method), attributes]))
                _point(panel, row, symbol[row.method], color=colour[row.attribute_set], label=label)


def draw_graph_precision_recall(
    metrics: pd.DataFrame, paths: Paths, note: str, names: Names, graph: GraphKey
) -> None:
    """Figure 7 for one graph, with the methods in one panel."""
    rows = shown_curves(metrics, graph)[0]
    colour, marker = _styles(rows["method"], COLOURS), _styles(rows["method"], MARKERS)
    symbol = _styles(rows["method"][rows["threshold"].isna()], SYMBOLS)
    caption = sentences(
        "Figure 7. Precision and recall of the linked pairs. The numbers are thresholds",
        IN_SAMPLE if any(rows["setting"]) else "",
    )
    note, frame = sentences(names.graph(*graph), note), (*map(names.method, colour), *symbol)
    with panels(
        [""], paths, xlabel="Recall", ylabel="Precision", note=note, caption=caption, frame=frame
    ) as (panel,):
        panel.set(xlim=UNIT, ylim=UNIT)
        _mark_thresholds(panel, rows, rows["method"].map(colour).tolist(), (0.07, 0.05))
        for method, curve in rows.groupby("method", sort=False):
            style = {"color": colour[method], "label": names.method(method)}
            if method in symbol:
                _point(panel, curve.iloc[0], symbol[method], **style)
            else:
                _curve(panel, curve, marker=marker[method], **style)


def _threshold_axis(panel: Axes, thresholds: pd.Series) -> None:
    panel.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    if thresholds.nunique() == 1:
        panel.set_xticks(thresholds.unique())


def plot_categories(panel: Axes, x: pd.Series, share: pd.DataFrame) -> None:
    for category, colour, marker in zip(CATEGORIES, CATEGORY_COLOURS, MARKERS, strict=True):
        panel.plot(
            x.to_numpy(),
            share[category].to_numpy(),
            color=colour,
            marker=marker,
            markerfacecolor=colour if category in GOOD else "white",
            linestyle="-" if category in GOOD else (0, (3, 1.5)),
            label=f"{category}: {MEANINGS[category][0]}",
        )


def draw_categories(
    metrics: pd.DataFrame,
    paths: Paths,
    note: str = "",
    xlabel: str = THRESHOLD,
    names: Names = PLAIN_NAMES,
    graph: GraphKey = (),
) -> None:
    """The paper's Figure 8."""
    rows, graph = shown_curves(metrics, graph)
    curves = _method_panels(rows, names)
    titles = [
        f"{title} at {curve['threshold'].item():g}" if curve["threshold"].count() == 1 else title
        for title, curve in curves
    ]
    caption = sentences(
        "Figure 8. " * (xlabel == THRESHOLD) + "The share of records in each of the seven categories",
        LINES if len(rows) > len(curves) else "SG, GS and GG_W are better low",
        IN_SAMPLE if any(rows["setting"]) else "",
    )
    note, frame = (
        sentences(names.graph(*graph), note),
        str([curve["threshold"].tolist() for _, curve in curves]),
    )
    with panels(
        titles, paths, xlabel=xlabel, ylabel="Share of records", note=note, caption=caption, frame=frame
    ) as axes:
        axes[0].set(ylim=UNIT, yticks=np.linspace(0, 1, 6))
        for panel, (_, curve) in zip(axes, curves, strict=True):
            _category_panel(panel, curve)


def _category_panel(panel: Axes, curve: pd.DataFrame) -> None:
    """A method with one clustering has bars for lines."""
    if len(curve) > 1:
        _threshold_axis(panel, curve["threshold"])
        plot_categories(panel, curve["threshold"], shares(curve))
        return
    panel.bar(range(len(CATEGORIES)), shares(curve).iloc[0], color=CATEGORY_COLOURS)
    panel.set_xticks(range(len(CATEGORIES)), CATEGORIES, rotation=45, ha="right", rotation_mode="anchor")
    panel.set_xlabel("")
    panel.grid(False, axis="x")


def draw_sizes(sizes: pd.DataFrame, paths: Paths, note: str = "", names: Names = PLAIN_NAMES) -> None:
    rows, graph = shown_curves(sizes)
    titles, curves = zip(*_method_panels(rows, names), strict=True)
    thresholds = np.unique(rows["threshold"].dropna())
    colour = dict(zip(thresholds, colormaps["viridis"](np.linspace(0.9, 0, len(thresholds))), strict=True))
    end = max(rows["size"].max() * 1.5, 10)
    ticks = [
        tick for tick in ([1, 2, 5, 10, 20, 50] if end < 100 else [10**k for k in range(9)]) if tick <= end
    ]
    caption = "The share of records in clusters of up to each size. A long tail means chains of wrong links"
    note, ylabel = sentences(names.graph(*graph), note), "Share of records, cumulative"
    with panels(titles, paths, xlabel="Cluster size", ylabel=ylabel, note=note, caption=caption) as axes:
        for panel, curve in zip(axes, curves, strict=True):
            panel.set(xscale="log", xlim=(0.9, end), ylim=UNIT)
            panel.set_xticks(ticks, [f"{tick // 1000}k" if tick >= 1000 else str(tick) for tick in ticks])
            panel.minorticks_off()
            for threshold, counts in curve.groupby("threshold", dropna=False):
                records = (counts["size"] * counts["clusters"]).cumsum().to_numpy()
                panel.step(
                    [*counts["size"], end],
                    [*records / records[-1], 1],
                    where="post",
                    color=colour.get(threshold, COLOURS[1]),
                    label="No threshold" if np.isnan(threshold) else f"Threshold {threshold:g}",
                )


def draw_agreement(agreement: pd.DataFrame, paths: Paths, note: str = "", names: Names = PLAIN_NAMES) -> None:
    """A panel per graph."""
    both = zip(agreement["method"], agreement["other_method"], strict=True)
    pairs = pd.Series([" and ".join(map(names.method, pair)) for pair in both], agreement.index, object)
    colour, marker = _styles(pairs, COLOURS), _styles(pairs, MARKERS)
    graphs = agreement.assign(pair=pairs).groupby(GRAPH, sort=False)
    titles = [names.graph(*graph) for graph, _ in graphs] or ["Agreement needs two methods"]
    used = agreement.reindex(columns=["method", "setting", "other_method", "other_setting"], fill_value="")
    settings = dict.fromkeys(names.method(*run) for run in used.to_numpy().reshape(-1, 2) if run[1])
    caption = sentences(
        "Pairwise F1 between each two methods: 1 when they link the same pairs, 0 when they share none",
        f"Each grid's first setting: {'; '.join(settings)}" if settings else "",
    )
    ylabel = "Agreement (pairwise F1)"
    with panels(
        titles, paths, xlabel=THRESHOLD, ylabel=ylabel, note=sentences(note), caption=caption
    ) as axes:
        for panel, (_, rows) in zip(axes, graphs, strict=False):
            panel.set_ylim(UNIT)
            _threshold_axis(panel, rows["threshold"].dropna())
            for pair, curve in rows.sort_values("threshold", kind="stable").groupby("pair", sort=False):
                if curve["threshold"].isna().all():
                    panel.axhline(curve["f1"].iloc[0], color=colour[pair], label=pair)
                else:
                    points = curve[["threshold", "f1"]].to_numpy().T
                    panel.plot(*points, color=colour[pair], marker=marker[pair], label=pair)
