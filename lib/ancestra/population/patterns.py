"""Products with a matrix of calls, several variants at a time."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import DTypeLike

from ancestra.core.arrays import Integers, aligned_empty
from ancestra.core.genotypes import Calls
from ancestra.core.workers import map_in_order
from ancestra.population import _patterns
from ancestra.population._patterns import BATCH, ROW_BYTES, TABLE_ROWS

CHUNK = 3200  # variants, which make whole batches of groups of four or of five
PEOPLE_AT_ONCE = 1024
EVERY_CALL = np.array([[0, 1, 2, -1]], np.int8)
Coding = Callable[[Integers, slice], np.ndarray]  # from a block of calls and its variants


class Patterns:
    """The calls of some ``variants``. A byte has a person's at five, or four if any may be missing.

    Such a group has at most 256 patterns, however many people there are. So its part of a product
    is worked out once for each pattern, and a person then costs one addition for the whole group.

    Z is the matrix that ``code`` makes of the calls, with a row for each variant. Each entry must
    depend only on its variant and its call. Products have the precision of their ``values``.
    """

    def __init__(self, calls: Calls, variants: slice) -> None:
        self.variants, self._n_variants = variants, len(calls.frequencies[variants])
        self._base, self._n_digits = (4, 4) if calls.has_missing else (3, 5)
        n_groups = BATCH * -(-self._n_variants // (BATCH * self._n_digits))
        self._bytes = np.zeros((n_groups, calls.n_people), np.uint8)
        for start in range(0, calls.n_people, PEOPLE_AT_ONCE):
            own = self._bytes[:, start : start + PEOPLE_AT_ONCE]
            block = calls.block(variants, start, start + own.shape[1]).view(np.uint8) & 3
            for digit in range(self._n_digits):
                rows = block[digit :: self._n_digits]
                own[: len(rows)] += rows * self._base**digit

    def by_person(self, code: Coding, values: np.ndarray, out: np.ndarray) -> None:
        """Add Z' values to ``out``, which has a row for each of the first people."""
        levels, tables = self._levels(code, values.dtype), _rows(BATCH * TABLE_ROWS, values.dtype)
        part = _rows(len(out), values.dtype)
        for own, total in _tiles(values, out):
            part[:] = 0
            grouped = self._grouped(own, part.shape[1], values.dtype)
            _patterns.add_by_person(self._bytes, levels, grouped, tables, part)
            total += part[:, : own.shape[1]]

    def by_variant(self, code: Coding, values: np.ndarray) -> np.ndarray:
        """Z values."""
        levels, tables = self._levels(code, values.dtype), _rows(BATCH * TABLE_ROWS, values.dtype)
        product = np.empty((self._n_variants, values.shape[1]), values.dtype)
        padded = _rows(len(values), values.dtype)
        for own, total in _tiles(values, product):
            padded[:, : own.shape[1]], padded[:, own.shape[1] :] = own, 0
            part = np.zeros((*levels.shape[:2], padded.shape[1]), values.dtype)
            _patterns.add_by_variant(self._bytes, levels, padded, tables, part)
            total[:] = part.reshape(-1, padded.shape[1])[: len(total), : own.shape[1]]
        return product

    def missing_by_person(
        self, left: np.ndarray, right: np.ndarray, values: np.ndarray, out: np.ndarray
    ) -> None:
        """Add M' values to ``out``, where M is left right' at missing calls and 0 elsewhere."""
        if self._base == 4:
            left, right, values = map(np.ascontiguousarray, (left, right, values))
            _patterns.add_missing(self._bytes, left, right, values, out)

    def _levels(self, code: Coding, dtype: DTypeLike) -> np.ndarray:
        return self._grouped(code(EVERY_CALL, self.variants)[:, : self._base], self._base, dtype)

    def _grouped(self, rows: np.ndarray, width: int, dtype: DTypeLike) -> np.ndarray:
        """From a row for each variant to ``(n_groups, n_digits, width)``, padded with 0."""
        padded = np.zeros((len(self._bytes) * self._n_digits, width), dtype)
        padded[: len(rows), : rows.shape[1]] = rows
        return padded.reshape(-1, self._n_digits, width)


def in_patterns(calls: Calls, threads: int | None) -> list[Patterns]:
    """All the variants, a chunk at a time."""
    chunks = (slice(start, start + CHUNK) for start in range(0, calls.n_variants, CHUNK))
    return list(map_in_order(lambda variants: Patterns(calls, variants), chunks, threads))


def _rows(n_rows: int, dtype: DTypeLike) -> np.ndarray:
    return aligned_empty(n_rows, ROW_BYTES // 8).view(dtype)


def _tiles(values: np.ndarray, out: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The same columns of both, as many at a time as a table has."""
    width = ROW_BYTES // values.itemsize
    for start in range(0, values.shape[1], width):
        yield values[:, start : start + width], out[:, start : start + width]
