"""The lists of variants and people beside PLINK's genotypes."""

import re
from collections.abc import Iterator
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
    names, n_read, wanted = default, 0, wanted or needed
    with open_text(path) as stream:
        while text := stream.read(BLOCK):
            text += stream.readline().removesuffix("\n") + "\n"
            for header in re.findall(r"(?m)^#(?!#)(.*)", re.match(r"(?:#.*\n|\s*\n)*", text)[0]):  # type: ignore[index]
                names = header.upper().split()
            places = {name: names.index(name) if name in names else ABSENT for name in needed}
            position = places.get("POS", -1)
            columns, rows, widths, positions = split_lines(
                text, [places[name] for name in wanted], position
            )
            faults = {
                f"it needs the columns {', '.join(needed)}": widths <= max(places.values()),
                "its position is not a number": (positions < 0) & (position >= 0),
                f"it is a row of over {len(names)} cells; IDs hold no spaces": (widths > len(names))
                & ("POS" in names and names[-1] in needed),
            }
            for problem, flags in faults.items():
                for row in rows[flags][:1]:
                    raise InputError(f"{path}, line {n_read + row + 1}: {problem}")
            if len(rows):
                yield [
                    positions if x == "POS" else own for x, own in zip(wanted, columns, strict=True)
                ]
            n_read += text.count("\n")
