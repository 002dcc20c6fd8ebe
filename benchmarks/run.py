"""Time grouplink beside its peers, and rewrite the marked tables of docs/benchmarks.md."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

from bench import Bench
from suites import SUITES

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


def machine() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB"
    return f"Measured on {time.strftime('%Y-%m-%d')}: {system}, Python {platform.python_version()}."


def rewrite(page: Path, name: str, text: str) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- /name -->`, or else append it."""
    old, block = (
        page.read_text("utf-8") if page.exists() else "",
        f"<!-- {name} -->\n{text}\n<!-- /{name} -->",
    )
    new, found = re.subn(f"<!-- {name} -->.*?<!-- /{name} -->", lambda _: block, old, flags=re.DOTALL)
    page.write_text(new if found else f"{old}\n{block}\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; by default all but country")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 17_613, 176_130], metavar="RECORDS")
    parser.add_argument("--country", type=int, default=1_000_000, metavar="RECORDS", help="that suite's size")
    parser.add_argument("--seed", type=int, default=8128, help="of the generated inputs")
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON", help="one that has the peers")
    parser.add_argument("--page", type=Path, default=PAGE, help="the Markdown file to rewrite")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no suite is called {unknown.pop()}")

    failed = False
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), sorted(options.sizes), options.country, options.seed, options.peers)
        for name in options.suites or [name for name in SUITES if name != "country"]:
            bench.rows, bench.targets = [], []
            SUITES[name](bench)
            text = f"{bench.markdown()}\n\n{machine()}"
            print(f"\n## {name}\n\n{text}\n\n{bench.verdicts()}\n", flush=True)
            rewrite(options.page, name, text)
            failed |= "failed" in text + bench.verdicts()
    sys.exit(failed)


if __name__ == "__main__":
    main()
