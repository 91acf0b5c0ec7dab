"""Power for one causal variant, and the other hits that come with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ancestra.association import NullModel
from ancestra.association.design import Design
from ancestra.association.null_model import fit_design
from ancestra.core.arrays import Floats, Integers
from ancestra.core.errors import InputError
from ancestra.core.tails import normal_score
from ancestra.experiments.admixed.bench import (
    GENOME_WIDE,
    GMMAT,
    MAJOR,
    SAIGE,
    TESTS,
    Bench,
    Block,
    batches,
    case_fraction,
    minor_alleles,
    overall,
    prepared_blocks,
)
from ancestra.experiments.admixed.cohort import CohortDesign, TwoWay
from ancestra.experiments.cache import Arrays
from ancestra.experiments.runner import Runner

SWEEP_RATIO, SWEEP_FREQUENCIES = "1:3", (0.1, 0.2)
# Outside these normal scores, a test without a random effect decides for its mixed model.
REFITTED = {GMMAT: (4, 10), SAIGE: (4.6, 6.6)}
BY_RATIO = ("grid", "screened", "hits", "far", "scanned")
FAR = 10_000_000  # base pairs


@dataclass(frozen=True)
class PowerDesign:
    """The grid has an effect in the minor ancestry alone. The sweep has one in each ancestry.

    ``maf_edges`` part the classes of minor allele frequency. ``n_scanned`` traits of the grid get
    a whole scan at each ratio.
    """

    cohort: CohortDesign
    ratios: Sequence[str]
    maf_edges: Sequence[float]
    effects: Sequence[float]
    major_effect: float
    minor_effects: Sequence[float]
    n_replicates: int
    n_scanned: int

    def run(self, runner: Runner) -> Arrays:
        """The arrays that :class:`PowerTables` reads."""
        *parts, sweep = runner.stages(self, len(self.ratios) + 1)
        by_ratio = {name: np.array([part[name] for part in parts]) for name in BY_RATIO}
        refitted = np.concatenate([part["refitted"] for part in [*parts, sweep]], axis=1)
        return sweep | by_ratio | {"refitted": refitted}

    def prepare(self, threads: int | None, cache: Path | None) -> Callable[[int], Arrays]:
        """A stage for each ratio, and a last one for the sweep."""
        return _Run(self, threads, cache).stage


class Trial(NamedTuple):
    replicate: int
    variant: int
    ratio: str
    major: float
    minor: float


class _Causal(NamedTuple):
    dosages: Floats  # of the minor allele, on the true major and minor ancestry
    block: Block


class _Run:
    def __init__(self, design: PowerDesign, threads: int | None, cache: Path | None) -> None:
        self._design, (cohort, self._truth, _, _) = design, design.cohort.simulate(threads, cache)
        self._bench = Bench(cohort, threads, cache)
        self._blocks = prepared_blocks(cohort.blocks())
        self._rng = np.random.default_rng([design.cohort.seed, 2])
        self._traits = self._bench.traits(design.n_replicates, self._rng)
        self._frequencies = self._bench.frequencies(self._blocks)
        self._causal: dict[int, _Causal] = {}
        self._classes, self._by_class, self._swept = self._choose_variants()
        self._order = self._rng.permutation(len(self._classes) * len(design.effects))

    def stage(self, index: int) -> Arrays:
        design = self._design
        if index == len(design.ratios):
            return self._sweep() | {"classes": self._classes, "frequencies": self._frequencies}
        trials = [
            Trial(i, variant, design.ratios[index], 0, effect)
            for variants, effect in product(self._by_class, design.effects)
            for i, variant in enumerate(variants)
        ]
        log10_p, refitted = self._at_causal_variants(trials)
        # The scanned trials are spread over the cells, and each is from another replicate.
        turns = np.arange(min(design.n_scanned, design.n_replicates))
        scanned = self._order[turns % len(self._order)] * design.n_replicates + turns
        return self._scans([trials[i] for i in scanned]) | {
            "grid": log10_p.reshape(len(self._classes), -1, design.n_replicates, len(TESTS)),
            "refitted": refitted,
            "screened": log10_p[scanned],
        }

    def _sweep(self) -> Arrays:
        design = self._design
        trials = [
            Trial(i, variant, SWEEP_RATIO, design.major_effect, effect)
            for effect in design.minor_effects
            for i, variant in enumerate(self._swept)
        ]
        log10_p, refitted = self._at_causal_variants(trials)
        shape = len(design.minor_effects), len(self._swept), len(TESTS)
        return {"sweep": log10_p.reshape(shape), "refitted": refitted}

    def _choose_variants(self) -> tuple[Integers, list[Integers], Integers]:
        """The classes that have a variant on the minor ancestry, and each replicate's variants."""
        true = TwoWay(self._truth, self._truth.haplotypes).blocks()
        counts = [(x.copies, x.n_haplotypes) for x in (minor_alleles(block) for block in true)]
        copies, held = (self._bench.by_role(np.vstack(x).T).T for x in zip(*counts, strict=True))
        kind = np.searchsorted(self._design.maf_edges, self._frequencies[GMMAT], side="right")
        classes, size = np.unique(kind[copies[:, 1] > 0]), self._design.n_replicates
        if not len(classes):
            raise InputError("no variant lies on the minor ancestry; give it a larger share")
        pools = [np.flatnonzero((kind == c) & (copies[:, 1] > 0)) for c in classes]
        low, high = (edge * held for edge in SWEEP_FREQUENCIES)
        alike = np.flatnonzero(((copies > low) & (copies < high)).all(axis=1))
        swept = self._rng.choice(alike, size) if len(alike) else alike
        return classes, [self._rng.choice(pool, size) for pool in pools], swept

    def _variant(self, variant: int) -> _Causal:
        if variant not in self._causal:
            (true,) = TwoWay(self._truth, self._truth.haplotypes).blocks([variant])
            alleles = minor_alleles(true)
            dosages = alleles.carriers.dense(
                alleles.columns[0], true.genotypes.n_people, np.dtype("f4")
            )
            (block,) = prepared_blocks(self._bench.cohort.blocks([variant]))
            self._causal[variant] = _Causal(self._bench.by_role(dosages), block)
        return self._causal[variant]

    def _trait(self, trial: Trial) -> Design:
        genetic = np.array([trial.major, trial.minor]) @ self._variant(trial.variant).dosages
        return self._traits.design(trial.replicate, case_fraction(trial.ratio), genetic)

    def _at_causal_variants(self, trials: list[Trial]) -> tuple[Floats, Floats]:
        """Every test's log10 p, and the refitted tests' beside what their screen gave."""
        bench = self._bench

        def screen(trial: Trial) -> tuple[Floats, Floats]:
            design, block = self._trait(trial), self._variant(trial.variant).block
            unrelated, row = fit_design(design, None), np.empty(len(TESTS))
            row[MAJOR:] = bench.by_ancestry(design, [block])[:, 0]
            for test, name in [(GMMAT, "gmmat"), (SAIGE, "saige")]:
                row[test] = overall(bench.prepared(name, unrelated), block.whole)[0]
            z = normal_score(row[:MAJOR])
            is_open = [
                low < z[test] < high or not bench.has_shortcuts
                for test, (low, high) in REFITTED.items()
            ]
            plain = np.where(is_open, row[:MAJOR], np.nan)
            if is_open[SAIGE]:
                row[SAIGE] = overall(bench.saige(design), block.whole)[0]
            return row, plain

        results = bench.each("Causal variants", screen, trials)
        log10_p = np.reshape([row for row, _ in results], (-1, len(TESTS)))
        plain = np.reshape([own for _, own in results], (-1, len(REFITTED)))
        for rows in batches(np.flatnonzero(np.isfinite(plain[:, GMMAT])).tolist()):
            models = self._dense_models([trials[row] for row in rows])
            for row, model in zip(rows, models, strict=True):
                whole = self._variant(trials[row].variant).block.whole
                log10_p[row, GMMAT] = overall(bench.prepared("gmmat", model), whole)[0]
        return log10_p, np.array([log10_p[:, list(REFITTED)], plain])

    def _dense_models(self, trials: Sequence[Trial]) -> list[NullModel]:
        designs = self._bench.each("Traits", self._trait, trials)
        return [fit.model for fit in self._bench.dense_fits(designs)]

    def _scans(self, trials: list[Trial]) -> Arrays:
        """The hits at other variants, which of those lie far away, and the causal variant's p."""
        bench, position = self._bench, self._truth.variants.position
        what, variants = f"Scans at {trials[0].ratio}", [trial.variant for trial in trials]
        models, rows = self._dense_models(trials), np.arange(len(trials))
        scans = np.array(bench.each(what, lambda model: bench.scan(model, self._blocks), models))
        causal = scans[rows, :, variants]
        scans[rows, :, variants] = np.nan
        far = np.abs(position - position[variants, None]) > FAR
        return {"hits": scans <= GENOME_WIDE, "far": far[:, None], "scanned": causal}
