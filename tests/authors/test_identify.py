from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
import pytest

from grouplink import generate_authors, identify_authors, read_table
from grouplink.authors.blocks import make_blocks
from grouplink.authors.evidence import gather_evidence
from grouplink.authors.identify import identify
from grouplink.authors.mentions import read_mentions
from grouplink.authors.merge import CONSTANTS, merge_mentions
from grouplink.authors.prior import learn_priors
from grouplink.evaluation.authors import f1_by_name
from grouplink.evaluation.measures import score
from grouplink.files.text import as_text


def plain_merge(starts, name, priors, evidence):
    clues, model = evidence.clues, CONSTANTS
    overlap = np.zeros((len(model.weight), len(name), len(name)))
    for field, start, end in zip(clues.field, clues.starts, clues.starts[1:], strict=False):
        holders, weights = clues.holders[start:end], clues.weights[start:end]
        overlap[field][np.ix_(holders, holders)] += np.outer(weights, weights)
    here = np.repeat(np.arange(len(priors.starts) - 1), np.diff(priors.starts))
    prior = dict(zip(zip(here, priors.others, strict=True), priors.odds, strict=True))

    def support(a, b):
        return (min(a, model.ample) * min(b, model.ample)) ** model.support

    def odds(pair):
        a, b = pair
        names = [prior.get(names) for names in product(set(name[a]), set(name[b]))]
        if None in names:
            return -np.inf
        total = max(names) + np.log(support(len(a), len(b)))
        for k, (m, n) in enumerate(
            zip(evidence.given[a].sum(axis=0), evidence.given[b].sum(axis=0), strict=True)
        ):
            if m and n:
                mean = overlap[k][np.ix_(a, b)].sum() / (m * n)
                total += model.offset[k] + model.weight[k] * np.log1p(model.scale[k] * support(m, n) * mean)
        return total

    labels = np.arange(len(name))
    for begin, end in pairwise(starts):
        clusters = [[mention] for mention in range(begin, end)]
        while clusters[1:] and odds(best := max(combinations(clusters, 2), key=odds)) > 0:
            clusters.remove(best[1])
            best[0].extend(best[1])
            labels[best[0]] = best[0][0]
    return labels


def truth_of(authorships, mentions):
    truth = np.empty(len(mentions), np.int64)
    truth[mentions.of_row] = pd.factorize(authorships.person_id.replace("", None))[0]
    return truth


@pytest.mark.parametrize("seed", range(3))
def test_the_merges_are_the_greedy_ones(seed):
    authorships, publications = map(as_text, generate_authors(200, seed))
    person = authorships.person_id.str[1:].astype(int)
    given = np.array(["John", "Jane", "John A."])[person % 3]
    given = np.where(np.random.default_rng(seed).random(len(person)) < 0.3, "J.", given)
    authorships["name"] = given + (" Name" + (person % 14).astype(str))
    blocks = make_blocks(read_mentions(as_text(authorships), publications))
    evidence = gather_evidence(blocks.mentions, blocks.of_name, blocks.forms.of_name, blocks.share)
    name = blocks.mentions.name.codes
    model = blocks.starts, name, learn_priors(blocks, evidence), evidence
    labels, _ = merge_mentions(*model)
    assert (name != name[labels]).any()
    assert len(blocks.starts) < len(set(labels)) < len(labels)
    assert labels.tolist() == plain_merge(*model).tolist()


@pytest.mark.parametrize("rows", [300, 5000, 30_000])
def test_a_whole_bibliography_does_not_lose_to_one_person_per_name(rows):
    authorships, publications = map(as_text, generate_authors(rows, 3))
    mentions = read_mentions(authorships, publications)
    truth = truth_of(authorships, mentions)
    assert score(truth, identify(mentions).labels)["f1"] >= score(truth, mentions.naive())["f1"] > 0.9


def test_a_name_of_hundreds_of_people_does_not_snowball():
    authorships, publications = map(as_text, generate_authors(20_000, 3))
    bearers = authorships.person_id.isin(authorships.person_id.drop_duplicates().sample(300, random_state=0))
    mentions = read_mentions(
        authorships.assign(name=authorships.name.mask(bearers, "Wei Wang")), publications
    )
    assert np.bincount(identify(mentions).labels).max() < bearers.sum() / 5


@pytest.mark.parametrize(("fields", "least"), [(True, 0.85), (False, 0.69)])
def test_arnetminer(data, fields, least):
    authorships = read_table(data / "arnetminer" / "authorships.csv")
    publications = read_table(data / "arnetminer" / "publications.csv") if fields else None
    mentions = read_mentions(authorships if fields else authorships.drop(columns="affiliation"), publications)
    truth, name = truth_of(authorships, mentions), mentions.name.codes
    assert f1_by_name(truth, mentions.naive(), name).mean() == pytest.approx(0.503, abs=5e-4)
    assert f1_by_name(truth, identify(mentions).labels, name).mean() > least


def test_one_scientists_list_is_one_person(data):
    everyone = read_table(data / "acl" / "authorships.csv.gz")
    own = everyone.person_id == everyone.person_id[everyone.name == "Kathy McKeown"].iloc[0]
    result = identify_authors(everyone[everyone.publication_id.isin(everyone.publication_id[own])])
    assert result.name[own].nunique() > 2
    assert result.cluster_id[own].nunique() == 1
