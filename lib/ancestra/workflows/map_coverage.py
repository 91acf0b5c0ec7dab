"""Whether a genetic map covers the chromosomes whose local ancestry is to be called."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ancestra.core.arrays import Integers
from ancestra.core.errors import InputError
from ancestra.core.variants import is_autosome
from ancestra.formats.genetic_map import GeneticMap
from ancestra.formats.genotypes.source import GenotypeFile
from ancestra.population.local.inference import MIN_MARKERS


def check_map_ahead(genetic_map: GeneticMap, cohort: GenotypeFile, reference: GenotypeFile) -> None:
    """Refuse before the first chromosome a map that would fail at a later one."""

    def check(chromosomes: dict[str, Integers]) -> None:
        for i, (name, positions) in enumerate(chromosomes.items()):
            check_map(genetic_map, name, positions, [*chromosomes][:i])

    ours = _autosomal_positions(cohort)
    try:
        check(ours)
    except InputError:
        # A chromosome that is skipped needs no map. Only a pass over the reference shows which are.
        theirs = _autosomal_positions(reference)
        n_shared = {name: np.isin(own, theirs.get(name, [])).sum() for name, own in ours.items()}
        check({name: own for name, own in ours.items() if n_shared[name] >= MIN_MARKERS})


def check_map(
    genetic_map: GeneticMap, name: str, positions: Integers, earlier: Sequence[str]
) -> None:
    """For one chromosome, which is called after the ``earlier`` ones."""
    names = np.array([*earlier[-1:], name])  # an unnamed map fits only one
    genetic_map.centimorgans(names, positions[:1].repeat(len(names)))
    genetic_map.check_covers(np.full(len(positions), name), positions)


def _autosomal_positions(source: GenotypeFile) -> dict[str, Integers]:
    parts = defaultdict(list)
    for variants in source.sites():
        for rows in variants.runs():
            parts[str(variants.chromosome[rows.start])].append(variants.position[rows])
    return {name: np.concatenate(own) for name, own in parts.items() if is_autosome(name)}
