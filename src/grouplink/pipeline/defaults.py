"""The parts of a config that a table's own columns settle: what to compare, the blocking and the truth."""

import logging
import re
from functools import partial
from typing import Any

import pandas as pd

from grouplink.blocking.blockers import Pass, default_passes
from grouplink.clustering.one_to_one import ONE_TO_ONE
from grouplink.config.births import PAPER_SETS, Config
from grouplink.errors import InputError
from grouplink.files.text import find_column
from grouplink.plugins import is_own
from grouplink.records import roles
from grouplink.records.kind import table_kind
from grouplink.records.prepare import attribute_name, attributes
from grouplink.records.stack import Stack

logger = logging.getLogger(__name__)
# They help blocking even where no set compares them. A date could stop a run that has no other use for it.
HELPERS = ("address", "mother_occupation", "father_occupation")
# For a table that is not a register:
MOST_COLUMNS = 20
ALL_PAIRS_RECORDS = 3000
LARGEST_BLOCK = 1000


def is_register(config: Config, table: pd.DataFrame) -> bool:
    return roles.names_parents(attributes(table, config.schema))


def compared_attributes(sets: dict[str, list[str]]) -> list[str]:
    """In an order that does not depend on the sets', so that rearranging those reruns nothing."""
    names = {name for columns in sets.values() for name in columns}
    return [*(name for name in roles.COMPARED if name in names), *sorted(names - set(roles.COMPARED))]


def with_shared_columns(config: Config, tables: Stack) -> Config:
    """For several files, the config of the one table that they make. Any file's header may name a column."""

    def shared(name: str) -> str:
        return tables.find_column(name) or name

    def with_names(one: Pass) -> Pass:
        return {**one, "columns": [*map(shared, one["columns"])]} if one.get("columns") else one

    update: dict[str, Any] = {
        "columns": {"family_id": truth} if (truth := find_column(tables.table, *roles.TRUTHS)) else {},
        "date_order": None,
        "within": config.within and shared(config.within),
        "attribute_sets": {
            key: [*map(shared, names)] for key, names in (config.attribute_sets or {}).items()
        },
        "blocking": {key: [*map(with_names, passes)] for key, passes in (config.blocking or {}).items()},
        "comparators": {shared(name): choice for name, choice in config.comparators.items()},
        "weights": {shared(name): weight for name, weight in config.weights.items()},
    }
    if not tables.births:
        update |= _unless_given(config, temporal_rule=(), methods=[*config.methods, {"method": ONE_TO_ONE}])
    return config.model_copy(update=update)


def with_truth(config: Config, table: pd.DataFrame) -> tuple[Config, str]:
    """Outside a register, person_id or cluster_id is the truth. Returns a note if one is taken so."""
    if config.truth is not True or "family_id" in {*config.columns, *roles.find_roles(table, config.columns)}:
        return config, ""
    if not (likely := find_column(table, *roles.TRUTHS[1:])):
        return config, ""
    labels, linked = table[likely], find_column(table, *roles.LINK_OUTPUTS)
    if is_register(config, table) or linked or labels[labels != ""].is_unique:
        logger.warning("If %s is the truth, set `columns: {family_id: %s}`", likely, likely)
        return config, ""
    # Such groups are one thing each, not siblings.
    update = {"columns": config.columns | {"family_id": likely}} | _unless_given(config, temporal_rule=())
    return config.model_copy(update=update), f"The truth is the column {likely}"


