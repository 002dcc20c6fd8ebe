"""Normalising people's names."""

import html
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from grouplink.records.text import normalise

_SURNAMES = tomllib.loads(Path(__file__).with_name("surnames.toml").read_text("utf-8"))
EASTERN_SURNAMES = frozenset(_SURNAMES["eastern"].split())
COMMON_SURNAMES = EASTERN_SURNAMES | frozenset(_SURNAMES["others"].split())
# Titles that are also names or initials (Ing, Mag, DR) count only with their full stop or in this case.
_TITLES = re.compile(
    r"(?<![^\s,.(])(?:"
    r"(?i:dr|dipl)\.-\w+|(?:Dr|Mr|Ms|dr|mr|ms|Sir|MSc|BSc|DSc)"
    r"|(?i:prof|professor|mrs|mgr|phd|ph\. ?d|dphil|csc|drsc|m\.sc|b\.sc|(?:rn|mu|mv|ju|ph|th|paed|pharm)dr)"
    r"|(?i:dr|mr|ms|doc|ing|bc|mag|dipl|habil|assoc|rev|ir|rer|nat|med)(?=\.)"
    r")(?![^\s,.)])\.?"
)
_DEGREES = re.compile(r"MD|M\.D\.?|MBA|MPH|DiS\.?")
GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}
_SUFFIXES = {word: word for word in ("Jr", "Sr", "II", "III", "IV")} | {"2nd": "II", "3rd": "III"}
_DIGRAPHS = {"Yu", "Ya", "Zh", "Sh", "Ch", "Kh", "Th", "Ph"}  # one initial, as in Yu. A. Ivanov
# Letters with a stroke, and ligatures: Unicode gives them no accent to remove.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_ORDINARY = re.compile(r"[A-Z][a-zß-öø-ÿ]+ (?:[A-Z]\. )?[A-Z][a-zß-öø-ÿ]+")
_EDITOR = re.compile(r"\((?i:eds?|editor|hrsg|org)\.?\)")
_WORDS = re.compile(r"[^\s.,\-‐]+")
_WORD_BREAK = re.compile(r"(?<=[^\W\d]{2}) (?=\w\w\S* )")


def normalise_name(text: str) -> str:
    """Given names, surname and generation, in lower case and without titles or accents.

    >>> [normalise_name(name) for name in ("doc. Ing. Jiří Bär, Ph.D.", "Bär, Jiří", "Ingrid Ing")]
    ['jiri bar', 'jiri bar', 'ingrid ing']
    >>> [normalise_name(name) for name in ("King, Martin L., Jr.", "Cheng, Shi-Jun", "王伟", "Harlan KT")]
    ['martin l king jr', 'shijun cheng', '王 伟', 'k t harlan']
    """
    return closed_up(in_words(text))


def in_words(text: str, abbreviated: bool = False) -> str:
    """The normalised name with a space at every break. `abbreviated` says that the file uses initials.

    >>> in_words("Cheng, Shi-Jun"), in_words("Wei MA"), in_words("Wei MA", abbreviated=True)
    ('shi jun cheng', 'wei ma', 'm a wei')
    """
    if _ORDINARY.fullmatch(text) and not _TITLES.search(
        text
    ):  # Most are, and this is several times as quick.
        return normalise(text).translate(_PLAIN)
    text = unicodedata.normalize("NFKC", html.unescape(text))
    bare = _TITLES.sub(" ", _EDITOR.sub("", text))
    parts = _split_at_initials(bare, abbreviated).split(",")
    if len(parts) > 1:
        parts = _given_names_first([part.strip() for part in parts if any(map(str.isalnum, part))])
    words = (normalise(" ".join(parts)) or normalise(text)).translate(_PLAIN)
    if words and is_ideographic(words):  # Written surname first, with or without a space.
        whole = "".join(normalise(bare).split())
        return f"{whole[0]} {whole[1:]}".strip()
    return words


def closed_up(name: str) -> str:
    """Shi-Jun, Shi Jun and Shijun are one name, but Paul A. is not Paula."""
    if name.count(" ") < 2:
        return name
    rest, _, last = name.rpartition(" ")
    return f"{_WORD_BREAK.sub('', rest)} {last}" if last in GENERATIONS else _WORD_BREAK.sub("", name)


