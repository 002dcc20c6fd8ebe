"""What really happened in a generated parish, year by year: who came, married, was born, left and died."""

import numpy as np
from numpy.random import Generator

from grouplink.datasets.births_families import GAP_DAYS, TWINS, WORDS, YEAR
from grouplink.datasets.sampling import chance, draw

NOBODY, NEVER = -1, 10**7
# Names, work and homes are positions in lists of words. `here` is false for those who live elsewhere.
_PERSON = {
    **dict.fromkeys(("female", "first", "last", "work", "home", "born", "here"), 0),
    **dict.fromkeys(("father", "mother", "spouse"), NOBODY),
    **dict.fromkeys(("dies", "wed", "due"), NEVER),
}
# The share of people who have died by each age, much as in north-western Europe before 1900.
_DEAD_BY_AGE = {0: 0, 0.08: 0.06, 1: 0.14, 5: 0.24, 15: 0.29, 45: 0.48, 60: 0.62, 75: 0.86, 85: 0.97, 98: 1}
_YEARS_BEFORE = 60  # Families are well under way when the books open.
_MARRYING, _WED_ELSEWHERE, _LONE_MOTHERS, _CHILDBED = 0.13, 0.1, 0.008, 0.012
_ARRIVING, _MOVING_HOUSE = 0.004, 0.03


