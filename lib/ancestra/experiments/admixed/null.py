"""Scans of traits that no tested variant affects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import threadpool_limits

from ancestra.association import NullModel
from ancestra.association.design import Design
from ancestra.association.methods import Test
from ancestra.core.arrays import Booleans, Floats, Integers
from ancestra.core.tails import normal_score
from ancestra.experiments.admixed.bench import (
    GENOME_WIDE,
    GMMAT,
    MAJOR,
    MINOR,
    TESTS,
    Bench,
    Block,
    case_fraction,
    prepared_blocks,
    scan_whole,
)
from ancestra.experiments.admixed.cohort import CohortDesign, TwoWay
from ancestra.experiments.admixed.hits import scan_hits
from ancestra.experiments.cache import Arrays
from ancestra.experiments.intervals import count_interval, mean_interval
from ancestra.experiments.runner import Runner

COUNT_CLASSES = {
    "MAC up to 40": (0, 40),
    "MAC 41 to 400": (40, 400),
    "MAC above 400": (400, np.inf),
}
SCORES = np.concatenate([np.arange(0.25, 4, 0.25), np.arange(4, 12.1, 0.5)])
BY_RATIO = ("log10_p", "tau", "has_settled", "checked", "exact", "exact_tau")
CHECKED_VARIANTS, CHECKED_BELOW = 600, -3


def inflation(log10_p: Floats) -> Floats:
    """Genomic control's lambda along the last axis: the median chi-square over its expectation."""
    tested = np.where(np.isnan(log10_p).all(axis=-1, keepdims=True), 0, log10_p)
    return (normal_score(np.nanmedian(tested, axis=-1)) / special.ndtri(0.75)) ** 2


