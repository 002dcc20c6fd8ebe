"""What `grouplink evaluate` prints."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from grouplink.evaluation.categories import CATEGORIES, GOOD, MEANINGS
from grouplink.evaluation.persons import TITLES
from grouplink.reporting.table import Table
from grouplink.reporting.tables import decimal, interval, size_table

TABLE_4_ORDER = ("SS", "SG", "GS", "GG_E", "GG_M", "GG_m", "GG_W")
SIDES = {"S": "alone", "G": "in a group"}
PARTS = ("precision", "recall", "f1")
WITH_PARTS = {
    "pairwise": "Pairwise",
    "b3": "B-cubed",
    "b3_entity_weighted": "B-cubed, by true cluster",
    "cluster": "Exact clusters",
    "muc": "MUC",
    "ceaf_m": "CEAF, by record",
    "ceaf_e": "CEAF, by cluster",
}


@dataclass(frozen=True)
class Scorecard:
    """The tables of `evaluate`, `evaluate_intervals` and `evaluate_by_size`, for people or for programs."""

    records: int
    mapping: str
    scores: pd.DataFrame
    intervals: pd.DataFrame | None
    by_size: pd.DataFrame | None
    links: pd.DataFrame | None = None  # of a reconstitution

    def json(self) -> str:
        return json.dumps(list(self._entries()), indent=2) + "\n"

    def text(self) -> str:
        entries = list(self._entries())
        blocks = [table.text() for entry in entries for table in self._tables(entry, entries[0])]
        key = ["A true group's match is the one predicted group that best represents it. A record is"]
        key += [f"  {code}  if {MEANINGS[code][1]}" for code in TABLE_4_ORDER[3:]]
        summary = [_summary(entries).text()] if len(entries) > 1 else []
        return "\n".join([blocks[0], "\n".join([*key, ""]), *blocks[1:], *summary])

    def _entries(self) -> Iterator[dict[str, Any]]:
        for name, flat in self.scores.to_dict("index").items():
            categories = {category: flat.pop(category) for category in CATEGORIES}
            entry = {"prediction": name, "records": self.records, "labelled": sum(categories.values())}
            entry |= {"mapping": self.mapping, "categories": categories}
            for measure in WITH_PARTS:
                entry[measure] = {
                    part: flat.pop(f"{measure}_{part}".removeprefix("pairwise_")) for part in PARTS
                }
            entry |= flat
            if self.intervals is not None:
                entry["intervals"] = self.intervals.loc[name].to_dict("index")
            if self.by_size is not None:
                entry["by_size"] = self.by_size.loc[name].reset_index().to_dict("records")
            if self.links is not None:
                entry["links"] = self.links.loc[name].to_dict("index")
            yield entry

    def _tables(self, entry: dict[str, Any], first: dict[str, Any]) -> Iterator[Table]:
        yield _table4(entry)
        yield _measures(entry)
        if "links" in entry:
            yield _links(entry["links"])
        if "intervals" in entry:
            yield _intervals(entry, first)
        if "by_size" in entry:
            yield size_table(pd.DataFrame(entry["by_size"]), "By the size of the true cluster")


def _table4(entry: dict[str, Any]) -> Table:
    rows = [
        [
            SIDES[code[0]],
            SIDES[code[1]],
            f"{code:5} {MEANINGS[code][0]}",
            "high" if code in GOOD else "low",
            f"{entry['categories'][code]:,}",
            f"{entry['categories'][code] / entry['labelled']:.1%}",
        ]
        for code in TABLE_4_ORDER
    ]
    caption = "{prediction}: {records:,} records, {labelled:,} labelled, {mapping} mapping".format_map(entry)
    return Table(caption, ["Truth", "Predicted", "Category", "Better", "Records", "Share"], rows, words=4)


def _measures(entry: dict[str, Any]) -> Table:
    rows = [[title, *map(decimal, entry[measure].values())] for measure, title in WITH_PARTS.items()]
    note = (
        "Adjusted Rand {adjusted_rand_index:z.3f}, V-measure {v_measure:z.3f}, "
        "variation of information {variation_of_information:.3f}, merge distance {merge_distance:,}"
    )
    return Table("", ["Measure", "Precision", "Recall", "F1"], rows, note=note.format_map(entry))


def _links(links: dict[str, dict[str, Any]]) -> Table:
    rows = [
        [TITLES[kind], f"{row['true_links']:,}", f"{row['links']:,}", *(decimal(row[part]) for part in PARTS)]
        for kind, row in links.items()
        if row["true_links"] or row["links"]
    ]
    return Table("", ["Kind of link", "True", "Made", "Precision", "Recall", "F1"], rows)


def _intervals(entry: dict[str, Any], first: dict[str, Any]) -> Table:
    header = ["Measure", "Value", "95% interval", "Difference", "95% interval", "More than noise"]
    rows = [
        [
            measure,
            decimal(row["value"]),
            interval(row["low"], row["high"]),
            f"{row['difference']:+z.3f}",
            interval(row["difference_low"], row["difference_high"]),
            "no" if row["difference_low"] <= 0 <= row["difference_high"] else "yes",
        ]
        for measure, row in entry["intervals"].items()
    ]
    caption = "Pairwise scores and shares of records, with the true clusters resampled"
    if entry is first:
        return Table(caption, header[:3], [row[:3] for row in rows])
    return Table(caption, header, rows, note=f"Differences are from {first['prediction']}.")


def _summary(entries: list[dict[str, Any]]) -> Table:
    rows = [
        [
            entry["prediction"],
            *map(decimal, entry["pairwise"].values()),
            *(f"{count:,}" for count in entry["categories"].values()),
        ]
        for entry in entries
    ]
    return Table("All predictions", ["Prediction", "Precision", "Recall", "F1", *CATEGORIES], rows)
