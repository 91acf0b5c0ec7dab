"""The two-stage paper's claims about power, each judged by paired differences."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, product

import pandas as pd

from ancestra.book.prose import Claim, Headline, listed, percent, points
from ancestra.book.two_stage.judging import (
    NAMES,
    SIMILAR,
    Pairs,
    Rule,
    design_gaps,
    is_similar,
    judged,
    midpoints,
    staged,
    where,
)
from ancestra.experiments.intervals import Interval
from ancestra.experiments.power import Cell, PowerResults
from ancestra.experiments.procedures import (
    APPROACHES,
    CRUDE,
    HARMONIC,
    TWO_STAGE,
    Procedure,
    under_both_approaches,
)
from ancestra.experiments.scenarios import EQUAL, EXPOSURE, GRADED, SPECIFIC

RECENT, CONVENTIONAL = ("RE-HE", "BE", "MANTRA"), ("FE", "RE")


def readings(power: PowerResults, kind: str) -> list[str]:
    """A sentence on each scenario at its midpoint."""
    return [
        _reading(cell, _summary(power, cell), headlines=(SPECIFIC, EXPOSURE))
        for cell in midpoints(power, kind).values()
    ]


def _reading(cell: Cell, text: str, headlines: Sequence[str]) -> str:
    line = f"*{NAMES[cell.scenario]}* {where(cell)}: {text}"
    return Headline(line) if cell.scenario in headlines else line


def _summary(power: PowerResults, cell: Cell) -> str:
    """Who leads, and which methods clearly gain or lose by two stages."""
    ranking = power.ranking(cell)
    best, interval = next(iter(ranking.items()))
    tied = [procedure for procedure in ranking if ranking[procedure].estimate == interval.estimate]
    leaders = f"{best} is" if len(tied) == 1 else f"{len(tied)} of the ten analyses tie for"
    gains = {a.method: power.difference(a, b, cell) for a, b in staged(RECENT + CONVENTIONAL)}
    clear = [f"{method} by {points(gap)}" for method, gap in gains.items() if gap.excludes_zero]
    changes = f"change the power of {listed(clear)}" if clear else "make no clear difference"
    return f"{leaders} highest, at {percent(interval)}. Two stages {changes}."


def power_claims(power: PowerResults, kind: str) -> list[Claim]:
    """Each scenario is judged at its midpoint for the SNP ``kind``, unless the paper names one."""
    equal, specific, exposure = (power.midpoint(s, kind) for s in (EQUAL, SPECIFIC, EXPOSURE))
    graded = power.midpoint(GRADED)
    swept = [cell for cell in power.cells if cell[:2] == (kind, SPECIFIC)]
    named = min(swept, key=lambda cell: abs(cell.effect - 0.15))
    be, re = Procedure("BE", TWO_STAGE), Procedure("RE", TWO_STAGE)
    all_but_re = [procedure for procedure in power.procedures if procedure != re]
    recent_over_conventional = [
        *product(under_both_approaches(RECENT), under_both_approaches(CONVENTIONAL))
    ]

    def judge(id: str, claim: str, cell: Cell, pairs: Pairs, rule: Rule) -> Claim:
        gaps = {f"{a} less {b}": power.difference(a, b, cell) for a, b in pairs}
        return judged(id, claim, gaps, rule, cell)

    above, below = Interval.is_above, Interval.is_below
    return [
        judge(
            "M4",
            "Equal effects: all have similar power, except two-stage RE",
            equal,
            [*combinations(all_but_re, 2)],
            is_similar,
        ),
        judge("M4", "Equal effects: two stages hurt RE", equal, staged(["RE"]), below),
        judge(
            "M5",
            "One ancestry: RE-HE, BE and MANTRA beat FE and RE",
            specific,
            recent_over_conventional,
            above,
        ),
        judge("M5", "One ancestry: two-stage BE beats crude BE", named, staged(["BE"]), above),
        judge(
            "M5",
            "One ancestry: two-stage BE beats crude RE-HE",
            named,
            [(be, Procedure("RE-HE", CRUDE))],
            above,
        ),
        judge(
            "M6",
            "Graded effects: two stages are similar or better, except for RE",
            graded,
            staged(["FE", *RECENT]),
            lambda gap: gap.is_above(-SIMILAR),
        ),
        judge(
            "M6",
            "Graded effects: two-stage BE has the most power",
            graded,
            [(be, other) for other in power.procedures if other != be],
            above,
        ),
        _frequency_claim(power),
        judge(
            "M8", "Exposure: two stages hurt RE-HE and BE", exposure, staged(["RE-HE", "BE"]), below
        ),
        judge(
            "M8", "Exposure: two stages hurt MANTRA, nominally", exposure, staged(["MANTRA"]), below
        ),
        judge("M8", "Exposure: two stages help RE", exposure, staged(["RE"]), above),
    ]


def estimator_check(power: PowerResults, kind: str) -> pd.DataFrame:
    """The power of MANTRA's harmonic mean less that of its exact sum."""
    rows = []
    for scenario, name in NAMES.items():
        cell = power.midpoint(scenario, kind)
        for approach in APPROACHES:
            exact = Procedure("MANTRA", approach)
            gap = points(power.difference(Procedure(HARMONIC, approach), exact, cell))
            label = f"{name}, β = {cell.effect:g}" if approach == CRUDE else ""
            rows.append((label, approach, percent(power.ranking(cell)[exact]), gap))
    return pd.DataFrame(
        rows, columns=["Scenario", "Approach", "Exact sum", "Harmonic mean less that"]
    )


def _frequency_claim(power: PowerResults) -> Claim:
    even, uneven = power.midpoint(GRADED, "0.4"), power.midpoint(GRADED, "0.2-0.5")
    gaps = {f"for {p}": power.difference(p, p, even, uneven) for p in power.procedures}
    claim = "Graded effects: a frequency of 0.4 everywhere beats one of 0.2 to 0.5"
    return judged("M7", claim, gaps, Interval.is_above)


def design_readings(power: PowerResults, other: PowerResults, kind: str, change: str) -> list[str]:
    """A sentence on what the ``change`` from the ``other`` design does at each of its midpoints."""
    return [
        _reading(cell, f"{change} {_tally(design_gaps(power, other, cell))}.", headlines=[SPECIFIC])
        for cell in midpoints(other, kind).values()
    ]


def _tally(gaps: dict[str, Interval]) -> str:
    clear = {name: gap for name, gap in gaps.items() if gap.excludes_zero}
    if not clear:
        return "makes no clear difference"
    verbs = Counter("raises" if gap.estimate > 0 else "lowers" for gap in clear.values())
    moves = listed(f"{verb} power for {n}" for verb, n in verbs.items())
    name = max(clear, key=lambda name: abs(clear[name].estimate))
    largest = f"{points(clear[name])}, {name}"
    return f"{moves} of the {len(gaps)} analyses. The largest such change is {largest}"