@dataclass(frozen=True)
class NullScans:
    """``log10_p`` has the axes ratio, replicate, test and variant.

    ``literal`` is the same for the first ratio, at variants that are in the kinship. ``exact`` has
    the replicates ``checked`` again without shortcuts, and NaN where that was not computed.
    ``exact_literal`` is GMMAT's row of ``literal`` in the same way.
    """

    ratios: Sequence[str]
    log10_p: np.ndarray
    frequencies: Floats
    counts: Floats
    literal: np.ndarray
    tau: Floats
    has_settled: Booleans
    checked: Integers
    exact: np.ndarray
    exact_tau: Floats
    exact_literal: Floats

    def inflations(self) -> pd.DataFrame:
        """Lambda for each ratio, replicate and test."""
        values = inflation(self.log10_p)
        levels = [self.ratios, range(values.shape[1]), TESTS]
        index = pd.MultiIndex.from_product(levels, names=["ratio", "replicate", "test"])
        return pd.DataFrame({"inflation": values.ravel()}, index).reset_index()

    def literal_inflations(self) -> pd.DataFrame:
        """Mean lambda at common variants outside the kinship, and at variants in it."""
        common = self.log10_p[0][..., self.frequencies[GMMAT] >= 0.05]
        designs = {"background": inflation(common), "literal": inflation(self.literal)}
        rows = [
            (design, test, *mean_interval(column))
            for design, values in designs.items()
            for test, column in zip(TESTS, values.T, strict=True)
        ]
        return pd.DataFrame(rows, columns=["design", "test", "inflation", "low", "high"])

    def hits(self) -> pd.DataFrame:
        tables = [
            scan_hits(scans <= GENOME_WIDE, self.frequencies, len(self.counts)).assign(ratio=ratio)
            for ratio, scans in zip(self.ratios, self.log10_p, strict=True)
        ]
        return pd.concat(tables, ignore_index=True)

    def tails(self) -> pd.DataFrame:
        """The share of tests beyond each -log10 p, by ratio, test and minor allele count."""
        rows = []
        for ratio, scans in zip(self.ratios, self.log10_p, strict=True):
            for name, (low, high) in COUNT_CLASSES.items():
                inside = scans[..., (self.counts > low) & (self.counts <= high)]
                for test, values in zip(TESTS, np.moveaxis(inside, 1, 0), strict=True):
                    size = np.isfinite(values).sum() / len(values)
                    for score in SCORES if size else ():
                        events = (values <= -score).sum(axis=1)
                        ends = np.divide(count_interval(events), size)
                        rows.append((ratio, name, test, score, events.sum(), *ends))
        columns = ["ratio", "count", "test", "score", "events", "rate", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def shortcut_errors(self) -> pd.DataFrame:
        """Each checked replicate's shortcut beside its exact route."""
        rows = []
        for (r, i), replicate in np.ndenumerate(self.checked):
            taus = self.tau[r, replicate], self.exact_tau[r, i]
            pairs = {
                TESTS[test]: (self.log10_p[r, replicate, test], self.exact[r, i, test])
                for test in (GMMAT, MAJOR, MINOR)
            }
            if not r:
                pairs["GMMAT, literal"] = self.literal[replicate, GMMAT], self.exact_literal[i]
            for test, pair in pairs.items():
                own = taus if test == TESTS[GMMAT] else (np.nan, np.nan)
                if (both := np.isfinite(pair).all(axis=0)).any():
                    rows.append((self.ratios[r], test, *own, *_compared(np.array(pair)[:, both])))
        names = "ratio test tau exact_tau variants inflation exact_inflation hits exact_hits error"
        return pd.DataFrame(rows, columns=names.split())


def _compared(pair: Floats) -> tuple:
    error = np.abs(pair[0] - pair[1])[pair.min(axis=0) < CHECKED_BELOW].max(initial=0)
    return pair.shape[1], *inflation(pair), *(pair <= GENOME_WIDE).sum(axis=1), error


def scan_null_traits(
    cohort: CohortDesign, ratios: Sequence[str], n_replicates: int, n_exact: int, runner: Runner
) -> NullScans:
    """``n_exact`` replicates of each ratio are scanned again without shortcuts."""
    design = NullDesign(cohort, tuple(ratios), n_replicates, min(n_exact, n_replicates))
    first, *_ = stages = runner.stages(design, len(ratios))
    by_ratio = {name: np.array([stage[name] for stage in stages]) for name in BY_RATIO}
    return NullScans(ratios, **(first | by_ratio))


@dataclass(frozen=True)
class NullDesign:
    """A stage for each ratio. The first also has the literal design."""

    cohort: CohortDesign
    ratios: tuple[str, ...]
    n_replicates: int
    n_exact: int

    def prepare(self, threads: int | None, cache: Path | None) -> Callable[[int], Arrays]:
        return _Run(self, threads, cache).stage


class _Run:
    def __init__(self, design: NullDesign, threads: int | None, cache: Path | None) -> None:
        self._design, (cohort, _, _, self._literal) = design, design.cohort.simulate(threads, cache)
        self._bench, self._blocks = Bench(cohort, threads, cache), prepared_blocks(cohort.blocks())
        rng = np.random.default_rng([design.cohort.seed, 1])
        self._traits = self._bench.traits(design.n_replicates, rng)

    def stage(self, index: int) -> Arrays:
        bench, blocks, ratio = self._bench, self._blocks, self._design.ratios[index]
        designs = [
            self._traits.design(i, case_fraction(ratio)) for i in range(self._design.n_replicates)
        ]
        fits = bench.dense_fits(designs)
        arrays = {
            "log10_p": _scans(bench, f"Null scans at {ratio}", [x.model for x in fits], blocks),
            "tau": np.array([fit.model.tau for fit in fits]),
            "has_settled": np.array([fit.has_settled for fit in fits]),
            "frequencies": bench.frequencies(blocks),
            "counts": np.hstack([block.whole.minor_count for block in blocks]),
        }
        if not index:
            models = [fit.own for fit in fits]
            arrays["literal"] = _scans(
                bench, "The literal design", models, prepared_blocks(self._literal.blocks())
            )
        # Ratios share their replicates' liabilities, so each ratio checks other replicates.
        n_checked = self._design.n_exact * bench.has_shortcuts
        checked = (index * n_checked + np.arange(n_checked)) % len(designs)
        return arrays | self._checks(checked, designs, arrays)

    def _checks(self, checked: Integers, designs: list[Design], arrays: Arrays) -> Arrays:
        bench, scans = self._bench, arrays["log10_p"]
        exact, tau = np.full((len(checked), *scans.shape[1:]), np.nan), np.empty(len(checked))
        literal = np.full((len(checked), len(self._literal.tested.variants)), np.nan)
        for i, replicate in enumerate(checked):
            exact[i, [MAJOR, MINOR]] = _exact_tractor(bench, designs[replicate], self._blocks)
            with threadpool_limits(bench.threads):
                fitted = bench.exact_fit(designs[replicate])
                test, tau[i] = bench.prepared("gmmat", fitted), fitted.tau
                exact[i, GMMAT] = _spot_check(test, bench.cohort, scans[replicate, GMMAT])
                if "literal" in arrays:
                    literal[i] = _spot_check(
                        test, self._literal, arrays["literal"][replicate, GMMAT]
                    )
            del fitted, test  # each holds a dense factor
        return {"checked": checked, "exact": exact, "exact_tau": tau, "exact_literal": literal}


def _scans(bench: Bench, what: str, models: list[NullModel], blocks: list[Block]) -> np.ndarray:
    return np.array(
        bench.each(what, lambda model: bench.scan(model, blocks).astype(np.float32), models)
    )


def _exact_tractor(bench: Bench, design: Design, blocks: list[Block]) -> Floats:
    return np.hstack(bench.each("Exact Tractor", lambda b: bench.tractor(design, [b]), blocks))


def _spot_check(test: Test, cohort: TwoWay, scan: Floats) -> Floats:
    """The test at evenly spaced variants and at the scan's small p-values, and NaN elsewhere."""
    exact, chosen = np.full(len(scan), np.nan), scan < CHECKED_BELOW
    chosen[:: 1 + len(chosen) // CHECKED_VARIANTS] = True
    exact[chosen] = scan_whole(test, prepared_blocks(cohort.blocks(chosen)))
    return exact
