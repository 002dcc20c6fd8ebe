"""What an update of a linkage changed."""

import logging

import pandas as pd

from grouplink.files.text import find_column
from grouplink.model.previous import changes_table, read_earlier
from grouplink.records import roles
from grouplink.records.memberships import membership
from grouplink.records.results import with_whole_ids

log = logging.getLogger(__name__)


def changes(previous: pd.DataFrame, result: pd.DataFrame) -> pd.DataFrame:
    """A row for each record that is new, gone or in another cluster after `link(previous=...)`.

    `change` is joined, new, moved, merged, split or removed.

    >>> then = pd.DataFrame({"record_id": ["a", "b"], "cluster_id": ["a", "b"]})
    >>> now = pd.DataFrame({"record_id": ["a", "b", "c"], "cluster_id": "a"})
    >>> changes(then, now).set_index("record_id")["change"].to_dict()
    {'b': 'merged', 'c': 'joined'}
    """
    result = with_whole_ids(result)
    clusters, header = membership(result, truth=False), find_column(result, roles.FINGERPRINT)
    earlier = read_earlier(previous, clusters.index, result[header] if header else None)
    table = changes_table(earlier, clusters)
    counts = table["change"].value_counts().to_dict()
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    retired = earlier.cluster_ids.difference(clusters.unique())
    log.info(f"Changed records: {kinds or 'none'}. Ids no longer in use: {len(retired):,}.")
    return table
