"""How steady `link --previous` is, and how well the intervals of `audit` hold.

Usage: GROUPLINK_DATA=FOLDER python benchmarks/upkeep.py [CASE]...
Prints the figures of docs/updating.md and docs/audit.md, and how many missed members an audit shows.
"""

import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import grouplink
from grouplink.api.reviewed import Reading
from grouplink.api.settings import LinkOptions
from grouplink.evaluation.audit import Sample, draw, estimates
from grouplink.files.text import as_text
from grouplink.records.roles import NAMES, TRUTHS
from grouplink.reporting.review_missed import likeliest_missed

ADDED, SAMPLE, AUDITS = 0.05, 100, 200


def cases(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    births = as_text(grouplink.generate_births(5000, seed=1))  # Development used seeds from 100 up.
    yield "generated", births
    yield "generated, names only", births[["record_id", "birth_date", *NAMES, "family_id"]]
    for name in ("burzyn", "valipop", "cora", "historical_50k"):
        yield name, grouplink.read_table(next((data / name).glob("*.csv*")))
    baptisms = grouplink.read_table(data / "sondondo/bautismos_clean.csv")
    yield "sondondo", baptisms.assign(record_id=baptisms.index.astype(str))


def updating(
    table: pd.DataFrame, fresh: pd.DataFrame, model: grouplink.Model, truth: str | None
) -> list[str]:
    old = table.sample(frac=1 / (1 + ADDED), random_state=0)
    previous = grouplink.link(old)
    updated = grouplink.link(table, previous=previous, model=model)
    changed = [(own["cluster_id"][old.index] != previous["cluster_id"]).mean() for own in (fresh, updated)]
    labels = table[truth] if truth else None
    scores = [
        grouplink.evaluate(own[["record_id"]].assign(family_id=labels), own)["f1"].iloc[0]
        if truth
        else np.nan
        for own in (fresh, updated)
    ]
    return [*(f"{share:.2%}" for share in changed), *(f"{f1:.4f}".replace("nan", "") for f1 in scores)]


def auditing(table: pd.DataFrame, result: pd.DataFrame, truth: str) -> list[str]:
    reviewed = Reading(table, result, None, LinkOptions()).reviewed
    labels, confidence = reviewed.labels, reviewed.numbers("confidence")
    true = pd.factorize(table[truth])[0][reviewed.records.rows]
    random, even = np.random.default_rng(0), np.full(len(labels), SAMPLE / len(labels))

    def scored(samples: list[Sample]) -> np.ndarray:
        return np.array([[*estimates(labels, true, sample).values()] for sample in samples])

    samples = [draw(labels, confidence, SAMPLE, seed) for seed in range(AUDITS)]
    exact, ours = scored([draw(labels, confidence, len(labels), 0)])[0, :, 0], scored(samples)
    plain = scored([Sample(random.choice(len(labels), SAMPLE, replace=False), even) for _ in samples])
    cover = ((ours[..., 1] <= exact) & (exact <= ours[..., 2])).mean(0)
    width, plain_width = (np.ptp(own, axis=2).mean(0) for own in (ours, plain))
    sampled = np.unique([sample.records for sample in samples[:3]])
    shown = [
        np.isin(labels[(true == true[record]) & (labels != labels[record])], labels[others])
        for record, others in likeliest_missed(reviewed, sampled).items()
    ]
    return [
        *(f"{exact[k]:.3f} | {cover[k]:.0%} | {width[k]:.3f} ({plain_width[k]:.3f})" for k in (0, 1)),
        f"{cover[3:].min():.0%}",
        f"{np.concatenate(shown).sum()} of {sum(map(len, shown))}",
    ]


def main() -> None:
    logging.disable()
    for name, table in cases(Path(os.environ["GROUPLINK_DATA"])):
        if name in sys.argv[1:] or not sys.argv[1:]:
            truth = next((header for header in TRUTHS if header in table), None)
            fresh, model = grouplink.link_with_model(table)
            print("updating |", " | ".join([name, *updating(table, fresh, model, truth)]), "|", flush=True)
            if truth:
                print("auditing |", " | ".join([name, *auditing(table, fresh, truth)]), "|", flush=True)


if __name__ == "__main__":
    main()
