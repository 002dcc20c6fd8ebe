"""A generated register of births like that of the Isle of Skye, whose certificates are not public."""

import numpy as np
import pandas as pd
import pyarrow as pa

from grouplink.datasets.births_certificates import SKYE_BIRTHS, certificates
from grouplink.datasets.births_families import WORDS, populate
from grouplink.datasets.sampling import check_request, numbered
from grouplink.errors import InputError

TOWNSHIPS = 320
MAX_NOISE = 10


def generate_births(rows: int = SKYE_BIRTHS, seed: int = 0, noise: float = 1) -> pd.DataFrame:
    """Made-up birth certificates as text, in random order, with the true `family_id`.

    More rows than Skye's 17,613 are shared equally among districts, named in a `district` column.
    `noise` multiplies the rates of the registrars' errors.

    >>> generate_births(100).shape
    (100, 11)
    """
    check_request(rows, seed)
    if not 0 <= noise <= MAX_NOISE:
        raise InputError(f"the noise must be from 0 to {MAX_NOISE}, not {noise}")
    count = -(-rows // SKYE_BIRTHS)
    sizes = (rows + np.arange(count)) // count
    table = pa.concat_tables(_district(size, seed, k, noise) for k, size in enumerate(sizes.tolist()))
    births = table.to_pandas(
        types_mapper=lambda kind: pd.StringDtype("pyarrow") if kind == pa.string() else None
    )
    district = np.repeat(np.arange(count), sizes)
    births.insert(0, "record_id", numbered("B", np.arange(rows)))
    if count > 1:
        births["district"] = numbered("D", district)
    births["family_id"] = numbered("F", pd.factorize(births.pop("family") + district * SKYE_BIRTHS)[0])
    return births


def _district(rows: int, seed: int, number: int, noise: float) -> pa.Table:
    rng = np.random.default_rng([seed, number])
    names = np.add.outer(WORDS["place_starts"].usual, WORDS["place_ends"].usual).ravel()
    places = rng.choice(names, 10 + TOWNSHIPS * rows // SKYE_BIRTHS, replace=False)
    townships = (np.arange(len(places)) + 4.0) ** -0.8
    surnames = WORDS["surnames"].weights
    if number:  # Other districts are as concentrated as Skye, but other clans lead them.
        surnames = surnames[np.argsort(np.argsort(-np.log(surnames) + rng.normal(size=len(surnames))))]
    families, births = populate(rng, rows, townships, surnames)
    columns = {"birth_date": births.day.astype("datetime64[D]")}
    columns |= certificates(rng, families, births, places, townships, noise)
    text = {name: pa.array(values, from_pandas=True).cast(pa.string()) for name, values in columns.items()}
    return pa.table(text | {"family": births.family}).take(rng.permutation(rows))
