"""What the clerks of a generated parish wrote down, as civil certificates or as church books."""

import numpy as np
from numpy.random import Generator

from grouplink.datasets.births_certificates import slips
from grouplink.datasets.births_families import WORDS, YEAR
from grouplink.datasets.population_lives import NEVER, NOBODY
from grouplink.datasets.sampling import chance

Entries = dict[str, np.ndarray]  # by header: text or None, dates, or for `_id` a person's number


class Clerk:
    """The ways of writing that both styles share."""

    opens: np.datetime64
    omitted: float  # the share of events that were never entered

    def __init__(self, rng: Generator, people: dict[str, np.ndarray], places: np.ndarray) -> None:
        self.rng, self.people, self.places = rng, people, places.astype(object)
        female, first = people["female"] > 0, people["first"]
        # Each person's usual form of each name, and another that is sometimes written.
        self.first = np.empty((2, len(first)), object)
        for form, unusual in enumerate((0.08, 0.5)):
            self.first[form, female] = WORDS["women"].spell(rng, first[female], 2 * unusual)
            self.first[form, ~female] = WORDS["men"].spell(rng, first[~female], unusual / 2)
        self.last = np.array([WORDS["surnames"].spell(rng, people["last"], rate) for rate in (0.03, 0.4)])

    def some(self, share: float | np.ndarray, values: np.ndarray, otherwise: int | None = None) -> np.ndarray:
        return np.where(chance(self.rng, share, len(values)), values, otherwise)  # type: ignore[arg-type]

    def name(self, forms: np.ndarray, who: np.ndarray, wrong: float) -> np.ndarray:
        """One of the person's forms, misspelt now and then, or by mistake another's of that sex."""
        other = self.rng.permutation(who)
        muddled = chance(self.rng, wrong, len(who)) & (self.female(other) == self.female(who))
        written = forms[chance(self.rng, 0.15, len(who)).astype(int), np.where(muddled, other, who)]
        return np.where(who == NOBODY, None, slips(self.rng, written, 0.03))  # type: ignore[call-overload]

    def person(
        self, role: str, who: np.ndarray, family: np.ndarray | None = None, wrong: float = 0.005
    ) -> Entries:
        """The names of a role. `family` is whose surname is written, if not their own."""
        family = who if family is None else np.where(who == NOBODY, NOBODY, family)
        first, last = self.name(self.first, who, wrong), self.name(self.last, family, wrong)
        return {f"{role}_first": first, f"{role}_last": last, f"{role}_id": who}

    def female(self, who: np.ndarray) -> np.ndarray:
        return self.people["female"][who] > 0

    def sex(self, who: np.ndarray) -> np.ndarray:
        return np.where(self.female(who), "F", "M")

    def date(self, day: np.ndarray) -> np.ndarray:
        return self.opens + day

    def address(self, home: np.ndarray, share: float) -> np.ndarray:
        return self.some(share, slips(self.rng, self.places[home], 0.06))

    def age(self, who: np.ndarray, day: np.ndarray, rounded: float) -> np.ndarray:
        """Exact for infants. The older people are, the more it is misjudged and rounded to five years."""
        days = day - self.people["born"][who]
        years = (days / YEAR * self.rng.normal(1, rounded / 6, len(who))).astype(int)
        years = np.where(chance(self.rng, rounded * (years > 22), len(who)), (years + 2) // 5 * 5, years)
        units = [days < 28, days < 2 * YEAR]
        number = np.select(units, [days, np.maximum(days // 30, 1)], years).astype(str)
        return np.char.add(number, np.select(units, [" days", " months"], ""))

    def status(self, who: np.ndarray, spouse: np.ndarray, day: np.ndarray) -> np.ndarray:
        widowed = np.where(self.female(who), "widow", "widower")
        return np.select(
            [spouse == NOBODY, self.people["dies"][spouse] < day], ["single", widowed], "married"
        )


class Registrar(Clerk):
    """Civil certificates, as in Scotland from 1855: ages, and everyone's parents with the maiden name."""

    opens, omitted = np.datetime64("1855-01-01"), 0.01

    def work(self, who: np.ndarray) -> np.ndarray:
        trade = self.some(0.85, self.people["work"][who], 0).astype(int)
        return self.some((who != NOBODY) & ~self.female(who), WORDS["work"].spell(self.rng, trade, 0.3))

    def parents(self, prefix: str, who: np.ndarray, day: np.ndarray, forgotten: np.ndarray) -> Entries:
        entries: Entries = {}
        for role in ("father", "mother"):
            parent = self.some(1 - forgotten, self.people[role][who], NOBODY)
            dead = (parent != NOBODY) & (self.people["dies"][parent] < day)
            entries |= self.person(prefix + role, parent, wrong=0.03)
            entries[f"{prefix}{role}_dead"] = self.some(0.95 * dead, np.full(len(who), "deceased"))
        return entries

    def births(self, day: np.ndarray, child: np.ndarray, home: np.ndarray, wed: np.ndarray) -> Entries:
        father, mother = self.people["father"][child], self.people["mother"][child]
        slip = self.some(0.2, self.rng.choice([-YEAR, -30, -7, -1, 1, 7, 30, YEAR], len(day)), 0)
        return {
            **{"birth_date": self.date(day), "sex": self.sex(child), "address": self.address(home, 0.98)},
            **self.person("child", child),
            **self.person("father", father),
            "father_occupation": self.work(father),
            **self.person("mother", mother),
            "marriage_date": self.some(0.9 * (wed != NEVER), self.date(wed + slip).astype(str)),
        }

    def marriages(self, day: np.ndarray, *columns: np.ndarray) -> Entries:
        entries = {"marriage_date": self.date(day)}
        for role, (who, home, former) in {"groom": columns[::2], "bride": columns[1::2]}.items():
            entries |= self.person(role, who)
            entries[f"{role}_age"] = self.age(who, day, 0.2)
            entries[f"{role}_status"] = self.status(who, former, day)
            entries[f"{role}_address"] = self.address(home, 0.98)
            entries |= self.parents(f"{role}_", who, day, np.full(len(who), 0.01))
        return entries | {"groom_occupation": self.work(columns[0])}

    def deaths(self, day: np.ndarray, who: np.ndarray, home: np.ndarray, spouse: np.ndarray) -> Entries:
        years = (day - self.people["born"][who]) / YEAR
        wife = self.female(who) & (spouse != NOBODY) & chance(self.rng, 0.7, len(who))
        return {
            **{"death_date": self.date(day), "sex": self.sex(who), "address": self.address(home, 0.98)},
            **self.person("deceased", who, np.where(wife, spouse, who)),
            "deceased_age": self.some(0.98, self.age(who, day, 0.35)),
            "deceased_status": self.status(who, spouse, day),
            "deceased_occupation": self.work(np.where(years > 15, who, NOBODY)),
            **self.person("spouse", self.some(0.95, spouse, NOBODY), wrong=0.02),
            **self.parents("", who, day, years / 400),
        }


class Curate(Clerk):
    """Church books, as in England before 1813: no maiden names, few ages, and no parents at a wedding."""

    opens, omitted = np.datetime64("1700-01-01"), 0.05

    def births(self, day: np.ndarray, child: np.ndarray, home: np.ndarray, _: np.ndarray) -> Entries:
        father, mother = self.people["father"][child], self.people["mother"][child]
        baptised = np.minimum(day + self.rng.geometric(0.1, len(day)), self.people["dies"][child])
        return {
            **{
                "baptism_date": self.date(baptised),
                "sex": self.sex(child),
                "address": self.address(home, 0.8),
            },
            **self.person("child", child),
            **self.person("father", father),
            **self.person("mother", mother, np.where(father == NOBODY, mother, NOBODY)),
        }

    def marriages(self, day: np.ndarray, *columns: np.ndarray) -> Entries:
        entries = {"marriage_date": self.date(day)}
        for role, (who, home, former) in {"groom": columns[::2], "bride": columns[1::2]}.items():
            entries |= self.person(role, who, np.where(self.female(who) & (former != NOBODY), former, who))
            entries[f"{role}_status"] = self.some(0.7 * (former != NOBODY), self.status(who, former, day))
            entries[f"{role}_address"] = self.address(home, 0.6)
        return entries

    def deaths(self, day: np.ndarray, who: np.ndarray, home: np.ndarray, spouse: np.ndarray) -> Entries:
        years, status = (day - self.people["born"][who]) / YEAR, self.status(who, spouse, day)
        wife, young = self.female(who) & (spouse != NOBODY), (years < 18) & (spouse == NOBODY)
        told = young & chance(self.rng, 0.8, len(who))
        father, mother = (np.where(told, self.people[role][who], NOBODY) for role in ("father", "mother"))
        infant = self.some(0.5 * (years < 1), np.full(len(who), "infant"))
        return {
            "burial_date": self.date(day + self.rng.integers(1, 4, len(day))),
            **{"sex": self.sex(who), "address": self.address(home, 0.7)},
            **self.person("deceased", who, np.where(wife & chance(self.rng, 0.9, len(who)), spouse, who)),
            "deceased_age": np.where(chance(self.rng, 0.35, len(who)), self.age(who, day, 0.6), infant),
            "deceased_status": self.some(0.7 * (status == "widow"), status),
            **self.person("spouse", self.some(wife * np.where(status == "widow", 0.3, 0.8), spouse, NOBODY)),
            **self.person("father", father),
            **self.person("mother", self.some(0.6, mother, NOBODY), np.where(father < 0, mother, NOBODY)),
        }
