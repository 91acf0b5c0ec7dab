"""The two-stage paper's claim that the number of clusters does not matter."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd

from ancestra.book.prose import Claim, bare_points, listed
from ancestra.book.two_stage.judging import is_similar, judged, where
from ancestra.book.two_stage.tree import describe_cut
from ancestra.experiments.cuts import STAGED
from ancestra.experiments.intervals import FAILS, HOLDS, OPEN, Interval, all_hold
from ancestra.experiments.power import Cell, PowerResults
from ancestra.experiments.procedures import CRUDE, Procedure
from ancestra.population import Clustering

ByCut = Mapping[str, PowerResults]
READINGS = {
    HOLDS: "leaves power similar",
    FAILS: "changes power by more than 5 points",
    OPEN: "has an effect that cannot be judged",
}


def describe_cuts(cuts: Mapping[str, Clustering], best: Clustering, names: Sequence[str]) -> str:
    """A list of the clusterings, in which the data's choice is marked."""
    return "\n".join(
        f"- **{name.capitalize()}**{', which the data choose' * (cut == best)}: "
        f"{describe_cut(cut, names).partition(': ')[2]}."
        for name, cut in cuts.items()
    )


def power_table(by_cut: ByCut, given: PowerResults) -> pd.DataFrame:
    """Two-stage power under each cut, after the crude power of the same cells."""
    tables = [power.table().assign(cut=name) for name, power in by_cut.items()]
    crude = given.table().merge(tables[0][list(Cell._fields)].drop_duplicates())
    return pd.concat([crude[crude.approach == CRUDE].assign(cut=CRUDE), *tables], ignore_index=True)


def printed_gaps(by_cut: ByCut, best: Clustering, cell: Cell) -> pd.DataFrame:
    """The power under each other cut less that under the data's choice."""
    chosen = by_cut[f"{best.n_clusters} clusters"]
    columns = {
        name.capitalize(): [bare_points(power.difference(p, p, cell, other=chosen)) for p in STAGED]
        for name, power in by_cut.items()
        if power is not chosen
    }
    return pd.DataFrame({"Method": [procedure.method for procedure in STAGED], **columns})


def cut_findings(by_cut: ByCut, cell: Cell) -> list[str]:
    """The methods for which the cut matters, and those for which it does not."""
    if len(by_cut) < 2:
        return []
    verdicts = {p: all_hold([*map(is_similar, _gaps(by_cut, cell, [p]).values())]) for p in STAGED}
    parts = [
        f"{words} for {listed(p.method for p in STAGED if verdicts[p] == verdict)}"
        for verdict, words in READINGS.items()
        if verdict in verdicts.values()
    ]
    return [f"*Graded* {where(cell)}: the choice of cut {'. It '.join(parts)}."]


def cut_claims(by_cut: ByCut, cell: Cell) -> list[Claim]:
    """Every two cuts are compared for every method. A single cut gets no verdict."""
    gaps = _gaps(by_cut, cell, STAGED)
    claim = "Graded: the number of clusters does not change power"
    return [judged("M10", claim, gaps, is_similar, cell)] if gaps else []


def _gaps(by_cut: ByCut, cell: Cell, procedures: Sequence[Procedure]) -> dict[str, Interval]:
    return {
        f"for {p.method} with {a} less {b}": by_cut[a].difference(p, p, cell, other=by_cut[b])
        for a, b in combinations(by_cut, 2)
        for p in procedures
    }
