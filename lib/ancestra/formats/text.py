"""Open text files, plain or compressed, and split lines as people really save them."""

import csv
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from isal.igzip_lib import IsalError
from xopen import xopen

from ancestra.core.errors import InputError

SEPARATORS = ("\t", " ", ";", ",")  # a space stands for any run of white space
# Text that a spreadsheet would run, unless an apostrophe is put before it.
FORMULA = r"^([-=+@].)"
LONGEST_LINE = 250_000_000  # bytes; a VCF of two million people has lines of about 60 MB
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
UNWATCHED = 4_000_000  # bytes after a line end, in which we do not look for the next


class _EndedLines(io.RawIOBase):
    """Refuse a line with no end, before whoever reads lines has filled the memory with it."""

    def __init__(self, stream: Any, path: Path) -> None:
        self._stream, self._path, self._n_since_end = stream, path, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self._n_since_end += size
        if self._n_since_end > UNWATCHED and b"\n" in bytes(buffer[:size]):
            self._n_since_end = 0
        if self._n_since_end > UNWATCHED + LONGEST_LINE:
            raise line_too_long(self._path, LONGEST_LINE)
        return size


def line_too_long(path: Path, limit: int) -> InputError:
    return InputError(
        f"{path} has a line without an end in {limit:,} bytes, which is the limit; check that it "
        "is the right file, and save it with Unix line ends"
    )


def require_file(path: Path) -> Path:
    """Refuse a path that is absent, a folder or a pipe."""
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}")
    return path


def require_whole(path: Path) -> Path:
    """The same, and refuse a file of bgzip's that was cut between two blocks and seems whole."""
    with require_file(path).open("rb") as stream:
        start = stream.read(14)
        stream.seek(max(stream.seek(0, os.SEEK_END) - len(BGZF_END), 0))
        if start[:4] + start[12:] == BGZF_END[:4] + b"BC" and stream.read() != BGZF_END:
            raise InputError(
                f"{path} seems cut short: it lacks bgzip's closing block. Copy it again, or if it "
                "is whole, compress it again"
            )
    return path


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Open a file, plain or compressed. Faults met while reading become errors that name it."""
    try:
        with xopen(require_whole(path), "rb", threads=0) as stream:
            yield io.BufferedReader(_EndedLines(stream, path), 1 << 18)
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as plain text in UTF-8") from None
    except (EOFError, OSError, zlib.error, IsalError) as error:  # type: ignore[misc]
        raise InputError(f"{path} cannot be read to its end ({error}); copy it again") from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The same, as UTF-8 text."""
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, "utf-8-sig")


def split(line: str, separator: str) -> list[str]:
    """The cells of one line, without quotes, surrounding blanks or empty cells at the end."""
    if separator == " ":
        line = " ".join(line.split())
    cells = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def quoted(text: str) -> str:
    """Users' text for a message: escaped, and short."""
    return repr(text if len(text) <= 40 else text[:40] + "...")
