"""``ancestra simulate``."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ancestra.cli.common import (
    Prefix,
    Seed,
    Threads,
    in_panel,
    limit_library_threads,
    named_numbers,
    tell,
)
from ancestra.core.errors import InputError


class Segments(StrEnum):
    hapgen2 = "hapgen2"
    hapnest = "hapnest"


def simulate(
    out: Prefix,
    people: Annotated[int, in_panel("Cohort", "How many people.", min=2)] = 1000,
    sources: Annotated[str, in_panel("Cohort", "Each source's mean share.")] = "EUR=0.65,NAA=0.35",
    generations: Annotated[float, in_panel("Cohort", "Generations since admixture.")] = 12,
    concentration: Annotated[
        float, in_panel("Cohort", "Higher makes people's shares more alike.")
    ] = 5,
    siblings: Annotated[
        float, in_panel("Cohort", "The share of people in sibships of 2 to 4.")
    ] = 0,
    segments: Annotated[
        Segments, in_panel("Cohort", "How tracts copy the founders.")
    ] = Segments.hapgen2,
    variants: Annotated[
        int | None, in_panel("Genome", "How many to keep: 5,000, or all of real founders'.", min=1)
    ] = None,
    min_mac: Annotated[int, in_panel("Genome", "The least minor allele count.", min=0)] = 11,
    megabases: Annotated[float, in_panel("Genome", "The length of a synthetic chromosome.")] = 64,
    founders: Annotated[Path | None, in_panel("Genome", "Real phased founders.")] = None,
    labels: Annotated[Path | None, in_panel("Genome", "The founders' populations.")] = None,
    genetic_map: Annotated[
        Path | None, in_panel("Genome", "The founders' genetic map.", "--map")
    ] = None,
    reference_people: Annotated[
        int, in_panel("Genome", "Founders of each source to write as a reference instead.", min=0)
    ] = 0,
    background_chromosomes: Annotated[
        int, in_panel("Genome", "Chromosomes that carry the random effect.", min=0, max=22)
    ] = 10,
    background_variants: Annotated[
        int, in_panel("Genome", "Variants on each of those.", min=1)
    ] = 500,
    case_ratio: Annotated[str, in_panel("Traits", "Cases to controls, or quantitative.")] = "1:1",
    traits: Annotated[int, in_panel("Traits", "How many replicate traits.", min=1, max=1000)] = 1,
    random_effect_variance: Annotated[float, in_panel("Traits", "Of the mixed model.", min=0)] = 1,
    effects: Annotated[str, in_panel("Traits", "The causal allele's effects, as in NAA=0.5.")] = "",
    causal: Annotated[
        str | None, in_panel("Traits", "The causal variant; else a random one.")
    ] = None,
    causal_maf: Annotated[
        tuple[float, float], in_panel("Traits", "The range of its minor allele frequency.")
    ] = (0.05, 0.5),
    file_format: Annotated[str, typer.Option("--format", help="pgen or vcf.")] = "pgen",
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Write a synthetic admixed cohort with true local ancestry and phenotypes."""
    limit_library_threads(polars=None, blas=threads)
    from ancestra.simulation import Admixture, Hapnest, LiStephens
    from ancestra.workflows.simulate import Request, simulate_cohort

    model = Hapnest() if segments == Segments.hapnest else LiStephens()
    shares = named_numbers("--sources", sources, 0, 1)
    record = simulate_cohort(
        Request(
            out,
            Admixture(shares, generations, concentration, siblings, segments=model),
            people=people,
            variants=variants,
            min_mac=min_mac,
            megabases=megabases,
            founders=founders,
            labels=labels,
            genetic_map=genetic_map,
            reference_people=reference_people,
            background_chromosomes=background_chromosomes,
            background_variants=background_variants,
            case_fraction=_case_fraction(case_ratio),
            traits=traits,
            random_effect_variance=random_effect_variance,
            effects=named_numbers("--effects", effects, -50, 50),
            causal=causal,
            causal_maf=causal_maf,
            file_format=file_format,
            seed=seed,
        )
    )
    tell(f"Simulated {people:,} synthetic people at {record['variants']:,} variants.")
    if "causal" in record:
        tell(f"The causal variant is {record['causal']}.")
    tell("Wrote " + ", ".join(map(str, record["files"])) + ".")


def _case_fraction(ratio: str) -> float | None:
    if ratio.lower() == "quantitative":
        return None
    if not (match := re.fullmatch(r"([1-9]\d*):([1-9]\d*)", ratio)):
        raise InputError(f"--case-ratio must be like 1:9, or the word quantitative; got {ratio!r}")
    return int(match[1]) / (int(match[1]) + int(match[2]))
