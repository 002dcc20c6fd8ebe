"""One table of text, set for a terminal, Markdown or LaTeX."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field

from tabulate import tabulate

# tabulate's own escaping leaves no way to set a cell in bold, and misses brackets, stars and bars.
LATEX_ESCAPES = str.maketrans(
    {symbol: "\\" + symbol for symbol in "&%$#_{}"}
    | {symbol: "{" + symbol + "}" for symbol in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
LATEX_FLOAT = r"""\begin{table}
\centering\small
\caption{%s}
\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}
\end{table}
"""
PAGE_ROWS = 36


def _markdown(text: str) -> str:
    # An underscore within a word, as in GG_E, is not markup.
    return re.sub(r"[\\`*\[\]<>|$&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_ESCAPES)


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]
    words: int = 1  # this many columns hold words and align left; the rest hold numbers
    note: str = ""
    bold: set[tuple[int, int]] = field(default_factory=set)  # (row, column)

    def text(self) -> str:
        body = self._laid_out("simple", self.header, self.rows)
        note = textwrap.wrap(self.note, max(80, *map(len, body.splitlines())))
        return "\n".join([*filter(None, [self.caption]), body, *note, ""])

    def markdown(self) -> str:
        header, *rows = self._escaped(_markdown, "**{}**")
        parts = [_markdown(self.caption), self._laid_out("pipe", header, rows), _markdown(self.note)]
        return "\n\n".join(filter(None, parts)) + "\n"

    def latex(self) -> str:
        """A float for each page of rows. It needs booktabs, and with graphicx it shrinks to fit the line."""
        header, *rows = self._escaped(_latex, r"\textbf{{{}}}")
        caption = _latex(f"{re.sub(r'^Table [0-9]+[.] ', '', self.caption)} {self.note}")
        floats = []
        for start in range(0, max(len(rows), 1), PAGE_ROWS):
            body = self._laid_out("latex_raw", header, rows[start : start + PAGE_ROWS])
            for rule in (r"\toprule", r"\midrule", r"\bottomrule"):
                body = body.replace(r"\hline", rule, 1)
            floats.append(LATEX_FLOAT % ("Continued." if start else caption, body))
        return "\\clearpage\n\\addtocounter{table}{-1}\n".join(floats)

    def _laid_out(self, style: str, header: list[str], rows: list[list[str]]) -> str:
        sides = ["left" if column < self.words else "right" for column in range(len(header))]
        return tabulate(rows or [[""] * len(header)], header, style, disable_numparse=True, colalign=sides)

    def _escaped(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        return [
            [
                (bold if (row, column) in self.bold else "{}").format(escape(cell))
                for column, cell in enumerate(cells)
            ]
            for row, cells in enumerate([self.header, *self.rows], start=-1)
        ]
