"""The two-stage paper's claims that two stages keep MANTRA's power and cut its cost."""

import numpy as np
import pandas as pd

from ancestra.book.prose import Claim, figure, with_interval
from ancestra.book.two_stage.judging import NAMES, is_similar, judged, midpoints, staged, where
from ancestra.experiments.cost import N_REPEATS, N_VARIANTS
from ancestra.experiments.intervals import Interval, mean_interval
from ancestra.experiments.power import PowerResults
from ancestra.experiments.procedures import APPROACHES, CRUDE, HARMONIC, TWO_STAGE
from ancestra.experiments.scenarios import EXPOSURE

PUBLISHED_MINUTES = (10.9, 5.9)  # crude and two-stage
ESTIMATORS = {"MANTRA": "Ours, exact sum", HARMONIC: "Ours, harmonic mean"}


def speedup(timing: pd.DataFrame, method: str) -> Interval:
    """Crude time over two-stage time: the geometric mean of the repeats' ratios."""
    logs = np.log(_seconds(timing, method))
    return Interval(*np.exp(mean_interval(logs[CRUDE] - logs[TWO_STAGE])).tolist())


def printed_cost(timing: pd.DataFrame) -> pd.DataFrame:
    """The paper's times, and our medians."""
    crude, two_stage = PUBLISHED_MINUTES
    rows = [("The paper", f"{crude} min", f"{two_stage} min", figure(crude / two_stage))]
    for method, name in ESTIMATORS.items():
        medians = _seconds(timing, method).median()
        first, second = (f"{figure(1000 * medians[approach])} ms" for approach in APPROACHES)
        rows.append((name, first, second, with_interval(speedup(timing, method), 1)))
    return pd.DataFrame(rows, columns=["MANTRA", "Crude", "Two-stage", "Crude / two-stage"])


def mantra_claims(power: PowerResults, kind: str, timing: pd.DataFrame) -> list[Claim]:
    """The evidence quotes no time, so that the table of claims is the same in every build."""
    (pair,) = staged(["MANTRA"])
    cells = midpoints(power, kind)
    exposure = cells.pop(EXPOSURE)
    gaps = {f"{NAMES[s].lower()} {where(c)}": power.difference(*pair, c) for s, c in cells.items()}
    claim = "two-stage MANTRA has similar power to crude MANTRA"
    return [
        judged("M12", f"Effects shared within ancestries: {claim}", gaps, is_similar),
        judged(
            "M12",
            f"Exposure: {claim}",
            {"": power.difference(*pair, exposure)},
            is_similar,
            exposure,
        ),
        Claim(
            "M12",
            "Two-stage MANTRA is cheaper",
            f"the exact sum's ratio of times above, from {N_REPEATS} runs on {N_VARIANTS} variants",
            speedup(timing, "MANTRA").is_above(1),
        ),
    ]


def _seconds(timing: pd.DataFrame, method: str) -> pd.DataFrame:
    rows = timing[timing.method == method]
    return rows.pivot(index="repeat", columns="approach", values="cpu_seconds")
