"""The first pass: read every file once, match its variants, and spool its estimates."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from ancestra.core.errors import InputError
from ancestra.core.workers import map_in_order, progress
from ancestra.formats.sumstats._catalogue import NEW, UNCLEAR, Catalogue
from ancestra.formats.sumstats._cells import pack
from ancestra.formats.sumstats.aside import SetAside
from ancestra.formats.sumstats.parser import Block
from ancestra.formats.sumstats.spool import Scratch, Spool
from ancestra.formats.sumstats.study_file import Rows, StudyFile
from ancestra.workflows.meta.roster import Study

MOST_MOVED, FEWEST_MOVED = 0.2, 5  # a share of the known names, and a count
UNCLEAR_ALLELE = "its one allele does not show which variant or strand is meant"


class Gathering:
    """Scratch files go to ``folder``, have no name there, and close with ``stack``."""

    def __init__(self, by_name: bool, aside: SetAside, folder: Path, stack: ExitStack) -> None:
        self.catalogue, self._aside = Catalogue(by_name), aside
        self._folder, self._stack = folder, stack
        self._scratches: list[Scratch] = []

    def read(self, studies: list[Study], threads: int | None, fail: Callable[[str], None]) -> None:
        """Files that say most about their variants go first, so that the rest can match those."""
        sources = [list(own) for _, own in groupby(studies, lambda study: study.source)]
        sources.sort(key=lambda own: _vagueness(own[0].file))
        # One stream for all the files, so that threads do not run dry at the end of each.
        blocks = ((own, block) for own in sources for block in own[0].file.parser.blocks())
        parsed = map_in_order(_parse, blocks, threads)
        with progress("Reading studies", len(sources)) as advance:
            for own, pairs in groupby(parsed, lambda pair: pair[0]):
                for place, study in enumerate(own):
                    study.spool = Spool(self._scratch(place), len(own) * study.file.has_covariances)
                before = self.catalogue.n_moved
                n_matched = sum(self._add_file(own, (rows for _, rows in pairs)))
                n_moved = self.catalogue.n_moved - before
                if n_moved >= max(FEWEST_MOVED, MOST_MOVED * (n_moved + n_matched)):
                    fail(
                        f"{own[0].file.path} seems to be on another genome build: {n_moved:,} of "
                        "its variants have a known name at another position. Lift it over, or "
                        "match by name with --match-by-name"
                    )
                advance(1)
        self.catalogue.close()

    def _scratch(self, place: int) -> Scratch:
        """A file's ancestries arrive together, so each needs a scratch file of its own."""
        if place == len(self._scratches):
            stream = self._stack.enter_context(TemporaryFile(dir=self._folder))  # noqa: SIM115
            self._scratches.append(Scratch(stream))
        return self._scratches[place]

    def _add_file(self, studies: list[Study], blocks: Iterable[Rows]) -> Iterator[int]:
        file = studies[0].file
        n_above = file.parser.dialect.n_above
        for rows in blocks:
            if rows.trouble:
                line, problem = rows.trouble
                raise InputError(f"{file.path}, line {n_above + line:,}: {problem}")
            yield self._add(rows, studies, n_above)
            n_above += rows.parsed.n_lines
        if not any(study.spool.size for study in studies):
            reasons = self._aside.counts[studies[0].name].most_common(3)
            found = "; ".join(f"{reason}: {n:,}" for reason, n in reasons)
            raise InputError(f"{file.path} has no row that can be used ({found})")

    def _add(self, block: Rows, studies: list[Study], n_above: int) -> int:
        """It says how many of the rows were of known variants."""
        rows, parts = block.parsed, [block.parts[study.label] for study in studies]
        wanted = np.flatnonzero(np.any([part.is_usable for part in parts], axis=0))
        variant, outcome = np.zeros(len(rows.lines), np.int32), np.full(len(rows.lines), NEW, "u1")
        sites = rows.sites if len(wanted) == len(variant) else rows.sites.take(wanted)
        variant[wanted], outcome[wanted] = self.catalogue.match(
            sites, rows.block, studies[0].source
        )
        unclear = outcome == UNCLEAR
        for study, part in zip(studies, parts, strict=True):
            study.n_rows += len(variant)
            for reason, own in (part.faults | {UNCLEAR_ALLELE: unclear & part.is_usable}).items():
                if len(sites := rows.sites.take(np.flatnonzero(own))):
                    text = self.catalogue.spelled(sites, rows.block)
                    lines = n_above + rows.lines[own]
                    self._aside.add(study.name, reason, lines, sites["place"], text)
            kept = np.flatnonzero(part.is_usable & ~unclear)
            records = np.empty(len(kept), study.spool.dtype)
            pack(records["cell"], kept, variant, outcome, rows.lines, n_above, part.estimate)
            if part.correlations is not None:
                records["correlations"] = part.correlations[kept]
            study.spool.append(records)
        return int(np.count_nonzero(outcome < NEW))


def _parse(item: tuple[list[Study], Block]) -> tuple[list[Study], Rows]:
    studies, block = item
    return studies, studies[0].file.rows(block)


def _vagueness(file: StudyFile) -> tuple[bool, bool]:
    return not file.reading.has_both_alleles, not file.reading.has_positions
