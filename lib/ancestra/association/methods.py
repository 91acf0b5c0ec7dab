"""The table of tests, and the function that runs one on arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ancestra.association.carriers import Alleles, alleles_by_ancestry, whole_alleles
from ancestra.association.combined import Combined
from ancestra.association.gmmat import Gmmat
from ancestra.association.null_model import NullModel
from ancestra.association.options import Options, Setting
from ancestra.association.results import Results
from ancestra.association.saige import Saige
from ancestra.association.scores import Scorer
from ancestra.association.tractor import Tractor
from ancestra.association.tractor_mix import TractorMix
from ancestra.core.arrays import Booleans, Integers
from ancestra.core.errors import InputError, require_known
from ancestra.core.genotypes import Genotypes
from ancestra.core.tails import plain_p_name
from ancestra.core.tracts import UNCOVERED, Tracts, used_windows
from ancestra.core.variants import chromosome_name
from ancestra.core.workers import map_in_order

if TYPE_CHECKING:
    import pandas as pd

CHUNK_CALLS = 24_000_000


class Test(Protocol):
    scorer: Scorer

    def __call__(self, alleles: Alleles, wanted: Booleans) -> Results: ...


class Windowed(NamedTuple):
    """Genotypes, the ``codes`` of some windows of local ancestry, and each variant's window."""

    genotypes: Genotypes
    codes: Integers
    window: Integers

    @classmethod
    def within(cls, genotypes: Genotypes, tracts: Tracts) -> "Windowed":
        variants = genotypes.variants
        is_there = np.isin(
            variants.chromosome, [tracts.chromosome, chromosome_name(tracts.chromosome)]
        )
        used, window = used_windows(
            np.where(is_there, tracts.window_of(variants.position), UNCOVERED)
        )
        return cls(genotypes, tracts.codes[used], window)

    def of_people(self, people: Integers) -> "Windowed":
        return Windowed(self.genotypes.of_people(people), self.codes.take(people, 1), self.window)


@dataclass(frozen=True)
class Method:
    """A test, and what it needs.

    A ``calibrated`` one works on the minor allele, may use variance ratios, and wants the tested
    chromosome left out of a dense kinship. The others need exact variances.
    """

    prepare: Callable[[NullModel, Setting], Test]
    uses_ancestry: bool = False
    uses_kinship: bool = True
    calibrated: bool = False

    def alleles(self, block: np.ndarray | Windowed, setting: Setting) -> Alleles:
        """From dosages, or from genotypes with their local ancestry."""
        if isinstance(block, Windowed):
            return alleles_by_ancestry(*block, len(setting.ancestries), minor=self.calibrated)
        return whole_alleles(block, rounded=setting.options.round_missing)


METHODS = {
    "combined": Method(Combined, uses_ancestry=True, calibrated=True),
    "saige": Method(Saige, calibrated=True),
    "gmmat": Method(Gmmat),
    "tractor": Method(Tractor, uses_ancestry=True, uses_kinship=False),
    "tractor-mix": Method(TractorMix, uses_ancestry=True),
}


def choose_method(name: str | None, has_ancestry: bool) -> str:
    """The name, checked; by default ``combined`` with local ancestry, and else ``saige``."""
    name = name.lower() if name else "combined" if has_ancestry else "saige"
    require_known("method", [name], METHODS)
    if METHODS[name].uses_ancestry and not has_ancestry:
        raise InputError(f"the method {name} needs local ancestry")
    return name


def run_test(test: Test, alleles: Alleles, options: Options) -> Results:
    """Test the variants that pass the filters, and note why the others do not."""
    n_people, count = alleles.n_haplotypes.sum(axis=1) / 2, alleles.minor_count
    missing = n_people - alleles.n_called > options.max_missing * n_people + 1e-9
    alike = ((count < 0.5 - 1e-6) | ~alleles.has_carrier) & ~missing
    rare = (count < options.min_mac - 1e-6) & ~alike & ~missing
    results = test(alleles, ~(missing | alike | rare))
    reasons = {"too_many_missing": missing, "monomorphic": alike, "below_min_mac": rare}
    results.notes = reasons | results.notes
    results.columns["note"] = results.note_column()
    return results


