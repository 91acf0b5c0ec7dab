"""The chapter's computed prose. It names files without their folders."""

from pathlib import Path

import pandas as pd

from ancestra.book.cohort.steps import OwnCohort, Record
from ancestra.book.cohort.tables import Scanned
from ancestra.book.prose import counted, listed, plain
from ancestra.experiments.validity import INFLATED, TOO_FEW, in_words

GENOME_WIDE = 5e-8


def source(cohort: OwnCohort) -> str:
    values = cohort.values
    covariates = listed(map(plain, values["covariates"]))
    model = f"The trait is {plain(values['trait'])}. Its covariates are: {covariates}."
    if cohort.is_synthetic:
        return (
            "> **This run uses a synthetic cohort,** with two ancestries, some siblings, few cases "
            f"and one causal variant. {model}"
        )
    files = listed(_name(values[name]) for name in ("genotypes", "phenotypes"))
    return f"> **This run uses your files** {files}. {model}"


def structure(cohort: OwnCohort, record: Record) -> str:
    found, n_pcs = record["sparse"], cohort.values["n_pcs"]
    axes = counted(found["ancestry_axes"], "component")
    text = (
        f"From {record['variants_used']:,} common variants, we find "
        f"{counted(found['pairs'], 'pair')} of relatives. Ancestry shows in {axes}, and the "
        f"models get {n_pcs}."
    )
    return text + " **Raise `n_pcs` to hold them all.**" * (found["ancestry_axes"] > n_pcs)


def ancestry(cohort: OwnCohort, record: Record | None, shares: pd.DataFrame) -> str:
    means = listed(f"{share:.0%} {plain(name)}" for name, share in shares.mean().items())
    if not record:
        return f"We use your calls in {_name(cohort.values['local_ancestry'])}. They are {means}."
    text = f"We called {counted(len(record['chromosomes']), 'chromosome')}. The cohort is {means}."
    if skipped := record["skipped_chromosomes"]:
        text += f" These chromosomes have no calls: {listed(map(plain, skipped))}."
    if cohort.request.genotypes == cohort.request.local_ancestry:
        text += " It is unphased, so we test the called chromosomes in `calls.vcf.gz`."
    return text


def calibration(record: Record) -> str:
    (fit,), variants = record["traits"], record["variants"]
    kind = "is quantitative" if fit["cases"] is None else f"has {counted(fit['cases'], 'case')}"
    lines = [f"- `{name}`: {plain(in_words(own))}" for name, own in record["methods"].items()]
    return (
        f"The trait {kind} in {fit['people']:,} people. We drew "
        f"{record['options']['replicates']:,} null traits like it, and tested each at "
        f"{variants['scanned']:,} of {variants['available']:,} variants.\n\n" + "\n".join(lines)
    )


def left_out(cohort: OwnCohort) -> str:
    return cohort.leaves_out_tractor() * (
        "\n\n`tractor` is left out, since it is slow for a binary trait in so many people. To try "
        "it, name it in `null_methods`."
    )


def scan(cohort: OwnCohort, record: Record, scanned: Scanned) -> str:
    table = scanned.table
    text = (
        f"`{record['method']}` tested {len(table):,} of {record['variants_written']:,} variants, "
        f"and {(table.p_value < GENOME_WIDE).sum():,} reached genome-wide significance."
    )
    for p in table.p_value[table.rsid == cohort.values.get("causal")]:
        text += f" The causal variant is {plain(cohort.values['causal'])}, with p = {p:.1e}."
    return text


def handover(readings: dict[str, Record | str]) -> str:
    sentences = []
    for option, record in readings.items():
        command = f"ancestra meta {option}".strip()
        outcome = f"refuses it: {plain(record)}" if isinstance(record, str) else "reads it"
        sentences.append(f"`{command}` {outcome}.")
    return "The result is `results/your-cohort/files/cohort.tsv.gz`. " + " ".join(sentences)


def findings(cohort: OwnCohort, calibrated: Record, tested: Record, scanned: Scanned) -> list[str]:
    verdicts = {name: own["verdict"] for name, own in calibrated["methods"].items()}
    groups = [
        f"{verdict}: {listed(f'`{name}`' for name, own in verdicts.items() if own == verdict)}"
        for verdict in dict.fromkeys(verdicts.values())
    ]
    whose = "a synthetic cohort" if cohort.is_synthetic else "your cohort"
    return [
        f"In {whose} of {tested['traits'][0]['people']:,} people, null traits give these "
        f"verdicts. {'. '.join(text[0].upper() + text[1:] for text in groups)}.",
        scan(cohort, tested, scanned),
        *_advice(verdicts[tested["method"]], tested),
    ]


def _advice(verdict: str, tested: Record) -> list[str]:
    if verdict == TOO_FEW:
        return [f"Raise `null_traits` or `null_variants` to judge `{tested['method']}`."]
    is_quantitative = tested["traits"][0]["cases"] is None
    may_be_skewed = is_quantitative and not tested["options"]["rank_normal"]
    fix = "Set `rank_normal`" if may_be_skewed else "Leave out the inflated allele counts"
    return [f"**Do not share this result yet.** {fix} first."] * (verdict == INFLATED)


def _name(path: str) -> str:
    return plain(Path(path).name)
