"""The accuracy of `link` beside Splink's, and how well its confidence is calibrated.

Usage: GROUPLINK_DATA=FOLDER python benchmarks/accuracy.py [PYTHON WITH SPLINK]
Rewrites the tables in docs/accuracy.md.
"""

import logging
import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import grouplink
from grouplink.evaluation.categories import CATEGORIES, record_categories
from grouplink.evaluation.measures import score
from grouplink.files.text import as_text
from grouplink.records.roles import NAMES

HERE = Path(__file__).parent
SEEDS = (1, 2, 3)  # Development used seeds from 100 up.
RIGHT = [CATEGORIES.index(name) for name in ("SS", "GG_E", "GG_M")]


def corrupted(births: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Spoil 12% of names: slips, abbreviations, blanks and other people's names. Swap 2% of each parent's."""
    rng, births = np.random.default_rng(seed), births.astype(object)

    def spoil(name: str, others: np.ndarray) -> str:
        if not name or rng.random() > 0.12:
            return name
        k, letter = rng.integers(len(name)), chr(ord("a") + rng.integers(26))
        slips = [name[:k] + letter + name[k + 1 :], name[:k] + name[k + 1 :], name[:k] + letter + name[k:]]
        return rng.choice([*slips, name[:3], "", rng.choice(others)], p=[0.3, 0.2, 0.15, 0.1, 0.13, 0.12])

    for column in NAMES:
        names = births[column].to_numpy()
        births[column] = [spoil(name, names) for name in names]
    for first, last in (NAMES[:2], NAMES[2:]):
        swapped = rng.random(len(births)) < 0.02
        births.loc[swapped, [first, last]] = births.loc[swapped, [last, first]].to_numpy()
    return births


def held_out(table: pd.DataFrame) -> pd.DataFrame:
    """The half of the true clusters that development did not use."""
    truth = table["family_id" if "family_id" in table else "cluster_id"]
    return table[[zlib.crc32(label.encode()) % 2 == 1 for label in truth]]


def soure(data: Path) -> pd.DataFrame:
    """Its baptisms, with a family for those whose parents the historians have both identified."""
    table = grouplink.read_table(data / "soure/births.csv")
    known = (table["father_id"] != "") & (table["mother_id"] != "")
    labels = [name for name in table if name.endswith("_id") and name != "record_id"]
    return table.drop(columns=labels).assign(
        family_id=(table["father_id"] + table["mother_id"]).where(known, "")
    )


def cases(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "soure", soure(data)
    for seed in SEEDS:
        yield f"generated, seed {seed}", as_text(grouplink.generate_births(seed=seed))
    for name in ("valipop", "burzyn", "historical_50k", "cora"):
        table = grouplink.read_table(next((data / name).glob("*.csv*")))
        yield name, table
        yield f"{name}, held-out half", held_out(table)
        for seed in SEEDS if name == "burzyn" else ():
            start = np.random.default_rng(seed).integers(len(table) - 500)
            yield f"burzyn, 500 in a run, corrupted, seed {seed}", corrupted(table[start : start + 500], seed)
            yield (
                f"burzyn, 500 at random, corrupted, seed {seed}",
                corrupted(table.sample(500, random_state=seed), seed),
            )


def splink(births: pd.DataFrame, python: str) -> list[np.ndarray]:
    """Its clusters at each of its thresholds, or none where its estimate of m underflows and it stops."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "births.csv"), Path(folder, "clusters.csv")
        births.to_csv(source, index=False)
        done = subprocess.run(
            [python, HERE / "peers/splink_births.py", source, result], capture_output=True, text=True
        )
        if "below the minimum allowed value" in done.stderr:
            return []
        assert done.returncode == 0, done.stderr
        clusters = pd.read_csv(result, dtype=str, index_col="record_id").loc[births["record_id"].tolist()]
    return [pd.factorize(column)[0] for _, column in clusters.items()]


def measure(name: str, table: pd.DataFrame, python: str) -> list[str]:
    label = "family_id" if "family_id" in table else "cluster_id"
    labelled = table[label] != ""
    truth = pd.factorize(table[label][labelled])[0]
    linked = grouplink.link(table.drop(columns=label))[labelled]
    labels = pd.factorize(linked["cluster_id"])[0]
    right = np.isin(record_categories(truth, labels), RIGHT)
    doubtful = (linked["confidence"] < 0.95).to_numpy()

    def exact(scores: dict[str, float]) -> str:
        return f"{(scores['SS'] + scores['GG_E']) / len(truth):.3f}"

    ours = score(truth, labels)
    row = [
        name,
        f"{len(truth):,}",
        f"{ours['f1']:.4f}",
        "",
        "",
        exact(ours),
        "",
        f"{doubtful.sum():,}",
        f"{linked['confidence'][doubtful].mean():.2f}",
        f"{right[doubtful].mean():.2f}",
    ]
    rivals = splink(table, python) if label == "family_id" and labelled.all() else None
    row[3] = "fails" if rivals == [] else ""
    if rivals:
        peer = max((score(truth, labels) for labels in rivals), key=lambda scores: scores["f1"])
        row[3], row[4], row[6] = (
            f"{peer['f1']:.4f}",
            f"{(1 - ours['f1']) / (1 - peer['f1']):.2f}",
            exact(peer),
        )
    print(*row, sep=" | ", file=sys.stderr)
    return row


def main() -> None:
    logging.disable(logging.WARNING)
    python = sys.argv[1] if len(sys.argv) > 1 else sys.executable
    header = [
        "Data",
        "Records",
        "F1",
        "Splink's F1",
        "Error ratio",
        "Exact",
        "Splink's exact",
        "Doubtful",
        "Said",
        "Right",
    ]
    rows = [measure(*case, python) for case in cases(Path(os.environ["GROUPLINK_DATA"]))]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] + ["--:"] * 9, *rows))
    page = HERE.parent / "docs/accuracy.md"
    page.write_text(re.sub(r"(?m)(^\|.*\n)+", table, page.read_text("utf-8"), count=1), "utf-8")


if __name__ == "__main__":
    main()
