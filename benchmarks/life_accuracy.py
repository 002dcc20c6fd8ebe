"""Score `reconstitute` beside Splink, which learns from the labels and is given its best threshold.

Usage: life_accuracy.py [civil|church|FOLDER]...
A folder holds births, marriages and deaths with their truth. A style is generated, with a seed of its own.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import grouplink

SEED, ROWS = 8128, 20_000
REGISTERS = ("births", "marriages", "deaths")


def peer_f1(books: dict[str, pd.DataFrame]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        for name, table in books.items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        peer = Path(__file__).parent / "peers/splink_registers.py"
        subprocess.run([sys.executable, peer, folder, f"{folder}/out.csv", "--labels"], check=True)
        found = pd.read_csv(f"{folder}/out.csv").sort_values("match_weight", ascending=False)

    def truth(register: str, role: str, *partner: str) -> pd.Series:
        table = books[register].replace("", None)
        labels = sum(("+" + table[f"{other}_id"] for other in partner), table[f"{role}_id"])
        return labels.set_axis(register + "/" + table["record_id"] + "/" + role).dropna()

    born, dead = truth("births", "child"), truth("deaths", "deceased")
    wed = pd.concat([truth("marriages", "groom"), truth("marriages", "bride")])
    kinds = {
        "birth-death": (born, dead),
        "birth-marriage": (born, wed),
        "marriage-birth": (truth("marriages", "groom", "bride"), truth("births", "father", "mother")),
        "marriage-death": (wed, dead),
    }
    scores = []
    for kind, (earlier, later) in kinds.items():
        own = found[found["link"] == kind]
        labels = pd.DataFrame({"a": own["left"].map(earlier), "b": own["right"].map(later)}).dropna()
        right, true = (
            np.cumsum(labels["a"] == labels["b"]),
            (earlier.value_counts() * later.value_counts()).sum(),
        )
        scores.append(max(2 * right / (true + np.arange(1, len(right) + 1))))
    return scores


for name in sys.argv[1:] or ["civil", "church"]:
    if Path(name).is_dir():
        books = {own: grouplink.read_table(next(Path(name).glob(f"{own}.*"))) for own in REGISTERS}
    else:
        books = grouplink.generate_population(ROWS, SEED, name)
    result = grouplink.reconstitute(**books)
    mentions, alone = result.mentions, result.mentions.index.astype(str)
    sure = mentions.assign(cluster_id=mentions["cluster_id"].where(mentions["confidence"] >= 0.9, alone))
    ours, theirs = grouplink.evaluate_links(books, result)["f1"].tolist()[:4], peer_f1(books)
    cells = [f"{a:.3f} ({b:.3f})" for a, b in zip(ours, theirs, strict=True)]
    error = (4 - sum(ours)) / (4 - sum(theirs))
    precision = grouplink.evaluate_links(books, sure)["precision"].min()
    print(f"| {Path(name).name} | {' | '.join(cells)} | {error:.2f} | {precision:.2f} |", flush=True)
