"""What is timed, against which peer, and the target for each."""

import json
import sys

from bench import HERE, Bench, Row

SKYE = 17_613  # above this, a generated register has districts, and everything is blocked within them
NAMES = ["mother_first", "mother_last", "father_first", "father_last"]
METHODS = ["components", "star", "robust", "hierarchical"]
THRESHOLD = 0.85
OPTIMAL = json.dumps({"mapping": "optimal"})


def command(*arguments: object) -> list:
    return [sys.executable, "-m", "grouplink", *arguments]


def call(*arguments: object, python: str = sys.executable) -> list:
    return [python, HERE / "calls.py", *arguments]


def run(bench: Bench, config: dict) -> list:
    (bench.folder / "config.yaml").write_text(json.dumps({"name": "benchmark", **config}))
    return command("run", "config.yaml", "--out", "results")


def workflow(bench: Bench, size: int, **config: object) -> list:
    within = {"within": "district"} if size > SKYE else {}
    return run(bench, {"records": bench.input("births", size), **within, **config})


def time_link(
    bench: Bench, size: int, kind: str = "births", work: str = "`link`", splink: bool = False
) -> Row:
    births, within = bench.input(kind, size), ["--within", "district"] * (size > SKYE)
    peer = [bench.peers, HERE / "peers/splink_births.py", births, "peer.csv", 0.9] if splink else None
    return bench.time(work, size, command("link", births, "-o", "out.csv", *within), "Splink", peer)


def time_cluster(bench: Bench, size: int, kind: str, method: str, work: str) -> None:
    edges = bench.input(kind, size)
    line = command("cluster", edges, "-o", "out.csv", "--method", method, "--threshold", THRESHOLD)
    peer = [bench.peers, HERE / "peers/networkx_components.py", edges, "peer.csv", THRESHOLD]
    bench.time(work, size, line, "networkx", peer if method == "components" else None)


def time_evaluate(bench: Bench, size: int) -> tuple[Row, Row]:
    files = bench.input("truth", size), bench.input("predicted", size)
    peer = call("er_evaluation", *files, python=bench.peers)
    three = json.dumps({"measures": ["pairwise", "b3_entity_weighted", "cluster"]})
    same = bench.time(
        "`evaluate()`, three measures", size, call("evaluate", *files, three), "ER-Evaluation", peer
    )
    return same, bench.time("`evaluate()`, all, optimal mapping", size, call("evaluate", *files, OPTIMAL))


def time_authors(bench: Bench, size: int, kind: str = "authorships", work: str = "`authors`") -> Row:
    line = command(
        "authors", bench.input(kind, size), "-o", "out.csv", "--publications", f"publications-{size}.csv"
    )
    return bench.time(work, size, line)


def paper(bench: Bench) -> None:
    for size in bench.sizes:
        line = workflow(bench, size, methods=[*METHODS[:3], "family"])
        peer = [bench.peers, HERE / "peers/plain_stack.py", bench.input("births", size), "peer.csv"]
        # The peer needs minutes for a larger register.
        row = bench.time("`run`", size, line, "the plain stack", peer if size <= SKYE else None)
        if size == min(SKYE, bench.sizes[-1]):
            bench.speed_up(row, 0.5)
            bench.speed_up(row, 1)
            bench.target("Peak memory of a job", row.ours.gigabytes, at_most=2, unit=" GB")
            cold = bench.once(line, NUMBA_CACHE_DIR=str(bench.folder / "empty-cache"))
            bench.target("Compiling in a first run", cold.seconds - row.ours.seconds, at_most=30, unit=" s")
            stored = sum(
                file.stat().st_size for file in (bench.folder / "results").rglob("*") if file.is_file()
            )
            bench.target("Results on disk", stored / 1e9, at_most=1, unit=" GB")


def link(bench: Bench) -> None:
    for size in bench.sizes:
        bench.speed_up(time_link(bench, size, splink=True), 5 if size >= 10 * SKYE else 2)
        if size > SKYE:
            bench.time(
                "`link`, across districts",
                size,
                command("link", bench.input("births", size), "-o", "out.csv"),
            )
        bench.time("`link()`", size, call("link", bench.input("births", size)))


