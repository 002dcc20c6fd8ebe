"""Both parents from one cell."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from grouplink.records.names import any_of, have_surnames, sex_of, split_names

_SAMPLE = 1000


def split_couples(couples: Iterable[str], surname_apart: bool = False) -> dict[str, tuple[str, str]]:
    """The father's name and the mother's in each cell of a column. One alone is hers, unless it is a man's.

    The column shows who is usually first, whether a comma parts them, and whether one surname follows both,
    which it does not where the table has the `surname_apart`.

    >>> list(split_couples(["Abel, John, wife Ann", "Ann & John Abel", "Eva", "John Abel ux. Ann"]).values())
    [('Abel, John', 'Ann'), ('John Abel', 'Ann'), ('', 'Eva'), ('John Abel', 'Ann')]
    """
    texts = sorted(couples)
    sample = texts[:: len(texts) // _SAMPLE + 1]
    commas = sum(_sexes(*text.rpartition(",")[::2]) == "mf" for text in sample) > len(sample) / 4
    orders = Counter(_sexes(*halves(text)) for text in sample)
    hers_first = orders["fm"] > orders["mf"]
    parted = {}
    for text in texts:
        first, second = halves(text, commas)
        parted[text] = in_order(second, first) if hers_first and first and second else in_order(first, second)
    both = [parted[text] for text in sample if all(parted[text])]
    if surname_apart:
        return parted
    shared = have_surnames([hers for _, hers in both]) and not have_surnames([his for his, _ in both])
    lacking = {
        text: (his, hers) for text, (his, hers) in parted.items() if his and (shared or " " not in his)
    }
    men, women = (split_names(pair[k] for pair in lacking.values()) for k in (0, 1))
    return parted | {
        text: (f"{his} {women[hers][1]}".strip(), hers)
        for text, (his, hers) in lacking.items()
        if not men[his][1]
    }


def halves(couple: str, commas: bool = False) -> tuple[str, str]:
    """The two names in a cell, as they stand. Unless `commas`, a comma parts only a man from a woman."""
    couple = re.sub(rf"(?i)^\w+s: |^.*?\b(?:{any_of('child_of')}) ", "", couple)
    wife = _joints()[0]
    for joint in _joints():
        found = [m for m in joint.finditer(couple) if m.end() < len(couple) and not _is_initial(m[0])]
        # "y" also joins two surnames, so the joint before a woman's name is the likeliest.
        if match := next((m for m in found if sex_of(couple[m.end() :]) == "f"), found[0] if found else None):
            first, second = couple[: match.start()], wife.split(couple[match.end() :])[0]
            break
    else:
        first, _, second = couple.rpartition(",")
        if not first or not (commas or _sexes(first, second) == "mf"):
            alone, *rest = wife.split(couple)
            first, second = (alone, "") if rest or sex_of(couple) == "m" else ("", couple)
    return first.strip(" ,;:"), second.strip(" ,;:")


def in_order(his: str, hers: str, any_order: bool = False) -> tuple[str, str]:
    """Two parents, exchanged if their forenames say so. With `any_order`, one of the forenames is enough."""
    first, second = sex_of(his), sex_of(hers)
    signs = (first == "f") + (second == "m" or (first == "f" and not hers))
    return (hers, his) if signs == 2 or (any_order and signs and first != second) else (his, hers)


def is_man_and_woman(couple: str) -> bool:
    return _sexes(*halves(couple)) in ("mf", "fm")


def _sexes(first: str, second: str) -> str:
    return sex_of(first) + sex_of(second)


def _is_initial(joint: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]\.?", joint.strip()))


@cache
def _joints() -> list[re.Pattern[str]]:
    """What stands between two parents, the surest first."""
    both = rf"(?:[&+/]|(?<!\w)(?:{any_of('and')})(?= ))"
    wife = rf"(?<!\w)(?!(?-i:W\b))(?:{any_of('wife')})(?![\w'’]| of )[.:/ ]*"
    patterns = (rf"(?:{both} *)?(?:{wife})+", r" *[&+] *", rf" (?:{any_of('and')}) ", r" *[/;\n] *| [-–x] ")
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]
