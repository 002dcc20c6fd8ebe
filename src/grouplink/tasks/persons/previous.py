"""Keeping the persons of an earlier reconstitution, and their ids."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from grouplink.errors import InputError
from grouplink.model.inertia import held_back
from grouplink.model.previous import NEW, Earlier, check_resemblance, kept_ids, read_earlier
from grouplink.records.results import with_whole_ids
from grouplink.tasks.persons.reconstitution import reconstitute
from grouplink.tasks.persons.tables import Tables, mention_names
from grouplink.tasks.persons.tree import grow

Result = TypeVar("Result", bound=Tables)
_MOST_REDATED = 0.05


def carried_forward(
    result: Result, previous: pd.DataFrame, same: np.ndarray, different: np.ndarray
) -> Result:
    """The result with its unclear changes undone and the earlier ids. The pairs are a person's decisions."""
    mentions = result.registers.mentions
    names = pd.Index(mention_names(result.registers, np.arange(len(mentions))))
    earlier = read_earlier(previous, names)
    _check_dates(result, with_whole_ids(previous), earlier)
    check_resemblance(earlier, _labels(result))
    decided = np.append(same, different)
    tied, apart, ceiling = held_back(earlier.labels, _labels(result), result.outcome.confidence, decided)
    if len(tied) or len(apart):
        outcome = reconstitute(mentions, np.vstack([same, tied]), np.vstack([different, apart]))
        outcome = outcome._replace(confidence=np.minimum(outcome.confidence, ceiling))
        result = replace(result, outcome=outcome, tree=grow(mentions, outcome.facts))
    return replace(
        result,
        kept_ids=kept_ids(earlier, _labels(result), names, different[:, 0])[result.tree.persons.known_as],
    )


def _labels(result: Tables) -> np.ndarray:
    """For each mention, the one by which its person is known; itself if it is nobody."""
    person = result.tree.person
    return np.where(person < 0, np.arange(len(person)), result.tree.persons.known_as[person])


def _check_dates(result: Tables, previous: pd.DataFrame, earlier: Earlier) -> None:
    """In a register without ids, an inserted row gives the later ones' numbers to other records."""
    if "date" not in previous:
        return
    old = np.flatnonzero(earlier.rows != NEW)
    then = previous.set_index("record_id")["date"][earlier.listed.index[earlier.rows[old]]]
    redated = result.written("date", old).fillna("").to_numpy(object) != then.to_numpy(object)
    if redated.mean() > _MOST_REDATED:
        raise InputError(
            f"{earlier.source} belongs to other records, or these have been renumbered: "
            f"{then.index[redated][0]} and many others now have another date. Keep each record's id, or "
            "add new rows at the end. If the dates were only rewritten, delete its column 'date'"
        )
