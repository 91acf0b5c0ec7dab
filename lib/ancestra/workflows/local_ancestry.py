"""Call local ancestry from files, one chromosome at a time."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from xopen import xopen

from ancestra.core.errors import InputError
from ancestra.core.files import staged_outputs
from ancestra.core.genotypes import Genotypes
from ancestra.core.variants import is_autosome
from ancestra.core.workers import progress
from ancestra.formats.genetic_map import read_genetic_map
from ancestra.formats.genotypes import open_genotypes
from ancestra.formats.genotypes.by_chromosome import ChromosomeFinder, by_chromosome
from ancestra.formats.genotypes.writers import contigs, vcf_rows, write_vcf
from ancestra.formats.local_ancestry import flare_header, write_msp_header, write_msp_rows
from ancestra.formats.outputs import check_destination, write_record, write_table
from ancestra.population.local.calls import LocalAncestry
from ancestra.population.local.inference import (
    TooFewMarkers,
    infer_local_ancestry,
    panel_members,
)
from ancestra.workflows.map_coverage import check_map, check_map_ahead
from ancestra.workflows.people import kept_samples, reference_labels

MSP, VCF = (".msp.tsv", ".msp.tsv.gz", ".msp"), (".vcf.gz",)
CALLS, PROBABILITIES = ["AN1", "AN2"], ["ANP1", "ANP2", "ADS"]


@dataclass(frozen=True)
class Request:
    """The files and options of ``ancestra local-ancestry``."""

    genotypes: Path
    reference: Path
    labels: Path
    genetic_map: Path
    out: Path
    keep: Path | None = None
    mask: bool = True
    probabilities: bool = False
    seed: int = 0


def call_local_ancestry(request: Request, threads: int | None = None) -> dict[str, Any]:
    """Write the calls, each person's global ancestry and a record, and return the record."""
    out = request.out
    suffix = next((s for s in MSP + VCF if out.name.lower().endswith(s)), None)
    if suffix is None:
        raise InputError(f"cannot write {out}; end its name in .msp.tsv, .msp.tsv.gz or .vcf.gz")
    if request.probabilities and suffix in MSP:
        raise InputError("an .msp.tsv file has no room for probabilities; write a .vcf.gz")
    shares_name = out.name[: -len(suffix)] + ".global.tsv"
    inputs = [
        request.genotypes,
        request.reference,
        request.labels,
        request.genetic_map,
        request.keep,
    ]
    for name in (out.name, shares_name):
        check_destination(out.with_name(name), inputs)
    run = _Run(request, threads)
    with staged_outputs(out.parent) as folder:
        (run.write_msp if suffix in MSP else run.write_vcf)(folder / out.name)
        shares = dict(zip(run.ancestries, run.global_ancestry().T, strict=True))
        write_table(folder / shares_name, {"sample": run.samples} | shares)
        record = run.record() | {"global_ancestry": out.with_name(shares_name)}
        write_record(folder / f"{out.name}.json", record)
    return record


