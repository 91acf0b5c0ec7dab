"""Figures from the experiments' tables, in one theme and with one colour for each method."""

from ancestra.plots.admixed import (
    effect_sweep,
    inflation_densities,
    power_grid,
    qq_by_count,
)
from ancestra.plots.ancestry import (
    ancestry_bars,
    call_accuracy,
    cohort_ancestries,
    painted_chromosomes,
)
from ancestra.plots.bridge import splitting_gain, strategy_levels, strategy_power
from ancestra.plots.clustering import dendrogram, distance_table, silhouettes
from ancestra.plots.cohort import calibration_grid, component_scatter
from ancestra.plots.design import power_by_cut, rate_ratios
from ancestra.plots.null import bayes_factor_tails, level_ratios, null_qq
from ancestra.plots.panel import causal_frequencies, fidelity
from ancestra.plots.power import (
    planned_power,
    power_by_scenario,
    power_by_sizes,
    power_by_snp,
    power_gain,
    two_stage_gain,
    worst_shortfalls,
)
from ancestra.plots.scan import forest, manhattan, scan_qq

__all__ = [
    "ancestry_bars",
    "bayes_factor_tails",
    "calibration_grid",
    "call_accuracy",
    "causal_frequencies",
    "cohort_ancestries",
    "component_scatter",
    "dendrogram",
    "distance_table",
    "effect_sweep",
    "fidelity",
    "forest",
    "inflation_densities",
    "level_ratios",
    "manhattan",
    "null_qq",
    "painted_chromosomes",
    "planned_power",
    "power_by_cut",
    "power_by_scenario",
    "power_by_sizes",
    "power_by_snp",
    "power_gain",
    "power_grid",
    "qq_by_count",
    "rate_ratios",
    "scan_qq",
    "silhouettes",
    "splitting_gain",
    "strategy_levels",
    "strategy_power",
    "two_stage_gain",
    "worst_shortfalls",
]