def with_umlauts_alike(names: list[str], texts: Sequence[str]) -> list[str]:
    """Where a file has Müller, its Mueller is the same word.

    >>> with_umlauts_alike(["joerg mueller", "michael xue"], ["Müller, Jörg"])
    ['jorg muller', 'michael xue']
    """
    accented = unicodedata.normalize("NFC", " ".join(text for text in texts if not text.isascii())).lower()
    words = {word for word in set(re.findall(r"\w{4,}", accented)) if word.translate(_SPELT_OUT) != word}
    plain = {normalise(word.translate(_SPELT_OUT)): normalise(word).translate(_PLAIN) for word in words}
    return [" ".join(plain.get(word, word) for word in name.split()) for name in names] if plain else names


def is_ideographic(name: str) -> bool:
    return unicodedata.east_asian_width(name[0]) == "W"


def uses_initials(texts: Sequence[str]) -> bool:
    """Whether many names end in letters that can only be initials, as in Harlan KT or Quill O."""
    ends = (_WORDS.findall(text)[-1:] for text in texts if not text[-1:].islower())
    return sum(word.isupper() and _unspeakable(word) for end in ends for word in end) > len(texts) / 5


def _unspeakable(word: str) -> bool:
    return len(word) == 1 or (word.isascii() and not set(word) & set("AEIOUY") and word != "NG")


def _split_at_initials(text: str, abbreviated: bool) -> str:
    """Harlan KT, KT Harlan and Harlan K.T. as K T Harlan. Any other name is left as it is."""
    surname, comma, given = text.partition(",")
    if not comma or (given.strip(" .") in _SUFFIXES and surname.rstrip().endswith(".")):
        surname, given = "", text
    words = _WORDS.findall(given)
    if not any(map(str.isupper, words)):
        return text
    suffixes = [_SUFFIXES[word] for word in words if word in _SUFFIXES and len(words) > 2 - bool(surname)]
    words = [word for word in words if not (suffixes and word in _SUFFIXES)]
    if not words:
        return text
    if words[-1] in ("MD", "MBA", "MPH") and len((surname or given).split()) > 1 + (not surname):
        if not abbreviated and text[0].isupper() and len(words) == 1:  # A degree, after a whole name.
            return surname
        if not abbreviated and not surname:
            return " ".join(words[:-1] + suffixes)

    def letters(word: str) -> str:
        """The initials that a word stands for, if it does."""
        if not (word.isupper() and word.isalpha()) or len(word) > 4:
            return word[0] if word in _DIGRAPHS and f"{word}." in given else ""
        if text.isupper():  # Capitals say nothing, so ANN and IAN stay names.
            likely = abbreviated and len(word) == 2
        elif abbreviated or surname:
            likely = len(word) < 4
        else:  # Wei LI and Ana PAZ have their surnames in capitals.
            likely = len(word) == 2 and word.lower() not in COMMON_SURNAMES
        return word if likely or _unspeakable(word) else ""

    initials = [letters(word) for word in words]
    if surname:
        return " ".join([*"".join(initials), surname, *suffixes]) if all(initials) else text
    if all(initials) and len(words[0]) > 1:  # LI X
        initials[0] = ""
    if initials[0]:
        return " ".join([*initials[0], *words[1:], *suffixes])
    start = len(words) - initials[::-1].index("")
    return " ".join([*"".join(initials[start:]), *words[:start], *suffixes]) if initials[-1] else text


def _given_names_first(parts: list[str]) -> list[str]:
    generations = [part for part in parts[1:] if part.lower().rstrip(".") in GENERATIONS]
    names = [part for part in parts if part not in generations]
    # In "Smith, M.D." the letters are initials; after a whole name they are a degree.
    while (
        len(names) > 1
        and _DEGREES.fullmatch(names[-1])
        and (names[2:] or (" " in names[0] and names[0][0].isupper()))
    ):
        names.pop()
    return [*names[1:], *names[:1], *generations]
