"""The accuracy of `authors`, beside one person per name and the notebook's method.

Usage: GROUPLINK_DATA=FOLDER python benchmarks/author_accuracy.py [--development]
Rewrites the tables and the figure in docs/authors.md. --development only prints the first table, for the
half of the ACL Anthology's surnames on which the constants were chosen.
"""

import logging
import os
import re
import sys
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from grouplink import generate_authors, read_table
from grouplink.authors.distances import hop_graph
from grouplink.authors.identify import identify
from grouplink.authors.mentions import read_mentions
from grouplink.authors.names import closed_up, in_words, normalise_name
from grouplink.authors.notebook import cluster_hops
from grouplink.evaluation.authors import f1_by_name, notebook_f1
from grouplink.evaluation.measures import score
from grouplink.files.text import as_text
from grouplink.reporting.authors import draw_f1
from grouplink.reporting.table import Table

DOCS = Path(__file__).parents[1] / "docs"
LINKAGES, CUTS = ("complete", "average", "single"), range(2, 19, 2)
SEED = 7  # Development used 0 to 3 and 100 to 111.
SERIES = ("E", "I", "K", "N", "Q", "S", "Y")  # Development used J, and parts of C, D, L, P and W.


class Case:
    def __init__(
        self, authorships: pd.DataFrame, publications: pd.DataFrame | None, scored: pd.Series | bool = True
    ) -> None:
        if publications is not None:
            publications = publications[publications["publication_id"].isin(authorships["publication_id"])]
        self.mentions = read_mentions(as_text(authorships), publications)
        person = pd.factorize(authorships["person_id"].replace("", None))[0]
        self.truth = np.empty(len(self.mentions), np.int64)
        self.truth[self.mentions.of_row] = np.where(scored, person, -1)

    @cached_property
    def ours(self) -> np.ndarray:
        return identify(self.mentions).labels

    def notebook(self) -> dict[str, np.ndarray]:
        hops = hop_graph(self.mentions, CUTS[-1])
        return {linkage: cluster_hops(hops, self.mentions.publication, CUTS, linkage) for linkage in LINKAGES}

    def f1(self, labels: np.ndarray, names: list[str] | None = None) -> float:
        scores = f1_by_name(self.truth, labels, self.mentions.name.codes)
        return (
            scores[np.isin(self.mentions.name.values, names)[scores.index]].mean() if names else scores.mean()
        )

    def all_pairs(self, rows: pd.Series | None = None) -> list[float]:
        """The F1 of one person per name, and ours."""
        kept = self.truth >= 0
        if rows is not None:
            kept &= np.isin(np.arange(len(kept)), self.mentions.of_row[rows.to_numpy(bool)])
        return [score(self.truth[kept], labels[kept])["f1"] for labels in (self.mentions.naive(), self.ours)]


def abbreviated(words: pd.Series, initials: int | None = None) -> pd.Series:
    """As a Scopus export writes names: Harlan K.T."""

    def short(name: str) -> str:
        *given, last = re.sub(r" (jr|iii)$", "", name).split()
        return f"{last.title()} " + "".join(f"{word[0].upper()}." for word in given[:initials])

    return words.map({name: short(name) for name in words.unique()})


def anthology(folder: Path, development: bool) -> Iterator[tuple[str, list[list[float]]]]:
    """The whole, and files cut from it. An unlabelled name is taken to be one person."""
    table, publications = (read_table(folder / f"{name}.csv.gz") for name in ("authorships", "publications"))
    table = table[table["name"] != ""]
    words = table["name"].map({name: in_words(name) for name in table["name"].unique()})
    labelled = table["person_id"] != ""
    person = table["person_id"].where(labelled, words.map(closed_up))
    half = words.map(lambda name: zlib.crc32(name.split()[-1].encode()) % 2 != development)
    table, initials, key = table.assign(person_id=person), abbreviated(words), abbreviated(words, 1)
    random = np.random.default_rng(SEED)

    def papers_of(rows: pd.Series, scored: pd.Series, names: pd.Series = table["name"]) -> list[float]:
        kept = table["publication_id"].isin(table["publication_id"][rows])
        return Case(table.assign(name=names)[kept], publications, scored[kept]).all_pairs()

    for title, names in (("", table["name"]), (", names cut to initials", initials)):
        whole = Case(table.assign(name=names), publications)
        if not title:
            yield "ACL Anthology, labelled mentions", [whole.all_pairs(labelled)]
            yield "ACL Anthology, labelled mentions, half the surnames", [whole.all_pairs(labelled & half)]
        yield f"ACL Anthology, all rows{title}", [whole.all_pairs()]
        yield f"ACL Anthology, half the surnames{title}", [whole.all_pairs(half)]

    papers = person[half].value_counts().sort_index()
    series = [table["publication_id"].str.startswith(letter) for letter in SERIES]
    scientists = [person == one for one in random.choice(papers.index[papers >= 25], 40, replace=False)]
    staffs = [person.isin(random.choice(papers.index[papers >= 8], 25, replace=False)) for _ in range(6)]
    for title, names in (("", table["name"]), (", initials", initials)):
        yield f"One journal or conference series{title}", [papers_of(rows, half, names) for rows in series]
        yield f"One scientist's own list{title}", [papers_of(rows, rows, names) for rows in scientists]
        yield f"A department of 25{title}", [papers_of(rows, half, names) for rows in staffs]

    bearers = person[half].groupby(key).nunique()
    searches = [key.isin(random.choice(bearers.index[bearers.between(6, 40)], 10, False)) for _ in range(6)]
    mixed = [table["name"].where(rows & (random.random(len(rows)) < 0.6), key) for rows in searches]
    yield "A library's ten ambiguous names, 40% as initials", list(map(papers_of, searches, searches, mixed))


