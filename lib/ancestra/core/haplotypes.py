"""Phased genotypes at one bit an allele, and reference panels of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ancestra.core.arrays import Floats, Index, Integers, Words
from ancestra.core.errors import InputError, require_known
from ancestra.core.variants import Variants


@dataclass(frozen=True)
class Haplotypes:
    """Rows 2i and 2i + 1 of ``words`` are person i's. Variant v is bit v % 64 of word v // 64.

    >>> haplotypes = Haplotypes.pack([[0, 1, 1], [0, 0, 1]])
    >>> haplotypes.genotypes().tolist(), haplotypes.frequencies().tolist()
    ([[0, 1, 2]], [0.0, 0.5, 1.0])
    """

    words: Words
    n_variants: int

    @classmethod
    def pack(cls, alleles: ArrayLike) -> "Haplotypes":
        """From 0 (REF) and 1 (ALT), of shape ``(2 * n_people, n_variants)``."""
        alleles = np.asarray(alleles)
        flags = alleles.astype(bool, copy=False)
        if (
            alleles.ndim != 2
            or len(alleles) % 2
            or (flags is not alleles and (flags != alleles).any())
        ):
            raise InputError("haplotypes need two rows of 0s and 1s for each person")
        n_variants = alleles.shape[1]
        padded = np.zeros((len(alleles), -(-n_variants // 64) * 8), np.uint8)
        padded[:, : -(-n_variants // 8)] = np.packbits(flags, axis=1, bitorder="little")
        return cls(padded.view(np.uint64), n_variants)

    @classmethod
    def joined(cls, parts: Sequence["Haplotypes"]) -> "Haplotypes":
        """The same people at the variants of each part in turn."""
        starts = range(0, parts[0].n_people, 1000)
        rows = ([part.of_people(slice(i, i + 1000)).alleles() for part in parts] for i in starts)
        words = np.vstack([cls.pack(np.hstack(row).view(bool)).words for row in rows])
        return cls(words, sum(part.n_variants for part in parts))

    @property
    def n_people(self) -> int:
        return len(self.words) // 2

    def alleles(self) -> Integers:
        """0 and 1, of shape ``(2 * n_people, n_variants)``."""
        return np.unpackbits(self.words.view(np.uint8), 1, self.n_variants, bitorder="little")

    def genotypes(self) -> Integers:
        """ALT counts, of shape ``(n_people, n_variants)``."""
        alleles = self.alleles()
        return alleles[0::2] + alleles[1::2]

    def counts_in_turn(self) -> Iterator[Integers]:
        """The same as int8, in blocks of shape ``(n_variants, n_people)``."""
        for word in range(0, self.words.shape[1], 8):
            size = min(512, self.n_variants - 64 * word)
            part = Haplotypes(np.ascontiguousarray(self.words[:, word : word + 8]), size)
            yield np.ascontiguousarray(part.genotypes().T).view(np.int8)

    def frequencies(self) -> Floats:
        """The ALT frequency of each variant."""
        parts = np.array_split(self.words, 1 + self.words.size // 500_000)
        counts = (Haplotypes(part, self.n_variants).alleles().sum(0, np.int32) for part in parts)
        return sum(counts, np.zeros(self.n_variants)) / len(self.words)

    def of_people(self, people: Index) -> "Haplotypes":
        pairs = self.words.reshape(self.n_people, 2, -1)[people]
        return Haplotypes(pairs.reshape(2 * len(pairs), self.words.shape[1]), self.n_variants)

    def at_variants(self, variants: Index) -> "Haplotypes":
        columns = np.arange(self.n_variants)[variants]
        shift, rows = (columns % 8).astype(np.uint8), self.words.view(np.uint8)
        is_run = len(columns) and (np.diff(columns) == 1).all()

        def alleles(part: np.ndarray) -> Integers:
            if not is_run:
                return part.take(columns // 8, 1) >> shift & 1
            whole = part[:, columns[0] // 8 : columns[-1] // 8 + 1]
            return np.unpackbits(whole, 1, bitorder="little")[:, shift[0] :][:, : len(columns)]

        step = 2 * (1 + 10_000_000 // max(len(columns), 1))  # so that little is unpacked at once
        parts = (alleles(rows[i : i + step]) for i in range(0, len(rows) or 1, step))
        words = [Haplotypes.pack(part.view(bool)).words for part in parts]
        return Haplotypes(np.concatenate(words), len(columns))


@dataclass(frozen=True)
class Panel:
    """Haplotypes with their variants and each person's population.

    ``left_out`` counts, by reason, what the source held and the panel does not.
    """

    haplotypes: Haplotypes
    variants: Variants
    populations: np.ndarray
    left_out: dict[str, int] = field(default_factory=dict)

    @property
    def population_names(self) -> list[str]:
        return np.unique(self.populations).tolist()

    def of_populations(self, names: Sequence[str]) -> Haplotypes:
        """The haplotypes of everyone in these populations."""
        return self.only(names).haplotypes

    def of_people(self, people: Index) -> "Panel":
        haplotypes = self.haplotypes.of_people(people)
        return replace(self, haplotypes=haplotypes, populations=self.populations[people])

    def only(self, names: Sequence[str]) -> "Panel":
        """The panel of these populations."""
        require_known("population", names, self.population_names)
        return self.of_people(np.isin(self.populations, names))

    def at_variants(self, index: Index) -> "Panel":
        haplotypes = self.haplotypes.at_variants(index)
        return replace(self, haplotypes=haplotypes, variants=self.variants[index])


@dataclass(frozen=True)
class AlleleCounts:
    """ALT counts of shape ``(n_populations, n_variants)``, and each population's haplotypes."""

    populations: list[str]
    alt: Integers
    n_haplotypes: Integers

    def frequencies(self, names: Sequence[str]) -> Floats:
        """ALT frequencies in these populations together."""
        require_known("population", names, self.populations)
        rows = np.isin(self.populations, names)
        return self.alt[rows].sum(axis=0) / self.n_haplotypes[rows].sum()
