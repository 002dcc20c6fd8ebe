"""The plan of an experiment on one or more tables of records: their runs, and the results to make."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from grouplink.config.births import Config
from grouplink.errors import InputError
from grouplink.pipeline import outputs
from grouplink.pipeline.dataset import Dataset, plan_dataset
from grouplink.pipeline.plan import Plan
from grouplink.pipeline.runs import Run, all_runs
from grouplink.reporting.study import Figure, Study


@dataclass(kw_only=True)
class BirthsPlan(Plan):
    datasets: dict[str, Dataset]  # by their folders under work/data
    runs: dict[str, Run]  # by the stem of their files
    study: Study
    figures: dict[str, Figure]  # by the stem of their files
    tables: list[str]  # file names

    def resolved(self) -> dict[str, Any]:
        configs = {
            data.name: data.config.model_dump(mode="json", exclude={"datasets"})
            | {"columns": data.config.columns | data.roles}
            | ({"rows": None, "noise": None} if data.config.records else {})
            for data in self.datasets.values()
        }
        if not self.config.datasets:
            return configs[""]
        shared = self.config.model_dump(mode="json", exclude={"datasets"})
        own = {name: {k: v for k, v in keys.items() if v != shared[k]} for name, keys in configs.items()}
        return shared | {"datasets": own}

    def sweep(self, name: str) -> str:
        return f"sweeps/{self.runs[name].source}/{name}.pkl"

    def runs_on(self, folder: str) -> list[str]:
        return [name for name, run in self.runs.items() if run.data.folder == folder]

    def parts(self) -> Iterator[str]:
        """The files that hold the rows of the tables, in order."""
        for folder, data in self.datasets.items():
            runs = self.runs_on(folder)
            yield from (f"scores/{name}.pkl" for name in runs if data.has_truth)
            yield data.file("ranks" if data.has_truth else "description")
            if data.compared:
                yield data.file("attributes")
            if any(self.runs[name].graph for name in runs):
                yield from (data.file(f"blocking/{name}") for name in data.config.blocking)
                weighted = (name for name in data.config.weightings if name != "unweighted")
                yield from (data.file(f"weights/{name}") for name in weighted)

    def drawn_from(self, stem: str) -> list[str]:
        """A graph's figures wait only for its own scores, so that drawing overlaps with clustering."""
        figure = self.figures[stem]
        if not figure.graph:
            return ["tables.pkl"]
        return [
            f"scores/{name}.pkl"
            for name, run in self.runs.items()
            if run.data.name == figure.dataset
            and (run.source == "outside" or run.keys["attribute_set"] == figure.graph[0])
            and (run.source != "graph" or run.keys["weighting"] == figure.graph[1])
        ]


def make_plan(config: Config) -> BirthsPlan:
    entries = dict(_datasets(config)) if config.datasets else {"": [plan_dataset("", config)]}
    datasets = [data for variants in entries.values() for data in variants]
    runs = all_runs(datasets)
    study = outputs.describe(config, entries, runs)
    figures, tables = outputs.figures(study, config.scores_only), outputs.tables(datasets, runs, study)
    kept = [] if config.scores_only else datasets
    graphs = (run.graphml for run in runs.values() if run.data.config.graphml and run.graph)
    return BirthsPlan(
        config=config,
        size=max(data.size for data in datasets),
        note=study.note,
        inputs={
            file: checksum for data in datasets for file, checksum in (data.inputs | data.code.files).items()
        },
        results=[
            "report.html",
            "summary.txt",
            *tables,
            *(f"figures/{stem}.{kind}" for stem in figures for kind in ("png", "pdf", "txt")),
            *(f"clusters/{name}.csv" for name in runs if kept),
            *(f"graphs/{name}.graphml" for name in dict.fromkeys(graphs)),
            *(data.generated for data in kept if not data.config.records),
        ],
        datasets={data.folder: data for data in datasets},
        runs=runs,
        study=study,
        figures=figures,
        tables=tables,
    )


def _datasets(config: Config) -> Iterator[tuple[str, list[Dataset]]]:
    """Each entry of `datasets`, with a data set for each of its noises and seeds."""
    for entry, variants in config.datasets.items():
        varied = [key for key in ("noise", "seed") if len({getattr(keys, key) for keys in variants}) > 1]
        ends = ("".join(f"-{key}{getattr(keys, key):.12g}" for key in varied) for keys in variants)
        names = (entry + end.replace(".", "_").replace("+", "") for end in ends)
        try:
            yield (
                entry,
                [plan_dataset(n, config.with_keys_of(k)) for n, k in zip(names, variants, strict=True)],
            )
        except InputError as error:
            raise InputError(f"datasets.{entry}: ", *error.args) from error
