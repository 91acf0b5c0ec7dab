"""Against slow references on generated cohorts, and the faults that the originals have."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import special, stats

from ancestra.association import METHODS, associate, fit_null_model, methods
from ancestra.association.variance_ratio import variance_ratios
from ancestra.core.errors import InputError
from tests.association.cohorts import generated
from tests.reference import association as slow

SEEDS, FEW = st.integers(0, 10**6), settings(max_examples=12)
ANCESTRY_AWARE = ["combined", "tractor", "tractor-mix"]


def residuals_and_p(cohort, model):
    covariance = np.diag(model.dispersion / model.weights) + model.tau * cohort.kinship.toarray()
    return (cohort.y - model.mean) / model.dispersion, slow.projection(cohort.design, covariance)


def split(cohort):
    pairs = zip(cohort.genotypes.alleles, cohort.codes, strict=True)
    return [slow.split_alleles(*pair, len(cohort.tracts.ancestries)) for pair in pairs]


def test_a_two_by_two_table_gives_its_odds_ratio_and_firths_correction():
    g, y = np.repeat([1, 1, 0, 0], [9, 3, 11, 27]), np.repeat([1, 0, 1, 0], [9, 3, 11, 27])
    model = fit_null_model(y)
    chi_square = stats.chi2_contingency([[9, 3], [11, 27]], correction=False)
    assert associate(model, [g], method="gmmat").p_value[0] == pytest.approx(chi_square.pvalue)
    assert associate(model, [g]).beta[0] == pytest.approx(np.log(9.5 * 27.5 / 3.5 / 11.5), 1e-4)


def test_one_carrier_who_is_a_case_gets_half_the_share_of_cases():
    model = fit_null_model(np.arange(200) < 10)
    assert associate(model, [np.arange(200) == 0]).p_value[0] == pytest.approx(0.025)


@FEW
@given(SEEDS, st.booleans())
def test_gmmat_with_dosages_and_missing_calls(seed, binary):
    cohort, rng = generated(seed, binary=binary, lowest=0.05), np.random.default_rng(seed)
    dosages = np.abs(cohort.genotypes.counts() - rng.integers(0, 16, (24, 160)) / 64)
    dosages[rng.random(dosages.shape) < 0.03] = np.nan
    model = cohort.model()
    result, (residual, p) = (
        associate(model, dosages, method="gmmat"),
        residuals_and_p(cohort, model),
    )
    filled = np.where(np.isnan(dosages), np.nanmean(dosages, axis=1, keepdims=True), dosages)
    assert_allclose(result.score, filled @ residual, atol=1e-5)
    assert_allclose(result.score_variance, np.diag(filled @ p @ filled.T), rtol=1e-6)
    assert_allclose(result.effect_allele_frequency, filled.mean(axis=1) / 2)
    assert result.n.tolist() == np.isfinite(dosages).sum(axis=1).tolist()


@FEW
@given(SEEDS)
def test_saiges_saddlepoint_and_firth_effect(seed):
    cohort = generated(seed, n=300)
    model, counts = cohort.model(), cohort.genotypes.counts()
    result, w = associate(model, counts), model.weights
    for g, row in zip(counts, result.itertuples(), strict=True):
        free = slow.residualised(g, cohort.design, w)
        if row.normal_p_value < 0.045 and 4 < g.sum() < 596:
            score = row.score * np.sqrt(free**2 @ w / row.score_variance)
            # SAIGE takes the people who do not carry the allele as normal.
            assert row.log10_p_value == pytest.approx(
                np.log10(slow.saddlepoint_p(free, model.mean, score)), rel=0.05
            )
        if row.p_value < 0.05:
            design = np.column_stack([np.ones(300), free])
            firth = slow.logistic(cohort.y, design, model.fixed, firth=True)[0][1]
            assert row.beta == pytest.approx(firth, rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_in_a_large_cohort_going_through_only_the_carriers_changes_no_effect(seed):
    rng, n = np.random.default_rng(seed), 6000
    x = rng.normal(size=(2, n))
    frequencies = np.geomspace(0.002, 0.4, 30)[:, None] * special.expit(x[0]) * 2
    counts = rng.binomial(2, frequencies)
    effects = 3 / np.sqrt(0.15 * counts.sum(axis=1)) * rng.choice([-0.5, 1], 30)
    y = 1.0 * (rng.random(n) < special.expit(effects @ counts + 0.5 * x[1] - 2))
    model = fit_null_model(y, {"a": x[0], "b": x[1]})
    design = np.column_stack([np.ones(n), *x])
    result = associate(model, counts).query("p_value < 0.05")
    assert len(result) > 8
    for g, beta in zip(counts[result.index], result.beta, strict=True):
        free = slow.residualised(g, design, model.weights)
        firth = slow.logistic(y, np.column_stack([np.ones(n), free]), model.fixed, firth=True)
        assert beta == pytest.approx(firth[0][1], rel=1e-3)


@pytest.mark.parametrize(("n_in_stratum", "n_carriers"), [(100, 20), (100, 8), (3000, 40)])
def test_nor_where_a_covariate_marks_the_few_among_whom_the_allele_is_found(
    n_in_stratum, n_carriers
):
    i = np.arange(20_000)
    site, g = 1.0 * (i < n_in_stratum), 1 * (i < n_carriers)
    y = 1.0 * np.where(g, i > 1, (i % 4 == 0) | (i % 2 == 0) & (site == 0))
    model, design = fit_null_model(y, {"site": site}), np.column_stack([1 + 0 * i, site])
    free = slow.residualised(g, design, model.weights)
    firth = slow.logistic(y, np.column_stack([1 + 0 * i, free]), model.fixed, firth=True)
    (row,) = associate(model, [g]).itertuples()
    assert row.p_value < 0.05
    assert row.beta == pytest.approx(firth[0][1], rel=1e-3)


def test_variance_ratios_are_means_within_each_class_of_allele_count():
    cohort = generated(2, n=400, m=99, binary=False)
    model, counts = cohort.model(), cohort.genotypes.counts()
    plain = slow.projection(cohort.design, model.dispersion * np.eye(400))
    ratios = np.diag(counts @ residuals_and_p(cohort, model)[1] @ counts.T) / np.diag(
        counts @ plain @ counts.T
    )
    minor = 400 - np.abs(counts.sum(axis=1) - 400)
    expected = ratios[(minor > 10) & (minor <= 20)].mean(), ratios[minor > 20][:40].mean()
    assert_allclose(variance_ratios(model, counts), expected)


@FEW
@given(SEEDS, st.integers(2, 4), st.booleans())
def test_tractor_is_the_ordinary_regression(seed, k, binary):
    cohort = generated(seed, n=400, m=6, k=k, binary=binary, base=0, lowest=0.15)
    result = cohort.test("tractor")
    for (held, copies), (_, row) in zip(split(cohort), result.iterrows(), strict=True):
        if isinstance(row.note, str):
            continue
        design = np.column_stack([cohort.design, held[:, :-1], copies])
        if binary:
            beta, covariance = slow.logistic(cohort.y, design)
        else:
            beta, squares, *_ = np.linalg.lstsq(design, cohort.y)
            covariance = np.linalg.inv(design.T @ design) * squares / (400 - len(beta))
        assert_allclose(row.filter(regex="^beta_").astype(float), beta[-k:], atol=1e-4)
        assert row.covariance_A_B == pytest.approx(covariance[-k, 1 - k], rel=5e-3, abs=1e-5)
        wald = beta[-k:] @ np.linalg.solve(covariance[-k:, -k:], beta[-k:])
        p = stats.chi2.sf(wald, k) if binary else stats.f.sf(wald / k, k, 400 - len(beta))
        assert row.log10_p_value == pytest.approx(np.log10(p), rel=5e-3, abs=1e-4)


@FEW
@given(SEEDS, st.integers(2, 4), st.booleans())
def test_tractor_mix_is_the_joint_score_test(seed, k, binary):
    cohort = generated(seed, k=k, binary=binary, lowest=0.15)
    result = cohort.test("tractor-mix", min_ancestry_count=1)
    residual, p = residuals_and_p(cohort, cohort.model())
    for (_, copies), (_, row) in zip(split(cohort), result.iterrows(), strict=True):
        beta = np.linalg.solve(copies.T @ p @ copies, copies.T @ residual)
        assert_allclose(row.filter(regex="^beta_").astype(float), beta, atol=1e-6)
        assert row.p_value == pytest.approx(stats.chi2.sf(residual @ copies @ beta, k), rel=1e-5)


@FEW
@given(SEEDS, st.integers(2, 3))
def test_combined_joins_calibrated_parts(seed, k):
    cohort = generated(seed, n=240, k=k)
    model, result = cohort.model(), cohort.test("combined")
    fit = cohort.y, model.mean, residuals_and_p(cohort, model)[1]
    for (held, copies), (_, row) in zip(split(cohort), result.iterrows(), strict=True):
        if isinstance(row.note, str):
            continue
        total, parts = copies.sum(axis=1), row.filter(regex="^(shared_p|p_value_)").astype(float)
        expected = [slow.calibrated_p(total, cohort.design, min(total, 2 - total, key=sum), *fit)]
        for a in range(k):
            others = np.column_stack([cohort.design, held[:, :-1], np.delete(copies, a, 1)])
            rarer = min(copies[:, a], held[:, a] - copies[:, a], key=sum)
            expected.append(slow.calibrated_p(copies[:, a], others, rarer, *fit))
        assert_allclose(np.log10(parts), np.log10(expected), rtol=0.01, atol=1e-6)
        cotangents = 1 / np.tan(np.pi * np.minimum([*parts, row.joint_p_value], 0.99))
        assert row.p_value == pytest.approx(stats.cauchy.sf(cotangents.mean()))
        cases = cohort.y == 1
        assert row.case_frequency_B == pytest.approx(copies[cases, 1].sum() / held[cases, 1].sum())
        assert row.control_ancestry_share_A == pytest.approx(held[~cases, 0].mean() / 2)


def test_combined_effects_are_near_those_of_the_full_firth_regression():
    cohort = generated(5, n=1500, m=12, lowest=0.05)
    result, n_checked = associate(cohort.model(related=False), cohort.genotypes, cohort.tracts), 0
    for (held, copies), (_, row) in zip(split(cohort), result.iterrows(), strict=True):
        if max(row.p_value_A, row.p_value_B) < 0.05:
            design = np.column_stack([cohort.design, held[:, 0], copies])
            beta = slow.logistic(cohort.y, design, firth=True)[0]
            assert_allclose([row.beta_A, row.beta_B], beta[-2:], rtol=0.03)
            n_checked += 1
    assert n_checked


@pytest.mark.parametrize("method", METHODS)
def test_each_effect_agrees_with_its_own_p_value(method):
    result = generated(7, n=500, m=90, base=-3).test(method, min_ancestry_count=1)
    pairs = {"": "shared_p_value", "_A": "p_value_A", "_B": "p_value_B"}
    for suffix, column in pairs.items() if method in ANCESTRY_AWARE else [("", "p_value")]:
        z = result[f"beta{suffix}"] / result[f"standard_error{suffix}"]
        assert (result[column] < 0.04).any()
        assert_allclose(2 * stats.norm.sf(z.abs()), result[column], rtol=1e-8)


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("method", METHODS)
def test_the_other_allele_as_alt_gives_the_mirror_image(method, binary):
    cohort = generated(11, n=301, m=60, k=3, binary=binary)
    alleles = cohort.genotypes.alleles.copy()
    missing = np.random.default_rng(0).random(alleles.shape[:2]) < 0.02
    unphased = (alleles.sum(axis=2) == 1) & (np.arange(301) % 3 == 0) & ~missing
    first, second = (
        cohort.with_alleles(np.where(missing[..., None], -1, x).astype(np.int8), unphased).test(
            method, conditional=True, min_ancestry_count=0
        )
        for x in (alleles, 1 - alleles)
    )
    assert_allclose(first.filter(regex="^beta"), -second.filter(regex="^beta"), atol=2e-3)
    assert_allclose(first.log10_p_value, second.log10_p_value, atol=1e-3)
    assert_allclose(first.filter(like="frequency"), 1 - second.filter(like="frequency"), atol=1e-6)


@pytest.mark.parametrize("method", ["combined", "tractor"])
@pytest.mark.parametrize(("allele", "note"), [(0, "absent:A"), (1, "fixed:A")])
def test_an_ancestry_without_variation_is_dropped_and_the_rest_tested(method, allele, note):
    cohort = generated(4, n=300, base=0, lowest=0.2)
    result = cohort.with_alleles(
        np.where(cohort.codes == 0, allele, cohort.genotypes.alleles)
    ).test(method)
    assert result.note.str.contains(note).all()
    assert result[["beta_A", "p_value_A", "covariance_A_B"]].isna().all(axis=None)
    assert result[["beta_B", "p_value"]].notna().mean().min() > 0.9


def test_separation_is_flagged_by_tractor_and_finite_in_combined():
    cohort = generated(4, n=300, base=0, lowest=0.2)
    only_controls = (cohort.codes == 0) & (cohort.y == 1)[:, None]
    cohort = cohort.with_alleles(np.where(only_controls, 0, cohort.genotypes.alleles))
    tractor, combined = cohort.test("tractor"), cohort.test("combined")
    assert tractor.note.str.contains("separated:A").all()
    assert tractor.beta_A.isna().all()
    assert tractor.beta_B.notna().mean() > 0.9
    assert combined.beta_A.between(-8, -1).all()


@pytest.mark.parametrize("method", ANCESTRY_AWARE)
def test_a_variant_outside_the_windows_gets_no_ancestry(method):
    cohort = generated(6, lowest=0.2)
    whole, tracts = cohort.test(method, min_ancestry_count=1), cohort.tracts
    end = np.append(tracts.end[:-1], 23_000)  # the last window ends on a variant
    start = np.append(1001, tracts.start[1:])
    part = replace(cohort, tracts=replace(tracts, start=start, end=end)).test(
        method, min_ancestry_count=1
    )
    assert part.note[[0, 23]].eq("no_local_ancestry").all()
    assert part.filter(regex="_[AB]$").loc[[0, 23]].isna().all(axis=None)
    assert_frame_equal(part[1:23].drop(columns="note"), whole[1:23].drop(columns="note"))
    elsewhere = replace(cohort, tracts=replace(tracts, chromosome="2")).test(method)
    assert elsewhere.note.eq("no_local_ancestry").all()
    assert elsewhere.p_value.notna().all() == (method == "combined")


@pytest.mark.parametrize("binary", [True, False])
def test_an_effect_of_local_ancestry_is_not_put_down_to_the_variants(binary):
    rng, cohort = np.random.default_rng(0), generated(8, n=3000, m=300, binary=binary)
    codes = np.broadcast_to(cohort.tracts.codes[0], cohort.tracts.codes.shape)
    liability = 0.5 * codes[0].sum(axis=1) + rng.logistic(size=3000)
    alleles = (rng.random((300, 3000, 2)) < np.where(codes[0], 0.7, 0.1)).astype(np.int8)
    y = liability > 2.5 if binary else liability
    cohort = replace(cohort, y=y, tracts=replace(cohort.tracts, codes=codes)).with_alleles(alleles)
    result = cohort.test("combined")
    assert result.local_ancestry_p_value.max() < 1e-6
    assert cohort.test("saige").p_value.median() < 1e-3
    for column in ("shared_p_value", "joint_p_value", "p_value_A", "heterogeneity_p_value"):
        assert stats.kstest(result[column], "uniform").pvalue > 0.001


def test_unphased_calls_recover_ancestry_specific_effects():
    rng, cohort = np.random.default_rng(1), generated(9, n=6000, m=3, binary=False, lowest=0.2)
    y = split(cohort)[1][1] @ [1, -0.5] + rng.normal(size=6000) / 2
    alleles = cohort.genotypes.alleles
    unphased = replace(cohort, y=y).with_alleles(np.sort(alleles), alleles.sum(axis=2) == 1)
    assert_allclose(
        unphased.test("combined").loc[1, ["beta_A", "beta_B"]].astype(float), [1, -0.5], atol=0.06
    )


@pytest.mark.parametrize("method", ["saige", "combined"])
def test_six_carriers_among_relatives_cannot_be_very_significant(method):
    cohort = generated(3, n=3000, m=120, base=0)
    alleles = cohort.genotypes.alleles.copy()
    alleles[-3:] = 0
    for row, cases in enumerate(np.flatnonzero(cohort.y)[::40][:18].reshape(3, 6), -3):
        alleles[row, cases, 0] = 1
    assert cohort.model().tau > 0.5
    assert cohort.with_alleles(alleles).test(method).p_value[-3:].between(5e-4, 0.2).all()


def test_calls_that_are_missing_in_cases_make_no_false_positives():
    rng = np.random.default_rng(0)
    y, counts = rng.random(2000) < 0.5, rng.binomial(2, 0.24, (200, 2000))
    counts[(rng.random(counts.shape) < 0.2) & y] = -1
    model = fit_null_model(y)
    assert stats.kstest(associate(model, counts).p_value, "uniform").pvalue > 0.001
    assert associate(model, counts, round_missing=True).p_value.median() < 0.01


def test_shares_of_an_allele_that_nobody_certainly_carries_are_not_tested():
    cohort = generated(4, n=300, lowest=0.1)
    assert associate(cohort.model(), np.full((1, 300), 0.01) * cohort.y).note[0] == "monomorphic"
    alleles = np.where(cohort.codes == 0, 0, cohort.genotypes.alleles)
    result = cohort.with_alleles(np.sort(alleles), alleles.sum(axis=2) == 1).test("combined")
    assert result.note.str.contains("unphased;absent:A").all()
    assert result.beta_B.abs().max() < 4


def test_a_few_carriers_cannot_make_the_joint_test_significant():
    """Each ancestry's allele is common, but their difference rests on one case."""
    cohort = generated(2, n=2000, m=3, base=-5)
    cohort.tracts.codes[:] = [0, 1]
    alleles = np.repeat(np.random.default_rng(0).random((3, 2000, 1)) < 0.3, 2, axis=2).astype(
        np.int8
    )
    alleles[:, cohort.y.argmax()] = [1, 0]
    assert cohort.with_alleles(alleles).test("combined").p_value.min() > 1e-3


