"""Checking a config's blockers, comparators and methods, and noting the code behind them."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grouplink.blocking.blockers import BLOCKERS, pass_columns
from grouplink.blocking.candidates import count_pairs
from grouplink.clustering.methods import METHODS, cluster_graph
from grouplink.comparison.comparators import COMPARATORS
from grouplink.config.births import Config
from grouplink.graph.types import from_edges
from grouplink.pipeline.inputs import own_code, registered_code
from grouplink.plugins import check_call, import_callable, is_own, name_and_options
from grouplink.records.temporal import temporal_rule
from grouplink.records.types import MISSING, Column, Records


class Code(NamedTuple):
    """The checksums of the user's own code, by the jobs that must run again when it changes."""

    blockers: dict[str, str]
    comparators: dict[str, str]
    methods: dict[str, dict[str, str]]

    @property
    def files(self) -> dict[str, str]:
        parts = [self.blockers, self.comparators, *self.methods.values()]
        return {file: checksum for part in parts for file, checksum in part.items() if file}


def checked_code(config: Config) -> Code:
    passes = [one for passes in (config.blocking or {}).values() for one in passes]
    _try_passes(passes)
    _try_methods(config)
    keyed = [{key: value for key, value in one.items() if key != "columns"} for one in passes]
    blockers = _code(BLOCKERS, keyed, ["the records"], config.folder)
    for indexer in filter(is_own, (one["indexer"] for one in passes if one["method"] == "recordlinkage")):
        blockers |= own_code(indexer, None)
    return Code(
        blockers,
        _code(COMPARATORS, config.comparators.values(), ["one text", "another"], config.folder),
        {
            one["method"]: _code(METHODS, config.settings(one), ["a graph"], config.folder)
            for one in config.methods
        },
    )


def _code(
    table: Mapping[str, Callable[..., Any]], choices: Iterable[dict[str, Any]], given: list[str], folder: Path
) -> dict[str, str]:
    code = registered_code(table)
    for name, options in map(name_and_options, choices):
        if is_own(name):
            check_call(name, import_callable(name, folder), given, options)
            code |= own_code(name, folder)
    return code


def _try_passes(passes: list[dict[str, Any]]) -> None:
    """Stages check the ranges of their own options, so run them on one blank record."""
    if ours := [one for one in passes if one["method"] in BLOCKERS.keys() - {"recordlinkage"}]:
        columns = dict.fromkeys(pass_columns(ours), Column(np.array([MISSING], np.int32), []))
        count_pairs(Records(pd.Index(["1"]), np.zeros(1, int), columns), ours)


def _try_methods(config: Config) -> None:
    graph = from_edges(1, *np.empty((3, 0), np.int32))
    for name, options in (
        name_and_options(one) for method in config.methods for one in config.settings(method)
    ):
        if name in METHODS and options:
            cluster_graph(graph, name, [1], temporal_rule(1, None), ids=["1"], options=options)
