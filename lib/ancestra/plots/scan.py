"""One scan of the genome: Manhattan and QQ plots, and the studies at one variant."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ancestra.core.arrays import Floats
from ancestra.core.tails import Z95, normal_log10_p
from ancestra.core.variants import Variants
from ancestra.plots.theme import (
    BLUE,
    GUIDE,
    GUIDE_LINE,
    INK,
    SKY,
    VERMILION,
    group_styles,
    literal,
    panels,
    themed,
)

GENOME_WIDE_SCORE, HIGHEST_SCORE = -np.log10(5e-8), 20
MOST_NAMED = 60  # studies


@themed()
def manhattan(
    variants: Variants, scans: Mapping[str, Floats], highest: float = HIGHEST_SCORE
) -> Figure:
    """A panel for each scan's log10 p. Scores above ``highest`` are drawn there."""
    runs, x, end = variants.runs(), variants.position / 1e6, 0.0
    gap = sum(np.ptp(x[run]) + 1e-3 for run in runs) / 100
    for run in runs if len(runs) > 1 else ():
        x[run] += end + gap * 4 / len(runs) ** 0.5 - x[run].min()
        end = x[run].max()
    shades = np.concatenate([np.full(len(x[run]), i % 2, bool) for i, run in enumerate(runs)])
    n_rows, n_columns = -(-len(scans) // 2), min(len(scans), 2)
    height = 0.6 + 2.8 * n_rows / n_columns
    figure, axes = panels(n_rows, n_columns, height, sharex=True, sharey=True)
    for ax, (title, log10_p) in zip(axes.flat, scans.items(), strict=False):
        y = np.minimum(-log10_p, highest)
        hit = y >= GENOME_WIDE_SCORE
        for own, colour, size in [(~shades, BLUE, 2), (shades, SKY, 2), (hit, VERMILION, 9)]:
            ax.scatter(x[own], y[own], size * 2 / n_columns, colour, linewidths=0, rasterized=True)
        ax.axhline(GENOME_WIDE_SCORE, color=GUIDE, linewidth=0.7, linestyle=(0, (3, 2)))
        ax.set_title(literal(title), fontsize=9)
        _score_axis(ax)
    if len(runs) > 1:
        middles, labels = [-end], []
        for run in runs:  # as many names as have room
            if (middle := (x[run].min() + x[run].max()) / 2) - middles[-1] > end * n_columns / 30:
                middles.append(middle)
                labels.append(literal(variants.chromosome[run.start]))
        ax.set_xticks(middles[1:], labels)
    figure.supxlabel("Chromosome" if len(runs) > 1 else "Position (Mb)", fontsize="medium")
    figure.supylabel(r"$-\log_{10} p$", fontsize="medium")
    return figure


@themed()
def scan_qq(tails: Mapping[str, tuple[Floats, Floats]]) -> Figure:
    """For each test: some values of -log10 p, and the share of variants that reach each."""
    figure, ((axes,),) = panels(1, 1, 3.8)
    for name, (colour, marker) in group_styles(tails).items():
        scores, shares = tails[name]
        style = {"marker": marker, "markersize": 2.5, "linewidth": 0.8, "rasterized": True}
        axes.plot(-np.log10(shares), scores, color=colour, label=literal(name), **style)
    right = np.linspace(0, axes.get_xlim()[1], 50)
    axes.plot(right, right, **GUIDE_LINE)
    axes.set(
        xlabel=r"Expected $-\log_{10} p$", ylabel=r"Observed $-\log_{10} p$", xlim=(0, right[-1])
    )
    _score_axis(axes)
    axes.legend(loc="upper left")
    return figure


@themed()
def forest(
    beta: Floats, error: Floats, m_values: Floats, names: Sequence[str], groups: Sequence[str]
) -> Figure:
    """Each study's effect with its 95% interval, and its own p-value against its m-value."""
    order = np.argsort([list(groups).index(group) for group in groups], kind="stable")
    rows, scores = np.argsort(order), -normal_log10_p(beta / error)
    height = np.clip(1 + 0.17 * len(names), 2.6, 11)
    figure, ((left, right),) = panels(1, 2, height, width_ratios=[3, 2])
    for group, (colour, marker) in group_styles(groups).items():
        own, style = np.array(groups) == group, {"color": colour, "marker": marker, "ls": ""}
        left.errorbar(beta[own], rows[own], xerr=Z95 * error[own], elinewidth=1, **style)
        right.plot(m_values[own], scores[own], label=literal(group), clip_on=False, **style)
    room = np.inf
    for i in np.argsort(-scores)[:3]:  # name the strongest, where the names have room
        if (score := scores[i]) < room:
            name, m, room = names[i], m_values[i], score - np.nanmax(scores) / 12
            place = {"ha": "right" if m > 0.5 else "left", "xytext": (-6 if m > 0.5 else 6, -2)}
            right.annotate(
                literal(name), (m, score), textcoords="offset points", fontsize=7, **place
            )
    shown = order if len(names) <= MOST_NAMED else order[:0]
    left.set_yticks(range(len(shown)), [literal(names[i]) for i in shown], fontsize=8)
    left.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    left.axvline(0, color=INK, linewidth=0.7, zorder=0)
    left.set(xlabel="Effect, with its 95% interval", ylim=(len(names) - 0.4, -0.6))
    right.axvspan(0.1, 0.9, color="#f0f0f0", zorder=0)
    right.set(xlabel="m-value", ylabel=r"Its own $-\log_{10} p$", xlim=(0, 1), ylim=(0, None))
    if len(set(groups)) not in (1, len(names)):
        figure.legend(loc="outside upper center", ncols=6, handletextpad=0.2)
    return figure


def _score_axis(axes: Axes) -> None:
    """Linear up to 20, and logarithmic above if the scores go far beyond it."""
    if (top := axes.dataLim.y1) > 2 * HIGHEST_SCORE:
        axes.set_yscale("symlog", linthresh=HIGHEST_SCORE, linscale=1.2)
        axes.minorticks_off()
        steps = (step * 10**power for power in range(1, 12) for step in (1, 3))
        axes.set_yticks([0, 5, *(step for step in steps if step < 1.2 * top)])
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.set_ylim(0, 1.2 * top)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