@pytest.mark.parametrize("method", METHODS)
def test_chunks_and_threads_change_nothing(method, monkeypatch):
    cohort = generated(12, m=90, k=3)
    whole = cohort.test(method, threads=1)
    monkeypatch.setattr(methods, "CHUNK_CALLS", 1000)
    assert_frame_equal(cohort.test(method, threads=2), whole, rtol=1e-10)


def test_filters_and_a_covariate_that_is_the_variant_leave_a_noted_row():
    y, g = np.arange(40) % 3 == 0, np.arange(40) % 2
    counts = [0 * g, np.where(np.arange(40) < 7, -1, g), np.arange(40) == 0, g, -1 + 0 * g]
    result = associate(fit_null_model(y, {"lead": g}), counts, min_mac=2)
    notes = ["monomorphic", "too_many_missing", "below_min_mac", "collinear", "too_many_missing"]
    assert result.note.tolist() == notes
    assert result.p_value.isna().all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"genotypes": np.zeros((2, 5))}, r"shape \(n_variants, 160\)"),
        ({"genotypes": np.full((2, 160), 3)}, "from 0 to 2"),
        ({"tracts": replace(generated(0, k=3).tracts, ancestries=("A", "B"))}, "one of 0 to 1"),
        ({"method": "combined"}, "needs local ancestry"),
        ({"method": "plink"}, "unknown method 'plink'"),
        ({"tracts": generated(0).tracts, "method": "tractor"}, "takes no kinship"),
    ],
)
def test_bad_arguments(arguments, message):
    cohort = generated(0)
    with pytest.raises(InputError, match=message):
        associate(cohort.model(), **{"genotypes": cohort.genotypes} | arguments)
