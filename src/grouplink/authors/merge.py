"""Within each block, merge the likeliest two clusters while the odds favour one person."""

from typing import NamedTuple

import numpy as np

from grouplink.authors.evidence import Clues, Evidence
from grouplink.blocking.candidates import runs
from grouplink.compiled import bare_kernel, in_threads
from grouplink.partitions import in_order_of, starts_of


class Constants(NamedTuple):
    """The weights of the evidence that two clusters are one person. docs/authors.md explains each."""

    # A cluster's support is its size to this power, up to `ample`: or a giant would swallow the rest.
    support: float = 0.25
    ample: float = 10.0
    # By field. The last two overrule all else: one publication is two people, and one ORCID is one person.
    weight: tuple[float, ...] = (1.8, 1.5, 1.0, 3.8, -1e12, 1e6)
    scale: tuple[float, ...] = (200.0, 80.0, 40.0, 6.0, 1.0, 1.0)
    offset: tuple[float, ...] = (-0.9, -1.1, 0.0, -1.4, 0.0, -1e4)
    # The fields are taken as independent, which makes the odds too sure for a confidence.
    temper: float = 0.65


CONSTANTS = Constants()


class Priors(NamedTuple):
    """For each name, those that its bearer may also have, itself included, and the log odds of that."""

    starts: np.ndarray
    others: np.ndarray
    odds: np.ndarray
    doubt: np.ndarray  # by mention: the odds that it is misplaced because the file was misjudged


class _Clusters(NamedTuple):
    """By mention, or by the mention that names the cluster."""

    name: np.ndarray
    labels: np.ndarray
    following: np.ndarray  # a ring through the members
    sizes: np.ndarray
    given: np.ndarray  # by field: the members that have it
    share: np.ndarray  # by field: their support for each of them, or 0
    bulk: np.ndarray  # the log of the support
    partner: np.ndarray  # the likeliest cluster to merge with, when last looked for
    partner_size: np.ndarray
    odds: np.ndarray  # of that merge
    doubt: np.ndarray  # the odds that the mention is in the wrong cluster


class _Scratch(NamedTuple):
    """Blocks share no clue, name or mention, so threads can share these."""

    totals: np.ndarray  # by clue
    listed: np.ndarray
    overlap: np.ndarray  # by cluster and field
    scores: np.ndarray  # by cluster: its log odds with the one last scored
    earlier: np.ndarray  # the same for the smaller side of a merge
    held: np.ndarray  # by name: whether the cluster has it
    fits: np.ndarray  # by name: how many of the cluster's names it fits
    best: np.ndarray  # by name: its best prior with them


def merge_mentions(
    blocks: np.ndarray, name: np.ndarray, priors: Priors, evidence: Evidence, constants: Constants = CONSTANTS
) -> tuple[np.ndarray, np.ndarray]:
    """Each mention's label and confidence. Block k is `blocks[k]:blocks[k + 1]`, in order of `name`."""
    clues, (size, fields), names = evidence.clues, evidence.given.shape, len(priors.starts) - 1
    order = in_order_of(clues.holders)
    clue = np.repeat(np.arange(len(clues.field), dtype=np.int32), np.diff(clues.starts))
    held = starts_of(np.bincount(clues.holders, minlength=size)), clue[order], clues.weights[order]
    labels, following, partner = np.tile(np.arange(size), (3, 1))
    sizes, partner_size = np.ones((2, size), np.int64)
    given, share = np.tile(evidence.given.astype(np.float64), (2, 1, 1))
    bulk, odds, doubt, scores, earlier = np.zeros((5, size))
    clusters = _Clusters(
        name, labels, following, sizes, given, share, bulk, partner, partner_size, odds, doubt
    )
    scratch = _Scratch(
        np.zeros(len(clues.field)),
        np.empty(len(clues.holders), np.int64),
        np.zeros((size, fields)),
        scores,
        earlier,
        *np.zeros((3, names)),
    )

    def merge_run(run: tuple[int, int]) -> None:
        _merge_blocks(blocks[run[0] : run[1] + 1], (priors, clues, held, constants), clusters, scratch)

    in_threads(merge_run, runs(starts_of(np.diff(blocks) ** 2)))
    return labels, 1 / (1 + doubt + priors.doubt)


@bare_kernel
def _merge_blocks(blocks: np.ndarray, model: tuple, clusters: _Clusters, scratch: _Scratch) -> None:
    sizes, partner, odds = clusters.sizes, clusters.partner, clusters.odds
    for block in range(len(blocks) - 1):
        begin, end = blocks[block], blocks[block + 1]
        if end - begin == 1:
            continue
        for a in range(begin, end):
            _find_partner(a, a + 1, begin, end, model, clusters, scratch)
        while True:
            a = begin + np.argmax(odds[begin:end])
            if odds[a] <= 0:
                break
            # If the partner has changed since, look again. A new cluster looks at all, so none is missed.
            if sizes[partner[a]] == clusters.partner_size[a]:
                _merge(a, partner[a], odds[a], begin, end, model, clusters, scratch)
            else:
                _find_partner(a, begin, begin, end, model, clusters, scratch)
        # A cluster is in doubt if it nearly joined one that is no smaller.
        for a in range(begin, end):
            if sizes[a] and 2 * sizes[a] <= end - begin:
                _find_partner(a, begin, begin, end, model, clusters, scratch)
                against = 0.0
                for other in range(begin, end):
                    if sizes[other] >= sizes[a] and scratch.scores[other] > -np.inf:
                        against += np.exp(model[3].temper * scratch.scores[other])
                _add_doubt(a, sizes[a], against, clusters)


