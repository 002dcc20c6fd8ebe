"""The plan of an experiment on a register: its columns, its graphs and its runs."""

import logging
import re
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grouplink.blocking.blockers import default_passes, pass_columns
from grouplink.blocking.candidates import count_pairs
from grouplink.clustering.methods import METHODS, cluster_graph, find_method
from grouplink.clustering.own import check_options
from grouplink.config.births import FAMILY, PAPER_SETS, Config
from grouplink.datasets import skye
from grouplink.datasets.births import SKYE_BIRTHS
from grouplink.errors import InputError
from grouplink.files.read import read_table
from grouplink.files.text import find_column
from grouplink.graph.types import from_edges
from grouplink.pipeline.inputs import checksums, own_code
from grouplink.pipeline.plan import Plan
from grouplink.records import roles
from grouplink.records.prepare import attribute_name, attributes
from grouplink.records.temporal import temporal_rule
from grouplink.records.types import MISSING, Column, Records

logger = logging.getLogger(__name__)
GENERATED = "generated_births.csv"
SHARD_RECORDS = 100_000


class Run(NamedTuple):
    """One method with one setting on one graph, at every threshold."""

    keys: dict[str, str]
    source: str  # "graph", "family" or "outside": the folder of the rule that makes it
    arguments: dict[Any, Any]  # for the method; for an outside clustering, its files by threshold
    graph: str = ""


@dataclass(kw_only=True)
class BirthsPlan(Plan):
    runs: dict[str, Run]  # by the stem of their files
    compared: list[str]  # the attributes of all the sets
    has_truth: bool
    indexers: dict[str, dict[str, str]]  # the checksums of the user's own

    @property
    def tables(self) -> list[str]:
        """Those that the report shows."""
        stems = (name.removesuffix(".csv") for name in self.results if re.fullmatch(r"\w+\.csv", name))
        return ["attributes" if stem == "table5" else stem for stem in stems if f"{stem}.csv" != GENERATED]

    @property
    def columns(self) -> list[str]:
        """Those to encode."""
        blocked = pass_columns([one for passes in self.config.blocking.values() for one in passes])
        return list(dict.fromkeys(filter(None, [*self.compared, *blocked, self.config.within])))

    @property
    def outside(self) -> list[str]:
        """The names of the user's own clusterings."""
        keys = (run.keys for run in self.runs.values() if run.source == "outside")
        return [key["method"] for key in keys if key["attribute_set"] == "outside"]

    def file(self, path: Path | None) -> dict[str, Any]:
        """How a job reads one of the user's files, or else the generated register."""
        return {
            "file": path or Path(GENERATED),
            "encoding": self.config.encoding,
            "checksum": self.inputs.get(str(path)),
        }

    def weighing(self, weighting: str) -> dict[str, Any]:
        """Only the options that a weighting uses, so that no other makes it run again."""
        return {
            "unweighted": {},
            "given": {"given": self.config.weights},
            "from_truth": {"within": self.config.within},
            "fellegi_sunter": {"within": self.config.within, "iterations": self.config.em_iterations},
        }[weighting]

    def sweep(self, run: str) -> str:
        return f"sweeps/{self.runs[run].source}/{run}.pkl"


