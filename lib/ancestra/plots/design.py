"""What the sizes of studies do to the null, and what the number of clusters does to power."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ancestra.plots.power import draw_series
from ancestra.plots.theme import (
    GUIDE_LINE,
    method_legend,
    panels,
    themed,
)

LEVELS = [
    f"p < {p:g}\n$\\log_{{10}}$ BF > {factor}" for factor, p in enumerate([0.05, 0.01, 1e-3, 1e-4])
]


@themed()
def rate_ratios(ratios: pd.DataFrame) -> Figure:
    """Each null rate with unequal sizes over that with equal ones, at Table I's four thresholds."""
    figure, ((axes,),) = panels(1, 1, 3.4)
    level = ratios.groupby(["method", "approach"]).cumcount()
    draw_series(axes, ratios.assign(effect=level), "ratio", spread=0.7, linestyle="")
    axes.axhline(1, **GUIDE_LINE)
    axes.set_xticks(range(len(LEVELS)), LEVELS)
    axes.set(xlabel="Threshold", ylabel="Null rate, unequal / equal")
    method_legend(figure, ratios.method, ratios.approach.unique())
    return figure


@themed()
def power_by_cut(power: pd.DataFrame) -> Figure:
    """The methods side by side under each ``cut``, for one SNP."""
    figure, ((axes,),) = panels(1, 1, 3.2)
    place, cuts = pd.factorize(power.cut)
    draw_series(
        axes, power.drop(columns="approach").assign(effect=place), "power", 0.5, linestyle=""
    )
    axes.set_xticks(range(len(cuts)), cuts)
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.set(ylabel="Power", ylim=(0, None))
    method_legend(figure, power.method)
    return figure
