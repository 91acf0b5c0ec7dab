"""Effect estimates of many variants in several studies: the input of every meta-analysis."""

from collections.abc import Mapping, Sequence
from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from ancestra.core.arrays import Floats, Integers
from ancestra.core.errors import InputError, require_known

MAX_STUDIES = 1000
STANDARD_ERROR_RANGE = (1e-30, 1e30)
MAX_Z = 1e5


class EstimateError(InputError):
    """One unusable estimate. ``variant`` and ``study`` count from 0, so readers can place it."""

    def __init__(self, variant: int, study: int, problem: str) -> None:
        super().__init__(variant, study, problem)
        self.variant, self.study, self.problem = variant, study, problem

    def __str__(self) -> str:
        return f"variant {self.variant + 1}, study {self.study + 1}: {self.problem}"


class Effects:
    """Per-study effects and standard errors, all for the same effect allele.

    Parameters
    ----------
    beta, standard_error
        Shape ``(n_variants, n_studies)``, or ``(n_studies,)`` for one variant. NaN in either
        marks the study as missing for that variant.
    studies
        One name for each study; by default "1", "2", ...
    correlations
        For each two studies of the same people, by their names: the correlation of their
        estimates, or one for each variant. Only fixed effects, heterogeneity and the adaptive test
        allow for it.

    Examples
    --------
    >>> effects = Effects([[0.1, 0.2], [0.3, np.nan]], [[0.05, 0.1], [0.05, 0.1]])
    >>> effects.n_present.tolist()
    [2, 1]
    """

    def __init__(
        self,
        beta: ArrayLike,
        standard_error: ArrayLike,
        studies: Sequence[str] | None = None,
        correlations: Mapping[tuple[str, str], ArrayLike] | None = None,
    ) -> None:
        beta, standard_error = _matrix("beta", beta), _matrix("standard_error", standard_error)
        if beta.shape != standard_error.shape:
            raise InputError(
                f"beta and standard_error need one shape; got {beta.shape} and "
                f"{standard_error.shape}"
            )
        _check_estimates(beta, standard_error)
        no_beta, no_error = np.isnan(beta), np.isnan(standard_error)
        if (half_missing := no_beta != no_error).any():
            beta[half_missing] = standard_error[half_missing] = np.nan
        self.beta: Floats = beta
        self.standard_error: Floats = standard_error
        self.studies = _study_names(studies, beta.shape[1])
        self.n_present: Integers = beta.shape[1] - (no_beta | no_error).sum(axis=1)
        self.pairs, self.correlations = self._related(correlations or {})

    def _related(self, given: Mapping[tuple[str, str], ArrayLike]) -> tuple[np.ndarray, Floats]:
        """The columns of each pair, and correlations of shape ``(n_variants, n_pairs)``."""
        require_known("study", [name for pair in given for name in pair], self.studies)
        pairs = np.array([[*map(self.studies.index, pair)] for pair in given], np.int32)
        values = np.empty((self.n_variants, len(given)))
        for column, own in enumerate(given.values()):
            values[:, column] = own
        is_distinct = len({frozenset(pair) for pair in given if pair[0] != pair[1]}) == len(given)
        if not (is_distinct and (np.abs(values) < 1).all()):
            raise InputError(
                "correlations must lie between -1 and 1, once for two different studies"
            )
        return pairs.reshape(-1, 2), values

    @property
    def n_variants(self) -> int:
        return self.beta.shape[0]

    @property
    def n_studies(self) -> int:
        return self.beta.shape[1]

    def __getitem__(self, variants: int | slice | Sequence[int] | np.ndarray) -> "Effects":
        """The chosen variants, by index, slice, mask or array of indices."""
        variants = [int(variants)] if isinstance(variants, int | np.integer) else variants
        part = copy(self)
        part.beta = np.ascontiguousarray(self.beta[variants])
        part.standard_error = np.ascontiguousarray(self.standard_error[variants])
        part.n_present = self.n_present[variants]
        part.correlations = np.ascontiguousarray(self.correlations[variants])
        return part

    def __repr__(self) -> str:
        return f"Effects({self.n_variants} variants, {self.n_studies} studies)"


def _matrix(name: str, values: ArrayLike) -> Floats:
    try:
        if hasattr(values, "to_numpy") and hasattr(values, "isna"):  # pandas, with its own NA
            values = values.to_numpy(float, na_value=np.nan)
        matrix: Floats = np.array(np.ma.asarray(values, float).filled(np.nan), order="C", ndmin=2)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers ({error})") from None
    if matrix.ndim != 2:
        raise InputError(f"{name} needs shape (n_variants, n_studies); got {matrix.shape}")
    if not 1 <= matrix.shape[1] <= MAX_STUDIES:
        raise InputError(f"1 to {MAX_STUDIES:,} studies are supported; got {matrix.shape[1]:,}")
    return matrix


def _study_names(studies: Sequence[str] | None, n_studies: int) -> tuple[str, ...]:
    names = tuple(map(str, range(1, n_studies + 1) if studies is None else studies))
    if not len(names) == len(set(names)) == n_studies:
        raise InputError(f"{n_studies} studies need as many different names; got {list(names)}")
    return names


def _check_estimates(beta: Floats, standard_error: Floats) -> None:
    low, high = STANDARD_ERROR_RANGE
    bad = (standard_error < low) | (standard_error > high) | (np.abs(beta) / MAX_Z > standard_error)
    if not bad.any():
        return
    variant, study = map(int, np.argwhere(bad)[0])
    b, se = beta[variant, study], standard_error[variant, study]
    if se <= 0:
        problem = f"the standard error must be positive; got {se:g}"
    elif not low <= se <= high:
        problem = f"the standard error must be between {low:g} and {high:g}; got {se:g}"
    else:
        problem = f"beta must be within {MAX_Z:,.0f} standard errors of 0; got {b:g} with SE {se:g}"
    raise EstimateError(variant, study, problem)
