"""The paper's claims about power."""

import numpy as np
import pandas as pd

from ancestra.book.admixed.hits import NONE, rate_of
from ancestra.book.admixed.null import BALANCED, EXTREME, not_run
from ancestra.book.prose import Claim, bare_points, listed, percent, points, with_interval
from ancestra.core.arrays import Floats
from ancestra.experiments.admixed.bench import MAJOR, MINOR, TESTS
from ancestra.experiments.admixed.power_tables import TRACTOR, PowerTables, found, gaps
from ancestra.experiments.intervals import OPEN, Interval, all_hold, gap_interval, wilson

ALIKE = 0.05  # a difference in power
NAMES_RIGHTLY = 0.9
PAIRS = [(TRACTOR, "GMMAT"), (TRACTOR, "SAIGE"), ("Tractor-Mix", TRACTOR), ("combined", TRACTOR)]


def printed_gaps(power: PowerTables) -> pd.DataFrame:
    """Paired differences in each class, averaged over the effects and ratios."""
    columns = {
        f"{a} less {b}": [bare_points(gap) for gap in _by_class(power, a, b)] for a, b in PAIRS
    }
    return pd.DataFrame({"MAF": power.classes} | columns)


def describe_screen(power: PowerTables) -> str:
    parts = []
    for row in power.screen_checks().to_dict("records"):
        moved = f", which multiplied the score by {row['least']:.2f} to {row['most']:.2f}"
        parts.append(
            f"{row['test']} was refitted {row['refits']:,} times{moved * bool(row['refits'])}. Of "
            f"{row['checked']:,} traits that were also fitted without the screen, {row['wrong']} "
            "got another decision."
        )
    return " ".join(parts)


def findings(power: PowerTables) -> list[str]:
    means = listed(
        f"{found(power.grid, name).mean():.0%} for {name}".replace("combined", "`combined`")
        for name in (*TESTS[:2], TRACTOR, *TESTS[-2:])
    )
    lines = [f"With an effect in the minor ancestry alone, mean power over the grid is {means}."]
    if power.sweep.size:
        rivals = np.array([found(power.sweep, name).mean(axis=0) for name in ("GMMAT", TRACTOR)])
        better = np.where(rivals[0] >= rivals[1], "GMMAT", TRACTOR)
        lead = [
            gap_interval(gaps(x, "combined", b)) for x, b in zip(power.sweep, better, strict=True)
        ]
        lines.append(
            "Along the sweep, `combined` less the better of GMMAT and Tractor runs from "
            f"{points(min(lead))} to {points(max(lead))}."
        )
    return lines


def claims(power: PowerTables, far_hits: pd.DataFrame) -> list[Claim]:
    alike = gap_interval(gaps(power.grid, "GMMAT", "SAIGE"))
    effects, major = np.array(power.design.minor_effects), power.design.major_effect
    return [
        *(_most_power(power, index) for index in range(len(power.classes))),
        Claim(
            "A4",
            "GMMAT and SAIGE have alike power",
            f"GMMAT less SAIGE: {points(alike)}",
            alike.is_within(-ALIKE, ALIKE),
        ),
        _names_the_ancestry(power.grid),
        *_null_ancestry(power, far_hits),
        _beats(power.sweep[effects * major > 0], "GMMAT", TRACTOR, "when the effects share a sign"),
        _always_beats(power.sweep[effects * major > 0], effects[effects * major > 0]),
        _beats(
            power.sweep[effects * major < -(major**2)],
            TRACTOR,
            "GMMAT",
            "when they are opposite and large",
        ),
    ]


def _by_class(power: PowerTables, first: str, second: str) -> list[Interval]:
    return [gap_interval(gaps(own, first, second)) for own in np.moveaxis(power.grid, 1, 0)]


def _most_power(power: PowerTables, index: int) -> Claim:
    leads = {name: _by_class(power, TRACTOR, name)[index] for name in TESTS[:2]}
    return Claim(
        "A4",
        f"For an effect in one ancestry, Tractor has the most power at MAF {power.classes[index]}",
        "; ".join(f"less {name}: {points(gap)}" for name, gap in leads.items()),
        all_hold([gap.is_above() for gap in leads.values()]),
    )


def _names_the_ancestry(grid: Floats) -> Claim:
    text, hits = "Tractor names the causal ancestry", found(grid, TRACTOR)
    if not hits.any():
        return Claim("A5", text, "it finds no causal variant", OPEN)
    right = np.moveaxis(~(grid[..., MAJOR] < np.nan_to_num(grid[..., MINOR])), -1, 0)[hits].mean()
    # Traits of one replicate share their noise, so only the replicates count as independent.
    share = Interval(
        right, *map(float, wilson(right, hits.reshape(len(hits), -1).any(axis=1).sum()))
    )
    return Claim("A5", text, f"in {percent(share)} of its finds", share.is_above(NAMES_RIGHTLY))


def _null_ancestry(power: PowerTables, hits: pd.DataFrame) -> list[Claim]:
    texts = {
        BALANCED: "At 1:1, Tractor has no false positives in the other ancestry",
        EXTREME: "At 1:99, it has many there",
    }
    results = []
    for ratio, text in texts.items():
        if ratio not in power.design.ratios:
            results.append(not_run("A5", text, ratio))
        elif np.isnan((rate := rate_of(hits, TESTS[MAJOR], ratio)).estimate):
            results.append(Claim("A5", text, "no variant is far enough from the causal one", OPEN))
        else:
            verdict = rate.is_below(NONE) if ratio == BALANCED else rate.is_above(NONE)
            evidence = f"{with_interval(rate)} a scan, far from the causal variant"
            results.append(Claim("A5", text, evidence, verdict))
    return results


def _beats(sweep: Floats, first: str, second: str, when: str) -> Claim:
    text = f"{first} beats {second} {when}"
    if not sweep.size:
        return Claim("A6", text, "the sweep has no such effects", OPEN)
    gap = gap_interval(gaps(sweep, first, second))
    return Claim("A6", text, f"on average, {points(gap)}", gap.is_above())


def _always_beats(sweep: Floats, effects: Floats) -> Claim:
    text = "With a shared sign, GMMAT is never behind"
    if not sweep.size:
        return Claim("A6", text, "the sweep has no such effects", OPEN)
    leads = [gap_interval(gaps(own, "GMMAT", TRACTOR)) for own in sweep]
    worst = int(np.argmin([lead.estimate for lead in leads]))
    verdict = all_hold([lead.is_above(-ALIKE) for lead in leads])
    return Claim(
        "A6", text, f"at worst {points(leads[worst])}, at an effect of {effects[worst]:g}", verdict
    )
