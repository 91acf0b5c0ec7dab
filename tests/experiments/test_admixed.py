import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ancestra.association.methods import Windowed
from ancestra.book.peers.cohort import COVARIATES, FROZEN, frozen_genotypes, frozen_model
from ancestra.experiments.admixed import bench, power
from ancestra.experiments.admixed.bench import GENOME_WIDE, GMMAT, MAJOR, MINOR, Bench
from ancestra.experiments.admixed.cohort import CohortDesign, TwoWay, accuracy
from ancestra.experiments.admixed.hits import hit_table
from ancestra.experiments.admixed.null import inflation, scan_null_traits
from ancestra.experiments.admixed.power_tables import TRACTOR, PowerTables, found
from ancestra.experiments.admixed.small import SmallStudy
from ancestra.experiments.admixed.unguarded import unguarded_log10_p
from ancestra.experiments.runner import Runner
from ancestra.formats.local_ancestry import LocalAncestryFile

DESIGN = CohortDesign(1200, 500, 2000, 5, 8, {"NAA": 0.7, "EUR": 0.3}, 10, 0.2, True, 3)


@pytest.fixture(scope="module")
def synthetic():
    return DESIGN.simulate(1)


@pytest.fixture(scope="module")
def setup(synthetic):
    own = Bench(synthetic.cohort, 1)
    return own, own.traits(4, np.random.default_rng(0)), bench.prepared_blocks(own.cohort.blocks())


def test_the_cohort_follows_its_design(synthetic):
    cohort, truth, inferred, _ = synthetic
    assert cohort.ancestries[cohort.minor] == "EUR"
    assert cohort.tested.tracts == [inferred]
    assert 0.85 < accuracy(inferred, truth.tracts[0], truth.variants).right.mean() < 1
    assert accuracy(truth.tracts[0], truth.tracts[0], truth.variants).right.min() == 1


def test_a_stored_cohort_and_its_kinship_are_not_made_again(
    synthetic, setup, tmp_path, monkeypatch
):
    Bench(DESIGN.simulate(1, tmp_path).cohort, 1, tmp_path)
    monkeypatch.delattr("ancestra.experiments.admixed.cohort.coalescent_founders")
    monkeypatch.delattr("ancestra.experiments.admixed.relatedness.relationship_matrix")
    again = DESIGN.simulate(1, tmp_path)
    for ours, theirs in (again.cohort, synthetic.cohort), (again.literal, synthetic.literal):
        assert ours.ancestries == theirs.ancestries
        for a, b in zip(ours.blocks(), theirs.blocks(), strict=True):
            assert_array_equal(a.genotypes.alleles, b.genotypes.alleles)
            assert_array_equal(a.codes[a.window], b.codes[b.window])
    own = Bench(again.cohort, 1, tmp_path)
    assert_array_equal(own.matrix, setup[0].matrix)
    assert_array_equal(own.adjusted.toarray(), setup[0].adjusted.toarray())


def test_lambda_is_the_median_chi_square_over_its_expectation():
    assert_allclose(
        inflation(np.log10([[0.9, 0.5, 0.1, np.nan], [0.3173105] * 4])), [1, 2.1981], 1e-4
    )


def test_hits_are_counted_with_their_median_frequency():
    hits = np.array([[[1, 1, 0]], [[0, 1, 0]]], bool)
    row = hit_table(hits, np.array([[0.1, 0.2, 0.3]]), ["A"]).iloc[0]
    assert (row.total, row.hits, row.median_maf) == (3, 1.5, 0.2)


@pytest.mark.parametrize("fraction", [0.5, 0.03])
def test_batched_dense_fits_match_exact_ones(setup, fraction):
    own, traits, (block,) = setup
    designs = [traits.design(i, fraction) for i in range(4)]
    for design, fit in zip(designs, own.dense_fits(designs), strict=True):
        exact = own.exact_fit(design)
        assert fit.model.tau == pytest.approx(exact.tau, abs=0.02)
        ours, theirs = (
            bench.overall(own.prepared("gmmat", m), block.whole) for m in (fit.model, exact)
        )
        assert_allclose(ours, theirs, rtol=0.03, atol=0.01)


def test_a_variant_of_the_kinship_gets_its_smaller_variance(setup, synthetic):
    own, traits, _ = setup
    (fit,), block = (
        own.dense_fits([traits.design(0, 0.5)]),
        bench.Block.of(next(synthetic.literal.blocks())),
    )
    exact, inside, outside = (
        own.prepared("gmmat", model)(block.whole, block.whole.minor_count > 0).columns[
            "score_variance"
        ]
        for model in (own.exact_fit(fit.model.design), fit.own, fit.model)
    )
    assert abs(np.log(inside / exact).mean()) < 0.4 * np.log(outside / exact).mean()


