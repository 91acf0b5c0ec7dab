"""The kinship that the null models use: from a file, or built from genotypes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from ancestra.association.covariance import LARGEST_DENSE, Matrix
from ancestra.core.arrays import Floats, Integers
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Calls, common_enough
from ancestra.core.variants import Variants
from ancestra.formats.genotypes.source import GenotypeFile, sample_columns
from ancestra.formats.kinship import KinshipFile
from ancestra.population.components import genome_wide, principal_components
from ancestra.population.kinship import adjusted_kinship, relationship_matrix, without_variants
from ancestra.workflows.association.sampling import Sample
from ancestra.workflows.structure.request import MIN_VARIANTS

MIN_MAF = 0.01
SPARSE_VARIANTS = 10_000
MAX_AUTO_PEOPLE = 100_000


@dataclass
class Relatives:
    """A ``matrix`` in which the cohort has these ``rows``, and a ``record`` of how it was made.

    ``axes`` are the cohort's axes of ancestry, where those were taken out of the matrix. A dense
    matrix keeps its ``calls`` and their ``chromosomes``, and the ``threads`` to remake it with.
    """

    record: dict[str, Any]
    matrix: Matrix = None
    rows: Integers | None = None
    axes: Floats | None = None
    calls: Calls | None = None
    chromosomes: np.ndarray = field(default_factory=lambda: np.array([], str))
    threads: int | None = None

    @property
    def is_large(self) -> bool:
        """Whether it is a dense matrix that is worth several threads."""
        return isinstance(self.matrix, np.ndarray) and len(self.matrix) > 1000

    def can_leave_out(self, chromosome: str) -> bool:
        own = self.chromosomes == chromosome
        return bool(own.any()) and (~own).sum() >= MIN_VARIANTS

    def without(self, chromosome: str) -> "Relatives":
        assert self.calls
        matrix = without_variants(
            self.matrix, self.calls, self.chromosomes == chromosome, self.threads
        )
        return Relatives(self.record, matrix, self.rows)

    def among(self, people: Integers) -> Matrix:
        """The matrix of some of the cohort, or None if none of them are related."""
        if self.matrix is None:
            return None
        rows = people if self.rows is None else self.rows[people]
        if sparse.issparse(self.matrix):
            cut = self.matrix[rows][:, rows]
            return cut if cut.nnz > len(rows) or np.ptp(cut.diagonal()) else None
        is_whole = np.array_equal(rows, np.arange(len(self.matrix)))
        return self.matrix if is_whole else self.matrix[np.ix_(rows, rows)]


def from_file(file: KinshipFile, cohort: Sequence[str]) -> Relatives:
    matrix = file.matrix(sample_columns(file.path, file.samples, cohort))
    return Relatives({"kind": "sparse file" if file.is_sparse else "dense file"}, matrix)


def adjusted_sparse(
    source: GenotypeFile, cohort: Sequence[str], threads: int | None = None
) -> Relatives:
    """Relatives after ancestry is regressed out, from a random sample of the common variants."""
    sample = Sample(SPARSE_VARIANTS)
    for variants, counts in source.counts(cohort, where=sample.wants):
        _, common = common_enough(counts, MIN_MAF)
        sample.add(variants[common], counts[common])
    record: dict[str, Any] = {
        "kind": "sparse",
        "variants": len(chromosomes := sample.chromosomes()),
    }
    if len(chromosomes) < MIN_VARIANTS:
        return Relatives(record | {"kind": "too few variants"})
    calls = Calls(sample.rows(len(cohort)))
    del sample
    axes = principal_components(calls, threads=threads).ancestry_axes
    pairs = adjusted_kinship(calls, axes, threads=threads)
    record |= {
        "chromosomes": len(set(chromosomes)),
        "pairs": len(pairs.value),
        "cutoff": pairs.cutoff,
    }
    return Relatives(record, pairs.matrix(len(cohort)), axes=genome_wide(calls, axes, chromosomes))


def dense(
    source: GenotypeFile, everyone: Sequence[str], cohort: Sequence[str], threads: int | None = None
) -> Relatives:
    """PLINK 2's ``--maf 0.01 --make-rel``, among ``everyone``."""
    check_dense(len(everyone))
    names = []

    def counts() -> Iterator[Integers]:
        for variants, own in source.counts(everyone, where=Variants.autosomal):
            names.append(variants.chromosome)
            yield own

    calls = Calls(counts(), min_maf=MIN_MAF)
    chromosomes, rows = np.hstack(names)[calls.kept], sample_columns(source.path, everyone, cohort)
    record = {"kind": "dense", "variants": calls.n_variants, "chromosomes": len(set(chromosomes))}
    matrix = relationship_matrix(calls, threads=threads)
    return Relatives(record, matrix, rows, None, calls, chromosomes, threads)


def check_auto(n_people: int) -> None:
    if n_people > MAX_AUTO_PEOPLE:
        raise InputError(
            f"finding relatives among {n_people:,} people takes hours, and assoc does it for up "
            f"to {MAX_AUTO_PEOPLE:,}; do it once with ancestra structure, and give --kinship FILE"
        )


def check_dense(n_people: int) -> None:
    if n_people > LARGEST_DENSE:
        raise InputError(
            f"a dense kinship may have {LARGEST_DENSE:,} people, and this has {n_people:,}; use a "
            "sparse one, or fewer people with --keep"
        )
