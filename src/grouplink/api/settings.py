"""The options of `link`, and what the functions that read a register take from an optional config."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from grouplink.errors import InputError
from grouplink.records.prepare import DEFAULT_SCHEMA, Schema
from grouplink.records.temporal import SIBLING_GAPS, Gaps

if TYPE_CHECKING:
    import pandas as pd

    from grouplink.config.births import Config
    from grouplink.model.saved import Model


@dataclass(frozen=True)
class LinkOptions:
    """The arguments of `link` that decide its clusters. Explaining, reviewing and auditing take them too."""

    config: "Config | None" = None
    columns: Mapping[str, str] | None = None
    compare: Sequence[str] | None = None
    duplicates: bool = False
    within: str | None = None
    model: "Model | None" = None
    one_per_file: bool = False
    match: Mapping[str, str] | None = None
    # Only the search needs these.
    decisions: "pd.DataFrame | None" = None
    previous: "pd.DataFrame | None" = None
    hard_rule: bool = False


def schema_and_gaps(config: "Config | None", columns: Mapping[str, str] | None) -> tuple[Schema, Gaps]:
    if config is not None and not hasattr(config, "temporal_rule"):
        raise InputError("`config` must be the config of a register, from `load_config`")
    schema, gaps = (config.schema, config.temporal_rule) if config else (DEFAULT_SCHEMA, SIBLING_GAPS)
    return replace(schema, columns={**schema.columns, **(columns or {})}), gaps
