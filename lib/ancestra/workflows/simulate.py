"""Write a synthetic admixed cohort: genotypes, true local ancestry and phenotypes."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ancestra.core.errors import InputError, require_known
from ancestra.core.files import staged_outputs, suffixed
from ancestra.core.haplotypes import Panel
from ancestra.core.matching import Matcher
from ancestra.core.workers import progress
from ancestra.formats.genotypes.writers import contigs, vcf_rows, write_pgen, write_vcf
from ancestra.formats.local_ancestry import write_msp_header, write_msp_rows
from ancestra.formats.outputs import check_destination, check_prefix, write_record, write_table
from ancestra.formats.panel import read_panel
from ancestra.simulation import (
    Admixture,
    Cohort,
    background_founders,
    coalescent_founders,
    mixed_model_traits,
)
from ancestra.simulation.founders import MOST_BACKGROUND
from ancestra.simulation.study import hold_out, simulate_common_enough
from ancestra.workflows.people import check_ancestry_name

MAX_PEOPLE, MAX_GENOTYPES = 1_000_000, 2e10
FOUNDERS_EACH, SYNTHETIC_VARIANTS = 500, 5000


@dataclass(frozen=True)
class Request:
    """The files and options of ``ancestra simulate``. ``out`` is the start of each file's name."""

    out: Path
    admixture: Admixture
    people: int = 1000
    variants: int | None = None  # 5,000, or all of real founders'
    min_mac: int = 11
    megabases: float = 64
    founders: Path | None = None
    labels: Path | None = None
    genetic_map: Path | None = None
    reference_people: int = 0
    background_chromosomes: int = 10
    background_variants: int = 500
    case_fraction: float | None = 0.5
    traits: int = 1
    random_effect_variance: float = 1
    effects: Mapping[str, float] = field(default_factory=dict)
    causal: str | None = None
    causal_maf: tuple[float, float] = (0.05, 0.5)
    file_format: str = "pgen"
    seed: int = 0


def simulate_cohort(request: Request) -> dict[str, Any]:
    """Write the cohort and a record, which is returned."""
    if not request.variants and not request.founders:
        request = replace(request, variants=SYNTHETIC_VARIANTS)
    _check(request)
    # Each part has its own stream, so that another trait leaves the genotypes as they were.
    rngs = np.random.default_rng(request.seed).spawn(5)
    with staged_outputs(request.out.parent) as folder, progress("Simulating", 4) as advance:
        prefix = folder / request.out.name
        founders, reference = hold_out(
            _founders(request, rngs[0]), request.reference_people, rngs[0]
        )
        _check_size(request, request.variants or len(founders.variants))
        advance(1)
        families = request.admixture.families(request.people, rngs[1])
        cohort = simulate_common_enough(
            request.admixture, founders, families, rngs[2], request.variants, request.min_mac
        )
        samples = [f"P{i:0{len(str(request.people))}d}" for i in range(1, request.people + 1)]
        _write_cohort(prefix, request.file_format, samples, cohort)
        _write_map(suffixed(prefix, ".map.tsv"), cohort)
        if reference:
            _write_reference(prefix, request.file_format, reference, cohort)
        advance(2)
        background = cohort
        if request.background_chromosomes:
            sizes = request.background_chromosomes, request.background_variants
            panel = background_founders(founders, *sizes, rngs[3])
            background = request.admixture.simulate(panel, families, rngs[3])
            _write_genotypes(
                suffixed(prefix, ".background"), request.file_format, samples, background
            )
        record = {
            "command": "simulate",
            "options": asdict(request),
            "variants": len(cohort.variants),
        }
        record |= _write_phenotypes(prefix, request, samples, cohort, background, rngs[4])
        shares: dict[str, Any] = dict(
            zip(request.admixture.proportions, cohort.ancestry().T, strict=True)
        )
        write_table(
            suffixed(prefix, ".truth.tsv"),
            {"sample": samples, "family": families.family + 1, **shares},
        )
        record["files"] = sorted(request.out.with_name(path.name) for path in folder.iterdir())
        for path in record["files"]:  # type: ignore[attr-defined]
            check_destination(path, [request.founders, request.labels, request.genetic_map])
        write_record(suffixed(prefix, ".simulate.json"), record)
        advance(1)
    return record


def _check(request: Request) -> None:
    check_prefix(request.out)
    require_known("format", [request.file_format], ["pgen", "vcf"])
    require_known("source", request.effects, request.admixture.proportions)
    for name in request.admixture.proportions:
        check_ancestry_name(name)
    _check_size(request, request.variants or 0)
    if len(request.admixture.proportions) < 2:
        raise InputError("an admixed cohort needs two or more sources")
    if request.min_mac > request.people:
        raise InputError(
            f"{request.people} people cannot have a minor allele count of {request.min_mac}"
        )
    if bool(request.founders) != bool(request.genetic_map) or (
        request.labels and not request.founders
    ):
        raise InputError("real founders need --founders, --labels and --map together")
    if request.causal and not request.effects:
        raise InputError("a causal variant needs --effects")


