"""What the reader of a figure or table needs besides its numbers: the data behind it, and names in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

Tables = dict[str, pd.DataFrame]  # tidy, by the stem of their files
GraphKey = tuple[str, ...]  # an attribute set and a weighting
PAPER_GRAPH = ("names", "unweighted")
PAPER_METHODS = ("components", "star", "robust")
OUTSIDE = ("outside", "")  # the graph of a clustering made elsewhere
NAMES = {
    "method": {
        "components": "Connected components",
        "star": "Star clustering",
        "robust": "Robust graph clustering",
        "hierarchical": "Hierarchical clustering",
        "one_to_one": "One-to-one matching",
        "family": "Family model (ours)",
        "conn_comp": "Connected components",
        "clip_orig": "CLIP",
    },
    "attribute_set": {
        "all": "All attributes",
        "names_and_addresses": "Names and addresses",
        "names": "Names only",
        "well_filled": "Well-filled columns",
    },
    "weighting": {
        "fellegi_sunter": "Fellegi-Sunter weights",
        "from_truth": "weights from the truth",
        "given": "given weights",
        "learnt": "learnt weights",
    },
    "attribute": {
        **{
            f"{parent}_{part}": f"{parent.title()}'s {words}"
            for parent in ("mother", "father")
            for part, words in (("first", "first name"), ("last", "surname"), ("occupation", "occupation"))
        },
        "address": "Address",
        "marriage_date": "Marriage date",
    },
}


def sentences(*parts: str) -> str:
    return " ".join(part.rstrip(".") + "." for part in parts if part)


@dataclass(frozen=True)
class Names:
    labels: Mapping[str, str] = field(default_factory=dict)  # the user's
    outside: tuple[str, ...] = ()  # clusterings made elsewhere, which must not pass for our methods

    def of(self, column: str, key: str) -> str:
        """A value of one of the tables' key columns, in words."""
        if key in self.labels:
            return self.labels[key]
        if column == "method" and key in self.outside:
            return f"{key} (outside)"
        return NAMES.get(column, {}).get(key, key)

    def method(self, method: str, setting: str = "") -> str:
        return self.of("method", method) + f" ({setting})" * bool(setting)

    def graph(self, attribute_set: str, weighting: str = "") -> str:
        if (attribute_set, weighting) == OUTSIDE:
            return "Made elsewhere"
        return ", ".join(
            filter(None, [self.of("attribute_set", attribute_set), self.of("weighting", weighting)])
        )


PLAIN_NAMES = Names()


@dataclass(frozen=True, kw_only=True)
class About:
    """One data set."""

    name: str = ""  # as in the tables' `dataset`; empty if they have none
    entry: str = ""  # of the config's `datasets`, which may stand for several seeds and noises
    source: str = "file"  # or "generated" or "skye"
    file: str = ""  # without its folder
    size: int
    seed: int = 0
    noise: float = 1
    note: str = ""
    has_truth: bool
    temporal: bool = True
    thresholds: list[float]
    sets: dict[str, list[str]]
    graphs: list[GraphKey]
    methods: list[str]

    @property
    def repeats_paper(self) -> bool:
        return PAPER_GRAPH in self.graphs and set(PAPER_METHODS) <= set(self.methods)

    @property
    def beside_paper(self) -> bool:
        """Whether any of its curves has a row in the published Table 6."""
        on_graph = PAPER_GRAPH in self.graphs and not set(PAPER_METHODS).isdisjoint(self.methods)
        return on_graph or self.source == "skye"

    def shared_name(self, method: str) -> str:
        """The Skye files call one of the paper's methods by another name."""
        return "components" if (self.source, method) == ("skye", "conn_comp") else method

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["dataset"] == self.name].drop(columns="dataset") if self.name else table


class Figure(NamedTuple):
    kind: str
    dataset: str = ""
    graph: GraphKey = ()


@dataclass(frozen=True)
class Study:
    name: str
    names: Names
    datasets: list[About]

    @property
    def several(self) -> bool:
        """Whether the tables have a `dataset` column."""
        return bool(self.datasets[0].name)

    @property
    def scored(self) -> list[About]:
        return [about for about in self.datasets if about.has_truth]

    @property
    def by_noise(self) -> list[str]:
        """The entries that have several levels of noise."""
        entries = dict.fromkeys(about.entry for about in self.scored)
        return [entry for entry in entries if len({a.noise for a in self.scored if a.entry == entry}) > 1]

    @property
    def pools(self) -> list[list[About]]:
        """The scored data sets, with those that differ only in their seed together."""
        entries = list(dict.fromkeys(about.entry for about in self.scored))
        keys = sorted({(entries.index(about.entry), about.noise) for about in self.scored})
        return [[a for a in self.scored if (a.entry, a.noise) == (entries[k], noise)] for k, noise in keys]

    def pool_name(self, about: About) -> str:
        return self.names.of("dataset", about.entry) + f", noise {about.noise:g}" * (
            about.entry in self.by_noise
        )

    def title(self, about: About) -> str:
        seeds = {other.seed for other in self.datasets if other.entry == about.entry}
        return self.pool_name(about) + f", seed {about.seed}" * (len(seeds) > 1)

    @property
    def note(self) -> str:
        """For whatever shows all the data sets."""
        notes = {self.names.of("dataset", about.entry): about.note for about in self.datasets}
        if len(set(notes.values())) == 1:
            return self.datasets[0].note
        return ". ".join(f"{name}: {note}" for name, note in notes.items() if note)
