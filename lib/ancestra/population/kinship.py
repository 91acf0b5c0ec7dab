"""Relationship between people: PLINK's matrix, KING, and a sparse one adjusted for ancestry."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special
from threadpoolctl import threadpool_limits

from ancestra.core.arrays import (
    Booleans,
    Floats,
    Index,
    Integers,
    Singles,
    aligned_empty,
    matrix_type,
)
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Calls
from ancestra.core.workers import map_in_order
from ancestra.population import _king
from ancestra.population.patterns import Coding, Patterns, in_patterns

STRIP_CELLS, MOST_STRIP_ROWS = 40_000_000, 256
MAX_PAIRS_EACH = 500
Strip = tuple[int, np.ndarray]  # its first row, and the matrix's rows up to their diagonal block


class Pairs(NamedTuple):
    """Pairs of people, ``first`` after ``second`` in the cohort, whose value passed ``cutoff``."""

    first: Integers
    second: Integers
    value: Floats
    cutoff: float

    def matrix(self, n_people: int) -> sparse.csr_array:
        """The symmetric sparse matrix, with a diagonal of 1."""
        lower = sparse.csr_array((self.value, (self.first, self.second)), (n_people, n_people))
        return lower + lower.T + sparse.eye_array(n_people)


def standardised(calls: Calls, dtype: type = np.float64, *, scaled: bool = True) -> Coding:
    """(g - 2p) / sqrt(2p(1 - p)), and 0 for a missing call or a variant that does not vary."""
    p = calls.frequencies[:, None]
    centre: np.ndarray = (2 * p).astype(dtype)
    scale = np.where(p * (1 - p) > 0, 2 * p * (1 - p), np.inf) ** -0.5

    def code(block: Integers, variants: slice) -> np.ndarray:
        values = block - centre[variants]
        if scaled:
            values *= scale[variants].astype(dtype)
        return values * (block >= 0) if calls.has_missing else values

    return code


def relationship_strips(calls: Calls, threads: int | None = None) -> Iterator[Strip]:
    """PLINK 2's ``--make-rel``: the mean product of standardised genotypes over shared calls."""
    dtype, chunks = matrix_type(calls.n_people), in_patterns(calls, threads)
    code, ones = standardised(calls, dtype), np.ones((calls.n_people, 1), dtype)

    def strip(people: slice) -> Strip:
        total = np.zeros((people.stop, people.stop - people.start), dtype)
        shared = np.zeros_like(total) if calls.has_missing else np.array(calls.n_variants, dtype)
        for chunk in chunks:
            block = calls.block(chunk.variants, people.start, people.stop)
            chunk.by_person(code, code(block, chunk.variants), total)
            if calls.has_missing:  # a person's calls, less those that the other one lacks
                called = (block >= 0).astype(dtype)
                shared += called.sum(axis=0)
                chunk.missing_by_person(np.full((len(block), 1), -1, dtype), ones, called, shared)
        total /= np.maximum(shared, 1)
        return people.start, np.ascontiguousarray(total.T)

    return map_in_order(strip, _strip_rows(calls), threads)


def relationship_matrix(calls: Calls, *, threads: int | None = None) -> Floats:
    """The whole matrix of PLINK 2's ``--make-rel``. Siblings are near 0.5.

    >>> relationship_matrix(Calls(np.array([[0, 1, 2]]))).round(6).tolist()
    [[2.0, 0.0, -2.0], [0.0, 0.0, 0.0], [-2.0, 0.0, 2.0]]
    """
    return square(relationship_strips(calls, threads), calls.n_people)


def without_variants(
    matrix: Floats, calls: Calls, left_out: Booleans, threads: int | None = None
) -> Floats:
    """The relationship ``matrix`` of ``calls``, less the part that some of its variants make."""
    share = left_out.mean()
    rest = relationship_matrix(calls.of_variants(left_out), threads=threads)
    rest *= -share
    rest += matrix
    rest /= 1 - share
    return rest


def pairs_above(matrix: Floats, cutoff: float) -> Pairs:
    """The pairs of a whole matrix that reach ``cutoff``."""
    strips = ((start, matrix[start : start + 1000]) for start in range(0, len(matrix), 1000))
    return _pairs(strips, cutoff, len(matrix))


