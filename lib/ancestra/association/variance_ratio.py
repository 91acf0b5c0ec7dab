"""SAIGE's ratio of a score's variance in the mixed model to that among independent people."""

from typing import NamedTuple

import numpy as np

from ancestra.association.carriers import whole_alleles
from ancestra.association.null_model import NullModel
from ancestra.association.scores import Scorer
from ancestra.core.arrays import Floats

RAREST, RARE = 10, 20.5  # the minor allele counts of the rare class lie above one, up to the other
MOST_MARKERS, FEWEST_MARKERS = 40, 5
COUNTED_CALLS = 2_000_000  # at a time


class VarianceRatios(NamedTuple):
    """For minor allele counts up to 20, and above."""

    rare: float = 1
    common: float = 1

    def at(self, minor_count: Floats) -> Floats:
        return np.where(minor_count <= RARE, self.rare, self.common)


def variance_ratios(model: NullModel, markers: np.ndarray | None) -> VarianceRatios:
    """The mean of g'Pg / g'P₀g over the first 40 ``markers`` of each class.

    ``markers`` are int8 counts or float32 dosages of shape ``(n_markers, n_people)``. A class with
    fewer than 5 of them borrows the other's, or else any that vary.
    """
    covariance = model.covariance(exact=False)
    if covariance is None or markers is None:
        return VarianceRatios()
    step = 1 + COUNTED_CALLS // markers.shape[1]
    parts = np.split(markers, range(step, len(markers), step))
    count = np.hstack([whole_alleles(part).minor_count for part in parts])
    classes = [(count > RAREST) & (count <= RARE), count > RARE, count >= 0.5]
    usable = [np.flatnonzero(flags)[:MOST_MARKERS] for flags in classes]
    usable = [rows for rows in usable[:2] if len(rows) >= FEWEST_MARKERS] or usable[2:]
    if not len(usable[0]):
        return VarianceRatios()
    alleles = whole_alleles(markers[np.concatenate(usable)])
    plain, mixed = Scorer(model)(alleles), Scorer(model, covariance)(alleles)
    # A marker that is also a covariate has no variance left.
    varies = plain.covariance[:, 0] > 1000 * plain.floor  # well clear of the noise
    ratios = (mixed.covariance[:, 0] / np.where(varies, plain.covariance[:, 0], np.nan))[:, 0]
    parts = [ratios[: len(usable[0])], ratios[len(ratios) - len(usable[-1]) :]]
    return VarianceRatios._make(float(np.nanmean(x)) if np.isfinite(x).any() else 1 for x in parts)
