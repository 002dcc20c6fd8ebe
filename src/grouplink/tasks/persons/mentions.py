"""Mentions: each is one person named on one record."""

from dataclasses import dataclass, fields

import numpy as np

from grouplink.model.fields import take
from grouplink.records.ages import YEAR
from grouplink.records.types import FIRST_DAY, LAST_DAY, Column, Dates

_PARENTS = ("father", "mother")
_OF_A_PARTY = (*_PARENTS, "former_spouse")
# The principals come first.
ROLES_BY_REGISTER = {
    "births": ("child", *_PARENTS),
    "marriages": ("groom", "bride", *(f"{one}_{kin}" for one in ("groom", "bride") for kin in _OF_A_PARTY)),
    "deaths": ("deceased", "spouse", *_PARENTS),
}
ROLES = [(register, role) for register, roles in ROLES_BY_REGISTER.items() for role in roles]
CHILD, FATHER, MOTHER = range(3)
GROOM, BRIDE = ROLES.index(("marriages", "groom")), ROLES.index(("marriages", "bride"))
DECEASED = ROLES.index(("deaths", "deceased"))
PRINCIPALS = (CHILD, GROOM, BRIDE, DECEASED)

NOBODY = -1
MALE, FEMALE, EITHER = range(3)
UNSTATED, SINGLE, MARRIED, WIDOWED = range(4)


@dataclass(frozen=True)
class Mentions:
    """In an order that the order of the rows does not affect. Times are in years since 1970, or NaN."""

    role: np.ndarray  # a position in ROLES
    row: np.ndarray  # in its register's table
    record: np.ndarray  # a number that the mentions on one record share
    part: np.ndarray  # links are sought only within a part
    named: np.ndarray  # a principal is a mention even without a name
    sex: np.ndarray
    status: np.ndarray
    dead: np.ndarray  # the record calls this relative dead
    time: np.ndarray  # of the record's event: the middle of the days that it may have fallen on
    leeway: np.ndarray  # half their span
    lag: np.ndarray  # the most days by which a birth may have come before that, where it is a baptism
    born: np.ndarray  # from a stated age or birth date
    spread: np.ndarray  # how far out that is likely to be
    father: np.ndarray  # mentions on the same record, or NOBODY
    mother: np.ndarray
    spouse: np.ndarray  # for a groom or bride, the former spouse
    partner: np.ndarray  # the other of two parents, or of a groom and bride
    columns: dict[str, Column]  # first, last, address, occupation, and the date of a couple's wedding

    def __len__(self) -> int:
        return len(self.role)

    def take(self, chosen: np.ndarray) -> "Mentions":
        """The mentions of some whole records."""
        place = np.full(len(self) + 1, NOBODY, np.int32)
        place[chosen] = np.arange(len(chosen))
        arrays = {f.name: getattr(self, f.name)[chosen] for f in fields(self) if f.name != "columns"}
        arrays |= {name: place[arrays[name]] for name in ("father", "mother", "spouse", "partner")}
        return Mentions(**arrays, columns={name: take(c, chosen) for name, c in self.columns.items()})

    def days(self, chosen: np.ndarray | slice = slice(None)) -> Dates:
        """The first and the last day on which each event may have fallen."""
        time, leeway = self.time[chosen], self.leeway[chosen]
        earliest = np.nan_to_num(np.rint((time - leeway) * YEAR), nan=FIRST_DAY)
        latest = np.nan_to_num(np.rint((time + leeway) * YEAR), nan=LAST_DAY)
        return Dates(earliest.astype(np.int32), latest.astype(np.int32))

    def having(self, *roles: int) -> np.ndarray:
        return np.flatnonzero(np.isin(self.role, roles))


def at(values: np.ndarray, places: np.ndarray, otherwise: float = NOBODY) -> np.ndarray:
    """`values[places]`, where a place may be NOBODY.

    >>> at(np.array([5, 6]), np.array([1, NOBODY]))
    array([ 6, -1])
    """
    return np.where(places == NOBODY, otherwise, values[places] if len(values) else otherwise)


def span(group: np.ndarray, time: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last time in each group."""
    start, end = np.full((2, size), np.nan)
    np.fmin.at(start, group, time)
    np.fmax.at(end, group, time)
    return start, end
