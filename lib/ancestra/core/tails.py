"""Tail probabilities as log10 p, which never underflows."""

import re

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ancestra.core._tails import chi2_log_tails
from ancestra.core.arrays import Floats

LN10 = float(np.log(10))
Z95 = float(special.ndtri(0.975))  # half a 95% interval, in standard errors


def normal_log10_p(z: ArrayLike) -> Floats:
    """Two-sided tail of a standard normal score.

    >>> normal_log10_p([1.959964, 100]).round(3).tolist()
    [-1.301, -2173.571]
    """
    scaled = np.abs(np.asarray(z, dtype=float)) / np.sqrt(2)
    return (np.log(special.erfcx(scaled)) - scaled**2) / LN10


def normal_score(log10_p: ArrayLike) -> Floats:
    """The positive score whose two-sided tail this is.

    >>> normal_score([-1.30103, -2173.571]).round(3).tolist()
    [1.96, 100.0]
    """
    return -special.ndtri_exp(np.asarray(log10_p) * LN10 - np.log(2))


def f_log10_p(statistic: Floats, df: ArrayLike, residual_df: ArrayLike) -> Floats:
    """Upper tail of F. With one ``df`` and t squared, that is the two-sided tail of Student's t.

    >>> f_log10_p(np.array([2.228139, 100.0]) ** 2, 1, [10, 1000]).round(3).tolist()
    [-1.301, -522.274]
    """
    f, b, a = np.broadcast_arrays(statistic, np.divide(df, 2), np.divide(residual_df, 2))
    p = special.fdtrc(2 * b, 2 * a, f)
    log10_p = np.log10(np.maximum(p, 1e-300))
    if (far := p < 1e-290).any():  # the incomplete beta function, by its hypergeometric series
        a, b, odds = a[far], b[far], a[far] / (b[far] * f[far])
        series = 1 + np.cumprod([odds * (b - j) / (a + j) for j in range(1, 9)], axis=0).sum(0)
        powers = -a * np.log1p(1 / odds) - (b - 1) * np.log1p(odds)
        log10_p[far] = (np.log(series / a) + powers - special.betaln(a, b)) / LN10
    return log10_p


def cauchy_log10_p(log10_p: Floats) -> Floats:
    """Join the p-values of each row, however they are correlated (Liu and Xie 2020).

    NaN is left out. A p-value counts as at most 0.99, so that one near 1 cannot hide a small one.

    >>> cauchy_log10_p(np.array([[-2, -2, np.nan], [-500, 0, -1]])).round(3).tolist()
    [-2.0, -499.523]
    """
    count = np.maximum(np.isfinite(log10_p).sum(axis=1), 1)
    # Below 1e-20, cot(pi p) is 1 / (pi p), so a row's p-values can all be scaled up together.
    shift = np.minimum(np.fmin.reduce(log10_p, axis=1) + 20, 0)
    p = 10 ** np.minimum(log10_p - shift[:, None], np.log10(0.99))
    mean = np.nansum(1 / np.tan(np.pi * p), axis=1) / count
    return np.log10(np.arctan2(1, mean) / np.pi) + shift


def chi2_log10_p(statistic: ArrayLike, df: ArrayLike) -> Floats:
    """Upper tail of chi-square, for whole ``df``. It is NaN where that is below 1.

    >>> chi2_log10_p([2 * LN10, 2000 * LN10], 2).round(6).tolist()
    [-1.0, -1000.0]
    >>> chi2_log10_p(np.ones((3, 2)), 1).shape
    (3, 2)
    """
    x = np.array(statistic, float, ndmin=1)
    degrees = np.broadcast_to(np.asarray(df, float), x.shape)
    return chi2_log_tails(x.ravel(), degrees.ravel()).reshape(x.shape) / LN10


def plain_p_name(column: str) -> str | None:
    """The name of the p-value whose log10 a result column holds, or None for other columns.

    >>> [plain_p_name(x) for x in ["re2_log10_p_value", "log10_p_value_A", "m_value_log10_p_value"]]
    ['re2_p_value', 'p_value_A', None]
    """
    match = re.fullmatch(r"(?!m_|mantra_)((?:[a-z0-9]+_){0,3}?)log10_(p_value(?:_.+)?)", column)
    return f"{match[1]}{match[2]}" if match else None
