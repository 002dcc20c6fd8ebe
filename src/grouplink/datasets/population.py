"""Generated registers of births, marriages and deaths, with the true person behind every name."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grouplink.datasets.births_families import WORDS
from grouplink.datasets.population_books import Clerk, Curate, Registrar
from grouplink.datasets.population_lives import NOBODY, Parish
from grouplink.datasets.sampling import chance, check_request, numbered
from grouplink.errors import unknown_name

Style = Literal["civil", "church"]
_CLERKS: dict[str, type[Clerk]] = {"civil": Registrar, "church": Curate}
_PARISH_ROWS = 20_000
_ROWS_A_HEAD = 6  # so that the books run for about a century
_PEOPLE_A_PARISH = 10**5  # more than any has, which keeps their ids apart


def generate_population(
    rows: int = _PARISH_ROWS, seed: int = 0, style: Style = "civil"
) -> dict[str, pd.DataFrame]:
    """Made-up `births`, `marriages` and `deaths` with `rows` entries in all. Each `<role>_id` is the truth.

    "civil" certificates give ages and everyone's parents; "church" books give little but names and dates.
    More than 20,000 rows are shared equally among parishes, named in a `parish` column.

    >>> sum(map(len, generate_population(300, style="church").values()))
    300
    """
    check_request(rows, seed)
    if style not in _CLERKS:
        raise unknown_name("style", style, _CLERKS)
    count = -(-rows // _PARISH_ROWS)
    parishes = [_books((rows + k) // count, seed, k, _CLERKS[style]) for k in range(count)]
    registers = {}
    for register in parishes[0]:
        tables = [parish[register] for parish in parishes]
        frame = pa.concat_tables(tables).to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow"))
        if len(frame) and count > 1:
            frame.insert(0, "parish", numbered("P", np.repeat(np.arange(count), list(map(len, tables)))))
        frame.insert(0, "record_id", numbered(register[0].upper(), np.arange(len(frame) or 1))[: len(frame)])
        registers[register] = frame
    return registers


def _books(rows: int, seed: int, number: int, style: type[Clerk]) -> dict[str, pa.Table]:
    rng = np.random.default_rng([seed, number])
    size = max(rows // _ROWS_A_HEAD, 100)
    names = np.add.outer(WORDS["place_starts"].usual, WORDS["place_ends"].usual).ravel()
    places = rng.choice(names, 5 + size // 50, replace=False)
    # Surnames are less concentrated than on Skye, and each parish has its own leading ones.
    surnames = WORDS["surnames"].weights ** 0.7 * rng.lognormal(0, 0.7, len(WORDS["surnames"].weights))
    parish = Parish(rng, size, (np.arange(len(places)) + 4.0) ** -0.8, surnames)
    parish.live_until(int(1.1 * rows) + 50)

    events = {register: np.concatenate(years) for register, years in parish.events.items()}
    days = np.concatenate([table[:, 0] for table in events.values()])
    entered = np.flatnonzero(~chance(rng, style.omitted, len(days)))
    entered = entered[np.argsort(days[entered], kind="stable")[:rows]]
    clerk, books = style(rng, parish.people, places), {}
    for register, table in events.items():
        own, entered = entered[(entered >= 0) & (entered < len(table))], entered - len(table)
        entries = getattr(clerk, register)(*table[own].T)
        headers = sorted(entries, key=lambda header: header.endswith("_id"))
        books[register] = pa.table({header: _text(header, entries[header], number) for header in headers})
    return books


def _text(header: str, values: np.ndarray, parish: int) -> pa.Array:
    if header.endswith("_id"):
        numbers = pa.array(values + parish * _PEOPLE_A_PARISH, mask=values == NOBODY)
        return pc.binary_join_element_wise("I", numbers.cast(pa.string()), "")
    return pa.array(values, from_pandas=True).cast(pa.string())
