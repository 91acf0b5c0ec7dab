"""Which column of a study's file plays which role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ancestra.core.errors import InputError, require_known
from ancestra.formats.sumstats.layouts import LAYOUTS, USUAL, Layout, names_by_role
from ancestra.formats.tables import plain
from ancestra.formats.text import quoted

Roles = dict[str, int]  # the column of each role that the file has
Keep = dict[int, tuple[str, ...]]
VCF_KEYS = ("ES", "SE", "LP", "AF", "SS", "NS", "EZ", "SI")
AMBIGUOUS = [("a1", "a2"), ("allele1", "allele2"), ("a0", "a1"), ("allele0", "allele1")]
NOT_ANCESTRIES = ("all", "meta", "meta_hq", "hq")
SHARED_ROLES = ("n", "n_cases", "n_controls", "info")


@dataclass(frozen=True)
class Choices:
    """What the user says of a file: ``columns`` by role, its ``trait``, and its ``ancestries``.

    ``effect_allele`` is the column to take if the file's own names leave that open. ``sizes`` has
    numbers that stand in for the columns of sample size.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    trait: str | None = None
    ancestries: Sequence[str] = ()
    effect_allele: str | None = None
    sizes: Mapping[str, float] = field(default_factory=dict)


class Reading:
    """A header's ``layout``, the ``roles`` of its columns, and those of each ancestry's ``parts``.

    ``keep`` has the columns that must hold one of some values, and ``part_keep`` each part's.
    """

    def __init__(self, path: Path, header: Sequence[str], choices: Choices) -> None:
        self._path, self.columns, self._plain_columns = path, list(header), [*map(plain, header)]
        self.layout = next(filter(self._fits, LAYOUTS))
        self.is_sure, self.trait = self.layout.is_sure, ""
        self.vcf_columns = self._vcf_columns(choices.trait) if self.layout.is_vcf else ()
        names = {role: words.split() for role, words in USUAL.items()}
        names |= names_by_role(self.layout.columns)
        if "beta.{}" in self.layout.marks:
            self.trait = one_trait(path, self._fillers("beta.{}"), choices.trait)
        self.roles, self.keep = self._roles(names, self.trait), self._kept("")
        self.trait_column = self.column("trait")
        self.parts, self.part_keep = self._parts(choices.ancestries)
        self._override(choices)
        shared = {role: self.roles[role] for role in SHARED_ROLES if role in self.roles}
        self.parts = {label: shared | roles for label, roles in self.parts.items()}

    def name(self, role: str, roles: Roles | None = None) -> str:
        return self.columns[(roles or self.roles)[role]].lstrip("#")

    def covariance_column(self, first: str, second: str) -> int:
        return max(
            self.column(f"covariance_{a}_{b}") for a, b in [(first, second), (second, first)]
        )

    def _fits(self, layout: Layout) -> bool:
        marks = layout.marks.split()
        return all(self._fillers(x) if "{}" in x else self.column(x) >= 0 for x in marks)

    def column(self, name: str) -> int:
        """The column of that name, or -1."""
        key, fits = plain(name), str.startswith if name.endswith("*") else str.__eq__
        found = [i for i, cell in enumerate(self._plain_columns) if fits(cell, key)]
        exact = [i for i in found if self.columns[i].lower() == name.lower()]
        if len(exact or found) > 1:
            raise InputError(f"{self._path} has two columns named {quoted(name)}; rename one")
        return (exact or found or [-1])[0]

    def _fillers(self, pattern: str) -> list[str]:
        """What stands for {} in the columns that fit the pattern."""
        regex = re.escape(pattern).replace(r"\{\}", "(.+)")
        return [match[1] for cell in self.columns if (match := re.fullmatch(regex, cell, re.I))]

    def _roles(self, names: Mapping[str, Sequence[str]], filler: str) -> Roles:
        roles = {}
        for role, candidates in names.items():
            places = (self.column(name.replace("{}", filler)) for name in candidates)
            if (place := next((i for i in places if i >= 0), -1)) >= 0:
                roles[role] = place
        return roles

    def _kept(self, part: str) -> Keep:
        rules = {k: values for k, values in self.layout.keep.items() if ("{}" in k) == bool(part)}
        return {i: own for k, own in rules.items() if (i := self.column(k.format(part))) >= 0}

    def _parts(self, given: Sequence[str]) -> tuple[dict[str, Roles], dict[str, Keep]]:
        names = names_by_role(self.layout.parts)
        found = self._fillers(names["beta"][0]) if names else []
        found = [name for name in found if name.lower() not in NOT_ANCESTRIES]
        if given and len(given) != len(found):
            raise InputError(
                f"{self._path} has {len(found)} ancestries, and the sheet names {len(given)}"
            )
        labels = given or [f"anc{name}" if name.isdecimal() else name for name in found]
        fillers = dict(zip(labels, found, strict=True))
        roles = {label: self._roles(names, name) for label, name in fillers.items()}
        return roles, {label: self._kept(name) for label, name in fillers.items()}

    def _vcf_columns(self, trait: str | None) -> tuple[int, int]:
        """Those of FORMAT and of the trait. The fields of that then count as further columns."""
        place = self.column("format")
        samples = self.columns[place + 1 :]
        self.trait = one_trait(self._path, samples, trait)
        self.columns = [*self.columns[:5], *[""] * (len(self.columns) - 5), *VCF_KEYS]
        self._plain_columns = [*map(plain, self.columns)]
        return place, place + 1 + samples.index(self.trait)

    def _override(self, choices: Choices) -> None:
        require_known("role of a column", choices.columns, USUAL)
        given = dict(choices.columns)
        is_open = not ("effect_allele" in self.roles or self.layout.alleles_in_name)
        if (name := choices.effect_allele) and (
            is_open or (not self.is_sure and self.column(name) >= 0)
        ):
            given.setdefault("effect_allele", name)
        own = {role: self.column(name) for role, name in given.items()}
        if absent := [given[role] for role, place in own.items() if place < 0]:
            raise InputError(f"{self._path} has no column {quoted(absent[0])}; {self._listing()}")
        self.is_sure |= "effect_allele" in own
        was = self.roles.get("effect_allele")
        if own.get("effect_allele", was) != was:
            self._change_effect_allele(own["effect_allele"], was)
        if set(own) & {"beta", "odds_ratio", "score", "z", "standard_error"}:
            # A part's effect brings that part's other columns with it.
            self.roles |= next((x for x in self.parts.values() if x["beta"] == own.get("beta")), {})
            self.parts = {}
        if "odds_ratio" in own and "beta" not in own:
            self.roles.pop("beta", None)
        self.roles = {role: i for role, i in self.roles.items() if i not in own.values()} | own
        self._check_site()

    def _change_effect_allele(self, place: int, was: int | None) -> None:
        """The other of its pair becomes the other allele."""
        name = plain(self.columns[place])
        partners = (self.column(b if name == a else a) for a, b in AMBIGUOUS if name in (a, b))
        partner = was if self.roles.get("other_allele") == place else max(partners, default=-1)
        self.roles |= {"other_allele": partner} if partner is not None and partner >= 0 else {}

    def _check_site(self) -> None:
        if "effect_allele" not in self.roles and not self.layout.alleles_in_name:
            for a, b in (map(self.column, pair) for pair in AMBIGUOUS):
                if min(a, b) >= 0:
                    first, second = self.columns[a], self.columns[b]
                    raise InputError(
                        f"{self._path}: the effect may be for {first} or for {second}, since "
                        f"programs differ. Say which with --effect-allele {first} or "
                        f"--effect-allele {second}, or in the column effect_allele of the sheet"
                    )
            raise InputError(
                f"{self._path} has no column for the effect allele; {self._listing()}. Name one in "
                "the column effect_allele of the studies sheet"
            )
        if not self.has_positions:
            self.roles.pop("position", None)
        if not self.has_positions and "rsid" not in self.roles:
            raise InputError(f"{self._path} has neither names nor positions; {self._listing()}")

    @property
    def has_both_alleles(self) -> bool:
        return "other_allele" in self.roles or self.layout.alleles_in_name

    @property
    def has_positions(self) -> bool:
        return "chromosome" in self.roles and "position" in self.roles

    def _listing(self) -> str:
        return "its columns are " + ", ".join(filter(None, self.columns[:40]))


def one_trait(path: Path, traits: Sequence[str], chosen: str | None) -> str:
    """The only one, or else the ``chosen`` one."""
    if len(traits) == 1 or chosen in traits:
        return traits[0] if len(traits) == 1 else str(chosen)
    raise InputError(
        f"{path} has the traits {', '.join(traits[:10]) or '(none)'}; choose one with --trait"
    )
