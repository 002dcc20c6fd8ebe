"""Names as transcribers type them: with titles and remarks, whole or in parts, alone or in couples."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache

from grouplink.records.text import MISSING_SET, is_missing, normalise
from grouplink.records.vocabulary import entries, words

_BRACKETS = re.compile(r"\([^()]*\)|\[([^\[\]]*)\]")
_MAIDEN = re.compile(r"^([^(),]+) \((\w+)\) \w+$")
_REFERENCE = re.compile(r"[A-Z]*\d+")
_NO_NAME = re.compile(r"[\W\d_]*|[nx]\W*|(\w)\1\1+|(wife|widow) of .*", re.IGNORECASE)
_REMARK = re.compile(r"[,;]")
_plain = lru_cache(1 << 16)(normalise)


@cache
def _known(*kinds: str) -> frozenset[str]:
    return frozenset(normalise(word) for kind in kinds for word in words("names", kind))


@cache
def any_of(kind: str) -> str:
    """A pattern for the words of a kind, with or without their accents."""
    forms = {*words("names", kind), *_known(kind)}
    return "|".join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form))))


def cleaned(name: str, missing: Collection[str] = MISSING_SET) -> str:
    """A name without titles and remarks; "" if it names nobody.

    >>> [cleaned(name) for name in ("Mrs. Ann (deceased)", "John, Jr.", "Ro[s]s", "Pater ignotus", "0", "N.")]
    ['Ann', 'John', 'Ro[s]s', '', '', '']
    """
    if is_missing(name, missing):
        return ""
    if name.isalpha() and len(set(name.lower())) > 1:
        return "" if name.lower() in _known("nobody") else name
    if _nobody().search(_plain(name)) and _known("male", "female").isdisjoint(_plain(name).split()):
        return ""

    def restored(brackets: re.Match[str]) -> str:
        inside = brackets[1]
        is_remark = inside is None or _plain(inside) in _known("remark") or is_missing(inside, missing)
        return "" if is_remark else brackets[0]

    if "(" in name or "[" in name:
        name = re.sub(rf"\((?=(?:{any_of('nee')})\b[.: ]+\w)([^()]*)\)", r"\1", name)
        name = _BRACKETS.sub(restored, name).strip() or name.strip("()")
    parts = name.split()
    while len(parts) > 1 and _plain(parts[0]) in _known("title") and not _is_particle(parts[0]):
        del parts[0]
    while len(parts) > 1 and _ends_in_remark(parts):
        del parts[-1]
    name = " ".join(parts).strip(",;: ")
    return "" if is_missing(name, missing) or _NO_NAME.fullmatch(name) else name


def _ends_in_remark(parts: list[str]) -> bool:
    """John Senior has a surname; John, Senior and John Bain Senior have a remark."""
    if _plain(last := parts[-1]) not in _known("remark"):
        return bool(_REFERENCE.fullmatch(last))
    return (
        len(parts) > 2 or parts[-2].endswith(",") or len(last) < 3 or not (last.isalpha() and last.istitle())
    )


def sex_of(name: str) -> str:
    """ "m" or "f" by the first forename that is known to be one sex's; else "".

    >>> [sex_of(name) for name in ("José María", "Bain, Ann", "Jean")]
    ['m', 'f', '']
    """
    surname, _, forenames = name.partition(",")
    for part in (forenames, surname) if " " not in surname.strip() else (surname,):
        for word in _plain(part).split()[:2]:
            if (male := word in _known("male")) != (word in _known("female")):
                return "m" if male else "f"
    return ""


def has_forename(name: str) -> bool:
    return not _known("male", "female").isdisjoint(_plain(name).split()[:3])


def have_surnames(names: Sequence[str]) -> bool:
    """Whether these are mostly whole names, as against forenames such as "Anna Maria" or surnames alone."""
    sample = sorted(names)[:: len(names) // 1000 + 1]
    split = [parts for name in sample if (parts := _plain(cleaned(name)).split())]
    forenames = _known("male", "female") | {parts[0] for parts in split}
    whole = sum(
        len(parts) > 1
        and parts[0] not in _known("particle")
        and any(len(word) > 1 and word not in forenames for word in parts[1:])
        for parts in split
    )
    return 2 * whole > len(split) or _surname_first([parts for parts in split if len(parts) > 1], len(split))


def split_names(names: Iterable[str], missing: Collection[str] = MISSING_SET) -> dict[str, tuple[str, str]]:
    """The forenames and the surname of each of a column's names.

    The column shows which words are forenames, whether surnames come first, and whether it has them at all.

    >>> list(split_names(["Mary Ann Bain", "Bain, Ann", "Eva van der Kar", "Mary", "not known"]).values())
    [('Mary Ann', 'Bain'), ('Ann', 'Bain'), ('Eva', 'van der Kar'), ('Mary', ''), ('', '')]
    """
    clean = {name: cleaned(_MAIDEN.sub(_as_born, name), missing) for name in names}
    split = [parts for name in clean.values() if "," not in name and (parts := _plain(name).split())]
    backwards = _surname_first([parts for parts in split if len(parts) > 1], len(split))
    starts = Counter(parts[-1 if backwards else 0] for parts in split)
    ends = Counter(parts[0 if backwards else -1] for parts in split if len(parts) > 1)
    forenames = _known("male", "female") | {word for word, count in starts.items() if count >= ends[word]}
    forenames -= _known("particle")
    whole = have_surnames(list(clean.values()))
    parted = {name: _split(text, forenames, whole, backwards) for name, text in clean.items()}
    return {
        name: (first, "" if is_missing(last, missing) else last) for name, (first, last) in parted.items()
    }


def _as_born(found: re.Match[str]) -> str:
    """In "Ann (Bain) Ross", the brackets hold her maiden name."""
    is_surname = found[2][0].isupper() and _plain(found[2]) not in _known("male", "female", "remark")
    return f"{found[1]} nee {found[2]}" if is_surname and not is_missing(found[2]) else found[0]


def _surname_first(split: list[list[str]], total: int) -> bool:
    first, second = (sum(parts[k] in _known("male", "female") for parts in split) for k in (0, 1))
    return second > 2 * first + 1 and second > total / 4


def _split(name: str, forenames: Collection[str], whole: bool, backwards: bool) -> tuple[str, str]:
    name, *maiden = _nee().split(name, maxsplit=1)
    before, after, *_ = *(part.strip() for part in _REMARK.split(name)), "", ""
    parts = before.split()
    known = [_plain(part) in forenames or len(_plain(part)) < 2 for part in parts]
    capitals = [part.isupper() and len(part.strip(".")) > 2 for part in parts]
    # After a comma stand the forenames, as in "Bain, Ann", or else a remark, as in "John Bain, weaver".
    if after and _is_forenames(after, forenames, before):
        first, last = after, before
    elif any(capitals) and not before.isupper():
        first, last = (
            " ".join(p for p, c in zip(parts, capitals, strict=True) if c == k) for k in (False, True)
        )
    elif backwards and len(parts) > 1:
        cut = next((k for k in range(1, len(parts)) if _plain(parts[k - 1]) not in _known("particle")), 1)
        first, last = " ".join(parts[cut:]), " ".join(parts[:cut])
    else:
        starts = (k for k in range(1, len(parts)) if not known[k] or _is_particle(parts[k]))
        cut = next(starts, max(len(parts) - (whole and not maiden), 1))
        first, last = " ".join(parts[:cut]), " ".join(parts[cut:])
    return first, maiden[0] if maiden else last


@cache
def _nobody() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{any_of('nobody')})\b")


@cache
def _nee() -> re.Pattern[str]:
    return re.compile(rf"[ ,]+(?:{any_of('nee')})\b[.: ]+(?=\w)")


def _is_particle(word: str) -> bool:
    return word.lower().strip(".") in _known("particle") and not (len(word) <= 2 and word.isupper())


def _is_forenames(after: str, forenames: Collection[str], before: str) -> bool:
    theirs, others = _plain(after).split(), _plain(before).split()
    if not theirs or not others or theirs[0] in _known("remark"):
        return False
    if others[0] not in forenames:
        return after[0].isupper() or before[0].islower()
    return theirs[0] in forenames


def from_patronymic(patronymic: str) -> str:
    """What a patronymic keeps of the father's forename, so that a son's and a daughter's agree.

    >>> {from_patronymic(name) for name in ("Иванович", "Ивановна", "Иванов", "Иванова")}
    {'иван'}
    """
    word = "".join(normalise(patronymic).replace("ё", "е").split()[:1])
    fitting = [ending for ending in _known("patronymic_ending") if word[2:].endswith(ending)]
    return word.removesuffix(max(fitting, key=len)) if fitting else masculine(word)


def masculine(surname: str) -> str:
    """A child's surname as a son would bear it.

    >>> [masculine(name) for name in ("Ольхова", "Kowalska", "Persdotter", "Bain")]
    ['ольхов', 'kowalski', 'persson', 'bain']
    """
    surname = normalise(surname)
    for hers, his in _surname_endings():
        if surname[2:].endswith(hers):
            return surname.removesuffix(hers) + his
    return surname


@cache
def _surname_endings() -> list[tuple[str, str]]:
    return [
        (normalise(hers), normalise(his))
        for table in entries("surname_endings")
        for hers, his in table.items()
    ]
