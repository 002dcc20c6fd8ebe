"""Bibliographies that are no plain tables: BibTeX, RIS, and Web of Science's text files."""

import csv
import logging
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from grouplink.errors import InputError
from grouplink.files.read import read_table, read_text
from grouplink.files.text import as_text

_TEXT = (".bib", ".bibtex", ".ris", ".ciw", ".txt", ".tsv", ".tab")
_WOS_TAGS = ("UT", "AU", "AF", "TI", "SO", "PY", "DI", "C1", "OI", "RI")
Entries = tuple[list[dict[str, str]], list[int]]  # the publications, and the line on which each starts


def read_bibliography(path: str | Path, *, encoding: str | None = None) -> pd.DataFrame:
    """BibTeX, RIS or Web of Science text, as a row for each publication; any other file by `read_table`."""
    path = Path(path)
    kind = re.sub(r"\.(gz|bz2|zst)$", "", path.name.lower())
    if not kind.endswith(_TEXT) or not path.is_file():
        return read_table(path, encoding=encoding)
    # Files that were joined have a byte order mark at each joint.
    text = re.sub(r"\r\n?", "\n", read_text(path, encoding)).replace("\ufeff", "").replace("\xa0", " ")
    if re.match(r"\s*PT\tAU\t", text):
        entries, lines = _wos_table(text)
    elif re.match(r"\s*(FN .*\nVR |PT \w *\n)", text):
        entries, lines = _wos_entries(text, path)
    elif re.search(r"(?m)^TY +- ", text) or kind.endswith(".ris"):
        entries, lines = _ris_entries(text, path)
    elif re.search(r"(?m)^\s*@\w+\s*\{.*,", text) or kind.endswith((".bib", ".bibtex")):
        entries, lines = _bibtex_entries(text, path)
    else:
        return read_table(path, encoding=encoding)
    if not entries:
        raise InputError(f"{path} has no publication in it")
    table = pd.DataFrame(entries, index=lines)
    table.attrs["source"] = str(path)
    return as_text(table)


def _listed(names: list[str]) -> str:
    """With a semicolon after each, so that even a lone name's comma cannot be taken to part two names."""
    return " ".join(f"{name.replace(';', ',')};" for name in names)


def _first(entry: dict[str, Any], *keys: str) -> Any:
    return next((entry[key] for key in keys if entry.get(key)), "")


def _bibtex_entries(text: str, path: Path) -> Entries:
    import bibtexparser
    from bibtexparser.middlewares.names import split_multiple_persons_names
    from bibtexparser.model import Entry, ParsingFailedBlock
    from pylatexenc.latex2text import LatexNodes2Text

    for logger in ("bibtexparser", "pylatexenc"):  # We report their faults ourselves.
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    converter = LatexNodes2Text()

    @cache
    def plain(value: str) -> str:
        if "\\" in value:
            with suppress(LookupError):  # A macro without its arguments is left as it stands.
                value = converter.latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", value))
        return " ".join(re.sub("[{}]", "", value).replace("~", " ").split())

    entries, lines = [], []
    library = bibtexparser.parse_string(text)
    strings = {string.key.lower(): string.value for string in library.strings}
    for block in library.blocks:
        line = (block.start_line or 0) + 1
        # A repeated key or field does no harm here.
        if as_typed := isinstance(block, ParsingFailedBlock):
            if block.ignore_error_block is None:
                raise InputError(
                    f"{path}, line {line}: this entry cannot be read: check its braces and commas"
                )
            block = block.ignore_error_block
        if isinstance(block, Entry):
            fields = {
                field.key.lower(): _expanded(str(field.value), strings)
                if as_typed or field.enclosing == "no-enclosing"
                else field.value
                for field in block.fields
            }
            names = [
                _without_labels(plain(name))
                for name in split_multiple_persons_names(fields.get("author", ""))
            ]
            entry = {
                "title": _first(fields, "title"),
                "venue": _first(fields, "journal", "journaltitle", "booktitle"),
                "year": _first(fields, "year", "date"),
                "doi": _first(fields, "doi"),
            }
            entries.append(
                {"key": block.key, "authors": _listed(names)} | {k: plain(entry[k]) for k in entry}
            )
            lines.append(line)
    return entries, lines


def _expanded(value: str, strings: dict[str, str]) -> str:
    """The library leaves a value as it was typed if it is joined with #, or is in a repeated entry."""
    parts = (part.strip() for part in re.split(r'(?<=[}"\w])\s*#\s*(?=[{"\w])', value))
    return "".join(
        part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part) for part in parts
    )


def _without_labels(name: str) -> str:
    """BibLaTeX can write `family=Berg, given=Jan, prefix=van der`."""
    parts = {key: value.strip() for key, value in re.findall(r"(\w+) ?=([^,]*)", name)}
    if "family" not in parts:
        return name
    surname = f"{parts.get('prefix', '')} {parts['family']}".strip()
    return ", ".join(filter(None, [surname, parts.get("given"), parts.get("suffix")]))


def _tagged_entries(text: str, path: Path, start: str, **options: Any) -> tuple[list[dict], list[int]]:
    import rispy

    # The library would drop an entry that has no end, or run it into the next.
    marks = [(k, line[:2]) for k, line in enumerate(text.split("\n"), 1) if re.match(rf"{start}|ER\b", line)]
    starts = [
        (k, following)
        for (k, tag), (_, following) in zip(marks, [*marks[1:], (0, "")], strict=False)
        if tag != "ER"
    ]
    for line, following in starts:
        if following != "ER":
            raise InputError(
                f"{path}, line {line}: this entry has no ER line to end it: is the file cut short?"
            )
    # It also needs the two spaces that some programs leave out of an empty tag.
    entries = rispy.loads(re.sub(r"(?m)^ER\b.*", "ER  - ", text), skip_unknown_tags=True, **options)
    return entries, [line for line, _ in starts]


def _ris_entries(text: str, path: Path) -> Entries:
    text = re.sub(r"(?m)^([A-Z][A-Z\d]) +-(?: |$)", r"\1  - ", text)  # Not every program writes two spaces.
    entries, lines = _tagged_entries(text, path, "TY  -")
    journals = "journal_name", "alternate_title3", "secondary_title", "alternate_title2", "alternate_title1"
    return [
        {
            "authors": _listed([name for name in _first(entry, "authors", "first_authors") if name]),
            "title": _first(entry, "title", "primary_title"),
            "venue": _first(entry, *journals),
            "year": _first(entry, "year", "publication_year")[:4],
            "doi": _first(entry, "doi"),
        }
        for entry in entries
    ], lines


def _wos_entries(text: str, path: Path) -> Entries:
    from rispy import WokParser

    mapping = {tag: tag for tag in ("PT", *_WOS_TAGS)}
    entries, lines = _tagged_entries(
        text, path, "PT ", implementation=WokParser, mapping=mapping, list_tags=["AU", "AF"]
    )
    for entry in entries:
        entry |= {tag: _listed(entry.get(tag, [])) for tag in ("AU", "AF")}
    return [{tag: entry.get(tag, "") for tag in _WOS_TAGS} for entry in entries], lines


def _wos_table(text: str) -> Entries:
    """Its quotation marks are plain text, and its rows end in a tab."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.DictReader(text.split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
    rows = dict((reader.line_num, row) for row in reader if row["AU"] != "AU" and any(row.values()))  # noqa: C402
    return [{tag: row[tag] for tag in _WOS_TAGS if tag in row} for row in rows.values()], list(rows)
