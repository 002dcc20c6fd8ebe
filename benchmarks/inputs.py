"""Write one generated input.

Usage: inputs.py KIND SIZE SEED OUT.csv
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import grouplink
from grouplink.files.write import write_table

size, seed, out = int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])
random = np.random.default_rng(seed)


def births():
    return grouplink.generate_births(size, seed)


def identical():
    """The same certificate throughout."""
    table = births()
    copies = table.loc[[table.notna().sum(axis="columns").idxmax()] * size]
    return copies.assign(record_id=table["record_id"].to_numpy())


def unique():
    """A random address on nine certificates in ten."""
    table = births()
    words = random.integers(ord("a"), ord("z") + 1, (size, 14), np.uint8).view("S14").ravel().astype(str)
    return table.assign(address=table["address"].where(random.random(size) < 0.1, words))


def truth():
    return births()[["record_id", "family_id"]]


def _moved(share):
    table = truth()
    labels = table.pop("family_id")
    return table.assign(cluster_id=labels.where(random.random(size) >= share, random.permutation(labels)))


def predicted():
    """The truth, with a tenth of the records put in other families."""
    return _moved(0.1)


def unrelated():
    return _moved(1)


def _edge_list(left, right, lowest):
    pairs = pd.DataFrame({"left": np.minimum(left, right), "right": np.maximum(left, right)})
    pairs["similarity"] = random.uniform(lowest, 1, len(pairs)).round(4)
    return pairs.query("left < right").drop_duplicates(["left", "right"]).sample(frac=1, random_state=seed)


def edges():
    """About ten edges a record, within blocks of 25."""
    left = np.repeat(np.arange(size), 20)
    return _edge_list(left, np.minimum(left // 25 * 25 + random.integers(25, size=len(left)), size - 1), 0.5)


def giant():
    """Ten edges a record, to anywhere, and all above the threshold."""
    return _edge_list(np.repeat(np.arange(size), 10), random.integers(size, size=10 * size), 0.9)


def authorships():
    table, publications = grouplink.generate_authors(size, seed)
    write_table(publications, out.with_name(f"publications-{size}.csv"))
    return table


def crowded():
    """Authorships of which 0.5% have one name, and 0.3% are on one publication."""
    table = authorships()
    namesakes, team = np.split(random.permutation(size)[: size * 8 // 1000], [size * 5 // 1000])
    table.loc[table.index[namesakes], "name"] = "Wei Wang"
    table.loc[table.index[team], "publication_id"] = table["publication_id"].iloc[0]
    return table


def _people(count):
    """Common and rare names, in towns of all sizes."""

    def words(stock, skew):
        syllables = np.add.outer(
            np.array(list("bcdfghjklmnprstvwz"), object),
            np.array(["a", "e", "i", "o", "u", "ar", "en", "il", "on"], object),
        ).ravel()
        stems = syllables[random.integers(len(syllables), size=(stock, 3))].sum(1)
        return pd.Series(stems[(stock * random.random(count) ** skew).astype(int)]).str.title()

    def numbers(low, high):
        return pd.Series(random.integers(low, high, count)).astype(str)

    return pd.DataFrame(
        {
            "first_name": words(3000, 4),
            "surname": words(80_000, 4),
            "dob": (np.datetime64("1935-01-01") + random.integers(70 * 365, size=count)).astype(str),
            "address": numbers(1, 200) + " " + words(20_000, 2) + " Street",
            "city": words(1500, 4),
            "phone": "07" + numbers(10**8, 10**9),
            "person_id": np.arange(count),
        }
    )


def _retyped(table):
    """With slips in the names, and some who have moved or changed their telephone."""
    table, others = table.reset_index(drop=True), _people(len(table))
    for name in ("first_name", "surname", "address"):
        slipped = table[name][random.random(len(table)) < 0.1]
        table.loc[slipped.index, name] = slipped.str[:3] + slipped.str[4:]
    for names, share in ((["address", "city"], 0.2), (["phone"], 0.3), (["dob"], 0.02)):
        table.loc[random.random(len(table)) < share, names] = others[names]
    return table.assign(phone=table["phone"].mask(random.random(len(table)) < 0.1))


def _two_files(second_size):
    """A file of `size` people, and beside it a second of whom 60% are in the first."""
    everyone = _people(size + second_size * 2 // 5)
    second = _retyped(everyone.tail(second_size).sample(frac=1, random_state=seed))
    write_table(second.rename_axis("record_id").reset_index(), out.with_name(f"other-{out.name}"))
    return everyone.head(size).rename_axis("record_id").reset_index()


def people():
    return _two_files(size)


def registry():
    return _two_files(1000)


write_table(globals()[sys.argv[1]](), out)
