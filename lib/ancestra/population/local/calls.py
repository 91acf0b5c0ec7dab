"""The result of local-ancestry inference, and the step from posteriors to calls."""

from dataclasses import dataclass, replace

import numpy as np

from ancestra.core.arrays import Booleans, Floats, Integers, Singles
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.tracts import Tracts
from ancestra.population.local.dosages import ancestry_dosages, phased_by_ancestry
from ancestra.population.local.history import History
from ancestra.population.local.markers import Blocks, Markers
from ancestra.population.local.strands import LANES


@dataclass(frozen=True)
class LocalAncestry:
    """The calls of one chromosome, and what was fitted on the way.

    Attributes
    ----------
    tracts
        The most probable pair of ancestries. They cover every variant of the cohort.
    shares, centimorgans
        Each person's expected share of each ancestry, and the length of the map that they span.
    history
        The fitted proportions, generations since admixture and phase errors a Morgan.
    phased
        For each person. Where it is False, the order of their two calls means nothing.
    without_calls
        The people who have no genotypes here, and so get the cohort's proportions.
    masked
        The share of each ancestry's panel that was masked as foreign.
    overlap
        How many of the cohort's variants matched the reference, and how.
    """

    tracts: Tracts
    shares: Floats
    centimorgans: float
    history: History
    phased: Booleans
    without_calls: Booleans
    model: str
    masked: dict[str, float]
    overlap: dict[str, int]
    n_markers: int
    positions: Integers
    _edges: Integers
    _pairs: np.ndarray | None

    def pair_probabilities(self, positions: Integers) -> Singles:
        """The chance of each ordered pair of ancestries: ``(n_positions, n_people, K, K)``.

        Summing over the last axis gives the first haplotype's probabilities. Outside the tracts
        all are 0.
        """
        if self._pairs is None:
            raise InputError("probabilities were not kept; ask for them with probabilities=True")
        pairs = self._pairs[np.searchsorted(self._edges[1:-1], positions, "right")]
        return np.float32(self.tracts.window_of(positions) >= 0).reshape(-1, 1, 1, 1) * pairs

    def expected_dosages(self, genotypes: Genotypes, pairs: Singles | None = None) -> Singles:
        """ALT alleles on each ancestry, ``(n_variants, n_people, K)``, over all the uncertainty.

        ``pairs`` are the variants' :meth:`pair_probabilities`, if those are at hand.
        """
        if pairs is None:
            pairs = self.pair_probabilities(genotypes.variants.position)
        return ancestry_dosages(self._as_modelled(genotypes), pairs)

    def assign_alleles(self, genotypes: Genotypes) -> Genotypes:
        """The genotypes with each allele on the haplotype of its likelier called ancestry."""
        codes = self.tracts.at(genotypes.variants.position)
        return phased_by_ancestry(self._as_modelled(genotypes), codes, len(self.tracts.ancestries))

    def _as_modelled(self, genotypes: Genotypes) -> Genotypes:
        """Without the phase of partly phased people, which their calls do not follow."""
        if self.phased.all():
            return genotypes
        ignored = ~self.phased & (genotypes.counts() == 1)
        return replace(genotypes, unphased=genotypes.unphased | ignored)


def best_pairs(pairs: Singles, phased: bool) -> Integers:
    """The most probable unordered pair, in its more probable order: ``(n_blocks, 32, 2)``."""
    k = pairs.shape[1]
    best = np.zeros(pairs[:, 0, 0].shape, np.float32)
    code = np.zeros(best.shape, np.int16)
    for a, b in zip(*np.triu_indices(k), strict=True):
        straight, crossed = pairs[:, a, b], pairs[:, b, a]
        chance = straight + crossed if a != b else straight
        ordered = np.where(
            (crossed > straight) & phased, np.int16(b + 256 * a), np.int16(a + 256 * b)
        )
        np.copyto(code, ordered, where=chance > best)
        np.maximum(best, chance, out=best)
    codes = code[..., None].view(np.int8)
    if phased:
        return codes
    # Any order is as good, so take the one that keeps tracts unbroken.
    kept, moved = (
        (codes[1:] == before).sum(axis=2) for before in (codes[:-1], codes[:-1, :, ::-1])
    )
    flipped = np.vstack([np.zeros((1, LANES), int), moved > kept]).cumsum(axis=0) % 2 == 1
    return np.where(flipped[..., None], codes[..., ::-1], codes)


def block_edges(markers: Markers, blocks: Blocks) -> Integers:
    """Blocks meet halfway between their markers, and reach the cohort's outermost variants."""
    position, inner = markers.variants.position, blocks.starts[1:-1]
    middles = (position[inner - 1] + position[inner] + 1) // 2
    return np.concatenate([[markers.positions.min()], middles, [markers.positions.max() + 1]])
