"""Our method: which mentions are one person, found without any truth."""

from typing import NamedTuple

import numpy as np

from grouplink.authors.blocks import make_blocks
from grouplink.authors.evidence import gather_evidence
from grouplink.authors.mentions import Mentions
from grouplink.authors.merge import merge_mentions
from grouplink.authors.prior import learn_priors
from grouplink.partitions import in_order_of, smallest_member

LARGEST_BLOCK = 50_000


class People(NamedTuple):
    """By mention."""

    labels: np.ndarray
    confidence: np.ndarray


def identify(mentions: Mentions) -> People:
    blocks = make_blocks(mentions)
    blocks.mentions.check_blocks(LARGEST_BLOCK, blocks.starts)
    evidence = gather_evidence(blocks.mentions, blocks.of_name, blocks.forms.of_name, blocks.share)
    priors = learn_priors(blocks, evidence)
    labels, confidence = merge_mentions(blocks.starts, blocks.mentions.name.codes, priors, evidence)
    place = in_order_of(blocks.source)
    labels, confidence = smallest_member(labels[place]), confidence[place]
    # Nothing shows which of two namesakes on one publication is which, unless their details differ.
    twin = mentions.namesakes
    for column in mentions.details.values():
        twin &= np.diff(column.codes, prepend=-1) == 0
    twin[:-1] |= twin[1:].copy()
    return People(labels, np.where(twin & (np.bincount(labels)[labels] > 1), confidence / 2, confidence))
