import numpy as np
import pytest
from numpy.testing import assert_allclose

from ancestra.association.carriers import Carriers, Table


@pytest.mark.parametrize("n_people", [5, 8191, 8192, 8193, 20_000])
def test_sums_over_carriers_are_a_product_of_matrices(n_people):
    rng = np.random.default_rng(n_people)
    counts = rng.binomial(2, [[0], [1e-4], [0.01], [0.5], [1]], (5, n_people)).astype(np.int8)
    counts[1, -1] = 1
    rows = rng.normal(size=(11, n_people))
    expected = [counts @ rows.T, counts**2 @ rows.T]
    assert_allclose(Carriers.of_rows(counts).times(Table(rows)), expected, atol=1e-9)
