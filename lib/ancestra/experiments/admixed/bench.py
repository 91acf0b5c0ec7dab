"""The five methods, set up as in the paper, on one cohort."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from ancestra.association import METHODS, NullModel, Options
from ancestra.association.carriers import Alleles
from ancestra.association.design import Covariates, Design, make_design
from ancestra.association.methods import Test, Windowed, run_test
from ancestra.association.null_model import fit_design
from ancestra.association.options import Setting
from ancestra.association.scores import Scorer
from ancestra.core.arrays import Booleans, Floats
from ancestra.core.tails import normal_log10_p
from ancestra.core.workers import map_in_order, progress
from ancestra.experiments.admixed.cohort import TwoWay
from ancestra.experiments.admixed.dense import DenseKinship, Fit
from ancestra.experiments.admixed.relatedness import relatedness
from ancestra.experiments.admixed.screening import screened_scores
from ancestra.simulation import mixed_model_traits
from ancestra.simulation.mixed_model import highest

TESTS = ("GMMAT", "SAIGE", "Tractor, major", "Tractor, minor", "Tractor-Mix", "combined")
GMMAT, SAIGE, MAJOR, MINOR = range(4)  # their places in TESTS
GENOME_WIDE = float(np.log10(5e-8))
SHORTCUTS_ABOVE = 1000  # people
BATCH = 100  # traits in one product with the dense kinship
RATIO_VARIANTS = 300
OPTIONS = Options(firth=False)
TWO_ANCESTRIES = Setting(OPTIONS, "AB")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Block(NamedTuple):
    """Variants in the form that each kind of method takes."""

    whole: Alleles
    minor: Alleles
    alt: Alleles

    @classmethod
    def of(cls, windowed: Windowed) -> "Block":
        whole = METHODS["gmmat"].alleles(windowed.genotypes.counts(), Setting())
        alt = METHODS["tractor"].alleles(windowed, TWO_ANCESTRIES)
        return cls(whole, minor_alleles(windowed), alt)


class Traits(NamedTuple):
    """Shared ``covariates``, and for each replicate the liability that has no causal variant."""

    covariates: Covariates
    liabilities: Floats

    def design(self, replicate: int, case_fraction: float, genetic: Floats | float = 0) -> Design:
        trait = highest(self.liabilities[replicate] + genetic, case_fraction)
        return make_design(trait, self.covariates, True)


class Bench:
    """GMMAT has PLINK's dense matrix, SAIGE that matrix cut at 0.125, and Tractor none.

    Tractor-Mix and ``combined`` have the sparse kinship that is adjusted for ancestry. Above 1,000
    people, the dense fits are batched and Tractor's scans are screened.
    """

    def __init__(self, cohort: TwoWay, threads: int | None, cache: Path | None = None) -> None:
        self.cohort, self.threads, self.minor = cohort, threads, cohort.minor
        self.has_shortcuts = cohort.background.n_people > SHORTCUTS_ABOVE
        self.components, self.matrix, self.thresholded, self.adjusted = relatedness(
            cohort.background, threads, cache
        )
        chosen = np.random.RandomState(0).permutation(len(cohort.tested.variants))[:RATIO_VARIANTS]
        markers = np.vstack([*cohort.tested.haplotypes.at_variants(chosen).counts_in_turn()])
        self._setting = Setting(OPTIONS, cohort.ancestries, markers)

    def traits(self, n_replicates: int, rng: np.random.Generator) -> Traits:
        """The paper's model: X1 + X2 + b, with b from the background, and logistic noise."""
        drawn = mixed_model_traits(
            self.cohort.background, rng, case_fraction=None, n_traits=n_replicates
        )
        noise = rng.logistic(size=drawn.random_effect.shape)
        covariates = {"X1": drawn.x1, "X2": drawn.x2, **self.components}
        return Traits(covariates, drawn.x1 + drawn.x2 + drawn.random_effect + noise)

    def each(
        self, what: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """``function`` of each item, on the bench's threads."""
        results = []
        with threadpool_limits(1), progress(what, len(items)) as advance:
            for result in map_in_order(function, items, self.threads):
                results.append(result)
                advance(1)
        return results

    def dense_fits(self, designs: Sequence[Design]) -> list[Fit]:
        """GMMAT's null models."""
        if not self.has_shortcuts:
            return [Fit(model, model) for model in self.each("GMMAT", self.exact_fit, designs)]
        with threadpool_limits(self.threads):
            return [fit for part in batches(designs) for fit in self._dense.fit(part)]

    def exact_fit(self, design: Design) -> NullModel:
        return fit_design(design, self.matrix, exact=True)

    def saige(self, design: Design) -> Test:
        return self.prepared("saige", fit_design(design, self.thresholded))

    def prepared(self, method: str, model: NullModel) -> Test:
        return METHODS[method].prepare(model, self._setting)

    def scan(self, dense: NullModel, blocks: Sequence[Block]) -> Floats:
        """log10 p of shape ``(len(TESTS), n_variants)``, for the trait of GMMAT's model."""
        tests = self.prepared("gmmat", dense), self.saige(dense.design)
        shared = [scan_whole(test, blocks) for test in tests]
        return np.vstack([*shared, self.by_ancestry(dense.design, blocks, self.has_shortcuts)])

    def by_ancestry(
        self, design: Design, blocks: Sequence[Block], screened: bool = False
    ) -> Floats:
        """The last four of ``TESTS``."""
        model = fit_design(design, self.adjusted)
        mix, combined = (self.prepared(name, model) for name in ("tractor-mix", "combined"))
        joint = np.hstack([[overall(mix, b.alt), overall(combined, b.minor)] for b in blocks])
        return np.vstack([self.tractor(design, blocks, screened), joint])

    def tractor(self, design: Design, blocks: Sequence[Block], screened: bool = False) -> Floats:
        """For the major and the minor ancestry. A separated term has p = 1, as Tractor prints."""
        model, parts = fit_design(design, None), []
        test, scorer = self.prepared("tractor", model), Scorer(model) if screened else None
        for block in blocks:
            log10_p = np.full((2, len(block.alt.window)), np.nan)
            wanted: Booleans = block.whole.minor_count > 0
            if scorer is not None:
                z, wanted = screened_scores(model, scorer, block.minor)
                log10_p = normal_log10_p(z.T)
            results = test(block.alt, wanted)
            for row, name in zip(log10_p, self.cohort.ancestries, strict=True):
                own = np.where(
                    results.notes[f"separated:{name}"], 0, results.columns[f"log10_p_value_{name}"]
                )
                row[wanted] = own[wanted]
            parts.append(log10_p)
        return self.by_role(np.hstack(parts))

    def by_role(self, rows: Floats) -> Floats:
        """From a row for each code to the major ancestry's and then the minor's."""
        return rows[[1 - self.minor, self.minor]]

    def frequencies(self, blocks: Sequence[Block]) -> Floats:
        """Each test's minor allele frequency: within the ancestry for Tractor, and else overall."""
        whole = np.hstack([b.whole.minor_count / b.whole.n_haplotypes[:, 0] for b in blocks])
        own = np.vstack(
            [b.minor.minor_copies / np.maximum(b.minor.n_haplotypes, 1) for b in blocks]
        )
        return np.array([whole, whole, *self.by_role(own.T), whole, whole])

    @cached_property
    def _dense(self) -> DenseKinship:
        return DenseKinship(
            self.matrix, np.array([np.ones(len(self.matrix)), *self.components.values()])
        )


def minor_alleles(windowed: Windowed) -> Alleles:
    return METHODS["combined"].alleles(windowed, TWO_ANCESTRIES)


def overall(test: Test, alleles: Alleles) -> Floats:
    return run_test(test, alleles, OPTIONS).columns["log10_p_value"]


def scan_whole(test: Test, blocks: Iterable[Block]) -> Floats:
    """log10 p of a test that ignores ancestry."""
    return np.hstack([overall(test, block.whole) for block in blocks])


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def prepared_blocks(windowed: Iterable[Windowed]) -> list[Block]:
    return [Block.of(block) for block in windowed]


def case_fraction(ratio: str) -> float:
    """
    >>> case_fraction("1:3")
    0.25
    """
    cases, controls = map(int, ratio.split(":"))
    return cases / (cases + controls)
