"""What shows only when studies are set side by side."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from ancestra.core.arrays import Booleans, Floats
from ancestra.core.distances import Pairs
from ancestra.core.effects import Effects
from ancestra.formats.sumstats.aside import SetAside
from ancestra.formats.sumstats.strands import PLAIN, Strands, stops_at_half
from ancestra.meta import fixed_effects
from ancestra.workflows.meta.roster import Study
from ancestra.workflows.meta.store import OTHER_ALLELES, TWICE, Store

FEWEST_SHARED, LEAST_OVERLAP, MOST_LOST = 10, 0.05, 0.02
RELATED = 0.3  # a correlation of frequencies
SAME_SCORES = 0.1  # an RMS difference in z, which is 1.4 between independent studies
GENOME_WIDE_Z, MOST_EXCESS = 5.45, 1.2
FEWEST_LEADS, FEWEST_AGREEING = 5, 0.25


class Comparison:
    """``agreement`` is the median correlation of each study's frequencies with another's."""

    def __init__(self, store: Store) -> None:
        self._store, self._studies = store, store.studies
        sources = np.array([study.source for study in self._studies])
        self._apart = sources[:, None] != sources
        kinds = store.kinds[store.sampled]
        frequency = store.sample.frequency[kinds == PLAIN]
        pairs = Pairs.of(frequency - 0.5)  # about a half, so that no allele is favoured
        correlations = np.ma.masked_invalid(pairs._replace(sums=0 * pairs.sums).correlation())
        correlations[(pairs.n < FEWEST_SHARED) | ~self._apart] = np.ma.masked
        self.agreement: Floats = np.ma.median(correlations, axis=1).filled(np.nan)
        is_capped = stops_at_half(store.sample)  # such a study is no witness against the others
        correlations[np.ix_(~is_capped, is_capped)] = np.ma.masked
        self.strands = Strands.fit(store.sample, kinds, correlations.max(1).filled(1) > RELATED)

    def failures(self) -> Iterator[str]:
        yield from self._unconnected()
        mirrored = self._paths(self.agreement < -RELATED)
        if mirrored:
            yield (
                f"{' and '.join(mirrored)}: the frequencies mirror those of the other studies, so "
                "the allele columns are probably the wrong way round. Name the right column for "
                "effect_allele or frequency in the studies sheet"
            )
        sample = self._store.sample
        pairs = Pairs.of(sample.beta / sample.standard_error)
        same = (pairs.rms_difference() < SAME_SCORES) & (pairs.n >= FEWEST_SHARED) & self._apart
        for a, b in np.argwhere(np.triu(same))[:3]:
            names = (f"{self._studies[i].name} ({self._studies[i].file.path})" for i in (a, b))
            yield f"{' and '.join(names)} have the same z-scores; give each study once"

    def warnings(self) -> Iterator[str]:
        for path in self._paths(~self.strands.is_trusted & (self.agreement >= -RELATED)):
            yield (
                f"{path}: its frequencies do not follow those of the other studies, so they were "
                "not used. They may be the minor allele's"
            )

    def excess_from_correlation(self) -> float:
        """How many times too often a test at 5e-8 rejects if it takes the studies as independent.

        A positive correlation adds to the variance of the pooled effect, and a negative one to that
        of the differences. Each is taken at its share of the weight.
        """
        store, names = self._store, [study.name for study in self._studies]
        roots = np.nan_to_num(1 / store.sample.standard_error)
        gain = np.zeros(len(roots))
        for pair, correlation in store.sample_correlations.items():
            gain += 2 * correlation * roots[:, [*map(names.index, pair)]].prod(axis=1)
        gain = np.abs(gain) / np.maximum((roots**2).sum(axis=1), 1e-300)
        rates = special.ndtr(-GENOME_WIDE_Z / np.sqrt(1 + np.append(gain, 0)))
        return float(rates.mean() / special.ndtr(-GENOME_WIDE_Z))

    def _unconnected(self) -> Iterator[str]:
        """Files are joined where one has a twentieth of what it could have of the other's."""
        links = np.zeros((self._store.links.shape[1],) * 2, int)
        np.maximum.at(links, [study.source for study in self._studies], self._store.links)
        most = np.minimum(links.sum(axis=1, keepdims=True), links.diagonal())
        group = np.arange(len(links))
        for a, b in np.argwhere(links > LEAST_OVERLAP * most):
            group[group == group[a]] = group[b]
        is_apart = group != group[np.bincount(group)[group].argmax()]
        if paths := self._paths(is_apart[[study.source for study in self._studies]]):
            yield (
                f"{' and '.join(paths)}: hardly a variant is shared with the other studies. The "
                "positions may be of another genome build, or the names of another kind; or these "
                "may be parts of one study, which should be joined into one file"
            )

    def _paths(self, chosen: Booleans) -> list[str]:
        paths = (str(self._studies[i].file.path) for i in np.flatnonzero(chosen))
        return list(dict.fromkeys(paths))[:5]


def heavy_losses(studies: list[Study], aside: SetAside) -> Iterator[str]:
    """Rows that clash in such numbers that the whole file is in doubt."""
    for study in studies:
        twice, others = (aside.counts[study.name][reason] for reason in (TWICE, OTHER_ALLELES))
        if twice > study.spool.size:
            yield f"{study.file.path} has most of its variants more than once; keep one row of each"
        if not study.file.reading.has_both_alleles and others > max(
            MOST_LOST * study.spool.size, 2
        ):
            yield (
                f"{study.file.path} has only one allele, and {others:,} times the other studies "
                "lack it. If that is the other strand, its A/T and C/G SNPs cannot be told either; "
                "add the other allele from its .bim file"
            )


def opposed_studies(leads: Effects) -> Iterator[str]:
    """Warn of a study whose clear effects at the lead variants go against all the others'."""
    for column, name in enumerate(leads.studies if leads.n_studies > 1 else ()):
        rest = fixed_effects(Effects(*np.delete([leads.beta, leads.standard_error], column, 2)))
        own, others = (
            (leads.beta / leads.standard_error)[:, column],
            rest.beta / rest.standard_error,
        )
        agrees = (own * others > 0)[(np.abs(own) > 2) & (np.abs(others) > 3)]
        if len(agrees) >= FEWEST_LEADS and agrees.mean() < FEWEST_AGREEING:
            yield (
                f"{name}: its effect opposes the other studies' at {(~agrees).sum()} of "
                f"{len(agrees)} lead variants. Check its effect allele, and how its trait is coded"
            )
