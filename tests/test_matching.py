import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from grouplink import matching
from grouplink.evaluation.contingency import contingency
from grouplink.matching import auction_matching, heaviest_matching


@pytest.mark.parametrize("levels", [1, 3, 1000])
@pytest.mark.parametrize("solver", [heaviest_matching, auction_matching])
def test_the_total_equals_the_dense_solvers(solver, levels):
    random = np.random.default_rng(levels)
    for _ in range(150):
        shape = random.integers(1, 60, size=2)
        dense = (
            random.integers(1, levels + 1, shape)
            / levels
            * (random.random(shape) < random.uniform(0.01, 0.3))
        )
        rows, columns = dense.nonzero()
        cells = solver(rows, columns, dense[rows, columns])
        assert len(set(rows[cells])) == len(set(columns[cells])) == len(cells)
        best = dense[linear_sum_assignment(dense, maximize=True)].sum()
        assert dense[rows[cells], columns[cells]].sum() == pytest.approx(best)


def test_a_hard_case_goes_to_the_auction(monkeypatch):
    auctions = []
    monkeypatch.setattr(
        matching, "auction_matching", lambda *cells: auctions.append(1) or auction_matching(*cells)
    )
    table = contingency(*np.random.default_rng(0).integers(8000, size=(2, 80_000)))
    cells = table.true, table.predicted, 2 * table.shared / (table.true_size + table.predicted_size)
    exact, quick = (cells[2][heaviest_matching(*cells, exact)].sum() for exact in (True, False))
    assert auctions == [1]
    assert quick == pytest.approx(exact, abs=1e-5)
