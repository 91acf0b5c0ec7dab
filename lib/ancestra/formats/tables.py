"""Small tables with named columns: sheets, labels, legends and maps."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np

from ancestra.core.arrays import Floats
from ancestra.core.errors import InputError
from ancestra.formats.text import FORMULA, SEPARATORS, open_text, quoted, split

MAX_TITLE_LINES, ROWS_AT_ONCE = 50, 500
LONGEST_NAME = 255  # in an array of text, every name takes the room of the longest
MISSING = ("", "NA", "#NA", "N/A", "#N/A")
GROUPED = r"[1-9]\d{0,2}([,.'\s]\d{3})+"  # digits in thousands


@dataclass(frozen=True)
class Table:
    """Cells as text, under our names for the columns, with each row's line and the header."""

    path: Path
    columns: dict[str, list[str]]
    lines: list[int]
    header: list[str]

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}: {problem}")

    def names(self, name: str) -> list[str]:
        """A column of IDs or labels, which are short."""
        cells = self.columns[name]
        if len(longest := max(cells, key=len)) > LONGEST_NAME:
            problem = f"the {name} {quoted(longest)} has over {LONGEST_NAME} characters"
            raise self.error(cells.index(longest), problem)
        return cells

    def filled(self, name: str, missing: Collection[str] = MISSING) -> list[str]:
        """A column of names that may have no empty cell."""
        cells = self.names(name)
        for row, cell in enumerate(cells):
            if cell.upper() in missing:
                raise self.error(row, f"the {name} is missing")
        return cells

    def unique(self, name: str) -> list[str]:
        """A column that may have no empty or repeated cell."""
        cells, first = self.filled(name, missing=[""]), dict[str, int]()
        for row, cell in enumerate(cells if len(set(cells)) < len(cells) else ()):
            if first.setdefault(cell, row) != row:
                earlier = self.lines[first[cell]]
                raise self.error(row, f"the {name} {quoted(cell)} is also on line {earlier}")
        # Our own tables put an apostrophe before a name that a spreadsheet would run.
        return [
            cell[1:] if cell[0] == "'" and re.match(FORMULA, cell[1:]) else cell for cell in cells
        ]

    def groups(self, name: str, missing: Collection[str] = MISSING) -> list[str]:
        """A column of group names, where two that differ only in case or width are a slip."""
        spelling: dict[str, str] = {}
        cells = [normalize("NFC", cell) for cell in self.filled(name, missing)]
        for row, cell in enumerate(cells):
            if (other := spelling.setdefault(normalize("NFKC", cell).casefold(), cell)) != cell:
                problem = f"the {name} {quoted(cell)} is spelled {quoted(other)} above"
                raise self.error(row, f"{problem}; use one spelling")
        return cells

    def numbers(self, name: str) -> Floats:
        """A column of finite numbers, written with a decimal point or a decimal comma."""
        values = as_numbers(self.columns[name])
        for bad in np.flatnonzero(np.isnan(values))[:1]:
            cell = self.columns[name][bad]
            fix = "; remove its separators of thousands" * bool(re.match(GROUPED, cell))
            raise self.error(bad, f"the {name} {quoted(cell)} is not a number{fix}")
        return values

    def check_commas(self, name: str, numbers: Floats) -> None:
        """A comma in one of a column's ``numbers`` is a decimal one, unless it may group them."""
        cells, is_number = self.columns[name], np.isfinite(numbers)
        if "," not in "".join(cells):
            return
        rows = [row for row, cell in enumerate(cells) if "," in cell and is_number[row]]
        grouped = all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cells[row]) for row in rows)
        if rows and grouped and len(rows) < is_number.sum():
            problem = "may have a decimal comma or one for thousands; remove those"
            raise self.error(rows[0], f"the {name} {quoted(cells[rows[0]])} {problem}")

    def integers(self, name: str) -> np.ndarray:
        """A column of whole numbers."""
        values = self.numbers(name)
        grouped = [cell[-4:] in (".000", ",000") for cell in self.columns[name]]  # 20 or 20000?
        for bad in np.flatnonzero((values % 1 != 0) | (np.abs(values) > 2**53) | grouped)[:1]:
            cell = quoted(self.columns[name][bad])
            raise self.error(bad, f"the {name} {cell} is not a plain whole number")
        return values.astype(np.int64)


