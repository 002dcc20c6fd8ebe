"""A learnt model, and its form as JSON."""

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from grouplink.errors import InputError
from grouplink.model.dependence import Dependence
from grouplink.model.fields import LAST_WORD, WHOLE
from grouplink.model.levels import LEVELS
from grouplink.model.parameters import CONTEXTS, GAP_EDGES, Parameters, prior
from grouplink.model.vocabulary import KINDS, Variants

FORMAT_VERSION = 2
BLANKS_NAME = "(blanks)"
# The names along each axis of a parameter, where names help a reader.
_AXES: dict[str, tuple[Any, ...]] = {
    "m": (CONTEXTS, LEVELS),
    "gaps": ([f"from day {day}" for day in GAP_EDGES[:-1]],),
}
_BY_ATTRIBUTE = ("m", "attention")


@dataclass(frozen=True)
class Model:
    """Everything that linking needs besides the records. Its variants are values from the records."""

    job: str  # the name of its task; "" in a file that does not say
    meanings: dict[str, str]  # as in its task
    births: bool  # whether dates space a cluster's records
    kinds: dict[str, str]  # how each attribute is compared
    repeats: list[tuple[str, str]]  # the first attribute repeats the words of the second
    splits: list[str]  # attributes whose last word is an attribute of its own
    swaps: list[tuple[str, str]]  # attributes whose values are sometimes exchanged
    dependence: list[Dependence]
    variants: Variants
    parameters: Parameters

    @property
    def attributes(self) -> list[str]:
        """Those that are columns of the records."""
        derived = {
            BLANKS_NAME,
            *(name + LAST_WORD for name in self.splits),
            *(name + WHOLE for name in self.kinds),
        }
        return [name for name in self.kinds if name not in derived]

    def to_json(self) -> str:
        numbers = self.parameters._asdict()
        attributes = {
            name: {
                "kind": kind,
                **{key: _named(numbers[key][k], _AXES.get(key, ())) for key in _BY_ATTRIBUTE},
                "variants": [[x, y, _named(chance)] for x, y, chance in self.variants.get(name, ())],
            }
            for k, (name, kind) in enumerate(self.kinds.items())
        }
        document = {
            "format_version": FORMAT_VERSION,
            **{
                key: getattr(self, key) for key in ("job", "meanings", "births", "repeats", "splits", "swaps")
            },
            "dependence": [[child, parent, _named(share)] for child, parent, share in self.dependence],
            **{key: _named(numbers[key], _AXES.get(key, ())) for key in numbers if key not in _BY_ATTRIBUTE},
            "attributes": attributes,
        }
        text = json.dumps(document, indent=2, ensure_ascii=False)
        return re.sub(r"\[\n[^\[\]{}]*\]", lambda row: re.sub(r"\n *", " ", row[0]), text) + "\n"

    @classmethod
    def from_json(cls, text: str) -> "Model":
        try:
            document = _migrated(json.loads(text))
            attributes = document["attributes"]
            numbers: dict[str, Any] = {
                key: [_unnamed(own[key], _AXES.get(key, ())) for own in attributes.values()]
                if key in _BY_ATTRIBUTE
                else _unnamed(document[key], _AXES.get(key, ()))
                for key in Parameters._fields
            }
            rates = {kind: float(rate) for kind, rate in numbers.pop("relatives").items()}
            model = cls(
                str(document["job"]),
                {name: str(meaning) for name, meaning in document["meanings"].items()},
                bool(document["births"]),
                {name: own["kind"] for name, own in attributes.items()},
                [(whole, part) for whole, part in document["repeats"]],
                list(document["splits"]),
                [(first, second) for first, second in document["swaps"]],
                [Dependence(child, parent, float(share)) for child, parent, share in document["dependence"]],
                {name: [(x, y, float(p)) for x, y, p in own["variants"]] for name, own in attributes.items()},
                Parameters(
                    relatives=rates, **{key: np.array(value, float) for key, value in numbers.items()}
                ),
            )
            model._check()
        except KeyError as error:
            raise InputError(f"not a model that `link` saved: it lacks {error}") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"not a model that this `link` can use: {error}") from error
        return model

    def _check(self) -> None:
        unknown = {name for pair in (*self.repeats, self.splits) for name in pair} - set(self.attributes)
        pairs = [*self.swaps, *((row.child, row.parent) for row in self.dependence)]
        unknown |= {name for pair in pairs for name in pair} - (set(self.kinds) - {BLANKS_NAME})
        if unknown := unknown | set(self.kinds.values()) - set(KINDS):
            raise ValueError(f"{min(unknown)!r} is no attribute or kind")
        if not all(0 < chance <= 1 for rows in self.variants.values() for *_, chance in rows):
            raise ValueError("a variant's chance must be above 0 and at most 1")
        if not all(0 < share <= 1 for *_, share in self.dependence):
            raise ValueError("a share in 'dependence' must be above 0 and at most 1")
        usual = prior(np.ones(len(self.kinds)), self.parameters.relatives)
        for key, value, like in zip(Parameters._fields, self.parameters, usual, strict=True):
            numbers = np.array([*value.values()] if isinstance(value, dict) else value)
            in_range = 0 <= numbers < 1 if key == "copying" else np.all(np.isfinite(numbers) & (numbers > 0))
            if (isinstance(like, np.ndarray) and numbers.shape != like.shape) or not in_range:
                raise ValueError(f"{key!r} has numbers that are missing or out of range")


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    if (version := document["format_version"]) == 1:
        job = "families" if document["births"] else ""
        return {"job": job, "meanings": {}, "dependence": [], "two_names": 1} | document
    if version != FORMAT_VERSION:
        raise ValueError(f"its format is version {version}, not {FORMAT_VERSION}: upgrade grouplink")
    return document


def _named(numbers: Any, axes: tuple[Any, ...] = ()) -> Any:
    if isinstance(numbers, dict):
        return {name: _named(number) for name, number in numbers.items()}
    numbers = numbers.tolist() if isinstance(numbers, np.ndarray) else numbers
    if not isinstance(numbers, list):
        return float(f"{numbers:.5g}")
    rows = [_named(row, axes[1:]) for row in numbers]
    return dict(zip(axes[0], rows, strict=True)) if axes else rows


def _unnamed(numbers: Any, axes: tuple[Any, ...]) -> Any:
    return [_unnamed(numbers[name], axes[1:]) for name in axes[0]] if axes else numbers
