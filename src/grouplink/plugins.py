"""Finding a function by the name that a user gave, in one of our tables or in the user's own module."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from inspect import Parameter, signature
from pathlib import Path
from traceback import extract_tb
from typing import Any, get_args

from grouplink.errors import InputError, unknown_name
from grouplink.user_code import import_current

# A name, or {"method": name, **options}.
Choice = str | Mapping[str, Any]


def name_and_options(choice: Choice) -> tuple[str, dict[str, Any]]:
    options = {"method": choice} if isinstance(choice, str) else dict(choice)
    return options.pop("method", ""), options


def is_own(name: str) -> bool:
    """Whether it is written `module:function`."""
    return ":" in name


def choose(kind: str, table: Mapping[str, Callable[..., Any]], choice: Choice) -> partial[Any]:
    """The chosen function of `table`, with each of its keyword-only options in the type that it takes."""
    name, options = name_and_options(choice)
    if name not in table:
        raise unknown_name(kind, name, table)
    known = {p.name: p for p in signature(table[name]).parameters.values() if p.kind is p.KEYWORD_ONLY}
    if options and not known:
        raise InputError(f"the {kind} {name} has no options")
    if unknown := [option for option in options if option not in known]:
        raise unknown_name(f"{name} option", unknown[0], known)
    for option, parameter in known.items():
        if parameter.default is Parameter.empty and option not in options:
            raise InputError(f"the {kind} {name} needs `{option}`")
    return partial(table[name], **{option: _typed(known[option], value) for option, value in options.items()})


def _typed(parameter: Parameter, value: Any) -> Any:
    from pydantic import TypeAdapter, ValidationError

    if parameter.annotation is Parameter.empty:
        return value
    try:
        return TypeAdapter(parameter.annotation).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "literal_error":
            literal = get_args(parameter.annotation)[0] if problem["loc"] else parameter.annotation
            raise unknown_name(parameter.name, problem["input"], get_args(literal)) from error
        if problem["type"] == "sequence_str":
            raise InputError(f"{parameter.name} must be a list, such as [{value}]") from error
        raise InputError(f"{parameter.name}: {problem['msg']}, not {problem['input']!r}") from error


def import_callable(name: str, folder: Path | None = None) -> Callable[..., Any]:
    """What `module:function` names, as its source now stands. The module lies in `folder` or is installed."""
    module, _, function = name.partition(":")
    try:
        found = getattr(import_current(module, folder), function)
    except Exception as error:
        raise InputError(
            f"cannot load {name!r} ({type(error).__name__}: {error}): write module:function, "
            f"with the module installed{f' or in {folder}' if folder else ''}"
        ) from error
    if not callable(found):
        raise InputError(f"{name!r} is not a function")
    return found


def check_call(name: str, function: Callable[..., Any], given: list[str], options: Mapping[str, Any]) -> None:
    """Refuse a user's function that could not be called with the `given` arguments and then its options."""
    try:
        takes = signature(function)
    except ValueError:  # Compiled functions may have none.
        return
    parameters = list(takes.parameters.values())[len(given) :]
    known = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    unknown = [option for option in options if option not in known]
    if known and unknown and parameters[-1].kind is not Parameter.VAR_KEYWORD:
        raise unknown_name(f"{name} option", unknown[0], known)
    try:
        takes.bind(*given, **options)
    except TypeError as error:
        raise InputError(
            f"{name} cannot be called with {', '.join(given)} and its options: {error}"
        ) from error


@contextmanager
def users_fault(what: str, hint: str = "") -> Iterator[None]:
    """Turn a failure in a user's function into a message that gives its line."""
    try:
        yield
    except Exception as error:
        ours = str(Path(__file__).parent)
        frames = [frame for frame in extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        place = f" in {own[-1].filename}, line {own[-1].lineno}" if own else ""
        raise InputError(f"your {what} failed{place}: {error!r}{hint}") from error
