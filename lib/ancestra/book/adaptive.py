"""The adaptive test's level and shortfalls, as tables and sentences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ancestra.book.prose import Headline, listed, percent, points, with_intervals
from ancestra.book.two_stage.judging import NAMES
from ancestra.experiments.adaptive import NONE, RIGHT, WRONG, Labels
from ancestra.experiments.consortium import Consortium
from ancestra.experiments.far_tail import level_ratios
from ancestra.experiments.intervals import Interval
from ancestra.experiments.power import PowerResults
from ancestra.experiments.procedures import PROCEDURES
from ancestra.experiments.scenarios import EXPOSURE, Condition

LEVELS = (0.05, 1e-3, 1e-4, 5e-8)


def level_table(consortium: Consortium, labels: Labels, n_draws: int, seed: int) -> pd.DataFrame:
    k, rng = len(consortium.studies), np.random.default_rng(seed)
    errors = {"equal": np.ones(k), "1,000-fold": np.geomspace(1, 1000, k)}
    rows = [
        (name, given, level, *ratio)
        for name, error in errors.items()
        for given in (RIGHT, NONE)
        for own in [
            level_ratios(
                error, consortium.clusters, labels.exposures.get(given), LEVELS, n_draws, rng
            )
        ]
        for level, ratio in zip(LEVELS, own, strict=True)
    ]
    return pd.DataFrame(rows, columns=["errors", "labels", "level", "ratio", "low", "high"])


def printed_levels(levels: pd.DataFrame) -> pd.DataFrame:
    cells = with_intervals(levels, "ratio", 2)
    first = levels[:: len(LEVELS)]
    table = pd.DataFrame(
        np.reshape(cells, (-1, len(LEVELS))),
        columns=[f"At {x:g}".replace("e-0", "e-") for x in LEVELS],
    )
    table.insert(0, "Standard errors and labels", (first.errors + ", " + first.labels).tolist())
    return table


def worst(gaps: pd.DataFrame, *by: str) -> pd.DataFrame:
    """Each procedure's largest shortfall, within the groups ``by``."""
    groups = gaps.groupby(["method", "approach", *by], sort=False)
    return gaps.loc[groups.shortfall.idxmax()].reset_index(drop=True)


def worst_by_scenario(gaps: pd.DataFrame) -> list[pd.DataFrame]:
    """For the paper's scenarios, named and ordered as in its chapters, and then for the others."""
    rows = worst(gaps, "scenario")
    papers = pd.concat(rows[rows.scenario == s].assign(scenario=name) for s, name in NAMES.items())
    return [papers, rows[~rows.scenario.isin(NAMES)]]


def at_midpoints(
    power: PowerResults, conditions: Sequence[Condition], kind: str
) -> list[Condition]:
    cells = {power.midpoint(x.scenario, kind)[1:] for x in conditions}
    return [condition for condition in conditions if condition[:2] in cells]


def printed_patterns(named: pd.DataFrame) -> pd.DataFrame:
    rows = {
        NAMES.get(name, name.capitalize()): {
            row.pattern: percent(Interval(row.share, row.low, row.high)) for row in own.itertuples()
        }
        for name, own in named.groupby("scenario", sort=False)
    }
    return pd.DataFrame(rows).T.rename_axis("True pattern").reset_index()


def findings(levels: pd.DataFrame, gaps: pd.DataFrame) -> list[str]:
    far = levels[levels.level == LEVELS[-1]]
    lines = [
        f"The adaptive test rejects at {levels.ratio.min():.2f} to {levels.ratio.max():.2f} times "
        f"its level, and at 5e-8 the highest upper limit is {far.high.max():.2f}."
    ]
    papers, others = gaps[gaps.scenario.isin(NAMES)], gaps[~gaps.scenario.isin(NAMES)]
    if papers.empty:
        return [*lines, "No method has 30% to 90% power in this run, so none can be ranked."]
    rivals = worst(papers)[: len(PROCEDURES)]
    rival = rivals.loc[rivals.shortfall.idxmin()]
    by_exposure, by_ancestry = (
        papers[papers.scenario == EXPOSURE],
        papers[papers.scenario != EXPOSURE],
    )
    lines += [
        Headline(
            "In the paper's four scenarios, with the right labels of exposure, the adaptive test's "
            f"worst shortfall from the best of the ten is {_gap(papers, 'adaptive', RIGHT)}. That "
            f"of the safest of the ten, {rival.approach} {rival.method}, is "
            f"{_gap(papers, rival.method, rival.approach)}."
        ),
        Headline(
            "Where the effect follows exposure, the adaptive test's is "
            f"{_gap(by_exposure, 'adaptive', NONE)} without labels, and "
            f"{_gap(by_exposure, 'adaptive', WRONG)} with the wrong ones."
        ),
        f"In the other three, it is {_gap(by_ancestry, 'adaptive', NONE)} without labels.",
        f"MR-MEGA's worst is {_gap(papers, 'MR-MEGA', NONE)}, and env-MR-MEGA's, with the right "
        f"labels, {_gap(papers, 'env-MR-MEGA', RIGHT)}.",
    ]
    each = [
        f"{_gap(own, 'adaptive', RIGHT)} for {name}"
        for name, own in others.groupby("scenario", sort=False)
    ]
    return lines + [
        f"In patterns that its shares were not set on, the adaptive test's is {listed(each)}."
    ] * bool(each)


def _gap(gaps: pd.DataFrame, method: str, approach: str) -> str:
    own = worst(gaps[(gaps.method == method) & (gaps.approach == approach)])
    return (
        points(Interval(*own[["shortfall", "low", "high"]].iloc[0])) if len(own) else "not measured"
    )
