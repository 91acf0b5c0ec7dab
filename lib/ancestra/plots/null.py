"""Tail rates under the null, against what they should be."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ancestra.plots.theme import (
    GUIDE,
    GUIDE_LINE,
    INK,
    method_legend,
    method_style,
    panels,
    qq_curve,
    qq_labels,
    themed,
    with_intervals,
)

MIN_EVENTS = 3


@themed()
def null_qq(tails: pd.DataFrame) -> Figure:
    """Observed against expected -log10 p, one panel for each method that gives p-values."""
    tails = tails[tails.has_p_value & (tails.score >= 0) & (tails.events >= MIN_EVENTS)]
    methods = tails.method.unique()
    figure, axes = panels(-(-len(methods) // 2), 2, 5.4, sharex=True, sharey=True)
    top = tails.score.max() + 0.3
    for ax, letter, method in zip(axes.flat, "ABCDEFGH", methods, strict=False):
        ax.plot([0, top], [0, top], color=GUIDE, linewidth=0.8)
        for approach, rows in tails[tails.method == method].groupby("approach"):
            style = method_style(method, approach, marker="", linewidth=1.3)
            qq_curve(ax, rows, 0.14, label=approach, **style)
        ax.set(xlim=(0, top), ylim=(0, top), title=f"{letter}  {method}")
        ax.legend(loc="upper left")
    qq_labels(figure)
    return figure


@themed()
def level_ratios(table: pd.DataFrame) -> Figure:
    """Each rate over its nominal level, with a cross at the ``published`` one."""
    table = table[table.has_p_value]
    ratios = table.assign(
        **{name: table[name] / table.threshold for name in ["rate", "low", "high", "published"]}
    )
    figure, ((axes,),) = panels(1, 1, 3.4)
    groups = ratios.groupby(["method", "approach"], sort=False)
    levels = ratios.threshold.unique()
    for shift, (procedure, rows) in zip(np.linspace(-0.36, 0.36, len(groups)), groups, strict=True):
        x = np.arange(len(levels)) + shift
        with_intervals(axes, x, rows, "rate", **method_style(*procedure, linestyle=""))
        crosses = axes.scatter(x + 0.035, rows.published, 14, INK, marker="x", linewidths=0.7)
    axes.axhline(1, **GUIDE_LINE)
    axes.set_xticks(range(len(levels)), [f"{level:g}" for level in levels])
    axes.set(xlabel=r"Nominal level $\alpha$", ylabel=r"Type I error / $\alpha$")
    axes.legend([crosses], ["published"], loc="upper left", handletextpad=0.1)
    method_legend(figure, ratios.method, ratios.approach.unique())
    return figure


@themed()
def bayes_factor_tails(table: pd.DataFrame) -> Figure:
    """The rates of large Bayes factors over the ``published`` ones, for each estimator."""
    table = table[~table.has_p_value]
    ratios = table.assign(
        **{name: table[name] / table.published for name in ["rate", "low", "high"]}
    )
    figure, ((axes,),) = panels(1, 1, 2.9)
    groups = ratios.groupby(["method", "approach"], sort=False)
    for shift, (procedure, rows) in zip(np.linspace(-0.2, 0.2, len(groups)), groups, strict=True):
        style = method_style(*procedure, linestyle="")
        with_intervals(axes, rows.threshold + shift, rows, "rate", **style)
    axes.axhline(1, **GUIDE_LINE)
    axes.set_xticks(ratios.threshold.unique())
    axes.set(xlabel=r"Threshold on $\log_{10}$ Bayes factor", ylabel="Rate / published rate")
    method_legend(figure, ratios.method, ratios.approach.unique())
    return figure
