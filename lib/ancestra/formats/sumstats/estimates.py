"""From the numbers that a file has to an effect and its standard error, checked against its p."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ancestra.core.arrays import Floats
from ancestra.core.tails import LN10, Z95, normal_score

Numbers = Mapping[str, Floats]  # by role; "log10_p" is the p-value's text read as a plain p
# What turns a logarithmic p-value into log10 p.
P_SCALES = {"-log10 p": -1, "log10 p": 1, "ln p": 1 / LN10, "-ln p": -1 / LN10}
PLAIN_P = "p"
SOURCES = {
    "standard_error": "",
    "ci_lower": "the SE is derived from the 95% interval",
    "z": "the SE is derived from the effect and z",
    "p_value": "the SE is derived from the effect and p",
}
FEWEST_ROWS, FEWEST_SIGNS = 5, 30
MOST_GAPS = 2000  # which settle their median


class Fault(Exception):
    """What is wrong with a file's numbers, as the end of a sentence."""


class Estimate(NamedTuple):
    beta: Floats
    standard_error: Floats
    frequency: Floats
    n: Floats


@dataclass(frozen=True)
class Recipe:
    """The role that gives the ``effect``, and the one that gives its standard error."""

    effect: str
    error: str
    is_ratio: bool = False
    has_ratio_interval: bool = False
    p_scale: str = PLAIN_P
    by_sample_size: bool = False

    @classmethod
    def choose(cls, numbers: Numbers, p_name: str, by_sample_size: bool) -> "Recipe":
        """From the first rows. A column that is empty in all of them does not count."""
        has = {role for role, values in numbers.items() if np.isfinite(values).any()} or set(
            numbers
        )
        if not has & {"beta", "odds_ratio", "beta_or_ratio", "score", "z"}:
            has = set(numbers)
        if "ci_upper" not in has:
            has.discard("ci_lower")
        effect = next(
            (x for x in ("beta", "odds_ratio", "beta_or_ratio", "score", "z") if x in has), ""
        )
        errors = ["score_variance"] if effect == "score" else [x for x in SOURCES if x != effect]
        error = next((x for x in errors[: 1 if effect == "z" else None] if x in has), "")
        if not effect or not (error or (effect == "z" and by_sample_size)):
            fix = (
                "--sample-size pools z-scores instead"
                if effect == "z"
                else "name its columns in the studies sheet"
            )
            raise Fault(f"has no effect size with a standard error, so it gives no weights; {fix}")
        is_ratio = effect == "odds_ratio" or (effect == "beta_or_ratio" and _is_ratio(numbers))
        if is_ratio and 10 * (numbers[effect] < 0).sum() > len(numbers[effect]):
            raise Fault(
                "has negative ratios; if they are logarithms, name them as beta in the sheet"
            )
        with np.errstate(all="ignore"):
            beta = np.log(numbers[effect]) if is_ratio else numbers[effect]
            recipe = cls(effect, error, is_ratio, error == "ci_lower" and _fits_logs(beta, numbers))
        recipe = (
            replace(recipe, p_scale=recipe._p_scale(numbers, p_name))
            if "p_value" in has
            else recipe
        )
        return replace(recipe, by_sample_size=by_sample_size)

    @property
    def notes(self) -> list[str]:
        notes = [
            "the effect is the logarithm of its ratio" * self.is_ratio,
            "the effect is the score over its variance" * (self.effect == "score"),
            "the effect is z times the SE" * (self.effect == "z" and not self.by_sample_size),
            SOURCES.get(self.error, ""),
            f"its p-values are {self.p_scale}" * (self.p_scale != PLAIN_P),
        ]
        return [*filter(None, notes)]

    @property
    def roles(self) -> list[str]:
        """Those that the estimate is made of."""
        return [*filter(None, [self.effect, self.error, "ci_upper" * (self.error == "ci_lower")])]

    @property
    def needs_p(self) -> bool:
        return self.error == "p_value" or self.by_sample_size

    def apply(self, numbers: Numbers) -> Estimate:
        """Under the sample-size scheme the effect is z / √n, and its standard error 1 / √n."""
        with np.errstate(all="ignore"):
            beta, error = self.effect_and_error(numbers)
            frequency, n = _frequency(numbers, len(beta)), _sample_size(numbers, len(beta))
            if self.by_sample_size:
                z = beta / np.where(error > 0, error, np.nan) if self.error else beta
                if "p_value" in numbers and self.effect != "z":
                    from_p = np.sign(beta) * normal_score(self._log10_p(numbers))
                    z = np.where(np.isfinite(from_p), from_p, z)
                beta, error = z / np.sqrt(n), 1 / np.sqrt(n)
        return Estimate(beta, error, frequency, n)

    def check(self, numbers: Numbers) -> None:
        """Refuse effects that contradict their p-values, or look like odds ratios."""
        misfit, values = self._misfit(numbers), numbers[self.effect]
        values = values[np.isfinite(values)]
        looks_like_ratio = (
            len(values) >= FEWEST_ROWS and values.min() > 0 and 0.8 < np.median(values) < 1.25
        )
        if self.effect == "beta" and looks_like_ratio and not misfit < 0.1:
            raise Fault(
                "has a beta that is always positive and centred on 1, and no p-value that agrees "
                "with it, so it is probably an odds ratio. If so, name it in the column odds_ratio "
                "of the studies sheet"
            )
        with np.errstate(all="ignore"):
            beta, error = self.effect_and_error(numbers)
            z = (beta / error if self.error else beta)[np.isfinite(beta)]
        if len(z) >= FEWEST_SIGNS and not (z < 0).any() and (z < 2).mean() > 0.5:
            raise Fault("has no negative effect, even among null variants; has it lost its signs?")
        if misfit > 0.25:
            raise Fault(
                f"has p-values whose normal scores are typically {misfit:.0%} away from its "
                "effects over their SEs; check which columns hold those, and on what scale"
            )

    def effect_and_error(self, numbers: Numbers) -> tuple[Floats, Floats]:
        beta = np.log(numbers[self.effect]) if self.is_ratio else numbers[self.effect]
        if self.effect == "score":
            variance = np.where(numbers["score_variance"] > 0, numbers["score_variance"], np.nan)
            return beta / variance, variance**-0.5
        if self.error == "standard_error":
            return beta * numbers[self.error] if self.effect == "z" else beta, numbers[self.error]
        if self.error == "ci_lower":
            ends = np.array([numbers["ci_lower"], numbers["ci_upper"]])
            return beta, np.ptp(np.log(ends) if self.has_ratio_interval else ends, 0) / (2 * Z95)
        if not self.error:
            return beta, np.nan * beta
        z = np.abs(numbers["z"] if self.error == "z" else normal_score(self._log10_p(numbers)))
        return beta, np.where((beta != 0) & (z > 0), np.abs(beta) / z, np.nan)

    def _log10_p(self, numbers: Numbers) -> Floats:
        if self.p_scale == PLAIN_P:
            return numbers["log10_p"]
        return numbers["p_value"] * P_SCALES[self.p_scale]

    def _misfit(self, numbers: Numbers) -> float:
        """The median relative gap between the two normal scores, or NaN if it cannot be seen."""
        if "p_value" not in numbers or self.error in ("p_value", ""):
            return np.nan
        with np.errstate(all="ignore"):
            beta, error = self.effect_and_error(numbers)
            ours, log10_p = np.abs(beta / error), self._log10_p(numbers)
            rows = np.flatnonzero(np.isfinite(ours + log10_p) & (error > 0))
            ours, log10_p = (x[rows[:: 1 + len(rows) // MOST_GAPS]] for x in (ours, log10_p))
            theirs = np.where(log10_p > 0, -1, normal_score(log10_p))
            gaps = np.abs(ours - theirs) / np.maximum(np.maximum(ours, theirs), 0.1)
        gaps = gaps[np.isfinite(gaps)]
        return float(np.median(gaps)) if len(gaps) >= FEWEST_ROWS else np.nan

    def _p_scale(self, numbers: Numbers, name: str) -> str:
        """The scale that fits the effects best, or else the one that the name and the signs say."""
        values = numbers["p_value"][np.isfinite(numbers["p_value"])]
        is_log, is_negative = "log" in name or name == "lp", 2 * (values < 0).sum() > len(values)
        stated = ("log10 p" if is_negative else "-log10 p") if is_log else PLAIN_P
        if not replace(self, p_scale=stated)._misfit(numbers) < 0.1:
            fits = {x: replace(self, p_scale=x)._misfit(numbers) for x in (PLAIN_P, *P_SCALES)}
            if fits[best := min(fits, key=lambda x: np.nan_to_num(fits[x], nan=9))] < 0.05:
                return best
        if self.needs_p and not is_log and (is_negative or 50 * (values > 1).sum() > len(values)):
            raise Fault(
                "has p-values outside 0 to 1, and no SE to show their scale; call the column log10p"
            )
        return stated


def pooled(parts: list[Estimate], shares: list[Floats]) -> Estimate:
    """One cohort's ancestries as one estimate, by their inverse variances."""
    beta, error, frequency, n = (np.array(column) for column in zip(*parts, strict=True))
    with np.errstate(all="ignore"):
        weights = np.where((error > 0) & np.isfinite(beta), error**-2.0, 0)
        total, held = weights.sum(axis=0), np.where(np.isfinite(frequency), shares, 0)
        mean = np.nansum(held * frequency, axis=0) / held.sum(axis=0)
        return Estimate(np.nansum(weights * beta, axis=0) / total, total**-0.5, mean, n.sum(axis=0))


def _is_ratio(numbers: Numbers) -> bool:
    """Whether the estimates lie at their intervals' geometric means, and not at their middles."""
    value, low, high = (numbers[role] for role in ("beta_or_ratio", "ci_lower", "ci_upper"))
    if (low < 0).any():
        return False
    return bool(
        np.nansum(np.abs(np.sqrt(low * high) - value)) < np.nansum(np.abs((low + high) / 2 - value))
    )


def _fits_logs(beta: Floats, numbers: Numbers) -> bool:
    """Whether the effects lie in the middle of their intervals' logarithms, and not of the ends."""
    ends = np.array([numbers["ci_lower"], numbers["ci_upper"]])
    gaps = [np.nansum(np.abs(x.mean(axis=0) - beta)) for x in (np.log(ends), ends)]
    return bool(gaps[0] < gaps[1] and not (ends < 0).any())


def _frequency(numbers: Numbers, size: int) -> Floats:
    values = numbers.get("frequency", np.full(size, np.nan))
    if "frequency" not in numbers and "control_frequency" in numbers:
        values = (
            numbers["control_frequency"]
            + numbers.get("case_frequency", numbers["control_frequency"])
        ) / 2
    elif "frequency" not in numbers and "n_heterozygotes" in numbers:
        others, both, own = (
            numbers.get(f"n_{x}", values)
            for x in ("other_homozygotes", "heterozygotes", "effect_homozygotes")
        )
        values = (own + both / 2) / (others + both + own)
    return np.where((values >= 0) & (values <= 1), values, np.nan)


def _sample_size(numbers: Numbers, size: int) -> Floats:
    if "n" in numbers:
        values = numbers["n"]
    elif "n_cases" in numbers and "n_controls" in numbers:
        values = numbers["n_cases"] + np.nan_to_num(numbers["n_controls"], posinf=np.inf)
    else:
        return np.full(size, np.nan)
    return np.where((values > 0) & (values < 1e12), values * numbers.get("share", 1), np.nan)
