"""PLINK's BED and PGEN files, through pgenlib. In a ``.bim``, A1 is ALT."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pgenlib

from ancestra.core.arrays import Booleans, Integers
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.variants import Variants
from ancestra.formats.genotypes.plink_text import read_columns
from ancestra.formats.genotypes.source import Batch, GenotypeFile, commas
from ancestra.formats.text import require_file

# The columns of files without a header line, and the ones that we need of each.
BIM, SITE = ["CHROM", "ID", "CM", "POS", "ALT", "REF"], ["CHROM", "POS", "ID", "REF", "ALT"]
FAM = ["FID", "IID"]
PGEN_BLOCK = 65_536
HETEROZYGOTE = np.array([0, 1], np.int8).view(np.uint16)[0]


class PlinkFile(GenotypeFile):
    def __init__(self, path: Path) -> None:
        self._is_bed = path.suffix.lower() == ".bed"
        self._sites_path = _beside(require_file(path), ".bim" if self._is_bed else ".pvar")
        self._dosages = not self._is_bed and _lists_dosages(path)
        people = read_columns(_beside(path, ".fam" if self._is_bed else ".psam"), FAM, ["IID"])
        super().__init__(path, [name for (names,) in people for name in names])

    @property
    def n_variants(self) -> int:
        return len(self._n_alleles)

    @cached_property
    def _n_alleles(self) -> Integers:
        batches = read_columns(self._sites_path, BIM, SITE, ["ALT"])
        n_alleles = np.hstack([np.empty(0, np.uint16), *(2 + commas(x) for (x,) in batches)])
        self._check_size(len(n_alleles))
        return n_alleles

    @cached_property
    def _reader(self) -> Any:
        offsets = None
        if (self._n_alleles > 2).any():
            offsets = np.append(np.uintp(0), self._n_alleles.cumsum(dtype=np.uintp))
        counts = len(self.samples), self.n_variants
        return pgenlib.PgenReader(bytes(self.path), *counts, None, offsets)

    @contextmanager
    def _reading(self, people: Integers | None) -> Iterator[Any]:
        """The reader, set to some people in the file's order."""
        try:
            self._reader.change_sample_subset(None if people is None else people.astype(np.uint32))
            yield self._reader
        except RuntimeError as error:
            raise InputError(
                f"{self.path} is damaged, or does not go with the files beside it "
                f"({str(error).strip()})"
            ) from None

    def _records(self, size: int) -> Iterator[Batch]:
        rows = np.arange(self.n_variants, dtype=np.uint32)
        for sites in read_columns(self._sites_path, BIM, SITE):
            n_batches = -(-len(sites[0]) // size)
            own, rows = np.split(rows, [len(sites[0])])
            for *part, records in zip(
                *(np.array_split(x, n_batches) for x in (*sites, own)), strict=True
            ):
                yield part, records

    def _has_dosages(self, record: int) -> bool:
        return self._dosages

    def _genotypes(
        self, variants: Variants, records: Integers, people: Integers | None, dosages: bool
    ) -> Genotypes:
        if not _is_ascending(people):
            return super()._genotypes(variants, records, people, dosages)
        return self._decode(variants, records, dosages, people)

    def _counts(self, variants: Variants, records: Integers, people: Integers | None) -> Integers:
        return np.maximum(self._read(records, people, False), -1)

    def _values(self, variants: Variants, records: Integers, people: Integers | None) -> np.ndarray:
        return self._read(records, people, self._dosages)

    def _read(self, records: Integers, people: Integers | None, dosages: bool) -> np.ndarray:
        if people is not None and not _is_ascending(people):
            return self._read(records, None, dosages).take(people, 1)
        rows, shape = np.ascontiguousarray(records), self._shape(records, people)
        values = np.empty(shape, np.float32 if dosages else np.int8)
        with self._reading(people) as reader:
            (reader.read_dosages_list if dosages else reader.read_list)(rows, values)
        return values

    def _decode(
        self, variants: Variants, records: Integers, dosages: bool, people: Integers | None = None
    ) -> Genotypes:
        rows, shape = np.ascontiguousarray(records), self._shape(records, people)
        with self._reading(people) as reader:
            if reader.hardcall_phase_present():
                called = Genotypes(variants, *_phased_calls(reader, rows, shape[1]))
            else:
                reader.read_list(rows, counts := np.empty(shape, np.int8))
                called = Genotypes.from_counts(variants, counts)
        if not dosages:
            return called
        values = self._values(variants, records, people)
        return replace(called, dosages=np.where(values < 0, np.nan, values).astype(np.float32))

    def _shape(self, records: Integers, people: Integers | None) -> tuple[int, int]:
        return len(records), len(self.samples if people is None else people)

    def _check_size(self, n_variants: int) -> None:
        expected, found = 3 + n_variants * -(-len(self.samples) // 4), self.path.stat().st_size
        if not n_variants or (self._is_bed and found != expected):
            raise InputError(
                f"{self.path} has {found:,} bytes, which does not fit the {n_variants:,} variants "
                f"and {len(self.samples):,} people of the files beside it"
            )


def _is_ascending(people: Integers | None) -> bool:
    """pgenlib picks people itself only if they are in the file's order."""
    return people is None or (len(people) > 0 and bool((np.diff(people) > 0).all()))


def _phased_calls(reader: Any, rows: np.ndarray, n: int) -> tuple[Integers, Booleans]:
    """pgenlib gives four bytes an allele, so narrow a few rows at a time, while in cache."""
    alleles, unphased = np.empty((len(rows), 2 * n), np.int8), np.zeros((len(rows), n), bool)
    step = 1 + 60_000 // n
    wide, phased = np.empty((step, 2 * n), np.int32), np.empty((step, n), np.uint8)
    for start in range(0, len(rows), step):
        part, size = slice(start, start + step), min(step, len(rows) - start)
        reader.read_alleles_and_phasepresent_list(rows[part], wide[:size], phased[:size])
        alleles[part] = wide[:size]
        if not phased[:size].min():  # which is also so where a call is missing
            np.maximum(alleles[part], -1, out=alleles[part])
            unphased[part] = (phased[:size] == 0) & (alleles[part].view(np.uint16) == HETEROZYGOTE)
    return alleles.reshape(-1, n, 2), unphased


def _beside(path: Path, suffix: str) -> Path:
    names = [path.with_suffix(suffix + packing) for packing in ("", ".gz", ".zst")]
    return next(filter(Path.exists, names), names[0])


def _lists_dosages(path: Path) -> bool:
    """Whether a record of a PGEN file has dosages, by the types in its header.

    Layouts that PLINK 2 does not write by default are taken to have some.
    """
    with path.open("rb") as stream:
        mode, n_variants, control = struct.unpack("<2xBI4xB", stream.read(12).ljust(12))
        if mode != 0x10 or control & 12 != 4:  # with 4-bit types there is no room for dosages
            return not (mode in (1, 2) or (mode == 0x10 and control & 12 == 0))
        starts, others = range(0, n_variants, PGEN_BLOCK), 1 + (control & 3) + (control >> 4 & 3)
        stream.seek(8 * len(starts), 1)
        for size in (min(PGEN_BLOCK, n_variants - start) for start in starts):
            if (np.frombuffer(stream.read(size), np.uint8) & 0x60).any():
                return True
            stream.seek(others * size + (control >> 6 == 3) * -(-size // 8), 1)
    return False
