"""Censuses of one population, ten years apart, in which households move, grow and part."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from grouplink.datasets.births_certificates import slips
from grouplink.datasets.births_families import WORDS
from grouplink.datasets.sampling import chance, check_request, draw, numbered

YEARS = (1881, 1891, 1901)
_PARISH = 800  # people
_MOVES, _LEAVES, _CHANGES_WORK, _MISSED = 0.3, 0.1, 0.3, 0.03  # in ten years
_OTHER_FORM, _SLIP, _BLANK = 0.15, 0.06, 0.03
_AGE_ERRORS = {0: 60, 1: 12, -1: 14, 2: 3, -2: 4, 3: 1, -3: 2, 5: 1, -5: 2, -10: 1}


def generate_censuses(rows: int = 10_000, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Three made-up censuses of about `rows` people each, by year. The truth is `person_id`.

    >>> list(generate_censuses(100))
    ['1881', '1891', '1901']
    """
    check_request(rows, seed)
    rng = np.random.default_rng(seed)
    world = _World(rng, rows)
    people, censuses = world.households(rows, YEARS[0]), {}
    for year in YEARS:
        if year > YEARS[0]:
            people = world.ten_years_on(people, year)
            people = pd.concat([people, world.households(max(rows - len(people), 1), year)])
        censuses[str(year)] = world.enumerated(people, year)
    return censuses


class _World:
    def __init__(self, rng: Generator, rows: int) -> None:
        self.rng, self.people, self.homes = rng, 0, 0
        starts, ends = WORDS["place_starts"].usual, WORDS["place_ends"].usual
        self.places = rng.permutation(np.add.outer(starts, ends).ravel())
        self.parishes = self.places[: rows // _PARISH + 3]

    def _numbers(self, count: int) -> np.ndarray:
        self.people += count
        return np.arange(self.people - count, self.people)

    def _homes(self, count: int) -> pd.DataFrame:
        """New homes, each in a township of its parish."""
        rng, self.homes = self.rng, self.homes + count
        parish = draw(rng, 1 / np.arange(3, len(self.parishes) + 3), count)
        township = self.places[(31 * parish + rng.integers(1, 12, count)) % len(self.places)]
        address = rng.integers(1, 40, count).astype(str).astype(object) + " " + township
        home = np.arange(self.homes - count, self.homes)
        return pd.DataFrame({"home": home, "address": address, "parish": self.parishes[parish]})

    def _born(self, like: pd.DataFrame, born: np.ndarray, male: np.ndarray) -> pd.DataFrame:
        """New people with the surname and home of those in `like`."""
        rng, count = self.rng, len(like)
        first = np.where(male, WORDS["men"].draw(rng, count), WORDS["women"].draw(rng, count))
        return like.assign(
            person=self._numbers(count),
            born=born,
            male=male,
            first=first,
            birthplace=like["parish"],
            work=WORDS["settled_work"].draw(rng, count),
            married=False,
        )

    def households(self, size: int, year: int) -> pd.DataFrame:
        rng, count = self.rng, size // 4 + 1
        homes = self._homes(count).assign(last=WORDS["surnames"].draw(rng, count))
        born = year - rng.integers(24, 65, count)
        men = self._born(homes, born, np.ones(count, bool))
        wives = self._born(homes, born + rng.integers(-2, 7, count), np.zeros(count, bool))
        couples = pd.concat([men, wives]).assign(married=True)
        elsewhere = rng.choice(self.parishes, 2 * count)
        couples["birthplace"] = np.where(chance(rng, 0.4, 2 * count), elsewhere, couples["parish"])
        of = np.repeat(np.arange(count), rng.poisson(3, count))
        years = np.minimum(born[of] + rng.integers(24, 48, len(of)), year - rng.integers(0, 12, len(of)))
        children = self._born(homes.iloc[of], years, chance(rng, 0.5, len(of)))
        return pd.concat([couples, children]).sort_values("home", kind="stable").head(size)

    def ten_years_on(self, people: pd.DataFrame, year: int) -> pd.DataFrame:
        rng, age = self.rng, year - people["born"].to_numpy()
        leaves = chance(rng, _LEAVES, self.homes)[people["home"]]
        people = people[~leaves & ~chance(rng, 0.05 + (age / 95) ** 4, len(age))].reset_index(drop=True)
        age, place = year - people["born"], ["home", "address", "parish"]

        moves, old = chance(rng, _MOVES, self.homes)[people["home"]], people["home"].to_numpy()
        people.loc[moves, place] = self._homes(self.homes).to_numpy()[old[moves]]
        weds = ~people["married"] & age.between(20, 40) & chance(rng, 0.6, len(people))
        grooms, brides = (rng.permutation(np.flatnonzero(weds & (people["male"] == m))) for m in (1, 0))
        grooms, brides = grooms[: len(brides)], brides[: len(grooms)]
        homes = self._homes(len(grooms)).to_numpy()
        for spouses in (grooms, brides):
            people.loc[spouses, place], people.loc[spouses, "married"] = homes, True
        people.loc[brides, "last"] = people["last"].to_numpy()[grooms]
        changes = chance(rng, _CHANGES_WORK, len(people))
        people.loc[changes, "work"] = WORDS["settled_work"].draw(rng, changes.sum())

        mothers = np.flatnonzero(people["married"] & ~people["male"] & (age < 48))
        of = np.repeat(mothers, rng.poisson(2, len(mothers)))
        babies = self._born(people.iloc[of], year - rng.integers(0, 10, len(of)), chance(rng, 0.5, len(of)))
        return pd.concat([people, babies]).astype({"home": int})

    def enumerated(self, people: pd.DataFrame, year: int) -> pd.DataFrame:
        rng = self.rng
        people = people[~chance(rng, _MISSED, len(people)) | (len(people) < 10)]
        people = people.sort_values(["parish", "home", "born"])
        count, male, first = len(people), people["male"].to_numpy(), people["first"].to_numpy()
        names = np.empty(count, object)
        for kind, chosen in (("men", male), ("women", ~male)):
            names[chosen] = WORDS[kind].spell(rng, first[chosen], _OTHER_FORM)
        # One hand writes a whole household's surname and address.
        _, head, home = np.unique(people["home"], return_index=True, return_inverse=True)
        surnames = WORDS["surnames"].spell(rng, people["last"].to_numpy()[head], _OTHER_FORM)
        age = year - people["born"].to_numpy()
        error = np.array([*_AGE_ERRORS])[draw(rng, np.array([*_AGE_ERRORS.values()]), count)]
        work = WORDS["settled_work"].spell(rng, people["work"].to_numpy(), 2 * _OTHER_FORM)
        columns = {
            "first_name": slips(rng, names, _SLIP),
            "surname": slips(rng, surnames, _SLIP)[home],
            "sex": np.where(male ^ chance(rng, 0.005, count), "M", "F"),
            "age": np.maximum(age + np.where(age < 15, np.sign(error), error), 0).astype(str),
            "birthplace": slips(rng, people["birthplace"].to_numpy(), _SLIP),
            "occupation": np.where(male & (age > 14), work, ""),
            "address": slips(rng, people["address"].to_numpy()[head], _SLIP)[home],
            "parish": people["parish"].to_numpy(),
        }
        table = pd.DataFrame(columns).mask(rng.random((count, len(columns))) < _BLANK, "")
        table.insert(0, "record_id", numbered("", np.arange(count)))
        return table.assign(person_id="P" + people["person"].to_numpy().astype(str).astype(object))
