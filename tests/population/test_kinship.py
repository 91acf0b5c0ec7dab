from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ancestra.core import arrays
from ancestra.core.genotypes import Calls
from ancestra.formats.genotypes import open_genotypes
from ancestra.population import components, kinship, patterns
from ancestra.simulation import Admixture, background_founders
from tests.helpers import FIXTURES
from tests.reference import population as slow

PEER = FIXTURES / "structure"


def king_matrix(calls):
    return kinship.square(kinship.king_strips(calls), calls.n_people)


def test_worked_king_case():
    # The two differ by 1 and by 2, and have 2 and 3 heterozygous calls: 1/2 - 5/8.
    calls = Calls(np.array([[1, 1], [1, 1], [0, 1], [0, 2]]))
    assert_allclose(king_matrix(calls), [[0.5, -0.125], [-0.125, 0.5]])


@given(st.integers(8, 80), st.sampled_from([0, 0.1]), st.integers(0, 99))
def test_against_pairs_taken_one_at_a_time(n_people, missing, seed):
    rng = np.random.default_rng(seed)
    counts = np.where(rng.random((60, n_people)) < missing, -1, rng.integers(0, 3, (60, n_people)))
    counts[:, 0] = 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kinship, "MOST_STRIP_ROWS", 64)
        assert_allclose(
            kinship.relationship_matrix(Calls(counts)), slow.relationship(counts), atol=1e-12
        )
        assert_allclose(king_matrix(Calls(counts)), slow.king(counts), atol=1e-6)


def test_king_across_words_tiles_strips_and_threads():
    counts = np.random.default_rng(0).integers(-1, 3, (150, 300))
    expected = slow.king(counts)
    assert_allclose(king_matrix(Calls(counts)), expected, atol=1e-6)
    for threads in (1, 2):
        pairs = kinship.king_pairs(Calls(counts), 0.0884, threads=threads)
        assert np.array_equal(pairs[:2], np.nonzero(np.tril(expected >= 0.0884, -1)))


def test_against_plink():
    calls = Calls(
        (chunk.counts() for chunk in open_genotypes(PEER / "cohort.bed").chunks()), min_maf=0.01
    )
    relationship, king = (
        np.array((PEER / f"plink.{x}").read_text().split(), float) for x in ("rel", "king")
    )
    assert_allclose(
        kinship.relationship_matrix(calls)[np.tril_indices(70)], relationship, rtol=5e-6
    )
    assert_allclose(king_matrix(calls)[np.tril_indices(70, -1)], king, rtol=5e-6, atol=1e-7)
    ours, theirs = (
        components.principal_components(calls, 3),
        np.loadtxt(PEER / "plink.eigenvec", usecols=(2, 3, 4)),
    )
    assert_allclose(ours.values, np.loadtxt(PEER / "plink.eigenval"), rtol=5e-6)
    assert_allclose(ours.vectors * np.sign((ours.vectors * theirs).sum(axis=0)), theirs, rtol=5e-6)


@pytest.fixture(scope="module")
def admixed(founders):
    """Calls, and each person's family, in a cohort whose ancestry varies widely."""
    rng, model = (
        np.random.default_rng(1),
        Admixture({"AFR": 0.15, "EUR": 0.6, "NAA": 0.25}, concentration=1.5, sibling_share=0.3),
    )
    families = model.families(900, rng)
    cohort = model.simulate(background_founders(founders, 20, 300, rng), families, rng)
    counts = cohort.haplotypes.genotypes().T.astype(np.int8)
    return Calls(
        np.where(rng.random(counts.shape) < 0.05, -1, counts), min_maf=0.01
    ), families.family


def test_adjusted_kinship_finds_the_siblings_where_a_plain_cutoff_finds_ancestry(admixed):
    calls, family = admixed
    siblings = {(b, a) for a, b in combinations(range(900), 2) if family[a] == family[b]}
    axes = components.principal_components(calls).ancestry_axes
    pairs = kinship.adjusted_kinship(calls, axes)
    found = set(zip(pairs.first, pairs.second, strict=True))
    assert axes.shape[1] == 2
    assert siblings <= found
    assert len(found) <= len(siblings) + 3
    assert np.median(pairs.value) == pytest.approx(0.5, abs=0.02)
    assert (np.tril(kinship.relationship_matrix(calls), -1) > 0.125).sum() > 10 * len(siblings)
    assert siblings <= set(zip(*kinship.king_pairs(calls)[:2], strict=True))


def test_the_routes_for_large_cohorts_agree_with_the_exact_ones(admixed, monkeypatch):
    calls = admixed[0]
    matrix, exact = kinship.relationship_matrix(calls), components.principal_components(calls, 2)
    for module in (arrays, components):
        monkeypatch.setattr(module, "DOUBLE_PRECISION_PEOPLE", 0)
    assert_allclose(kinship.relationship_matrix(calls), matrix, atol=1e-5)
    assert (components.principal_components(calls, 2).vectors * exact.vectors).sum(
        axis=0
    ).min() > 0.999


@pytest.mark.parametrize("missing", [0, 0.1])
def test_adjusted_kinship_across_chunks_and_strips(missing, monkeypatch):
    monkeypatch.setattr(patterns, "CHUNK", 150)
    rng = np.random.default_rng(0)
    axes = rng.uniform(0.1, 0.9, (300, 2))
    counts = rng.binomial(2, rng.dirichlet([1, 1], 400) @ axes.T)
    counts[:200, 1::2] = counts[:200, ::2]
    counts[rng.random(counts.shape) < missing] = -1
    pairs, expected = kinship.adjusted_kinship(Calls(counts), axes), slow.adjusted(counts, axes)
    assert len(pairs.value) >= 150
    assert np.array_equal(pairs[:2], np.nonzero(np.tril(expected >= pairs.cutoff, -1)))
    assert_allclose(pairs.value, expected[pairs[:2]], atol=1e-6)
    assert_allclose(
        kinship.relationship_matrix(Calls(counts)), slow.relationship(counts), atol=1e-12
    )


def test_threads_change_nothing(admixed, monkeypatch):
    monkeypatch.setattr(components, "DOUBLE_PRECISION_PEOPLE", 0)

    def results(threads):
        found = components.principal_components(admixed[0], threads=threads)
        pairs = kinship.adjusted_kinship(admixed[0], found.ancestry_axes, threads=threads)
        return *found, *pairs, kinship.relationship_matrix(admixed[0], threads=threads)

    assert all(map(np.array_equal, results(1), results(2)))
