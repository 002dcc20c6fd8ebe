"""The frame that every figure shares: small multiples and one legend, for a journal's page or a phone."""

import textwrap
import threading
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from math import ceil
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from grouplink.files.write import atomic
from grouplink.reporting.study import sentences

Paths = Sequence[Path | str]
# Okabe and Ito's colours, which stay distinct with colour blindness, and three of Tol's.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"),
    *("#882255", "#999933", "#332288"),
)
MARKERS = "os^Dv<>"  # seven against ten, so that 70 curves differ
STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 8,
    "axes.titley": 1.0,
    "font.size": 8,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "legend.columnspacing": 1.2,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "legend.handlelength": 2.4,
    "lines.linewidth": 1.1,
    "lines.markeredgewidth": 0.8,
    "lines.markersize": 3.2,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "figure.dpi": 300,
    "text.parse_math": False,  # users' names stay text
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
}
WIDTH, ROW_HEIGHT, ALONE_HEIGHT = 4.8, 1.95, 3.1  # inches
_STYLE_IN_USE = threading.Lock()  # matplotlib's settings are global, and jobs can share a process


class _Sheet:
    """Panels with one y scale, in two columns."""

    def __init__(self, titles: tuple[str, ...], xlabel: str, ylabel: str, height: float) -> None:
        columns = min(len(titles), 2)
        rows = ceil(len(titles) / columns)
        self.figure = Figure((WIDTH, height or (ROW_HEIGHT * rows if columns > 1 else ALONE_HEIGHT)))
        FigureCanvasAgg(self.figure)
        grid, self.axes = self.figure.add_gridspec(rows, columns), list[Axes]()
        for place, title in enumerate(titles):
            panel = self.figure.add_subplot(
                grid[place], sharey=self.axes[0] if place else None, xlabel=xlabel
            )
            letter = f"({ascii_lowercase[place]}) " if 1 < len(titles) <= len(ascii_lowercase) else ""
            panel.set_title(
                "\n".join(textwrap.fill(line, 68 // columns) for line in (letter + title).splitlines())
            )
            panel.set_ylabel("" if place % columns else ylabel)
            panel.tick_params(labelleft=not place % columns, width=0.6, length=2.5)
            self.axes.append(panel)

    @cached_property
    def extent(self) -> Bbox:
        """In inches, once it is laid out with its legend."""
        ConstrainedLayoutEngine().execute(self.figure)  # The figure's own would run again for each file.
        spare = None
        if len(self.axes) > 1 and len(self.axes) % 2:
            spare = Bbox([[self.axes[1].get_position().x0, 0], [1, self.axes[-1].get_position().y1]])
        return _with_legend(self.figure, spare)


@lru_cache(maxsize=4)
def _shared_sheet(frame: Hashable, *shape: Any) -> _Sheet:
    return _Sheet(*shape)


@contextmanager
def panels(
    titles: Sequence[str],
    paths: Paths,
    *,
    xlabel: str = "",
    ylabel: str = "",
    note: str = "",
    caption: str = "",
    height: float = 0,
    frame: Hashable = None,
) -> Iterator[list[Axes]]:
    """Axes, one per title. On exit, labelled lines get a legend and each path is written.

    A `.txt` takes the caption and the note. A PDF is for a journal, and holds neither. A PNG may be pasted
    anywhere, so the note is drawn under it. Figures whose scales and legend are the same may give the same
    `frame`, and are then laid out only once.
    """
    shape = tuple(titles), xlabel, ylabel, height
    with _STYLE_IN_USE, matplotlib.style.context(["default", STYLE]):
        sheet = _shared_sheet(frame, *shape) if frame else _Sheet(*shape)
        for panel in sheet.axes:
            for plotted in [*panel.lines, *panel.patches, *panel.texts]:
                plotted.remove()
        yield sheet.axes
        for path in map(Path, paths):
            with atomic(path) as temporary:
                if path.suffix == ".txt":
                    temporary.write_bytes(f"{sentences(caption, note)}\n".encode())
                elif path.suffix == ".pdf":
                    sheet.figure.savefig(temporary, bbox_inches=sheet.extent, metadata={"CreationDate": None})
                else:
                    _save_with_note(sheet.figure, sheet.extent, note, temporary)


def _with_legend(figure: Figure, spare: Bbox | None) -> Bbox:
    """Put an entry for each label in the spare place if they fit, else below. Returns the whole in inches."""
    lines = (line for panel in figure.axes for line in panel.lines)
    entries = {
        str(line.get_label()): line for line in lines if not str(line.get_label()).startswith("_child")
    }
    whole, inches = figure.bbox_inches.frozen(), figure.dpi_scale_trans.inverted()
    if entries and spare:
        labels = [textwrap.fill(label, 30) for label in entries]
        legend = figure.legend(
            entries.values(),
            labels,
            loc="upper left",
            bbox_to_anchor=spare,
            borderpad=0,
            labelspacing=0.3,
            handlelength=1.8,
        )
        if whole.contains(*legend.get_window_extent().transformed(inches).corners()[2]):
            return whole
    for columns in (2, 1) if entries else ():
        figure.legends.clear()
        labels = [textwrap.fill(label, 70) for label in entries]
        legend = figure.legend(
            entries.values(),
            labels,
            ncols=columns,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=0,
        )
        box = legend.get_window_extent().transformed(inches)
        if box.width <= WIDTH or columns == 1:
            return Bbox.union([whole, box])
    return whole


def _save_with_note(figure: Figure, drawn: Bbox, note: str, path: Path) -> None:
    top = (drawn.y0 - 0.04) / figure.get_figheight()
    text = figure.text(0.01, top, textwrap.fill(note, 88), size=7, color="#555555", va="top")
    box = text.get_window_extent().transformed(figure.dpi_scale_trans.inverted()).padded(0.04)
    figure.savefig(path, bbox_inches=Bbox.union([drawn, box]) if note else drawn)
    text.remove()