def make_plan(config: Config) -> BirthsPlan:
    if config.dataset:
        config = _with_skye(config)
    truth_file = config.truth if isinstance(config.truth, Path) else None
    outside = (file for path in config.clusterings.values() for file in _files(path, config).values())
    inputs = checksums([config.records, truth_file, *outside])
    own = [method["method"] for method in config.methods if ":" in method["method"]]
    code = {name: own_code(name, config.folder) for name in own}
    indexers = (one.get("indexer", "") for passes in (config.blocking or {}).values() for one in passes)
    indexing = {name: own_code(name, None) for name in indexers if ":" in name}
    inputs |= {
        file: checksum for files in (code | indexing).values() for file, checksum in files.items() if file
    }

    if config.records:
        table = read_table(config.records, encoding=config.encoding)
    else:
        district = ["district"] * (config.rows > SKYE_BIRTHS)
        table = pd.DataFrame("?", [1], ["record_id", "birth_date", *roles.COMPARED, "family_id", *district])
    size = len(table) if config.records else config.rows
    if not size:
        raise InputError(f"{config.records} has no records")
    found = roles.find_roles(table, config.columns)
    if config.records and not config.dataset:
        named = (role if header == role else f"{role} from {header!r}" for role, header in found.items())
        logger.info("Roles: %s", ", ".join(named) or "none found")
    labels = found.get("family_id")
    if config.truth is True and not labels and (likely := find_column(table, *roles.TRUTHS[1:])):
        logger.warning("If %s is the truth, set `columns: {family_id: %s}`", likely, likely)
    has_truth = bool(truth_file or (config.truth and labels and table[labels].ne("").any()))
    if "from_truth" in config.weightings and not has_truth:
        raise InputError("the weighting from_truth needs a truth: set `truth`, or a family_id column")
    config = _with_columns(config, table)
    config = config.model_copy(update={"shards": config.shards or -(-size // SHARD_RECORDS)})

    _try_options(config)
    runs = _runs(config, code)
    notes = [
        config.note,
        "" if config.records else "Generated data, not real births",
        skye.NOTE if config.dataset else "",
        _check_dates(config, table),
        "The from_truth weights come from the truth, so their scores are in-sample"
        * ("from_truth" in config.weightings),
    ]
    return BirthsPlan(
        config=config,
        size=size,
        note=". ".join(note.rstrip(".") for note in notes if note),
        inputs=inputs,
        roles=found,
        results=_results(config, runs, has_truth),
        runs=runs,
        compared=_compared(config.attribute_sets or {}),
        has_truth=has_truth,
        indexers=indexing,
    )


def _with_skye(config: Config) -> Config:
    """The certificates are not public, so one clustering serves as the list of records."""
    folder = skye.fetch(Path("data", "skye").absolute())
    published = {
        name: folder / skye.clustering_file(name, 1).replace("1.0", "{threshold}") for name in skye.METHODS
    }
    return config.model_copy(
        update={
            "records": folder / skye.clustering_file("star", 1),
            "columns": {"record_id": "ds_ind_id"},
            "truth": folder / skye.TRUTH_FILE,
            "truth_pairs": True,
            "clusterings": published | config.clusterings,
        }
    )


def _files(path: Path, config: Config) -> dict[float | None, Path]:
    """An outside clustering's file, or its file for each threshold."""
    if "{threshold}" not in str(path):
        return {None: path}
    return {at: Path(str(path).replace("{threshold}", str(at))) for at in config.thresholds}


def _check_dates(config: Config, table: pd.DataFrame) -> str:
    """A note if the temporal rule has no dates to work on; an error if it was asked for."""
    dated = {"birth_date", "baptism_date"} & set(attributes(table, config.schema))
    if dated or not (config.methods and config.temporal_rule):
        return ""
    fix = "name it with `columns: {birth_date: HEADER}`, or set `temporal_rule: off`"
    if config.hard_rule or "temporal_rule" in config.model_fields_set:
        raise InputError(f"the temporal rule needs a column of birth or baptism dates: {fix}")
    logger.warning("No column of birth or baptism dates was found: %s", fix)
    return "No birth or baptism date was found, so the temporal rule is off"


def _compared(sets: dict[str, list[str]]) -> list[str]:
    """In an order that does not depend on the sets', so that rearranging those reruns nothing."""
    names = {name for attributes in sets.values() for name in attributes}
    return [*(name for name in roles.COMPARED if name in names), *sorted(names - set(roles.COMPARED))]


def _with_columns(config: Config, table: pd.DataFrame) -> Config:
    """The config with one name for each column, and with the defaults that these columns allow."""
    available = attributes(table, config.schema)
    column = partial(attribute_name, sources=available)

    def named(names: list[str]) -> list[str]:
        return list(dict.fromkeys(map(column, names)))

    within = config.within and column(config.within)
    sets = {name: named(columns) for name, columns in (config.attribute_sets or {}).items()}
    if not config.methods:
        sets = {}
    elif not sets and any(name in available for name in roles.NAMES):
        # Where two of the paper's sets come to the same columns, the narrower name is the true one.
        cut = {tuple(c for c in columns if c in available): name for name, columns in PAPER_SETS.items()}
        sets = {name: list(columns) for columns, name in cut.items()}
    elif not sets:
        raise InputError(
            "the records have no parents' names: name their headers under `columns`, "
            f"or list `attribute_sets` from {', '.join(available) or 'their columns'}"
        )
    compared = _compared(sets)
    blocking = {
        name: [one | {"columns": named(one["columns"])} if "columns" in one else one for one in passes]
        for name, passes in (config.blocking or {}).items()
    }
    weights = {column(name): weight for name, weight in config.weights.items()}
    if weights and (lacking := [name for name in compared if name not in weights]):
        raise InputError(f"`weights` lacks {', '.join(lacking)}: give each attribute a weight, if only 0")
    return config.model_copy(
        update={
            "within": within,
            "attribute_sets": sets,
            "blocking": blocking or ({"default": default_passes(compared)} if compared else {}),
            "comparators": {column(name): c for name, c in config.comparators.items()},
            "weights": weights,
        }
    )


def _try_options(config: Config) -> None:
    """Stages check the ranges of their own options, so run them on one blank record."""
    blank = Column(np.array([MISSING], np.int32), [])
    for passes in (config.blocking or {}).values():
        if ours := [one for one in passes if one["method"] != "recordlinkage"]:
            columns = dict.fromkeys(pass_columns(ours), blank)
            count_pairs(Records(pd.Index(["1"]), np.zeros(1, int), columns), ours)
    graph = from_edges(1, *np.empty((3, 0), np.int32))
    for options in (options for method in config.methods for options in config.settings(method)):
        if (name := options.pop("method")) in METHODS and options:
            cluster_graph(graph, name, [1], temporal_rule(1, None), ids=["1"], options=options)
        elif ":" in name:
            check_options(name, find_method(name, config.folder), options)


def _runs(config: Config, code: dict[str, dict[str, str]]) -> dict[str, Run]:
    runs, blockings = [], list(config.blocking or ())
    for attribute_set in config.attribute_sets or ():
        on_graphs = [method for method in config.methods if method["method"] != FAMILY]
        for weighting, method, blocking in product(config.weightings, on_graphs, blockings):
            for options in config.settings(method):
                name = options.pop("method")
                varied = {key: options[key] for key in config.grids.get(name, ())}
                varied |= {"blocking": blocking} if len(blockings) > 1 else {}
                setting = ", ".join(
                    f"{key}={'+'.join(map(str, value)) if isinstance(value, list) else value}"
                    for key, value in varied.items()
                )
                keys = _keys(attribute_set, weighting, name, setting)
                own = {"folder": config.folder, "checksum": code[name]} if name in code else {}
                graph = f"{attribute_set}.{weighting}.{blocking}"
                runs.append(Run(keys, "graph", {"options": options, **own}, graph))
        if len(on_graphs) < len(config.methods):
            runs.append(Run(_keys(attribute_set, "learnt", FAMILY), "family", {}))
    for name, path in config.clusterings.items():
        attribute_set = "all" if config.dataset and name in skye.METHODS else "outside"
        runs.append(Run(_keys(attribute_set, "", name), "outside", _files(path, config)))

    if not any(run.keys["setting"] for run in runs):
        for run in runs:
            del run.keys["setting"]
    stems = [".".join(re.sub(r"[^\w.-]+", "-", key) for key in run.keys.values() if key) for run in runs]
    folded = pd.Index(stems).str.casefold()
    if folded.has_duplicates:
        raise InputError(
            f"two runs would write {folded[folded.duplicated()][0]}.csv: make them differ by name"
        )
    return dict(zip(stems, runs, strict=True))


def _keys(attribute_set: str, weighting: str, method: str, setting: str = "") -> dict[str, str]:
    return {"attribute_set": attribute_set, "weighting": weighting, "method": method, "setting": setting}


def _results(config: Config, runs: dict[str, Run], has_truth: bool) -> list[str]:
    graphs = dict.fromkeys(run.graph for run in runs.values() if run.graph)
    tables = ["metrics", "auc", "best", "by_size"] if has_truth else ["sizes", "agreement"]
    tables += ["table5"] * bool(config.methods) + ["blocking"] * bool(graphs)
    tables += ["weights"] * bool(graphs and config.weightings != ["unweighted"])
    typeset = ["table5"] * bool(config.methods) + ["table6"] * has_truth
    several = len(config.methods) + len(config.clusterings) > 1
    figures = ["precision_recall", "categories"] if has_truth else ["sizes", *["agreement"] * several]
    return [
        "report.html",
        "summary.txt",
        *(f"{name}.csv" for name in tables),
        *(f"{name}.{kind}" for name in typeset for kind in ("md", "tex")),
        *(f"figures/{name}.{kind}" for name in figures for kind in ("png", "pdf")),
        *(f"clusters/{name}.csv" for name in runs),
        *(f"graphs/{name}.graphml" for name in graphs if config.graphml),
        *([] if config.records else [GENERATED]),
    ]
