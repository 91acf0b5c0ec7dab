"""Power, simulated or planned, and differences in it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ancestra.plots.theme import (
    GUIDE_LINE,
    method_legend,
    method_style,
    panels,
    power_axis,
    themed,
    with_intervals,
)

TITLES = {
    "equal": "A  Equal effects",
    "ancestry-specific": "B  Effect in one ancestry",
    "graded": "C  Effects graded by ancestry",
    "exposure": "D  Effect follows exposure",
}
EFFECT_LABEL = r"Effect size $\beta$"
KIND_LABEL = "Causal SNP, by target frequency"


@themed()
def power_by_scenario(power: pd.DataFrame, kind: str) -> Figure:
    """The paper's Figure 2. Graded effects are shown for every SNP, the others for ``kind``."""
    return _four_panels(_by_scenario(power), kind, "power", "Power", power_axis)


@themed()
def power_by_sizes(unequal: pd.DataFrame, equal: pd.DataFrame, kind: str) -> Figure:
    """The paper's Figure 3: two scenarios, each with unequal and with equal studies."""
    tables = {
        "A  One ancestry, unequal sizes": unequal[unequal.scenario == "ancestry-specific"],
        "B  One ancestry, equal sizes": equal[equal.scenario == "ancestry-specific"],
        "C  Graded, unequal sizes": unequal[unequal.scenario == "graded"],
        "D  Graded, equal sizes": equal[equal.scenario == "graded"],
    }
    return _four_panels(tables, kind, "power", "Power", power_axis)


def two_stage_gain(gains: pd.DataFrame, kind: str) -> Figure:
    """Two-stage less crude power, laid out as in :func:`power_by_scenario`."""
    gains = gains[gains.method != "FE"]  # its two approaches are one test
    return power_gain(gains, kind, "Two-stage less crude")


@themed()
def power_gain(gains: pd.DataFrame, kind: str, label: str) -> Figure:
    """Any difference in power, laid out as in :func:`power_by_scenario`."""
    gains = gains.assign(**{name: 100 * gains[name] for name in ["gain", "low", "high"]})
    return _four_panels(_by_scenario(gains), kind, "gain", f"{label} (points)", _gain_axis)


@themed()
def power_by_snp(power: pd.DataFrame) -> Figure:
    """A row for each kind of causal SNP, and a column for each scenario that sweeps the effect."""
    kinds = sorted(power.kind.unique(), key=_kind_order)
    scenarios = [scenario for scenario in TITLES if scenario != "graded"]
    figure, axes = panels(len(kinds), 3, 0.9 + 1.25 * len(kinds), sharex=True, sharey=True)
    for row, kind in zip(axes, kinds, strict=True):
        for ax, scenario in zip(row, scenarios, strict=True):
            rows = power[(power.kind == kind) & (power.scenario == scenario)]
            draw_series(ax, rows, "power", markersize=2.5, linewidth=0.7)
        row[0].set_ylabel(f"Power\nSNP {kind}")
        power_axis(row[0], margin=0.05)
    for top, bottom, scenario in zip(axes[0], axes[-1], scenarios, strict=True):
        top.set_title(TITLES[scenario][3:], fontsize=9)
        bottom.set_xlabel(EFFECT_LABEL)
    method_legend(figure, power.method, power.approach.unique())
    return figure


@themed()
def worst_shortfalls(gaps: pd.DataFrame) -> Figure:
    """A panel for each ``scenario``, and a row for each procedure's ``shortfall``."""
    scenarios, procedures = gaps.scenario.unique(), gaps[["method", "approach"]].drop_duplicates()
    height = 1.1 + 0.17 * len(procedures)
    figure, (axes,) = panels(1, len(scenarios), height, sharex=True, sharey=True)
    for ax, scenario in zip(axes, scenarios, strict=True):
        own = procedures.merge(gaps[gaps.scenario == scenario], "left")
        for y, row in enumerate(own.itertuples()):
            style = method_style(str(row.method), str(row.approach), linestyle="")
            ax.hlines(y, 100 * row.low, 100 * row.high, style["color"], linewidth=0.9)
            ax.plot(100 * row.shortfall, y, **style)
        ax.axvline(0, **GUIDE_LINE)
        ax.set_title(scenario[0].upper() + scenario[1:], fontsize=9)
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        ax.grid(axis="y")
    names = procedures.method + ", " + procedures.approach
    axes[0].set_yticks(range(len(names)), names, fontsize=8)
    axes[0].set_ylim(len(names) - 0.4, -0.6)
    figure.supxlabel("Points of power behind the best of the paper's ten", fontsize="medium")
    return figure


@themed()
def planned_power(power: pd.DataFrame) -> Figure:
    """Each procedure's curve, with a line at the ``scale`` of 1."""
    figure, ((axes,),) = panels(1, 1, 4.6)
    axes.axvline(power.effect[power.scale == 1].iloc[0], **GUIDE_LINE)
    draw_series(axes, power, "power", markersize=3)
    label = "The largest effect, with the others in proportion; the line marks the design"
    axes.set(xlabel=label, ylabel="Power")
    power_axis(axes)
    approaches = [name for name in power.approach.unique() if name]
    method_legend(figure, power.method, approaches * (len(approaches) > 1))
    return figure


def _gain_axis(axes: Axes) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.axhline(0, **GUIDE_LINE)


def _by_scenario(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {title: table[table.scenario == scenario] for scenario, title in TITLES.items()}


def _four_panels(
    tables: dict[str, pd.DataFrame],
    kind: str,
    column: str,
    label: str,
    finish: Callable[[Axes], None],
) -> Figure:
    figure, axes = panels(2, 2, 6.0)
    for ax, (title, rows) in zip(axes.flat, tables.items(), strict=True):
        scenario = rows.scenario.iloc[0]
        if scenario == "graded":
            kinds = sorted(rows.kind.unique(), key=_kind_order)
            draw_series(
                ax, rows.assign(effect=rows.kind.map(kinds.index)), column, spread=0.7, linestyle=""
            )
            ax.set_xticks(range(len(kinds)), [name.replace("-", "–\n") for name in kinds])
        else:
            draw_series(ax, rows[rows.kind == kind], column)
            ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        ax.set(title=title, xlabel=KIND_LABEL if scenario == "graded" else EFFECT_LABEL)
        finish(ax)
    for ax in axes[:, 0]:
        ax.set_ylabel(label)
    method_legend(figure, rows.method, rows.approach.unique() if "approach" in rows else ())
    return figure


def draw_series(
    axes: Axes, table: pd.DataFrame, column: str, spread: float = 0.3, **style: Any
) -> None:
    """One series for each procedure, shifted sideways by up to ``spread`` of a step."""
    groups = table.groupby([key for key in ("method", "approach") if key in table], sort=False)
    steps = np.diff(np.unique(table.effect))
    shifts = np.linspace(-0.5, 0.5, len(groups)) * spread * (steps.min() if len(steps) else 0.01)
    for shift, (procedure, rows) in zip(shifts, groups, strict=True):
        with_intervals(axes, rows.effect + shift, rows, column, **method_style(*procedure, **style))
    axes.grid(axis="y")


def _kind_order(kind: str) -> tuple[bool, str]:
    return "-" in kind, kind