def _check_size(request: Request, n_tested: int) -> None:
    n_variants = n_tested + request.background_chromosomes * request.background_variants
    if not 2 <= request.people <= MAX_PEOPLE or request.people * n_variants > MAX_GENOTYPES:
        raise InputError(
            f"a cohort may have 2 to {MAX_PEOPLE:,} people, and {MAX_GENOTYPES:.0e} genotypes"
        )
    if request.background_chromosomes and request.background_variants > MOST_BACKGROUND:
        raise InputError(f"a background chromosome may have {MOST_BACKGROUND:,} variants")


def _founders(request: Request, rng: np.random.Generator) -> Panel:
    sources = list(request.admixture.proportions)
    if request.founders and request.genetic_map:
        return read_panel(request.founders, request.genetic_map, request.labels).only(sources)
    return coalescent_founders(
        sources,
        rng,
        n_people=FOUNDERS_EACH + request.reference_people,
        megabases=request.megabases,
        # Not all will be common enough.
        n_variants=3 * (request.variants or SYNTHETIC_VARIANTS) + 200,
        min_maf=0.7 * request.min_mac / (2 * request.people),
    )


def _write_genotypes(prefix: Path, file_format: str, samples: list[str], cohort: Cohort) -> None:
    chunks = cohort.chunks(8 * (1 + 500_000 // len(samples)))
    if file_format == "pgen":
        write_pgen(suffixed(prefix, ".pgen"), samples, cohort.variants, chunks)
    else:
        write_vcf(
            suffixed(prefix, ".vcf.gz"),
            contigs(cohort.variants.chromosome),
            samples,
            map(vcf_rows, chunks),
        )


def _write_cohort(prefix: Path, file_format: str, samples: list[str], cohort: Cohort) -> None:
    _write_genotypes(prefix, file_format, samples, cohort)
    with suffixed(prefix, ".msp.tsv").open("wb") as stream:
        write_msp_header(stream, cohort.tracts[0].ancestries, samples)
        for tracts in cohort.tracts:
            positions = cohort.variants.position[cohort.variants.chromosome == tracts.chromosome]
            write_msp_rows(stream, tracts, positions, tracts.chromosome)


def _write_map(path: Path, cohort: Cohort) -> None:
    """RFMix's layout."""
    sites = cohort.variants.chromosome, cohort.variants.position, cohort.variants.centimorgans
    path.write_text("".join(f"{c}\t{p}\t{cm:.7f}\n" for c, p, cm in zip(*sites, strict=True)))


def _write_reference(prefix: Path, file_format: str, reference: Panel, cohort: Cohort) -> None:
    panel = reference.at_variants(Matcher(reference.variants).match(cohort.variants).reference_rows)
    samples = [f"R{i}" for i in range(1, len(panel.populations) + 1)]
    _write_genotypes(
        suffixed(prefix, ".reference"),
        file_format,
        samples,
        Cohort(panel.haplotypes, panel.variants, []),
    )
    rows = zip(samples, panel.populations, strict=True)
    suffixed(prefix, ".reference.tsv").write_text(
        "".join(f"{name}\t{label}\n" for name, label in rows), "utf-8"
    )


def _write_phenotypes(
    prefix: Path,
    request: Request,
    samples: list[str],
    cohort: Cohort,
    background: Cohort,
    rng: np.random.Generator,
) -> dict[str, Any]:
    genetic: np.ndarray = np.zeros(len(samples))
    record = {}
    if request.effects:
        causal = cohort.choose_variant(rng, request.causal, request.causal_maf)
        effects = [request.effects.get(name, 0) for name in request.admixture.proportions]
        genetic, record = cohort.dosages(causal) @ effects, {"causal": cohort.variants.name[causal]}
    phenotypes = mixed_model_traits(
        background.haplotypes,
        rng,
        genetic=genetic,
        case_fraction=request.case_fraction,
        variance=request.random_effect_variance,
        n_traits=request.traits,
    )
    names = ["y"] if request.traits == 1 else [f"y{i}" for i in range(1, request.traits + 1)]
    columns = dict(zip(names, phenotypes.trait, strict=True)) | {
        "X1": phenotypes.x1,
        "X2": phenotypes.x2,
    }
    write_table(suffixed(prefix, ".pheno.tsv"), {"sample": samples} | columns)
    return record
