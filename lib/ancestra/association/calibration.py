"""Score tests of a binary trait, with calibrated p-values and effects that agree with them."""

from typing import NamedTuple

import numpy as np

from ancestra.association.logistic import firth_effects
from ancestra.association.tails import Tests
from ancestra.core.algebra import Estimates, diagonal, invert, times
from ancestra.core.arrays import Booleans, Floats
from ancestra.core.tails import chi2_log10_p, normal_log10_p, normal_score

NORMAL_UP_TO = 2  # standard deviations
FIRTH_BELOW = np.log10(0.05)
CORRELATED = 0.2
NOISE = 1e-11


class Rare(NamedTuple):
    """The terms that may suit the exact test, of shape ``(n_tests, n_terms)``.

    ``dosage`` has, on a third axis, the coefficients of 1 and of every term that count their
    rarer allele.
    """

    wanted: Booleans
    dosage: Floats


class Calibrated(NamedTuple):
    """The tested terms' effects and p-values, and the chi-square statistic that they are all 0.

    ``normal_log10_p`` is what the normal curve gives.
    """

    estimates: Estimates
    log10_p: Floats
    joint: Floats
    normal_log10_p: Floats

    def joint_log10_p(self) -> Floats:
        return chi2_log10_p(self.joint, self.estimates.kept.sum(axis=1))

    def heterogeneity_log10_p(self) -> Floats:
        """Cochran's Q. In a linear model it is part of the joint statistic, and is held to that."""
        df = self.estimates.kept.sum(axis=1) - 1
        return chi2_log10_p(np.minimum(self.estimates.heterogeneity(), self.joint), df)

    @classmethod
    def normal(cls, estimates: Estimates) -> "Calibrated":
        log10_p = normal_log10_p(estimates.z)
        return cls(estimates, log10_p.copy(), estimates.chi_square(), log10_p)


def calibrate(
    tests: Tests,
    estimates: Estimates,
    n_tested: int,
    rare: Rare | None = None,
    offset: Floats | None = None,
) -> Calibrated:
    """Test the last ``n_tested`` terms, each adjusted for all the others.

    A score beyond 2 standard deviations gets an exact or a saddlepoint p-value. Given an
    ``offset``, an effect whose p-value is 0.05 or less becomes Firth's. Each standard error is then
    the effect over the normal score of its p-value.
    """
    plain = estimates.last(n_tested)
    result = Calibrated.normal(plain)
    far = np.abs(plain.z) > NORMAL_UP_TO
    tangled = result.joint > NORMAL_UP_TO**2
    tangled[tangled] = _largest_correlation(plain.of_tests(tangled)) > CORRELATED
    rows = np.flatnonzero((result.log10_p <= FIRTH_BELOW).any(axis=1) | tangled)
    if not len(rows):
        return result
    tests, plain = tests.of_tests(rows), plain.of_tests(rows)
    kept = tests._replace(terms=tests.terms.only(estimates.kept[rows]))
    information, _ = kept.information()
    inverse = invert(information, NOISE * diagonal(information))[0][:, -n_tested:]
    far = far[rows] & (diagonal(inverse[..., -n_tested:]) > 0)

    log10_p = result.log10_p[rows]
    if rare:
        far = _exact(tests, Rare(rare.wanted[rows] & far, rare.dosage[rows]), far, log10_p)
    row, term = np.nonzero(far)
    own = inverse[row, term, term - n_tested]
    log10_p[far] = kept.of_tests(row).saddlepoint_log10_p(
        inverse[row, term] / own[:, None], 1 / own, plain.z[far]
    )
    changed = result.log10_p[rows] <= FIRTH_BELOW
    z = np.where(changed, normal_score(np.minimum(log10_p, -0.01)), np.abs(plain.z))
    joint = result.joint[rows] * np.nansum(z**2, axis=1) / np.nansum(plain.z**2, axis=1)
    if tangled.any():
        _limit_joint(kept, plain, inverse, np.flatnonzero(tangled[rows]), joint)

    beta = plain.beta
    if offset is not None:
        wanted = changed & (log10_p <= FIRTH_BELOW)
        beta = _firth(kept, information, offset, estimates.beta[rows], wanted)
    errors = np.where(changed, np.abs(beta) / np.where(changed, z, 1), plain.standard_error)
    result = result._replace(
        estimates=result.estimates.replaced(rows, plain.with_errors(beta, errors))
    )
    result.log10_p[rows], result.joint[rows] = log10_p, joint
    return result


def _largest_correlation(estimates: Estimates) -> Floats:
    scale = np.nan_to_num(1 / estimates.standard_error)
    correlations = estimates.covariance * scale[:, None] * scale[..., None]
    return np.abs(np.tril(correlations, -1)).max(axis=(1, 2))


def _exact(tests: Tests, rare: Rare, far: Booleans, log10_p: Floats) -> Booleans:
    """Write the exact p-values, and return the terms that still need a saddlepoint."""
    row, term = np.nonzero(rare.wanted)
    if not len(row):
        return far
    dosage = np.insert(rare.dosage[row, term], [1] * (len(tests.design.rows) - 1), 0, axis=1)
    exact = np.full(far.shape, np.nan)
    exact[row, term] = tests.of_tests(row).exact_log10_p(dosage)
    np.copyto(log10_p, exact, where=np.isfinite(exact))
    return far & np.isnan(exact)


def _limit_joint(
    tests: Tests, plain: Estimates, inverse: Floats, rows: np.ndarray, joint: Floats
) -> None:
    """Correlated terms can each look tame while one combination of them rests on a few people.

    The plain statistic is the squared score of the best combination, so calibrate that score.
    """
    plain, inverse = plain.of_tests(rows), inverse[rows]
    own = inverse[..., -plain.beta.shape[1] :]
    direction = plain.beta / np.abs(plain.beta).max(axis=1, keepdims=True, initial=1e-300)
    weights = times(invert(own, NOISE * diagonal(own))[0], direction)
    log10_p = tests.of_tests(rows).saddlepoint_log10_p(
        np.einsum("ta,tac->tc", weights, inverse),
        (weights * direction).sum(axis=1),
        np.sqrt(plain.chi_square()),
    )
    joint[rows] = np.fmin(joint[rows], normal_score(log10_p) ** 2)


def _firth(
    tests: Tests, information: Floats, offset: Floats, start: Floats, wanted: Booleans
) -> Floats:
    """The tested terms' effects: Firth's where ``wanted``, and else those of ``start``."""
    rows, design, p = np.flatnonzero(wanted.any(axis=1)), tests.design, len(tests.design.rows)
    covariates, beta = information[rows, :p, :p], start[:, -wanted.shape[1] :]
    slopes = information[rows, p:, :p] @ invert(covariates, NOISE * diagonal(covariates))[0]
    terms, fitted = tests.terms.of_tests(rows), beta.copy()
    fitted[rows] = firth_effects(
        terms, design.rows, design.trait, offset, slopes, start[rows], wanted.shape[1]
    )
    return np.where(wanted & (fitted * beta > 0), fitted, beta)
