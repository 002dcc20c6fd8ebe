"""Records of one person or thing."""

from dataclasses import dataclass
from typing import ClassVar

from grouplink.model.saved import BLANKS_NAME
from grouplink.model.task import BIRTH, FORENAME, NAME, SEX, SURNAME, WORD, Relative, Task

# What each kind of relative has of their own, and the prior share of entities that are one. They may share
# anything else. WORD stands for each column that may be a name, in turn.
_RELATIVES = {
    "housemate": ((FORENAME, NAME, BIRTH, SEX), 0.02),
    "neighbour": ((FORENAME, NAME, SURNAME, WORD, BIRTH, SEX), 0.02),
    "twin": ((FORENAME, NAME, SEX), 0.002),
    "namesake": ((BIRTH,), 0.002),
    "inmate": ((SURNAME, BIRTH), 0.002),
}


@dataclass(frozen=True)
class Duplicates(Task):
    name: ClassVar = "duplicates"
    noun: ClassVar = "set of duplicates"
    nouns: ClassVar = "sets of duplicates"

    def relatives(self, attributes: list[str]) -> dict[str, Relative]:
        meaning = {name: self.meaning(name) for name in attributes}
        kinds = {
            kind: ({name for name in attributes if meaning[name] in own}, rate)
            for kind, (own, rate) in _RELATIVES.items()
        }
        dates = kinds["namesake"][0]
        for name in attributes if dates else ():
            if meaning[name] == WORD:
                kinds[f"housemate with another {name}"] = (
                    {name} | kinds["housemate"][0],
                    kinds["housemate"][1],
                )
        found: dict[str, Relative] = {}
        for kind, (own, rate) in kinds.items():
            shares = [name for name in attributes if name not in own and name != BLANKS_NAME]
            differs = any(meaning[name] != SEX for name in own)
            if differs and shares and shares not in [known.shares for known in found.values()]:
                found[kind] = Relative(shares, rate)
        return found
