"""Births, marriages and deaths into lives and a family tree."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grouplink.api.settings import schema_and_gaps
from grouplink.errors import InputError, Option, unknown_name
from grouplink.files.text import as_text, find_column, require_column, source_of
from grouplink.files.write import atomic, write_table
from grouplink.model.decisions import check_mentions, marks, read_decisions
from grouplink.reporting.reconstitution import describe, summarise
from grouplink.tasks.persons import reconstitution
from grouplink.tasks.persons.book import Book
from grouplink.tasks.persons.mentions import ROLES, ROLES_BY_REGISTER
from grouplink.tasks.persons.previous import carried_forward
from grouplink.tasks.persons.registers import Registers, read_registers
from grouplink.tasks.persons.tables import Tables, mention_names
from grouplink.tasks.persons.tree import grow

if TYPE_CHECKING:
    from grouplink.config.births import Config

log = logging.getLogger(__name__)
FILES = ("mentions.csv", "persons.csv", "families.csv", "tree.ged", "review.html", "links.csv")


class Reconstitution(Tables):
    """The tables `mentions`, `persons`, `families` and `links`, each made when it is first asked for."""

    def write(self, folder: str | Path, *, links: bool = False) -> None:
        """Write the first three tables, `tree.ged` and `review.html`, and `links.csv` if asked."""
        from grouplink.reporting.gedcom import write_gedcom
        from grouplink.reporting.lives import lives_page

        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with atomic(folder / "tree.ged") as partial:
            write_gedcom(self, partial)
        with atomic(folder / "review.html") as partial:
            partial.write_text(lives_page(self), encoding="utf-8")
        for name in ("persons", "families", "mentions", *["links"] * links):
            write_table(getattr(self, name), folder / f"{name}.csv")


def reconstitute(
    births: pd.DataFrame | None = None,
    marriages: pd.DataFrame | None = None,
    deaths: pd.DataFrame | None = None,
    *,
    config: "Config | None" = None,
    columns: Mapping[str, str] | None = None,
    within: str | None = None,
    decisions: pd.DataFrame | None = None,
    previous: pd.DataFrame | None = None,
) -> Reconstitution:
    """Find who is who in any one, two or three registers. Needs no labels.

    Args:
        births, marriages, deaths: A row for each record, under headers such as `groom_father_last`.
        config: From `load_config`. Its `columns` are those of the births. The other arguments override it.
        columns: The header for a role that is not found by its name, as in {"deaths.deceased_last": "Nom"}.
        within: Link only records with the same value in this column, which every register must have.
        decisions: Two mentions such as "births:12:child", and `same` or `different`, in each row.
        previous: The `mentions` of an earlier result, whose persons keep their ids.

    >>> births = pd.DataFrame({"child_name": ["Ann Bain"], "father_name": ["John Bain"]})
    >>> reconstitute(births).persons[["first", "father_id"]].to_numpy().tolist()
    [['Ann', 'births:1:father'], ['John', <NA>]]
    """
    given = zip(ROLES_BY_REGISTER, (births, marriages, deaths), strict=True)
    frames = {name: as_text(frame) for name, frame in given if frame is not None}
    if not frames:
        options = (Option(name, value=None) for name in ROLES_BY_REGISTER)
        raise InputError(
            "give a register or more: ", next(options), ", ", next(options), " or ", next(options)
        )
    for name, frame in frames.items():
        if frame.empty:
            raise InputError(f"{source_of(frame)}, given as {name}, has no records")
    schema, _ = schema_and_gaps(config, None)
    roles = _by_register(
        {f"births.{role}": header for role, header in schema.columns.items() if "births" in frames}
        | dict(columns or {}),
        frames,
    )
    within = within or (config.within if config else None)
    books = {name: Book(name, frame, schema, roles[name]) for name, frame in frames.items()}
    registers = read_registers(
        books, {name: require_column(frames[name], within) for name in frames if within}
    )
    describe(registers, within)
    if within:
        _check_parts(registers, within)

    same, different = _decisions(registers, decisions)
    outcome = reconstitution.reconstitute(registers.mentions, same, different)
    if len(refused := same[~outcome.made[: len(same)]]):
        a, b = mention_names(registers, refused[0])
        raise InputError(
            f"the decisions make {a} and {b} the same, which cannot be: a person has one sex, one birth, one "
            "death and one pair of parents, acts only between birth and death, and is one person on a "
            "record. Correct the decision or the record"
        )
    result = Reconstitution(registers, outcome, grow(registers.mentions, outcome.facts))
    if decisions is not None:
        result = replace(result, decided=marks(len(registers.mentions), same, different))
        check_mentions(as_text(decisions), result.mentions)
    if previous is not None:
        result = carried_forward(result, previous, same, different)
    summarise(result)
    return result


def _by_register(columns: Mapping[str, str], frames: dict[str, pd.DataFrame]) -> dict[str, dict[str, str]]:
    """A role that names no register serves each that has its header."""
    roles: dict[str, dict[str, str]] = {name: {} for name in frames}
    for key, header in columns.items():
        register, _, role = key.rpartition(".")
        if register and register not in frames:
            raise unknown_name("register", register, frames)
        having = [name for name, frame in frames.items() if not header or find_column(frame, header)]
        for name in [register] if register else having or frames:
            roles[name][role] = header
    return roles


def _decisions(registers: Registers, decisions: pd.DataFrame | None) -> tuple[np.ndarray, np.ndarray]:
    if decisions is None:
        return np.zeros((0, 2), np.int64), np.zeros((0, 2), np.int64)
    names = pd.Index(mention_names(registers, np.arange(len(registers.mentions))))
    try:
        same, different = read_decisions(as_text(decisions), names)
    except InputError as error:
        raise InputError(*error.args, f" (a mention is named as in {names[0]})") from error
    first, last = (registers.mentions.columns[name].codes[same] for name in ("first", "last"))
    if len(
        odd := same[
            (first[:, 0] != first[:, 1]) & (last[:, 0] != last[:, 1]) & (np.minimum(first, last).min(1) >= 0)
        ]
    ):
        a, b = names[odd[0]]
        log.warning(
            f"{len(odd):,} of the decisions join people with neither name in common, such as {a} and {b}."
        )
    return same, different


def _check_parts(registers: Registers, within: str) -> None:
    mentions = registers.mentions
    register = np.array([name for name, _ in ROLES])
    for name in registers.books if len(registers.books) > 1 else ():
        own = (register == name)[mentions.role]
        if not np.isin(mentions.part[own], mentions.part[~own]).any():
            raise InputError(
                f"no {within} of the {name} occurs in another register, so none of them could be linked: "
                "spell it alike in all, or leave out ",
                Option("within"),
            )
