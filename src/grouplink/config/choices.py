"""Blockers, comparators and methods with their options, typed by the signatures of their functions."""

import re
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, signature
from typing import Any, get_origin

import yaml

from grouplink.config.base import Quoted
from grouplink.errors import InputError
from grouplink.plugins import choose, is_own, name_and_options


def checked_choice(kind: str, table: Mapping[str, Callable[..., Any]], choice: object) -> dict[str, Any]:
    """`name` or `{method: name, ...}` as the latter, with each option in the type that its function takes."""
    name, options = name_and_options(choice if isinstance(choice, dict) else {"method": choice})
    if not name or not isinstance(name, str):
        raise InputError(f"write a {kind} as its name, or as {{method: name, option: value}}")
    if is_own(name):
        typed = as_yaml_reads(options)
        if kind == "blocker" and "columns" in options:
            typed["columns"] = _as_meant(options["columns"], Sequence[str])
        return {"method": name, **typed}
    takes = (
        {p.name: p.annotation for p in signature(table[name]).parameters.values()} if name in table else {}
    )
    options = {option: _as_meant(value, takes.get(option)) for option, value in options.items()}
    return {"method": name, **choose(kind, table, {"method": name, **options}).keywords}


def _as_meant(value: Any, annotation: Any) -> Any:
    """A config's values are all text, and people write `columns: address` for a list of one."""
    if value in ("null", "~"):
        return None
    if isinstance(value, dict) or annotation is Parameter.empty:
        return as_yaml_reads(value)
    return [value] if get_origin(annotation) is Sequence and isinstance(value, str) else value


def as_yaml_reads(value: Any) -> Any:
    """Options for other people's functions have no types to go by."""
    if isinstance(value, dict):
        return {key: as_yaml_reads(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_yaml_reads(item) for item in value]
    if isinstance(value, Quoted):
        return str(value)
    if not isinstance(value, str):
        return value
    # PyYAML takes 1e-3 for text and 010 for eight.
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return yaml.safe_load(value) if re.fullmatch(r"~|-?\.inf|[A-Za-z]+|\d+(_\d+)+", value) else value
