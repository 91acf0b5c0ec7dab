"""The paper's claims about type I error."""

import pandas as pd

from ancestra.book.admixed.hits import NONE, rate_of
from ancestra.book.prose import Claim, figure, listed, with_interval, with_intervals
from ancestra.experiments.admixed.bench import GENOME_WIDE, GMMAT, MAJOR, MINOR, TESTS
from ancestra.experiments.admixed.hits import PAPER_SCAN
from ancestra.experiments.admixed.null import NullScans
from ancestra.experiments.intervals import OPEN, Interval, all_hold, mean_interval

ACCEPTABLE, FAR_BELOW, ULTRA_RARE = (0.9, 1.1), 0.8, 0.001
BALANCED, EXTREME = "1:1", "1:99"
MIXED, TRACTORS = TESTS[:MAJOR], TESTS[MAJOR : MINOR + 1]


def mean_inflations(inflations: pd.DataFrame) -> dict[tuple[str, str], Interval]:
    groups = inflations.groupby(["ratio", "test"], sort=False).inflation
    return {key: mean_interval(values) for key, values in groups}


def printed_inflations(inflations: pd.DataFrame) -> pd.DataFrame:
    means = mean_inflations(inflations)
    columns = {
        r: [with_interval(means[r, test], 2) for test in TESTS] for r in inflations.ratio.unique()
    }
    return pd.DataFrame({"Test": TESTS} | columns)


def printed_literal(table: pd.DataFrame) -> pd.DataFrame:
    names = {"background": "Default: outside the kinship", "literal": "Literal: inside the kinship"}
    columns = {names[k]: with_intervals(table[table.design == k], "inflation", 2) for k in names}
    return pd.DataFrame({"Test": TESTS} | columns)


def printed_shortcuts(errors: pd.DataFrame) -> pd.DataFrame:
    def pair(name: str, style: str) -> list[str]:
        both = zip(errors[name], errors[f"exact_{name}"], strict=True)
        return [f"{a:{style}} / {b:{style}}" if a == a else "" for a, b in both]

    columns = {
        "Ratio": errors.ratio,
        "Test": errors.test,
        "Variants": errors.variants.map("{:,}".format),
    }
    pairs = {"τ": pair("tau", ".3f"), "λ": pair("inflation", ".3f"), "Hits": pair("hits", "d")}
    return pd.DataFrame(columns | pairs | {"Worst error": errors.error.map("{:.3f}".format)})


def findings(scans: NullScans, hits: pd.DataFrame, literal: pd.DataFrame) -> list[str]:
    ratio, means = scans.ratios[-1], mean_inflations(scans.inflations())
    own = {test: figure(rate_of(hits, test, ratio).estimate) for test in TESTS}
    each = listed(f"{own[test]} for {test}" for test in MIXED)
    saige = with_intervals(literal[literal.test == "SAIGE"], "inflation", 2)
    lambdas = listed(f"{means[ratio, test].estimate:.2f}" for test in TRACTORS)
    return [
        f"At {ratio}, a null scan's genome-wide hits average {each}. Tractor has "
        f"{own[TRACTORS[0]]} in the major ancestry and {own[TRACTORS[1]]} in the minor, "
        f"Tractor-Mix {own['Tractor-Mix']} and `combined` {own['combined']}. Chance alone gives "
        f"{figure(5e-8 * PAPER_SCAN)}.",
        f"At that ratio Tractor's two inflation factors are {lambdas}, against "
        f"{means[ratio, 'GMMAT'].estimate:.2f} for GMMAT and {means[ratio, 'SAIGE'].estimate:.2f} "
        "for SAIGE.",
        f"At common variants SAIGE's inflation factor is {saige[0]} in our design. It is "
        f"{saige[1]} in the literal one, where the tested variants also make the random effect.",
    ]


def claims(scans: NullScans, hits: pd.DataFrame) -> list[Claim]:
    means = mean_inflations(scans.inflations())

    def on_inflation(
        id: str, text: str, ratio: str, tests: tuple[str, ...], low: float, high: float
    ) -> Claim:
        if ratio not in scans.ratios:
            return not_run(id, text, ratio)
        evidence = "; ".join(f"{test} {with_interval(means[ratio, test], 2)}" for test in tests)
        return Claim(
            id, text, evidence, all_hold([means[ratio, t].is_within(low, high) for t in tests])
        )

    return [
        on_inflation(
            "A1",
            "At 1:1, GMMAT's and SAIGE's inflation is acceptable",
            BALANCED,
            MIXED,
            *ACCEPTABLE,
        ),
        on_inflation(
            "A1", "At 1:1, Tractor's inflation is acceptable", BALANCED, TRACTORS, *ACCEPTABLE
        ),
        on_inflation(
            "A2",
            "At 1:99, Tractor's inflation factors are far below 1",
            EXTREME,
            TRACTORS,
            -1,
            FAR_BELOW,
        ),
        on_inflation(
            "A2", "At 1:99, GMMAT's and SAIGE's are slightly above 1", EXTREME, MIXED, 1, 1.5
        ),
        *_hit_claims(scans, hits),
    ]


def _hit_claims(scans: NullScans, hits: pd.DataFrame) -> list[Claim]:
    texts = [
        "At 1:99, SAIGE has no false positives",
        "At 1:99, GMMAT has false positives, at ultra-rare variants",
        "At 1:99, Tractor has more false positives than GMMAT",
        "Most of Tractor's are in the minor ancestry",
    ]
    if EXTREME not in scans.ratios:
        return [not_run("A3", text, EXTREME) for text in texts]
    saige, gmmat = (rate_of(hits, test, EXTREME) for test in ("SAIGE", "GMMAT"))
    row = hits[(hits.ratio == EXTREME) & (hits.test == "GMMAT")].iloc[0]
    maf = Interval(row.median_maf, row.maf_low, row.maf_high)
    counts = (scans.log10_p[list(scans.ratios).index(EXTREME)] <= GENOME_WIDE).sum(axis=2).T
    excess = counts[MAJOR] + counts[MINOR] - counts[GMMAT]
    more = mean_interval(excess * PAPER_SCAN / len(scans.counts))
    minor, total = mean_interval(counts[MINOR] - counts[MAJOR]), counts[[MAJOR, MINOR]].sum()
    where = f", of median MAF {with_interval(maf)}" if row.total else ""
    results = [
        (f"{with_interval(saige)} a scan", saige.is_below(NONE)),
        (
            f"{with_interval(gmmat)} a scan{where}",
            all_hold([gmmat.is_above(NONE), maf.is_below(ULTRA_RARE)]),
        ),
        (
            f"Tractor less GMMAT: {with_interval(more)} a scan",
            more.is_above() if more.low < more.high else OPEN,
        ),
        (f"{counts[MINOR].sum():,} of {total:,}", minor.is_above() if total >= 5 else OPEN),
    ]
    return [Claim("A3", text, *result) for text, result in zip(texts, results, strict=True)]


def not_run(id: str, text: str, ratio: str) -> Claim:
    return Claim(id, text, f"this run has no ratio of {ratio}", OPEN)
