"""Reading a config file."""

import re
import reprlib
from collections import Counter
from collections.abc import Mapping
from importlib import import_module
from itertools import chain, product
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from grouplink.config.base import Quoted
from grouplink.config.choices import as_yaml_reads
from grouplink.errors import InputError, unknown_name
from grouplink.files.read import read_text

EXPERIMENTS = ("births", "authors")  # each has a module here, one in pipeline/, and a file of rules
_DEEPEST, _LONGEST = 20, 200_000


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text for its key's type to read, so that a column called No or 007 stays so."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = 0
        self.sizes: dict[yaml.Node, int] = {}  # in characters, with every alias written out

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark, alias = self.peek_event().start_mark, self.check_event(yaml.AliasEvent)
        self.depth += 1
        if self.depth > _DEEPEST:
            raise yaml.MarkedYAMLError(problem=f"it is nested more than {_DEEPEST} deep", problem_mark=mark)
        node: Any = super().compose_node(parent, index)
        self.depth -= 1
        if isinstance(node, yaml.ScalarNode):
            self.sizes[node] = len(node.value) + 1
        elif not alias:
            parts = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
            self.sizes[node] = 1 + sum(self.sizes[part] for part in parts)
        if self.sizes.get(node, _LONGEST + 1) > _LONGEST:  # A list that holds itself has no size yet.
            problem = f"its aliases expand to more than {_LONGEST:,} characters"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
        return node

    def construct_scalar(self, node: Any) -> str:
        text = super().construct_scalar(node)
        return Quoted(text) if node.style else text

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        counts = Counter(key.value for key in keys)
        if repeated := [key for key in keys if counts[key.value] > 1]:
            problem = f"the key {repeated[-1].value!r} stands twice"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=repeated[-1].start_mark)
        return super().construct_mapping(node, deep)


def load_config(path: str | Path, overrides: Mapping[str, Any] | None = None) -> Any:
    """The checked `Config` of the experiment that the file names, with its paths made absolute."""
    path = Path(path)
    keys = {key: value for key, value in _read_keys(path).items() if value != ""} | dict(overrides or {})
    experiment = keys.get("experiment", EXPERIMENTS[0])
    try:
        if experiment not in EXPERIMENTS:
            raise unknown_name("experiment", experiment, EXPERIMENTS)
        model = _model(experiment)
        for key, other in product([key for key in keys if key not in model.model_fields], EXPERIMENTS):
            if key in _model(other).model_fields:
                raise InputError(f"the key `{key}` needs `experiment: {other}`")
        nullable = {name for name, field in model.model_fields.items() if field.default is None}
        keys = {key: value for key, value in keys.items() if not (key in nullable and value in ("null", "~"))}
        return model.model_validate({"name": path.stem, **keys, "folder": path.absolute().parent})
    except ValidationError as error:
        raise InputError(f"{path}: {_describe(error.errors()[0])}") from error
    except InputError as error:
        raise InputError(f"{path}: ", *error.args) from error


def read_option(option: str) -> tuple[str, Any]:
    """NAME=VALUE from a command line, typed as it would be in a config.

    >>> read_option("tolerance=1e-3"), read_option("kinds=[a, '7']")
    (('tolerance', 0.001), ('kinds', ['a', '7']))
    """
    try:
        name, value = option.split("=", 1)
        return name.strip(), as_yaml_reads(yaml.load(value, _TextLoader))
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(
            f"--option {option[:80]!r} needs the form NAME=VALUE, as in centres=degree"
        ) from error


def _model(experiment: str) -> Any:
    return import_module(f"grouplink.config.{experiment}").Config


def _read_keys(path: Path) -> dict[str, Any]:
    if len(text := read_text(path)) > _LONGEST:
        raise InputError(f"{path} is not a config, which has at most {_LONGEST:,} characters")
    try:
        # Editors put in tabs, and web pages no-break spaces, where YAML wants spaces.
        keys = yaml.load(text.expandtabs(2).replace("\xa0", " "), _TextLoader)
    except yaml.YAMLError as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(
            f"{path}{line} is not valid YAML: {getattr(error, 'problem', 'not text')}"
        ) from error
    if not isinstance(keys, dict):
        raise InputError(f"{path} is not a config, which has lines such as `records: births.csv`")
    return keys


def _describe(error: Mapping[str, Any]) -> str:
    key = ".".join(part for part in error["loc"] if isinstance(part, str) and not re.search(r"[\[(]", part))
    if error["type"] == "literal_error":
        valid = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        problem = str(unknown_name("value", error["input"], valid))
    elif error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["loc"][-1:] == (0,) and ", " in str(error["input"]) and isinstance(error["input"], str):
        problem = f"a list needs brackets, as in [{error['input']}]"
    else:
        problem = (
            f"{error['msg'].replace(' after validation, not 0', '')}, not {reprlib.repr(error['input'])}"
        )
    return f"{key}: {problem}" if key else problem
