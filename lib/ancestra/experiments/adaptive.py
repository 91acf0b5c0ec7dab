"""The adaptive test beside its rivals, with right, wrong and no labels of exposure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ancestra.core.arrays import Booleans, Floats
from ancestra.core.effects import Effects
from ancestra.experiments.consortium import Consortium
from ancestra.experiments.drawn import DrawnNull, Sampling
from ancestra.experiments.intervals import Interval, wilson
from ancestra.experiments.null import NullResults
from ancestra.experiments.power import CausalScan, Cell, PowerResults, cells_of
from ancestra.experiments.procedures import PROCEDURES, Procedure, scores
from ancestra.experiments.runner import Runner
from ancestra.experiments.scenarios import Condition
from ancestra.meta import adaptive, ancestry_axes
from ancestra.meta.patterns import SHARES, Exposure

RIGHT, WRONG, NONE = "right labels", "wrong labels", "no labels"
NEWCOMERS = (
    *(Procedure("adaptive", labels) for labels in (RIGHT, WRONG, NONE)),
    Procedure("MR-MEGA", NONE),
    *(Procedure("env-MR-MEGA", labels) for labels in (RIGHT, WRONG)),
)
TELLING = (0.3, 0.9)  # the best rival's power, where differences show


class Labels(NamedTuple):
    exposures: Mapping[str, Exposure]
    n_axes: int

    @classmethod
    def of(cls, exposed: Booleans, n_wrong: int, n_axes: int) -> "Labels":
        """The wrong labels are taken in turn from the exposed and the others, each evenly."""
        turns = np.where(exposed, exposed.cumsum(), (~exposed).cumsum())
        wrong = np.isin(np.arange(len(exposed)), np.lexsort([turns, turns % 2])[:n_wrong])
        named = (np.where(x, "exposed", "unexposed").tolist() for x in (exposed, exposed ^ wrong))
        return cls(dict(zip((RIGHT, WRONG), named, strict=True)), n_axes)


def unforeseen_conditions(consortium: Consortium, effects: Sequence[float]) -> list[Condition]:
    """Patterns that the test's shares were not set on. Each is as strong as four equal effects."""
    k, axes = len(consortium.studies), ancestry_axes(consortium.distance, 2)
    axis = axes[:, -1] * np.sign(axes[np.abs(axes[:, -1]).argmax(), -1])
    scattered = np.random.RandomState(0).permutation(np.linspace(-1.5, 1.5, k))
    patterns = {
        "one study": np.arange(k) == k - 1,
        "scattered": 1 + scattered,
        "mixed signs": scattered,
        "a gradient": axis - axis.min(),
    }
    return [
        Condition(name, effect, tuple((2 * effect * x / np.linalg.norm(x)).tolist()))
        for name, x in patterns.items()
        for effect in sorted(set(effects))
    ]


@dataclass(frozen=True)
class LabelledScan(CausalScan):
    labels: Labels

    def _scores(self, effects: Effects) -> Floats:
        return scores(effects, self.consortium, self.procedures, *self.labels)


def run_patterns(
    consortium: Consortium,
    causal: pd.DataFrame,
    conditions: Sequence[Condition],
    null: NullResults,
    labels: Labels,
    *,
    alpha: float,
    n_replicates: int,
    seed: int,
    runner: Runner,
) -> PowerResults:
    """The power of the paper's ten, whose ``null`` is given, and of the newcomers."""
    sampling = Sampling.of(consortium)
    own = DrawnNull(consortium, sampling, NEWCOMERS, null.n_tests, *labels, like_a_scan=True)
    drawn = runner.run(own, null.n_replicates, seed)
    both = NullResults(np.hstack([null.counts, drawn]), [*null.procedures, *NEWCOMERS])
    causal, procedures = causal.sort_values("variant"), PROCEDURES + NEWCOMERS
    scan = LabelledScan.at(consortium, causal, conditions, procedures, labels)
    values = runner.run(scan, n_replicates, seed)
    return PowerResults(values, procedures, cells_of(causal.kind, conditions), both, alpha)


def shortfalls(power: PowerResults) -> pd.DataFrame:
    """The best of the paper's ten less each procedure, in the cells where that best is telling."""
    rows = []
    for cell in power.cells:
        best, rate = next(pair for pair in power.ranking(cell).items() if pair[0] in PROCEDURES)
        for own in power.procedures if TELLING[0] <= rate.estimate <= TELLING[1] else ():
            gap = Interval(0, 0, 0) if own == best else power.difference(best, own, cell)
            rows.append((*own, *cell, *gap))
    return pd.DataFrame(
        rows, columns=[*Procedure._fields, *Cell._fields, "shortfall", "low", "high"]
    )


def named_patterns(
    consortium: Consortium,
    variant: int,
    conditions: Sequence[Condition],
    labels: Labels,
    alpha: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """How often each kind of pattern is named, among the hits of 2,000 draws of each condition."""
    error, rows = np.tile(Sampling.of(consortium).standard_error[variant], (2000, 1)), []
    for condition in conditions:
        effects = Effects(rng.normal(condition.by_study, error), error)
        result = adaptive(effects, consortium.clusters, labels.exposures[RIGHT])
        hits = result.pattern[result.log10_p <= np.log10(alpha)]
        for kind in SHARES if len(hits) else ():
            share = np.strings.startswith(hits, kind).mean()
            rows.append((*condition[:2], kind, share, *map(float, wilson(share, len(hits)))))
    return pd.DataFrame(rows, columns=["scenario", "effect", "pattern", "share", "low", "high"])
