"""An experiment's runs: each method with each of its settings on each graph of each data set."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from grouplink.config.births import FAMILY
from grouplink.datasets import skye
from grouplink.errors import InputError
from grouplink.pipeline.dataset import Dataset, outside_files


class Run(NamedTuple):
    """One method with one setting on one graph, at every threshold."""

    data: Dataset
    keys: dict[str, str]  # the columns that name it in the tables
    source: str  # "graph", "family" or "outside": which rule makes it
    arguments: dict[str, Any]  # for that rule's job
    graph: str = ""

    @property
    def shards(self) -> list[str]:
        """The files of its graph."""
        return self.data.shards(f"graphs/{self.graph}")

    @property
    def graphml(self) -> str:
        return ".".join(filter(None, [self.data.name, self.graph]))


def all_runs(datasets: Iterable[Dataset]) -> dict[str, Run]:
    """By the stem of their files."""
    runs = [run for data in datasets for run in _runs(data)]
    for optional in ("dataset", "setting"):
        if not any(run.keys[optional] for run in runs):
            for run in runs:
                del run.keys[optional]
    stems = [".".join(re.sub(r"[^\w.-]+", "-", key) for key in run.keys.values() if key) for run in runs]
    folded = pd.Index(stems).str.casefold()
    if folded.has_duplicates:
        raise InputError(
            f"two runs would write {folded[folded.duplicated()][0]}.csv: make them differ by name"
        )
    return dict(zip(stems, runs, strict=True))


def _runs(data: Dataset) -> Iterator[Run]:
    def keys(*values: str) -> dict[str, str]:
        names = ("dataset", "attribute_set", "weighting", "method", "setting")
        return dict(zip(names, (data.name, *values), strict=True))

    config = data.config
    on_graphs = [method for method in config.methods if method["method"] != FAMILY]
    for attribute_set in config.attribute_sets:
        for weighting, method, blocking in product(config.weightings, on_graphs, config.blocking):
            for options in config.settings(method):
                name = options.pop("method")
                varied = {key: options[key] for key in config.grids.get(name, ())}
                varied |= {"blocking": blocking} if len(config.blocking) > 1 else {}
                arguments = {"options": options, "folder": config.folder, "code": data.code.methods[name]}
                graph = f"{attribute_set}.{weighting}.{blocking}"
                yield Run(
                    data, keys(attribute_set, weighting, name, _setting(varied)), "graph", arguments, graph
                )
        if len(on_graphs) < len(config.methods):
            yield Run(data, keys(attribute_set, "learnt", FAMILY, ""), "family", {})
    for name, outside in config.clusterings.items():
        attribute_set = "all" if config.dataset and name in skye.METHODS else "outside"
        sources = {at: data.source(path) for at, path in outside_files(outside, config).items()}
        arguments = {"sources": sources, "pairs": outside.pairs, "thresholds": config.thresholds}
        yield Run(data, keys(attribute_set, "", name, ""), "outside", arguments)


def _setting(options: dict[str, Any]) -> str:
    return ", ".join(
        f"{key}={'+'.join(map(str, value)) if isinstance(value, list) else value}"
        for key, value in options.items()
    )