def with_columns(config: Config, table: pd.DataFrame) -> Config:
    """The config with one name for each column, and with the defaults that these columns allow."""
    available = attributes(table, config.schema)
    column = partial(attribute_name, sources=available)

    def named(names: list[str]) -> list[str]:
        return list(dict.fromkeys(map(column, names)))

    def with_names(one: dict[str, Any]) -> dict[str, Any]:
        everything = list(available) if is_own(one["method"]) else None
        return one | {"columns": named(columns)} if (columns := one.get("columns", everything)) else one

    sets, others = {name: named(columns) for name, columns in (config.attribute_sets or {}).items()}, {}
    if not config.methods:
        sets = {}
    elif not sets and is_register(config, table):
        # Where two of the paper's sets come to the same columns, the narrower name is the true one.
        cut = {tuple(c for c in columns if c in available): name for name, columns in PAPER_SETS.items()}
        sets = {name: list(columns) for columns, name in cut.items()}
    elif not sets:
        sets, others = (
            _general_sets(table, config),
            _unless_given(config, temporal_rule=(), missing_rule="skip"),
        )
    compared = compared_attributes(sets)
    blocking: dict[str, list[Pass]] = {
        name: list(map(with_names, passes)) for name, passes in (config.blocking or {}).items()
    }
    weights = {column(name): weight for name, weight in config.weights.items()}
    if weights and (lacking := [name for name in compared if name not in weights]):
        raise InputError(f"`weights` lacks {', '.join(lacking)}: give each attribute a weight, if only 0")
    update = {
        "within": config.within and column(config.within),
        "attribute_sets": sets,
        "blocking": blocking or ({"default": passes_for(config, table, compared)} if compared else {}),
        "comparators": {column(name): choice for name, choice in config.comparators.items()},
        "weights": weights,
    }
    return config.model_copy(update=update | others)


def passes_for(config: Config, table: pd.DataFrame, compared: list[str]) -> list[Pass]:
    """The default blocking. Fellegi-Sunter weights are learnt from its pairs, whatever the config's is."""
    if is_register(config, table):
        return default_passes(
            compared, [name for name in HELPERS if name in attributes(table, config.schema)]
        )
    if len(table) <= ALL_PAIRS_RECORDS:
        return [{"method": "all_pairs"}]
    agreeing, rare = default_passes(compared)
    # Two columns such as sex and country would pair nearly everything.
    return [{**agreeing, "largest": LARGEST_BLOCK} if len(compared) > 2 else agreeing, rare]


def with_dates(config: Config, table: pd.DataFrame) -> tuple[Config, str]:
    """A note if the temporal rule has no dates to work on; an error if it was asked for."""
    dated = {"birth_date", "baptism_date"} & set(attributes(table, config.schema))
    if dated or not (config.methods and config.temporal_rule):
        return config, ""
    fix = "name it with `columns: {birth_date: HEADER}`, or set `temporal_rule: off`"
    if config.hard_rule or "temporal_rule" in config.model_fields_set:
        raise InputError(f"the temporal rule needs a column of birth or baptism dates: {fix}")
    logger.warning("No column of birth or baptism dates was found: %s", fix)
    note = "No birth or baptism date was found, so the temporal rule is off"
    return config.model_copy(update={"temporal_rule": ()}), note


def _unless_given(config: Config, **defaults: Any) -> dict[str, Any]:
    return {key: value for key, value in defaults.items() if key not in config.model_fields_set}


def _may_be_a_register(table: pd.DataFrame, config: Config) -> bool:
    try:
        return table_kind(table, config.schema) == "births"
    except InputError:
        return True


def _general_sets(table: pd.DataFrame, config: Config) -> dict[str, list[str]]:
    """Every column that can tell records apart and bring them together; and those that most records fill."""
    available, filled = attributes(table, config.schema), {}
    for name, (header, *_) in available.items():
        values = table[header][table[header] != ""]
        if 1 < values.nunique() < len(values) and not re.search(r"[\W_][Ii][Dd]$|[a-z]I[Dd]$", header):
            filled[name] = len(values) / len(table)
    if not filled or _may_be_a_register(table, config):
        raise InputError(
            "the records have no parents' names: name their headers under `columns`, "
            f"or list `attribute_sets` from {', '.join(available) or 'their columns'}"
        )
    everything = sorted(sorted(sorted(filled), key=lambda name: -filled[name])[:MOST_COLUMNS])
    usual = [name for name in everything if filled[name] >= 0.5]
    logger.info(
        "This is no register of births, so no temporal rule applies. Comparing %s", ", ".join(everything)
    )
    return {"all": everything} | ({"well_filled": usual} if 1 < len(usual) < len(everything) else {})