@pytest.mark.parametrize("fraction", [0.5, 0.03])
def test_screened_tractor_keeps_small_p_values_and_lambda(setup, fraction):
    own, traits, blocks = setup
    design = traits.design(
        1, fraction, 2.0 * blocks[0].whole.carriers.dense(np.array([7]), 1200, float)[0]
    )
    screened, exact = (own.tractor(design, blocks, flag) for flag in (True, False))
    assert_array_equal(np.isnan(screened), np.isnan(exact))
    assert_allclose(screened[exact < -3], exact[exact < -3])
    assert_allclose(inflation(screened), inflation(exact), atol=0.04)


def test_null_scans_do_not_depend_on_threads():
    design = CohortDesign(300, 200, 1000, 5, 4, {"AFR": 0.8, "EUR": 0.2}, 10, 0, False, 1)
    one, two = (scan_null_traits(design, ["1:1", "1:4"], 3, 1, Runner(n)) for n in (1, 2))
    assert_allclose(one.log10_p, two.log10_p, rtol=1e-5)
    assert one.inflations().groupby("test").inflation.mean()["SAIGE"] == pytest.approx(1, abs=0.4)


def test_screened_power_makes_the_same_decisions(monkeypatch, synthetic, setup):
    monkeypatch.setattr(CohortDesign, "simulate", lambda *_: synthetic)
    monkeypatch.setattr(power, "Bench", lambda *_: setup[0])
    design = power.PowerDesign(DESIGN, ["1:1"], [1e-4, 0.1], [0, 1.2, 4], 0.9, [-0.9, 0.9], 48, 99)
    results = PowerTables(design, Runner(1))
    assert (results.empty_classes, results.classes) == (
        ["under 0.01%"],
        ["0.01% to 10%", "over 10%"],
    )
    checks = results.screen_checks()
    assert checks.checked.tolist() == [48, 48]
    assert checks.wrong.sum() == 0 < checks.refits.min()
    assert not (results.grid[:, :, 0] <= GENOME_WIDE).any()
    assert found(results.grid[0, 1, 2], TRACTOR).mean() > 0.6
    assert np.nanmedian(results.grid[0, 1, 2, :, MINOR]) < np.nanmedian(
        results.grid[0, 1, 2, :, MAJOR]
    )
    opposite, equal = np.median(results.sweep[..., GMMAT], axis=1)
    assert equal < opposite - 4


def test_the_unguarded_fit_gives_the_false_positive_of_the_2022_script():
    """That script's output for the null variants v1410 and v1."""
    model, samples = frozen_model("y199")
    covariates = pd.read_table(FROZEN / "pheno.tsv.gz")[COVARIATES].to_numpy().T
    genotypes, results = frozen_genotypes(samples), {}
    for tracts in LocalAncestryFile(FROZEN / "cohort.msp.tsv.gz").chromosomes():
        own = genotypes[genotypes.variants.chromosome == tracts.chromosome]
        log10_p = unguarded_log10_p(Windowed.within(own, tracts), model.design.trait, covariates, 0)
        results |= dict(zip(own.variants.name, log10_p.T, strict=True))
    assert_allclose(10 ** results["v1"], [0.83179, 0.26326], rtol=1e-4)
    assert results["v1410"][1] == pytest.approx(-8.8039, abs=0.01)


def test_guards_change_only_the_fits_that_have_no_maximum(synthetic):
    people, whole = np.arange(1100, 1200), synthetic.cohort
    tested = type(whole.tested)(
        whole.tested.haplotypes.of_people(people),
        whole.tested.variants,
        [synthetic.inferred.of_people(people)],
    )
    scans = SmallStudy(TwoWay(tested, whole.background.of_people(people)), 0.25, 3, 2, 0).run(
        Runner(1)
    )
    guarded, unguarded = scans.fits
    assert_allclose(guarded[0], guarded[1], atol=1e-3)
    assert np.nanmin(guarded) > GENOME_WIDE
    sound = np.broadcast_to((guarded < 0).all(axis=2, keepdims=True), guarded.shape)
    assert sound.sum() > 200
    assert np.mean(np.abs(unguarded - guarded)[sound] < 1e-3) > 0.98