class Parish:
    """Everyone who ever lived there or was named there, and the events. Day 0 is when the books open."""

    def __init__(self, rng: Generator, size: int, townships: np.ndarray, surnames: np.ndarray) -> None:
        self.rng, self.size, self.townships, self.surnames = rng, size, townships, surnames
        self.people = {field: np.zeros(0, np.int64) for field in _PERSON}
        # Each row starts with the day and the principal. The methods that make them say what follows.
        self.events: dict[str, list[np.ndarray]] = {"births": [], "marriages": [], "deaths": []}
        self.today = -_YEARS_BEFORE * YEAR
        self._arrive(size, 0, 40)

    def live_until(self, events: int) -> None:
        """Go on until the books could hold this many entries."""
        while events > 0:
            living = np.flatnonzero(self.people["here"] & (self.people["dies"] >= self.today))
            self._come_and_go(living)
            living = living[self.people["here"][living] > 0]
            year = {"marriages": self._weddings(living), "births": self._births(living)}
            year["deaths"] = self._deaths()
            for register, rows in year.items() if self.today >= 0 else ():
                self.events[register].append(rows)
                events -= len(rows)
            self.today += YEAR

    def _add(self, count: int, **fields: np.ndarray | int) -> np.ndarray:
        first = len(self.people["born"])
        for field, default in _PERSON.items():
            self.people[field] = np.append(self.people[field], np.full(count, fields.get(field, default)))
        return np.arange(first, first + count)

    def _forenames(self, female: np.ndarray) -> np.ndarray:
        return np.where(female, *(WORDS[kind].draw(self.rng, len(female)) for kind in ("women", "men")))

    def _death(self, born: np.ndarray, alive_on: np.ndarray | int) -> np.ndarray:
        ages, shares = list(_DEAD_BY_AGE), list(_DEAD_BY_AGE.values())
        survived = np.interp((alive_on - born) / YEAR, ages, shares)
        return born + 1 + (YEAR * np.interp(self.rng.uniform(survived, 1), shares, ages)).astype(int)

    def _strangers(self, female: np.ndarray, born: np.ndarray, **fields: np.ndarray | int) -> np.ndarray:
        count = len(born)
        own = {"last": draw(self.rng, self.surnames, count), "home": draw(self.rng, self.townships, count)}
        own |= {"first": self._forenames(female), "work": WORDS["work"].draw(self.rng, count)}
        return self._add(count, female=female, born=born, **own | fields)

    def _arrive(self, count: int, youngest: int, oldest: int) -> None:
        born = self.today - self.rng.integers(youngest * YEAR, oldest * YEAR, count)
        older = born - 30 * YEAR
        father, mother = (
            self._strangers(np.full(count, female), older, dies=self._death(older, born)) for female in (0, 1)
        )
        kin = {"father": father, "mother": mother, "last": self.people["last"][father]}
        female = self.rng.integers(2, size=count)
        self._strangers(female, born, here=1, dies=self._death(born, self.today), **kin)

    def _age(self, who: np.ndarray) -> np.ndarray:
        return (self.today - self.people["born"][who]) / YEAR

    def _single(self, who: np.ndarray) -> np.ndarray:
        spouse = self.people["spouse"][who]
        return (spouse == NOBODY) | (self.people["dies"][spouse] < self.today)

    def _come_and_go(self, living: np.ndarray) -> None:
        """Young people leave, the more so as the parish fills. A wife and small children go with the head."""
        people, rng, age = self.people, self.rng, self._age(living)
        crowding = (len(living) / self.size) ** 4
        single, head = self._single(living), self._head(living)
        leaving = np.where(single, 0.025, 0.008) * crowding * ((age > 15) & (age < 40))
        people["here"][living[np.isin(head, living[chance(rng, leaving, len(living))])]] = 0
        movers = living[chance(rng, _MOVING_HOUSE, len(living))]
        people["home"][movers] = draw(rng, self.townships, len(movers))
        people["home"][living] = people["home"][head]
        self._arrive(rng.poisson(_ARRIVING * self.size / max(crowding, 0.2)), 17, 30)

    def _head(self, living: np.ndarray) -> np.ndarray:
        """The head of each one's household."""
        people = self.people
        mother = people["mother"][living]
        adult = np.where((self._age(living) < 16) & np.isin(mother, living), mother, living)
        return np.where(people["female"][adult] & ~self._single(adult), people["spouse"][adult], adult)

    def _weddings(self, living: np.ndarray) -> np.ndarray:
        people, rng, age = self.people, self.rng, self._age(living)
        free = self._single(living) & (people["dies"][living] > self.today + YEAR)
        female, widowed = people["female"][living] > 0, people["spouse"][living] != NOBODY
        eager = np.interp(age - 2 * ~female, [16, 23, 32, 50, 62], [0, 1, 1, 0.15, 0]) * free
        eager *= np.where(widowed & ~female, 3, 1)
        brides = living[female & chance(rng, _MARRYING * eager, len(living))]
        suitors = np.flatnonzero(~female & (eager > 0))
        grooms = living[suitors[np.argsort(rng.exponential(1 / eager[suitors]))[: len(brides)]]]
        brides, grooms = (
            side[np.argsort(self._age(side) + rng.normal(0, 4, len(side)))]
            for side in (brides[: len(grooms)], grooms)
        )
        apart = people["mother"][brides] != people["mother"][grooms]
        apart &= (people["father"][brides] != grooms) & (people["mother"][grooms] != brides)
        brides, grooms = brides[apart], grooms[apart]
        day = self.today + rng.integers(YEAR, size=len(brides))
        homes, former = people["home"][[grooms, brides]], people["spouse"][[grooms, brides]]
        people["spouse"][grooms], people["spouse"][brides] = brides, grooms
        people["wed"][brides], people["home"][brides] = day, homes[0]
        soon = day + 150 + rng.gamma(2, 150, len(day)).astype(int)
        people["due"][brides] = np.maximum(soon, self.today + YEAR + 280 * (people["due"][brides] != NEVER))
        return np.column_stack([day, grooms, brides, *homes, *former])[~chance(rng, _WED_ELSEWHERE, len(day))]

    def _births(self, living: np.ndarray) -> np.ndarray:
        people, rng = self.people, self.rng
        women = living[(people["female"][living] > 0) & (self._age(living) > 16) & (self._age(living) < 44)]
        husband, due = people["spouse"][women], people["due"][women]
        lone = (husband == NOBODY) & chance(rng, _LONE_MOTHERS, len(women)) & (due == NEVER)
        day = np.where(lone, self.today + rng.integers(YEAR, size=len(women)), due)
        now = (day >= self.today) & (day < self.today + YEAR) & (day <= people["dies"][women])
        now &= lone | ((husband != NOBODY) & (day - 270 < people["dies"][husband]))
        mother, day, lone = women[now], day[now], lone[now]
        gap = np.interp(rng.random(len(day)), list(GAP_DAYS), list(GAP_DAYS.values())).astype(int)
        barren = lone | chance(rng, np.interp(self._age(mother), [25, 35, 44], [0.03, 0.1, 0.6]), len(day))
        people["due"][mother] = np.where(barren, day, np.maximum(day + gap, self.today + YEAR))
        lost = chance(rng, _CHILDBED, len(day))
        people["dies"][mother[lost]] = day[lost] + rng.integers(1, 30, lost.sum())
        twins = chance(rng, TWINS, len(day))
        mother, day = np.append(mother, mother[twins]), np.append(day, day[twins])
        father, female = people["spouse"][mother], chance(rng, 0.488, len(day)).astype(int)
        head = np.where(father == NOBODY, mother, father)
        own = {
            "last": people["last"][head],
            "home": people["home"][mother],
            "father": father,
            "mother": mother,
        }
        trade = WORDS["work"].draw(rng, len(day))
        own["work"] = np.where(chance(rng, 0.6, len(day)), people["work"][head], trade)
        own |= {"first": self._christen(female, mother, head, day), "dies": self._death(day, day)}
        child = self._add(len(day), female=female, born=day, here=1, **own)
        return np.column_stack([day, child, own["home"], people["wed"][mother]])

    def _christen(
        self, female: np.ndarray, mother: np.ndarray, head: np.ndarray, day: np.ndarray
    ) -> np.ndarray:
        """A dead sibling's name, or a grandparent's, or any; seldom one that a living sibling bears."""
        people, rng, count = self.people, self.rng, len(day)
        elder = np.flatnonzero(np.isin(people["mother"], mother))
        child, sibling = np.nonzero(
            (mother[:, None] == people["mother"][elder]) & (female[:, None] == people["female"][elder])
        )
        name, dead = people["first"][elder[sibling]], people["dies"][elder[sibling]] < day[child]
        side = np.where(chance(rng, 0.5, count), mother, head)
        grandparent = np.where(female, people["mother"][side], people["father"][side])
        honoured = chance(rng, 0.5, count) & (grandparent != NOBODY)
        first = np.where(honoured, people["first"][grandparent], self._forenames(female))
        again = dead & chance(rng, 0.5, len(dead))
        first[child[again]] = name[again]
        for _ in range(3):
            taken = child[~dead & (first[child] == name)]
            first[taken] = self._forenames(female[taken])
        return first

    def _deaths(self) -> np.ndarray:
        people = self.people
        due = (people["dies"] >= self.today) & (people["dies"] < self.today + YEAR)
        dead = np.flatnonzero(due & (people["here"] > 0))
        return np.column_stack([people["dies"][dead], dead, people["home"][dead], people["spouse"][dead]])
