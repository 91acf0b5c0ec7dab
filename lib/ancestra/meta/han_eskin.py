"""Han and Eskin's random-effects test, called RE2 or RE-HE."""

from typing import NamedTuple

from ancestra.core.arrays import Floats
from ancestra.core.effects import Effects
from ancestra.meta import _re2
from ancestra.meta.null_tables import tabulated_log10_p


class RE2(NamedTuple):
    """The statistic, its two parts (METASOFT's STAT1 and STAT2), the fitted tau² and p."""

    statistic: Floats
    mean_statistic: Floats
    heterogeneity_statistic: Floats
    tau_squared: Floats
    log10_p: Floats


def re2(effects: Effects) -> RE2:
    """Test no effect in any study against a random effect with any mean and variance.

    The statistic is the likelihood ratio of Han and Eskin (2011) at its global maximum. Its
    null distribution allows for the number of studies and for their unequal standard errors.
    With one study it is that study's z². The studies must be independent.

    Each field has shape ``(n_variants,)``, and ``tau_squared`` is in the squared units of beta.
    Missing studies are left out, and a variant with none gets NaN.

    >>> result = re2(Effects([0.3, -0.3], [0.1, 0.1]))
    >>> result.statistic.round(4).tolist(), result.tau_squared.round(4).tolist()
    ([11.6056], [0.08])
    """
    mean_part, spread_part, tau_squared = _re2.maximise(effects.beta, effects.standard_error)
    statistic = mean_part + spread_part
    log10_p = tabulated_log10_p("re2", effects, statistic)
    return RE2(statistic, mean_part, spread_part, tau_squared, log10_p)
