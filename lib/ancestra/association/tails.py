"""Tail probabilities of a binary trait's scores, where the normal curve would be wrong."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ancestra.association import _saddlepoint, exact
from ancestra.association._columns import Columns, information
from ancestra.association.carriers import CARRIER
from ancestra.association.design import Design
from ancestra.association.terms import Terms
from ancestra.core.arrays import Floats, Index, Integers
from ancestra.core.tails import LN10, normal_log10_p

SAIGES_MOST_GAIN = 1.1  # on the normal score; it leaves SAIGE's ordinary results as they are


class Tests(NamedTuple):
    """Tests of a binary trait, each under the row ``fit`` of ``means``.

    With ``as_saige`` the saddlepoint and the exact test take SAIGE's shortcuts.
    """

    design: Design
    terms: Terms
    means: Floats
    fit: Integers
    as_saige: bool = False

    def of_tests(self, tests: Index) -> "Tests":
        return self._replace(terms=self.terms.of_tests(tests), fit=self.fit[tests])

    def information(self) -> tuple[Floats, Floats]:
        """The information and the scores of the covariates and then the terms."""
        return information(self._columns(), self.design.trait, self.means, self.fit)

    def saddlepoint_log10_p(self, coefficients: Floats, variance: Floats, z: Floats) -> Floats:
        """Both tails of a score (Dey et al. 2017), by Barndorff-Nielsen's formula.

        People's weights are the covariates and terms times ``coefficients``. The score has this
        ``variance`` if people are independent, and lies ``z`` standard deviations out.
        """
        u, v = _saddlepoint.saddlepoints(
            self._columns(),
            np.ascontiguousarray(coefficients),
            self.means,
            self.fit,
            np.abs(z) * np.sqrt(variance),
            np.ascontiguousarray(variance),
            by_carriers=self.as_saige,
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            # Near the end of a score's range the formula fails, and Chernoff's bound holds.
            tails = np.fmin(special.log_ndtr(-u - np.log(v / u) / u), -(u**2) / 2)
        # Scaled for relatives, a rare allele's score can pass the most that its carriers can give,
        # and the formula then gives a p-value that is too small by many orders.
        least = normal_log10_p(z * (SAIGES_MOST_GAIN if self.as_saige else 1))
        return np.clip(np.logaddexp(*tails.T) / LN10, least, 0)

    def exact_log10_p(self, coefficients: Floats) -> Floats:
        """The mid-p of these dosages, or NaN where they have too many carriers."""
        found, people, dosages = _saddlepoint.few_carriers(
            self._columns(), np.ascontiguousarray(coefficients), exact.MOST_CARRIERS, CARRIER
        )
        trait, means = self.design.trait, self.means[self.fit[:, None], people] * (dosages != 0)
        if self.as_saige:
            totals = self.means.sum(axis=1)[self.fit]
            chances = exact.resampling_chances(means, totals, len(trait), int(trait.sum()))
        else:
            chances = exact.independent_chances(means)
        p = exact.mid_p(dosages, means, trait[people], chances)
        return np.where((found > 0) & (found <= exact.MOST_CARRIERS), np.log10(p), np.nan)

    def _columns(self) -> Columns:
        return Columns(self.terms, self.design.rows)
