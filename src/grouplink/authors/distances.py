"""Hops between the mentions of each name, through publications and co-authors."""

import numpy as np

from grouplink.authors.mentions import Mentions
from grouplink.blocking.candidates import runs
from grouplink.compiled import bare_kernel, in_threads, kernel
from grouplink.graph.types import Graph
from grouplink.partitions import in_order_of, pack, starts_of
from grouplink.records.types import MISSING

LARGEST_BLOCK = 20_000
_TOO_FAR = 255


def hop_graph(
    mentions: Mentions, most: int, names: np.ndarray | None = None, people: np.ndarray | None = None
) -> Graph:
    """An edge for each two mentions of a name at `most` hops, with the hops in place of a similarity.

    Two mentions are 2 hops apart on one publication, and 4 through a co-author. No path uses their own name.
    `names` chooses the blocks to search. With `people`, by mention, co-authors of one name are told apart.
    """
    mentions.check_blocks(LARGEST_BLOCK)
    network, blocks = _network(mentions, people), mentions.blocks
    names = np.arange(len(blocks) - 1) if names is None else names
    names = names[mentions.sizes[names] > 1]
    sizes, counts = mentions.sizes[names], np.zeros(len(mentions), np.int64)

    def search(run: tuple[int, int]) -> np.ndarray:
        these = slice(*run)
        edges = np.empty((2, np.sum(sizes[these] * (sizes[these] - 1) // 2)), np.int32)
        seen = np.zeros(len(network[0]) * -(-sizes[these].max(initial=0) // 64), np.uint64)
        found = _search(network, names[these], blocks, mentions.publication, most - 2, seen, counts, edges)
        return edges[:, :found]

    partners, hops = np.concatenate(in_threads(search, runs(starts_of(sizes * (sizes + 100)))), axis=1)
    return Graph(starts_of(counts), partners, hops)


def _network(mentions: Mentions, people: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Publications and then authors as nodes with their neighbours, and where each name's nodes start."""
    name = mentions.name.codes
    keys = pack(name, 0 if people is None else people + 1)
    _, first, author, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    leads_on = (counts[author] > 1) & (name != MISSING)
    publications = mentions.publication.max() + 1
    ends = mentions.publication[leads_on], publications + author[leads_on]
    here, there = np.concatenate(ends), np.concatenate(ends[::-1])
    starts = starts_of(np.bincount(here, minlength=publications + len(first)))
    of_name = publications + np.searchsorted(name[first], np.arange(len(mentions.blocks)))
    return starts.astype(np.int32), there[in_order_of(here)].astype(np.int32), of_name


@kernel
def _search(
    network: tuple,
    names: np.ndarray,
    blocks: np.ndarray,
    publication: np.ndarray,
    reach: int,
    seen: np.ndarray,
    counts: np.ndarray,
    edges: np.ndarray,
) -> int:
    """Grow a ball around each mention's publication, until it has met all the others that it can.

    Two balls first touch when their radii add up to the distance, so neither need cover the whole network.
    Those grow first whose next layer costs least for each pair that it might settle.
    `seen` has a bit for each node and mention, and `queue` holds the balls' layers.
    """
    queue, found = np.empty(0, np.int32), 0
    for name in names:
        begin, size = blocks[name], blocks[name + 1] - blocks[name]
        words = (size + 63) // 64
        hops, touched = np.zeros((size, size), np.uint8), np.zeros(words, np.uint64)
        state = np.zeros((5, size), np.int64)
        radius, unsettled, layer_start, layer_end, cost = state[0], state[1], state[2], state[3], state[4]
        for a in range(size):
            radius[a], unsettled[a], hops[a, a] = -1, size - 1, _TOO_FAR
        used, budget, growing = 0, 0.0, True
        while growing:
            growing = False
            for a in range(size):
                # The first round gives each ball its centre, and no more.
                while radius[a] < 0 or cost[a] < budget * unsettled[a]:
                    if used + cost[a] >= len(queue):
                        queue = np.concatenate((queue, np.empty(used + cost[a] + 1, np.int32)))
                    layer = queue[layer_start[a] : layer_end[a]]
                    added, cost[a] = _grow(
                        network, name, a, publication[begin + a], layer, queue[used:], seen, touched
                    )
                    layer_start[a], layer_end[a], used = used, used + added, used + added
                    radius[a] = radius[a] + 1 if added else reach
                    _settle(a, radius, reach, touched, hops, unsettled)
                growing |= unsettled[a] > 0
            budget = 2 * budget + 4 / size

        if used > len(network[0]):
            seen[: len(network[0]) * words] = 0
        else:
            for node in queue[:used]:
                for word in range(words):
                    seen[node * words + word] = 0
        for a in range(size):
            for b in range(a + 1, size):
                if hops[a, b] != _TOO_FAR:
                    edges[0, found], edges[1, found] = begin + b, hops[a, b]
                    counts[begin + a] += 1
                    found += 1
    return found


@bare_kernel
def _grow(
    network: tuple,
    name: int,
    ball: int,
    centre: int,
    layer: np.ndarray,
    next_layer: np.ndarray,
    seen: np.ndarray,
    touched: np.ndarray,
) -> tuple[int, int]:
    """Add a layer to a ball and note the balls that it touches. Returns its size and its number of edges."""
    starts, neighbours, of_name = network
    own_first, own_end = of_name[name], of_name[name + 1]
    words, own_word, own_bit = len(touched), ball // 64, np.uint64(1) << np.uint64(ball % 64)
    added, cost = 0, 0
    if not len(layer):
        next_layer[0], added = centre, 1
        seen[centre * words + own_word] |= own_bit
    for node in layer:
        for k in range(starts[node], starts[node + 1]):
            other = np.int64(neighbours[k])
            if not seen[other * words + own_word] & own_bit and not own_first <= other < own_end:
                seen[other * words + own_word] |= own_bit
                next_layer[added] = other
                added += 1
    for node in next_layer[:added]:
        cost += starts[node + 1] - starts[node]
        for word in range(words):
            touched[word] |= seen[np.uint64(node * words + word)]
    return added, cost


@bare_kernel
def _settle(
    a: int, radius: np.ndarray, reach: int, touched: np.ndarray, hops: np.ndarray, unsettled: np.ndarray
) -> None:
    """Record the hops to the balls that a's has just touched, and give up those that are out of reach."""
    for b in range(len(radius)):
        if not hops[a, b] and radius[b] >= 0:
            met = touched[b // 64] >> np.uint64(b % 64) & np.uint64(1)
            if met or radius[a] + radius[b] >= reach:
                hops[a, b] = hops[b, a] = radius[a] + radius[b] + 2 if met else _TOO_FAR
                unsettled[a] -= 1
                unsettled[b] -= 1
    for word in range(len(touched)):
        touched[word] = 0
