"""The columns of a test's results, and the notes on what it could not test."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ancestra.association.carriers import Alleles
from ancestra.association.design import Design
from ancestra.core.algebra import Estimates
from ancestra.core.arrays import Booleans, Floats


@dataclass
class Results:
    """``columns`` and ``notes``, with a value for each variant. P-values are log10."""

    columns: dict[str, np.ndarray] = field(default_factory=dict)
    notes: dict[str, Booleans] = field(default_factory=dict)

    @classmethod
    def of_shared(
        cls, alleles: Alleles, shared: Estimates, log10_p: Floats, wanted: Booleans
    ) -> "Results":
        """The standard columns, from ALT's effect and the method's overall p-value."""
        copies, n_haplotypes = alleles.copies.sum(axis=1), alleles.n_haplotypes.sum(axis=1)
        columns = {
            "beta": _reported(shared)[:, 0],
            "standard_error": shared.standard_error[:, 0],
            "effect_allele_frequency": alleles.frequency(copies, n_haplotypes),
            "log10_p_value": log10_p,
            "n": np.rint(alleles.n_called).astype(np.int64),
        }
        return cls(columns, {"collinear": wanted & np.isnan(log10_p)})

    def add_score(self, one_step: Estimates) -> None:
        """The score and the variance that a one-step estimate came from."""
        variance = one_step.standard_error[:, 0] ** -2
        self.columns |= {"score": one_step.beta[:, 0] * variance, "score_variance": variance}

    def add_case_frequencies(self, alleles: Alleles, in_cases: Floats, design: Design) -> None:
        """From the counted allele's sum over cases."""
        n_cases = design.trait.sum() if design.binary else np.nan
        in_controls, n_controls = alleles.copies.sum(axis=1) - in_cases, len(design.trait) - n_cases
        self.columns["case_frequency"] = alleles.frequency(in_cases, 2 * n_cases)
        self.columns["control_frequency"] = alleles.frequency(in_controls, 2 * n_controls)

    def add_effects(self, ancestries: Sequence[str], estimates: Estimates, log10_p: Floats) -> None:
        """Each ancestry's effect, and the covariances between them."""
        beta, errors = _reported(estimates), estimates.standard_error
        for a, name in enumerate(ancestries):
            self.columns[f"beta_{name}"] = beta[:, a]
            self.columns[f"standard_error_{name}"] = errors[:, a]
            self.columns[f"log10_p_value_{name}"] = log10_p[:, a]
        for a, b in combinations(range(len(ancestries)), 2):
            both = estimates.kept[:, a] & estimates.kept[:, b]
            covariance = np.where(both, estimates.covariance[:, a, b], np.nan)
            self.columns[f"covariance_{ancestries[a]}_{ancestries[b]}"] = covariance

    def add_by_ancestry(
        self, what: str, ancestries: Sequence[str], values: Floats, covered: Booleans
    ) -> None:
        for name, column in zip(ancestries, values.T, strict=False):
            self.columns[f"{what}_{name}"] = np.where(covered, column, np.nan)

    def add_ancestry_counts(
        self, ancestries: Sequence[str], alleles: Alleles, wanted: Booleans
    ) -> None:
        """ALT's frequency in each ancestry and its share of the haplotypes, with their notes."""
        held, covered = alleles.n_haplotypes, alleles.covered
        frequencies = alleles.frequency(alleles.copies, held)
        self.add_by_ancestry("effect_allele_frequency", ancestries, frequencies, covered)
        shares = held / held.sum(axis=1, keepdims=True)
        self.add_by_ancestry("ancestry_share", ancestries, shares, covered)
        self.notes |= {"no_local_ancestry": ~covered, "unphased": alleles.unphased}
        alike, is_fixed = ~alleles.varies & (covered & wanted)[:, None], frequencies > 0.5
        self.note_by_ancestry("absent", ancestries, alike & ~is_fixed)
        self.note_by_ancestry("fixed", ancestries, alike & is_fixed)

    def note_by_ancestry(self, what: str, ancestries: Sequence[str], flags: Booleans) -> None:
        self.notes |= {f"{what}:{name}": flags[:, a] for a, name in enumerate(ancestries)}

    def note_column(self) -> np.ndarray:
        """Each variant's notes joined by semicolons, or None."""
        names, flags = np.array(list(self.notes)), np.array(list(self.notes.values()))
        column, noted = np.full(flags.shape[1], None), np.flatnonzero(flags.any(axis=0))
        flags = flags.T[noted]
        packed = np.packbits(flags, axis=1)
        keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}")[:, 0]
        _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
        column[noted] = np.array([";".join(names[flags[row]]) for row in first], object)[kind]
        return column


def _reported(estimates: Estimates) -> Floats:
    return np.where(estimates.kept, estimates.beta, np.nan)
