"""Genotypes as lists of carriers, so that a rare variant costs little."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ancestra.association import _carriers
from ancestra.association._products import column_sums
from ancestra.core.arrays import Booleans, Floats, Integers, Singles, aligned_empty
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.phase import chance_on_first
from ancestra.core.tracts import UNCOVERED

CARRIER = 0.2  # a smaller dosage does not make a carrier


class Carriers(NamedTuple):
    """Sparse columns: column j has ``values`` for ``people`` from ``starts[j]`` to the next."""

    starts: Integers
    people: Integers
    values: Singles

    @classmethod
    def of_rows(cls, rows: np.ndarray) -> "Carriers":
        zeros, twos, _, _ = _carriers.count_values(rows)
        return _listed(rows, np.zeros(len(rows), bool), zeros, twos)

    def tally(self, n_codes: int) -> Floats:
        """Before unknown entries are filled: carriers, the known sum, and each code's count."""
        return _carriers.tally_entries(self.starts, self.values, n_codes, CARRIER)

    def times(self, table: "Table") -> list[Floats]:
        """The sum over people of each column times each of the table's; and of each squared."""
        return [sums[:, : table.width] for sums in column_sums(self, table.groups)]

    def dense(self, columns: Integers, n_people: int, dtype: np.dtype) -> np.ndarray:
        """Some columns, as rows."""
        rows = np.zeros((len(columns), n_people), dtype)
        for row, start, stop in zip(rows, *self.starts[[columns, columns + 1]], strict=True):
            row[self.people[start:stop]] = self.values[start:stop]
        return rows


