"""The lines that `reconstitute` prints."""

import logging

import numpy as np

from grouplink.files.text import require_column
from grouplink.tasks.persons.mentions import BRIDE, DECEASED, GROOM, NOBODY
from grouplink.tasks.persons.registers import Registers
from grouplink.tasks.persons.tables import Tables

log = logging.getLogger(__name__)


def describe(registers: Registers, within: str | None) -> None:
    for name, book in registers.books.items():
        read = (role if role == header else f"{role} ({header})" for header, role in book.used.items())
        log.info("%s: %s records. Read: %s", name.capitalize(), f"{len(book.frame):,}", ", ".join(read))
        if within and (blank := np.sum(book.column(require_column(book.frame, within)).codes < 0)):
            log.warning(f"  {blank:,} records have no {within}, so they are linked to no other.")
        if unused := [
            header
            for header in book.frame
            if header not in book.used and header != within and not header.endswith("_id")
        ]:
            log.info("  Not compared: %s", ", ".join(unused))


def summarise(result: Tables) -> None:
    mentions, (person, persons, families) = result.registers.mentions, result.tree
    doubtful = np.sum(mentions.named & (result.outcome.confidence < 0.9))
    log.info(
        f"{mentions.named.sum():,} mentions are of {len(persons.sex):,} persons in {len(families.wife):,} "
        f"families. {doubtful:,} have a confidence below 0.9."
    )
    size, has_birth = np.bincount(person + 1)[person + 1], np.append(persons.birth != NOBODY, False)[person]
    for who, own in (
        ("deaths", mentions.having(DECEASED)),
        ("grooms and brides", mentions.having(GROOM, BRIDE)),
    ):
        if len(own):
            linked = np.sum((size[own] > 1) & (person[own] != NOBODY))
            born = f": {has_birth[own].sum():,} to a birth" * ("births" in result.registers.books)
            log.info(f"Of {len(own):,} {who}, {linked:,} are linked{born}.")
