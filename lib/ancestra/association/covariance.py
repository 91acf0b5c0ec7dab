"""Solve with the covariance 1/w + ratio K, one block of related people at a time.

Families are inverted together, larger blocks get a Cholesky factor, and the largest are solved by
conjugate gradients. A dense kinship is one block.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from ancestra.core.algebra import invert
from ancestra.core.arrays import Floats, Integers, matrix_type
from ancestra.core.errors import InputError

LARGEST_FAMILY = 48
LARGEST_DIRECT = 2500
LARGEST_DENSE = 40_000
N_PROBES = 48
Matrix = Any  # a NumPy array or a SciPy sparse one


class Block(NamedTuple):
    people: Integers
    matrix: Matrix


class Kinship:
    """A symmetric matrix, split into ``families``, stacked by size, and larger ``blocks``."""

    def __init__(self, matrix: Matrix, n_people: int) -> None:
        self.matrix = _checked(matrix, n_people)
        self.families: list[Block] = []
        self.blocks: list[Block] = []
        if not sparse.issparse(self.matrix):
            self.blocks.append(Block(np.arange(n_people), self.matrix))
            return
        _, labels = connected_components(self.matrix, directed=False)
        sizes = np.bincount(labels)[labels]
        order = np.lexsort([labels, sizes])
        for size in np.unique(sizes):
            members = order[sizes[order] == size].reshape(-1, size)
            if size > LARGEST_FAMILY:
                self.blocks += [Block(people, self.matrix[people][:, people]) for people in members]
            else:
                entries = self.matrix[_pairs(members)].reshape(-1, size, size)
                self.families.append(Block(members, entries))

    @property
    def largest_block(self) -> int:
        return max((len(block.people) for block in self.blocks), default=0)

    @cached_property
    def _pattern(self) -> sparse.csr_array:
        """For each pair in a family, its place among the entries of the stacks."""
        places = np.hstack([np.empty((2, 0), int), *(_pairs(x.people) for x in self.families)])
        return sparse.csr_array((np.arange(places.shape[1]), tuple(places)), self.matrix.shape)

    def of_families(self, stacks: list[Floats]) -> sparse.csr_array:
        """The matrix that has these blocks for the ``families``, and 0 for everyone else."""
        entries, pattern = np.hstack([[], *(stack.ravel() for stack in stacks)]), self._pattern
        return sparse.csr_array(
            (entries[pattern.data], pattern.indices, pattern.indptr), pattern.shape
        )

    def times(self, vector: Floats) -> Floats:
        return _product(self.matrix, vector)


class Covariance:
    """1/w + ratio K. It raises ``LinAlgError`` if that is not positive definite.

    The largest blocks are factored only if ``exact``. Their solves start from those of ``before``.
    """

    def __init__(
        self,
        kinship: Kinship,
        weights: Floats,
        ratio: float,
        *,
        exact: bool = False,
        before: "Covariance | None" = None,
    ) -> None:
        self.kinship, self.weights, self.ratio = kinship, weights, ratio
        self._inverses = [_inverted(family, weights, ratio) for family in kinship.families]
        self.family_inverse = kinship.of_families(self._inverses)
        self.solvers: list[Factored | Iterated] = []
        for i, block in enumerate(kinship.blocks if ratio else ()):
            if exact or len(block.people) <= LARGEST_DIRECT:
                self.solvers.append(Factored(block, weights[block.people], ratio))
            else:
                earlier = before.solvers[i] if before and before.solvers else None
                starts = earlier.starts if isinstance(earlier, Iterated) else {}
                self.solvers.append(Iterated(block, weights[block.people], ratio, starts))

    def solve(self, rows: Floats) -> Floats:
        """The inverse times each row."""
        if not self.ratio:
            return rows * self.weights
        solved = np.empty(rows.shape)
        for out, row in zip(solved, rows, strict=True):
            out[:] = self.family_inverse @ row
        for solver in self.solvers:
            solved[:, solver.people] = solver.solve(rows[:, solver.people].T).T
        return solved

    def trace(self) -> float:
        """The trace of the inverse times K."""
        if not self.ratio:
            return float(self.weights @ self.kinship.matrix.diagonal())
        pairs = zip(self.kinship.families, self._inverses, strict=True)
        total = sum(np.vdot(family.matrix, inverses) for family, inverses in pairs)
        return float(total + sum(solver.trace() for solver in self.solvers))


def check_exact(n_people: int) -> None:
    if n_people > LARGEST_DENSE:
        raise InputError(
            f"the kinship joins {n_people:,} people in one block, and exact variances allow "
            f"{LARGEST_DENSE:,}; use a higher cutoff, or the method saige or combined"
        )


class Factored:
    """One block, by its Cholesky factor. ``noise`` is the share of a variance that may be error."""

    def __init__(self, block: Block, weights: Floats, ratio: float) -> None:
        self.people, self._weights, self._ratio = block.people, weights, ratio
        check_exact(n := len(weights))
        dtype = matrix_type(n)
        self.noise = 1e-4 if dtype == np.float32 else 1e-9
        if sparse.issparse(block.matrix):
            matrix = (ratio * block.matrix).astype(dtype).toarray()
        else:
            matrix = np.multiply(block.matrix, ratio, dtype=dtype, order="C")
        matrix.flat[:: n + 1] += 1 / weights
        self.factor = linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)

    def solve(self, columns: Floats) -> Floats:
        columns = columns.astype(self.factor.dtype)
        return linalg.cho_solve((self.factor, True), columns, check_finite=False)

    def halves(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two sets of rows, whose plain products are those of ``rows`` through the inverse."""
        columns = rows.T.astype(self.factor.dtype)
        white = linalg.solve_triangular(self.factor, columns, lower=True, check_finite=False).T
        return white, white

    def trace(self) -> float:
        (invert,) = linalg.get_lapack_funcs(["trtri"], [self.factor])
        inverse = invert(self.factor, lower=True)[0]
        squares = np.einsum("ij,ij->j", inverse, inverse, dtype=float)
        return float((1 - squares / self._weights).sum() / self._ratio)