class Table:
    """Rows of values for each person, stored eight to a cache line."""

    def __init__(self, rows: Sequence[np.ndarray]) -> None:
        self.width = len(rows)
        self.groups = aligned_empty(-(-self.width // 8), len(rows[0]), 8)
        self.groups[-1] = 0
        for i, row in enumerate(rows):
            self.groups[i // 8, :, i % 8] = row

    def rows(self) -> Iterator[Floats]:
        return (self.groups[i // 8, :, i % 8] for i in range(self.width))


class Alleles(NamedTuple):
    """Some variants, with K columns each: the copies of one allele on each ancestry.

    That allele is ALT, or REF where ``flipped``. A missing call holds its expected value. Behind
    these columns stand K - 1 for each window of local ancestry: the haplotypes of every ancestry
    but the last. Without local ancestry K is 1. So it is in effect where a variant is not
    ``covered``, since all its haplotypes are then given to the first ancestry.
    """

    carriers: Carriers
    flipped: Booleans
    copies: Floats  # (n_variants, K), the columns' sums
    n_haplotypes: Floats  # (n_variants, K)
    n_called: Floats  # people
    window: Integers
    covered: Booleans
    has_carrier: Booleans
    varies: Booleans  # (n_variants, K): whether both alleles are certainly on the ancestry
    unphased: Booleans  # whether some allele's ancestry is unknown for want of phase
    memo: dict[object, Any] | None = None  # sums that several traits' tests have in common

    @property
    def columns(self) -> Integers:
        return np.arange(self.copies.size).reshape(self.copies.shape)

    @property
    def window_columns(self) -> Integers:
        """Of shape ``(n_windows, K - 1)``."""
        columns = np.arange(self.copies.size, len(self.carriers.starts) - 1)
        return columns.reshape(self.window.max() + 1, -1)

    @property
    def sign(self) -> Floats:
        """What turns an effect of the counted allele into that of ALT."""
        return 1 - 2.0 * self.flipped

    @property
    def minor_copies(self) -> Floats:
        """The count of each ancestry's own rarer allele."""
        return np.minimum(self.copies, self.n_haplotypes - self.copies)

    @property
    def minor_count(self) -> Floats:
        """Over all ancestries."""
        copies = self.copies.sum(axis=1)
        return np.minimum(copies, self.n_haplotypes.sum(axis=1) - copies)

    def frequency(self, copies: Floats, n_haplotypes: Floats | float) -> Floats:
        """ALT's frequency, from sums of shape ``(n_variants, ...)`` of the counted allele."""
        share = copies / np.where(np.asarray(n_haplotypes) > 0, n_haplotypes, np.nan)
        return np.where(self.n_called > 0, np.abs(self.flipped - share.T), np.nan).T


def whole_alleles(values: np.ndarray, *, rounded: bool = False) -> Alleles:
    """The minor allele's copies, from int8 counts or float32 dosages of ALT.

    A missing value is negative or NaN. It takes the mean, ``rounded`` if that is asked for.
    """
    n_variants, n_people = values.shape
    zeros, twos, below, above = _carriers.count_values(values)
    carriers = _listed(values, above > below, zeros, twos)
    n_carriers, known, _, n_missing = carriers.tally(2).T
    mean = known / np.maximum(n_people - n_missing, 1)
    filled = np.floor(mean + 0.5) if rounded else mean
    if n_missing.any():
        _carriers.fill_unknown(carriers.starts, carriers.values, np.column_stack([filled] * 2))
    return Alleles(
        carriers,
        above > below,
        (known + n_missing * filled)[:, None],
        np.full((n_variants, 1), 2.0 * n_people),
        n_people - n_missing,
        np.zeros(n_variants, int),
        np.ones(n_variants, bool),
        n_carriers > 0,
        n_carriers[:, None] > 0,
        np.zeros(n_variants, bool),
    )


def alleles_by_ancestry(
    genotypes: Genotypes, codes: Integers, window: Integers, k: int, *, minor: bool
) -> Alleles:
    """The copies of ALT, or of the ``minor`` allele, on each of ``k`` ancestries.

    ``codes`` has shape ``(n_windows, n_people, 2)``, and ``window`` gives each variant's, or -1.
    A missing call takes each haplotype's ancestry's frequency. An unphased heterozygote of two
    ancestries is shared between them by their frequencies.
    """
    m, n = genotypes.unphased.shape
    alleles = np.ascontiguousarray(genotypes.alleles, np.int8).reshape(m, 2 * n)
    pairs, covered = np.ascontiguousarray(codes, np.int8).reshape(-1, 2 * n), window != UNCOVERED
    if pairs.view(np.uint8).max(initial=0) >= k:
        raise InputError(f"with {k} ancestries, every code must be one of 0 to {k - 1}")
    if not covered.all():
        pairs = np.vstack([np.zeros((1, 2 * n), np.int8), pairs])
        window = window + 1
    pairs, window = pairs[: window.max() + 1], window.astype(np.int64)
    flipped = _ref_is_minor(alleles) if minor else np.zeros(m, bool)
    rows = np.empty((m * k + len(pairs) * (k - 1), n), np.int8)
    unphased = np.ascontiguousarray(genotypes.unphased).view(np.uint8)
    split = rows[: m * k].reshape(m, k, n)
    _carriers.split_by_ancestry(alleles, (~flipped).view(np.uint8), unphased, pairs, window, split)
    _carriers.count_haplotypes(pairs, rows[m * k :].reshape(len(pairs), k - 1, n))
    carriers = Carriers.of_rows(rows)
    tally = carriers.tally(2 + k)[:, 1:]
    held = tally[m * k :, 0].reshape(len(pairs), k - 1)[window]
    held = np.column_stack([held, 2 * n - held.sum(axis=1)])
    own = tally[: m * k].reshape(m, k, -1)
    known, missing, unsure = own[..., 0], own[..., 1] + 2 * own[..., 2], own[..., 3:]
    copies = known
    if own[..., 1:].any():
        copies = held * _fill_by_ancestry(carriers, known, unsure, held - missing)
    varies = (known > 0) & (held - missing - unsure.sum(axis=2) > known)
    facts = copies.sum(axis=1) > 0, varies, (unsure.sum(axis=(1, 2)) > 0) & covered
    n_called = n - missing.sum(axis=1) / 2
    return Alleles(carriers, flipped, copies, held, n_called, window, covered, *facts)


def _ref_is_minor(alleles: Integers) -> Booleans:
    n_ref = _carriers.count_values(alleles)[0]
    flipped = 2 * n_ref < alleles.shape[1]
    flipped[flipped] = n_ref[flipped] < [np.count_nonzero(row == 1) for row in alleles[flipped]]
    return flipped


def _fill_by_ancestry(
    carriers: Carriers, known: Floats, unphased: Floats, called: Floats
) -> Floats:
    """Give unknown entries their expected values, and return each ancestry's frequency."""
    # Each unphased person stands in two columns, so half of each count is an ordered pair's.
    on_own = chance_on_first(known, unphased / 2, called)
    frequency = (known + (unphased * on_own).sum(axis=2)) / np.maximum(called, 1)
    expected = np.dstack([frequency, 2 * frequency, on_own])
    _carriers.fill_unknown(carriers.starts, carriers.values, expected.reshape(known.size, -1))
    return frequency


def _listed(rows: np.ndarray, flipped: Booleans, zeros: Integers, twos: Integers) -> Carriers:
    sizes = rows.shape[1] - np.where(flipped, twos, zeros)
    starts = np.append(0, np.cumsum(sizes, dtype=np.int64))
    return Carriers(starts, *_carriers.list_entries(rows, 2 * flipped.view(np.int8), starts))
