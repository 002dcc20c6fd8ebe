"""What a linkage takes over from earlier ones: a person's decisions, and a result's ids."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grouplink.files.text import as_text
from grouplink.model.assign import NO_PAIRS
from grouplink.model.decisions import Content, read_decisions
from grouplink.model.inertia import held_back
from grouplink.model.linkage import Linkage
from grouplink.model.previous import Earlier, check_resemblance, kept_ids, read_earlier


class EarlierWork(NamedTuple):
    decisions: tuple[np.ndarray, np.ndarray] | None  # the pairs that are the same, and those that differ
    earlier: Earlier | None

    @property
    def constraints(self) -> dict[str, Any]:
        """The decisions, as arguments for a search."""
        return dict(zip(("same", "different"), self.decisions, strict=True)) if self.decisions else {}

    def steadied(self, search: Callable[..., Linkage]) -> Linkage:
        """Run a search that cannot resume, and again if it changed the earlier result on unclear evidence."""
        linkage = search(**self.constraints)
        if not self.earlier:
            return linkage
        check_resemblance(self.earlier, linkage.labels)
        same, different = self.decisions or (NO_PAIRS, NO_PAIRS)
        decided = np.append(same, different)
        tied, apart, ceiling = held_back(
            self.earlier.labels, linkage.labels, linkage.doubts.confidence, decided
        )
        if len(tied) or len(apart):
            linkage = search(same=np.vstack([same, tied]), different=np.vstack([different, apart]))
            np.minimum(linkage.doubts.confidence, ceiling, out=linkage.doubts.confidence)
        return linkage

    def marked(self, linkage: Linkage) -> Linkage:
        """The linkage with its decisions and the earlier ids."""
        linkage = replace(linkage, decisions=self.decisions)
        if not self.earlier:
            return linkage
        check_resemblance(self.earlier, linkage.labels)
        different = self.decisions[1] if self.decisions else NO_PAIRS
        return replace(
            linkage, kept_ids=kept_ids(self.earlier, linkage.labels, linkage.records.ids, different[:, 0])
        )


NO_WORK = EarlierWork(None, None)


def read_earlier_work(
    content: Content, decisions: pd.DataFrame | None, previous: pd.DataFrame | None
) -> EarlierWork:
    records = content.records
    prints = content.row_fingerprints().iloc[records.rows] if content.numbered.any() else None
    return EarlierWork(
        None if decisions is None else read_decisions(as_text(decisions), records.ids, content),
        None if previous is None else read_earlier(previous, records.ids, prints),
    )
