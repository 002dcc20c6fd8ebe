"""The keys and types that every experiment has."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationInfo,
    model_validator,
)

from grouplink.errors import InputError, unknown_name


def beside_config(path: Path, info: ValidationInfo) -> Path:
    return (info.data.get("folder", Path()) / path.expanduser()).absolute()


def _file_name(name: str) -> str:
    if not name or not name.replace("_", "a").replace("-", "a").isalnum():
        raise InputError(f"{name!r} becomes part of a file name: use only letters, digits, _ and -")
    return name


def _large_number(value: Any) -> Any:
    """2,000,000 or 2e6."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(,\d{3})+|\d+(\.\d+)?[eE]\+?\d+", value):
        return float(value.replace(",", ""))
    return value


class Quoted(str):
    """A value that stood in quotes, and so is text even where no type says so."""


Count = Annotated[PositiveInt, BeforeValidator(_large_number)]
File = Annotated[Path, AfterValidator(beside_config)]
Name = Annotated[str, AfterValidator(_file_name)]
Share = Annotated[float, Field(ge=0, le=1)]
# People write `methods: star` for a list of one.
OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])


class Experiment(BaseModel):
    """The defaults are valid as they stand, so that pydantic need not check them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    folder: Path = Field(Path(), exclude=True)  # of the config file; first, since the paths need it
    experiment: str = "births"
    name: Annotated[str, Field(min_length=1)] = "experiment"
    out: File | None = Field(None, exclude=True)
    note: str = ""
    seed: NonNegativeInt = 0
    encoding: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if unknown := [key for key in keys if key not in cls.model_fields]:
            raise unknown_name("key", unknown[0], list(cls.model_fields)[1:])
        return keys

    @model_validator(mode="after")
    def _name_is_one_folder(self) -> "Experiment":
        if Path(self.name).name != self.name or self.name == "..":
            raise InputError(f"name: {self.name!r} must be the name of one folder; `out` takes a path")
        return self