@bare_kernel
def _merge(
    a: int, b: int, odds: float, begin: int, end: int, model: tuple, clusters: _Clusters, scratch: _Scratch
) -> None:
    name, labels, following, sizes, given, share, bulk = clusters[:7]
    constants, scores, earlier = model[3], scratch.scores, scratch.earlier
    for side, other in ((a, b), (b, a)):
        if sizes[side] <= sizes[other]:
            _add_doubt(side, sizes[side], np.exp(-constants.temper * odds), clusters)
    # J. Smith, by joining John, gives up Jane. Note what the name that fits more others stands to lose.
    starts = model[0].starts
    fits_a, fits_b = starts[name[a] + 1] - starts[name[a]], starts[name[b] + 1] - starts[name[b]]
    vague = a if (fits_a, -sizes[a]) > (fits_b, -sizes[b]) else b
    members, has_choice, member = sizes[vague], False, a + b - vague
    for _ in range(sizes[member] * (max(fits_a, fits_b) > 2)):
        has_choice, member = has_choice or name[member] != name[vague], following[member]
    if has_choice:
        _find_partner(vague, begin, begin, end, model, clusters, scratch)
        for other in range(begin, end):
            earlier[other] = scores[other]
    first = following[vague]  # Its members stay in a row in the joined ring.

    a, b = min(a, b), max(a, b)
    for _ in range(sizes[b]):
        labels[b], b = a, following[b]
    following[a], following[b] = following[b], following[a]
    sizes[a], sizes[b], clusters.odds[b] = sizes[a] + sizes[b], 0, -np.inf
    bulk[a] = constants.support * np.log(min(sizes[a], constants.ample))
    for field in range(len(constants.weight)):
        given[a, field] += given[b, field]
        share[a, field] = min(given[a, field], constants.ample) ** constants.support / max(given[a, field], 1)
    _find_partner(a, begin, begin, end, model, clusters, scratch)

    if has_choice:
        lost = 0.0
        for other in range(begin, end):
            if sizes[other] and other != a and scores[other] == -np.inf < earlier[other]:
                lost += np.exp(constants.temper * min(earlier[other] - odds, 0))
        _add_doubt(first, members, lost, clusters)


@bare_kernel
def _add_doubt(member: int, count: int, odds: float, clusters: _Clusters) -> None:
    for _ in range(count):
        clusters.doubt[member] += odds
        member = clusters.following[member]


@bare_kernel
def _find_partner(
    own: int, first: int, begin: int, end: int, model: tuple, clusters: _Clusters, scratch: _Scratch
) -> None:
    """Score the clusters in `first:end` against `own`, and note the best."""
    priors, clues, held, constants = model
    sizes, share, bulk, odds = clusters.sizes, clusters.share, clusters.bulk, clusters.odds
    overlap, scores = scratch.overlap, scratch.scores
    _score_names(own, first, begin, end, priors, clusters, scratch)
    odds[own] = scores[own] = -np.inf
    _sum_overlaps(own, first, begin, clues, held, clusters, scratch)
    for other in range(first, end):
        if scores[other] == -np.inf:
            continue
        score = scores[other] + bulk[own] + bulk[other]
        for field in range(len(constants.weight)):
            factor, shared = share[own, field] * share[other, field], overlap[other, field]
            if factor:
                score += constants.offset[field]
            if shared:
                score += constants.weight[field] * np.log(1 + constants.scale[field] * factor * shared)
                overlap[other, field] = 0
        scores[other] = score
        if score > odds[own]:
            odds[own], clusters.partner[own], clusters.partner_size[own] = score, other, sizes[other]


@bare_kernel
def _score_names(
    own: int, first: int, begin: int, end: int, priors: Priors, clusters: _Clusters, scratch: _Scratch
) -> None:
    """The best prior of any two names of two clusters, or minus infinity if any two of them conflict."""
    name, labels = clusters.name, clusters.labels
    scores, held, fits, best = scratch.scores, scratch.held, scratch.fits, scratch.best
    for other in range(name[begin], name[end - 1] + 1):
        held[other], fits[other], best[other] = 0, 0, -np.inf
    names, member = 0, own
    for _ in range(clusters.sizes[own]):
        if not held[name[member]]:
            held[name[member]] = 1
            names += 1
            for k in range(priors.starts[name[member]], priors.starts[name[member] + 1]):
                fits[priors.others[k]] += 1
                best[priors.others[k]] = max(best[priors.others[k]], priors.odds[k])
        member = clusters.following[member]
    for other in range(first, end):  # A cluster's label is its first member.
        prior = best[name[other]] if fits[name[other]] == names else -np.inf
        scores[other], label = -np.inf, labels[other]
        if label == other or prior == -np.inf or -np.inf < scores[label] < prior:
            scores[label] = prior


@bare_kernel
def _sum_overlaps(
    own: int, first: int, begin: int, clues: Clues, held: tuple, clusters: _Clusters, scratch: _Scratch
) -> None:
    """What `own` shares, by field, with each cluster from `first` on that it could join."""
    starts, held_clues, held_weights = held
    totals, listed, overlap = scratch.totals, scratch.listed, scratch.overlap
    found, member = starts[begin], own
    for _ in range(clusters.sizes[own]):
        for k in range(starts[member], starts[member + 1]):
            clue = held_clues[k]
            if not totals[clue]:
                listed[found] = clue
                found += 1
            totals[clue] += held_weights[k]
        member = clusters.following[member]
    for clue in listed[starts[begin] : found]:
        total, field, totals[clue] = totals[clue], clues.field[clue], 0
        for k in range(clues.starts[clue + 1] - 1, clues.starts[clue] - 1, -1):
            if clues.holders[k] < first:
                break
            other = clusters.labels[clues.holders[k]]
            if scratch.scores[other] > -np.inf:
                overlap[other, field] += total * clues.weights[k]
