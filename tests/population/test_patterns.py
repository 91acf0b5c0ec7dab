import numpy as np
import pytest
from numpy.testing import assert_allclose

from ancestra.core.genotypes import Calls
from ancestra.population import patterns


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 3e-4), (np.float64, 1e-12)])
@pytest.mark.parametrize("lowest", [0, -1])
@pytest.mark.parametrize(("n_variants", "n_people", "width"), [(1, 9, 1), (203, 1030, 70)])
def test_products_are_those_of_the_matrix(n_variants, n_people, width, lowest, dtype, tolerance):
    rng = np.random.default_rng(0)
    counts = rng.integers(lowest, 3, (n_variants + 2, n_people))
    levels, variants = rng.normal(size=(len(counts), 4)), slice(2, 1000)

    def code(block, rows):
        return np.take_along_axis(levels[rows], block, 1)

    def draw(*shape):
        return rng.normal(size=shape).astype(dtype)

    chunk, matrix = patterns.Patterns(Calls(counts), variants), code(counts[variants], variants)
    values = draw(n_people, width)
    assert_allclose(chunk.by_variant(code, values), matrix @ values, atol=tolerance)

    values, out = draw(n_variants, width), np.ones((n_people - 1, width), dtype)
    chunk.by_person(code, values, out)
    assert_allclose(out, 1 + (matrix.T @ values)[:-1], atol=tolerance)

    left, right, out = draw(n_variants, 3), draw(n_people, 3), np.ones_like(out)
    chunk.missing_by_person(left, right, values, out)
    matrix = (left.astype(float) @ right.T) * (counts[variants] < 0)
    assert_allclose(out, 1 + (matrix.T @ values)[:-1], atol=tolerance)
