"""Scan the null replicates with each method, and count their rejections."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ancestra.association import METHODS, Options
from ancestra.association.options import Setting
from ancestra.association.tractor import Tractor
from ancestra.core.arrays import Floats, Integers
from ancestra.core.tails import plain_p_name
from ancestra.core.tracts import Switches
from ancestra.core.workers import map_in_order, progress
from ancestra.experiments.validity import rates, tally
from ancestra.workflows.association.inputs import Inputs
from ancestra.workflows.association.models import Models
from ancestra.workflows.association.scan import Chunk, Columns, Scan
from ancestra.workflows.calibration.replicates import Replicates
from ancestra.workflows.calibration.thinning import Thinning

REFITS_AT_ONCE = 250  # variants


class Trial:
    """One method. ``n_variants`` counts those that it has seen, and ``notes`` their notes."""

    def __init__(
        self,
        method: str,
        options: Options,
        inputs: Inputs,
        replicates: Replicates,
        ancestry: Mapping[str, Switches],
    ) -> None:
        self.method, uses_ancestry = method, METHODS[method].uses_ancestry
        names = inputs.ancestries if uses_ancestry else ()
        setting = Setting(replace(options, firth=False), names)  # only p-values are read
        traits, fits, related = replicates.fitted(method)
        self._tests = Models(method, setting, traits, fits, related, inputs).tests("")
        self.scan, self._n_people = Scan(method, setting, traits, ancestry, None), len(fits[0].mean)
        shared = ["shared_log10_p_value"] * uses_ancestry
        self._columns = dict.fromkeys(["log10_p_value", *shared], "")
        self._columns |= {f"log10_p_value_{name}": name for name in names}
        self._tallies: Any = 0
        self.n_variants, self.notes = 0, Counter[str]()
        self._refits = isinstance(self._tests[0], Tractor) and fits[0].design.binary

    def pieces(self, chunk: Chunk) -> list[Chunk]:
        """A fit for each variant is so slow that a whole chunk would keep other threads waiting."""
        n = len(chunk.variants)
        step = REFITS_AT_ONCE if self._refits else n
        parts = (slice(start, start + step) for start in range(0, n, step))
        return [Chunk(chunk.variants[rows], chunk.data[rows]) for rows in parts]

    def count(self, chunk: Chunk) -> tuple[Integers, Counter[str]]:
        """A tally for each column and replicate. Any thread may call this."""
        results, notes = zip(*self.scan.test(chunk, self._tests), strict=True)
        tallies = []
        for column, ancestry in self._columns.items():
            counts = self._minor_counts(results[0], ancestry)
            tallies.append([tally(_attempted(own, column, ancestry), counts) for own in results])
        return np.array(tallies), notes[0]

    def add(self, chunk: Chunk, tallies: Integers, notes: Counter[str]) -> None:
        self._tallies += tallies
        self.n_variants += len(chunk.variants)
        self.notes.update(notes)

    def rows(self) -> Iterator[dict[str, Any]]:
        for (column, ancestry), own in zip(self._columns.items(), self._tallies, strict=True):
            names = {"column": plain_p_name(column), "ancestry": ancestry or "all"}
            yield from ({"method": self.method} | names | row for row in rates(own))

    def _minor_counts(self, columns: Columns, ancestry: str) -> Floats:
        suffix = f"_{ancestry}" if ancestry else ""
        frequency = columns[f"effect_allele_frequency{suffix}"]
        share = columns[f"ancestry_share{suffix}"] if ancestry else 1
        return np.minimum(frequency, 1 - frequency) * share * 2 * self._n_people


def _attempted(columns: Columns, column: str, ancestry: str) -> Floats:
    """A separated fit is a test that did not reject. Leaving it out would raise the rate."""
    log10_p, mark = columns[column].copy(), f"separated:{ancestry};" if ancestry else "separated:"
    gaps = np.flatnonzero(np.isnan(log10_p))
    log10_p[[i for i in gaps if mark in f"{columns['note'][i]};"]] = 0
    return log10_p


def run_trials(
    trials: Sequence[Trial], inputs: Inputs, thinning: Thinning, threads: int | None
) -> None:
    def jobs() -> Iterator[tuple[Trial, Chunk]]:
        """The methods that read calls share one pass, and those that read dosages another."""
        for kind in (True, False):
            if group := [own for own in trials if METHODS[own.method].uses_ancestry == kind]:
                chunks = group[0].scan.chunks(inputs.source, inputs.cohort, thinning.new_pass())
                yield from ((x, own) for chunk in chunks for x in group for own in x.pieces(chunk))

    def run(job: tuple[Trial, Chunk]) -> tuple[Trial, Chunk, Integers, Counter[str]]:
        return *job, *job[0].count(job[1])

    with progress("Testing null traits", len(trials) * thinning.n_kept) as advance:
        for trial, chunk, tallies, notes in map_in_order(run, jobs(), threads):
            trial.add(chunk, tallies, notes)
            advance(len(chunk.variants))
