"""Compare a build with a recorded run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ancestra.book.record import RECORDED, TABLES, Kept, built_chapters, read_kept, read_run
from ancestra.core.errors import InputError
from ancestra.core.tails import Z95

FALSE_ALARMS = 0.01  # the chance that a right build differs anywhere
ROUNDING = 1e-5
EXACT, OTHER_SEED, OTHER_MACHINE = (
    "to rounding",
    "within Monte Carlo error, for another seed",
    "within Monte Carlo error, for other versions or hardware",
)


class Verdict(NamedTuple):
    """``chapters`` says how each was compared, or why it was not."""

    chapters: dict[str, str]
    n_figures: int
    differences: list[str]


def verify_build(build: Path, records: Sequence[Path] = ()) -> Verdict:
    """Each chapter is set beside the first of the ``records`` that has its parameters."""
    records, chapters, parts = records or sorted(RECORDED.glob("*/")), {}, []
    for chapter, results in built_chapters(build).items():
        run = read_run(results)
        kept = [x / chapter for x in records if (x / chapter).is_dir()]
        record = next((x for x in kept if not _changes(run, read_run(x))), None)
        if not record:
            changes = min((_changes(run, read_run(x)) for x in kept), key=len, default=[])
            why = f"the record has another {', '.join(changes)}" if kept else "it has no record"
            chapters[chapter] = f"not compared, since {why}"
            continue
        standard = _standard(run, read_run(record))
        chapters[chapter] = f"against {record.parent.name}, {standard}"
        parts += [_paired(results, record, name, standard == EXACT) for name in TABLES[chapter]]
    absent = (x for x in TABLES if any((record / x).is_dir() for record in records))
    chapters |= {
        x: "not compared, since it is not in the build" for x in absent if x not in chapters
    }
    if not parts:
        found = "{} is {}".format(*next(iter(chapters.items())))
        raise InputError(f"no chapter of {build} has the parameters of a recorded run: {found}")
    rows = pd.concat(parts, ignore_index=True)
    limit = -special.ndtri(FALSE_ALARMS / 2 / max((rows.error > 0).sum(), 1))
    is_close = np.isclose(rows.built, rows.recorded, ROUNDING, 1e-12, equal_nan=True)
    differs = rows.is_lone | ~(
        is_close | ((rows.built - rows.recorded).abs() <= limit * rows.error)
    )
    return Verdict(chapters, len(rows), [*map(_in_words, rows[differs].itertuples())])


def _changes(run: dict[str, Any], record: dict[str, Any]) -> list[str]:
    ours, theirs = run["parameters"], record["parameters"]
    return [name for name in ours | theirs if name != "seed" and ours.get(name) != theirs.get(name)]


def _standard(run: dict[str, Any], record: dict[str, Any]) -> str:
    """Other libraries or vector instructions round differently, and simulations magnify that."""
    if run["parameters"] != record["parameters"]:
        return OTHER_SEED
    ours, theirs = ((x["versions"], x["hardware"] | {"cores": 0}) for x in (run, record))
    return EXACT if ours == theirs else OTHER_MACHINE


def _paired(results: Path, record: Path, name: str, is_exact: bool) -> pd.DataFrame:
    """Each figure, built and recorded, with the standard error of their difference."""
    kept, keys = TABLES[results.name][name], TABLES[results.name][name].keys.split()
    tables = read_kept(results / f"{name}.tsv", kept), read_kept(record / f"{name}.tsv.gz", kept)
    ours, theirs = (pd.DataFrame(columns=kept.columns) if x is None else x for x in tables)
    both = ours.merge(theirs, "outer", keys, suffixes=("", "_recorded"), indicator="side")
    is_exact = (is_exact and not kept.unstable) or not kept.simulated
    labels = [", ".join(map("{} {}".format, keys, row)) for row in both[keys].to_numpy()]
    return pd.DataFrame(
        {
            "what": [f"{results.name}/{name}: the {kept.value} at {label}" for label in labels],
            "built": both[kept.value].astype(float),
            "recorded": both[f"{kept.value}_recorded"].astype(float),
            "error": 0.0 if is_exact else _error(both, kept),
            "is_lone": both.side != "both",
        }
    )


def _error(both: pd.DataFrame, kept: Kept) -> np.ndarray:
    """From the arm of each interval that faces the other figure, since the arms can be unequal."""
    ours, theirs = (
        both[[f"{name}{side}" for name in (kept.value, "low", "high")]].to_numpy(float).T
        for side in ("", "_recorded")
    )
    upper, lower = np.where(ours[0] > theirs[0], [ours, theirs], [theirs, ours])
    cohort = kept.cohort_sd[0] + kept.cohort_sd[1] * lower[0]
    return np.hypot(np.hypot(upper[0] - upper[1], lower[2] - lower[0]) / Z95, np.sqrt(2) * cohort)


def _in_words(row: Any) -> str:
    built, recorded = (f"{x:.6g}" if x == x else "absent" for x in (row.built, row.recorded))
    gap = (
        f" ({abs(row.built - row.recorded) / row.error:.1f} standard errors)"
        if row.error > 0
        else ""
    )
    return f"{row.what} is {built}, and in the record {recorded}{gap}"
