"""What the registrars of a generated district wrote down."""

import re
from functools import cache, partial
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.random import Generator

from grouplink.datasets.births_families import FAMILIES_BY_SIZE, WORDS, YEAR, Births, Families
from grouplink.datasets.sampling import Words, chance, draw

SKYE_BIRTHS = sum(size * count for size, count in enumerate(FAMILIES_BY_SIZE, 1))
# Distinct and missing values on Skye: Table 5 of Nanayakkara, Christen, Ranbaduge and Garrett (2019).
TABLE_5 = {
    "mother_first": (97, 10),
    "mother_last": (286, 11),
    "father_first": (86, 955),
    "father_last": (301, 951),
    "address": (1286, 210),
    "mother_occupation": (73, 16_446),
    "father_occupation": (790, 963),
    "marriage_date": (5105, 2346),
}
Versions = tuple[np.ndarray, np.ndarray]  # By birth: the right value, and the value with its errors.


def certificates(
    rng: Generator,
    families: Families,
    births: Births,
    places: np.ndarray,
    townships: np.ndarray,
    noise: float,
) -> dict[str, np.ndarray]:
    """The attributes of Table 5, with None (or NaT) where one is missing. `noise` scales each error rate."""
    of, rows = births.family, len(births.family)
    name = partial(_name, rng, of=of, noise=noise)
    columns = {
        "mother_first": name(WORDS["women"], families.mother_first, habit=0.2, wrong=0.006),
        "mother_last": name(WORDS["surnames"], families.mother_last, habit=0.04, wrong=0.008),
        "father_first": name(WORDS["men"], families.father_first, habit=0.04, wrong=0.003),
        "father_last": name(WORDS["surnames"], families.father_last, habit=0.04, wrong=0.001),
        "address": _address(rng, families, births, places, townships, noise),
        "mother_occupation": _mothers_work(rng, of, noise),
        "father_occupation": _fathers_work(rng, families, births, noise),
        "marriage_date": _wedding(rng, families, births, noise),
    }
    married_name = families.married[of] & chance(rng, 0.004 * noise, rows)
    columns["mother_last"][1][married_name] = columns["father_last"][1][married_name]

    # Twins are registered together, so their certificates agree.
    visit = np.maximum.accumulate(np.arange(rows) * ~births.twin)
    written = {}
    for attribute, blankness in _blankness(rng, families, of).items():
        distinct, missing = TABLE_5[attribute]
        present = np.argsort(blankness[visit], kind="stable")[: rows - round(missing * rows / SKYE_BIRTHS)]
        right, wrong = (version[visit[present]] for version in columns[attribute])
        written[attribute] = np.full(rows, None, right.dtype)
        written[attribute][present] = _at_most(rng, int(distinct * max(noise, 1)), right, wrong)
    return written


def _blankness(rng: Generator, families: Families, of: np.ndarray) -> dict[str, np.ndarray]:
    """For each attribute, a score that is highest on the certificates that leave it blank."""
    unmarried = ~families.married[of]
    by_chance = {name: rng.random(len(of)) for name in TABLE_5}
    # An unmarried father was named only if he came to sign.
    absent = 2 * unmarried + rng.random(len(of))
    forgetful = rng.random(len(families.married))[of]
    return by_chance | {
        "father_first": absent + 3 * chance(rng, 4 / SKYE_BIRTHS, len(of)),
        "father_last": absent,
        "father_occupation": absent + 3 * chance(rng, 12 / SKYE_BIRTHS, len(of)),
        "mother_occupation": 3 * chance(rng, 0.05, len(of)) - absent,
        "marriage_date": 2 * unmarried + 0.3 * forgetful + by_chance["marriage_date"],
    }


