"""The two-stage paper's claims about studies of unequal size."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ancestra.book.prose import Claim, with_interval
from ancestra.book.two_stage.judging import NAMES, judged, midpoints, movable_gaps
from ancestra.book.two_stage.null import EVENTS_TO_JUDGE, LEVEL_TOLERANCE, threshold_names
from ancestra.core.tails import Z95
from ancestra.experiments.intervals import Interval, all_hold
from ancestra.experiments.null import NullResults
from ancestra.experiments.power import PowerResults
from ancestra.experiments.procedures import HARMONIC, PROCEDURES
from ancestra.experiments.scenarios import GRADED, SPECIFIC


def rate_ratios(unequal: NullResults, equal: NullResults) -> pd.DataFrame:
    """Table I's rates in one null experiment over those in an independent one.

    The interval is normal on the log scale. Half an event is added to each count to keep it finite.
    """
    a, b = unequal.table_one(), equal.table_one()
    ratio = (a.events + 0.5) / unequal.n_tests / ((b.events + 0.5) / equal.n_tests)
    variance = sum(x.design_effect * (1 - x.rate) / (x.events + 0.5) for x in (a, b))
    factor = np.exp(Z95 * np.sqrt(variance))
    table = a[["method", "approach", "has_p_value", "threshold"]].assign(
        unequal=a.rate, equal=b.rate, ratio=ratio, low=ratio / factor, high=ratio * factor
    )
    return table.assign(equal_events=b.events)[a.method != HARMONIC]


def null_claim(ratios: pd.DataFrame) -> Claim:
    """Judged at each procedure's first threshold, and wherever else there are enough events."""
    first = ~ratios.duplicated(["method", "approach"])
    rows = ratios[first | (ratios.equal_events >= EVENTS_TO_JUDGE)]
    names = rows.approach + " " + rows.method + " at " + threshold_names(rows)
    found = sorted(zip(map(Interval, rows.ratio, rows.low, rows.high), names, strict=True))
    low, high = (f"{with_interval(ratio, 2)}, for {name}" for ratio, name in (found[0], found[-1]))
    return Claim(
        "M3",
        "Null rates are similar with unequal sample sizes",
        f"{len(found)} ratios, from {low}, to {high}",
        all_hold([ratio.is_within(*LEVEL_TOLERANCE) for ratio, _ in found]),
    )


def threshold_finding(unequal: NullResults, equal: NullResults, alpha: float) -> str:
    """How many of the ten thresholds clearly move, and the largest move."""
    (a, a_draws), (b, b_draws) = unequal.threshold_draws(alpha), equal.threshold_draws(alpha)
    half = Z95 * np.sqrt(a_draws.var(axis=0) + b_draws.var(axis=0))
    every = zip(equal.procedures, map(Interval.around, a - b, half), strict=True)
    moves = {procedure: move for procedure, move in every if procedure in PROCEDURES}
    largest = max(moves, key=lambda procedure: abs(moves[procedure].estimate))
    return (
        f"Unequal sizes clearly move {sum(x.excludes_zero for x in moves.values())} of the "
        f"{len(moves)} thresholds. The largest change, on the log₁₀ scale, is "
        f"{with_interval(moves[largest], 2)}, for {largest}."
    )


def size_claims(
    unequal: PowerResults, equal: PowerResults, kind: str, cluster: str, grades: Mapping[str, float]
) -> list[Claim]:
    """Each scenario is judged at its midpoint under equal sizes.

    The paper enlarges the cluster whose effect is the largest. If the enlarged ``cluster`` is
    another among the ``grades``, it makes no claim about graded effects.
    """
    cells = midpoints(equal, kind)
    is_largest = abs(grades[cluster]) == max(map(abs, grades.values()))
    return [
        judged(
            "M9",
            f"{NAMES[scenario]}: larger studies where the effect is largest raise power",
            movable_gaps(unequal, equal, cells[scenario]),
            Interval.is_above,
            cells[scenario],
        )
        for scenario in [SPECIFIC, *[GRADED] * is_largest]
    ]
