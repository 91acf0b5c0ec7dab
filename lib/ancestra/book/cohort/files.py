"""The files that the chapter's parameters name, or a synthetic cohort in their place."""

from pathlib import Path
from typing import Any

from ancestra.association.methods import choose_method
from ancestra.book.folder import BuildFolder
from ancestra.book.parameters import Parameters
from ancestra.core.errors import InputError
from ancestra.core.files import suffixed
from ancestra.formats.text import require_file
from ancestra.simulation import Admixture
from ancestra.workflows import association, simulate
from ancestra.workflows.association.inputs import Inputs
from ancestra.workflows.association.traits import Trait, make_traits

CHAPTER = "your-cohort"
NEEDED = ("genotypes", "phenotypes", "trait")
PANEL = ("reference", "reference_labels", "cohort_map")
FILES = ("genotypes", "phenotypes", "kinship_genotypes", "local_ancestry", *PANEL)
SYNTHETIC_FILES = {
    "genotypes": ".pgen",
    "phenotypes": ".pheno.tsv",
    "kinship_genotypes": ".background.pgen",
    "reference": ".reference.pgen",
    "reference_labels": ".reference.tsv",
    "cohort_map": ".map.tsv",
}


def check_own_cohort(values: Parameters, out: Path) -> None:
    """Refuse files that do not go together, before anything is computed or removed."""
    if not any(values[name] for name in (*FILES, "trait", "covariates")):
        return
    _require_all(values, NEEDED, "a cohort of your own")
    if any(values[name] for name in PANEL):
        if values["local_ancestry"]:
            raise InputError("give local_ancestry or a reference to call it from, but not both")
        _require_all(values, PANEL, "calling local ancestry")
    results = BuildFolder(out.resolve()).results(CHAPTER)
    for path in (require_file(Path(values[name])) for name in FILES if values[name]):
        if path.resolve().is_relative_to(results):
            raise InputError(f"the build would remove {path}; move it out of {results}")
    chosen_trait(association_request(values, results))
    for name in values["null_methods"]:
        choose_method(name, bool(values["local_ancestry"] or values["reference"]))


def chosen_trait(request: association.Request) -> Trait:
    inputs = Inputs(request)
    return make_traits(request, inputs.phenotypes, inputs.cohort)[0]


def association_request(values: Parameters, out: Path) -> association.Request:
    paths = {name: Path(values[name]) for name in FILES if values[name]}
    return association.Request(
        paths["genotypes"],
        paths["phenotypes"],
        [values["trait"]],
        out,
        covariates=values["covariates"],
        local_ancestry=paths.get("local_ancestry"),
        kinship_genotypes=paths.get("kinship_genotypes"),
        rank_normal=values["rank_normal"],
    )


def synthetic_cohort(prefix: Path, seed: int) -> dict[str, Any]:
    """Write one with relatives, few cases and rare alleles, and return its parameters."""
    request = simulate.Request(
        prefix,
        Admixture({"EUR": 0.65, "NAA": 0.35}, sibling_share=0.3),
        people=2000,
        variants=1500,
        min_mac=3,
        megabases=12,
        reference_people=80,
        background_chromosomes=10,
        background_variants=300,
        case_fraction=0.05,
        effects={"EUR": 1.5, "NAA": 1.5},
        causal_maf=(0.2, 0.5),
        seed=seed,
    )
    record = simulate.simulate_cohort(request)
    files = {name: str(suffixed(prefix, suffix)) for name, suffix in SYNTHETIC_FILES.items()}
    return files | {"trait": "y", "covariates": ["X1", "X2"], "causal": record["causal"]}


def _require_all(values: Parameters, names: tuple[str, ...], purpose: str) -> None:
    if absent := [name for name in names if not values[name]]:
        raise InputError(f"{purpose} needs {', '.join(names)}; add {', '.join(absent)}")
