"""From a chapter's parameters to the consortium and scenarios that they describe."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ancestra import datasets
from ancestra.book.own_studies import study_paths
from ancestra.book.parameters import Parameters
from ancestra.book.prose import listed, plain
from ancestra.core.errors import InputError
from ancestra.core.haplotypes import Panel
from ancestra.experiments.adaptive import Labels
from ancestra.experiments.causal import choose_causal_snps
from ancestra.experiments.consortium import Consortium
from ancestra.experiments.null import check_alpha
from ancestra.experiments.scenarios import Condition, conditions
from ancestra.formats.panel import read_panel
from ancestra.simulation import LiStephens

PANEL_FILES = ("panel", "genetic_map", "panel_labels", "panel_legend")
STUDY_RANGE = (3, 50)
NEED_CAUSAL_SNPS = ("data", "heterogeneity", "study-design", "regions", "adaptive")


def load_panel(parameters: Parameters) -> Panel:
    """The reader's own panel, or else the bundled one."""
    return _panel(*(parameters[name] for name in PANEL_FILES))


@lru_cache(maxsize=1)
def _panel(panel: str, genetic_map: str, labels: str, legend: str) -> Panel:
    if not panel and (genetic_map or labels or legend):
        raise InputError("genetic_map, panel_labels and panel_legend go with a panel; give one")
    if panel and not genetic_map:
        raise InputError("a panel of your own needs a genetic_map")
    return read_panel(panel, genetic_map, labels, legend) if panel else datasets.reference_panel()


def load_consortium(parameters: Parameters, *, thin: bool = True) -> Consortium:
    """The studies at their common SNPs. Parameters that a chapter lacks do not affect it."""
    n_studies = sum(map(len, parameters["clusters"].values()))
    if not STUDY_RANGE[0] <= n_studies <= STUDY_RANGE[1]:
        low, high = STUDY_RANGE
        raise InputError(f"clusters must hold {low} to {high} studies in all; got {n_studies}")
    consortium = Consortium.from_panel(
        load_panel(parameters),
        parameters["clusters"],
        parameters.get("n_people", 1),
        min_maf=parameters["min_maf"],
        genome_wide=None if parameters["panel"] else datasets.genome_wide_counts(),
    )
    if "effective_size" in parameters:
        model = LiStephens(parameters["effective_size"], growing_pool=parameters["growing_pool"])
        consortium = replace(consortium, model=model)
    return consortium.thinned(parameters.get("max_r2", 1) if thin else 1)


def load_conditions(parameters: Parameters, consortium: Consortium) -> tuple[Condition, ...]:
    names = ("affected_cluster", "graded_effects", "exposed")
    return conditions(consortium, parameters["effects"], **{n: parameters[n] for n in names})


def load_labels(parameters: Parameters, consortium: Consortium) -> Labels:
    k, n_axes = len(consortium.studies), parameters["n_axes"]
    if k < n_axes + 4 or k < parameters["wrong_labels"]:
        raise InputError(f"{k} studies allow n_axes up to {k - 4}, and wrong_labels up to {k}")
    return Labels.of(consortium.among(parameters["exposed"]), parameters["wrong_labels"], n_axes)


def check_design(chapter: str, parameters: Parameters) -> None:
    """Refuse what only the parameters together, or the panel, show to be wrong."""
    study_paths(parameters.get("study_files", ()))
    if "alpha" in parameters:
        check_alpha(parameters["alpha"], parameters["null_tests"])
    if "region_alpha" in parameters:
        level, n_traits = parameters["region_alpha"], parameters["region_nulls"]
        check_alpha(level, n_traits, "region_nulls or region_alpha")
    if "panel" in parameters:
        consortium = load_consortium(parameters, thin=chapter in NEED_CAUSAL_SNPS)
        if "effects" in parameters:
            load_conditions(parameters, consortium)
        if "wrong_labels" in parameters:
            load_labels(parameters, consortium)
        if chapter in NEED_CAUSAL_SNPS:
            choose_causal_snps(consortium)


def describe_panel(parameters: Parameters, consortium: Consortium) -> str:
    """What the panel is, and what of its source was left out."""
    panel = load_panel(parameters)
    source = "the bundled panel of real, phased haplotypes in windows around 55 genes"
    if parameters["panel"]:
        source = f"the panel {plain(Path(parameters['panel']).name)}"
    left_out = [f"{count:,} {reason}" for reason, count in panel.left_out.items()]
    return (
        f"This run uses {source}. It has {panel.haplotypes.n_people:,} people at "
        f"{len(panel.variants):,} variants{f', not counting {listed(left_out)}' * bool(left_out)}. "
        f"{describe_stand_ins(consortium)}"
    )


def stand_ins(consortium: Consortium) -> list[str]:
    return [f"{s.name} for {s.role}" for s in consortium.studies if s.name != s.role]


def describe_stand_ins(consortium: Consortium) -> str:
    """A sentence that names them, or nothing if there are none."""
    swaps = stand_ins(consortium)
    return f"For populations that the panel lacks, we use {listed(swaps)}." if swaps else ""