def king_strips(calls: Calls, threads: int | None = None) -> Iterator[Strip]:
    """KING-robust kinship, 1/2 - sum (g - g')² / (4 min(h, h')), with h heterozygous calls.

    It is that of PLINK 2's ``--make-king``. Siblings are near 0.25.
    """
    n, step = calls.n_people, 8 * _king.TILE
    shape = -(-n // _king.TILE), -(-calls.n_variants // 64), 3, _king.TILE
    bits = aligned_empty(*shape).view(np.uint64)
    bits[:] = 0
    for rows in calls.chunks():
        _king.add_bits(calls.block(rows), rows.start, bits)

    def strip(start: int) -> Strip:
        return start, _king.king_rows(bits, start, min(start + step, n))

    return map_in_order(strip, range(0, n, step), threads)


def king_pairs(calls: Calls, cutoff: float = 0.0884, *, threads: int | None = None) -> Pairs:
    """The pairs whose KING kinship reaches ``cutoff``; by default, second degree or closer."""
    return _pairs(king_strips(calls, threads), cutoff, calls.n_people)


def adjusted_kinship(
    calls: Calls, axes: Floats, cutoff: float = 0.125, *, threads: int | None = None
) -> Pairs:
    """Relatives, by the correlation of their genotypes after ancestry is regressed out.

    The scale is that of the relationship matrix, with a diagonal of 1. With few variants, chance
    alone carries unrelated pairs past ``cutoff``. It is then raised until only about one such
    pair is expected for every 1,000 people, and the result gives the cutoff that was used.

    Parameters
    ----------
    axes
        The ancestry of each person, such as ``principal_components(calls).ancestry_axes``.
    """
    n, rows = calls.n_people, _strip_rows(calls)
    spread = np.unique(np.linspace(0, n - 1, min(n, 600)).astype(int))
    with threadpool_limits(1):  # the strips have the threads
        residuals = _Residuals(calls, axes, threads)
        scale = np.concatenate([*map_in_order(residuals.scale, rows, threads)])

        def strip(people: slice) -> Strip:
            total = residuals.products(people)
            total *= scale[people]
            total *= scale[: people.stop, None]
            return people.start, np.ascontiguousarray(total.T)

        def sampled(variants: slice) -> Singles:
            values = residuals.of(calls.block(variants).take(spread, 1), variants, spread)
            values *= scale[spread]
            return values.T @ values

        limit = _chance_limit(np.asarray(sum(map_in_order(sampled, calls.chunks(), threads))), n)
        return _pairs(map_in_order(strip, rows, threads), max(cutoff, limit), n)


class _Residuals:
    """R = Z - S B' at the calls, and 0 elsewhere.

    Z has the centred calls, B is an orthonormal basis of ancestry, and S = Z B has the slopes.
    """

    def __init__(self, calls: Calls, axes: Floats, threads: int | None) -> None:
        self._calls, self._chunks = calls, in_patterns(calls, threads)
        self._code = standardised(calls, np.float32, scaled=False)
        basis = np.linalg.qr(np.column_stack([np.ones(calls.n_people), axes]))[0]
        code = standardised(calls, scaled=False)
        slopes = map_in_order(lambda chunk: chunk.by_variant(code, basis), self._chunks, threads)
        self._basis, self._slopes = basis.astype(np.float32), np.vstack([*slopes], dtype=np.float32)

    def of(self, block: Integers, variants: slice, people: Index) -> Singles:
        values = self._code(block, variants)
        values -= self._slopes[variants] @ self._basis[people].T
        return values * (block >= 0) if self._calls.has_missing else values

    def scale(self, people: slice) -> Singles:
        """What turns their products into correlations."""
        squares = n_called = 0
        for _, block, values in self._blocks(people):
            squares += np.square(values).sum(axis=0, dtype=float)
            n_called += (block >= 0).sum(axis=0, dtype=np.int32)
        # Two people share about the product of their call rates, which must not shrink their value.
        variance = np.maximum(squares * np.divide(n_called, self._calls.n_variants), 1e-12)
        return np.asarray(variance**-0.5, np.float32)

    def products(self, people: slice) -> Singles:
        """The columns of R'R for these people, down to the last of them."""
        total = np.zeros((people.stop, people.stop - people.start), np.float32)
        fitted = np.zeros((self._basis.shape[1], total.shape[1]), np.float32)
        for chunk, _, values in self._blocks(people):
            slopes = self._slopes[chunk.variants]
            chunk.by_person(self._code, values, total)
            chunk.missing_by_person(slopes, self._basis, values, total)
            fitted += slopes.T @ values
        total -= self._basis[: people.stop] @ fitted
        return total

    def _blocks(self, people: slice) -> Iterator[tuple[Patterns, Integers, Singles]]:
        for chunk in self._chunks:
            block = self._calls.block(chunk.variants, people.start, people.stop)
            yield chunk, block, self.of(block, chunk.variants, people)


def _chance_limit(correlations: np.ndarray, n_people: int) -> float:
    """Extrapolate the upper tail of a sample of pairs, nearly all unrelated, as a normal one."""
    values = correlations[np.tril_indices(len(correlations), -1)]
    if len(values) < 100:
        return 0
    median, upper = np.quantile(values, [0.5, special.ndtr(1)])
    z = -special.ndtri(max(1, n_people / 1000) / (n_people * (n_people - 1) / 2))
    return float(median + 1.1 * z * (upper - median))  # shared tracts make the tail a little heavy


def _strip_rows(calls: Calls) -> list[slice]:
    n = calls.n_people
    step = max(min(STRIP_CELLS // n // 64 * 64, MOST_STRIP_ROWS), 64)
    return [slice(start, min(start + step, n)) for start in range(0, n, step)]


def square(strips: Iterator[Strip], n_people: int) -> Floats:
    matrix = None
    for start, strip in strips:
        matrix = np.empty((n_people, n_people), strip.dtype) if matrix is None else matrix
        stop = start + len(strip)
        matrix[start:stop, :stop], matrix[:start, start:stop] = strip, strip[:, :start].T
    assert matrix is not None
    return matrix


def _pairs(strips: Iterator[Strip], cutoff: float, n_people: int) -> Pairs:
    found, n_found = [], 0
    for start, strip in strips:
        row, column = np.divmod(np.flatnonzero(strip >= cutoff), strip.shape[1])
        below = column < row + start
        found.append(
            (row[below] + start, column[below], strip[row[below], column[below]].astype(float))
        )
        n_found += below.sum()
        if n_found > MAX_PAIRS_EACH * n_people:
            raise InputError(
                f"a cutoff of {cutoff:.3g} keeps over {MAX_PAIRS_EACH} relatives for each person; "
                "raise it, or use more variants"
            )
    first, second, value = map(np.concatenate, zip(*found, strict=True))
    return Pairs(first, second, value, cutoff)
