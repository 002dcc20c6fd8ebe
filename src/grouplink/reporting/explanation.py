"""The reasons why two records are or are not together, in words, as a table and as JSON."""

import json
from dataclasses import dataclass
from itertools import compress
from typing import Any

import pandas as pd

from grouplink.model.explain import CONTEXT, Explainer, Reasons, Term

_HEADERS = ("Term", "Level", "Rarity", "Weight")


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why two records are or are not in one cluster. Weights are in bits, and above 0 favour a link."""

    ids: tuple[str, str]
    cluster_ids: tuple[str, str]
    verdict: str
    rival: str
    rows: list[Term]

    @property
    def terms(self) -> pd.DataFrame:
        """A row for each term: its name and weight, and for a column the two values, level and rarity."""
        return pd.DataFrame(self.rows)

    @property
    def total(self) -> float:
        return sum(term.weight for term in self.rows)

    def to_json(self) -> str:
        document = {
            "ids": self.ids,
            "cluster_ids": self.cluster_ids,
            "together": len(set(self.cluster_ids)) == 1,
            "verdict": self.verdict,
            "terms": [term._asdict() for term in self.rows],
            "total": self.total,
            "rival": self.rival,
        }
        return json.dumps(document, indent=2, ensure_ascii=False)

    def in_words(self) -> dict[str, Any]:
        def row(term: Term) -> list[str]:
            rarity = f"1 in {term.rarity:,.{int(term.rarity < 10)}f}" if term.rarity else ""
            level = term.level.replace("_", " ")
            return [term.name, term.first, term.second, level, rarity, f"{round(term.weight, 1) + 0:+.1f}"]

        rows = [*map(row, self.rows), row(Term("total", self.total))]
        header = [_HEADERS[0], *self.ids, *_HEADERS[1:]]
        used = [any(column) for column in zip(*rows, strict=True)]
        header, *rows = ([*compress(row, used)] for row in (header, *rows))
        return {"verdict": self.verdict, "header": header, "rows": rows, "rival": self.rival}

    def __repr__(self) -> str:
        words = self.in_words()
        table = [words["header"], *words["rows"]]
        *widths, last = (max(map(len, column)) for column in zip(*table, strict=True))
        lines = ["  ".join([*map(str.ljust, row, widths), row[-1].rjust(last)]) for row in table]
        return "\n".join([self.verdict, "", *lines, "", self.rival])


def explanation(
    explainer: Explainer, a: int, b: int, cluster_ids: pd.Index, noun: str, cause: str = ""
) -> Explanation:
    """`cause` names what keeps the two as they are, whatever the evidence, if that is known."""
    reasons, ids = explainer.reasons(a, b), explainer.records.ids

    def cluster(record: int) -> str:
        size = len(explainer.members(record))
        return f"{noun} {cluster_ids[record]} ({size:,} record{'s' * (size > 1)})"

    def place(record: int) -> str:
        return f"{ids[record]} is " + (
            f"in {cluster(record)}" if len(explainer.members(record)) > 1 else "on its own"
        )

    where = f"together, in {cluster(a)}" if reasons.together else f"apart: {place(a)}, and {place(b)}"
    verdict = f"{ids[a]} and {ids[b]} are {where}. " + _strength(reasons, cause)
    kind, record, target, groups = reasons.rival
    rival = {
        "merge": f"to merge {cluster(a)} and {cluster(b)}",
        "pair": f"to make a {noun} of just these two",
        "move": f"to move {ids[record]} to {cluster(target)}",
        "leave": f"to leave {ids[record]} on its own",
        "split": f"to split off {', '.join(ids[sorted(min(groups, key=len, default=()))])}",
    }[kind]
    wholes = any(term.name == CONTEXT for term in reasons.terms)
    among = "Among all the records concerned, and not just these two, what" if wholes else "What"
    return Explanation(
        (ids[a], ids[b]),
        (cluster_ids[a], cluster_ids[b]),
        verdict,
        f"The best way to {'part' if reasons.together else 'join'} them would be {rival}. "
        f"{among} counts most {'for' if reasons.together else 'against'} the link is {reasons.decisive}.",
        reasons.terms,
    )


def _strength(reasons: Reasons, cause: str) -> str:
    side = "for" if reasons.total > 0 else "against"
    evidence = f"The evidence is {abs(reasons.total):.1f} bits {side} a link"
    if cause:
        return (
            f"{evidence}, but {cause}."
            if reasons.together != (reasons.total > 0)
            else f"{evidence}, and {cause}."
        )
    if abs(reasons.total) < 1:
        return f"{evidence}, which is close to even."
    if reasons.together != (reasons.total > 0):
        return f"{evidence}, so check these two: the linkage did not follow it."
    return evidence + "."
