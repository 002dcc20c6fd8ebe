"""Generated tables of people, businesses and births, whose size, columns, headers and errors are drawn."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import grouplink
from grouplink.evaluation.measures import score
from grouplink.files.text import as_text

SYLLABLES = """al an ar bal ber bro car cor dal den dor dun el fa fen gar glen hal hol in jo ka kil lan lin
    lo mar mi mor na nor or pe pol ra rin ros sa sel sha ta tor ul va ven wes win ya zel""".split()  # noqa: SIM905
FORENAMES = {
    "M": "John William James Thomas George Robert Charles Henry Joseph David Edward Samuel Paul".split(),  # noqa: SIM905
    "F": "Mary Elizabeth Sarah Ann Margaret Jane Alice Emma Ellen Helen Martha Lucy Ruth".split(),  # noqa: SIM905
}
HEADERS = {
    "english": {},
    "other english": {
        "forename": "Christian name",
        "surname": "Family name",
        "dob": "Birthday",
        "town": "City",
    },
    "german": {"forename": "Vorname", "surname": "Nachname", "dob": "Geburtsdatum", "address": "Anschrift"},
    "spanish": {"forename": "Nombre", "surname": "Apellido", "dob": "Fecha de nacimiento", "sex": "Sexo"},
}
PLACEHOLDERS = {
    "dob": "1900-01-01",
    "phone": "000-0000",
    "address": "Sin domicilio fijo",
    "zip": "99999",
    "birth_date": "1800-01-01",
    "marriage_date": "1800-01-01",
}


class Table(NamedTuple):
    rows: pd.DataFrame
    truth: np.ndarray


def scores(truth, result):
    return score(pd.factorize(np.asarray(truth))[0], pd.factorize(result["cluster_id"])[0])


def f1(truth, result):
    return scores(truth, result)["f1"]


def wrongly_merged(truth, result):
    """The rows that share a cluster with as many strangers as fellows, at confidence 0.9 or more."""
    rows = result.assign(truth=np.asarray(truth))
    own, whole = (
        rows.groupby(keys)["truth"].transform("size") for keys in (["cluster_id", "truth"], "cluster_id")
    )
    return (2 * own <= whole) & (rows["confidence"] >= 0.9)


def words(rng, count, syllables=3):
    return np.array(["".join(rng.choice(SYLLABLES, syllables)).title() for _ in range(count)], object)


def zipf(rng, values, count, power=0.8):
    weights = 1 / np.arange(2, len(values) + 2) ** power
    return rng.choice(values, count, p=weights / weights.sum())


def digits(rng, count, length):
    return np.array([f"{n:0{length}}" for n in rng.integers(10**length, size=count)], object)


def days(rng, count, start, years):
    return (np.datetime64(start) + rng.integers(365 * years, size=count)).astype(str).astype(object)


def homes(rng, count):
    """Addresses in towns, each of which has one county and a few zips."""
    towns = int(rng.integers(3, 60))
    town = zipf(rng, np.arange(towns), count)
    area = town * 4 + rng.integers(rng.integers(1, 5), size=count)
    street = zipf(rng, words(rng, count // 4 + 5, 2), count) + rng.choice(
        [" Road", " Street", " Lane"], count
    )
    return pd.DataFrame(
        {
            "address": rng.integers(1, 200, count).astype(str).astype(object) + " " + street,
            "town": words(rng, towns)[town],
            "phone": digits(rng, towns, 3)[town] + "-" + digits(rng, count, 7),
            "zip": digits(rng, 4 * towns, 5)[area],
            "county": (words(rng, towns, 2) + "shire")[town // 4],
        }
    )


def spoilt(rng, rows, rate):
    """With slips, blanks and other records' values."""
    rows = rows.copy()
    for name, column in rows.items():
        values = column.to_numpy(object).copy()
        for k in np.flatnonzero(rng.random(len(rows)) < rate):
            text, kind = values[k], rng.random()
            at = rng.integers(max(len(text), 1))
            if kind < 0.6 and name == "dob":
                values[k] = text[:-1] + str(rng.integers(1, 9))
            elif kind < 0.6 and len(text) > 2:
                values[k] = (
                    text[:at]
                    + rng.choice(list("123456" if text[at].isdigit() else "aeiorn"))
                    + text[at + 1 :]
                )
            else:
                values[k] = "" if kind < 0.9 else rng.choice(column.to_numpy())
        rows[name] = values
    return rows


def entered(rng, entities, duplicates, errors):
    """Each entity once, and some again with errors."""
    again = rng.integers(len(entities), size=int(duplicates * len(entities)))
    rows = pd.concat([spoilt(rng, entities, errors / 4), spoilt(rng, entities.iloc[again], errors)])
    order = rng.permutation(len(rows))
    return Table(rows.iloc[order].reset_index(drop=True), np.append(np.arange(len(entities)), again)[order])


