import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ancestra.core.errors import InputError
from ancestra.core.haplotypes import Haplotypes


@given(st.integers(1, 9), st.integers(1, 200), st.integers(0, 99))
def test_packing_and_selecting(n_people, n_variants, seed):
    rng = np.random.default_rng(seed)
    alleles = rng.integers(0, 2, (2 * n_people, n_variants))
    packed, columns = Haplotypes.pack(alleles), rng.integers(0, n_variants, 70)
    assert_array_equal(packed.alleles(), alleles)
    assert_array_equal(packed.at_variants(columns).alleles(), alleles[:, columns])
    run = slice(*sorted(columns[:2]))
    assert_array_equal(packed.at_variants(run).words, Haplotypes.pack(alleles[:, run]).words)
    assert_array_equal(packed.of_people([n_people - 1]).alleles(), alleles[-2:])


@pytest.mark.parametrize("alleles", [[[0, 1]], [[0], [2]], [[0], [np.nan]], [0, 1]])
def test_bad_alleles(alleles):
    with pytest.raises(InputError, match="two rows of 0s and 1s"):
        Haplotypes.pack(alleles)
