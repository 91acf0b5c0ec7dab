import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

from ancestra.book.peers import metasoft
from ancestra.book.peers.metasoft import metasoft_run
from ancestra.meta import Effects, re2
from ancestra.meta.null_tables import tabulated_log10_p
from tests.helpers import one_variant
from tests.reference import meta as slow


def test_worked_case():
    # Equal SEs: Q = 18 and k = 2, so the heterogeneity part is Q - k - k ln(Q/k).
    result = re2(Effects([0.4, -0.2], [0.1, 0.1]))
    assert_allclose(result.mean_statistic, 2)
    assert_allclose(result.heterogeneity_statistic, 16 - 2 * np.log(9))
    assert_allclose(result.tau_squared, 0.08, rtol=1e-4)


@given(one_variant(max_studies=30))
def test_against_a_dense_search(variant):
    assert_allclose(re2(Effects(*variant)).statistic, slow.re2_statistic(*variant), 1e-9, 1e-6)


@pytest.mark.parametrize("name", ["crude", "twostage", "edge"])
def test_finds_the_global_maximum_that_metasoft_can_miss(name):
    effects, peer = metasoft_run(name)
    ours, known = re2(effects).heterogeneity_statistic, peer.STAT2_GLOBAL.notna()
    assert_allclose(ours[known], peer.STAT2_GLOBAL[known], rtol=1e-9, atol=1e-6)
    assert (ours >= peer.STAT2_RE2 * (1 - 1e-5) - 1e-8).all()


def equal_se_tail(k, statistic):
    def part(q):
        return q - k - k * np.log(q / k)

    end = optimize.brentq(lambda q: part(q) - statistic, k, 1e5)
    middle, _ = integrate.quad(
        lambda q: stats.chi2.pdf(q, k - 1) * stats.chi2.sf(statistic - part(q), 1), k, end, epsabs=0
    )
    return (
        stats.chi2.cdf(k, k - 1) * stats.chi2.sf(statistic, 1) + middle + stats.chi2.sf(end, k - 1)
    )


@pytest.mark.parametrize("k", [2, 3, 9, 10, 43, 100, 1000])
def test_p_with_equal_standard_errors_is_the_exact_integral(k):
    statistic = np.array([0.02, 2, 10, 30, 100, 700])
    effects = Effects(np.zeros((6, k)), np.ones((6, k)))
    expected = [equal_se_tail(k, value) for value in statistic]
    assert_allclose(10 ** tabulated_log10_p("re2", effects, statistic), expected, rtol=0.01)


@pytest.mark.parametrize("name", ["crude", "twostage"])
def test_p_is_metasofts_under_its_assumption_of_equal_standard_errors(name):
    # METASOFT's table is simulated and ends at 33, so its own error grows with the statistic.
    for limit, tolerance in [(25, 0.012), (33, 0.15)]:
        assert_allclose(*metasoft.re2_p_value(name, limit)[:2], rtol=tolerance)


def test_no_study_gives_nan():
    assert np.isnan(re2(Effects([np.nan, np.nan], [0.1, 0.1]))).all()


def test_one_study_gets_its_own_test():
    result = re2(Effects([0.3, np.nan], [0.1, 0.1]))
    assert_allclose([result.statistic, 10**result.log10_p], [[9], [stats.chi2.sf(9, 1)]])
