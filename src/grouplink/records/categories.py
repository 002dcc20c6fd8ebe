"""Sex and marital status, from the words and letters that registers use for them."""

from collections import Counter
from functools import cache

import pandas as pd

from grouplink.records.names import sex_of
from grouplink.records.text import normalise
from grouplink.records.vocabulary import words

_MOST_CODES, _MOST_ROWS = 12, 5000


def read_sexes(values: pd.Series, forenames: pd.Series | None = None) -> pd.Series:
    """ "m" or "f" for each cell of a column of text. A cell that says neither stays as it is.

    The forenames settle what a letter or a number stands for: M is a man in English and a woman in Spanish.

    >>> read_sexes(pd.Series(["Son", "weiblich", "?"])).tolist(), read_sexes(pd.Series(["H", "M"])).tolist()
    (['m', 'f', '?'], ['m', 'f'])
    """
    plain = {text: normalise(text) for text in values.unique()}
    codes = set(plain.values())
    sexes = {code: _words("sexes", "male", "female").get(code, "")[:1] for code in codes}
    if {"h", "m"} <= codes and "f" not in codes:
        sexes["m"] = "f"
    short = {code for code in codes if len(code) == 1}
    if forenames is not None and len(short) <= _MOST_CODES and not {"m", "f"} <= short:
        step = len(values) // _MOST_ROWS + 1
        seen = Counter(zip(values.iloc[::step].map(plain), map(sex_of, forenames.iloc[::step]), strict=True))
        for code in short:
            for sex, other in ("mf", "fm"):
                if seen[code, sex] > 4 * seen[code, other] + 2:
                    sexes[code] = sex
    return values.map({text: sexes[code] or text for text, code in plain.items()})


def read_status(text: str) -> str:
    """single, married or widowed; "" for any other text.

    >>> [read_status(text) for text in ("Spinster", "viúva de João", "farmer")]
    ['single', 'widowed', '']
    """
    known = _words("status", "single", "married", "widowed")
    found = {known[word] for word in normalise(text).split() if word in known}
    return found.pop() if len(found) == 1 else ""


@cache
def _words(section: str, *kinds: str) -> dict[str, str]:
    return {normalise(word): kind for kind in kinds for word in words(section, kind)}
