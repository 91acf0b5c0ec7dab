"""SAIGE's test (Zhou et al. 2018)."""

from dataclasses import replace

import numpy as np

from ancestra.association.calibration import Calibrated, Rare, calibrate
from ancestra.association.carriers import Alleles
from ancestra.association.exact import MOST_CARRIERS
from ancestra.association.null_model import NullModel
from ancestra.association.options import Setting
from ancestra.association.results import Results
from ancestra.association.scores import Scorer
from ancestra.association.tails import Tests
from ancestra.association.terms import Terms
from ancestra.association.variance_ratio import variance_ratios
from ancestra.core.arrays import Booleans


class Saige:
    """The score test, with the variance of independent people times a ratio by allele count.

    For a binary trait, a score beyond 2 standard deviations gets a saddlepoint p-value, or an
    exact one up to a minor allele count of 4. Effects with a p-value of 0.05 or less are Firth's.
    """

    def __init__(self, model: NullModel, setting: Setting) -> None:
        self._model = replace(model, kinship=None)  # a dense one need not stay in memory
        self.scorer, self._firth = Scorer(model), setting.options.firth
        self.ratios = variance_ratios(model, setting.markers)

    def __call__(self, alleles: Alleles, wanted: Booleans) -> Results:
        model, scores, count = self._model, self.scorer(alleles), alleles.minor_count
        variance = scores.covariance * self.ratios.at(count)[:, None, None]
        plain = scores._replace(covariance=variance).estimates(wanted[:, None])
        if model.design.binary:
            terms, fit = Terms.apart(alleles.carriers, alleles.columns), np.zeros(len(count), int)
            tests = Tests(model.design, terms, model.mean[None], fit, as_saige=True)
            rare = Rare(count[:, None] <= MOST_CARRIERS, np.tile([0.0, 1.0], (len(count), 1, 1)))
            tested = calibrate(tests, plain, 1, rare, model.offset if self._firth else None)
        else:
            tested = Calibrated.normal(plain)
        shared = tested.estimates.signed(alleles.sign)
        results = Results.of_shared(alleles, shared, tested.log10_p[:, 0], wanted)
        results.add_score(plain.signed(alleles.sign))
        results.columns["normal_log10_p_value"] = tested.normal_log10_p[:, 0]
        results.add_case_frequencies(alleles, scores.in_cases[:, 0], model.design)
        return results
