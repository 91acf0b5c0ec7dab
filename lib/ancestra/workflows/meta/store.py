"""The gathered estimates, sorted by position, as tables of variants by studies."""

from itertools import combinations

import numpy as np
import polars as pl
from scipy import special

from ancestra.core.arrays import Floats
from ancestra.formats.sumstats._catalogue import Catalogue
from ancestra.formats.sumstats._cells import spread
from ancestra.formats.sumstats.aside import SetAside, variant_columns
from ancestra.formats.sumstats.spool import Table
from ancestra.workflows.meta.roster import Study

CHUNK_CELLS, FEWEST_ROWS = 300_000, 2000
SAMPLE_CELLS, SAMPLE_ROWS, SAMPLED_OF_EACH = 500_000, (5000, 50_000), 500
TWICE = "the variant is in the file more than once"
OTHER_ALLELES = "its name and position have other alleles in other studies"
Correlations = dict[tuple[str, str], Floats]


class Store:
    """``order`` has the catalogue's variants by position, and then those that have none.

    ``sample`` holds evenly spaced variants that several files have, and ``sampled`` says which.
    ``links`` counts each study's variants by the first file that has them.
    """

    def __init__(self, studies: list[Study], catalogue: Catalogue, aside: SetAside) -> None:
        self.studies, self._catalogue, self._aside = studies, catalogue, aside
        self.places, self._n_files, self._first, self._turned, self.kinds = catalogue.facts()
        self.order = np.argsort((self.places - 1).view(np.uint64), kind="stable").astype(np.int32)
        self._rank = self._rows_of(self.order)
        self._step = max(CHUNK_CELLS // len(studies), FEWEST_ROWS)
        self.n_chunks = -(-len(self.order) // self._step)
        self.sampled = self._choose_sample()
        self.sample = Table.empty(len(self.sampled), len(studies))
        self.sample_correlations: Correlations = {}
        self.links = np.zeros((len(studies), studies[-1].source + 1), int)
        self._rivals = np.array(catalogue.rivals, np.int32).reshape(-1, 2)
        row_of = self._rows_of(self.sampled)
        self._edges = [self._settle(column, row_of) for column in range(len(studies))]

    def chunk(self, number: int) -> tuple[np.ndarray, Table, Correlations]:
        """Its variants and their estimates. Any thread may call this."""
        first = number * self._step
        variants, correlations = self.order[first : first + self._step], Correlations()
        table = Table.empty(len(variants), len(self.studies))
        for column, (study, edges) in enumerate(zip(self.studies, self._edges, strict=True)):
            records = study.spool.read(*edges[number : number + 2])
            self._spread(records, column, self._rank, first, table, correlations)
        return variants, table, correlations

    def columns(self, variants: np.ndarray) -> dict[str, pl.Series]:
        """Names, places and alleles, with the first study's effect allele."""
        columns = variant_columns(self.places[variants], self._catalogue.lines(variants))
        if (turned := pl.Series(self._turned[variants] > 0)).any():
            one, other = columns["effect_allele"], columns["other_allele"]
            columns["effect_allele"] = other.zip_with(turned, one)
            columns["other_allele"] = one.zip_with(turned, other)
        return columns

    def set_aside(self, study: Study, reason: str, lines: np.ndarray, variants: np.ndarray) -> None:
        text = self._catalogue.lines(np.ascontiguousarray(variants))
        self._aside.add(study.name, reason, lines, self.places[variants], text)

    def _rows_of(self, variants: np.ndarray) -> np.ndarray:
        rows = np.full(len(self.places), -1, np.int32)
        rows[variants] = np.arange(len(variants), dtype=np.int32)
        return rows

    def _choose_sample(self) -> np.ndarray:
        is_shared = self._n_files > min(self.studies[-1].source, 1)
        shared = np.flatnonzero(is_shared[self.order])
        step = 1 + len(shared) // np.clip(SAMPLE_CELLS // len(self.studies), *SAMPLE_ROWS)
        ranks = [shared[::step]]
        for study in self.studies:  # a small study would else be missed
            if step > 1 and study.spool.size < SAMPLED_OF_EACH * step:
                own = study.spool.read()["cell"]["variant"]
                own = np.unique(self._rank[own[is_shared[own]]])
                ranks.append(own[:: 1 + len(own) // SAMPLED_OF_EACH])
        return self.order[np.unique(np.concatenate(ranks))]

    def _settle(self, column: int, sample_row_of: np.ndarray) -> np.ndarray:
        """Sort a study's records, drop those that clash, and say where each chunk starts."""
        study = self.studies[column]
        records = study.spool.read()
        cells = records["cell"]
        variants = cells["variant"].copy()
        ranks, z = self._rank.take(variants), np.abs(cells["beta"] / cells["standard_error"])
        is_sampled = sample_row_of.take(variants) >= 0
        self.links[column] = np.bincount(self._first.take(variants), None, self.links.shape[1])
        if (ranks[1:] <= ranks[:-1]).any() or len(self._losers(ranks)):
            kept, ranks = self._sorted(study, cells, ranks)
            study.spool.rewrite(records, kept)
            z, sampled = z.take(kept), kept[is_sampled.take(kept)]
        else:
            sampled = np.flatnonzero(is_sampled)
        if len(z):  # as in METAL, the upper of two middle values
            z.partition(len(z) // 2)
            study.inflation = float(z[len(z) // 2] / special.ndtri(0.75)) ** 2
        records = records.take(sampled)
        self._spread(records, column, sample_row_of, 0, self.sample, self.sample_correlations)
        return np.searchsorted(ranks, np.arange(self.n_chunks + 1, dtype=np.int32) * self._step)

    def _sorted(
        self, study: Study, cells: np.ndarray, ranks: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows that do not clash and their ranks, by rank. The others are set aside."""
        pairs = ranks.astype(np.int64) << 32 | np.arange(len(ranks))
        pairs.sort()  # which is several times faster than argsort
        rows, ranks = pairs.astype(np.int32), (pairs >> 32).astype(np.int32)
        is_repeat = np.append(False, ranks[1:] == ranks[:-1])
        is_dropped = is_repeat | np.roll(is_repeat, -1)
        losers = np.searchsorted(ranks, self._losers(ranks))
        clashes = {TWICE: rows[is_dropped], OTHER_ALLELES: rows[losers[~is_dropped[losers]]]}
        for reason, own in clashes.items():
            clashing = cells.take(np.sort(own))
            self.set_aside(study, reason, clashing["line"], clashing["variant"])
        is_dropped[losers] = True
        return rows[~is_dropped], ranks[~is_dropped]

    def _losers(self, ranks: np.ndarray) -> np.ndarray:
        """Those of a study's ``ranks`` that it alone has, where it lacks a rival that goes before.

        A study that has both is right to: the site has several alleles.
        """
        if not len(self._rivals):
            return ranks[:0]
        own, rival = np.concatenate([self._rivals, self._rivals[:, ::-1]]).T
        has_own, has_rival = np.isin(self._rank[np.array([own, rival])], ranks, kind="table")
        is_behind = (self._n_files[rival] > 1) | (self._first[rival] < self._first[own])
        lost = own[has_own & is_behind & (self._n_files[own] == 1)]
        return self._rank[np.setdiff1d(lost, own[has_rival])]

    def _spread(
        self,
        records: np.ndarray,
        column: int,
        row_of: np.ndarray,
        first: int,
        table: Table,
        correlations: Correlations,
    ) -> None:
        spread(records["cell"], row_of, first, self._turned, table, column)
        study = self.studies[column]
        if study.file.has_covariances:
            names = [x.name for x in self.studies if x.source == study.source]
            for (_, name), (i, other) in combinations(enumerate(names), 2):
                if name == study.name:
                    own = correlations[name, other] = np.zeros(len(table.beta))
                    own[row_of[records["cell"]["variant"]] - first] = records["correlations"][:, i]
