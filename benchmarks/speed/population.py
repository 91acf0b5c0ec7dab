"""Kinship, components, null fits and local ancestry, beside PLINK 2, GMMAT and Recomb-Mix."""

import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ancestra.core.genotypes import Calls
from ancestra.formats.genotypes import open_genotypes
from ancestra.population import (
    adjusted_kinship,
    king_pairs,
    principal_components,
    relationship_matrix,
)
from benchmarks import local_ancestry as calling
from benchmarks.speed.association import scan
from benchmarks.speed.cohorts import Cohort
from benchmarks.speed.job import Inputs, Job, Peer, run
from benchmarks.timing import Cost, cost_of

GMMAT = """
library(GMMAT); library(Matrix); table <- read.delim("pheno.tsv"); n <- nrow(table)
if (!file.exists("set.rel.bin")) K <- as(readMM("set.mtx"), "CsparseMatrix") else {
  K <- matrix(0, n, n)
  K[upper.tri(K, TRUE)] <- readBin("set.rel.bin", "double", n * (n + 1) / 2, size = 4)
  K[lower.tri(K)] <- t(K)[lower.tri(K)]
}
dimnames(K) <- list(table$IID, table$IID)
cost <- system.time(glmmkin(y1 ~ X0+X1+X2+X3+X4, table, K, id = "IID", family = binomial()))
cat(cost[1] + cost[2], cost[3], sum(gc()[, 6]))
"""


@dataclass(frozen=True)
class WithMatrix(Cohort):
    """A few variants, and the relationship matrix of the same people at many."""

    def write(self):
        super().write()
        with (many := Cohort(self.people, 20_000)).folder():
            genotypes = Path(many.genotypes).resolve()
        run(f"ancestra structure --genotypes {genotypes} --make rel --out set")


@dataclass(frozen=True)
class Admixed(Inputs):
    """A cohort with LD, and a labelled panel."""

    people: int
    variants: int
    sources: str
    panel: int = 100

    def write(self):
        calling.simulate(Path(), self.people, self.panel, self.variants, self.sources)


def gmmat_fit(*_):
    """By its own clock, without R's start or the reading of files."""
    Path("fit.R").write_text(GMMAT)
    return Cost(*map(float, subprocess.check_output(["Rscript", "fit.R"]).split()[-3:]))


def sparse_kinship(calls, threads):
    axes = principal_components(calls, threads=threads).ancestry_axes
    return adjusted_kinship(calls, axes, threads=threads)


def structure(name, cohort, make, function, theirs=None, operations=0):
    def plink(_, threads):
        return run(f"plink2 --pfile set --maf 0.01 {theirs} --threads {threads} --out plink")

    def api():
        chunks = open_genotypes(cohort.genotypes).counts()
        return partial(function, Calls((counts for _, counts in chunks), min_maf=0.01), threads=1)

    command = f"structure --genotypes {cohort.genotypes} --make {make} --out out"
    peers = (Peer("PLINK 2", "plink2", plink, True),) if theirs else ()
    return Job(f"structure, {name}", cohort, command, peers, (cohort.genotypes,), operations, api)


def local_ancestry(name, cohort):
    def recomb_mix(*_):
        return cost_of(next(words for who, words, _ in calling.commands(Path()) if "Mix" in who))

    peers, files = (
        (Peer("Recomb-Mix", "RecombMix", recomb_mix),),
        (calling.COHORT, calling.REFERENCE),
    )
    return Job(f"local-ancestry, {name}", cohort, calling.OURS, peers, files)


def jobs(scale):
    def people(n):
        return max(round(n * scale), 200)

    cohort, gmmat = Cohort(people(8000), 16_000), Peer("GMMAT", "Rscript", gmmat_fit)
    # Three in five variants pass the filter, one addition serves five of them, and single
    # precision is twice as fast as double.
    products = cohort.people**2 * 0.6 * cohort.variants / 5 / 2
    king = "--make-king-table --king-table-filter 0.0884"
    matrix = "--make-rel triangle bin4"
    yield structure("relationship matrix", cohort, "rel", relationship_matrix, matrix, products)
    yield structure("KING pairs", cohort, "king", king_pairs, king)
    yield structure("10 components", cohort, "pcs", principal_components, "--pca approx 10")
    yield structure("sparse kinship", cohort, "sparse", sparse_kinship, operations=products)
    yield scan("null fit, sparse", Cohort(people(50_000), 100), "gmmat", gmmat)
    dense = WithMatrix(people(3000), 100)
    yield scan("null fit, dense", dense, "gmmat", gmmat, kinship="set.rel.bin")
    two, four = "AFR=0.8,EUR=0.2", "AFR=0.2,EUR=0.3,EAS=0.2,NAA=0.3"
    yield local_ancestry("2 ancestries", Admixed(people(10_000), 6000, two))
    yield local_ancestry("4 ancestries", Admixed(people(3000), 12_000, four))
