"""How a study's file is written: its header, its separator, and its blocks of lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, product
from pathlib import Path
from statistics import mode

from ancestra.core.errors import InputError
from ancestra.formats.parquet import is_parquet, parquet_chunks
from ancestra.formats.sumstats.frames import as_cells, as_lines
from ancestra.formats.sumstats.layouts import LAYOUTS, USUAL
from ancestra.formats.tables import plain
from ancestra.formats.text import SEPARATORS, line_too_long, open_bytes, split

BLOCK_BYTES, LONGEST_LINE = 1 << 21, 1 << 22
UNENDED = b" \r \n"  # blanks to a parser, and a mark to whoever asks if the file was cut short
MOST_TITLE_LINES, SAMPLE_LINES = 50, 200
KNOWN = {
    plain(name)
    for words in chain(USUAL.values(), (x.marks for x in LAYOUTS))
    for name in words.split()
}


@dataclass(frozen=True)
class Dialect:
    """The header is line ``n_above`` of the file. ``sample`` has the cells of the first rows."""

    columns: list[str]
    header_line: bytes
    n_above: int
    separator: str
    sample: list[list[str]]
    decimal: str = "."
    digit_alleles: bool = False
    mt_is_25: bool = False

    @property
    def holds_genotypes(self) -> bool:
        return "FORMAT" in self.columns and any(cell[:2] == "GT" for cell in self.sample[0][8:9])

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.sample if 0 <= column < len(row)]


def find_dialect(path: Path, own_names: set[str]) -> Dialect:
    """The header is the line that names most known columns, or those in ``own_names``."""
    if is_parquet(path):
        return _parquet_dialect(path)
    start = _start(path).removeprefix(b"\xef\xbb\xbf")
    first = re.match(rb"(?:##.*\n)*", start)[0].count(b"\n")  # type: ignore[index]
    lines = start.split(b"\n", first + MOST_TITLE_LINES + SAMPLE_LINES)[:-1]
    if any(b"\0" in line for line in lines[:2]):
        raise InputError(f"{path} is not UTF-8 text; save it as plain text in UTF-8")
    texts = [line.decode(errors="replace") for line in lines]
    known, plain_once = KNOWN | own_names, cache(plain)

    def rank(index: int, separator: str) -> tuple[int, int, bool]:
        width, below = len(split(texts[index], separator)), islice(_rows_below(texts, index), 10)
        return sum(len(split(line, separator)) == width for line in below), -index, separator != " "

    pairs = product(range(first, min(first + MOST_TITLE_LINES, len(texts))), SEPARATORS)
    n_known = {
        (index, mark): len(known.intersection(map(plain_once, split(texts[index], mark))))
        for index, mark in pairs
        if mark in texts[index] or mark == " "
    }
    if (most := max(n_known.values(), default=0)) < 2:
        raise InputError(
            f"{path} has no header with the usual names of columns. Name them in the studies "
            "sheet; or, if it is METASOFT's input, give it with --metasoft"
        )
    index, separator = max((x for x in n_known if n_known[x] == most), key=lambda x: rank(*x))
    columns = split(texts[index], separator)
    sample = [split(line, separator) for line in _rows_below(texts, index)]
    if not sample:
        raise InputError(f"{path} has a header but no rows")
    if all(len(row) == len(columns) + 1 and row[0].isdecimal() for row in sample):
        columns = ["", *columns]  # R's row names
    return Dialect(columns, lines[index].rstrip(), index + 1, separator, sample, _decimal(sample))


def _parquet_dialect(path: Path) -> Dialect:
    """That of its rows as lines. They count from 2, as if below a header."""
    frame = next(parquet_chunks(path, SAMPLE_LINES, most=SAMPLE_LINES))
    if frame.is_empty():
        raise InputError(f"{path} has a header but no rows")
    text = as_lines(dict(enumerate(map(as_cells, frame))), *frame.shape).decode(errors="replace")
    sample = [split(line, "\t") for line in text.split("\n")[:-1]]
    columns = [*map(str.strip, frame.columns)]
    return Dialect(columns, "\t".join(columns).encode(), 1, "\t", sample, _decimal(sample))


def _decimal(sample: list[list[str]]) -> str:
    cells = "\n".join(chain.from_iterable(sample))
    return mode(re.findall(r"(?im)^[-+]?0([.,])\d+(?:e.*)?$", cells) or ".")


def _start(path: Path) -> bytes:
    """Enough lines for the titles, the header and the sample, if one block holds them."""
    start = b""
    for block in blocks(path, 0, BLOCK_BYTES // 32):
        start += block
        n_lines = start.count(b"\n") - start.count(b"\n##")
        if n_lines > MOST_TITLE_LINES + SAMPLE_LINES or len(start) >= BLOCK_BYTES:
            break
    return start


def _rows_below(texts: list[str], index: int) -> Iterator[str]:
    return (line for line in texts[index + 1 :] if line.strip(' \t\r,;"') and line[0] != "#")


def blocks(path: Path, skipped: int, most: int = BLOCK_BYTES) -> Iterator[bytearray]:
    """Whole lines of a text file below the first ``skipped``, about ``most`` bytes at a time."""
    with open_bytes(path) as stream:
        for _ in range(skipped):
            stream.readline()
        while size := stream.readinto(block := bytearray(min(most, BLOCK_BYTES))):  # type: ignore[attr-defined]
            block[size:] = stream.readline(LONGEST_LINE + 1)
            if len(block) - block.rfind(b"\n", 0, size) - 1 > LONGEST_LINE:
                raise line_too_long(path, LONGEST_LINE)
            if b"\n" not in block and b"\r" in block[:-1]:
                raise InputError(f"{path} has a line without an end; save it with Unix line ends")
            if not block.endswith(b"\n"):
                block += UNENDED
            yield block