def _at_most(rng: Generator, distinct: int, right: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """Put right the errors that would take a column past `distinct` values. Repeated ones tend to stay."""
    order = rng.permutation(len(wrong))
    rights, wrongs = np.split(pd.factorize(np.concatenate([right, wrong[order]]))[0], 2)
    never_written = len(np.setdiff1d(rights, wrongs))
    surplus = order[wrongs >= max(distinct + never_written, rights.max(initial=0) + 1)]
    wrong[surplus] = right[surplus]
    return wrong


def _name(
    rng: Generator, words: Words, names: np.ndarray, of: np.ndarray, habit: float, wrong: float, noise: float
) -> Versions:
    """People mostly go by one form of their name; `habit` is the share for whom it is not the usual one."""
    own = words.spell(rng, names, habit)[of]
    given = np.where(chance(rng, 0.2 * noise, len(of)), words.spell(rng, names[of], 1.5 * habit), own)
    given = np.where(chance(rng, wrong * noise, len(of)), words.sample(rng, len(of)), given)
    return own, slips(rng, given, 0.02 * noise)


def _address(
    rng: Generator,
    families: Families,
    births: Births,
    places: np.ndarray,
    townships: np.ndarray,
    noise: float,
) -> Versions:
    of, rows = births.family, len(births.family)
    mobile = (families.work >= len(WORDS["settled_work"].usual)) | ~families.married
    stay = _spells(births, chance(rng, np.where(mobile, 0.3, 0.06)[of], rows))
    home = np.where(births.eldest, families.home[of], draw(rng, townships, rows))[stay]
    # Some women went back to their own parents for a birth, above all for the first.
    away = chance(rng, np.where(births.eldest, 0.12, 0.015), rows)
    township = places[np.where(away, draw(rng, townships, len(mobile))[of], home)]
    exact = chance(rng, 0.12, rows)[stay] & chance(rng, 0.6, rows) & ~away
    written = _fill(WORDS["dwellings"].sample(rng, rows)[stay], township, exact)
    return township, slips(rng, written, 0.1 * noise)


def _fathers_work(rng: Generator, families: Families, births: Births, noise: float) -> Versions:
    of, rows, work = births.family, len(births.family), WORDS["work"]
    job = _spells(births, chance(rng, 0.06, rows))
    trade = np.where(births.eldest, families.work[of], work.draw(rng, rows))[job]
    own = work.spell(rng, trade, 0.25)[job]
    given = np.where(chance(rng, 0.35, rows), work.spell(rng, trade, 0.45), own)
    # The first four trades, those of the land and the sea, already stand for one another.
    qualified = (trade >= 4) & chance(rng, 0.3, rows)
    given = _fill(WORDS["sidelines"].sample(rng, rows)[job], given, qualified)
    return own, slips(rng, given, 0.04 * noise)


def _mothers_work(rng: Generator, of: np.ndarray, noise: float) -> Versions:
    work = WORDS["womens_work"]
    trade = np.where(chance(rng, 0.3, len(of)), work.draw(rng, len(of)), work.draw(rng, len(of))[of])
    given = work.spell(rng, trade, 0.3)
    return given, slips(rng, given, 0.08 * noise)


def _wedding(rng: Generator, families: Families, births: Births, noise: float) -> Versions:
    """The date was given from memory, which is worse in some people and fades with the years."""
    of, rows = births.family, len(births.family)
    day = families.wedding[of]
    doubt = rng.gamma(2, 0.5, len(families.wedding))[of] * (0.5 + (births.day - day) / (14 * YEAR))
    right = day.astype("datetime64[D]")
    month = right.astype("datetime64[M]")

    def error(rate: float, spread: float) -> np.ndarray:
        return (
            chance(rng, rate * noise * doubt, rows)
            * rng.choice([-1, 1], rows)
            * rng.geometric(1 / spread, rows)
        )

    recalled = (month + 12 * error(0.14, 1.3) + error(0.06, 1.2)) + (right - month) + error(0.2, 5)
    return right, np.where(recalled.astype(int) < births.day, recalled, right)


def _spells(births: Births, change: np.ndarray) -> np.ndarray:
    """For each birth, the position of the family's first birth since the last change."""
    return np.maximum.accumulate(np.arange(len(change)) * (births.eldest | change))


def _fill(patterns: np.ndarray, words: np.ndarray, where: np.ndarray) -> np.ndarray:
    filled = words.copy()
    filled[where] = [
        pattern.format(word) for pattern, word in zip(patterns[where], words[where], strict=True)
    ]
    return filled


def slips(rng: Generator, words: np.ndarray, rate: float) -> np.ndarray:
    """Misspell some words. Each word has its own likely slips, which therefore recur."""
    slipped, where = words.copy(), np.flatnonzero(chance(rng, rate, len(words)))
    for row, k in zip(where.tolist(), rng.geometric(0.45, len(where)).tolist(), strict=True):
        spellings = _misspellings(words[row])
        slipped[row] = spellings[(k - 1) % len(spellings)]
    return slipped


@cache
def _misspellings(word: str) -> list[str]:
    rules = (rule.split(">") for rule in WORDS["slips"].usual)
    spellings = (
        re.sub(f"(?<!{old[0]}){old}(?!{old[-1]})", new, word, count=1) for old, new in rules if old in word
    )
    return sorted(set(spellings) - {word}, key=lambda spelling: crc32(spelling.encode())) or [word]
