"""The principal components and the three kinships that the tests are given."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from ancestra.core.arrays import Floats
from ancestra.core.genotypes import Calls
from ancestra.core.haplotypes import Haplotypes
from ancestra.experiments.cache import Arrays, stored
from ancestra.population.components import principal_components
from ancestra.population.kinship import Pairs, adjusted_kinship, pairs_above, relationship_matrix
from ancestra.simulation.mixed_model import MIN_MAF

SAIGES_CUTOFF, N_COMPONENTS, KINSHIP_VARIANTS = 0.125, 3, 5000


class Relatedness(NamedTuple):
    """PLINK's dense ``matrix``, the same ``thresholded`` at 0.125, and the principal components.

    ``adjusted`` is the sparse kinship that is adjusted for ancestry, or None if nobody is related.
    """

    components: dict[str, Floats]
    matrix: Floats
    thresholded: sparse.csr_array
    adjusted: sparse.csr_array | None


def relatedness(background: Haplotypes, threads: int | None, cache: Path | None) -> Relatedness:
    """Chapters that share a cohort find its matrices in the ``cache``."""
    source, n = _Background(background), background.n_people
    with threadpool_limits(threads):
        arrays = stored(cache, source, lambda: source.arrays(threads))
    matrix = arrays["matrix"]
    relatives = Pairs(arrays["first"], arrays["second"], arrays["value"], float(arrays["cutoff"]))
    cut = pairs_above(matrix, SAIGES_CUTOFF).matrix(n)
    return Relatedness(
        {f"PC{i}": axis for i, axis in enumerate(arrays["components"].T, 1)},
        matrix,
        cut + sparse.diags_array(matrix.diagonal() - 1.0),
        relatives.matrix(n) if len(relatives.value) else None,
    )


@dataclass(frozen=True)
class _Background:
    haplotypes: Haplotypes

    def arrays(self, threads: int | None) -> Arrays:
        calls = Calls(self.haplotypes.counts_in_turn(), min_maf=MIN_MAF)
        matrix = relationship_matrix(calls, threads=threads)
        components = principal_components(calls, N_COMPONENTS, matrix=matrix, threads=threads)
        some = calls.of_variants(slice(None, None, -(-calls.n_variants // KINSHIP_VARIANTS)))
        relatives = adjusted_kinship(some, components.ancestry_axes, threads=threads)
        return {"components": components.vectors, "matrix": matrix} | {
            name: np.asarray(values) for name, values in relatives._asdict().items()
        }
