"""Each trait's null model, and the tests that follow from it on each chromosome."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ancestra.association import NullModel
from ancestra.association.covariance import LARGEST_DIRECT
from ancestra.association.methods import CHUNK_CALLS, METHODS, Test
from ancestra.association.null_model import fit_design
from ancestra.association.options import Setting
from ancestra.association.saige import Saige
from ancestra.association.scores import Scorer
from ancestra.core.workers import map_in_order, progress
from ancestra.formats.genotypes.source import GenotypeFile
from ancestra.workflows.association.inputs import Inputs
from ancestra.workflows.association.relatives import Relatives
from ancestra.workflows.association.sampling import Sample
from ancestra.workflows.association.traits import Trait, groups_of

MARKERS, MARKERS_A_CHROMOSOME = 500, 200


def fit_models(
    traits: Sequence[Trait], relatives: Relatives, *, exact: bool, threads: int | None = 1
) -> list[NullModel]:
    """Traits of the same people share their cut of the kinship."""
    models = {}
    with progress("Fitting null models", len(traits)) as advance:
        for members in groups_of(traits):
            fit = partial(
                fit_design, kinship=relatives.among(traits[members[0]].people), exact=exact
            )
            fits = map_in_order(fit, (traits[index].design for index in members), threads)
            for index, model in zip(members, fits, strict=True):
                models[index] = model
                advance(1)
    return [models[index] for index in range(len(traits))]


class Models:
    """``records`` has the fit of each trait, and ``left_out`` the chromosomes left out so far."""

    def __init__(
        self,
        method: str,
        setting: Setting,
        traits: Sequence[Trait],
        fits: Sequence[NullModel],
        relatives: Relatives,
        inputs: Inputs,
    ) -> None:
        self._method, self._setting, self._relatives = METHODS[method], setting, relatives
        self._traits, self._models = traits, fits
        self.records = [fit_record(*pair) for pair in zip(traits, self._models, strict=True)]
        self._tests: dict[str | None, list[Test]] = {}
        self.left_out: list[str] = []
        self._is_mixed = False
        self._markers: dict[str | None, np.ndarray] = {}
        if self._method.calibrated and any(map(self._needs_ratios, self._models)):
            self._markers = self._sample_markers(inputs.source, inputs.cohort)

    def tests(self, chromosome: str) -> list[Test]:
        key = chromosome if self._leaves_out(chromosome) else None
        if key not in self._tests:
            # Earlier chromosomes' tests can go, unless the file has been seen to come back to one.
            self._is_mixed |= key in self.left_out
            self._tests = {k: own for k, own in self._tests.items() if self._is_mixed or not k}
            relatives = self._relatives.without(key) if key else None
            tests = [self._test(i, key, relatives) for i in range(len(self._traits))]
            for members in (group for group in groups_of(self._traits) if len(group) > 1):
                Scorer.pool([tests[i].scorer for i in members])
            self._tests[key] = tests
            if key and key not in self.left_out:
                self.left_out.append(key)
        return self._tests[key]

    def _test(self, index: int, chromosome: str | None, relatives: Relatives | None) -> Test:
        model, people = self._models[index], self._traits[index].people
        if relatives and model.tau:
            model = model.with_kinship(relatives.among(people))
        markers = self._markers.get(chromosome)
        if markers is not None and len(people) < markers.shape[1]:
            markers = markers.take(people, 1)
        test = self._method.prepare(model, replace(self._setting, markers=markers))
        if isinstance(test, Saige):
            ratios = self.records[index].setdefault("variance_ratios", {})
            ratios[chromosome or "all"] = test.ratios._asdict()
        return test

    def _leaves_out(self, chromosome: str) -> bool:
        has_effect = any(model.tau for model in self._models)
        return self._method.calibrated and has_effect and self._relatives.can_leave_out(chromosome)

    def _needs_ratios(self, model: NullModel) -> bool:
        if not (model.kinship and model.tau):
            return False
        return not self._method.uses_ancestry or model.kinship.largest_block > LARGEST_DIRECT

    def _sample_markers(
        self, source: GenotypeFile, cohort: Sequence[str]
    ) -> dict[str | None, np.ndarray]:
        """A chromosome that is left out has its own, since the matrix holds the others'."""
        names = filter(self._leaves_out, np.unique(self._relatives.chromosomes).tolist())
        samples = {None: Sample(MARKERS)} | {x: Sample(MARKERS_A_CHROMOSOME, x) for x in names}
        chunks = source.values(
            cohort,
            where=lambda sites: np.any([s.wants(sites) for s in samples.values()], axis=0),
            n_calls=CHUNK_CALLS,
        )
        for variants, values in chunks:
            for sample in samples.values():
                sample.add(variants, values)
        return {name: sample.rows(len(cohort)) for name, sample in samples.items()}


def fit_record(trait: Trait, model: NullModel) -> dict[str, Any]:
    design = model.design
    return {
        "trait": trait.name,
        "type": "binary" if design.binary else "quantitative",
        "people": len(trait.people),
        "cases": int(design.trait.sum()) if design.binary else None,
        "people_left_out": trait.left_out,
        "constant_covariates": trait.constant,
        "tau": float(model.tau),
        "tau_at_limit": model.at_limit,
        "dispersion": float(model.dispersion),
        "coefficients": model.coefficients,
    }
