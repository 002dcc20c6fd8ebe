"""A reconstitution as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from grouplink.files.text import TEXT
from grouplink.tasks.persons.mentions import NOBODY, ROLES, at
from grouplink.tasks.persons.reconstitution import KINDS, Outcome
from grouplink.tasks.persons.registers import Registers
from grouplink.tasks.persons.tree import ENDINGS, Tree

_EPOCH = 1970


def texts(values: Sequence[str] | pd.Series, places: np.ndarray) -> pd.Series:
    """`values[places]` as text, which is missing for NOBODY."""
    array = pa.array(values.array if isinstance(values, pd.Series) else values, TEXT)
    return pd.Series(pd.arrays.ArrowStringArray(array.take(pa.array(places, mask=places == NOBODY))))


def record_ids(registers: Registers, mentions: np.ndarray) -> pd.Series:
    books, own = registers.books, registers.mentions
    starts = dict(zip(books, np.cumsum([0, *(len(book.ids) for book in books.values())]), strict=False))
    ids = pd.concat([pd.Series(book.ids.array) for book in books.values()], ignore_index=True)
    start = np.array([starts.get(register, 0) for register, _ in ROLES])
    return texts(ids, np.where(mentions == NOBODY, NOBODY, start[own.role[mentions]] + own.row[mentions]))


def mention_names(registers: Registers, mentions: np.ndarray) -> pd.Series:
    """Such as births:12:father."""
    role = at(registers.mentions.role, mentions)
    before, after = texts([f"{r}:" for r, _ in ROLES], role), texts([f":{r}" for _, r in ROLES], role)
    return before + record_ids(registers, mentions) + after


@dataclass(frozen=True)
class Tables:
    registers: Registers
    outcome: Outcome
    tree: Tree
    kept_ids: pd.Index | None = None  # by person, where an earlier result names them
    decided: np.ndarray | None = None  # by mention, the kinds of decision that name it

    def written(self, field: str, mentions: np.ndarray) -> pd.Series:
        column = self.registers.written[field]
        return texts(column.values, at(column.codes, mentions))

    def _year(self, mentions: np.ndarray) -> np.ndarray:
        return (_EPOCH + at(self.registers.mentions.time, mentions, np.nan)).round(3)

    @cached_property
    def _person_ids(self) -> pd.Series:
        if self.kept_ids is not None:
            return pd.Series(self.kept_ids.array)
        return mention_names(self.registers, self.tree.persons.known_as)

    def _family_ids(self, families: np.ndarray) -> pd.Series:
        return "F" + pd.Series(
            pd.arrays.ArrowStringArray(pa.array(families + 1, mask=families == NOBODY).cast(TEXT))
        )

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """A row for every mention that has a name. `cluster_id` is the person."""
        own = self.registers.mentions
        named = np.flatnonzero(own.named)
        registers, roles = zip(*ROLES, strict=True)
        register = np.array([registers.index(name) for name in registers])[own.role[named]]
        named = named[np.argsort((register * len(own) + own.row[named]) * len(ROLES) + own.role[named])]
        return pd.DataFrame(
            {
                "register": texts(registers, own.role[named]),
                "record_id": record_ids(self.registers, named),
                "role": texts(roles, own.role[named]),
                "cluster_id": texts(self._person_ids, self.tree.person[named]),
                "confidence": self.outcome.confidence[named].round(3),
                **{
                    field: self.written(field, named) for field in ("first", "last", "date", "age", "address")
                },
                **({} if self.decided is None else {"decided": self.decided[named]}),
            }
        )

    @cached_property
    def persons(self) -> pd.DataFrame:
        """A row for every person."""
        persons, person = self.tree.persons, self.tree.person
        count = len(persons.sex)
        lowest = np.ones(count + 1)
        np.minimum.at(lowest, person, self.outcome.confidence)
        born, died = self._year(persons.birth), self._year(persons.death)
        return pd.DataFrame(
            {
                "cluster_id": texts(self._person_ids, np.arange(count)),
                "first": self.written("first", persons.first),
                "last": self.written("last", persons.last),
                "sex": texts(["M", "F"], np.where(persons.sex > 1, NOBODY, persons.sex)),
                "birth_date": self.written("date", persons.birth),
                "death_date": self.written("date", persons.death),
                "father_id": texts(self._person_ids, persons.father),
                "mother_id": texts(self._person_ids, persons.mother),
                "family_id": self._family_ids(persons.family),
                "birth_year": born,
                "death_year": died,
                "age_at_death": (died - np.where(np.isnan(born), _EPOCH + persons.born, born))
                .clip(0)
                .round(3),
                "birth_year_from_age": np.where(np.isnan(born), _EPOCH + persons.born, np.nan).round(1),
                "birth_record": record_ids(self.registers, persons.birth),
                "death_record": record_ids(self.registers, persons.death),
                "mentions": np.bincount(person + 1, minlength=count + 1)[1:],
                "confidence": lowest[:count].round(3),
            }
        )

    @cached_property
    def families(self) -> pd.DataFrame:
        """A row for every couple or lone parent."""
        families, persons = self.tree.families, self.tree.persons
        count = len(families.husband)
        first, last = (self.persons[name].fillna("") for name in ("first", "last"))
        names = (first + " " + last).str.strip()
        age = self._year(families.end) - _EPOCH - at(persons.born, families.wife, np.nan)
        return pd.DataFrame(
            {
                "family_id": self._family_ids(np.arange(count)),
                "husband_id": texts(self._person_ids, families.husband),
                "wife_id": texts(self._person_ids, families.wife),
                "husband": texts(names, families.husband),
                "wife": texts(names, families.wife),
                "marriage_date": self.written("date", families.wedding),
                "marriage_record": record_ids(self.registers, families.wedding),
                "children": np.bincount(persons.family + 1, minlength=count + 1)[1:],
                "births": np.bincount(persons.family[persons.birth != NOBODY] + 1, minlength=count + 1)[1:],
                "first_birth": self.written("date", families.first_birth),
                "last_birth": self.written("date", families.last_birth),
                "ended_by": texts(ENDINGS, families.ending),
                "end_date": self.written("date", families.end),
                "wife_age_at_end": age.round(1),
            }
        )

    @cached_property
    def links(self) -> pd.DataFrame:
        """The links that were weighed, made or not, with each term of their match weight (base 2)."""
        proposals = self.outcome.proposals
        weighed = np.flatnonzero(
            np.concatenate([np.full(len(run), not run.empty) for run in proposals.terms])
        )
        pairs = proposals.pairs[weighed]
        earlier, later = np.where(
            (pairs[:, :2] == NOBODY).any(1, keepdims=True), pairs[:, 2:], pairs[:, :2]
        ).T
        runs = [run for run in proposals.terms if not run.empty] or [pd.DataFrame()]
        terms = pd.concat(runs, ignore_index=True).fillna(0).astype(float) / np.log(2)
        table = {
            "kind": texts(KINDS, proposals.turn[weighed]),
            "left": mention_names(self.registers, earlier),
            "right": mention_names(self.registers, later),
            "chance": proposals.chance[weighed].round(3),
            "accepted": self.outcome.made[weighed],
            "total": terms.round(2).sum(axis="columns").round(2),
        }
        return pd.concat([pd.DataFrame(table), terms.round(2)], axis="columns")
