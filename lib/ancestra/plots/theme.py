"""The look of every figure. Colours are Okabe and Ito's, and shapes repeat what they say."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

WIDTH = 7.0  # inches: two journal columns
INK, GUIDE = "#222222", "#8c8c8c"
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
GUIDE_LINE: dict[str, Any] = {"color": GUIDE, "linewidth": 0.8, "zorder": 0}
METHOD_STYLES = {
    "FE": (INK, "o"),
    "RE": (ORANGE, "v"),
    "RE-HE": (GREEN, "s"),
    "BE": (BLUE, "D"),
    "MANTRA": (PURPLE, "^"),
    "MR-MEGA": (SKY, "X"),
    "env-MR-MEGA": (GUIDE, "p"),
    "adaptive": (VERMILION, "P"),
    "adaptive + labels": (SKY, "X"),
    "GMMAT": (BLUE, "o"),
    "SAIGE": (GREEN, "s"),
    "Tractor, major": (ORANGE, "v"),
    "Tractor, minor": (VERMILION, "^"),
    "Tractor-Mix": (PURPLE, "D"),
    "combined": (INK, "P"),
}
OTHER_METHOD = (VERMILION, "P")
GROUP_STYLES = [
    (VERMILION, "o"),
    (SKY, "s"),
    (GREEN, "^"),
    (PURPLE, "D"),
    (ORANGE, "v"),
    (BLUE, "P"),
]
RC: Any = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("paper", font_scale=1.1),
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10,
    "figure.constrained_layout.hspace": 0.07,
    "figure.constrained_layout.h_pad": 0.06,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "svg.hashsalt": "ancestra",
}


@contextmanager
def themed() -> Iterator[None]:
    """Draw in the theme without changing the caller's settings. It also works as a decorator."""
    with mpl.rc_context(RC):
        yield


def panels(rows: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, np.ndarray]:
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


@themed()
def to_svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return text.getvalue()


def literal(text: str) -> str:
    """Users' text, short, and such that Matplotlib neither reads it as maths nor hides it."""
    text = text if len(text) <= 40 else text[:39] + "…"
    return " " * text.startswith("_") + text.replace("$", r"\$")


def group_styles(groups: Iterable[str]) -> dict[str, tuple[str, str]]:
    """A colour and a marker for each cluster, in order of first appearance."""
    return dict(zip(dict.fromkeys(groups), cycle(GROUP_STYLES)))


def method_style(method: str, approach: str = "two-stage", **changes: Any) -> dict[str, Any]:
    """Crude is open and dashed; two-stage is filled and solid."""
    colour, marker = METHOD_STYLES.get(method, OTHER_METHOD)
    crude = approach == "crude"
    return {
        "color": colour,
        "marker": marker,
        "markersize": 4,
        "markeredgewidth": 0.9,
        "markerfacecolor": "white" if crude else colour,
        "linestyle": (0, (3, 1.5)) if crude else "-",
        "linewidth": 1,
    } | changes


def with_intervals(axes: Axes, x: Any, rows: pd.DataFrame, column: str, **style: Any) -> None:
    """Plot ``column`` with bars from ``low`` to ``high``."""
    errors = [rows[column] - rows.low, rows.high - rows[column]]
    axes.errorbar(x, rows[column], np.maximum(errors, 0), elinewidth=0.7, **style)


def qq_curve(axes: Axes, tails: pd.DataFrame, shade: float, **style: Any) -> None:
    """Each ``score`` against -log10 of its ``rate``, in a band from ``low`` to ``high``."""
    band = -np.log10(tails.low), -np.log10(tails.high)
    axes.fill_betweenx(tails.score, *band, color=style["color"], alpha=shade, linewidth=0)
    axes.plot(-np.log10(tails.rate), tails.score, **style)


def qq_labels(figure: Figure) -> None:
    figure.supxlabel(r"Expected $-\log_{10} p$", fontsize="medium")
    figure.supylabel(r"Observed $-\log_{10} p$", fontsize="medium")


def power_axis(axes: Axes, margin: float = 0.03) -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(-margin, 1 + margin)


def method_legend(figure: Figure, methods: Iterable[str], approaches: Sequence[str] = ()) -> None:
    handles = [
        Line2D([], [], label=method, **method_style(method, linestyle=""))
        for method in dict.fromkeys(methods)
    ]
    for approach in approaches:
        face = "white" if approach == "crude" else GUIDE
        style = method_style("FE", approach, color=GUIDE, markerfacecolor=face)
        handles.append(Line2D([], [], label=approach, **style))
    figure.legend(
        handles=handles, loc="outside upper center", ncols=7, columnspacing=1, handletextpad=0.4
    )
