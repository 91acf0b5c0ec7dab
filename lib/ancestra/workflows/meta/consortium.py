"""Meta-analyse one file for each study, whatever wrote it, and account for every row."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from xopen import xopen

from ancestra.core.errors import InputError
from ancestra.core.files import replacing, suffixed
from ancestra.formats.outputs import check_destination
from ancestra.formats.results import ResultFile, companion
from ancestra.formats.sumstats.aside import SetAside
from ancestra.formats.sumstats.reading import Choices
from ancestra.formats.sumstats.spool import Table
from ancestra.formats.sumstats.study_file import Rules
from ancestra.meta import METHODS, Analysis
from ancestra.meta.patterns import tested_groups
from ancestra.workflows.meta.ancestry import find_clusters, study_distance
from ancestra.workflows.meta.checks import MOST_EXCESS, Comparison, heavy_losses, opposed_studies
from ancestra.workflows.meta.gathering import Gathering
from ancestra.workflows.meta.pooling import TALLIES, Pooling
from ancestra.workflows.meta.results import Results, lead_effects
from ancestra.workflows.meta.roster import Study, open_studies
from ancestra.workflows.meta.store import Store

ASIDE = ".aside.tsv.gz"


def meta_analyse_studies(
    files: Sequence[Path],
    out: Path,
    analysis: Analysis | None = None,
    *,
    sheet: Path | None = None,
    rules: Rules | None = None,
    choices: Choices | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Write a row of results for each variant, and return the run's record.

    The rows that were not used go to ``NAME.aside.tsv.gz`` beside ``out``, with their reasons.
    ``choices`` may give the trait and the effect allele's column, for files that leave them open.
    """
    analysis, rules, warnings = analysis or Analysis(), rules or Rules(), list[str]()
    if rules.by_sample_size and (analysis.m_values or "mantra" in analysis.methods):
        raise InputError("MANTRA and m-values need effect sizes, which --sample-size does not use")
    aside_path, files = companion(out, ASIDE), _without_own_results(files, out, warnings)
    studies = open_studies(files, sheet, choices or Choices(), rules, threads)
    if "adaptive" in analysis.methods:  # it refuses too many labels, and should before any reading
        labels = [study.cluster or "" for study in studies], [study.exposure for study in studies]
        tested_groups(len(studies), *labels)
    inputs = [study.file.path for study in studies] + ([sheet] if sheet else [])
    result = ResultFile(out, inputs)
    check_destination(aside_path, inputs)

    def fail(message: str) -> None:
        if not rules.force:
            raise InputError(f"{message}. To go on regardless, add --force")
        warnings.append(message)

    with replacing(aside_path) as temporary, ExitStack() as stack:
        stream = stack.enter_context(xopen(temporary, "wb", threads=0))
        aside = SetAside(stream)
        gathering = Gathering(rules.match_by_name, aside, out.parent, stack)
        gathering.read(studies, threads, fail)
        store = Store(studies, gathering.catalogue, aside)
        comparison = Comparison(store)
        for message in (*heavy_losses(studies, aside), *comparison.failures()):
            fail(message)
        warnings += [*dict.fromkeys(x for study in studies for x in study.file.warnings)]
        warnings += comparison.warnings()
        _check_independence(analysis, comparison)
        results = Results(result, _with_labels(analysis, store, comparison))
        pooling = Pooling(store, comparison.strands, rules, results)
        record: dict[str, Any] = {"command": "meta", "inputs": {"studies": sheet}}

        def finish() -> dict[str, Any]:
            aside.flush()
            stack.close()  # so that nothing is left to write once the result appears
            record["studies"] = [
                _account(study, tallies, agreement, aside)
                for study, tallies, agreement in zip(
                    studies, pooling.tallies.T, comparison.agreement, strict=True
                )
            ]
            record.update(results.record(), rules=asdict(rules), set_aside=aside_path)
            record["warnings"] = [*warnings, *opposed_studies(lead_effects(record))]
            return record

        result.write(results.chunks(pooling.parts(threads)), finish)
    return record


def _without_own_results(files: Sequence[Path], out: Path, warnings: list[str]) -> list[Path]:
    """A pattern such as ``*.gz`` also matches an earlier result of the same studies."""
    places, earlier = {path.resolve() for path in files}, set()
    for path in files:
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(suffixed(path, ".json").read_text())
            if {Path(study["file"]).resolve() for study in record["studies"]} & places:
                earlier |= {path, companion(path, ASIDE), suffixed(path, ".json")}
                warnings.append(f"{path} is a result of these studies, and was left out")
    return [path for path in files if path not in earlier]


def _check_independence(analysis: Analysis, comparison: Comparison) -> None:
    naive = [name for name in analysis.methods if not METHODS[name].allows_correlation]
    naive += ["--m-values"] * analysis.m_values
    if naive and (excess := comparison.excess_from_correlation()) > MOST_EXCESS:
        raise InputError(
            f"{', '.join(naive)} would take a cohort's ancestries as independent, and here their "
            f"estimates are so correlated that up to {excess:.1f} times too many null variants "
            "would reach 5e-8. Use --methods fe,adaptive, or leave out --split-ancestries"
        )


def _with_labels(analysis: Analysis, store: Store, comparison: Comparison) -> Analysis:
    """Clusters are the sheet's, or else those of the frequencies."""
    studies, sample = store.studies, Table._make(x.copy() for x in store.sample)
    sample.frequency[comparison.strands.orient(sample, store.kinds[store.sampled])[1]] = np.nan
    is_placed = comparison.strands.is_trusted & np.isfinite(sample.frequency).any(axis=0)
    distance = study_distance(sample.frequency[:, is_placed], store.places[store.sampled])
    if any(study.exposure for study in studies):
        analysis = replace(analysis, exposure=[study.exposure for study in studies])
    if distance is not None and is_placed.all() and analysis.distance is None:
        analysis = replace(analysis, distance=distance)
    if studies[0].cluster:
        return replace(analysis, clusters=[str(study.cluster) for study in studies])
    if analysis.clusters is not None:
        return analysis
    needs_all = analysis.two_stage or {"mrmega", "env-mrmega"} & set(analysis.methods)
    if needs_all and analysis.distance is None:
        raise InputError(
            f"{studies[is_placed.argmin()].file.path} has no frequencies that show its ancestry; "
            "give each study a cluster in the studies sheet"
        )
    if distance is None or is_placed.sum() < 2:
        return analysis
    return replace(analysis, clusters=find_clusters(distance, is_placed))


def _account(
    study: Study, tallies: np.ndarray, agreement: float, aside: SetAside
) -> dict[str, Any]:
    return {
        "name": study.name,
        "file": study.file.path,
        "layout": study.file.reading.layout.name,
        "notes": study.file.notes(study.label),
        "rows": study.n_rows,
        **dict(zip(TALLIES, tallies.tolist(), strict=True)),
        "set_aside": dict(aside.counts[study.name]),
        "inflation": study.inflation,
        "frequency_correlation": None if np.isnan(agreement) else float(agreement),
    }
