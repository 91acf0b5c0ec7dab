"""One study's file, as blocks of rows with their estimates."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ancestra.core.arrays import Booleans, Floats
from ancestra.core.effects import MAX_Z, STANDARD_ERROR_RANGE
from ancestra.core.errors import InputError
from ancestra.formats.sumstats.estimates import Estimate, Fault, Recipe, pooled
from ancestra.formats.sumstats.layouts import SITE_ROLES
from ancestra.formats.sumstats.parser import MISSHAPEN, Block, Key, Parsed, Parser
from ancestra.formats.sumstats.reading import Choices, Roles
from ancestra.formats.tables import plain

WHOLE = ""  # the label of a file's one estimate, where it is not split by ancestry
PROBED_ROWS, MOST_MISSHAPEN = 20_000, 0.1
DESCRIBED = {"effect_allele": "effect allele", "other_allele": "other allele"}


@dataclass(frozen=True)
class Rules:
    """What holds for every file. ``force`` turns a failed check into a warning."""

    min_maf: float = 0
    min_info: float = 0
    genomic_control: bool = False
    by_sample_size: bool = False
    by_ancestry: bool = False
    match_by_name: bool = False
    force: bool = False


class Part(NamedTuple):
    """An estimate for each row. One that is not usable is in just one of the ``faults``."""

    estimate: Estimate
    is_usable: Booleans
    faults: dict[str, Booleans]
    correlations: Floats | None = None


class Rows(NamedTuple):
    """``trouble`` is a line of the block, and what is wrong there."""

    parsed: Parsed
    parts: dict[str, Part]
    trouble: tuple[int, str] | None


class StudyFile:
    """``labels`` name its estimates, ``notes`` say how it is read, and ``warnings`` what is odd."""

    def __init__(self, path: Path, choices: Choices, rules: Rules) -> None:
        self.path, self._rules, self._sizes = path, rules, choices.sizes
        self.warnings: list[str] = []
        self.parser = Parser(path, choices)
        reading = self.reading = self.parser.reading
        is_split = rules.by_ancestry and bool(reading.parts)
        in_parts = is_split or (bool(reading.parts) and not reading.layout.has_whole)
        self._roles = reading.parts if in_parts else {WHOLE: reading.roles}
        for label in self._roles:
            self.parser.keep |= reading.part_keep.get(label, {})
        self.labels = list(self._roles) if is_split else [WHOLE]
        self._covariances = {
            (a, b): column
            for a in self.labels
            for b in self.labels
            if a != b and (column := reading.covariance_column(a, b)) >= 0
        }
        self._recipes = self._probe()

    @property
    def has_covariances(self) -> bool:
        return bool(self._covariances)

    def notes(self, label: str) -> list[str]:
        """How the estimates of one of its ``labels`` are read."""
        reading, part = self.reading, label if label in self._roles else next(iter(self._roles))
        roles, recipe = self._roles[part], self._recipes[part]
        named = [
            f"{text} in {reading.name(x)}" for x, text in DESCRIBED.items() if x in reading.roles
        ]
        is_ref = reading.roles.get("other_allele") == reading.column("ref")
        if is_ref and "spare_allele" in reading.roles:
            named[-1] += f" or {reading.name('spare_allele')}"
        numbers = " and ".join(reading.name(x, roles) for x in (recipe.effect, recipe.error) if x)
        notes = {
            ", ".join([*named, f"estimates from {numbers}"]): True,
            **dict.fromkeys([*recipe.notes, reading.layout.note], True),
            f"its ancestries {', '.join(self._roles)} are pooled as if independent": part != label,
            "ALT is taken as the effect allele; the file does not say so": not reading.is_sure,
            "its names give the alleles, of which the last has the effect": not named,
            f"its trait is {reading.trait}": reading.trait,
            "its other allele is taken from the other studies": not reading.has_both_alleles,
            "it has no positions, and is matched by name": not reading.has_positions,
            "it has no INFO to filter on": self._rules.min_info and "info" not in roles,
        }
        return [note for note, holds in notes.items() if note and holds]

    def rows(self, block: Block) -> Rows:
        """Any thread may call this."""
        parsed = self._parse(block, any(recipe.needs_p for recipe in self._recipes.values()))
        columns, faults, parts = parsed.columns, parsed.faults, {}
        numbers = {label: self._by_role(roles, columns) for label, roles in self._roles.items()}
        apart = {label: self._part_faults(label, faults, numbers[label]) for label in numbers}
        if WHOLE not in numbers and not all("share" in own for own in numbers.values()):
            self._add_shares(numbers)
        estimates = {label: self._recipes[label].apply(own) for label, own in numbers.items()}
        if list(estimates) != self.labels:
            shares = [own["share"] for own in numbers.values()]
            estimates, first = {WHOLE: pooled([*estimates.values()], shares)}, next(iter(numbers))
            numbers = {WHOLE: numbers[first]}
        for label, estimate in estimates.items():
            own = faults | apart.get(label, {}) | self._unusable(estimate, numbers[label])
            correlations = self._correlations(label, estimates, columns)
            parts[label] = Part(estimate, *_first_faults(own), correlations)
        needed = [self._roles[label][x] for label, own in self._recipes.items() for x in own.roles]
        return Rows(parsed, parts, self.parser.trouble(parsed, needed))

    def _part_faults(
        self, label: str, faults: dict[str, Booleans], numbers: dict[str, Floats]
    ) -> dict[str, Booleans]:
        """Take from ``faults`` those of this ancestry alone, and blank its effects there."""
        reasons = map(self.parser.reason, self.reading.part_keep.get(label, ()))
        own = {reason: faults.pop(reason) for reason in reasons}
        for flags in own.values():
            numbers["beta"][flags] = np.nan
        return own

    def _add_shares(self, numbers: dict[str, dict[str, Floats]]) -> None:
        """Each ancestry has the share of the cohort that it has of the weight."""
        with np.errstate(all="ignore"):
            estimates = (
                self._recipes[label].effect_and_error(own) for label, own in numbers.items()
            )
            weights = np.nan_to_num([0 * beta + error**-2 for beta, error in estimates], posinf=0)
            for own, share in zip(numbers.values(), weights / weights.sum(axis=0), strict=True):
                own["share"] = share

    def _parse(self, block: Block, with_p: bool) -> Parsed:
        keys = {(column, False) for column in self._covariances.values()}
        for roles in self._roles.values():
            wanted = (x for x in roles if x not in SITE_ROLES and (with_p or x != "p_value"))
            keys |= {(roles[role], x) for role in wanted for x in {False, role == "p_value"}}
        return self.parser.parse(block, sorted(keys))

    def _probe(self) -> dict[str, Recipe]:
        """Settle from the first rows how to read the numbers, and check them."""
        *_, widths, _, columns, faults = self._parse(self.parser.first_block(PROBED_ROWS), True)
        if faults[MISSHAPEN].mean() > MOST_MISSHAPEN:
            raise InputError(
                f"{self.path}: its header has {len(self.parser.dialect.columns)} names, but many "
                f"rows have {widths[faults[MISSHAPEN]][0]} cells"
            )
        for label, roles in self._roles.items():
            self._part_faults(label, faults, self._by_role(roles, columns))
        sound = ~np.any([*faults.values()], axis=0)
        columns, recipes = {key: values[sound][:PROBED_ROWS] for key, values in columns.items()}, {}
        for label, roles in self._roles.items():
            numbers = self._by_role(roles, columns)
            p_name = plain(self.reading.name("p_value", roles)) if "p_value" in roles else ""
            try:
                recipes[label] = Recipe.choose(numbers, p_name, self._rules.by_sample_size)
                if self._rules.by_sample_size and np.isnan(recipes[label].apply(numbers).n).all():
                    raise InputError(f"{self.path} has no sample size, which --sample-size needs")
                recipes[label].check(numbers)
            except Fault as fault:
                if label not in recipes or not self._rules.force:
                    raise InputError(f"{self.path} {fault}") from None
                self.warnings.append(f"{self.path} {fault}")
        return recipes

    def _unusable(self, estimate: Estimate, numbers: dict[str, Floats]) -> dict[str, Booleans]:
        beta, error, frequency, _ = estimate
        low, high = STANDARD_ERROR_RANGE
        faults = {
            "no estimate": ~np.isfinite(beta + error),
            "standard error not positive": error <= 0,
            "estimate out of range": (error < low)
            | (error > high)
            | (np.abs(beta) / MAX_Z > error),
        }
        if self._rules.min_maf:
            either = np.where(np.isnan(frequency), numbers.get("maf", np.nan), frequency)
            faults["below --min-maf"] = np.minimum(either, 1 - either) < self._rules.min_maf - 1e-12
        if self._rules.min_info and "info" in numbers:
            faults["below --min-info"] = numbers["info"] < self._rules.min_info
        return faults

    def _correlations(
        self, label: str, estimates: dict[str, Estimate], columns: dict[Key, Floats]
    ) -> Floats | None:
        if not self._covariances:
            return None
        own, result = (
            estimates[label].standard_error,
            np.zeros((len(estimates[label].beta), len(estimates))),
        )
        for i, (other, estimate) in enumerate(estimates.items()):
            if (label, other) in self._covariances:
                with np.errstate(all="ignore"):
                    result[:, i] = columns[self._covariances[label, other], False] / (
                        own * estimate.standard_error
                    )
        return np.nan_to_num(result).clip(-0.999, 0.999)

    def _by_role(self, roles: Roles, columns: dict[Key, Floats]) -> dict[str, Floats]:
        numbers = {role: columns[i, False] for role, i in roles.items() if (i, False) in columns}
        if "p_value" in numbers:
            numbers["log10_p"] = columns[roles["p_value"], True]
        shape = next(iter(columns.values()), np.empty(0)).shape
        return {role: np.broadcast_to(n, shape) for role, n in self._sizes.items()} | numbers


def _first_faults(faults: dict[str, Booleans]) -> tuple[Booleans, dict[str, Booleans]]:
    """The rows that have none, and each of the others under its first."""
    is_usable, first = np.ones_like(next(iter(faults.values()))), {}
    for reason, flags in faults.items():
        if (own := flags & is_usable).any():
            first[reason], is_usable = own, is_usable ^ own
    return is_usable, first