class _Run:
    def __init__(self, request: Request, threads: int | None) -> None:
        self._request, self._threads = request, threads
        self._cohort, reference = (
            open_genotypes(request.genotypes),
            open_genotypes(request.reference),
        )
        self.samples, self._counts = kept_samples(self._cohort, request.keep)
        self._labels, self._reference_counts = reference_labels(reference, request.labels)
        self.ancestries, _ = panel_members(list(self._labels.values()))
        self._map = read_genetic_map(request.genetic_map)
        if self._cohort.n_variants is not None:  # its sites are then in a small file of their own
            check_map_ahead(self._map, self._cohort, reference)
        self._reference = ChromosomeFinder(reference, list(self._labels))
        self._chromosomes: dict[str, dict[str, Any]] = {}
        self._skipped: dict[str, str] = {}
        self._lengths = np.zeros((len(self.samples), len(self.ancestries)))

    def write_msp(self, path: Path) -> None:
        with xopen(path, "wb", threads=0) as stream:
            write_msp_header(stream, self.ancestries, self.samples)
            for result in self._results(path.parent):
                spelled = self._cohort.spelling[result.tracts.chromosome]
                write_msp_rows(stream, result.tracts, result.positions, spelled)

    def write_vcf(self, path: Path) -> None:
        """The cohort is read a second time, so that every variant gets its calls."""
        again = ChromosomeFinder(open_genotypes(self._request.genotypes), self.samples)

        def rows() -> Iterator[bytes]:
            for result in self._results(path.parent):
                for chunk in again.find(result.tracts.chromosome) or ():
                    step = 1 + 4_000_000 // (chunk.n_people * len(self.ancestries) ** 2)
                    for start in range(0, len(chunk.variants), step):
                        yield self._vcf_rows(chunk[start : start + step], result)

        fields = CALLS + PROBABILITIES * self._request.probabilities

        def header() -> Iterator[str]:
            yield from contigs(self._cohort.spelling[name] for name in self._chromosomes)
            yield from flare_header(self.ancestries, fields)

        write_vcf(path, header(), self.samples, rows())

    def global_ancestry(self) -> np.ndarray:
        return self._lengths / self._lengths.sum(axis=1, keepdims=True)

    def record(self) -> dict[str, Any]:
        overlap: Counter[str] = Counter(self._cohort.left_out)
        for fit in self._chromosomes.values():
            overlap.update(fit["variants"])
        in_both = len(self._labels.keys() & set(self.samples))
        return {
            "command": "local-ancestry",
            "options": asdict(self._request),
            "people": self._counts,
            "reference_people": self._reference_counts | {"also_in_the_cohort": in_both},
            "proportions": dict(zip(self.ancestries, self.global_ancestry().mean(0), strict=True)),
            "variants": overlap,
            "chromosomes": self._chromosomes,
            "skipped_chromosomes": self._skipped,
        }

    def _results(self, scratch: Path) -> Iterator[LocalAncestry]:
        for name, chunks in by_chromosome(self._cohort, self.samples):
            with progress(f"Chromosome {name}", len(self.samples)) as advance:
                result = self._infer(name, chunks, scratch, advance)
            if result:
                self._lengths += result.shares * max(result.centimorgans, 1e-6)
                self._chromosomes[name] = _summary(result)
                yield result
        if not self._chromosomes:
            reasons = "; ".join(f"chromosome {n}: {why}" for n, why in [*self._skipped.items()][:3])
            raise InputError(
                f"{self._request.genotypes} has no variants in common with "
                f"{self._request.reference}: {reasons or 'it has none'}"
            )

    def _infer(
        self, name: str, chunks: Iterator[Genotypes], scratch: Path, advance: Callable[[int], None]
    ) -> LocalAncestry | None:
        def on_disk(shape: tuple[int, ...], dtype: type) -> np.ndarray:
            with tempfile.TemporaryFile(dir=scratch) as file:
                return np.memmap(file, dtype, "w+", shape=shape)

        reference = self._reference.find(name) if is_autosome(name) else None
        if reference is None:
            has = f"the reference has only {', '.join(self._reference.seen) or 'a header'}"
            why = has if is_autosome(name) else "only autosomes are called"
            self._skipped[name] = f"{why} ({sum(len(c.variants) for c in chunks):,} variants)"
            return None
        try:
            return infer_local_ancestry(
                chunks,
                map(self._with_map, reference),
                list(self._labels.values()),
                samples=self.samples,
                reference_samples=list(self._labels),
                mask=self._request.mask,
                probabilities=self._request.probabilities and on_disk,
                seed=self._request.seed,
                threads=self._threads,
                advance=advance,
                check=lambda positions: check_map(self._map, name, positions, [*self._chromosomes]),
            )
        except TooFewMarkers as error:
            self._skipped[name] = str(error)
            return None

    def _with_map(self, chunk: Genotypes) -> Genotypes:
        variants = chunk.variants
        centimorgans = self._map.centimorgans(variants.chromosome, variants.position)
        return replace(chunk, variants=replace(variants, centimorgans=centimorgans))

    def _vcf_rows(self, chunk: Genotypes, result: LocalAncestry) -> bytes:
        codes = result.tracts.at(chunk.variants.position)
        values: list[tuple[np.ndarray, int]] = [(codes[..., 0], 0), (codes[..., 1], 0)]
        if self._request.probabilities:
            pairs = result.pair_probabilities(chunk.variants.position)
            values += [(pairs.sum(axis=3), 2), (pairs.sum(axis=2), 2)]
            values.append((result.expected_dosages(chunk, pairs), 2))
        phased = result.assign_alleles(chunk)
        fields = dict(zip(CALLS + PROBABILITIES, values, strict=False))
        return vcf_rows(phased, fields, self._cohort.spelling)


def _summary(result: LocalAncestry) -> dict[str, Any]:
    return {
        "model": result.model,
        "unphased_people": int((~result.phased).sum()),
        "people_without_calls": int(result.without_calls.sum()),
        "markers": result.n_markers,
        "variants": result.overlap,
        "generations": round(result.history.generations, 1),
        "phase_errors_per_morgan": round(result.history.switch_errors, 1),
        "masked": result.masked,
    }
