"""Test a cohort's variants for association, from files to files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

from ancestra.association.methods import METHODS, Test
from ancestra.association.options import Setting
from ancestra.core.cluster import Cluster, connected
from ancestra.core.tracts import Switches
from ancestra.core.workers import map_in_order, progress
from ancestra.workflows.association.inputs import Inputs
from ancestra.workflows.association.models import Models, fit_models
from ancestra.workflows.association.output import Output
from ancestra.workflows.association.relatives import Relatives
from ancestra.workflows.association.request import Request
from ancestra.workflows.association.scan import Chunk, Scan
from ancestra.workflows.association.traits import Trait

__all__ = ["Request", "associate_files"]
Job = tuple[Scan, Output, Sequence[Test], Chunk]
Tested = tuple[int, Any, Sequence[Counter[str]]]  # the number of variants, their rows and notes


def associate_files(
    request: Request, threads: int | None = None, scheduler: str | None = None
) -> dict[str, Any]:
    """Write a row for each variant and trait, and return the run's record.

    Memory does not grow with the number of variants, except to build a dense kinship. With the
    address of a Dask ``scheduler``, its workers test the variants.
    """
    inputs = Inputs(request)
    output = Output(request.out, request.traits, inputs.paths)
    with (
        connected(scheduler) if scheduler else nullcontext() as cluster,
        inputs.loaded(threads) as (traits, ancestry, related),
    ):
        return _analyse(request, inputs, output, traits, ancestry, related, cluster or threads)


def _analyse(
    request: Request,
    inputs: Inputs,
    output: Output,
    traits: list[Trait],
    ancestry: dict[str, Switches],
    related: Relatives,
    workers: Cluster | int | None,
) -> dict[str, Any]:
    traits = [trait.with_axes(related.axes) for trait in traits]
    setting = Setting(request.options, inputs.ancestries)
    # A large kinship has BLAS's threads, and its memory is enough for one fit at a time.
    threads = 1 if related.is_large or isinstance(workers, Cluster) else workers
    fits = fit_models(traits, related, exact=not METHODS[inputs.method].calibrated, threads=threads)
    models = Models(inputs.method, setting, traits, fits, related, inputs)
    scan = Scan(inputs.method, setting, traits, ancestry, inputs.region)
    notes: list[Counter[str]] = [Counter() for _ in traits]
    record = {
        "command": "assoc",
        "options": asdict(request),
        "method": inputs.method,
        "people": inputs.people,
        "kinship": related.record,
        "traits": models.records,
        "variants_written": 0,
        "files": [file.path for file in output.files],
    }

    jobs = (
        (scan, output, models.tests(chunk.chromosome), chunk)
        for chunk in scan.chunks(inputs.source, inputs.cohort)
    )
    total, n_written = None if inputs.region else inputs.source.n_variants, 0
    with output.writing(lambda: record) as add, progress("Testing variants", total) as advance:
        for n_variants, encoded, counts in _results(jobs, workers):
            add(encoded)
            advance(n_variants)
            n_written += n_variants
            for own, more in zip(notes, counts, strict=True):
                own.update(more)
        if not n_written:
            add(output.encode(_no_rows(inputs, scan, models)))
        elif notes[0]["no_local_ancestry"] == n_written and not inputs.region:
            raise inputs.uncovered()
        record |= {"variants_written": n_written, "variants_left_out": +scan.left_out}
        related.record["chromosomes_left_out"] = models.left_out
        for fit, own in zip(models.records, notes, strict=True):
            fit["notes"] = +own
    return record


def _results(jobs: Iterable[Job], workers: Cluster | int | None) -> Iterator[Tested]:
    if isinstance(workers, Cluster):
        return workers.map(_test, ((*map(workers.shared, job[:3]), job[3]) for job in jobs))
    return map_in_order(lambda job: _test(*job), jobs, workers)


def _test(scan: Scan, output: Output, tests: Sequence[Test], chunk: Chunk) -> Tested:
    columns, counts = zip(*scan.test(chunk, tests), strict=True)
    return len(chunk.variants), output.encode(columns), counts


def _no_rows(inputs: Inputs, scan: Scan, models: Models) -> list[dict[str, Any]]:
    """An empty stretch of a chromosome gives only a header, so that a job array goes on."""
    if not inputs.region or inputs.region.chromosome not in scan.seen:
        raise inputs.without_variants(scan.seen)
    chunk = scan.blank(inputs.region.chromosome, len(inputs.cohort))
    results = scan.test(chunk, models.tests(chunk.chromosome))
    return [{name: values[:0] for name, values in columns.items()} for columns, _ in results]
