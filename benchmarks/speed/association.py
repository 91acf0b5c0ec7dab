"""Tests of association beside SAIGE, PLINK 2, GRAB, Tractor and agricola."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ancestra.association import METHODS, associate, fit_null_model
from ancestra.core.genotypes import Genotypes
from ancestra.formats.genotypes import open_genotypes
from ancestra.formats.kinship import KinshipFile
from ancestra.formats.local_ancestry import LocalAncestryFile
from benchmarks.speed import association_peers as peer
from benchmarks.speed.cohorts import Cohort
from benchmarks.speed.job import Job

IRLS_ROUNDS = 6


def scan(name, cohort, method, *peers, kind="y", kinship="set.mtx", **more):
    command = (
        f"assoc --genotypes {cohort.genotypes} --local-ancestry set.msp.tsv --phenotypes pheno.tsv "
        f"--trait {cohort.trait_names(kind)} --covariates {cohort.covariate_names} "
        f"--kinship {kinship} --method {method} --out out.tsv"
    )
    return Job(f"{method}, {name}", cohort, command, peers, (cohort.genotypes,), **more)


def shared(name, cohort, method="saige", kind="y", **more):
    most = 60_000_000 // cohort.people
    slow = max(most // 2 // cohort.traits, 50) if kind == "y" else None
    peers = peer.saige(kind, 3 * most), peer.plink(kind, slow), peer.grab(kind)
    return scan(name, cohort, method, *peers, kind=kind, **more)


def regression(name, cohort):
    terms = cohort.covariates + 2 * cohort.ancestries
    operations = IRLS_ROUNDS * cohort.people * cohort.variants * terms * (terms + 1)
    return scan(name, cohort, "tractor", peer.TRACTOR, operations=operations)


def in_memory(cohort, method):
    """The null fit and the tests, on arrays."""
    file, table = open_genotypes(cohort.genotypes), pd.read_table("pheno.tsv")
    kinship, tracts = KinshipFile(Path("set.mtx")).matrix(np.arange(cohort.people)), None
    if METHODS[method].uses_ancestry:
        genotypes = Genotypes.joined([*file.chunks()])
        (tracts,) = LocalAncestryFile("set.msp.tsv").chromosomes()
    else:
        genotypes = np.vstack([values for _, values in file.values()])
    fit = partial(fit_null_model, table.y1, table[cohort.covariate_names.split(",")], kinship)
    return lambda: associate(fit(), genotypes, tracts, method=method, threads=1)


def jobs(scale):
    def cohort(people, variants, **shape):
        return Cohort(people, round(variants * scale), **shape)

    usual, wide = cohort(20_000, 1e5), cohort(20_000, 2e4, traits=50)
    yield shared("20,000 people", usual, api=partial(in_memory, usual, "saige"))
    yield shared("20,000 people", usual, "gmmat")
    yield shared("20,000 people, quantitative", usual, kind="q")
    yield scan(
        "quantitative, no kinship", usual, "saige", peer.plink("q"), kind="q", kinship="none"
    )
    yield shared("500 people, BED", cohort(500, 1e6, suffix="bed"))
    yield shared("200,000 people, BED", cohort(200_000, 1e4, suffix="bed"))
    yield shared("dosages", cohort(20_000, 3e4, dosages=True))
    yield shared("dosages, VCF", cohort(20_000, 1e4, suffix="vcf.gz", dosages=True))
    yield shared("20 covariates", cohort(20_000, 5e4, covariates=20))
    yield shared("50 traits", wide)
    yield shared("50 traits, quantitative", wide, kind="q")

    two, grab = cohort(20_000, 2e4), peer.grab_local("y", 3000)
    files = {"genotypes": two.genotypes, "phenotypes": "pheno.tsv", "local_ancestry": "set.msp.tsv"}
    parameters = files | {"trait": "y1", "covariates": two.covariate_names.split(",")}
    api, few = partial(in_memory, two, "combined"), replace(two, people=2000)
    yield scan("2 ancestries", two, "combined", grab, peer.AGRICOLA, api=api)
    yield scan("2,000 people", few, "combined", chapter="your-cohort", parameters=parameters)
    yield scan("5 ancestries", replace(two, ancestries=5), "combined", grab)
    yield scan(
        "500 people, 3 ancestries",
        cohort(500, 3e5, ancestries=3),
        "combined",
        peer.grab_local("y", 50_000),
    )
    yield scan("2 ancestries", two, "tractor-mix")
    yield regression("2 ancestries", two)
    yield regression("3 ancestries, VCF", cohort(20_000, 1e4, suffix="vcf.gz", ancestries=3))
