"""The lists of variants and people beside PLINK's genotypes."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

from ancestra.core.errors import InputError
from ancestra.formats.genotypes._plink_text import split_lines
from ancestra.formats.text import open_text

ABSENT = 10_000  # the place of a column that no row reaches
BLOCK = 500_000  # characters


def read_columns(
    path: Path, default: list[str], needed: list[str], wanted: list[str] | None = None
) -> Iterator[list[np.ndarray]]:
    """The ``wanted`` columns of each block of lines, or else all that are ``needed``.

    POS is numbers. A line above the rows that starts with one # names the columns.
    """
    names, n_read, has_rows, wanted = default, 0, False, wanted or needed
    with open_text(path) as stream:
        while text := stream.read(BLOCK):
            text += stream.readline().removesuffix("\n") + "\n"
            if not has_rows:
                names = _header(text) or names
            places = {name: names.index(name) if name in names else ABSENT for name in needed}
            position = places.get("POS", -1)
            columns, rows, widths, positions = split_lines(
                text, [places[name] for name in wanted], position
            )
            too_wide = (widths > len(names)) & ("POS" in names)
            if too_wide.any() and "INFO" in names and names[-1] not in needed:
                # INFO may hold spaces, which do no harm behind the needed cells.
                lines, n_cells = text.split("\n"), max(places.values()) + 1
                heads = (lines[row].split("\t")[:n_cells] for row in rows[too_wide])
                too_wide[too_wide] = [" " in "".join(cells) for cells in heads]
            faults = {
                f"it needs the columns {', '.join(needed)}": widths <= max(places.values()),
                "its position is not a number": (positions < 0) & (position >= 0),
                f"it is a row of over {len(names)} cells; IDs hold no spaces": too_wide,
            }
            for problem, flags in faults.items():
                for row in rows[flags][:1]:
                    raise InputError(f"{path}, line {n_read + row + 1}: {problem}")
            if len(rows):
                has_rows = True
                yield [
                    positions if x == "POS" else own for x, own in zip(wanted, columns, strict=True)
                ]
            n_read += text.count("\n")


def _header(text: str) -> list[str]:
    above = takewhile(lambda line: line[:1] == "#" or not line.strip(), text.split("\n"))
    headers = [line for line in above if line[:1] == "#" and line[:2] != "##"]
    return headers[-1][1:].upper().split() if headers else []
