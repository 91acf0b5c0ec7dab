"""Where a claim about power is read, and how paired differences decide it."""

from collections.abc import Callable, Sequence

from ancestra.book.prose import Claim, points
from ancestra.experiments.intervals import Interval, all_hold
from ancestra.experiments.power import Cell, PowerResults
from ancestra.experiments.procedures import (
    CRUDE,
    TWO_STAGE,
    Procedure,
)
from ancestra.experiments.scenarios import EQUAL, EXPOSURE, GRADED, SPECIFIC

SIMILAR = 0.05
NAMES = {EQUAL: "Equal effects", SPECIFIC: "One ancestry", GRADED: "Graded", EXPOSURE: "Exposure"}
Pairs = Sequence[tuple[Procedure, Procedure]]
Rule = Callable[[Interval], str]


def judged(
    id: str, claim: str, gaps: dict[str, Interval], rule: Rule, cell: Cell | None = None
) -> Claim:
    """A claim that holds if every one of the named differences meets the rule."""
    evidence = f"{where(cell)}, {_spread(gaps)}" if cell else _spread(gaps)
    return Claim(id, claim, evidence, all_hold([*map(rule, gaps.values())]))


def is_similar(gap: Interval) -> str:
    return gap.is_within(-SIMILAR, SIMILAR)


def midpoints(power: PowerResults, kind: str) -> dict[str, Cell]:
    """Where each scenario is read: at the SNP ``kind``, or at any SNP if effects are graded."""
    return {s: power.midpoint(s, None if s == GRADED else kind) for s in NAMES}


def staged(methods: Sequence[str]) -> Pairs:
    return [(Procedure(method, TWO_STAGE), Procedure(method, CRUDE)) for method in methods]


def design_gaps(power: PowerResults, other: PowerResults, cell: Cell) -> dict[str, Interval]:
    """Each procedure's power less its own under another design."""
    return {f"for {p}": power.difference(p, p, cell, other=other) for p in power.procedures}


def movable_gaps(power: PowerResults, other: PowerResults, cell: Cell) -> dict[str, Interval]:
    """The same, without those whose power is within 5 points of 0 or 100% under both designs."""
    gaps, ours, theirs = design_gaps(power, other, cell), power.ranking(cell), other.ranking(cell)
    pairs = {f"for {p}": (ours[p].estimate, theirs[p].estimate) for p in power.procedures}
    free = {k: gaps[k] for k, x in pairs.items() if max(x) >= SIMILAR and min(x) <= 1 - SIMILAR}
    return free or gaps


def where(cell: Cell) -> str:
    return (
        f"for the SNP of kind {cell.kind}" if cell.scenario == GRADED else f"at β = {cell.effect:g}"
    )


def _spread(gaps: dict[str, Interval]) -> str:
    """One difference, or the lowest and highest of several, by name."""
    low, high = (pick(gaps, key=gaps.__getitem__) for pick in (min, max))
    if len(gaps) == 1:
        return points(gaps[low])
    return (
        f"{len(gaps)} differences, from {points(gaps[low])}, {low}, to {points(gaps[high])}, {high}"
    )