def read_table(
    path: Path,
    aliases: Mapping[str, Collection[str]],
    required: Collection[str],
    unnamed: Mapping[int, tuple[str, ...]] | None = None,
    *,
    exact: Collection[str] = (),
    fix: str = "add one",
) -> Table:
    """Find the header by its required columns, and read the known columns below it.

    ``aliases`` gives the spellings of each column as :func:`plain` gives them. A cell that is
    one of the names in ``exact`` goes before those. A file without a header is read by ``unnamed``,
    which gives the columns for each width.
    """
    with open_text(path) as stream:
        lines = [(n, line) for n, line in enumerate(stream, 1) if line.strip(' \t\n,;"')]
    found = _find_header(path, lines, aliases, required, exact) or _by_width(lines, unnamed or {})
    if not found:
        wanted = ", ".join(repr(next(iter(aliases[name]))) for name in required)
        where = f" in its first {MAX_TITLE_LINES} lines" * (len(lines) > MAX_TITLE_LINES)
        raise InputError(f"{path} has no header row that names {wanted}{where}; {fix}")
    start, separator, names = found
    rows = [(n, line) for n, line in lines[start:] if not line.startswith("#")]
    if not rows:
        raise InputError(f"{path} has a header but no rows")
    known: dict[int, list[str]] = {i: [] for i, name in enumerate(names) if name in aliases}
    for first in range(0, len(rows), ROWS_AT_ONCE):
        cells = _cells(path, rows[first : first + ROWS_AT_ONCE], separator, len(names))
        for i, column in known.items():
            column += [row[i].strip() for row in cells]
    header = split(lines[start - 1][1], separator) if start else []
    return Table(path, {names[i]: own for i, own in known.items()}, [n for n, _ in rows], header)


def _cells(path: Path, rows: list[tuple[int, str]], separator: str, width: int) -> list[list[str]]:
    """Each row's, filled up to ``width``."""
    found = [line.split(None if separator == " " else separator) for _, line in rows]
    for cells, (n, line) in zip(found, rows, strict=True):
        if len(cells) == width and '"' not in line:
            continue
        if line.count('"') % 2 and re.search(rf'(^|{separator})"[^"]*$', line):
            raise InputError(f"{path}, line {n}: a quoted cell does not end on its line")
        cells[:] = split(line, separator)
        # Between blanks, nothing shows which cell of a short row is the empty one.
        if len(cells) > width or (separator == " " and 1 < len(cells) < width):
            raise InputError(f"{path}, line {n}: expected {width} cells, found {len(cells)}")
        cells += [""] * (width - len(cells))
    return found


def as_numbers(cells: Sequence[str]) -> Floats:
    """With a decimal point or comma. NaN stands for text, and for what is too large to square."""
    text, found = "\n".join(cells).replace(",", ".").replace("−", "-").replace("_", " "), []
    for cell in text.split("\n"):
        try:
            found.append(float(cell))
        except ValueError:
            found.append(np.nan)
    return np.where(np.abs(values := np.array(found)) < 1e150, values, np.nan)


def plain(name: str) -> str:
    """A column's name in lower case, without punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


Layout = tuple[int, str, list[str]]  # the first row of data, the separator, the columns


def _find_header(
    path: Path,
    lines: list[tuple[int, str]],
    aliases: Mapping[str, Collection[str]],
    required: Collection[str],
    exact: Collection[str],
) -> Layout | None:
    """The line that names most columns. A title may happen to hold one of their words."""
    name_of = {alias: name for name, spellings in aliases.items() for alias in spellings}
    best, best_rank = None, (0, 0.0)
    for index, (n, line) in enumerate(lines[:MAX_TITLE_LINES]):
        # A header with another separator may have spaces in its names.
        present = [mark for mark in SEPARATORS if mark != " " and mark in line.strip()]
        for separator in present or ["\t", " "]:
            cells = [cell.lstrip("#") for cell in split(line, separator)]
            taken = set(cells) & set(exact)
            guesses = (name_of.get(plain(cell), "") for cell in cells)
            names = [
                cell if cell in taken else guess * (guess not in taken)
                for cell, guess in zip(cells, guesses, strict=True)
            ]
            known = [name for name in names if name]
            rank = (len(set(known)), len(known) / max(len(names), 1))
            if set(required) <= set(known) and rank > best_rank:
                best, best_rank = (n, known, (index + 1, separator, names)), rank
    if best is None:
        return None
    n, known, layout = best
    for name in known:
        if known.count(name) > 1:
            raise InputError(f"{path}, line {n}: two columns could be the {name}; rename one")
    return layout


def _by_width(
    lines: list[tuple[int, str]], unnamed: Mapping[int, tuple[str, ...]]
) -> Layout | None:
    for separator in SEPARATORS if lines else ():
        if names := unnamed.get(len(split(lines[-1][1], separator))):
            return 0, separator, list(names)
    return None
