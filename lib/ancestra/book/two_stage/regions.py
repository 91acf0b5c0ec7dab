"""The two-stage paper's claims about region-wise power."""

from collections.abc import Mapping

import pandas as pd

from ancestra.book.prose import Claim, percent, points
from ancestra.book.two_stage.judging import NAMES, judged, midpoints, movable_gaps, staged, where
from ancestra.experiments.intervals import Interval
from ancestra.experiments.power import PowerResults
from ancestra.experiments.procedures import TWO_STAGE, Procedure
from ancestra.experiments.regions import WITH, WITHOUT
from ancestra.experiments.scenarios import EXPOSURE, GRADED, SPECIFIC

ByVersion = Mapping[str, PowerResults]


def printed_regions(regions: pd.DataFrame) -> pd.DataFrame:
    table = regions.assign(
        kilobases=regions.kilobases.map("{:.1f}".format),
        best_r2=regions.best_r2.map("{:.2f}".format),
    )
    return table.set_axis(["Kind", "Causal SNP", "SNPs", "Length (kb)", "Best r²"], axis=1)


def printed_losses(power: ByVersion, regions: pd.DataFrame) -> pd.DataFrame:
    """What FE loses with the causal SNP in each region, under graded effects."""
    fe, rows = Procedure("FE", TWO_STAGE), []
    for kind, r2 in regions.sort_values("best_r2")[["kind", "best_r2"]].to_numpy():
        cell = power[WITH].midpoint(GRADED, kind)
        gap = power[WITHOUT].difference(fe, fe, cell, other=power[WITH])
        with_causal = percent(power[WITH].ranking(cell)[fe])
        rows.append((kind, f"{r2:.2f}", with_causal, points(gap)))
    return pd.DataFrame(
        rows, columns=["Kind", "Best r²", "With the causal SNP", "Change without it"]
    )


def region_claims(power: ByVersion, kind: str) -> list[Claim]:
    """The causal SNP's worth in each scenario, and that of two stages in two of them."""
    worth = [
        judged(
            "M11",
            f"Regions, {NAMES[scenario].lower()}: power is higher with the causal SNP",
            movable_gaps(power[WITH], power[WITHOUT], cell),
            Interval.is_above,
            cell,
        )
        for scenario, cell in midpoints(power[WITH], kind).items()
    ]
    gains, no_gains = (_two_stage_gaps(power, s, kind) for s in (SPECIFIC, EXPOSURE))
    return [
        *worth,
        judged(
            "M11", "Regions, one ancestry: two stages help RE-HE and BE", gains, Interval.is_above
        ),
        judged(
            "M11",
            "Regions, exposure: two stages do not help RE-HE or BE",
            no_gains,
            Interval.is_below,
        ),
    ]


def _two_stage_gaps(power: ByVersion, scenario: str, kind: str) -> dict[str, Interval]:
    cells = {version: results.midpoint(scenario, kind) for version, results in power.items()}
    return {
        f"for {a.method} {version} the causal SNP {where(cell)}": power[version].difference(
            a, b, cell
        )
        for version, cell in cells.items()
        for a, b in staged(["RE-HE", "BE"])
    }