def several(bench: Bench) -> None:
    half = bench.country // 2
    for size in (5000, half):
        files = (first := bench.input("people", size)), f"other-{first}"
        peer = [bench.peers, HERE / "peers/splink_files.py", "people", "peer.csv", *files]
        row = bench.time("`link A B`", 2 * size, command("link", *files, "-o", "out.csv"), "Splink", peer)
        bench.speed_up(row, 5 if size == half else 2)
    bench.target("Memory against Splink", row.ours.gigabytes / row.peer.gigabytes, at_most=0.25)
    large = bench.input("registry", bench.country)
    reading = [sys.executable, "-c", f"import pandas; pandas.read_csv({large!r}, dtype=str)"]
    line = command("link", f"other-{large}", large, "-o", "out.csv")
    bench.time("`link A B`, where A has 1,000", bench.country, line, "pandas, only reading B", reading)


def cluster(bench: Bench) -> None:
    for size in bench.sizes:
        for method in METHODS:
            time_cluster(bench, size, "edges", method, f"`cluster`, {method}")
        bench.time("`cluster()`, star", size, call("cluster", bench.input("edges", size), "star", THRESHOLD))


def evaluate(bench: Bench) -> None:
    for size in bench.sizes:
        files = bench.input("truth", size), bench.input("predicted", size)
        peer = call("--whole", "er_evaluation", *files, python=bench.peers)
        bench.time("`evaluate`", size, command("evaluate", *files), "ER-Evaluation", peer)
        time_evaluate(bench, size)
        bench.time("`evaluate_intervals()`", size, call("evaluate", *files, "{}", "evaluate_intervals"))