def ordinary_table(folder: Path, development: bool) -> str:
    files = dict(anthology(folder, development))
    for size in (1000, 5000, 50_000, 200_000):
        seeds = range(SEED, SEED + (5 if size <= 5000 else 1))
        files[f"Generated, {size:,} rows"] = [
            Case(*map(as_text, generate_authors(size, seed))).all_pairs() for seed in seeds
        ]
    body = [
        [title, str(len(scores)), *(f"{mean:.3f}" for mean in np.mean(scores, axis=0))]
        for title, scores in files.items()
    ]
    return Table("", ["Bibliography", "Files", "One person per name", "Ours"], body).markdown()


def shared_names_table(folder: Path) -> str:
    authorships, publications = (
        read_table(folder / f"{name}.csv") for name in ("authorships", "publications")
    )
    names = list(map(normalise_name, sorted(set(authorships["name"][authorships["person_id"] != ""]))))
    kept = publications["publication_id"].sample(frac=0.3, random_state=SEED)
    thinned = authorships[authorships["publication_id"].isin(kept)]
    halves = {"Development half": names[::2], "Other half": names[1::2], "All names": None}
    body = []
    for table, parts in ((authorships, halves), (thinned, {"Other half, 30% of the papers": names[1::2]})):
        full, bare = Case(table, publications), Case(table.drop(columns="affiliation"), None)
        methods = [[full.mentions.naive()], *full.notebook().values(), [bare.ours], [full.ours]]
        for part, chosen in parts.items():
            body.append(
                [part, *(f"{max(full.f1(labels, chosen) for labels in cuts):.3f}" for cuts in methods)]
            )
        if table is authorships:
            draw(full)
    header = ["Arnetminer", "One person per name", "Complete", "Average", "Single", "Ours, co-authors alone"]
    return Table("", [*header, "Ours"], body).markdown()


def draw(case: Case) -> None:
    runs = [
        (method, cut, labels)
        for method, cuts in case.notebook().items()
        for cut, labels in zip(CUTS, cuts, strict=True)
    ]
    runs += [("naive", np.nan, case.mentions.naive()), ("evidence", np.nan, case.ours)]
    metrics = [
        {"method": method, "threshold": cut, "name_f1": case.f1(labels), **notebook_f1(case.truth, labels)}
        for method, cut, labels in runs
    ]
    draw_f1(pd.DataFrame(metrics), [DOCS / "images" / "authors_f1.png"], "Arnetminer, all 109 names")


def rewrite(table: str) -> None:
    """Replace the manual's table that has the same first heading."""
    print(table)
    page, heading = DOCS / "authors.md", re.escape(table.split("|")[1].strip())
    text = re.sub(rf"(?m)^\| {heading} +\|.*\n(\|.*\n)*", lambda _: table, page.read_text("utf-8"))
    page.write_text(text, "utf-8")


def main() -> None:
    logging.disable(logging.WARNING)
    folder = Path(os.environ["GROUPLINK_DATA"])
    if "--development" in sys.argv:
        print(ordinary_table(folder / "acl", development=True))
    else:
        rewrite(shared_names_table(folder / "arnetminer"))
        rewrite(ordinary_table(folder / "acl", development=False))


if __name__ == "__main__":
    main()
