"""Principal components of the relationship matrix."""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

from ancestra.core.arrays import DOUBLE_PRECISION_PEOPLE, Floats
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Calls
from ancestra.core.workers import map_in_order
from ancestra.population.kinship import relationship_matrix, standardised
from ancestra.population.patterns import Patterns, in_patterns

MAX_COMPONENTS = 100
KRYLOV_STEPS = 8


class Components(NamedTuple):
    """Eigenvalues, and unit eigenvectors of shape ``(n_people, n_components)``.

    ``ancestry_axes`` are those of them that stand clear of noise and are not one family's.
    """

    values: Floats
    vectors: Floats
    ancestry_axes: Floats


def principal_components(
    calls: Calls,
    n_components: int = 10,
    *,
    matrix: Floats | None = None,
    threads: int | None = None,
) -> Components:
    """The leading eigenvectors of the relationship matrix, as PLINK 2's ``--pca`` gives them.

    Up to 5,000 people they are exact. Beyond that they come from a block Krylov iteration on the
    genotypes, with missing calls at their mean. That converges for the components that show
    structure, and not for those lost in the noise. Each vector's largest entry is positive.
    Give the relationship ``matrix`` if it is at hand, and the exact route does not make it again.
    """
    n = calls.n_people
    if not 1 <= n_components <= MAX_COMPONENTS:
        raise InputError(f"choose 1 to {MAX_COMPONENTS} principal components; got {n_components}")
    wanted = min(n_components, n)
    if n <= DOUBLE_PRECISION_PEOPLE:
        matrix = relationship_matrix(calls, threads=threads) if matrix is None else matrix
        values, vectors = linalg.eigh(matrix, subset_by_index=[n - wanted, n - 1])
    else:
        with threadpool_limits(1):  # the chunks have the threads
            values, vectors = _krylov(calls, wanted, threads)
    values, vectors = values[::-1], vectors[:, ::-1]
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(wanted)])
    noise = (1 + np.sqrt(n / calls.n_variants)) ** 2  # Marchenko and Pastur's upper edge
    people_involved = 1 / (vectors**4).sum(axis=0)
    return Components(values, vectors, vectors[:, (values > noise + 2) & (people_involved >= 10)])


def genome_wide(calls: Calls, axes: Floats, chromosomes: np.ndarray) -> Floats:
    """The axes of which no chromosome makes up half. The others may be one region's LD."""
    code = standardised(calls)
    loadings = np.vstack([chunk.by_variant(code, axes) for chunk in in_patterns(calls, 1)]) ** 2
    parts = np.array([loadings[chromosomes == name].sum(axis=0) for name in np.unique(chromosomes)])
    return axes[:, parts.max(axis=0) < parts.sum(axis=0) / 2]


def _krylov(calls: Calls, wanted: int, threads: int | None) -> tuple[Floats, Floats]:
    code, chunks = standardised(calls), in_patterns(calls, threads)

    def apply(vectors: Floats) -> Floats:
        def part(chunk: Patterns) -> Floats:
            chunk.by_person(code, chunk.by_variant(code, vectors), image := np.zeros(vectors.shape))
            return image

        return np.asarray(sum(map_in_order(part, chunks, threads))) / calls.n_variants

    block = np.random.RandomState(0).standard_normal((calls.n_people, wanted + 10))
    basis = images = np.empty((calls.n_people, 0))
    for _ in range(KRYLOV_STEPS):
        for _ in range(2):  # once is not enough when the block lies almost within the basis
            block = np.linalg.qr(block - basis @ (basis.T @ block))[0]
        basis, block = np.hstack([basis, block]), apply(block)
        images = np.hstack([images, block])
    values, rotation = np.linalg.eigh((basis.T @ images + images.T @ basis) / 2)
    return values[-wanted:], basis @ rotation[:, -wanted:]
