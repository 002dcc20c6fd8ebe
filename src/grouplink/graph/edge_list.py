"""A graph from anyone's table of edges."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.comparison.compare import SCALE, millionths
from grouplink.compiled import in_threads
from grouplink.errors import InputError
from grouplink.files.text import find_column, source_of, where
from grouplink.graph.types import Graph, from_edges
from grouplink.partitions import pack_unordered
from grouplink.records.memberships import id_pairs

SIMILARITIES = ("similarity", "sim", "match_probability", "probability", "score", "weight")


def read_edges(edges: pd.DataFrame, ids: pd.Index | None = None) -> tuple[Graph, pd.Index]:
    """The graph of a table of text, and its records: `ids`, or else those of the edges in string order."""
    header = find_column(edges, *SIMILARITIES)
    fractions = [name for name, cells in edges.head(100).items() if cells.str.fullmatch(r"0?[.,]\d+").any()]
    if header is None and len(edges.columns) == 3 and len(fractions) == 1:
        header = fractions[0]
    if header is None and len(edges.columns) != 3:
        raise InputError(
            f"{source_of(edges)} needs two ids and a similarity in each row: give it just those "
            "three columns, or name the similarity's column 'similarity'"
        )
    left, right = id_pairs(edges.drop(columns=[header] if header else []))
    header = header or next(name for name in edges.columns if name not in (left.name, right.name))

    if re.search(r"dist|dissim|diff|cost", header, re.IGNORECASE):
        raise InputError(
            f"{source_of(edges)}: {header!r} looks like a distance, but high values link: "
            "give a similarity from 0 to 1, such as 1 minus the distance, under the header 'similarity'"
        )

    # Ids and similarities repeat, so each is read once.
    (a, lefts), (b, rights), (codes, numbers) = in_threads(pd.factorize, (left, right, edges[header]))
    similarity = _similarities(edges[header], codes, numbers)
    ends = pa.array(lefts.append(rights).array).cast(pa.large_string())
    if ids is None:
        ids = pd.Index(pd.arrays.ArrowStringArray(pc.unique(ends).sort()))
    places = pc.index_in(ends, pa.array(ids.array)).fill_null(-1).to_numpy().astype(np.int64)
    a, b = places[a], places[len(lefts) + b]
    if len(unknown := np.flatnonzero((a < 0) | (b < 0))):
        name = (left if a[unknown[0]] < 0 else right).iloc[unknown[0]]
        raise InputError(
            f"{where(edges, unknown)}: the records lack an id, such as {name!r}: add or correct it"
        )

    rows = np.flatnonzero(a != b)
    pairs = pack_unordered(a, b)[rows]
    order = np.argsort(pairs)
    rows, again = rows[order], np.diff(pairs[order], prepend=-1) == 0
    if len(clashes := np.flatnonzero(again[1:] & (np.diff(similarity[rows]) != 0))):
        both = np.sort(rows[clashes[0] : clashes[0] + 2])
        raise InputError(f"{where(edges, both)} give one pair of ids two similarities: keep one")
    rows = rows[~again]
    return from_edges(len(ids), a[rows], b[rows], similarity[rows]), ids


def _similarities(cells: pd.Series, codes: np.ndarray, distinct: pd.Index) -> np.ndarray:
    """Millionths, from numbers that may have a decimal comma or a per cent sign."""
    text = pc.replace_substring(pa.array(distinct.array), ",", ".")
    bare = pc.utf8_rtrim(text, "% \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")
    readable = pc.match_substring_regex(bare, r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
    numbers = np.asarray(pc.if_else(readable, bare, "nan").cast(pa.float64()))
    numbers = np.where(pc.ends_with(text, "%"), numbers / 100, numbers)[codes]
    if len(wrong := np.flatnonzero(~(abs(numbers - 0.5) < 0.5 + 0.5 / SCALE))):
        raise InputError(
            f"{where(cells, wrong)}: a similarity in {cells.name!r} must be a number from 0 to 1, "
            f"not {cells.iloc[wrong[0]]!r}: correct or rescale it"
        )
    return millionths(numbers)
