"""95% Monte Carlo intervals, and the verdicts that they support."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ancestra.core.arrays import Floats
from ancestra.core.tails import Z95

HOLDS, FAILS, OPEN = "holds", "does not hold", "cannot be judged"


def wilson(rate: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's interval for a rate seen in ``n`` independent trials.

    >>> [round(float(end), 3) for end in wilson(0, 100)]
    [0.0, 0.037]
    """
    p, pull = np.asarray(rate, dtype=float), Z95**2 / np.asarray(n)
    half = np.sqrt(pull * p * (1 - p) + pull**2 / 4)
    low, high = (p + pull / 2 - half) / (1 + pull), (p + pull / 2 + half) / (1 + pull)
    return np.clip(low, 0, p), np.clip(high, p, 1)


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float

    @classmethod
    def around(cls, estimate: float, half: float) -> "Interval":
        return cls(float(estimate), float(estimate - half), float(estimate + half))

    @property
    def excludes_zero(self) -> bool:
        return self.low * self.high > 0

    def is_within(self, low: float, high: float) -> str:
        """The verdict on the claim that the true value lies strictly between these limits."""
        if low < self.low and self.high < high:
            return HOLDS
        return FAILS if self.high <= low or high <= self.low else OPEN

    def is_above(self, limit: float = 0) -> str:
        return self.is_within(limit, np.inf)

    def is_below(self, limit: float = 0) -> str:
        return self.is_within(-np.inf, limit)


def mean_interval(values: ArrayLike) -> Interval:
    """Student's interval for the mean of independent replicates.

    >>> [round(end, 2) for end in mean_interval([1, 2, 3])]
    [2.0, -0.48, 4.48]
    """
    x = np.asarray(values, dtype=float)
    if len(x) < 2:
        return Interval(float(x.mean()), -np.inf, np.inf)
    half = special.stdtrit(len(x) - 1, 0.975) * x.std(ddof=1) / np.sqrt(len(x))
    return Interval.around(x.mean(), half)


def count_interval(counts: ArrayLike) -> Interval:
    """Poisson's interval for the mean count of a replicate, widened where events come in clumps.

    >>> [round(end, 3) for end in count_interval([0] * 100)]
    [0.0, 0.0, 0.037]
    """
    x = np.asarray(counts, dtype=float)
    clump = max(x.var() / x.mean(), 1) if x.any() else 1
    events = x.sum() / clump
    low = special.gammaincinv(events, 0.025) if events else 0
    ends = np.array([events, low, special.gammaincinv(events + 1, 0.975)])
    return Interval(*map(float, ends * clump / len(x)))


def gap_interval(gaps: ArrayLike) -> Interval:
    """For a paired difference in power. One more win and one more loss keep it honest at 0."""
    x = np.asarray(gaps, dtype=float)
    size = 1 / x[0].size  # of one win, where a replicate has several cells
    x = x.reshape(len(x), -1).mean(axis=1)
    half = Z95 * np.append(x, [size, -size]).std() / np.sqrt(len(x) + 2)
    return Interval.around(x.mean(), half)


def all_hold(verdicts: list[str]) -> str:
    """The verdict on a claim with several parts."""
    return FAILS if FAILS in verdicts else OPEN if OPEN in verdicts else HOLDS
