"""Which figures and tables an experiment makes, and what their reader is told about it."""

from collections.abc import Mapping

from grouplink.config.births import Config
from grouplink.errors import InputError, unknown_name
from grouplink.pipeline.dataset import Dataset
from grouplink.pipeline.runs import Run
from grouplink.reporting.study import OUTSIDE, About, Figure, GraphKey, Names, Study


def describe(config: Config, entries: Mapping[str, list[Dataset]], runs: Mapping[str, Run]) -> Study:
    outside = (run.keys["method"] for run in runs.values() if _graph(run) == OUTSIDE)
    role_of = {header: role for datasets in entries.values() for role, header in datasets[0].roles.items()}
    labels = {role_of.get(name, name): label for name, label in config.labels.items()}
    names = Names(labels, tuple(dict.fromkeys(outside)))
    _check_labels(names, entries, runs)
    abouts = []
    for entry, datasets in entries.items():
        for data in datasets:
            own = [run for run in runs.values() if run.data is data]
            linked = [run for run in own if run.graph] or [run for run in own if run.source == "family"]
            keys = data.config
            abouts.append(
                About(
                    name=data.name,
                    entry=entry,
                    source=keys.dataset or ("file" if keys.records else "generated"),
                    file=", ".join(file.name for file in keys.files),
                    size=data.size,
                    seed=keys.seed,
                    noise=keys.noise,
                    note=data.note,
                    has_truth=data.has_truth,
                    temporal=bool(keys.temporal_rule),
                    thresholds=keys.thresholds,
                    sets=keys.attribute_sets,
                    graphs=list(dict.fromkeys(map(_graph, linked))),
                    methods=list(dict.fromkeys(run.keys["method"] for run in own)),
                )
            )
    return Study(config.name, names, abouts)


def _graph(run: Run) -> GraphKey:
    return run.keys["attribute_set"], run.keys["weighting"]


def _check_labels(names: Names, entries: Mapping[str, list[Dataset]], runs: Mapping[str, Run]) -> None:
    keys = ("method", "attribute_set", "weighting")
    kinds = {key: list(dict.fromkeys(filter(None, (run.keys[key] for run in runs.values())))) for key in keys}
    kinds["dataset"] = list(filter(None, entries))
    kinds["attribute"] = [name for datasets in entries.values() for name in datasets[0].compared]
    known = [name for used in kinds.values() for name in used]
    if unknown := [name for name in names.labels if name not in known]:
        raise InputError(f"labels: {unknown_name('name', unknown[0], dict.fromkeys(known))}")
    for kind, used in kinds.items():
        shown: dict[str, str] = {}
        for name in used:
            other = shown.setdefault(label := names.of(kind, name), name)
            if other != name and names.labels.keys() & {name, other}:
                raise InputError(
                    f"labels: {other} and {name} would both be called {label!r}: make them differ"
                )


def figures(study: Study, scores_only: bool) -> dict[str, Figure]:
    """By the stem of their files. A stem that names no data set shows the first that has such a figure."""
    found = {}
    if study.several and study.scored:
        found["datasets"] = Figure("datasets")
    if study.by_noise:
        found["noise"] = Figure("noise")
    for about in study.datasets:
        described = ["sizes", "agreement"][: len(about.methods)]
        for kind in ["precision_recall", "categories"] if about.has_truth else described:
            found.setdefault(kind, Figure(kind, about.name))
            if not scores_only:
                graphs = about.graphs if about.has_truth and len(about.graphs) > 1 else []
                for graph in [(), *graphs]:
                    found[".".join(filter(None, [kind, about.name, *graph]))] = Figure(
                        kind, about.name, graph
                    )
    return found


def tables(datasets: list[Dataset], runs: Mapping[str, Run], study: Study) -> list[str]:
    on_graphs = [run for run in runs.values() if run.graph]
    wanted = {
        "datasets": study.several and study.scored,
        **dict.fromkeys(["metrics", "auc", "best", "by_size", "table6"], study.scored),
        "published": any(about.beside_paper for about in study.scored),
        "findings": any(about.repeats_paper for about in study.scored),
        **dict.fromkeys(["sizes", "agreement"], len(study.scored) < len(datasets)),
        "table5": any(data.compared for data in datasets),
        "blocking": on_graphs,
        "weights": any(run.keys["weighting"] != "unweighted" for run in on_graphs),
    }
    return [f"{stem}.{kind}" for stem, made in wanted.items() if made for kind in ("csv", "md", "tex")]
