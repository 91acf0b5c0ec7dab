"""Figures of one cohort: its principal components, and how its tests keep their level."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from ancestra.plots.theme import (
    BLUE,
    GUIDE_LINE,
    method_legend,
    method_style,
    panels,
    themed,
    with_intervals,
)

STYLE_NAMES = {
    "gmmat": "GMMAT",
    "saige": "SAIGE",
    "tractor": "Tractor, major",
    "tractor-mix": "Tractor-Mix",
}
LEAST_RATIO = 0.1


@themed()
def component_scatter(components: pd.DataFrame, eigenvalues: list[float]) -> Figure:
    """People on ``PC1`` and ``PC2``, beside each component's eigenvalue."""
    figure, ((left, right),) = panels(1, 2, 2.9)
    left.scatter(components.PC1, components.PC2, 5, BLUE, alpha=0.4, linewidths=0, rasterized=True)
    left.set(title="A  People", xlabel="PC1", ylabel="PC2")
    right.plot(range(1, len(eigenvalues) + 1), eigenvalues, "o-", color=BLUE, markersize=4)
    right.set(title="B  Components", xlabel="Component", ylabel="Eigenvalue", ylim=(0, None))
    right.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


@themed()
def calibration_grid(table: pd.DataFrame) -> Figure:
    """Each ``ratio`` by ``level``, with a panel for each ``column`` and ``allele_count``.

    Ratios below 0.1 are drawn there.
    """
    shown = table[table.allele_count != "all"]
    shown = shown.assign(**{x: shown[x].clip(LEAST_RATIO) for x in ("ratio", "low", "high")})
    columns, methods = shown.column.unique(), shown.method.unique()
    counts = sorted(set(shown.allele_count), key=lambda x: int(x.split()[-1].split("-")[0]))
    levels = sorted(set(shown.level), reverse=True)
    figure, axes = panels(
        len(columns), len(counts), 1.2 + 1.5 * len(columns), sharex=True, sharey=True
    )
    shifts = dict(
        zip(methods, 0.15 * (np.arange(len(methods)) - (len(methods) - 1) / 2), strict=True)
    )
    for (row, column), ax in np.ndenumerate(axes):
        own = shown[(shown.column == columns[row]) & (shown.allele_count == counts[column])]
        for method, rows in own.groupby("method", sort=False):
            style = method_style(STYLE_NAMES.get(method, method), linestyle="", markersize=3.2)
            with_intervals(
                ax, rows.level.map(levels.index) + shifts[method], rows, "ratio", **style
            )
        _ratio_axes(ax, levels, max(shown.high.max(), 3))
        axes[0, column].set_title(f"{counts[column]} alleles", fontsize=9)
        axes[row, 0].set_ylabel(columns[row], parse_math=False)
    figure.supxlabel("Nominal level", fontsize="medium")
    figure.supylabel("Rejection rate / level", fontsize="medium")
    method_legend(figure, [STYLE_NAMES.get(method, method) for method in methods])
    for text, method in zip(figure.legends[0].get_texts(), methods, strict=True):
        text.set_text(method)
    return figure


def _ratio_axes(ax: Axes, levels: list[float], top: float) -> None:
    ax.axhline(1, **GUIDE_LINE)
    ax.set(yscale="log", xlim=(-0.5, len(levels) - 0.5), ylim=(0.8 * LEAST_RATIO, 1.3 * top))
    steps = (1, 3) if top < 100 else (1,)
    ticks = [
        x for power in range(-1, 8) for step in steps if (x := step * 10.0**power) <= 1.3 * top
    ]
    ax.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.yaxis.set_minor_locator(NullLocator())
    names = [f"{x:g}" if x >= 0.01 else f"{x:.0e}".replace("e-0", "e-") for x in levels]
    ax.set_xticks(range(len(levels)), names, fontsize=7.5, rotation=90 * (len(levels) > 4))
