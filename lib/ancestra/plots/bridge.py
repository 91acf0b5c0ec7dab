"""Pooled, meta-analysed and split cohorts, compared."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ancestra.plots.power import draw_series
from ancestra.plots.theme import (
    GUIDE,
    GUIDE_LINE,
    group_styles,
    method_legend,
    panels,
    themed,
)

Titles = Mapping[str, str]


@themed()
def strategy_levels(errors: pd.DataFrame) -> Figure:
    """Each strategy's type I error over its nominal level, with a panel for each level."""
    height = 1 + 0.21 * errors.groupby(["approach", "method"]).ngroups
    figure, (axes,) = panels(1, errors.level.nunique(), height, sharey=True)
    for ax, (level, rows) in zip(axes, errors.groupby("level", sort=False), strict=True):
        _by_strategy(ax, rows, "ratio")
        ax.axvline(1, **GUIDE_LINE)
        ax.set(title=f"Nominal level {level:.2g}", xlabel="Type I error / level")
    _share_legend(figure)
    return figure


@themed()
def strategy_power(power: pd.DataFrame, titles: Titles) -> Figure:
    """Each strategy's power, with a panel for each scenario."""
    figure, axes = _scenario_panels(power, 3.5, sharex=True, sharey=True)
    for ax, rows in _titled(axes, power, titles):
        _by_strategy(ax, rows, "power")
        ax.set(xlim=(-0.03, 1.03), xticks=[0, 0.5, 1], xlabel="Power")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    _share_legend(figure)
    return figure


@themed()
def splitting_gain(gains: pd.DataFrame, along: str, titles: Titles) -> Figure:
    """Split less two-stage power, ``along`` the admixed ``share`` or the rate of ``error``."""
    label = {"share": "Admixed people", "error": "Wrong local ancestry"}[along]
    gains = gains.assign(**{name: 100 * gains[name] for name in ["gain", "low", "high"]})
    figure, axes = _scenario_panels(gains, 2.4, sharex=True, sharey=True)
    for ax, rows in _titled(axes, gains, titles):
        draw_series(ax, rows.assign(effect=rows[along]), "gain")
        ax.axhline(0, **GUIDE_LINE)
        ax.set_xlabel(label)
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        ax.xaxis.set_major_formatter(lambda x, _: f"{100 * x:z.3g}%")
    figure.supylabel("Split less two-stage (points)", fontsize="medium")
    method_legend(figure, gains.method)
    return figure


def _scenario_panels(table: pd.DataFrame, height: float, **sharing: bool) -> tuple[Figure, list]:
    n_panels = table.scenario.nunique()
    n_rows = -(-n_panels // 3)
    figure, axes = panels(n_rows, min(n_panels, 3), 0.4 + height * n_rows, **sharing)
    for spare in axes.flat[n_panels:]:
        spare.remove()
    return figure, list(axes.flat[:n_panels])


def _titled(axes: list, table: pd.DataFrame, titles: Titles) -> Iterator[tuple[Axes, pd.DataFrame]]:
    for ax, (scenario, rows) in zip(axes, table.groupby("scenario", sort=False), strict=True):
        ax.set_title(titles[scenario])
        ax.tick_params(labelbottom=True)
        yield ax, rows


def _by_strategy(axes: Axes, table: pd.DataFrame, column: str) -> None:
    """A line for each strategy, with a point on it for each admixed share."""
    place, names = pd.factorize(table.approach + " " + table.method)
    styles = group_styles(table.share)
    shifts = (np.arange(len(styles)) - (len(styles) - 1) / 2) * 0.7 / len(styles)
    for shift, (share, (colour, marker)) in zip(shifts, styles.items(), strict=True):
        rows, y = table[table.share == share], place[table.share == share] + shift
        errors = np.maximum([rows[column] - rows.low, rows.high - rows[column]], 0)
        label = f"{100 * float(share):g}% admixed"
        axes.errorbar(rows[column], y, xerr=errors, fmt=marker, c=colour, ms=3, lw=0.7, label=label)
    for first in np.flatnonzero(~table.approach.duplicated())[1:]:
        axes.axhline(place[first] - 0.5, color=GUIDE, linewidth=0.4)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(axis="x")


def _share_legend(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=5, columnspacing=1)
