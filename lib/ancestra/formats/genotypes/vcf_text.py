"""The lines of a VCF file, plain or compressed."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ancestra.core.arrays import Singles
from ancestra.core.errors import InputError
from ancestra.formats.genotypes._vcf import read_field
from ancestra.formats.genotypes.source import Site
from ancestra.formats.text import open_bytes, quoted

FIXED_COLUMNS, BLOCK = 9, 1 << 21
FIXED = re.compile(rb"[^\t]+\t\d{1,18}\t(?:[^\t]*\t){7}")


class Record(NamedTuple):
    """A line's ``text`` has its samples' cells from ``start``, with the FORMAT ``fields``."""

    line: int
    site: Site
    fields: list[str]
    text: bytes
    start: int


class VcfText:
    """``header`` has the lines that start with ##."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.header: list[str] = []
        for _, line in self._lines():
            if not line.startswith(b"##"):
                break
            self.header.append(line.decode(errors="replace"))
        else:
            line = b""
        if not line.startswith(b"#CHROM\t"):
            raise InputError(f"{path} is not a VCF file: it has no #CHROM line split by tabs")
        self.samples = _samples(line)

    def records(self) -> Iterator[Record]:
        for number, text in self._lines():
            if text.startswith(b"#CHROM\t") and _samples(text) != self.samples:  # joined files
                raise InputError(f"{self.path}, line {number}: its samples differ from those above")
            if text.startswith(b"#"):
                continue
            if not (fixed := FIXED.match(text)):
                raise InputError(f"{self.path}, line {number}: it is malformed or cut short")
            columns = fixed[0].decode(errors="replace").split("\t")
            site = columns[0], int(columns[1]), columns[2], columns[3], columns[4]
            yield Record(number, site, columns[8].split(":"), text, fixed.end())

    def numbers(self, record: Record, field: str, out: Singles, highest: float) -> None:
        """Read a field whose values run from 0 to ``highest``."""
        fault = read_field(record.text, record.start, record.fields.index(field), out)
        beyond = np.flatnonzero((out < 0) | (out > highest + 1e-3)) if fault < 0 else [fault]
        for person in beyond[:1]:
            raise self.error(record, person, f"a {field} from 0 to {highest:g}")

    def error(self, record: Record, person: int, expected: str) -> InputError:
        cells = record.text[record.start :].decode(errors="replace").split("\t")
        problem = f"it has {len(cells):,} samples where the header has {len(self.samples):,}"
        if len(cells) == len(self.samples):
            sample, cell = quoted(self.samples[person]), quoted(cells[person])
            problem = f"the sample {sample} needs {expected}; got {cell}"
        return InputError(f"{self.path}, line {record.line}: {problem}")

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        with open_bytes(self.path) as stream:
            # In memory, Python finds the end of a long line many times faster.
            blocks = iter(lambda: stream.read(BLOCK) + stream.readline(), b"")
            for number, line in enumerate(chain.from_iterable(map(io.BytesIO, blocks)), 1):
                if text := line.rstrip().removeprefix(b"\xef\xbb\xbf"):
                    yield number, text


def _samples(header: bytes) -> list[str]:
    return header.decode(errors="replace").split("\t")[FIXED_COLUMNS:]
