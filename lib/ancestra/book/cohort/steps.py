"""The chapter's steps. Each runs one command's workflow, on the files of those before it."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from ancestra.association.methods import choose_method
from ancestra.book.cohort.files import (
    CHAPTER,
    PANEL,
    Parameters,
    association_request,
    check_own_cohort,
    chosen_trait,
    synthetic_cohort,
)
from ancestra.book.folder import BuildFolder
from ancestra.core.errors import InputError
from ancestra.formats.genotypes import open_genotypes
from ancestra.meta import Analysis
from ancestra.workflows import association, calibration, local_ancestry, meta, structure

Record = dict[str, Any]
COMPONENT = "component_"
FEWEST_COMPONENTS = 10  # for the figure
MOST_FOR_TRACTOR = 5000  # people


class OwnCohort:
    """``request`` is what ``assoc`` will be asked. Each step adds to it, and returns its record."""

    def __init__(self, parameters: Parameters, build: BuildFolder) -> None:
        check_own_cohort(parameters, build.path)
        self.values, self.is_synthetic = dict(parameters), not parameters["genotypes"]
        self._threads, self._seed = parameters["threads"], parameters["seed"]
        self.folder = build.results(CHAPTER) / "files"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        if self.is_synthetic:
            self.values |= synthetic_cohort(self.folder / "synthetic", self._seed)
        self.request = association_request(self.values, self.folder / "cohort.tsv.gz")

    def find_structure(self) -> Record:
        """Add principal components and the sparse kinship."""
        values, n_pcs = self.values, self.values["n_pcs"]
        genotypes = Path(values["kinship_genotypes"] or values["genotypes"])
        request = structure.Request(
            genotypes, self.folder / "cohort", ("pcs", "sparse"), pcs=max(n_pcs, FEWEST_COMPONENTS)
        )
        with threadpool_limits(self._threads):
            record = structure.find_structure(request, self._threads)
        names = [f"{COMPONENT}{i + 1}" for i in range(len(record["eigenvalues"][:n_pcs]))]
        self.request = replace(
            self.request,
            covariates=[*values["covariates"], *names],
            covariate_files=[self._renamed_components()] if names else [],
            kinship=self.folder / "cohort.sparse.mtx",
            kinship_genotypes=None,
        )
        return record

    def call_local_ancestry(self) -> Record | None:
        """Add calls, given a reference. An unphased cohort is then tested in their VCF."""
        if not self.values["reference"]:
            return None
        genotypes = Path(self.values["genotypes"])
        is_unphased = _is_unphased(genotypes)
        out = self.folder / ("calls.vcf.gz" if is_unphased else "calls.msp.tsv.gz")
        reference, labels, genetic_map = (Path(self.values[name]) for name in PANEL)
        request = local_ancestry.Request(
            genotypes, reference, labels, genetic_map, out, seed=self._seed
        )
        record = local_ancestry.call_local_ancestry(request, self._threads)
        tested = out if is_unphased else genotypes
        self.request = replace(self.request, genotypes=tested, local_ancestry=out)
        return record

    def calibrate(self) -> Record:
        """The test that ``associate`` will use is always among those tried."""
        request = calibration.Request(
            replace(self.request, out=self.folder / "cohort"),
            replicates=self.values["null_traits"],
            max_variants=self.values["null_variants"],
            seed=self._seed,
        )
        if named := self.values["null_methods"]:
            tested = choose_method(None, self.request.local_ancestry is not None)
            request = replace(request, methods=[tested, *named])
        elif self.leaves_out_tractor():
            others = [name for name in request.chosen_methods() if name != "tractor"]
            request = replace(request, methods=others)
        return calibration.calibrate_files(request, self._threads)

    def leaves_out_tractor(self) -> bool:
        """Its logistic fit of every variant to every null trait takes longer than all else."""
        if self.values["null_methods"] or not self.request.local_ancestry:
            return False
        trait = chosen_trait(association_request(self.values, self.request.out))
        return trait.design.binary and len(trait.people) > MOST_FOR_TRACTOR

    def associate(self) -> Record:
        return association.associate_files(self.request, self._threads)

    def read_as_meta(self) -> dict[str, Record | str]:
        """``meta``'s record, or its refusal, for each option with which it may read the result."""
        options = {"": False} | (
            {"--split-ancestries": True} if self.request.local_ancestry else {}
        )
        return {option: self._meta(split) for option, split in options.items()}

    def _renamed_components(self) -> Path:
        """The reader's own table may have a PC1 too."""
        header, rows = (self.folder / "cohort.pcs.tsv").read_text("utf-8").split("\n", 1)
        path = self.folder / "cohort.covariates.tsv"
        path.write_text(f"{header.replace('PC', COMPONENT)}\n{rows}", "utf-8")
        return path

    def _meta(self, split: bool) -> Record | str:
        scratch, rules = self.folder / "trial", meta.Rules(by_ancestry=split)
        scratch.mkdir()
        try:
            return meta.meta_analyse_studies(
                [self.request.out],
                scratch / "meta.tsv.gz",
                Analysis(["fe", "adaptive"]),
                rules=rules,
                threads=self._threads,
            )
        except InputError as error:
            return str(error).replace(str(self.request.out), self.request.out.name)
        finally:
            shutil.rmtree(scratch)


def _is_unphased(genotypes: Path) -> bool:
    """By the first variants."""
    first = next(open_genotypes(genotypes).chunks(), None)
    return first is not None and bool((first.unphased & (first.counts() == 1)).any())
