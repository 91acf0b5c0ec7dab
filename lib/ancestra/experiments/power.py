"""Power at the causal SNP, against each procedure's own empirical threshold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ancestra.association.linear import Slopes, linear_test
from ancestra.core.arrays import Floats
from ancestra.core.effects import Effects
from ancestra.core.haplotypes import Haplotypes
from ancestra.core.tails import Z95
from ancestra.experiments.consortium import Consortium
from ancestra.experiments.intervals import Interval, wilson
from ancestra.experiments.null import NullResults
from ancestra.experiments.procedures import (
    CRUDE,
    PROCEDURES,
    TWO_STAGE,
    Procedure,
    as_effects,
    scores,
)
from ancestra.experiments.runner import Runner
from ancestra.experiments.scenarios import Condition
from ancestra.simulation import quantitative_trait


class Cell(NamedTuple):
    """One kind of causal SNP under one condition."""

    kind: str
    scenario: str
    effect: float


@dataclass(frozen=True)
class CausalScan:
    """Simulate people at the causal SNPs, a trait for each SNP and condition, and test it."""

    consortium: Consortium
    signs: tuple[int, ...]  # -1 where the effect allele is REF
    conditions: tuple[Condition, ...]
    procedures: tuple[Procedure, ...]

    @classmethod
    def at(
        cls,
        consortium: Consortium,
        causal: pd.DataFrame,
        conditions: Sequence[Condition],
        procedures: Sequence[Procedure],
        *more: Any,
    ) -> Self:
        """From a table of causal SNPs in the panel's order. ``more`` fills a subclass's fields."""
        at_causal = consortium.at_variants(causal.variant.to_numpy())
        return cls(
            at_causal, tuple(causal.sign.tolist()), tuple(conditions), tuple(procedures), *more
        )

    def replicate(self, index: int, rng: np.random.Generator) -> np.ndarray:
        by_study = np.array([condition.by_study for condition in self.conditions]).T
        studies = zip(self.consortium.simulate(rng), by_study, strict=True)
        effects = as_effects([self._test(people, sizes, rng) for people, sizes in studies])
        return self._scores(effects).astype(np.float32)

    def _scores(self, effects: Effects) -> Floats:
        """``effects`` has a row for each causal SNP, condition and tested SNP, in that order."""
        return scores(effects, self.consortium, self.procedures)

    def _test(self, people: Haplotypes, sizes: np.ndarray, rng: np.random.Generator) -> Slopes:
        distinct, of_condition = np.unique(sizes, return_inverse=True)
        estimates = []
        for snp, sign in enumerate(self.signs):
            carriers, tested = self._causal_and_tested(people, snp)
            traits = quantitative_trait(carriers, rng, sign * distinct[:, None])
            estimates.append(np.array(linear_test(tested, traits))[:, of_condition].reshape(2, -1))
        return Slopes(*np.hstack(estimates))

    def _causal_and_tested(self, people: Haplotypes, snp: int) -> tuple[Haplotypes, Haplotypes]:
        carriers = people.at_variants([snp])
        return carriers, carriers


class PowerResults:
    """Scores of shape ``(n_replicates, n_procedures, n_cells)``, and their summaries.

    Thresholds are estimates too. Every interval adds their variance, from resampling the null
    replicates, to that of the power replicates. ``null`` may hold one for each kind of SNP.
    """

    def __init__(
        self,
        values: np.ndarray,
        procedures: Sequence[Procedure],
        cells: Sequence[Cell],
        null: NullResults | Mapping[str, NullResults],
        alpha: float,
    ) -> None:
        self.procedures, self.cells, self.n_replicates = list(procedures), list(cells), len(values)
        if isinstance(null, NullResults):
            draws = _thresholds(null, procedures, alpha)[..., None]
        else:
            by_kind = {kind: _thresholds(own, procedures, alpha) for kind, own in null.items()}
            draws = np.stack([by_kind[cell.kind] for cell in cells], axis=-1)
        self._found = values > draws[0]
        self._resampled = np.array([(values > draw).mean(axis=0) for draw in draws[1:]])

    def table(self) -> pd.DataFrame:
        """Power and its interval, for each procedure and cell."""
        power, low, high = self._intervals()
        rows = [(*procedure, *cell) for procedure in self.procedures for cell in self.cells]
        table = pd.DataFrame(rows, columns=[*Procedure._fields, *Cell._fields])
        return table.assign(power=power.ravel(), low=low.ravel(), high=high.ravel())

    def difference(
        self,
        a: Procedure,
        b: Procedure,
        cell: Cell,
        b_cell: Cell | None = None,
        *,
        other: "PowerResults | None" = None,
    ) -> Interval:
        """The power of ``a`` less that of ``b``, here or in ``other``, paired by replicate."""
        other = other or self
        first = (slice(None), self.procedures.index(a), self.cells.index(cell))
        second = (slice(None), other.procedures.index(b), other.cells.index(b_cell or cell))
        gaps = self._found[first].astype(int) - other._found[second]
        # One more win and one more loss keep the interval honest when the two never disagree.
        padded = np.append(gaps, [1, -1])
        variance = padded.var() / len(padded)
        variance += (self._resampled[first] - other._resampled[second]).var()
        estimate, half = float(gaps.mean()), Z95 * float(np.sqrt(variance))
        return Interval(estimate, max(estimate - half, -1), min(estimate + half, 1))

    def gains(self) -> pd.DataFrame:
        """Two-stage less crude, for each method and cell."""
        rows = [
            (m, *cell, *self.difference(Procedure(m, TWO_STAGE), Procedure(m, CRUDE), cell))
            for m in dict.fromkeys(procedure.method for procedure in self.procedures)
            for cell in self.cells
        ]
        return pd.DataFrame(rows, columns=["method", *Cell._fields, "gain", "low", "high"])

    def gains_over(self, other: "PowerResults") -> pd.DataFrame:
        """This power less that of another design, for each procedure and cell."""
        rows = [
            (*procedure, *cell, *self.difference(procedure, procedure, cell, other=other))
            for procedure in self.procedures
            for cell in self.cells
        ]
        return pd.DataFrame(
            rows, columns=[*Procedure._fields, *Cell._fields, "gain", "low", "high"]
        )

    def midpoint(self, scenario: str, kind: str | None = None) -> Cell:
        """The scenario's cell whose mean power is nearest 50%, where differences show best."""
        mean = dict(zip(self.cells, self._found.mean(axis=(0, 1)), strict=True))
        cells = [c for c in self.cells if c.scenario == scenario and kind in (None, c.kind)]
        return min(cells, key=lambda cell: abs(mean[cell] - 0.5))

    def ranking(self, cell: Cell) -> dict[Procedure, Interval]:
        """Each procedure's power, from the most to the least."""
        rows = np.transpose(self._intervals())[self.cells.index(cell)].tolist()
        pairs = zip(self.procedures, map(Interval._make, rows), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1].estimate))

    def _intervals(self) -> tuple[Floats, Floats, Floats]:
        power = self._found.mean(axis=0)
        binomial = np.maximum(power * (1 - power), 1 / self.n_replicates) / self.n_replicates
        inflation = 1 + self._resampled.var(axis=0) / binomial
        return power, *wilson(power, self.n_replicates / inflation)


def _thresholds(null: NullResults, procedures: Sequence[Procedure], alpha: float) -> Floats:
    """A row of estimates, and then a row for each resampling."""
    columns = [null.procedures.index(procedure) for procedure in procedures]
    return np.vstack(null.threshold_draws(alpha))[:, columns]


def cells_of(kinds: Iterable[str], conditions: Sequence[Condition]) -> list[Cell]:
    """In the order of a scan's scores."""
    return [Cell(kind, *condition[:2]) for kind in kinds for condition in conditions]


def run_power(
    consortium: Consortium,
    causal: pd.DataFrame,
    conditions: Sequence[Condition],
    null: NullResults,
    *,
    alpha: float,
    n_replicates: int,
    seed: int,
    runner: Runner,
    procedures: Sequence[Procedure] = PROCEDURES,
) -> PowerResults:
    """Test each SNP of ``causal``, a table from ``choose_causal_snps``, under each condition."""
    causal = causal.sort_values("variant")
    scan = CausalScan.at(consortium, causal, conditions, procedures)
    cells = cells_of(causal.kind, conditions)
    return PowerResults(runner.run(scan, n_replicates, seed), procedures, cells, null, alpha)
