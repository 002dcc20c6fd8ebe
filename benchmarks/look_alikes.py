"""How often `link` merges rows wrongly and confidently, on generated tables of many kinds.

Usage: python benchmarks/look_alikes.py [FIRST SEED] [TABLES]
"""

import logging
import sys
from pathlib import Path

import pandas as pd

import grouplink

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from random_tables import any_table, wrongly_merged


def main(first: int = 6000, tables: int = 240) -> None:  # Development used seeds below 6,000.
    logging.disable(logging.WARNING)
    found, questions = [], 0
    for seed in range(first, first + tables):
        rows, truth = any_table(seed)
        try:
            wrong = wrongly_merged(truth, grouplink.link(rows))
            found.append({"seed": seed, "rows": len(rows), "wrong": wrong.sum(), "share": wrong.mean()})
        except grouplink.InputError:
            questions += 1
    results = pd.DataFrame(found)
    print(f"{len(results)} tables were linked, and {questions} got a question.")
    print(f"{(results['share'] > 0.005).sum()} have over 0.5% of their rows merged in error. The worst:")
    print(results.nlargest(6, "share").to_string(index=False))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
