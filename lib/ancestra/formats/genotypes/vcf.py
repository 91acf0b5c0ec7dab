"""Calls and dosages from VCF text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ancestra.core.arrays import Integers
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.variants import Variants
from ancestra.formats.genotypes._vcf import read_calls
from ancestra.formats.genotypes.source import Batch, GenotypeFile, completed, in_batches
from ancestra.formats.genotypes.vcf_text import Record, VcfText

MOST_CALLS = 5_000_000  # in a batch, which holds their text


class VcfFile(GenotypeFile):
    def __init__(self, path: Path) -> None:
        self._text = VcfText(path)
        super().__init__(path, self._text.samples)

    def _records(self, size: int) -> Iterator[Batch]:
        size = min(size, 1 + MOST_CALLS // len(self.samples))
        return in_batches(((record.site, record) for record in self._text.records()), size)

    def _has_dosages(self, record: Record) -> bool:
        return "DS" in record.fields

    def _values(
        self, variants: Variants, records: np.ndarray, people: Integers | None
    ) -> np.ndarray:
        """The calls are needed only where a dosage is missing."""
        if not all(map(self._has_dosages, records)):
            return super()._values(variants, records, people)
        values = np.empty((len(records), len(self.samples)), np.float32)
        for row, record in enumerate(records):
            self._text.numbers(record, "DS", values[row], highest=2)
            if np.isnan(values[row]).any():
                values[row] = super()._values(variants[row : row + 1], records[row : row + 1], None)
        return values if people is None else values.take(people, 1)

    def _decode(self, variants: Variants, records: np.ndarray, want_dosages: bool) -> Genotypes:
        shape = len(records), len(self.samples)
        alleles, unphased = np.empty((*shape, 2), np.int8), np.empty(shape, np.uint8)
        has_calls = np.array([record.fields[0] == "GT" for record in records])
        for row in np.flatnonzero(has_calls).tolist():
            record = records[row]
            if (fault := read_calls(record.text, record.start, alleles[row], unphased[row])) >= 0:
                raise self._text.error(
                    record, fault, "a GT of one or two alleles that are 0, 1 or ."
                )
        called = Genotypes(variants, alleles, unphased.view(bool))
        if has_calls.all() and not want_dosages:
            return called
        dosages = np.full(shape, np.nan, np.float32)
        for row, record in enumerate(records):
            if "DS" in record.fields:
                self._text.numbers(record, "DS", dosages[row], highest=2)
            elif not has_calls[row]:
                raise InputError(f"{self.path}, line {record.line}: it has neither GT nor DS")
        return completed(called, dosages, has_calls)
