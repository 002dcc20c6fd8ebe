"""The config of an experiment on a register. `link` and `review` read their keys from it too."""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from grouplink.blocking.blockers import BLOCKERS
from grouplink.blocking.candidates import MAX_PAIRS
from grouplink.clustering.methods import METHODS
from grouplink.clustering.one_to_one import ONE_TO_ONE
from grouplink.comparison.comparators import COMPARATORS
from grouplink.comparison.weights import ITERATIONS
from grouplink.config.base import Count, Experiment, File, Name, OneOrMore, Share, beside_config
from grouplink.config.choices import checked_choice
from grouplink.errors import InputError, unknown_name
from grouplink.evaluation.alignment import Unlisted
from grouplink.evaluation.areas import check_weights
from grouplink.evaluation.categories import Mapping
from grouplink.graph.build import FLOOR, MAX_EDGES, Missing
from grouplink.records.date_text import DateOrder
from grouplink.records.prepare import DEFAULT_SCHEMA, Schema
from grouplink.records.roles import COMPARED, NAMES
from grouplink.records.sources import named_paths
from grouplink.records.temporal import SIBLING_GAPS

PAPER_SETS = {"all": COMPARED, "names_and_addresses": (*NAMES, "address"), "names": NAMES}
FAMILY = "family"
_FOR_ALL_DATASETS = (
    "name",
    "out",
    "experiment",
    "datasets",
    "labels",
    "mapping",
    "area_weights",
    "scores_only",
)
_OFF = ("false", "off", "no", "none", "null", "~")


def _method(choice: object) -> dict[str, Any]:
    return checked_choice("method", {**METHODS, ONE_TO_ONE: lambda: None, FAMILY: lambda: None}, choice)


