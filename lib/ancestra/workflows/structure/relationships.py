"""Kinship and principal components."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ancestra.core.errors import InputError
from ancestra.core.genotypes import Calls
from ancestra.core.workers import progress
from ancestra.formats.genotypes.source import GenotypeFile
from ancestra.formats.kinship import write_sparse, write_triangle
from ancestra.formats.outputs import write_table
from ancestra.population import kinship
from ancestra.population.components import principal_components
from ancestra.workflows.structure.request import MIN_VARIANTS, Request, autosomal


def write_relationships(
    request: Request,
    source: GenotypeFile,
    samples: list[str],
    named: Callable[[str], Path],
    threads: int | None,
) -> dict[str, Any]:
    left_out: Counter[str] = Counter()
    chunks = source.counts(samples, where=autosomal(left_out))
    calls = Calls((counts for _, counts in chunks), min_maf=request.maf)
    left_out.update(source.left_out)
    left_out["too rare, or never called"] = int((~calls.kept).sum())
    if calls.n_variants < MIN_VARIANTS:
        raise InputError(
            f"{source.path} has only {calls.n_variants} usable variants; {MIN_VARIANTS} are needed"
        )
    record: dict[str, Any] = {"variants_used": calls.n_variants, "variants_left_out": +left_out}
    names = np.array(samples, dtype=object)
    with progress("Finding structure", len(set(request.make) - {"ancestry"})) as advance:
        if "rel" in request.make:
            write_triangle(named(".rel.bin"), samples, kinship.relationship_strips(calls, threads))
            advance(1)
        if "king" in request.make:
            pairs = kinship.king_pairs(calls, request.king_cutoff, threads=threads)
            columns = {"sample_1": names[pairs.first], "sample_2": names[pairs.second]}
            write_table(named(".king.tsv"), columns | {"kinship": pairs.value})
            record["king_pairs"] = len(pairs.value)
            advance(1)
        if {"pcs", "sparse"} & set(request.make):
            components = principal_components(
                calls, max(request.pcs, 10 * ("sparse" in request.make)), threads=threads
            )
        if "pcs" in request.make:
            vectors = {f"PC{i}": v for i, v in enumerate(components.vectors.T[: request.pcs], 1)}
            write_table(named(".pcs.tsv"), {"sample": samples} | vectors)
            record["eigenvalues"] = components.values[: request.pcs].tolist()
            advance(1)
        if "sparse" in request.make:
            pairs = kinship.adjusted_kinship(
                calls, components.ancestry_axes, request.sparse_cutoff, threads=threads
            )
            write_sparse(named(".sparse.mtx"), samples, *pairs[:3])
            axes = components.ancestry_axes.shape[1]
            record["sparse"] = {
                "pairs": len(pairs.value),
                "cutoff": pairs.cutoff,
                "ancestry_axes": axes,
            }
            advance(1)
    return record
