"""Blocks: the sets of names within which mentions are compared."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from grouplink.authors.mentions import Mentions
from grouplink.authors.namesakes import Chances, Forms, find_forms, name_chances
from grouplink.authors.spellings import INITIAL, Links, Spelling, link_spellings, parse
from grouplink.partitions import connected, in_order_of
from grouplink.records.types import MISSING, Column

# A slip or a part of a name that has more namesakes than this is likelier to be another person's name.
_MOST_NAMESAKES = 0.1
Arrays = TypeVar("Arrays", Links, Forms, Chances)


@dataclass(frozen=True)
class Blocks:
    """The mentions and their names in an order in which each block is a run."""

    mentions: Mentions
    source: np.ndarray  # where each mention stood before
    of_name: np.ndarray
    spellings: list[Spelling]
    links: Links
    harmless: tuple[np.ndarray, np.ndarray]  # pairs of names that are no link, but no conflict either
    forms: Forms
    chances: Chances

    @property
    def starts(self) -> np.ndarray:
        """Block k's mentions are `starts[k]:starts[k + 1]`."""
        return self.mentions.blocks[np.searchsorted(self.of_name, np.arange(self.of_name[-1] + 2))]

    @property
    def share(self) -> np.ndarray:
        """By name, the log of its expected share of all people."""
        return sum(self.chances) - np.log(len(self.spellings) + 100)


def make_blocks(mentions: Mentions) -> Blocks:
    spellings = [parse(name) for name in mentions.words]
    links = link_spellings(spellings)
    chances = name_chances(spellings, find_forms(links, mentions.sizes).fullest)
    plausible = (links.kind <= INITIAL) | (chances.namesakes(links.short, links.long) < _MOST_NAMESAKES)
    links = _take(links, plausible)
    bound = _sharing_an_orcid(mentions)
    block = connected(len(spellings), np.append(links.short, bound[0]), np.append(links.long, bound[1]))

    order = in_order_of(block)
    place = in_order_of(order)
    name = np.append(place, MISSING)[mentions.name.codes].astype(np.int32)
    source = in_order_of(name + 1)
    mentions = replace(
        mentions,
        of_row=in_order_of(source)[mentions.of_row],
        name=Column(name[source], [mentions.name.values[k] for k in order]),
        words=[mentions.words[k] for k in order],
        publication=mentions.publication[source],
        details={role: Column(cells.codes[source], cells.values) for role, cells in mentions.details.items()},
    )
    links = links._replace(short=place[links.short], long=place[links.long])
    return Blocks(
        mentions,
        source,
        pd.factorize(block[order])[0],
        [spellings[k] for k in order],
        links,
        _harmless(links, place[bound], len(spellings)),
        find_forms(links, mentions.sizes),
        _take(chances, order),
    )


def _take(arrays: Arrays, rows: np.ndarray) -> Arrays:
    return type(arrays)(*(array[rows] for array in arrays))


def _sharing_an_orcid(mentions: Mentions) -> np.ndarray:
    """The two rows of all such pairs of names."""
    orcid = mentions.details["orcid"].codes if "orcid" in mentions.details else MISSING
    held = pd.DataFrame({"orcid": orcid, "name": mentions.name.codes})
    held = held[(held != MISSING).all(axis="columns")].drop_duplicates()
    return held.merge(held, on="orcid").query("name_x < name_y")[["name_x", "name_y"]].to_numpy().T


def _harmless(links: Links, bound: np.ndarray, names: int) -> tuple[np.ndarray, np.ndarray]:
    """If Bill Dolan may be William Dolan, then W. Dolan is no reason to keep them apart."""
    from scipy.sparse import csr_array, eye_array

    def matrix(a: np.ndarray, b: np.ndarray) -> csr_array:
        return csr_array((np.ones(len(a)), (a, b)), (names, names))

    nested = matrix(links.short[links.nested], links.long[links.nested])
    linked = matrix(links.short, links.long)
    shorter, near = nested + eye_array(names), linked + linked.T + eye_array(names)
    unlike = matrix(links.short[links.kind > INITIAL], links.long[links.kind > INITIAL])
    # Likewise if an ORCID shows that U. Brandt became Ute Neu, then Ute Brandt is no conflict with her.
    renamed = matrix(*bound) - matrix(*bound).multiply(near)
    renamed.eliminate_zeros()
    return (shorter @ unlike @ shorter.T + near @ renamed @ near).nonzero()
