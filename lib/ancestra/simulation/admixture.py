"""Admixed people with known local ancestry, some of them siblings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ancestra.core.arrays import Booleans, Floats, Integers, Words
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.haplotypes import Haplotypes, Panel
from ancestra.core.tracts import MAX_ANCESTRIES, Tracts
from ancestra.core.variants import Variants
from ancestra.simulation.mosaic import Hapnest, LiStephens

RESOLUTION = 0.05  # cM; ancestry changes, and chromosomes cross over, only on this grid
BATCH = 512  # families


class Families(NamedTuple):
    """Each person's family, in order, and each family's expected share of each ancestry."""

    family: Integers
    proportions: Floats


@dataclass(frozen=True)
class Cohort:
    """Synthetic people, with the true ``tracts`` of each chromosome."""

    haplotypes: Haplotypes
    variants: Variants
    tracts: list[Tracts]

    def at_variants(self, index: np.ndarray) -> "Cohort":
        return Cohort(self.haplotypes.at_variants(index), self.variants[index], self.tracts)

    def chunks(self, n_variants: int = 256) -> Iterator[Genotypes]:
        """The genotypes, as a reader of files would give them."""
        for start in range(0, len(self.variants), n_variants):
            rows = slice(start, start + n_variants)
            yield Genotypes.from_haplotypes(self.variants[rows], self.haplotypes.at_variants(rows))

    def dosages(self, variant: int) -> Integers:
        """The ALT alleles that each person has on each ancestry: ``(n_people, K)``."""
        (tracts,) = (t for t in self.tracts if t.chromosome == self.variants.chromosome[variant])
        codes = tracts.at(self.variants.position[[variant]])[0]
        alleles = self.haplotypes.at_variants([variant]).alleles().reshape(-1, 2, 1)
        return (alleles * (codes[..., None] == np.arange(len(tracts.ancestries)))).sum(axis=1)

    def choose_variant(
        self, rng: np.random.Generator, name: str | None = None, maf: tuple[float, float] = (0, 0.5)
    ) -> int:
        """The variant of that name, or else a random one whose MAF is within the range."""
        own = 0.5 - np.abs(self.haplotypes.frequencies() - 0.5)
        fits = self.variants.name == name if name else (maf[0] <= own) & (own <= maf[1])
        if not fits.any():
            wanted = f"the name {name!r}" if name else f"a MAF from {maf[0]:g} to {maf[1]:g}"
            raise InputError(f"no variant of the cohort has {wanted}")
        return int(rng.choice(np.flatnonzero(fits)))

    def ancestry(self) -> Floats:
        """Each person's true share of each ancestry along the map."""
        lengths = np.sum([tracts.lengths() for tracts in self.tracts], axis=0)
        return lengths / lengths.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Admixture:
    """One pulse of admixture, ``generations`` ago.

    Along each haplotype, ancestry is redrawn from the person's proportions at that rate a Morgan.
    Inside a tract, alleles are a mosaic of that ancestry's founders.

    Parameters
    ----------
    proportions
        The mean share of each source, by its name in the founders.
    concentration
        People's proportions are Dirichlet, with the variance m (1 - m) / (concentration + 1)
        about a mean m. Infinity makes everyone's the same.
    sibling_share, sibship_sizes
        About this share of the people are in sibships, of each of these sizes equally often.
        Siblings inherit from two simulated parents, who are not in the cohort.
    """

    proportions: Mapping[str, float]
    generations: float = 12
    concentration: float = 5
    sibling_share: float = 0
    sibship_sizes: Sequence[int] = (2, 3, 4)
    segments: LiStephens | Hapnest = field(default_factory=LiStephens)

    def __post_init__(self) -> None:
        shares = np.array(list(self.proportions.values()), float)
        rules = {
            f"1 to {MAX_ANCESTRIES} positive proportions that sum to 1": (
                len(shares) <= MAX_ANCESTRIES
                and (shares > 0).all()
                and abs(shares.sum() - 1) < 0.011
            ),
            "generations from 1 to 500": 1 <= self.generations <= 500,
            "a concentration of 0.1 or more": self.concentration >= 0.1,
            "a sibling share from 0 to 1": 0 <= self.sibling_share <= 1,
            "sibships of 2 to 50": 2 <= min(self.sibship_sizes) <= max(self.sibship_sizes) <= 50,
        }
        for rule in (rule for rule, holds in rules.items() if not holds):
            raise InputError(f"admixture needs {rule}; got {self}")

    @property
    def means(self) -> Floats:
        shares = np.array(list(self.proportions.values()), float)
        return shares / shares.sum()

    def families(self, n_people: int, rng: np.random.Generator) -> Families:
        """Sibships first, then unrelated people. Build ``Families`` yourself for other shares."""
        if n_people < 1:
            raise InputError(f"a cohort needs at least one person; got {n_people}")
        sizes = rng.choice(self.sibship_sizes, n_people)
        sizes = sizes[np.cumsum(sizes) <= self.sibling_share * n_people]
        sizes = np.append(sizes, np.ones(n_people - sizes.sum(), int))
        proportions = np.tile(self.means, (len(sizes), 1))
        if np.isfinite(self.concentration):
            proportions = rng.dirichlet(self.concentration * self.means, len(sizes))
        return Families(np.repeat(np.arange(len(sizes)), sizes), proportions)

    def simulate(self, founders: Panel, families: Families, rng: np.random.Generator) -> Cohort:
        """Another call with the same ``families`` gives the same people further chromosomes."""
        sources = [founders.of_populations([name]) for name in self.proportions]
        family, proportions = families
        if proportions.shape != (family[-1] + 1, len(sources)) or (np.diff(family) < 0).any():
            raise InputError("families must be in order, with a proportion for each source")
        grid = _Grid(founders.variants)
        words = np.empty((2 * len(family), sources[0].words.shape[1]), np.uint64)
        codes = np.empty((len(grid.morgans), 2 * len(family)), np.int8)
        for first in range(0, len(proportions), BATCH):
            start, stop = np.searchsorted(family, [first, first + BATCH])
            batch = Families(family[start:stop] - first, proportions[first : first + BATCH])
            rows = slice(2 * start, 2 * stop)
            words[rows], codes.T[rows] = self._descend(sources, founders.variants, grid, batch, rng)
        tracts = grid.tracts(tuple(self.proportions), codes.reshape(len(codes), -1, 2))
        return Cohort(Haplotypes(words, len(founders.variants)), founders.variants, tracts)

    def _descend(
        self,
        sources: list[Haplotypes],
        variants: Variants,
        grid: "_Grid",
        families: Families,
        rng: np.random.Generator,
    ) -> tuple[Words, Integers]:
        """Draw two haplotypes for a lone person, and four for the parents of a sibship."""
        is_sibship = np.bincount(families.family) > 1
        n_haplotypes = 2 + 2 * is_sibship
        owner = np.repeat(np.arange(len(is_sibship)), n_haplotypes)
        rates = self.generations - is_sibship[owner]  # the parents' meiosis is one generation
        codes = grid.markov_chain(rates, families.proportions[owner], rng)
        words, *others = (
            self.segments.simulate(source, variants, len(owner) // 2, rng).words
            for source in sources
        )
        for code, mosaics in enumerate(others, 1):
            words = grid.spliced(codes == code, mosaics, words)

        family = np.repeat(families.family, 2)
        side, inherits = np.arange(len(family)) % 2, is_sibship[family]
        first = (np.cumsum(n_haplotypes) - n_haplotypes)[family] + side * (1 + inherits)
        # Crossing over at the rate 1 is redrawing either strand at the rate 2.
        other = grid.markov_chain(np.full(len(first), 2), np.full((len(first), 2), 0.5), rng) == 1
        if not inherits.any():
            return words[first], codes[first]
        second = first + inherits
        return (
            grid.spliced(other, words[second], words[first]),
            np.where(other, codes[second], codes[first]),
        )


class _Grid:
    """Windows of the map that hold variants."""

    def __init__(self, variants: Variants) -> None:
        if not np.isfinite(variants.centimorgans).all():
            raise InputError("the founders' variants need genetic positions")
        self._variants, step = variants, np.floor(variants.centimorgans / RESOLUTION)
        new_chromosome = np.append(True, variants.chromosome[1:] != variants.chromosome[:-1])
        is_first = new_chromosome | np.append(True, np.diff(step) != 0)
        self._first, self._window_of = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        gaps = np.diff(step[is_first], prepend=0) * RESOLUTION / 100
        self.morgans = np.where(new_chromosome[is_first], np.inf, gaps)

    def markov_chain(
        self, rates: np.ndarray, chances: Floats, rng: np.random.Generator
    ) -> Integers:
        """A state for each row and window, redrawn from the row's ``chances`` at its rate."""
        waits = rng.standard_exponential((len(rates), len(self.morgans)), np.float32)
        # Redraws are few, so only those that the highest rate would make are looked at.
        cells = np.flatnonzero(waits <= np.float32(1.001 * (rates.max() + 1e-9) * self.morgans))
        row, window = np.divmod(cells, len(self.morgans))
        redrawn = waits[row, window] <= (rates[row] + 1e-9) * self.morgans[window]
        row, lengths = row[redrawn], np.diff(cells[redrawn], append=waits.size)
        states = (rng.random(len(row))[:, None] > chances.cumsum(axis=1)[row, :-1]).sum(axis=1)
        return np.repeat(states.astype(np.int8), lengths).reshape(waits.shape)

    def spliced(self, flags: Booleans, chosen: Words, others: Words) -> Words:
        """The ``chosen`` haplotypes in the flagged windows, and the ``others`` elsewhere."""
        mask = Haplotypes.pack(flags.take(self._window_of, axis=1)).words
        return chosen & mask | others & ~mask

    def tracts(self, ancestries: tuple[str, ...], codes: Integers) -> list[Tracts]:
        variants, starts, result = self._variants, np.flatnonzero(np.isinf(self.morgans)), []
        bounds = np.append(self._first, len(variants))
        for low, high in zip(starts, [*starts[1:], len(codes)], strict=True):
            first, last = bounds[low:high], bounds[high] - 1
            edges = np.append(variants.position[first], variants.position[last] + 1)
            on_map = np.append(variants.centimorgans[first], variants.centimorgans[last] + 1e-6)
            name = str(variants.chromosome[last])
            result.append(Tracts.between(name, ancestries, edges, on_map, codes[low:high]))
        return result
