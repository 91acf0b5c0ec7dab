"""``ancestra power``."""

from pathlib import Path
from typing import Annotated

import typer

from ancestra.cli.common import Prefix, Seed, Threads, limit_library_threads, tell, tell_clusters


def power(
    design: Annotated[
        Path, typer.Argument(help="A row for each study: population, n, frequency and effect.")
    ],
    out: Prefix,
    alpha: Annotated[float, typer.Option(help="The level of significance.")] = 5e-8,
    replicates: Annotated[
        int, typer.Option(min=100, max=100_000, help="Simulations at each effect size.")
    ] = 1000,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Draw each method's power curve for a planned meta-analysis."""
    limit_library_threads(polars=None, blas=1)
    from ancestra.workflows.power import FEWEST_ALLELES, plan_power

    record = plan_power(
        design, out, alpha=alpha, n_replicates=replicates, seed=seed, threads=threads
    )
    tell_clusters(record["studies"], record["clusters"])
    tell(f"Power at the design's effects and the level {alpha:g}, with 95% intervals:")
    for row in sorted(record["as_designed"], key=lambda row: -row["power"]):
        name = f"{row['approach']} {row['method']}".strip()
        tell(f"  {name:<18}{row['power']:>5.0%}  ({row['low']:.0%} to {row['high']:.0%})")
    if record["few_alleles"]:
        tell(
            f"WARNING: {', '.join(record['few_alleles'])} would have under {FEWEST_ALLELES} minor "
            "alleles in a group. Such estimates are not normal, so this power is only rough."
        )
    tell(f"Wrote {out}.power.tsv, {out}.power.svg and {out}.power.json.")
