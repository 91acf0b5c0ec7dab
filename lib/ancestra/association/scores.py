"""Scores of genotype columns, and their covariance, under a null model."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import linalg, sparse

from ancestra.association._products import cross_products
from ancestra.association.carriers import Alleles, Carriers, Table
from ancestra.association.covariance import Covariance
from ancestra.association.null_model import NullModel
from ancestra.core.algebra import Estimates, diagonal
from ancestra.core.arrays import Floats, Index, Integers

Shared = TypeVar("Shared")


class Scores(NamedTuple):
    """For each test, the terms' scores and covariance, and the least variance that is not noise.

    ``in_cases`` has each term's sum over cases.
    """

    score: Floats
    covariance: Floats
    floor: Floats
    in_cases: Floats

    def of_tests(self, tests: Index) -> "Scores":
        return Scores(*(part[tests] for part in self))

    def of_terms(self, terms: slice) -> "Scores":
        score, covariance, floor, in_cases = (part[:, terms] for part in self)
        return Scores(score, covariance[..., terms], floor, in_cases)

    def summed(self, slots: Integers) -> "Scores":
        """With the terms that share a slot added together."""
        add = (slots[:, None] == np.arange(slots.max() + 1)).astype(float)
        covariance = np.einsum("ai,tab,bj->tij", add, self.covariance, add, optimize=True)
        return Scores(self.score @ add, covariance, self.floor @ add, self.in_cases @ add)

    def estimates(self, wanted: np.ndarray | bool = True) -> Estimates:
        """One-step estimates of the ``wanted`` terms, each adjusted for the others."""
        return Estimates.one_step(self.score, self.covariance, np.where(wanted, self.floor, np.inf))


class Scorer:
    """g'(y - mu) / phi, and its variance g'Pg, where P is as in the null model.

    Without a ``covariance``, the variance is that of independent people with the model's means,
    times ``ratio``.
    """

    def __init__(
        self, model: NullModel, covariance: Covariance | None = None, *, ratio: float = 1
    ) -> None:
        rows, self._scale = model.design.rows, ratio / model.dispersion
        solved = covariance.solve(rows) if covariance else rows * model.weights
        factor = linalg.cholesky(solved @ rows.T, lower=True)
        residual = model.design.trait - model.mean
        residual -= linalg.cho_solve((factor, True), rows @ residual) @ solved
        projected = linalg.solve_triangular(factor, solved, lower=True)
        cases = model.design.trait * model.design.binary
        self._table = Table([residual / model.dispersion, cases, *projected])
        self._columns = np.arange(self._table.width)
        self._inverse_key = None if covariance else model.weights.tobytes()
        # Among independent people, the intercept's projected row is the weights over this.
        self._root_weight = None if covariance else factor[0, 0]
        inverse = covariance.family_inverse if covariance else sparse.diags_array(model.weights)
        self._diagonal = np.array(inverse.diagonal())
        relatives = sparse.csr_array(inverse - sparse.diags_array(self._diagonal))
        places = relatives.indptr.astype(np.int32), relatives.indices.astype(np.int32)
        self._relatives = (*places, relatives.data)
        self._blocks = covariance.solvers if covariance else []
        self._noise = max((block.noise for block in self._blocks), default=1e-9)

    @classmethod
    def exact(cls, model: NullModel) -> "Scorer":
        return cls(model, model.covariance(exact=True))

    @staticmethod
    def pool(scorers: Sequence["Scorer"]) -> None:
        """Give scorers of the same people one table, in which equal rows stand once.

        For ``Alleles`` with a memo, one pass over the carriers then serves them all.
        """
        places: dict[bytes, int] = {}
        rows: dict[int, Floats] = {}
        for scorer in scorers:
            for i, row in enumerate(scorer._table.rows()):
                place = places.setdefault(sha256(row.tobytes()).digest(), len(places))
                scorer._columns[i], rows[place] = place, row
        table = Table([*rows.values()])
        for scorer in scorers:
            scorer._table = table

    def __call__(self, alleles: Alleles, *, with_ancestry: bool = False) -> Scores:
        """Of each variant's columns; behind those of its window, ``with_ancestry``."""
        own = alleles.columns
        windows = alleles.window_columns[:, : None if with_ancestry else 0]
        index = np.hstack([windows[alleles.window], own])
        pooled, squares = _once(alleles, self._table, lambda: alleles.carriers.times(self._table))
        sums = pooled.take(self._columns, axis=1)[index]
        if self._root_weight and index.shape[1] == 1:
            products = self._root_weight * squares[index, self._columns[2], None]
        else:
            products = _once(alleles, self._inverse_key, lambda: self._products(alleles, index))
        covariance = products - np.einsum("tap,tbp->tab", sums[..., 2:], sums[..., 2:])
        floor = self._noise * self._scale * diagonal(products)
        return Scores(sums[..., 0], self._scale * covariance, floor, sums[..., 1])

    def _products(self, alleles: Alleles, index: Integers) -> Floats:
        """Through the inverse covariance, of each test's columns with each other."""
        n_columns = len(alleles.carriers.starts) - 1
        first, second = np.tril_indices(index.shape[1])
        # Each pair is computed once, and the column that serves many pairs stands on the right.
        pairs = index[:, second] * n_columns + index[:, first]
        distinct, place = np.unique(pairs, return_inverse=True)
        right, left = np.divmod(distinct, n_columns)
        values = self._of_pairs(alleles.carriers, left, right)[place.reshape(pairs.shape)]
        products = np.empty((*index.shape, index.shape[1]))
        products[:, first, second] = products[:, second, first] = values
        return products

    def _of_pairs(self, carriers: Carriers, left: Integers, right: Integers) -> Floats:
        total = cross_products(carriers, left, right, self._diagonal, *self._relatives)
        if self._blocks:
            used, (first, second) = np.unique([left, right], return_inverse=True)
            dense = carriers.dense(used, len(self._diagonal), np.dtype(np.float32))
            for block in self._blocks:
                one, other = block.halves(dense.take(block.people, axis=1))
                total += np.einsum("ij,ij->i", one[first], other[second], dtype=float)
        return total


def _once(alleles: Alleles, key: object, compute: Callable[[], Shared]) -> Shared:
    if alleles.memo is None or key is None:
        return compute()
    if key not in alleles.memo:
        alleles.memo[key] = compute()
    return alleles.memo[key]