def authors(bench: Bench) -> None:
    for size in bench.sizes:
        time_authors(bench, size)
        authorships = bench.input("authorships", size)
        publications = f"publications-{size}.csv"
        bench.time("`identify_authors()`", size, call("authors", authorships, publications))
        config = {"experiment": "authors", "authorships": authorships, "publications": publications}
        bench.time("`run authors`", size, run(bench, config))
        bench.time("Distances, all names", size, call("distances", authorships, 1, "grouplink"))
        if size <= SKYE:  # The peer would need minutes for every name.
            sample = call("distances", authorships, max(size // 1000, 1))
            row = bench.time(
                "Distances, a sample", size, [*sample, "grouplink"], "networkx", [*sample, "networkx"]
            )
            bench.speed_up(row, 20)


def other(bench: Bench) -> None:
    row = bench.time(
        "`--help`", 0, command("--help"), "`import typer`", [sys.executable, "-c", "import typer"]
    )
    bench.target("`--help`: time against `import typer`", row.ours.seconds / row.peer.seconds, at_most=2)
    for size in bench.sizes:
        files = bench.input("births", size), bench.input("predicted", size)
        bench.time(
            "`read_table()`", size, call("read_table", files[0]), "`read_csv()`", call("read_csv", files[0])
        )
        bench.time("`review`", size, command("review", *files, "-o", "out.html"))
        bench.time("`review()`", size, call("review", *files))
        for kind in "births", "authors":
            line = command("generate", kind, "-o", "out.csv", "--rows", size, "--seed", bench.seed)
            bench.time(f"`generate {kind}`", size, line)
            bench.time(f"`generate_{kind}()`", size, call("generate", kind, size, bench.seed))


def stages(bench: Bench) -> None:
    blockers = {
        "keys": {"method": "keys", "columns": NAMES, "agree": 2},
        "phonetic keys": {"method": "keys", "columns": NAMES, "agree": 3, "phonetic": "soundex"},
        "sorted_neighbourhood": {"method": "sorted_neighbourhood", "columns": NAMES, "window": 21},
        "minhash": {"method": "minhash", "columns": NAMES, "rows": 8},
        "recordlinkage": {"method": "recordlinkage", "indexer": "Block", "columns": NAMES[:2]},
        "all_pairs": {"method": "all_pairs"},
    }
    comparators = dict.fromkeys(["jaro_winkler", "levenshtein", "exact", "tokens"], "address")
    comparators |= {"date": "marriage_date", "numeric": "year"}
    for size in bench.sizes:
        stage = call("stage", bench.input("births", size))
        for name, choice in blockers.items():
            if name != "all_pairs" or size <= SKYE:
                bench.time(f"Blocker {name}", size, [*stage, "blocker", json.dumps(choice)])
        for name, column in comparators.items():
            bench.time(f"Comparator {name}", size, [*stage, "comparator", name, column])
        for name in METHODS:
            bench.time(f"Method {name}", size, [*stage, "method", name])


def shapes(bench: Bench) -> None:
    for size in sorted({500, min(5000, bench.sizes[-1])}):
        time_link(bench, size, "identical", "Identical records: `link`")
        for method in METHODS:
            line = call("stage", bench.input("identical", size), "method", method)
            bench.time(f"Identical records: {method}", size, line)
    for size in bench.sizes[-2:]:
        time_link(bench, size, "unique", "Mostly unique addresses: `link`")
        line = call("stage", bench.input("unique", size), "comparator", "jaro_winkler", "address")
        bench.time("Mostly unique addresses: jaro_winkler", size, line)
        for method in METHODS:
            time_cluster(bench, size, "giant", method, f"One giant component: `cluster`, {method}")
        line = call("evaluate", bench.input("truth", size), bench.input("unrelated", size), OPTIMAL)
        bench.time("A random prediction: `evaluate()`", size, line)


def country(bench: Bench) -> None:
    size, tenth = bench.country, bench.country // 10
    births = bench.input("births", size)
    row = bench.time(
        "`read_table()`", size, call("read_table", births), "`read_csv()`", call("read_csv", births)
    )
    bench.target("`read_table()`: time against `read_csv()`", row.ours.seconds / row.peer.seconds, at_most=3)

    same, optimal = time_evaluate(bench, size)
    bench.speed_up(same, 20)
    bench.speed_up(optimal._replace(peer=same.peer, peer_name=same.peer_name), 1)
    bench.target(f"{optimal.work}: memory", optimal.ours.gigabytes, at_most=1, unit=" GB")

    small, large = (time_authors(bench, n, "crowded", "`authors`, crowded") for n in (tenth, size))
    bench.target(
        "`authors`: time against a tenth of the input", large.ours.seconds / small.ours.seconds, at_most=15
    )
    bench.target("`authors`: memory", large.ours.gigabytes, at_most=4, unit=" GB")

    config = {
        "attribute_sets": {"names": NAMES},
        "weightings": ["unweighted"],
        "methods": [*METHODS[:3], "family"],
    }
    small, large = (bench.time("`run`, names only", n, workflow(bench, n, **config)) for n in (tenth, size))
    bench.target(
        "`run`: time against a tenth of the input", large.ours.seconds / small.ours.seconds, at_most=13
    )
    bench.target("`run`: memory", large.ours.gigabytes, at_most=6, unit=" GB")

    row = time_link(bench, size, splink=True)
    bench.speed_up(row, 5)
    bench.speed_up(row, 10)
    bench.target("`link`: memory against Splink", row.ours.gigabytes / row.peer.gigabytes, at_most=0.2)
    row = time_link(bench, 5 * size)
    bench.target(f"`link` at {row.size:,}: memory", row.ours.gigabytes, at_most=24, unit=" GB")


def reconstitute(bench: Bench) -> None:
    for size in (7500, 75_000, bench.country):
        books = f"population-{size}"
        bench.once(command("generate", "population", "-o", books, "--rows", size, "--seed", bench.seed))
        files = [
            part
            for name in ("births", "marriages", "deaths")
            for part in (f"--{name}", f"{books}/{name}.csv")
        ]
        line = command("reconstitute", *files, "-o", "results")
        if size == bench.country:
            bench.time("`reconstitute --within`", size, [*line, "--within", "parish"])
        else:
            peer = [bench.peers, HERE / "peers/splink_registers.py", books, "peer.csv", "--labels"]
            bench.time("`reconstitute`", size, line, "Splink", peer)


SUITES = {
    suite.__name__: suite
    for suite in (
        paper,
        link,
        several,
        reconstitute,
        cluster,
        evaluate,
        authors,
        other,
        stages,
        shapes,
        country,
    )
}
