"""Blocks of a study's file as sites and columns of numbers, and the rows that are malformed."""

import fnmatch
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from ancestra.core.arrays import Booleans, Floats, Integers
from ancestra.core.errors import InputError
from ancestra.formats.parquet import is_parquet, parquet_chunks
from ancestra.formats.sumstats import _rows, frames
from ancestra.formats.sumstats.dialect import UNENDED, blocks, find_dialect
from ancestra.formats.sumstats.layouts import SITE_ROLES
from ancestra.formats.sumstats.reading import VCF_KEYS, Choices, Reading, one_trait
from ancestra.formats.tables import plain
from ancestra.formats.text import quoted, split

MISSHAPEN = "wrong number of cells"
PARQUET_ROWS = 50_000
Block = bytearray | pl.DataFrame
Key = tuple[int, bool]  # a column, and whether its text is read as log10


class Parsed(NamedTuple):
    """``lines`` count from the block's start, and ``widths`` are the rows' numbers of cells."""

    block: bytearray
    n_lines: int
    lines: Integers
    widths: Integers
    sites: np.ndarray
    columns: dict[Key, Floats]
    faults: dict[str, Booleans]


class Parser:
    """``keep`` has the columns that must hold one of some values."""

    def __init__(self, path: Path, choices: Choices) -> None:
        self._path, self._is_trait_chosen = path, bool(choices.trait)
        dialect = find_dialect(path, set(map(plain, choices.columns.values())))
        if dialect.holds_genotypes:
            raise InputError(f"{path} holds genotypes, not results; see ancestra assoc")
        reading = self.reading = Reading(path, dialect.columns, choices)
        alleles = (reading.roles.get(role, -1) for role in ("effect_allele", "other_allele"))
        is_digit = any(cell in ("3", "4") for x in alleles for cell in dialect.cells(x))
        self.dialect = replace(dialect, digit_alleles=is_digit, mt_is_25=reading.layout.mt_is_25)
        self._places = [reading.roles.get(role, -1) for role in SITE_ROLES]
        self._places += reading.vcf_columns or (-1, -1)
        self.keep = {column: self._allowed(column, own) for column, own in reading.keep.items()}
        if reading.trait_column >= 0:
            traits = [*dict.fromkeys(dialect.cells(reading.trait_column))]
            self.keep[reading.trait_column] = (choices.trait or one_trait(path, traits, None),)

    def blocks(self) -> Iterator[Block]:
        if is_parquet(self._path):
            return parquet_chunks(self._path, PARQUET_ROWS)
        return blocks(self._path, self.dialect.n_above)

    def first_block(self, n_rows: int) -> Block:
        """No larger than about ``n_rows`` need."""
        if is_parquet(self._path):
            return next(parquet_chunks(self._path, n_rows, most=n_rows))
        length = max(len("\t".join(row)) + 1 for row in self.dialect.sample)
        return next(blocks(self._path, self.dialect.n_above, n_rows * length))

    def reason(self, column: int) -> str:
        """Why a row that fails ``keep`` in this column is set aside."""
        return f"{self.reading.columns[column]} is not {self.keep[column][0].rstrip('*')}"

    def parse(self, block: Block, keys: Collection[Key]) -> Parsed:
        """Any thread may call this."""
        if isinstance(block, bytearray):
            return self._parse_text(block, keys)
        series = dict(enumerate(block))
        ready = [key for key in keys if key[0] in series and frames.is_number(series[key[0]])]
        rest = [key for key in keys if key not in ready]
        wanted = {*self._places, *self.keep, *(column for column, _ in rest)}
        cells = {i: self._cells(column) for i, column in series.items() if i in wanted}
        parsed = self._parse_text(frames.as_lines(cells, *block.shape), rest)
        for column, as_log10 in ready:
            values = frames.as_numbers(series[column], as_log10)
            parsed.columns[column, as_log10] = values.take(parsed.lines - 1)
        return parsed

    def _cells(self, column: pl.Series) -> pl.Series:
        if (cells := frames.as_cells(column)) is None:
            raise InputError(
                f"{self._path}: its column {quoted(column.name)} must hold numbers or UTF-8 text; "
                f"got {column.dtype}"
            )
        return cells

    def _parse_text(self, block: bytearray, keys: Collection[Key]) -> Parsed:
        numeric, as_log10 = np.array([*keys], np.int32).reshape(-1, 2).T.copy()
        lines, widths, sites, values, words, n_lines = _rows.parse(
            block,
            self.dialect,
            np.array(self._places, np.int32),
            numeric,
            as_log10.astype(np.uint8),
            np.array([*self.keep], np.int32),
            _codes(VCF_KEYS if self.reading.vcf_columns else ()),
        )
        faults = {MISSHAPEN: widths != len(self.dialect.columns)}
        for (column, allowed), own in zip(self.keep.items(), words, strict=True):
            faults[self.reason(column)] = ~np.isin(own, _codes(allowed))
        faults["no effect allele"] = sites["effect"] == 0
        faults["the same allele twice"] = sites["effect"] == sites["other"]
        faults["neither a position nor a name"] = (sites["place"] == 0) & (sites["name"] == 0)
        columns = dict(zip(keys, values, strict=True))
        return Parsed(block, n_lines, lines, widths, sites, columns, faults)

    def trouble(self, rows: Parsed, needed: Collection[int]) -> tuple[int, str] | None:
        """A line that stops the run, and why. The ``needed`` columns may hold no text."""
        is_short = len(rows.widths) and rows.widths[-1] < len(self.dialect.columns)
        if is_short and rows.block.endswith(UNENDED) and rows.lines[-1] == rows.n_lines:
            return rows.n_lines, "the file ends early, within this row; copy it again"
        is_shaped, trait = ~rows.faults[MISSHAPEN], self.reading.trait_column
        is_open = trait >= 0 and not self._is_trait_chosen
        if is_open and len(lines := rows.lines[rows.faults[self.reason(trait)] & is_shaped]):
            return lines[0], "another trait starts here; choose one with --trait"
        is_text = {self.reading.roles.get("position", -1): rows.sites["place"] < 0}
        is_text |= {column: rows.columns[column, False] == np.inf for column in needed}
        for column, flags in is_text.items():
            if flags.any() and len(lines := rows.lines[flags & is_shaped]):
                return lines[0], self._not_a_number(rows.block.split(b"\n")[lines[0] - 1], column)
        return None

    def _allowed(self, column: int, patterns: tuple[str, ...]) -> tuple[str, ...]:
        """A pattern also stands for the cells of the first rows that fit it."""
        cells = dict.fromkeys(self.dialect.cells(column))
        return (*patterns, *(x for pattern in patterns for x in fnmatch.filter(cells, pattern)))

    def _not_a_number(self, line: bytearray, column: int) -> str:
        cells = split(line.decode(errors="replace"), self.dialect.separator)
        text = f" {quoted(cells[column])}" if 0 <= column < len(cells) else ""
        name = self.reading.columns[column] if column >= 0 else "position"
        marks = ", in a file with decimal commas" * (self.dialect.decimal == ",")
        return f"the {name}{text} is not a plain number{marks}"


def _codes(words: tuple[str, ...]) -> np.ndarray:
    return np.array([_rows.word_code(word.encode()) for word in words], np.uint64)
