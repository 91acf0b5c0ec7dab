"""The tables and figures of a report, for a page or a notebook."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ancestra import plots
from ancestra.core.effects import Effects
from ancestra.core.errors import InputError, require_known
from ancestra.formats.result_rows import read_record, result_chunks
from ancestra.formats.sumstats.reading import one_trait
from ancestra.meta import METHODS, m_values
from ancestra.population import Dendrogram
from ancestra.workflows.leads import N_LEADS
from ancestra.workflows.meta.results import lead_effects
from ancestra.workflows.report.quality import Tables, assoc_tables, meta_tables
from ancestra.workflows.report.summary import Summary

N_FORESTS, MOST_IN_A_TREE = 8, 200
NUMBERS = {
    "effect_allele_frequency": "Frequency",
    "beta": "Effect",
    "standard_error": "SE",
    "z_score": "z",
    "i_squared": "I² %",
    "mantra_log10_bf": "MANTRA log₁₀ BF",
}


class Report:
    """Reads the result at ``path`` once, with its record. ``trait`` chooses among several."""

    def __init__(self, path: Path, trait: str | None = None) -> None:
        self.path, self._record = path, read_record(path)
        self.warnings: list[str] = self._record.get("warnings", [])
        self._fit = self._choose_fit(trait) if self._record["command"] == "assoc" else {}
        first = next(result_chunks(path, bool), None)
        if first is None:
            raise InputError(f"{path} has no rows")
        self._ancestries = [x[5:] for x in first.columns if self._fit and x.startswith("beta_")]
        n_rows = self._record.get("counts", self._record)["variants_written"]
        tests = self._tests()
        if not set(tests.values()) <= set(first.columns):
            raise InputError(f"{path} does not have the columns that its record describes")
        self._summary = Summary(path, tests, self._fit.get("trait"), n_rows)
        if self._summary.n_variants != n_rows:
            raise InputError(
                f"{path} has {self._summary.n_variants:,} variants, but its record says {n_rows:,}"
            )

    @property
    def title(self) -> str:
        what = f"Association with {self._fit['trait']}" if self._fit else "Meta-analysis"
        return f"{what}: {self.path.name}"

    def overview(self) -> str:
        summary, n_units = self._summary, len(self._units()[0])
        n_loci = len([lead for lead in summary.leads if lead.log10_p <= np.log10(5e-8)])
        who = f"{self._fit['people']:,} people" if self._fit else f"{n_units:,} studies"
        return (
            f"{summary.n_variants:,} variants were tested in {who}. Loci that reach p ≤ 5e-8 by "
            f"the {next(iter(summary.tests))} test: {n_loci}{' or more' * (n_loci == N_LEADS)}."
        )

    def quality(self) -> Tables:
        return assoc_tables(self._record, self._fit) if self._fit else meta_tables(self._record)

    def dendrogram(self) -> Figure | None:
        distance = self._record.get("distance") or []
        if not 2 < len(distance) <= MOST_IN_A_TREE:
            return None
        return plots.dendrogram(Dendrogram(distance), *self._units())

    def manhattan(self) -> Figure | None:
        (variants, log10_p), test = self._summary.points(), next(iter(self._summary.tests))
        return plots.manhattan(variants, {test: log10_p}, np.inf) if len(variants) else None

    def qq(self) -> Figure | None:
        summary = self._summary
        tails = {f"{x}, λ = {summary.inflation(x):.2f}": summary.tails(x) for x in summary.tests}
        tails = {name: tail for name, tail in tails.items() if len(tail[0])}
        return plots.scan_qq(tails) if tails else None

    def leads(self) -> pd.DataFrame:
        table = pd.DataFrame([self._lead_row(lead.details) for lead in self._summary.leads])
        return table.loc[:, (table != "").any()]

    def forests(self, n_leads: int = N_FORESTS) -> Iterator[tuple[str, Figure]]:
        """For the strongest leads, over the studies or over a cohort's ancestries."""
        names, groups = self._units()
        if len(names) < 2:
            return
        leads, effects = self._lead_effects()
        options = self._record["options"]
        priors = {} if self._fit else {x: options[f"m_value_{x}"] for x in ("sigma", "prior")}
        chances = m_values(effects[:n_leads], **priors)
        for i, lead in enumerate(leads[:n_leads]):
            allele = (
                f", for the allele {lead['effect_allele']}" if lead.get("effect_allele") else ""
            )
            yield (
                (lead["rsid"] or _place(lead)) + allele,
                plots.forest(effects.beta[i], effects.standard_error[i], chances[i], names, groups),
            )

    def _choose_fit(self, trait: str | None) -> dict[str, Any]:
        fits, files = self._record["traits"], [Path(x).name for x in self._record["files"]]
        if len(files) > 1 and self.path.name in files:
            fits = [fits[files.index(self.path.name)]]
        names = [fit["trait"] for fit in fits]
        require_known("trait", filter(None, [trait]), names)
        return fits[names.index(one_trait(self.path, names, trait))]

    def _tests(self) -> dict[str, str]:
        if self._fit:
            own = {f"on {name}": f"p_value_{name}" for name in self._ancestries}
            return {self._record["method"]: "p_value"} | own
        chosen = self._record["options"]["methods"]
        methods = (METHODS[x] for x in ["adaptive"] * ("adaptive" in chosen) + ["fe", *chosen])
        return {x.label: x.evidence.replace("log10_", "") for x in methods if x.has_p_value}

    def _units(self) -> tuple[list[str], list[str]]:
        if self._fit:
            return self._ancestries, self._ancestries
        names = [study["name"] for study in self._record["studies"]]
        clusters = self._record["options"]["clusters"] or ["all"] * len(names)
        return names, [f"cluster {x}" if x.isdecimal() else x for x in clusters]

    def _lead_effects(self) -> tuple[list[dict[str, Any]], Effects]:
        if not self._fit:
            return self._record["leads"], lead_effects(self._record)
        leads = [lead.details for lead in self._summary.leads]
        beta, error = (
            np.array([[x[f"{kind}_{name}"] for name in self._ancestries] for x in leads], float)
            for kind in ("beta", "standard_error")
        )
        shape = len(leads), len(self._ancestries)
        return leads, Effects(beta.reshape(shape), error.reshape(shape))

    def _lead_row(self, row: Mapping[str, Any]) -> dict[str, str]:
        alleles = filter(None, (row["effect_allele"], row["other_allele"]))
        numbers = {title: row.get(column) for column, title in NUMBERS.items()}
        return (
            {"Variant": row["rsid"] or "", "Position": _place(row), "Alleles": "/".join(alleles)}
            | {f"p, {name}": _short_p(row[name]) for name in self._summary.tests}
            | {"Pattern": row.get("adaptive_pattern", "")}
            | {title: "" if x is None else f"{float(x):.3g}" for title, x in numbers.items()}
            | {"Note": row.get("note") or ""}
        )


def _place(row: Mapping[str, Any]) -> str:
    return f"{row['chromosome']}:{int(row['base_pair_location']):,}" if row["chromosome"] else ""


def _short_p(log10_p: float) -> str:
    """
    >>> [_short_p(x) for x in (-1.5, -611.5, -400.0001)]
    ['0.032', '3.2e-612', '1.0e-400']
    """
    if np.isnan(log10_p):
        return ""
    if log10_p > -3:
        return f"{10**log10_p:.2g}"
    exponent, fraction = divmod(log10_p, 1)
    mantissa, carry = f"{10**fraction:.1e}".split("e")
    return f"{mantissa}e{int(exponent) + int(carry)}"
