"""Calls and dosages from BCF, through htslib."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from cyvcf2.cyvcf2 import VCF, set_htslib_log_level

from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.variants import Variants
from ancestra.formats.genotypes.source import Batch, GenotypeFile, Site, completed, in_batches
from ancestra.formats.text import require_file

HAPLOID = -2  # what cyvcf2 gives for a second allele that does not exist


class BcfFile(GenotypeFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, _open(path).samples)

    def _records(self, size: int) -> Iterator[Batch]:
        return in_batches(self._sites(), size)

    def _sites(self) -> Iterator[tuple[Site, Any]]:
        reader, place = _open(self.path), "its header"
        try:
            for record in reader:
                place = f"{record.CHROM}:{record.POS}"
                alt = ",".join(record.ALT) or "."
                yield (record.CHROM, record.POS, record.ID or ".", record.REF, alt), record
        except Exception:  # cyvcf2 raises plain Exception
            raise InputError(f"{self.path} is damaged or cut short after {place}") from None

    def _has_dosages(self, record: Any) -> bool:
        return "DS" in record.FORMAT

    def _decode(self, variants: Variants, records: np.ndarray, want_dosages: bool) -> Genotypes:
        shape = len(records), len(self.samples)
        alleles, unphased = np.empty((*shape, 2), np.int8), np.zeros(shape, bool)
        dosages = np.full(shape, np.nan, np.float32)
        has_calls = np.array(["GT" in record.FORMAT for record in records])
        for row, record in enumerate(records):
            if has_calls[row]:
                *called, phased = record.genotype.array().T
                first, second = called[0], np.where(called[-1] == HAPLOID, called[0], called[-1])
                alleles[row, :, 0], alleles[row, :, 1] = first, second
                unphased[row] = (first + second == 1) & (phased == 0)
            if "DS" in record.FORMAT and (want_dosages or not has_calls[row]):
                dosages[row] = record.format("DS")[:, 0]
            if not (len(called) <= 2 if has_calls[row] else "DS" in record.FORMAT):
                place = f"{self.path}, {record.CHROM}:{record.POS}"
                raise InputError(f"{place}: it needs DS, or a GT of one or two alleles")
        for row, _ in np.argwhere((dosages < 0) | (dosages > 2.001))[:1]:
            place = f"{self.path}, {records[row].CHROM}:{records[row].POS}"
            raise InputError(f"{place}: every DS must be from 0 to 2")
        genotypes = Genotypes(variants, alleles, unphased)
        if has_calls.all() and not want_dosages:
            return genotypes
        return completed(genotypes, dosages, has_calls)


def _open(path: Path) -> Any:
    require_file(path)
    set_htslib_log_level(1)  # errors, without warnings about lines that a header lacks
    try:
        return VCF(str(path.resolve()))
    except Exception as error:
        raise InputError(f"{path} is not a readable BCF file ({error})") from None
