"""Tables and paired differences from the power experiment."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ancestra.core.arrays import Booleans, Floats
from ancestra.core.tails import normal_score
from ancestra.experiments.admixed.bench import GENOME_WIDE, MAJOR, MINOR, TESTS
from ancestra.experiments.admixed.hits import scan_hits
from ancestra.experiments.admixed.power import REFITTED, PowerDesign
from ancestra.experiments.intervals import wilson
from ancestra.experiments.runner import Runner

TRACTOR = "Tractor"  # either ancestry's test


class PowerTables:
    """``grid`` is log10 p by ratio, class, effect, replicate and test; ``sweep`` by the last 3."""

    def __init__(self, design: PowerDesign, runner: Runner) -> None:
        self.design, self._arrays = design, design.run(runner)
        self.grid, self.sweep = self._arrays["grid"], self._arrays["sweep"]
        names = [_class_name(*ends) for ends in pairwise([0, *design.maf_edges, 0.5])]
        self.classes = [names[index] for index in self._arrays["classes"]]
        self.empty_classes = [name for name in names if name not in self.classes]

    def grid_table(self) -> pd.DataFrame:
        axes = {"ratio": self.design.ratios, "maf": self.classes, "effect": self.design.effects}
        return _power_table(self.grid, axes)

    def sweep_table(self) -> pd.DataFrame:
        return _power_table(self.sweep, {"effect": self.design.minor_effects})

    def other_hits(self, *, far: bool) -> pd.DataFrame:
        """In the scanned replicates: at any other variant, or only at those ``far`` away."""
        counted = self._arrays["far"] | (not far)
        tables = [
            scan_hits(hits & own, self._arrays["frequencies"], own.sum() / len(own)).assign(ratio=r)
            for r, hits, own in zip(self.design.ratios, self._arrays["hits"], counted, strict=True)
        ]
        return pd.concat(tables, ignore_index=True)

    def screen_checks(self) -> pd.DataFrame:
        """For each screened test: its refits, how far they moved the score, and wrong decisions."""
        rows, (refitted, screened) = [], normal_score(self._arrays["refitted"])
        for column, (test, window) in enumerate(REFITTED.items()):
            moved = (refitted / screened)[:, column]
            moved = moved[np.isfinite(moved)]
            decided = [
                self._arrays[name][..., test] <= GENOME_WIDE for name in ("screened", "scanned")
            ]
            extremes = (moved.min(), moved.max()) if len(moved) else (np.nan, np.nan)
            wrong = (decided[0] != decided[1]).sum()
            rows.append((TESTS[test], *window, len(moved), *extremes, decided[0].size, wrong))
        names = ["test", "from", "to", "refits", "least", "most", "checked", "wrong"]
        return pd.DataFrame(rows, columns=names)


def found(log10_p: Floats, test: str) -> Booleans:
    """Whether a test, or either of Tractor's, is significant, with the replicates first."""
    columns = [MAJOR, MINOR] if test == TRACTOR else [TESTS.index(test)]
    return np.moveaxis(np.fmin.reduce(log10_p[..., columns], axis=-1) <= GENOME_WIDE, -1, 0)


def gaps(log10_p: Floats, first: str, second: str) -> Floats:
    return 1.0 * found(log10_p, first) - found(log10_p, second)


def _power_table(log10_p: Floats, axes: dict) -> pd.DataFrame:
    power = (log10_p <= GENOME_WIDE).mean(axis=-2).ravel()
    low, high = wilson(power, log10_p.shape[-2])
    index = pd.MultiIndex.from_product([*axes.values(), TESTS], names=[*axes, "method"])
    return pd.DataFrame({"power": power, "low": low, "high": high}, index).reset_index()


def _class_name(low: float, high: float) -> str:
    ends = [f"{100 * end:g}%" for end in (low, high)]
    if high == 0.5:
        return f"over {ends[0]}"
    return " to ".join(ends) if low else f"under {ends[1]}"
