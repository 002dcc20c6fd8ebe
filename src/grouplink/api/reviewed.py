"""Reading a clustering beside its records, for the commands that review and audit it."""

import logging
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from grouplink.api.link import content_of
from grouplink.api.settings import LinkOptions, schema_and_gaps
from grouplink.api.several import Tables, stacked
from grouplink.errors import InputError
from grouplink.files.text import as_text, find_column, source_of
from grouplink.model.constraints import breaking_rule
from grouplink.model.task import Task
from grouplink.records import roles
from grouplink.records.fingerprints import fingerprints
from grouplink.records.memberships import membership, with_ids_of
from grouplink.records.prepare import attributes, prepare, record_ids
from grouplink.records.results import lists_mentions, mention_records, with_whole_ids
from grouplink.records.stack import Stack
from grouplink.records.types import FIRST_DAY, Dates, Records
from grouplink.reporting.review import Reviewed, Words
from grouplink.tasks.duplicates import Duplicates
from grouplink.tasks.resolve import resolve
from grouplink.tasks.several.task import SeveralFiles

log = logging.getLogger(__name__)

_PERSONS = Words("person", "persons", {})
_FEWEST_SIGNS = 10  # Fewer could be a few twins or slips.


class Reading:
    """The records as one table of text, against which other tables' ids are read."""

    def __init__(
        self, records: Tables, clusters: pd.DataFrame, clustering: str | None, options: LinkOptions
    ) -> None:
        self.tables = tables = stacked(records, options)
        self.several = isinstance(tables, Stack)
        self.mentions = not self.several and lists_mentions(tables)
        self.schema, gaps = schema_and_gaps(options.config, None if self.several else options.columns)
        compare, within, model = options.compare, options.within, options.model
        duplicates = options.duplicates or self.mentions
        if isinstance(tables, Stack):
            self.frame, self.schema = tables.register if tables.births else tables.table, tables.schema
            if not tables.births:
                duplicates, compare, within, model = True, [*tables.shared], None, None
        elif self.mentions:
            self.frame = mention_records(tables)
        else:
            self.frame = as_text(tables)
            if "record_id" not in self.schema.columns:
                self.frame = with_ids_of(self.frame, as_text(clusters))

        table = self.with_ids(clusters)
        listed = membership(table, truth=False, column=clustering)
        posed = partial(
            resolve, self.frame, self.schema, gaps=gaps, compare=compare, within=within, model=model
        )
        prepared, task = posed(as_duplicates=duplicates)
        rows = listed.index.get_indexer(prepared.ids)
        _refuse(prepared.ids[rows < 0], f"of {source_of(self.frame)} missing from {source_of(table)}")
        _refuse(listed.index.delete(rows), f"of {source_of(table)} missing from {source_of(self.frame)}")
        _refuse(listed.index[listed.isna()], f"without a cluster in {source_of(table)}")
        flags = table["flags"] if "alternatives" in table and "flags" in table else None
        if not model and _are_duplicates(prepared, task, pd.factorize(listed)[0][rows], flags):
            log.info("By their dates these clusters are not families, so they are shown as duplicates.")
            prepared, task = posed(as_duplicates=True)
            rows = listed.index.get_indexer(prepared.ids)
        self.duplicates = isinstance(task, Duplicates)

        sources = attributes(self.frame, self.schema)
        first = (
            [*task.meanings]
            if self.duplicates
            else ["birth_date", "baptism_date", "child_first", *task.meanings]
        )
        leading = dict.fromkeys(header for name in first for header in sources.get(name, ()))
        headers = [*(leading | dict.fromkeys(header for own in sources.values() for header in own))]
        labels, cluster_ids = pd.factorize(listed.iloc[rows], sort=True)
        job = SeveralFiles if self.several and self.duplicates else type(task)
        self.content = content_of(prepared, tables if self.several else self.frame, options)
        self.reviewed = Reviewed(
            records=prepared,
            table=self.frame[headers].iloc[prepared.rows],
            leading=len(leading),
            sources=sources,
            fingerprints=fingerprints(self.content.table).to_numpy(object)[prepared.rows],
            numbered=bool(self.content.numbered.any()),
            born=prepared.born and self._dates_as_written(prepared),
            gaps=gaps,
            words=_PERSONS if self.mentions else Words(job.noun, job.nouns, task.FLAGS),
            title=", ".join(tables.frames)
            if self.several
            else Path(self.frame.attrs.get("source", "the records")).name,
            cluster_ids=cluster_ids,
            labels=labels,
            notes=table[[name for name in (*roles.LINK_OUTPUTS, "decided") if name in table]].iloc[rows],
        )

    def _dates_as_written(self, records: Records) -> Dates | None:
        """The model narrows a baptism's interval by what it has learnt. A reader needs the register's."""
        plain = prepare(self.frame, self.schema, [])
        order = np.argsort(plain.rows)[records.rows]
        return plain.born and Dates(plain.born.earliest[order], plain.born.latest[order])

    def with_ids(self, table: pd.DataFrame) -> pd.DataFrame:
        """A clustering or a truth. One that keeps the records' own headers has their roles too."""
        if self.several or self.mentions:
            return with_whole_ids(table)
        table, found = as_text(table), roles.named_roles(self.frame, self.schema.columns)
        if not find_column(table, "record_id") and set(self.frame.columns) <= set(table.columns):
            table = table.assign(record_id=record_ids(table, self.schema).array)
        renamed = {found[role]: role for role in ("record_id", "family_id") if role in found}
        return table.rename(
            columns={header: role for header, role in renamed.items() if not find_column(table, role)}
        )


def _are_duplicates(records: Records, task: Task, labels: np.ndarray, flags: pd.Series | None) -> bool:
    """Whether clusters of births are repeated entries: a result does not say what `link` was looking for.

    They are if they mostly have one date, or if many cannot be siblings and `link` flagged none.
    """
    if records.born is None or not (rule := task.rule(records)):
        return False
    dated = pd.DataFrame({"label": labels, "day": records.born.latest})[records.born.earliest != FIRST_DAY]
    if dated.duplicated().sum() >= max(_FEWEST_SIGNS, dated.duplicated("label").sum() / 2):
        return True
    if flags is None or flags.str.contains("dates").any():
        return False
    everyone = np.arange(len(labels))
    return len(np.unique(breaking_rule(labels, everyone, rule, everyone))) >= _FEWEST_SIGNS


def _refuse(ids: pd.Index, fault: str) -> None:
    if len(ids):
        examples = ", ".join(map(repr, np.asarray(ids[:5])))
        raise InputError(f"{len(ids):,} record(s) {fault}, such as {examples}: give every record one cluster")
