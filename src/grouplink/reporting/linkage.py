"""A linkage as the table that `link` returns, and the lines that it prints."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grouplink.errors import Option
from grouplink.files.text import as_text, find_column
from grouplink.model.decisions import marks
from grouplink.model.linkage import Linkage
from grouplink.model.saved import Model
from grouplink.model.task import Task
from grouplink.records import roles
from grouplink.records.stack import Stack
from grouplink.records.types import Records
from grouplink.tasks.duplicates import Duplicates
from grouplink.tasks.families import Families
from grouplink.tasks.several.task import SeveralFiles

log = logging.getLogger(__name__)


def result_table(linkage: Linkage) -> pd.DataFrame:
    """A row for each record, in the order of the user's table."""
    records = linkage.records
    by_row = np.empty_like(records.rows)
    by_row[records.rows] = np.arange(len(records))
    confidence, alternative, its_confidence, alternatives = (field[by_row] for field in linkage.doubts)
    ids, cluster_ids = records.ids.array, linkage.cluster_ids.array
    texts, which = [""], np.zeros(len(records), int)
    for flag, marked in linkage.task.flags(linkage).items():
        which += marked * len(texts)
        texts += [f"{text};{flag}".lstrip(";") for text in texts]
    values = (
        ids.take(by_row),
        cluster_ids.take(by_row),
        confidence.round(4),
        cluster_ids.take(alternative, allow_fill=True),
        np.where(alternative < 0, np.nan, its_confidence.round(4)),
        alternatives,
        pd.array(texts, ids.dtype).take(which[by_row]),
    )
    table = pd.DataFrame(dict(zip(("record_id", "cluster_id", *roles.LINK_OUTPUTS), values, strict=True)))
    if linkage.decisions:
        table["decided"] = pd.array(marks(len(records), *linkage.decisions)[by_row], ids.dtype)
    return table


def beside(result: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    """The result and the user's columns. An earlier result among them is replaced, and a namesake renamed."""
    taken = {header: name for name in result if (header := find_column(records, name))}
    earlier = "alternative_cluster_id" in taken.values()
    dropped = [
        h
        for h, name in taken.items()
        if earlier or as_text(records[[h]])[h].tolist() == result[name].tolist()
    ]
    own = records.drop(columns=dropped).rename(columns={h: f"input_{name}" for h, name in taken.items()})
    return pd.concat([result, own], axis="columns")


def describe(records: Records, task: Task, model: Model, sources: dict[str, tuple[str, ...]]) -> None:
    """Say what is being linked, and by which columns."""

    def listed(names: Sequence[str]) -> str:
        headers = {name: " + ".join(sources[name]) for name in names if name in sources}
        return ", ".join(name if name == header else f"{name} ({header})" for name, header in headers.items())

    chosen, within = list(task.meanings), task.within
    if isinstance(task, Families):
        log.info("Looking for families. For duplicates, add %s.", Option("duplicates", True))
    elif isinstance(task, Duplicates):
        log.info("Looking for duplicates.")
    if within and (blank := np.count_nonzero(records.columns[within].codes < 0)):
        log.warning(f"{blank:,} records have no {within}, so they are linked to no other.")
    dates = [name for name in ("birth_date", "baptism_date") if task.spaced and name in sources]
    unused = [name for name in sources if name not in (*records.columns, *dates)]
    lines = {
        "Compared": listed(model.attributes),
        "Births are spaced by": listed(dates),
        "Linked within": within,
        "Empty, constant or mere paperwork": listed(
            [name for name in chosen if name not in model.attributes]
        ),
        "Not used": ", ".join(dict.fromkeys(header for name in unused for header in sources[name])),
        "In the model but not in the records": ", ".join(n for n in model.attributes if n not in sources),
        "Too common to be meant, so read as blank": "; ".join(
            f"{', '.join(map(repr, values))} in {name}" for name, values in task.placeholders.items()
        ),
        "Counted once": ", ".join(
            f"{child} with {parent}"
            for child, parent in {row.child: row.parent for row in model.dependence[::-1]}.items()
        ),
        "Sometimes swapped": ", ".join(" and ".join(pair) for pair in model.swaps),
        "Variants learnt": ", ".join(
            f"{len(pairs):,} of {n}" for n, pairs in model.variants.items() if pairs
        ),
    }
    for label, text in lines.items():
        if text:
            log.info("%s: %s", label, text)


def summarise(linkage: Linkage, result: pd.DataFrame) -> None:
    sizes = np.bincount(linkage.labels)
    log.info(
        f"{len(result):,} records form {np.count_nonzero(sizes):,} clusters: {np.sum(sizes == 1):,} of one "
        f"record, and the largest of {sizes.max():,}. "
        f"{np.sum(result['confidence'] < 0.9):,} records have a confidence below 0.9."
    )
    flagged = result[result["flags"] != ""]
    for name, flag in linkage.task.FLAGS.items():
        if count := flagged["cluster_id"][flagged["flags"].str.contains(name)].nunique():
            log.info(f"Flagged {name}: in {count:,} of the {linkage.task.nouns}, {flag.meaning}.")


def summarise_sources(linkage: Linkage, tables: Stack) -> None:
    labels, source = linkage.labels, tables.source[linkage.records.rows]
    members = np.bincount(labels)
    for name in tables.frames:
        own = labels[source == tables.names.index(name)]
        from_here = np.bincount(own, minlength=len(members))
        linked, repeats = np.sum(members[own] > from_here[own]), len(own) - np.count_nonzero(from_here)
        line = (
            f"{name}: {linked:,} of {len(own):,} records ({linked / len(own):.1%}) are linked to another file"
        )
        if repeats and not isinstance(linkage.task, Families):
            line += f"; {repeats:,} repeat another record of this file"
        log.info("%s.", line)
    if isinstance(linkage.task, SeveralFiles) and linkage.task.shortlist:
        largest = max(tables.frames, key=lambda name: len(tables.frames[name]))
        log.info(
            "%s is far the largest, so its repeats were sought only among the others' candidates.", largest
        )
