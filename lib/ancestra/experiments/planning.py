"""The power of a planned meta-analysis, from normal estimates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from ancestra.core.arrays import Floats
from ancestra.core.effects import Effects
from ancestra.core.errors import InputError
from ancestra.core.tails import normal_score
from ancestra.core.workers import map_in_order, progress
from ancestra.experiments.far_tail import null_draws, upper_quantile
from ancestra.experiments.intervals import wilson
from ancestra.experiments.procedures import CRUDE, PROCEDURES, Procedure, scores
from ancestra.meta.patterns import Exposure
from ancestra.meta.regression import DEFAULT_AXES, exposure_terms

N_SCALES, NULL_DRAWS, DRAWS_AT_ONCE = 12, 20_000, 1000


@dataclass(frozen=True)
class Plan:
    """A value for each study. ``case_share`` is NaN for a quantitative trait.

    ``effect`` is in standard deviations of that trait, or is a log odds ratio. ``frequency`` is
    then the effect allele's in controls.
    """

    n: Floats
    frequency: Floats
    effect: Floats
    case_share: Floats
    clusters: Sequence[str]
    distance: Floats | None = None
    exposure: Exposure | None = None

    def standard_error(self, scale: float) -> Floats:
        """With the effects multiplied by ``scale``.

        For a binary trait it gives the z of the likelihood ratio, as a saddlepoint test's does.
        """
        f, share, beta = self.frequency, self.case_share, scale * self.effect
        in_cases = special.expit(special.logit(f) + beta)
        mean = share * in_cases + (1 - share) * f
        gain = share * _divergence(in_cases, mean) + (1 - share) * _divergence(f, mean)
        at_null, is_tiny = share * (1 - share) * f * (1 - f), np.abs(beta) < 1e-3
        binary = np.where(is_tiny, at_null, 2 * gain / np.where(is_tiny, 1, beta**2))
        return (2 * self.n * np.where(np.isnan(share), f * (1 - f), binary)) ** -0.5

    @property
    def fewest_alleles(self) -> Floats:
        """Each study's expected minor alleles, in whichever of cases and controls has fewer."""
        f, share = self.frequency, self.case_share
        in_cases = special.expit(special.logit(f) + self.effect)
        in_controls = np.fmin(1 - share, 1) * np.minimum(f, 1 - f)
        return 2 * self.n * np.fmin(share * np.minimum(in_cases, 1 - in_cases), in_controls)

    def procedures(self) -> list[Procedure]:
        """Those that the design allows."""
        is_staged = 1 < len(set(self.clusters)) < len(self.clusters)
        chosen = [x for x in PROCEDURES if x.approach == CRUDE or (is_staged and x.method != "FE")]
        spare = len(self.n) - 3 - self.n_axes if self.n_axes else -1
        methods = ["MR-MEGA"] * (spare >= 0)
        if self.exposure is not None and all(self.exposure):
            methods += ["env-MR-MEGA"] * (
                spare >= exposure_terms(self.exposure, len(self.n)).shape[1]
            )
        return chosen + [Procedure(method, "") for method in [*methods, "adaptive"]]

    @property
    def n_axes(self) -> int:
        """0 where the leading axes would be an arbitrary choice among equal ones."""
        spanned = len(set(self.clusters)) - 1
        return 0 if self.distance is None and spanned > DEFAULT_AXES else min(spanned, DEFAULT_AXES)


def power_curves(
    plan: Plan, alpha: float, n_replicates: int, seed: int, threads: int | None = None
) -> pd.DataFrame:
    """Each procedure's power at the level ``alpha``, as all effects are multiplied by ``scale``.

    MANTRA has no p-value, so its threshold comes from the null.
    """
    if not plan.effect.any():
        raise InputError("every effect is 0; give at least one study an effect")
    procedures, rng = plan.procedures(), np.random.default_rng(seed)
    noise, scales = rng.standard_normal((n_replicates, len(plan.n))), _scales(plan, alpha)
    thresholds = _thresholds(plan, procedures, alpha, rng, threads)

    def power(scale: float) -> Floats:
        error = plan.standard_error(scale)
        effects = Effects(scale * plan.effect + noise * error, np.broadcast_to(error, noise.shape))
        values = scores(effects, plan, procedures, {"": plan.exposure}, plan.n_axes)
        advance(1)
        return (values > thresholds[:, None]).mean(axis=1)

    with progress("Simulating", len(scales)) as advance:
        rates = np.array([*map_in_order(power, scales, threads)]).T.ravel()
    largest = plan.effect[np.abs(plan.effect).argmax()]
    rows = [
        (*procedure, threshold, scale, scale * largest)
        for procedure, threshold in zip(procedures, thresholds, strict=True)
        for scale in scales
    ]
    table = pd.DataFrame(rows, columns=["method", "approach", "threshold", "scale", "effect"])
    low, high = wilson(rates, n_replicates)
    return table.assign(power=rates, low=low, high=high)


def _divergence(p: Floats, q: Floats) -> Floats:
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


def _scales(plan: Plan, alpha: float) -> Floats:
    """Up to where the best test is all but sure, and at the design's own effects."""
    needed = 1.25 * (float(normal_score(np.log10(alpha))) + 2 + len(plan.n) ** 0.25)
    step = float(f"{needed / np.linalg.norm(plan.effect / plan.standard_error(0)) / N_SCALES:.2g}")
    step = min(step, 10 / np.abs(plan.effect).max() / N_SCALES)
    scales = step * np.arange(1, N_SCALES + 1)
    return np.sort(np.append(scales[np.abs(scales - 1) > step / 2], 1))


def _thresholds(
    plan: Plan,
    procedures: Sequence[Procedure],
    alpha: float,
    rng: np.random.Generator,
    threads: int | None,
) -> Floats:
    thresholds = np.full(len(procedures), -np.log10(alpha))
    ((effects, weights),) = null_draws(plan.standard_error(0), plan.clusters, None, NULL_DRAWS, rng)
    parts = [effects[i : i + DRAWS_AT_ONCE] for i in range(0, effects.n_variants, DRAWS_AT_ONCE)]
    for i in (i for i, procedure in enumerate(procedures) if not procedure.has_p_value):
        score = partial(scores, studies=plan, procedures=[procedures[i]])
        values = np.hstack([*map_in_order(score, parts, threads)])[0]
        thresholds[i] = upper_quantile(values, weights, alpha)
    return thresholds