def people(rng, size, duplicates=None):
    """In households, some with twins or with a son named after his father."""
    home = rng.integers(int(size / rng.choice([0.1, 1.5, 3])) + 1, size=size)
    addresses = homes(rng, home.max() + 1)
    addresses["surname"] = zipf(rng, words(rng, size), len(addresses))
    entities = addresses.iloc[home].reset_index(drop=True)
    entities["sex"], entities["dob"] = rng.choice(["M", "F"], size), days(rng, size, "1935-01-01", 80)
    known = rng.random() < 0.7
    for sex, names in FORENAMES.items():
        stock = [*names[: len(names) * known], *words(rng, 150, 2)]
        entities.loc[entities["sex"] == sex, "forename"] = zipf(rng, stock, np.sum(entities["sex"] == sex))
    second = np.flatnonzero(pd.Series(home).duplicated())
    first = pd.Series(np.arange(size)).groupby(home).transform("first").to_numpy()
    for shared, rate in ((["dob"], rng.choice([0, 0.03])), (["forename", "sex"], rng.choice([0, 0.02]))):
        alike = second[rng.random(len(second)) < rate]
        entities.loc[alike, shared] = entities.loc[first[alike], shared].to_numpy()
    entities = entities.drop_duplicates(["forename", "dob", "address"])
    chances = {"dob": 0.85, "sex": 0.5, "address": 0.8, "town": 0.7, "phone": 0.6, "zip": 0.5, "county": 0.4}
    kept = [name for name, chance in chances.items() if rng.random() < chance]
    if "dob" not in kept:  # Nothing would then tell two housemates of one name apart.
        entities, kept = entities.drop_duplicates(["forename", "address"]), [*kept, "address"]
    duplicates = rng.choice([0, 0.03, 0.2, 0.6]) if duplicates is None else duplicates
    columns = list(dict.fromkeys(["forename", "surname", *kept]))
    return entered(rng, entities[columns], duplicates, rng.choice([0, 0.05, 0.12]))


def businesses(rng, size, duplicates=None):
    """Some are branches of a chain, and some share a building."""
    entities = homes(rng, size).drop(columns=["county", "zip"][: rng.integers(3)])
    entities["cuisine"] = zipf(rng, words(rng, 15, 2), size)
    kinds = rng.choice([" Cafe", " Grill", " Restaurant", " Bar and Kitchen", ""], size)
    entities.insert(0, "name", words(rng, size, 4) + kinds)
    for shared in (["name", "cuisine"], ["address", "town"]):
        alike = np.flatnonzero(rng.random(size) < rng.choice([0, 0.05, 0.2]))
        entities.loc[alike, shared] = entities.loc[
            rng.integers(size // 5 + 1, size=len(alike)), shared
        ].to_numpy()
    duplicates = rng.choice([0, 0.15, 0.5]) if duplicates is None else duplicates
    return entered(rng, entities.drop_duplicates(["name", "address"]), duplicates, rng.choice([0.05, 0.12]))


def births(rng, size):
    rows = as_text(grouplink.generate_births(size, seed=int(rng.integers(1000, 10**6))))
    optional = ["address", "mother_occupation", "father_occupation", "marriage_date"]
    unused = ["record_id", "family_id", *(name for name in optional if rng.random() < 0.3)]
    return Table(
        rows.drop(columns=unused).astype(object).reset_index(drop=True), pd.factorize(rows["family_id"])[0]
    )


def with_paperwork(rng, rows):
    line, per_page = np.arange(len(rows)), rng.integers(5, 40)
    batch = line // (5 * per_page)
    return rows.assign(
        serial=[f"REG-17-{k + 1:05}" for k in line],
        page=(line // per_page + 1).astype(str),
        line=(line % per_page + 1).astype(str),
        clerk=words(rng, 6)[batch % 6],
        date_entered=(np.datetime64("2020-01-01") + batch).astype(str),
    )


def with_gaps(rng, rows, filled):
    """Some values lost, and `filled` in with each column's placeholder or left blank."""
    rows = rows.copy()
    for name in sorted(set(PLACEHOLDERS) & set(rows)):
        rows.loc[rng.random(len(rows)) < 0.15, name] = PLACEHOLDERS[name] if filled else ""
    return rows


def with_followers(rows):
    """With columns that follow from others."""
    followers = {
        "title": ("sex", lambda sex: {"M": "Mr", "F": "Ms"}.get(sex, "")),
        "age": ("dob", lambda dob: dob and str(2025 - int(dob[:4]))),
        "region": ("town", lambda town: town and f"{town[:3]}land"),
        "ward": ("zip", lambda code: code and f"W{code[::-1]}"),
    }
    return rows.assign(**{name: rows[of].map(how) for name, (of, how) in followers.items() if of in rows})


def elsewhere(rng, rows):
    """Rows like these from another place: each value stands for a new one, and the dates are shifted."""
    others = rows[: len(rows) // 2].copy()
    for name, column in others.items():
        codes, values = pd.factorize(column)
        if name in ("dob", "birth_date", "marriage_date"):
            dates = pd.to_datetime(column, format="%Y-%m-%d", errors="coerce") + pd.Timedelta(days=500)
            others[name] = dates.dt.strftime("%Y-%m-%d").fillna("")
        elif name != "sex":
            others[name] = np.where(values == "", "", words(rng, len(values), 4))[codes]
    return others


def unnamed(rows):
    return rows.set_axis([f"v{k + 1}" for k in range(rows.shape[1])], axis="columns")


def any_table(seed):
    rng = np.random.default_rng(seed)
    size = int(np.exp(rng.uniform(np.log(40), np.log(3000))))
    kind = rng.choice([people, businesses, births], p=[0.6, 0.2, 0.2])
    rows, truth = kind(rng, size)
    if kind is not births:
        rows = with_followers(rows) if rng.random() < 0.3 else rows
        rows = with_gaps(rng, rows, True) if rng.random() < 0.3 else rows
    rows = with_paperwork(rng, rows) if rng.random() < 0.3 else rows
    rows = rows.rename(columns=HEADERS[rng.choice(list(HEADERS))])
    return Table(unnamed(rows) if rng.random() < 0.2 else rows, truth)
