"""The plan for one data set of an experiment: its files, its columns and the code that it runs."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from grouplink.blocking.blockers import Pass, pass_columns
from grouplink.config.births import Config, Outside
from grouplink.datasets import skye
from grouplink.datasets.births import SKYE_BIRTHS
from grouplink.errors import InputError
from grouplink.pipeline import defaults
from grouplink.pipeline.inputs import checksums
from grouplink.pipeline.reading import Source, Sources, read_source
from grouplink.pipeline.stages import Code, checked_code
from grouplink.records import roles

logger = logging.getLogger(__name__)
SHARD_RECORDS = 100_000


@dataclass(kw_only=True)
class Dataset:
    name: str  # empty in an experiment without `datasets`
    config: Any  # with every default filled in
    size: int
    note: str
    inputs: dict[str, str]  # checksums of its files
    code: Code
    roles: dict[str, str]  # the header that took each
    has_truth: bool
    compared: list[str]  # the attributes of all the sets
    training: list[Pass]  # the pairs from which Fellegi-Sunter weights are learnt
    several: Sources | None = None  # if `records` is a list
    across: bool = False  # whether only records of different files are compared

    @property
    def folder(self) -> str:
        """Under work/data."""
        return self.name or "births"

    @property
    def generated(self) -> str:
        return f"generated_births{'.' * bool(self.name)}{self.name}.csv"

    @property
    def columns(self) -> list[str]:
        """Those to encode."""
        passes = [*self.training, *(one for passes in self.config.blocking.values() for one in passes)]
        return list(dict.fromkeys(filter(None, [*self.compared, *pass_columns(passes), self.config.within])))

    def file(self, stem: str) -> str:
        return f"data/{self.folder}/{stem}.pkl"

    def shards(self, stem: str) -> list[str]:
        return [self.file(f"{stem}.{shard}") for shard in range(self.config.shards)]

    def source(self, path: Path | list[Path] | None) -> Source | Sources:
        """How a job reads one of the user's files, or else the generated register."""
        if self.several and isinstance(path, list):
            return self.several
        if not isinstance(path, Path):
            return Source(Path(self.generated))
        header_row = self.config.header_row if path == self.config.records else None
        return Source(path, self.config.encoding, self.inputs[str(path)], header_row)

    def weighing(self, weighting: str) -> dict[str, Any]:
        """Only the options that a weighting uses, so that no other makes it run again."""
        config = self.config
        return {
            "unweighted": {},
            "given": {"given": config.weights},
            "from_truth": {"within": config.within},
            "fellegi_sunter": {
                "within": config.within,
                "iterations": config.em_iterations,
                "passes": self.training,
            },
        }[weighting]


def plan_dataset(name: str, config: Config) -> Dataset:
    if config.dataset:
        config = _with_skye(config)
    truth_file = config.truth if isinstance(config.truth, Path) else None
    outside = (file for one in config.clusterings.values() for file in outside_files(one, config).values())
    inputs = checksums([*config.files, truth_file, *outside])
    files = tuple(
        Source(file, config.encoding, inputs[str(file)], config.header_row) for file in config.files
    )
    several, across = Sources(files, config.schema, config.match) if len(files) > 1 else None, False
    if several:
        tables = several.stacked()
        tables.describe()
        config, table, across = (
            defaults.with_shared_columns(config, tables),
            tables.labelled,
            not tables.births,
        )
    elif files:
        table = read_source(files[0])
    else:
        district = ["district"] * (config.rows > SKYE_BIRTHS)
        table = pd.DataFrame("?", [1], ["record_id", "birth_date", *roles.COMPARED, "family_id", *district])
    if not (size := len(table) if config.records else config.rows):
        raise InputError(f"{config.records} has no records")

    config, truth_note = defaults.with_truth(config, table)
    found = roles.find_roles(table, config.columns)
    if config.records and not config.dataset:
        named = (role if header == role else f"{role} from {header!r}" for role, header in found.items())
        logger.info("Roles%s: %s", name and f" in {name}", ", ".join(named) or "none found")
    labels = found.get("family_id")
    has_truth = bool(truth_file or (config.truth and labels and table[labels].ne("").any()))
    if not has_truth and "from_truth" in config.weightings:
        raise InputError("the weighting from_truth needs a truth: set `truth`, or a family_id column")
    if not has_truth and config.scores_only:
        raise InputError("`scores_only` needs a truth: set `truth`, or a family_id column")
    config, date_note = defaults.with_dates(defaults.with_columns(config, table), table)
    config = config.model_copy(update={"shards": config.shards or -(-size // SHARD_RECORDS)})
    compared = defaults.compared_attributes(config.attribute_sets or {})
    learns = compared and "fellegi_sunter" in config.weightings

    notes = [
        config.note,
        "" if config.records else "Generated data, not real births",
        skye.NOTE if config.dataset else "",
        truth_note,
        date_note,
        "The from_truth weights come from the truth, so even their held-out scores are in-sample"
        * ("from_truth" in config.weightings),
    ]
    return Dataset(
        name=name,
        config=config,
        size=size,
        note=". ".join(note.rstrip(".") for note in notes if note),
        inputs=inputs,
        code=checked_code(config),
        roles=found,
        has_truth=has_truth,
        compared=compared,
        training=defaults.passes_for(config, table, compared) if learns else [],
        several=several,
        across=across,
    )


def outside_files(outside: Outside, config: Config) -> dict[float | None, Path]:
    """An outside clustering's file, or its file for each threshold."""
    if "{threshold}" not in str(outside.file):
        return {None: outside.file}
    return {at: Path(str(outside.file).replace("{threshold}", str(at))) for at in config.thresholds}


def _with_skye(config: Config) -> Config:
    """The certificates are not public, so one clustering serves as the list of records."""
    folder = skye.fetch(Path("data", "skye").absolute())
    published = {
        name: Outside(file=folder / skye.clustering_file(name, 1).replace("1.0", "{threshold}"), pairs=False)
        for name in skye.METHODS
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