def associate(
    model: NullModel,
    genotypes: Genotypes | ArrayLike,
    tracts: Tracts | None = None,
    *,
    method: str | None = None,
    threads: int | None = None,
    **options: Any,
) -> "pd.DataFrame":
    """Test each variant, and return a row for each with the columns of ``ancestra assoc``.

    Parameters
    ----------
    genotypes
        ``Genotypes`` of the model's people, in its order. Without local ancestry they may also be
        ALT counts or dosages of shape ``(n_variants, n_people)``, with NaN or -1 for missing.
    tracts
        The same people's local ancestry on one chromosome.
    method
        One of ``METHODS``. The default is ``combined`` with ``tracts``, and else ``saige``.
    options
        Those of :class:`Options`.

    >>> from ancestra.association import fit_null_model
    >>> model = fit_null_model([0, 0, 0, 0, 1, 1, 1, 1])
    >>> result = associate(model, [[0, 0, 0, 1, 1, 1, 2, 2]], method="gmmat")
    >>> result[["score", "score_variance", "p_value"]].round(4).to_numpy().tolist()
    [[2.5, 1.2188, 0.0235]]
    """
    import pandas as pd

    chosen, n = METHODS[choose_method(method, tracts is not None)], len(model.mean)
    tracts = tracts if chosen.uses_ancestry else None
    block, n_variants = _blocks(genotypes, tracts, n)
    names: Sequence[str] = tracts.ancestries if tracts else ()
    sample = np.random.RandomState(0).permutation(n_variants)[:500]
    markers = _blocks(genotypes, None, n)[0](sample) if chosen.calibrated and model.tau else None
    setting = Setting(Options(**options), names, markers)
    test, step = chosen.prepare(model, setting), 1 + min(CHUNK_CALLS // n, 20_000)

    def run(start: int) -> dict[str, np.ndarray]:
        alleles = chosen.alleles(block(slice(start, start + step)), setting)
        return run_test(test, alleles, setting.options).columns

    parts = list(map_in_order(run, range(0, n_variants, step), threads))
    columns: dict[str, np.ndarray] = {}
    for name in parts[0]:
        values = np.concatenate([part[name] for part in parts])
        plain = plain_p_name(name)
        columns |= ({plain: 10**values} if plain else {}) | {name: values}
    return pd.DataFrame(columns)


def _blocks(
    genotypes: Genotypes | ArrayLike, tracts: Tracts | None, n_people: int
) -> tuple[Callable[[Any], Any], int]:
    """A function that gives some variants as a method takes them, and the number of variants."""
    given = genotypes if isinstance(genotypes, Genotypes) else np.asarray(genotypes)
    shape = given.unphased.shape if isinstance(given, Genotypes) else given.shape
    if len(shape) != 2 or not shape[0] or shape[1] != n_people:
        raise InputError(f"genotypes need the shape (n_variants, {n_people}); got {shape}")
    if not tracts:
        if isinstance(given, Genotypes):
            return lambda rows: given[rows].values(), shape[0]
        return lambda rows: _checked_dosages(given[rows]), shape[0]
    if not isinstance(given, Genotypes) or tracts.codes.shape[1] != n_people:
        raise InputError(f"local ancestry needs Genotypes and Tracts, both of {n_people} people")
    if len(tracts.ancestries) < 2:
        raise InputError("local ancestry needs two or more ancestries; with one, leave it out")
    return lambda rows: Windowed.within(given[rows], tracts), shape[0]


def _checked_dosages(values: np.ndarray) -> np.ndarray:
    if (values > 2.001).any():
        raise InputError("ALT counts and dosages must be from 0 to 2, or NaN or -1 for missing")
    is_whole = values.dtype.kind in "iub"
    return np.ascontiguousarray(
        np.where(values < 0, np.int8(-1), values), np.int8 if is_whole else np.float32
    )
