"""The words of registers, from the file of each language in words/ and from the user's own."""

import os
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from grouplink.errors import InputError, unknown_name

OWN_WORDS = "GROUPLINK_WORDS"  # the environment variable that names the user's file
_FOLDER = Path(__file__).with_name("words")


def words(*keys: str) -> list[str]:
    """The words under a key in every language, as written.

    >>> {"días", "days"} <= set(words("ages", "day"))
    True
    """
    return [word for entry in entries(*keys) for word in listed(entry)]


def entries(*keys: str) -> Iterator[Any]:
    """What each language has under a key: the user's own first, then English, then the rest."""
    for entry in _languages():
        for key in keys:
            entry = entry.get(key, {})
        if entry:
            yield entry


def listed(text: str) -> list[str]:
    return [" ".join(word.split()) for word in text.split(",") if word.strip()]


@cache
def _languages() -> list[dict[str, Any]]:
    paths = sorted(_FOLDER.glob("*.toml"), key=lambda path: (path.stem != "english", path.stem))
    languages = [tomllib.loads(path.read_text("utf-8")) for path in paths]
    if not (own := os.environ.get(OWN_WORDS)):
        return languages
    try:
        added = tomllib.loads(Path(own).read_text("utf-8-sig"))
        _check(added, languages)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot use the words in {own}, which {OWN_WORDS} names: {error}") from error
    return [added, *languages]


def _check(table: dict[str, Any], models: list[dict[str, Any]], section: str = "") -> None:
    """A user's file has the keys and the forms of ours."""
    known = {key: value for model in models for key, value in model.items()}
    for key, value in table.items():
        parts = key.split() if section == "headers" else [] if section == "surname_endings" else [key]
        if odd := [part for part in parts if part not in known]:
            raise unknown_name("key", odd[0], known)
        model = known.get(key, "")
        if isinstance(model, dict):
            if not isinstance(value, dict):
                raise InputError(f"write [{key}] on a line of its own, above its words")
            _check(value, [other.get(key, {}) for other in models], key)
        elif isinstance(model, list):
            if not isinstance(value, list) or [type(item) for item in value] != [str] * len(model):
                raise InputError(f'{key} needs a list of {len(model)}, as in ["{model[0]}", ...]')
        elif not isinstance(value, str):
            raise InputError(
                f'write the words for {key} in one pair of quotation marks, as in "one, another"'
            )
