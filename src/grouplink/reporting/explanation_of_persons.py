"""Why two mentions are or are not one person, from the links that a reconstitution weighed."""

import pandas as pd

from grouplink.errors import InputError
from grouplink.files.text import as_text
from grouplink.model.explain import Term
from grouplink.records.results import with_whole_ids
from grouplink.reporting.explanation import Explanation

_SHOWN = 5


def explain_mentions(mentions: pd.DataFrame, links: pd.DataFrame, a: str, b: str) -> Explanation:
    table, links = with_whole_ids(mentions).set_index("record_id"), as_text(links)
    for name in (a, b):
        if name not in table.index:
            raise InputError(f"no mention is called {name!r}: a name looks like {table.index[0]!r}")
    persons = table["cluster_id"]
    together = persons[a] == persons[b]

    def described(name: str) -> str:
        values = table.loc[name].reindex(["first", "last", "date"]).dropna()
        return f"{name} ({' '.join(filter(None, values))})"

    def listed(rows: pd.DataFrame) -> str:
        return "; ".join(f"{row.left} with {row.right} ({row.total})" for row in rows[:_SHOWN].itertuples())

    verdict = f"{described(a)} and {described(b)} are {'one person' if together else 'two persons'}."
    links = links.assign(total=links["total"].astype(float)).sort_values(
        "total", ascending=False, kind="stable"
    )
    ends = links[["left", "right"]].isin([a, b])
    others = links[ends.any(axis="columns") & ~ends.all(axis="columns")]
    if not ends.all(axis="columns").any():
        raise InputError(
            f"{verdict} No link between these two was weighed, "
            + (
                "since they are joined through siblings or other mentions."
                if together
                else "so it has no terms."
            )
            + f" Links that were: {listed(others)}" * bool(len(others))
        )
    link = links[ends.all(axis="columns")].iloc[0]
    weights = link.iloc[links.columns.get_loc("total") + 1 :].astype(float)
    terms = [Term(name, weight) for name, weight in weights.items() if weight]
    made = link["accepted"].lower() == "true"
    verdict += (
        f" Their link has a chance of {float(link['chance']):.0%}, and was {'' if made else 'not '}made."
    )
    rivals = others[(others["kind"] == link["kind"]) & (others["accepted"].str.lower() == "true")]
    rival = f"Links made for these mentions with others: {listed(rivals) or 'none'}."
    return Explanation((a, b), (persons[a], persons[b]), verdict, rival, terms)
