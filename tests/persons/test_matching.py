from itertools import product

import numpy as np
import pytest

from grouplink.tasks.persons.matching import _chances


@pytest.mark.parametrize("seed", range(5))
def test_chances_are_those_of_counting_every_matching_where_the_links_form_no_ring(seed):
    rng = np.random.default_rng(seed)
    ends = np.array([(k, rng.choice(np.arange(1 - k % 2, k, 2))) for k in range(1, 9)])
    i, j = np.where(ends[:, :1] % 2, ends, ends[:, ::-1]).T.copy()
    odds = rng.lognormal(0, 2, len(i))
    matchings = [
        own
        for own in map(np.array, product([False, True], repeat=len(i)))
        if len({*i[own], *j[own]}) == 2 * own.sum()
    ]
    exact = np.average(matchings, axis=0, weights=[odds[own].prod() for own in matchings])
    assert _chances(i, j, odds, np.ones(len(i)), 9, True) == pytest.approx(exact, abs=1e-3)
