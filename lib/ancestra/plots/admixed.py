"""The figures of the admixture paper: inflation, QQ plots and power."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ancestra.plots.null import MIN_EVENTS
from ancestra.plots.power import draw_series
from ancestra.plots.theme import (
    GUIDE,
    GUIDE_LINE,
    method_legend,
    method_style,
    panels,
    power_axis,
    qq_curve,
    qq_labels,
    themed,
)


@themed()
def inflation_densities(inflations: pd.DataFrame) -> Figure:
    """Each test's ``inflation`` over the replicates, with a panel for each ``ratio``."""
    ratios, tests = inflations.ratio.unique(), inflations.test.unique()
    figure, (axes,) = panels(1, len(ratios), 3.2, sharey=True, sharex=True)
    for ax, ratio in zip(axes, ratios, strict=True):
        ax.axvline(1, **GUIDE_LINE)
        for row, test in enumerate(tests):
            values = inflations.inflation[(inflations.ratio == ratio) & (inflations.test == test)]
            style = method_style(test, linestyle="", markeredgecolor="white", markersize=6)
            if values.std() > 0:
                shape = ax.violinplot(
                    values, [row], orientation="horizontal", widths=0.8, showextrema=False
                )
                shape["bodies"][0].set(color=style["color"], alpha=0.45, linewidth=0)
            ax.plot(values.mean(), row, **style)
        ax.set(title=f"Cases to controls {ratio}", xlabel=r"Inflation factor $\lambda$")
    axes[0].set_yticks(range(len(tests)), tests)
    axes[0].invert_yaxis()
    return figure


@themed()
def qq_by_count(tails: pd.DataFrame) -> Figure:
    """QQ plots, with a row for each ``ratio`` and a column for each class of allele ``count``."""
    ratios, counts = tails.ratio.unique(), tails["count"].unique()
    figure, axes = panels(
        len(ratios), len(counts), 1 + 1.9 * len(ratios), sharex=True, sharey="row"
    )
    shown = tails[tails.events >= MIN_EVENTS]
    right = 0.3 - np.log10(shown.rate.min())
    for (row, column), ax in np.ndenumerate(axes):
        ax.plot([0, right], [0, right], color=GUIDE, linewidth=0.8)
        own = shown[(shown.ratio == ratios[row]) & (shown["count"] == counts[column])]
        for test, rows in own.groupby("test", sort=False):
            style = method_style(test, markevery=[-1], linewidth=1.1)
            qq_curve(ax, rows, 0.13, **style)
        top = max(right, shown.score[shown.ratio == ratios[row]].max())
        ax.set(xlim=(0, right), ylim=(0, top + 0.4))
        ax.set_title(f"{ratios[row]}, {counts[column]}", fontsize=9)
    qq_labels(figure)
    method_legend(figure, tails.test)
    return figure


@themed()
def power_grid(power: pd.DataFrame) -> Figure:
    """Power by ``effect``, with a row for each class of ``maf`` and a column for each ``ratio``."""
    classes, ratios = power.maf.unique(), power.ratio.unique()
    figure, axes = panels(
        len(classes), len(ratios), 1 + 1.55 * len(classes), sharex=True, sharey=True
    )
    for (row, column), ax in np.ndenumerate(axes):
        rows = power[(power.maf == classes[row]) & (power.ratio == ratios[column])]
        draw_series(ax, rows, "power", spread=0.5, markersize=2.8, linewidth=0.8)
        ax.set_title(f"{ratios[column]}, MAF {classes[row]}", fontsize=8.5)
        power_axis(ax, margin=0.05)
    figure.supxlabel("Log odds ratio in the minor ancestry", fontsize="medium")
    figure.supylabel("Power", fontsize="medium")
    method_legend(figure, power.method)
    return figure


@themed()
def effect_sweep(power: pd.DataFrame, major_effect: float) -> Figure:
    """Power by the minor ancestry's ``effect``, with a line where it equals the major's."""
    figure, ((axes,),) = panels(1, 1, 3.6)
    axes.axvline(major_effect, **GUIDE_LINE)
    axes.annotate(" equal effects", (major_effect, 1), color=GUIDE, fontsize=8, va="top")
    draw_series(axes, power, "power", spread=0.45, markersize=3.2)
    axes.set(xlabel="Log odds ratio in the minor ancestry", ylabel="Power")
    power_axis(axes)
    method_legend(figure, power.method)
    return figure