def _distinct(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


def _located(value: Any, info: ValidationInfo) -> Path | list[Path]:
    """One file, or a list of several."""
    names = value if isinstance(value, list | tuple) else [value]
    if not names or not all(isinstance(name, str | Path) for name in names):
        raise InputError("write the name of a file, or a list of several such as [1915.csv, 1940.csv]")
    paths = [*named_paths(beside_config(Path(name), info) for name in names).values()]
    return paths if len(paths) > 1 else paths[0]


Some = Field(min_length=1)
Distinct = AfterValidator(_distinct)
Method = Annotated[dict[str, Any], BeforeValidator(_method)]
Comparator = Annotated[dict[str, Any], BeforeValidator(partial(checked_choice, "comparator", COMPARATORS))]
Pass = Annotated[dict[str, Any], BeforeValidator(partial(checked_choice, "blocker", BLOCKERS))]
Passes = Annotated[list[Pass], Some, OneOrMore]
Files = Annotated[Path | list[Path], BeforeValidator(_located)]
Weighting = Literal["unweighted", "fellegi_sunter", "from_truth", "given"]


class Outside(BaseModel):
    """A clustering made elsewhere. Unless `pairs` says, the file's content decides whether it lists links."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    file: Path
    pairs: bool | None = None


class Keys(Experiment):
    """config/README.md describes each key. None stands for a default that depends on the records."""

    dataset: Literal["skye"] | None = None
    records: Files | None = None
    match: dict[str, str] = Field(default_factory=dict)
    rows: Count = 17_613
    noise: Annotated[float, Field(ge=0, le=10)] = 1
    columns: dict[str, str] = Field(default_factory=dict)
    header_row: NonNegativeInt | None = None
    missing: Annotated[tuple[str, ...], OneOrMore] = DEFAULT_SCHEMA.missing
    date_order: DateOrder | None = DEFAULT_SCHEMA.date_order
    baptism_days: int = DEFAULT_SCHEMA.baptism_days
    truth: File | bool = True
    truth_pairs: bool = False
    unlisted: Unlisted | None = None

    blocking: dict[Name, Passes] | None = None
    within: str | None = None
    shards: Annotated[int, Field(ge=1, le=1000)] | None = None
    max_pairs: Count = MAX_PAIRS

    attribute_sets: Annotated[dict[Name, Annotated[list[str], Some, OneOrMore, Distinct]], Some] | None = None
    comparators: dict[str, Comparator] = Field(default_factory=dict)
    weightings: Annotated[list[Weighting], Some, OneOrMore, Distinct] = ["unweighted", "fellegi_sunter"]
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    em_iterations: Count = ITERATIONS
    missing_rule: Missing = "one_sided"
    floor: Share = FLOOR
    max_edges: Count = MAX_EDGES
    graphml: bool = False

    methods: Annotated[list[Method], OneOrMore] = [{"method": m} for m in ("components", "star", "robust")]
    grids: dict[str, dict[str, Annotated[list[Any], Some, OneOrMore]]] = Field(default_factory=dict)
    thresholds: Annotated[list[Share], Some, OneOrMore] = [0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]
    temporal_rule: tuple[tuple[NonNegativeInt, NonNegativeInt], ...] = SIBLING_GAPS
    hard_rule: bool = False
    clusterings: dict[Name, Outside] = Field(default_factory=dict)

    mapping: Mapping = "greedy"
    area_weights: dict[str, float] = Field(default_factory=dict)
    labels: dict[str, Annotated[str, Some]] = Field(default_factory=dict)
    scores_only: bool = False

    @property
    def schema(self) -> Schema:  # type: ignore[override]
        return Schema(self.columns, self.missing, self.date_order, self.baptism_days)

    @property
    def files(self) -> list[Path]:
        """Those of the records."""
        return self.records if isinstance(self.records, list) else [self.records] if self.records else []

    def settings(self, method: dict[str, Any]) -> list[dict[str, Any]]:
        """The method with each combination of the values in its grid."""
        grid = self.grids.get(method["method"], {})
        return [
            {**method, **_method({"method": method["method"], **dict(zip(grid, values, strict=True))})}
            for values in product(*grid.values())
        ]

    @field_validator("truth", "temporal_rule", mode="before")
    @classmethod
    def _switch(cls, value: Any, info: ValidationInfo) -> Any:
        word = str(value).lower()
        if word in ("true", "on", "yes"):
            return True if info.field_name == "truth" else SIBLING_GAPS
        if word in _OFF:
            return False if info.field_name == "truth" else ()
        nested = isinstance(value, list | tuple) and all(isinstance(gap, list | tuple) for gap in value)
        if info.field_name == "temporal_rule" and not nested:
            raise InputError("write `off`, or a list of ranges of days such as [[0, 2], [273, 14610]]")
        return value

    @field_validator("blocking", mode="before")
    @classmethod
    def _one_blocking(cls, value: Any) -> Any:
        return value if isinstance(value, dict) and "method" not in value else {"default": value}

    @field_validator("thresholds")
    @classmethod
    def _ascending(cls, thresholds: list[float]) -> list[float]:
        return sorted({round(threshold, 6) for threshold in thresholds})

    @field_validator("clusterings", mode="before")
    @classmethod
    def _outside_files(cls, value: Any, info: ValidationInfo) -> Any:
        def located(entry: Any) -> Any:
            keys = entry if isinstance(entry, dict) else {"file": entry}
            named = isinstance(keys.get("file"), str | Path)
            return keys | {"file": beside_config(Path(keys["file"]), info)} if named else keys

        return {name: located(entry) for name, entry in value.items()} if isinstance(value, dict) else value

    def check(self, given: set[str]) -> None:
        """Refuse keys that contradict each other. `given` are those that the user wrote."""
        names = [method["method"] for method in self.methods]
        _ = self.schema
        check_weights(self.area_weights)
        for name in self.grids:
            if name not in names:
                raise InputError(f"grids: {unknown_name('method', name, names)}")
        for method in self.methods:
            self.settings(method)
        everything = [*names, *self.clusterings]
        fixed = sorted(given & {"truth", "columns", "rows", "noise"})
        problems = {
            "there is nothing to run: list `methods` or `clusterings`": not (everything or self.dataset),
            "the skye data set has no records to link: set `methods: []`": self.dataset
            and (names or self.records),
            f"the skye data set has its own records and truth: remove `{'`, `'.join(fixed)}`": (
                self.dataset and fixed
            ),
            "`unlisted` needs a file as `truth`: in a family_id column, an empty cell is unlabelled": (
                self.unlisted and isinstance(self.truth, bool) and not self.dataset
            ),
            f"`match` and the method {ONE_TO_ONE} are for several files: list them under `records`": (
                (len(self.files) < 2 and ONE_TO_ONE in names) or (len(self.files) == 1 and self.match)
            ),
            "a method stands twice: vary its options under `grids`": len(set(everything)) < len(everything),
            f"the threshold {self.thresholds[0]} is below the graph's floor of {self.floor}: lower `floor`": (
                self.thresholds[0] < self.floor and set(names) - {FAMILY}
            ),
            "temporal_rule: write each gap as [fewest days, most days]": any(
                low > high for low, high in self.temporal_rule
            ),
            "`weights` go with the weighting `given`: set both or neither": (
                bool(self.weights) != ("given" in self.weightings)
            ),
            "`truth_pairs` needs a file of pairs as `truth`": self.truth_pairs
            and isinstance(self.truth, bool),
            **{
                f"`{key}` is for a generated register: remove it or `records`": self.records and key in given
                for key in ("rows", "noise")
            },
            "`scores_only` keeps no graph: remove it or `graphml`": self.scores_only and self.graphml,
        }
        if problem := next((message for message, found in problems.items() if found), None):
            raise InputError(problem)


class Config(Keys):
    # Each entry holds the keys that it overrides, once for each of its noises and seeds.
    datasets: dict[Name, list[Keys]] = Field(default_factory=dict)

    def with_keys_of(self, entry: Keys) -> "Config":
        overrides = {key: getattr(entry, key) for key in entry.model_fields_set}
        return self.model_copy(update=overrides | {"datasets": {}})

    @field_validator("datasets", mode="before")
    @classmethod
    def _each_noise_and_seed(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, dict):
            raise InputError("give each a name, as in {north: {records: north.csv}, made_up: {rows: 5000}}")
        return {name: _variants(name, entry, info.data["folder"]) for name, entry in value.items()}

    @model_validator(mode="after")
    def _keys_agree(self) -> "Config":
        if not self.datasets:
            self.check(self.model_fields_set)
        elif self.records or self.dataset or self.clusterings or isinstance(self.truth, Path):
            raise InputError(
                "with `datasets`, each has its own records, truth and clusterings: move them there"
            )
        for name, variants in self.datasets.items():
            if len({(entry.noise, entry.seed) for entry in variants}) < len(variants):
                raise InputError(f"datasets.{name}: a noise or a seed stands twice")
            try:
                self.with_keys_of(variants[0]).check(variants[0].model_fields_set)
            except InputError as error:
                raise InputError(f"datasets.{name}: ", *error.args) from error
        return self


def _variants(name: str, entry: Any, folder: Path) -> list[dict[str, Any]]:
    keys = entry if isinstance(entry, dict) else {"records": entry}
    keys = {key: value for key, value in keys.items() if value != ""}
    if shared := [key for key in keys if key in _FOR_ALL_DATASETS]:
        raise InputError(f"`{shared[0]}` holds for the whole experiment: move it out of {name}")
    lists = {key: keys[key] for key in ("noise", "seed") if keys.get(key) and isinstance(keys[key], list)}
    if lists and keys.keys() & {"records", "dataset"}:
        raise InputError(f"{name} is not generated, so it takes no list under `{next(iter(lists))}`")
    return [
        keys | dict(zip(lists, values, strict=True)) | {"folder": folder}
        for values in product(*lists.values())
    ]
