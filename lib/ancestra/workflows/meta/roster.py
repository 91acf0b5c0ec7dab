"""Which studies there are: their files, their names, and what the sheet says of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ancestra.core.effects import MAX_STUDIES
from ancestra.core.errors import InputError
from ancestra.core.workers import map_in_order
from ancestra.formats.sheet import Listed, read_sheet
from ancestra.formats.sumstats.reading import Choices
from ancestra.formats.sumstats.spool import Spool
from ancestra.formats.sumstats.study_file import Rules, StudyFile
from ancestra.formats.text import quoted, require_file

SUFFIXES = r"(\.(tsv|txt|csv|tbl|out|vcf|parquet|b?gz|bz2|xz|zst))+$"
# Studies are named by the first of these that tells their files apart.
NAMERS: list[Callable[[Path], str]] = [
    lambda path: path.name.split(".")[0] or path.name,
    lambda path: re.sub(SUFFIXES, "", path.name, flags=re.I),
    lambda path: path.name,
    lambda path: path.resolve().parent.name,
    str,
]


@dataclass
class Study:
    """One column of the meta-analysis: a file, or the ancestry ``label`` of one.

    ``source`` is the file's place among the files.
    """

    name: str
    source: int
    file: StudyFile
    label: str
    cluster: str | None
    exposure: str | None
    spool: Spool = None  # type: ignore[assignment]
    n_rows: int = 0
    inflation: float = 1


def open_studies(
    files: Sequence[Path], sheet: Path | None, choices: Choices, rules: Rules, threads: int | None
) -> list[Study]:
    """In the order of ``files``, or of the sheet if that alone names them."""
    rows = read_sheet(sheet) if sheet else []
    listed = _match(files, rows, sheet) if files else _files_of(rows, sheet)
    _check_count(len(listed))

    def opened(source: int) -> list[Study]:
        path, row = listed[source]
        own = replace(
            row.choices,
            trait=row.choices.trait or choices.trait,
            effect_allele=choices.effect_allele,
        )
        file, studies = StudyFile(path, own, rules), []
        for label in file.labels:
            name = f"{row.study}:{label}" if label else row.study
            cluster = (label or row.cluster) if row.cluster else None
            studies.append(Study(name, source, file, label, cluster, row.exposure))
        return studies

    studies = [study for own in map_in_order(opened, range(len(listed)), threads) for study in own]
    _check_count(len(studies))  # a file may hold several
    return studies


def _check_count(n_studies: int) -> None:
    if n_studies > MAX_STUDIES:
        raise InputError(f"at most {MAX_STUDIES:,} studies are supported; got {n_studies:,}")


def _files_of(rows: list[Listed], sheet: Path | None) -> list[tuple[Path, Listed]]:
    if not rows:
        raise InputError("give the studies' files, a sheet that lists them, or --metasoft")
    if lacking := [row.study for row in rows if not row.file]:
        raise InputError(f"{sheet} has no file for {quoted(lacking[0])}; add it, or give the files")
    return [(row.file, row) for row in rows if row.file]


def _match(
    files: Sequence[Path], rows: list[Listed], sheet: Path | None
) -> list[tuple[Path, Listed]]:
    places = [require_file(path).resolve() for path in files]
    if twice := [x for x, place in zip(files, places, strict=True) if places.count(place) > 1]:
        raise InputError(f"{twice[0]} is given twice; give each study once")
    every = ([*map(namer, files)] for namer in NAMERS)
    namings = [names for names in every if len(set(names)) == len(names)]
    own_files = [row.file and row.file.resolve() for row in rows]
    found = [
        [row for row, own in zip(rows, own_files, strict=True) if own == place]
        or [row for name in names for row in rows if row.study == name][:1]
        for place, *names in zip(places, *namings, strict=True)
    ]
    used = {row.study for own in found for row in own}
    spare, listed = [row.study for row in rows if row.study not in used], []
    for path, name, own in zip(files, namings[0], found, strict=True):
        if not own and (spare or (rows and rows[0].cluster)):
            others = f", and no file for {quoted(spare[0])}" if spare else ""
            raise InputError(f"{sheet} has no row for {path}{others}; add a study {quoted(name)}")
        listed += [(path, row) for row in own or [Listed(name)]]
    return listed
