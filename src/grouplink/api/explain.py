"""Why two records are, or are not, in one cluster."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from grouplink.api.link import find_linkage
from grouplink.api.settings import LinkOptions
from grouplink.api.several import Tables, stacked
from grouplink.errors import InputError
from grouplink.model.explain import explainer_for
from grouplink.model.linkage import Linkage
from grouplink.model.saved import Model
from grouplink.partitions import connected
from grouplink.records.sources import JOINT, qualify
from grouplink.reporting.explanation import Explanation, explanation
from grouplink.reporting.explanation_of_persons import explain_mentions

if TYPE_CHECKING:
    from grouplink.config.births import Config


@runtime_checkable
class Reconstituted(Protocol):
    """The result of `reconstitute`, or its two tables read again."""

    mentions: pd.DataFrame
    links: pd.DataFrame


def explain(
    records: Tables | Reconstituted,
    first: object,
    second: object,
    *,
    config: "Config | None" = None,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] | None = None,
    duplicates: bool = False,
    within: str | None = None,
    decisions: pd.DataFrame | None = None,
    previous: pd.DataFrame | None = None,
    model: Model | None = None,
    hard_rule: bool = False,
    one_per_file: bool = False,
    match: Mapping[str, str] | None = None,
) -> Explanation:
    """Link the records as `link` does with the same options, and say why two of them are together or apart.

    Print the result, or read its `terms`, `total`, `verdict` and `rival`.

    Args:
        records: As for `link`, or the result of `reconstitute`.
        first, second: Two ids; row numbers, from 1, in a table without ids; source:id for several tables.
    """
    if str(first) == str(second):
        raise InputError(f"give two different records, not {str(first)!r} twice")
    if not isinstance(records, pd.DataFrame) and isinstance(records, Reconstituted):
        return explain_mentions(records.mentions, records.links, str(first), str(second))
    options = LinkOptions(
        config,
        columns,
        compare,
        duplicates,
        within,
        model,
        one_per_file,
        match,
        decisions,
        previous,
        hard_rule,
    )
    linkage = find_linkage(stacked(records, options), options)
    a, b = _positions(linkage.records.ids, pd.Series([str(first), str(second)]))
    scorer = linkage.scorer(np.flatnonzero(np.isin(linkage.labels, linkage.labels[[a, b]])))
    explainer = explainer_for(linkage.records, scorer, linkage.labels, linkage.doubts.alternative)
    cause = _cause(linkage, a, b, options)
    return explanation(explainer, a, b, linkage.cluster_ids, linkage.task.noun, cause)


def _positions(ids: pd.Index, names: pd.Series) -> list[int]:
    positions = ids.get_indexer(qualify(names, ids) if JOINT in ids[0] else names)
    if (positions < 0).any():
        raise InputError(
            f"no record has the id {names[positions < 0].iloc[0]!r}: an id looks like {ids[0]!r}"
        )
    return positions.tolist()


def _cause(linkage: Linkage, a: int, b: int, options: LinkOptions) -> str:
    """What may hold the two as they are, other than the evidence."""
    together, within = linkage.labels[a] == linkage.labels[b], linkage.task.within
    if linkage.decisions:
        same, different = linkage.decisions
        if together and len(set(connected(len(linkage.labels), *same.T)[[a, b]])) == 1:
            return "your decisions tie them"
        parting = different[(np.sort(linkage.labels[different]) == np.sort(linkage.labels[[a, b]])).all(1)]
        if len(parting):
            return f"you decided that {' and '.join(linkage.records.ids[parting[0]])} are different"
    if within and not together:
        first, second = linkage.records.columns[within].codes[[a, b]]
        if first != second or first < 0:
            return f"records are linked only within one {within}"
    return "an earlier result holds unless the evidence is clear" if options.previous is not None else ""
