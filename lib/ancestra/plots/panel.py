"""The founders, the synthetic people, and the causal SNPs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ancestra.core.tails import Z95
from ancestra.plots.theme import BLUE, GUIDE, INK, VERMILION, group_styles, panels, themed


@themed()
def fidelity(frequencies: pd.DataFrame, decay: pd.DataFrame) -> Figure:
    """Synthetic people against their founders: allele frequencies, and LD by distance."""
    figure, ((left, right),) = panels(1, 2, 3.0)
    change = frequencies.synthetic - frequencies.founders
    left.scatter(frequencies.founders, change, 3, BLUE, alpha=0.2, linewidths=0, rasterized=True)
    limit = Z95 * frequencies.groupby("founders").sampling_sd.mean()
    left.plot(limit.index, limit, limit.index, -limit, color=INK, linewidth=1)
    left.set(xlabel="Frequency in founders", ylabel="Synthetic less founders", xlim=(0, 1))
    left.set_title("A  Allele frequency")
    styles = [(INK, "o", "-"), (VERMILION, "s", "--")]
    for (people, rows), (colour, marker, line) in zip(decay.groupby("people"), styles, strict=True):
        kb = rows.distance / 1000
        right.fill_between(kb, rows.low, rows.high, color=colour, alpha=0.15, linewidth=0)
        right.plot(kb, rows["median"], color=colour, marker=marker, ms=4, ls=line, label=people)
    right.set(xscale="log", xlabel="Distance between SNPs (kb)", ylabel="$r^2$", ylim=(0, None))
    right.xaxis.set_major_formatter("{x:g}")
    right.set_title("B  Linkage disequilibrium")
    right.legend()
    return figure


@themed()
def causal_frequencies(
    causal: pd.DataFrame, alt_frequencies: np.ndarray, clusters: Sequence[str]
) -> Figure:
    """Each causal SNP's effect allele frequency in each study, over its target."""
    figure, ((axes,),) = panels(1, 1, 3.0)
    alt = alt_frequencies[causal.variant]
    frequency = np.where(causal.sign.to_numpy()[:, None] > 0, alt, 1 - alt)
    x = np.arange(len(causal))[:, None] + np.linspace(-0.3, 0.3, len(clusters))
    low, high = causal.target_low - 0.006, causal.target_high + 0.006
    axes.bar(range(len(causal)), high - low, 0.8, low, color=GUIDE, alpha=0.3, lw=0, label="target")
    for cluster, (colour, marker) in group_styles(clusters).items():
        members = np.array(clusters) == cluster
        axes.scatter(x[:, members], frequency[:, members], 16, colour, marker=marker, label=cluster)
    axes.set_xticks(range(len(causal)), causal.kind)
    axes.set(xlabel="Kind of causal SNP", ylabel="Effect allele frequency", ylim=(0, None))
    figure.legend(loc="outside upper center", ncols=6, handletextpad=0.3)
    return figure