class Iterated:
    """One block, by conjugate gradients, with Hutchinson's estimate of the trace.

    ``starts`` keeps the last solution of each shape, since a fit repeats similar solves.
    """

    noise = 1e-4

    def __init__(self, block: Block, weights: Floats, ratio: float, starts: dict) -> None:
        self.people, self._matrix, self._ratio, self.starts = *block, ratio, starts
        self._variances = 1 / weights[:, None]

    @cached_property
    def _scales(self) -> Floats:
        return 1 / (self._variances + self._ratio * self._matrix.diagonal()[:, None])

    def solve(self, columns: Floats, tolerance: float = 1e-6) -> Floats:
        x = self.starts.get(columns.shape, 0 * columns)
        residual = columns - self._apply(x) if x.any() else columns
        direction, size = self._scales * residual, _dots(residual, self._scales * residual)
        target = tolerance**2 * _dots(columns, self._scales * columns)
        for _ in range(len(x)):
            if (size <= target).all():
                break
            image = self._apply(direction)
            curvature = _dots(direction, image)
            if (curvature < 0).any():
                raise np.linalg.LinAlgError("the covariance is not positive definite")
            length = size / (curvature + 1e-300)
            x, residual = x + length * direction, residual - length * image
            size, last = _dots(residual, self._scales * residual), size
            direction = self._scales * residual + size / (last + 1e-300) * direction
        self.starts[columns.shape] = x
        return x

    def halves(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return rows, self.solve(rows.T.astype(float)).T

    def trace(self) -> float:
        """Probes estimate the diagonal of the inverse, scaled to be near 1."""
        signs = np.random.RandomState(0).choice([-1.0, 1.0], (len(self.people), N_PROBES))
        probes = signs * np.sqrt(self._variances)
        x = self.solve(probes, 1e-3)
        # The error of this form of z'Az is the square of that of x.
        inner = _dots(x, 2 * probes - self._apply(x)).mean()
        return float((len(x) - inner) / self._ratio)

    def _apply(self, x: Floats) -> Floats:
        return self._variances * x + self._ratio * _product(self._matrix, x)


def _product(matrix: Matrix, x: Floats) -> Floats:
    """In the matrix's own precision, which spares a copy of it."""
    return (matrix @ x.astype(matrix.dtype, copy=False)).astype(float, copy=False)


def _dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->j", a, b)


def _pairs(members: Integers) -> tuple[Integers, Integers]:
    size = members.shape[1]
    return np.repeat(members, size, axis=1).ravel(), np.tile(members, size).ravel()


def _inverted(families: Block, weights: Floats, ratio: float) -> Floats:
    size = families.people.shape[1]
    matrices = ratio * families.matrix + np.eye(size) / weights[families.people][..., None]
    inverses, positive = invert(matrices, np.zeros(families.people.shape))
    if not positive.all():
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    return inverses


def _checked(matrix: Matrix, n: int) -> Matrix:
    matrix = (
        sparse.csr_array(matrix, dtype=float) if sparse.issparse(matrix) else np.asarray(matrix)
    )
    if matrix.dtype != np.float32:
        matrix = matrix.astype(float, copy=False)
    if matrix.shape != (n, n):
        raise InputError(f"the kinship needs {n:,} rows and columns; got shape {matrix.shape}")
    # One random vector shows asymmetry or a missing value, without a copy of the matrix.
    probe = np.random.RandomState(0).standard_normal(n)
    image, mirrored = _product(matrix, probe), _product(matrix.T, probe)
    if not np.isfinite(image).all() or np.abs(image - mirrored).max() > 1e-3 * np.abs(image).max():
        raise InputError("the kinship must be symmetric, with no missing value")
    if matrix.diagonal().min() < 0 or not matrix.diagonal().any():
        raise InputError("the kinship needs a positive diagonal")
    return matrix
