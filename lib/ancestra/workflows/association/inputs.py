"""The input files of ``ancestra assoc``, and the people whom they share."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from ancestra.association.methods import METHODS, choose_method
from ancestra.core.errors import InputError
from ancestra.core.tracts import Switches
from ancestra.core.workers import progress
from ancestra.formats.genotypes import open_genotypes
from ancestra.formats.genotypes.source import GenotypeFile
from ancestra.formats.kinship import KinshipFile
from ancestra.formats.local_ancestry import LocalAncestryFile
from ancestra.workflows.association.relatives import (
    Relatives,
    adjusted_sparse,
    check_auto,
    check_dense,
    dense,
    from_file,
)
from ancestra.workflows.association.request import Region, Request
from ancestra.workflows.association.traits import Trait, make_traits, read_phenotypes, shared_people
from ancestra.workflows.people import kept_samples

MAX_PEOPLE = 2_000_000


class Inputs:
    """The open files, and the ``cohort`` of the people who are in all of them."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.method = choose_method(request.method, request.local_ancestry is not None)
        self.region = Region.parse(request.region) if request.region else None
        self.source, method = open_genotypes(request.genotypes), METHODS[self.method]
        self._kind = request.kinship if method.uses_kinship else "none"
        self.phenotypes = read_phenotypes(request)
        self._local = self._kinship = None
        if request.local_ancestry and method.uses_ancestry:
            self._local = LocalAncestryFile(request.local_ancestry)
        if request.kinship_file and method.uses_kinship:
            if not request.kinship_file.exists():
                raise InputError(
                    f"the kinship {request.kinship} is not auto, none, dense or a file"
                )
            self._kinship = KinshipFile(request.kinship_file)
        self._background: GenotypeFile = self.source
        if request.kinship_genotypes and method.uses_kinship:
            if self._kind not in ("auto", "dense"):
                raise InputError("--kinship-genotypes goes with --kinship auto or dense")
            self._background = open_genotypes(request.kinship_genotypes)
        self._match_people()

    def _match_people(self) -> None:
        request, phenotypes = self._request, self.phenotypes
        self._kept, counts = kept_samples(self.source, request.keep)
        lists: dict[Path, Collection[str]] = {
            table.path: samples
            for table, samples in zip(phenotypes.tables, phenotypes.samples, strict=True)
        }
        lists |= {f.path: f.samples for f in (self._local, self._kinship, self._background) if f}
        self.cohort, absent = shared_people(self.source.path, self._kept, lists)
        if len(self.cohort) > MAX_PEOPLE:
            raise InputError(f"assoc takes up to {MAX_PEOPLE:,} people; got {len(self.cohort):,}")
        if self._kind == "auto":
            check_auto(len(self.cohort))
        if self._kind == "dense" or (self._kinship and not self._kinship.is_sparse):
            check_dense(len(self.cohort))
        unseen = len(set(phenotypes.samples[0]).difference(self.source.samples))
        counts = {"in every file": len(self.cohort), "not in --keep": counts["not_listed"]}
        self.people = +Counter(counts | absent | {"with a phenotype but no genotypes": unseen})
        self.paths = [*lists, request.genotypes, *filter(None, [request.keep])]

    @property
    def ancestries(self) -> Sequence[str]:
        return self._local.ancestries if self._local else ()

    @contextmanager
    def loaded(
        self, threads: int | None
    ) -> Iterator[tuple[list[Trait], dict[str, Switches], Relatives]]:
        """The traits, local ancestry and kinship, with as many BLAS threads as suit them."""
        with threadpool_limits(1):
            traits = make_traits(self._request, self.phenotypes, self.cohort)
        ancestry = self.ancestry()
        with threadpool_limits(threads):
            related = self.relatives(threads)
        # On small matrices, BLAS's threads only wait for each other, and for long when busy.
        with threadpool_limits(threads if related.is_large else 1):
            yield traits, ancestry, related

    def uncovered(self) -> InputError:
        return InputError(
            f"{self._request.local_ancestry} covers none of the variants of {self.source.path}; "
            "check that both have the same chromosomes and genome build"
        )

    def without_variants(self, chromosomes: Collection[str]) -> InputError:
        where = f"chromosome {self.region.chromosome}" if self.region else "an autosome"
        found = ", ".join(sorted(chromosomes)[:30]) or "none"
        return InputError(
            f"{self.source.path} has no variant with two alleles on {where}; only autosomes are "
            f"tested, and its chromosomes are: {found}"
        )

    def ancestry(self) -> dict[str, Switches]:
        if not self._local:
            return {}
        chromosome = self.region.chromosome if self.region else None
        return {own.chromosome: own for own in self._local.switches(self.cohort, chromosome)}

    def relatives(self, threads: int | None) -> Relatives:
        if self._kinship:
            return from_file(self._kinship, self.cohort)
        if self._kind == "none":
            return Relatives({"kind": "none"})
        with progress("Finding relatives", None):
            if self._kind == "auto":
                return adjusted_sparse(self._background, self.cohort, threads)
            present = set(self._background.samples)
            everyone = [sample for sample in self._kept if sample in present]
            return dense(self._background, everyone, self.cohort, threads)
