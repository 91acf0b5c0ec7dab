"""What every reader of genotypes offers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ancestra.core.arrays import Booleans, Integers, Singles
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.variants import Variants, chromosome_name
from ancestra.formats.tables import LONGEST_NAME
from ancestra.formats.text import quoted

CHUNK_CALLS, MOST_CHUNK_VARIANTS = 2_000_000, 20_000
NOT_BIALLELIC = "variants with more than two alleles"
Site = tuple[str, int, str, str, str]  # chromosome, position, name, REF and ALT
Batch = tuple[Sequence[np.ndarray], np.ndarray]  # those as columns, and what decodes each one
Where = Callable[[Variants], Booleans]


class GenotypeFile(ABC):
    """A file's ``samples``, and its variants in the file's order.

    After a pass, ``left_out`` counts the variants that it could not give, and ``spelling`` has
    the file's own name for each chromosome.
    """

    def __init__(self, path: Path, samples: list[str]) -> None:
        if not samples:
            raise InputError(f"{path} has no samples")
        for name, count in Counter(samples).most_common(1):
            if count > 1:
                raise InputError(f"{path} has the sample {quoted(name)} twice; IDs must be unique")
        self.path, self.samples = path, samples
        self.left_out: Counter[str] = Counter()
        self.spelling: dict[str, str] = {}

    @property
    def n_variants(self) -> int | None:
        """The number of variants, if the format tells it without a pass."""
        return None

    def chunks(
        self,
        samples: Sequence[str] | None = None,
        *,
        dosages: bool = False,
        where: Where | None = None,
        n_calls: int = CHUNK_CALLS,
    ) -> Iterator[Genotypes]:
        """The biallelic variants of ``samples``, in that order, or else of everyone.

        ``where`` says which of some variants to decode. A chunk has at most about ``n_calls``.
        """
        people = self._people(samples)
        for variants, records in self._batches(where, n_calls):
            yield self._genotypes(variants, records, people, dosages)

    def best_calls(
        self, samples: Sequence[str] | None, *, where: Where | None, n_calls: int
    ) -> Iterator[Genotypes]:
        """The same, with the nearest count where there is a dosage but no call."""
        people = self._people(samples)
        for variants, records in self._batches(where, n_calls):
            called = self._genotypes(variants, records, people, False)
            if called.alleles.min() < 0 and any(map(self._has_dosages, records)):
                values = self._values(variants, records, people)
                gaps = (called.counts() < 0) & (values >= 0)
                nearest = Genotypes.from_counts(
                    variants, np.rint(values[gaps][None]).astype(np.int8)
                )
                called.alleles[gaps], called.unphased[gaps] = (
                    nearest.alleles[0],
                    nearest.unphased[0],
                )
            yield called

    def values(
        self,
        samples: Sequence[str] | None = None,
        *,
        where: Where | None = None,
        n_calls: int = CHUNK_CALLS,
    ) -> Iterator[tuple[Variants, np.ndarray]]:
        """The same without phase: float32 dosages of ALT where there may be some, else int8 counts.

        A missing value is negative or NaN.
        """
        people = self._people(samples)
        for variants, records in self._batches(where, n_calls):
            yield variants, self._values(variants, records, people)

    def counts(
        self, samples: Sequence[str] | None = None, *, where: Where | None = None
    ) -> Iterator[tuple[Variants, Integers]]:
        """The same for the calls alone, with -1 for missing."""
        people = self._people(samples)
        for variants, records in self._batches(where, CHUNK_CALLS):
            yield variants, self._counts(variants, records, people)

    def sites(self) -> Iterator[Variants]:
        """The biallelic variants alone, with no genotype decoded."""
        return (variants for variants, _ in self._batches(None, CHUNK_CALLS))

    @abstractmethod
    def _records(self, size: int) -> Iterator[Batch]: ...

    @abstractmethod
    def _decode(self, variants: Variants, records: np.ndarray, dosages: bool) -> Genotypes: ...

    def _has_dosages(self, record: Any) -> bool:
        return False

    def _genotypes(
        self, variants: Variants, records: np.ndarray, people: Integers | None, dosages: bool
    ) -> Genotypes:
        everyone = self._decode(variants, records, dosages)
        return everyone if people is None else everyone.of_people(people)

    def _counts(self, variants: Variants, records: np.ndarray, people: Integers | None) -> Integers:
        return self._genotypes(variants, records, people, False).counts()

    def _values(
        self, variants: Variants, records: np.ndarray, people: Integers | None
    ) -> np.ndarray:
        values = self._decode(variants, records, any(map(self._has_dosages, records))).values()
        return values if people is None else values.take(people, 1)

    def _people(self, samples: Sequence[str] | None) -> Integers | None:
        if samples is None or list(samples) == self.samples:
            return None
        return sample_columns(self.path, self.samples, samples)

    def _batches(self, where: Where | None, n_calls: int) -> Iterator[tuple[Variants, np.ndarray]]:
        self.left_out = Counter()
        size = min(max(n_calls // len(self.samples), 1), MOST_CHUNK_VARIANTS)
        for sites, records in self._records(size):
            variants = self._variants(*sites)
            wanted = where(variants) if where else np.ones(len(variants), bool)
            several = wanted & (commas(sites[-1]) > 0)
            self.left_out += {NOT_BIALLELIC: int(several.sum())}
            if len(rows := np.flatnonzero(wanted & ~several)) == len(variants):
                yield variants, records
            elif len(rows):
                yield variants[rows], records[rows]

    def _variants(self, written: np.ndarray, position: np.ndarray, *texts: np.ndarray) -> Variants:
        starts = np.flatnonzero(np.append(True, written[1:] != written[:-1]))
        if len(longest := max(runs := written[starts].tolist(), key=len)) > LONGEST_NAME:
            problem = f"the chromosome {quoted(longest)} has over {LONGEST_NAME} characters"
            raise InputError(f"{self.path}: {problem}")
        usual = {text: chromosome_name(text) for text in set(runs)}
        self.spelling |= {ours: theirs for theirs, ours in usual.items()}
        chromosome = np.repeat([usual[text] for text in runs], np.diff(starts, append=len(written)))
        (name, ref, alt), unknown = texts, np.full(len(written), np.nan)
        return Variants(chromosome, position.astype(np.int64), name, ref, alt, unknown)


def in_batches(records: Iterator[tuple[Site, Any]], size: int) -> Iterator[Batch]:
    while batch := list(islice(records, size)):
        sites, own = zip(*batch, strict=True)
        yield [*np.array(sites, object).T], np.fromiter(own, object, len(own))


def commas(alts: np.ndarray) -> Integers:
    """How many further alleles each ALT lists."""
    if "," not in "".join(alts.tolist()):
        return np.zeros(len(alts), np.uint16)
    return np.array([min(alt.count(","), 60_000) for alt in alts], np.uint16)


def sample_columns(path: Path, samples: Sequence[str], wanted: Sequence[str]) -> Integers:
    """Where each ``wanted`` sample stands among a file's ``samples``."""
    column = {name: i for i, name in enumerate(samples)}
    for name in wanted:
        if name not in column:
            raise InputError(f"{path} has no sample {quoted(name)}")
    return np.array([column[name] for name in wanted], int)


def hard_calls(dosages: Singles) -> Integers:
    """The nearest count if it is within 0.1, as in PLINK, and else -1."""
    nearest = np.rint(dosages)
    return np.where(np.abs(dosages - nearest) <= 0.100001, nearest, -1).astype(np.int8)


def completed(called: Genotypes, dosages: Singles, has_calls: np.ndarray) -> Genotypes:
    """Add dosages to calls. Each fills in for the other at variants that have only one."""
    variants = called.variants
    if not has_calls.all():
        rounded = Genotypes.from_counts(variants[~has_calls], hard_calls(dosages[~has_calls]))
        called.alleles[~has_calls], called.unphased[~has_calls] = rounded.alleles, rounded.unphased
    counts = called.counts()
    np.copyto(dosages, counts, where=np.isnan(dosages) & (counts >= 0))
    return Genotypes(variants, called.alleles, called.unphased, dosages)
