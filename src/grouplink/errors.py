"""The error that a user can put right."""

import json
import logging
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

Interface = Literal["command", "config", "python"]


@dataclass(frozen=True)
class Option:
    """An option in a message, with the value to give it if that is known. Each interface spells it its way.

    >>> option = Option("columns", {"sex": "M or F"}, flag="column")
    >>> print(option.spelt("command"), option.spelt("config"), option, sep="; ")
    --column 'sex=M or F'; `columns: {"sex": "M or F"}`; columns={'sex': 'M or F'}
    """

    name: str  # in Python
    value: Any = None
    flag: str = ""  # the command's and the config's names, where they differ from it
    key: str = ""

    def spelt(self, interface: Interface) -> str:
        if interface == "python":
            return f"{self.name}={'' if self.value is None else repr(self.value)}"
        if interface == "config":
            value = "" if self.value is None else f": {json.dumps(self.value, ensure_ascii=False)}"
            return f"`{self.key or self.name}{value}`"
        flag = "--" + (self.flag or self.name).replace("_", "-")
        if self.value is None or self.value is True:
            return flag
        values = self.value if isinstance(self.value, list) else [self.value]
        if isinstance(self.value, Mapping):
            values = [f"{key}={value}" for key, value in self.value.items()]
        return " ".join(f"{flag} {shlex.quote(str(value))}" for value in values)

    def __str__(self) -> str:
        return self.spelt("python")


class InputError(ValueError):
    """Bad input. Its parts, which are text and options, name the cause and, where there is one, the fix.

    >>> error = InputError("if it lists pairs, add ", Option("truth_pairs", True))
    >>> error.option, str(error), message(error, "command")
    ('truth_pairs', 'if it lists pairs, add truth_pairs=True', 'if it lists pairs, add --truth-pairs')
    """

    @property
    def option(self) -> str | None:
        """The option at fault, by its name in Python."""
        return next((part.name for part in self.args if isinstance(part, Option)), None)

    def __str__(self) -> str:
        return "".join(map(str, self.args))


def message(error: BaseException, interface: Interface) -> str:
    """An error's words for the user of an interface."""
    if not isinstance(error, InputError):
        return str(error)
    return "".join(str(_spelt(part, interface)) for part in error.args)


class Spelling(logging.Formatter):
    """Spells the options among a log message's arguments."""

    def __init__(self, interface: Interface) -> None:
        super().__init__()
        self.interface = interface

    def format(self, record: logging.LogRecord) -> str:
        if isinstance(record.args, tuple):
            spelt = tuple(_spelt(part, self.interface) for part in record.args)
            record = logging.makeLogRecord(vars(record) | {"args": spelt})
        return super().format(record)


def _spelt(part: object, interface: Interface) -> object:
    return part.spelt(interface) if isinstance(part, Option) else part


def unknown_name(kind: str, name: object, valid: Iterable[object]) -> InputError:
    """The error for a misspelt key, column or method.

    >>> print(unknown_name("method", "stars", ["components", "star"]))
    unknown method 'stars': did you mean 'star'?
    """
    names = [str(choice) for choice in valid]
    nearest = [choice for choice in names if choice.casefold() == str(name).casefold()]
    nearest = nearest or get_close_matches(str(name), names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    if "," in str(name) and str(name).partition(",")[0] in names:
        hint = f"a list in a config needs brackets, as in [{name}]"
    return InputError(f"unknown {kind} {name!r}: {hint}")
