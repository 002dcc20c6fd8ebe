"""What no cluster may do: go against a person's decisions or, if it is hard, the temporal rule."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grouplink.compiled import bare_kernel
from grouplink.partitions import in_order_of
from grouplink.records.temporal import TemporalRule, can_be_siblings


class Constraints(NamedTuple):
    tied: np.ndarray  # labels of the groups that must stay together
    apart: np.ndarray  # [pair, 2]
    rule: TemporalRule | None

    def of(self, records: np.ndarray) -> "Constraints":
        """The constraints among some records, which include whole tied groups, by position in `records`."""
        apart = (
            pd.Index(records).get_indexer(self.apart.ravel()).reshape(-1, 2)
            if len(self.apart)
            else self.apart
        )
        _, first, group = np.unique(self.tied[records], return_index=True, return_inverse=True)
        rule = self.rule and TemporalRule(
            self.rule.earliest[records], self.rule.latest[records], self.rule.gaps
        )
        return Constraints(first[group], apart[(apart >= 0).all(1)], rule)

    def broken(self, trial: np.ndarray, records: np.ndarray, sides: np.ndarray) -> np.ndarray:
        """The trials that break a constraint, where each deals some records to side 0 or 1."""
        group = 2 * trial + sides
        faults = [breaking_rule(group, records, self.rule, self.tied) // 2] if self.rule else []
        together = np.flatnonzero(self.tied != np.arange(len(self.tied)))
        for pairs, same in ((np.column_stack([together, self.tied[together]]), True), (self.apart, False)):
            if len(pairs):
                named = np.isin(records, pairs)
                rows = pd.DataFrame({"trial": trial[named], "record": records[named], "side": sides[named]})
                both = rows.merge(pd.DataFrame(pairs, columns=["record", "other"]))
                both = both.merge(rows, left_on=["trial", "other"], right_on=["trial", "record"])
                faults.append(both["trial"][(both["side_x"] == both["side_y"]) != same].to_numpy())
        return np.concatenate([trial[:0], *faults])


def breaking_rule(group: np.ndarray, records: np.ndarray, rule: TemporalRule, tied: np.ndarray) -> np.ndarray:
    """The groups that hold two records which cannot be siblings, unless a person has tied them."""
    order = in_order_of(group)
    group, fails = group[order].astype(np.int64), np.zeros(len(group), bool)
    _check_pairs(group, records[order], rule, tied, fails)
    return group[fails]


@bare_kernel
def _check_pairs(
    group: np.ndarray, records: np.ndarray, rule: TemporalRule, tied: np.ndarray, fails: np.ndarray
) -> None:
    start = 0
    for i in range(1, len(group)):
        start = start if group[i] == group[start] else i
        for j in range(start, i if rule.latest[records[i]] - rule.earliest[records[i]] < 10**8 else 0):
            if tied[records[i]] != tied[records[j]] and not can_be_siblings(rule, records[i], records[j]):
                fails[i] = True
                break
