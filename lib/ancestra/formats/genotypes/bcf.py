"""Calls and dosages from BCF 2.2, as the VCF specification lays it out.

htslib is not used, because it ends the process on some damaged records.
"""

import re
import struct
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from isal.igzip_lib import IsalError
from xopen import xopen

from ancestra.core.arrays import Booleans, Integers, Singles
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.variants import Variants
from ancestra.formats.genotypes.source import Batch, GenotypeFile, Site, completed, in_batches
from ancestra.formats.text import LONGEST_LINE, quoted, require_whole

MAGIC = b"BCF\2\2"
FIXED = struct.Struct("<ii10xHI")  # contig, position, alleles; samples and fields in one word
NOTHING, TEXT = 0, 7
TYPES = {
    code: np.dtype(name)
    for code, name in [(NOTHING, "S1"), (1, "i1"), (2, "<i2"), (3, "<i4"), (5, "<f4"), (TEXT, "S1")]
}
# Bytes that break the format show as one of these, whichever step meets them.
DAMAGE = (ValueError, LookupError, struct.error, EOFError, OSError, zlib.error, IsalError)


class Record(NamedTuple):
    """``fields`` has an array of shape ``(n_people, n_values)`` for each key of FORMAT."""

    place: str
    fields: dict[str, np.ndarray]


class BcfFile(GenotypeFile):
    def __init__(self, path: Path) -> None:
        require_whole(path)
        try:
            with closing(_parts(path)) as parts:
                *lines, columns = next(parts).rstrip(b"\0\r\n").decode(errors="replace").split("\n")
            _require(columns.startswith("#CHROM\t"))
            self._contigs = _dictionary(lines, "contig", {})
            names = _dictionary(lines, "FILTER|INFO|FORMAT", {"PASS": 0})
            formats = _dictionary(lines, "FORMAT", {}).values()
            self._keys = {number: name for number, name in names.items() if name in formats}
        except DAMAGE:  # type: ignore[misc]
            raise InputError(
                f"{path} is not a readable BCF file: its header is damaged, or not of BCF 2.2"
            ) from None
        super().__init__(path, columns.split("\t")[9:])

    def _records(self, size: int) -> Iterator[Batch]:
        return in_batches(self._sites(), size)

    def _sites(self) -> Iterator[tuple[Site, Record]]:
        parts, place = islice(_parts(self.path), 1, None), "its header"
        try:
            for shared, own in zip(parts, parts, strict=True):
                site, n_fields = self._site(shared)
                fields, place = self._fields(own, n_fields), f"{site[0]}:{site[1]}"
                yield site, Record(place, fields)
        except DAMAGE:  # type: ignore[misc]
            raise InputError(f"{self.path} is damaged or cut short after {place}") from None

    def _site(self, data: bytes) -> tuple[Site, int]:
        contig, position, n_alleles, counts = FIXED.unpack_from(data)
        n_fields, n_people = divmod(counts, 1 << 24)
        _require(position >= -1 and n_people == len(self.samples))
        values = _Values(data, FIXED.size)
        name, ref, *alts = (values.text() for _ in range(1 + n_alleles))
        return (self._contigs[contig], position + 1, name, ref, ",".join(alts) or "."), n_fields

    def _fields(self, data: bytes, n_fields: int) -> dict[str, np.ndarray]:
        values = _Values(data)
        fields = {
            self._keys[values.integer()]: values.table(len(self.samples)) for _ in range(n_fields)
        }
        _require(values.at == len(data) and len(fields) == n_fields)
        return fields

    def _has_dosages(self, record: Record) -> bool:
        return "DS" in record.fields

    def _decode(self, variants: Variants, records: np.ndarray, want_dosages: bool) -> Genotypes:
        shape = len(records), len(self.samples)
        alleles, unphased = np.empty((*shape, 2), np.int8), np.empty(shape, bool)
        has_calls = np.array(["GT" in record.fields for record in records])
        for row in np.flatnonzero(has_calls).tolist():
            alleles[row], unphased[row] = self._calls(records[row])
        called = Genotypes(variants, alleles, unphased)
        if has_calls.all() and not want_dosages:
            return called
        dosages = np.full(shape, np.nan, np.float32)
        for row, record in enumerate(records):
            if "DS" in record.fields:
                dosages[row] = self._dosages(record)
            elif not has_calls[row]:
                raise self._error(record, "it has neither GT nor DS")
        return completed(called, dosages, has_calls)

    def _calls(self, record: Record) -> tuple[Integers, Booleans]:
        """An allele a is written 2 (a + 1), and 1 more if it is phased with the one before."""
        codes, expected = record.fields["GT"], "a GT of one or two alleles that are 0, 1 or ."
        if codes.dtype.kind != "i" or not codes.shape[1]:
            raise self._error(record, f"every sample needs {expected}")
        if codes.shape[1] > 2:
            self._refuse(record, codes[:, 2:] != _padding(codes), expected)
            codes = codes[:, :2]
        if codes.shape[1] == 1 or codes.min() < 0:
            first, last = codes[:, 0], codes[:, -1]
            codes = np.column_stack([first, np.where(last == _padding(codes), first, last)])
            codes[_absent(codes).all(axis=1)] = 0
        self._refuse(record, (codes < 0) | (codes > 5), expected)
        alleles = (codes >> 1) - 1
        return alleles, (alleles[:, 0] + alleles[:, 1] == 1) & (codes[:, 1] & 1 == 0)

    def _dosages(self, record: Record) -> Singles:
        values, expected = record.fields["DS"], "a DS from 0 to 2"
        if values.dtype.kind == "S" or values.shape[1] != 1:
            raise self._error(record, f"every sample needs {expected}")
        values = np.where(_absent(values), np.float32("nan"), values)
        self._refuse(record, (values < 0) | (values > 2.001), expected)
        return values[:, 0]

    def _refuse(self, record: Record, wrong: Booleans, expected: str) -> None:
        if wrong.any():
            sample = quoted(self.samples[wrong.any(axis=1).argmax()])
            raise self._error(record, f"the sample {sample} needs {expected}")

    def _error(self, record: Record, problem: str) -> InputError:
        return InputError(f"{self.path}, {record.place}: {problem}")


class _Values:
    """Typed values in turn. Each starts with a byte of its length and its type."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data, self.at = data, at

    def text(self) -> str:
        kind, size = self._descriptor()
        text = self._take(size).rstrip(b"\0").decode()
        _require(kind == TEXT and min(text, default=" ") >= " ")
        return text or "."

    def integer(self) -> int:
        (descriptor,) = self._take(1)
        _require(descriptor in (0x11, 0x12, 0x13))
        return int.from_bytes(self._take(TYPES[descriptor & 15].itemsize), "little", signed=True)

    def table(self, n_people: int) -> np.ndarray:
        kind, size = self._descriptor()
        _require(kind != NOTHING or not size)
        data = self._take(n_people * size * TYPES[kind].itemsize)
        return np.frombuffer(data, TYPES[kind]).reshape(n_people, size)

    def _descriptor(self) -> tuple[int, int]:
        size, kind = divmod(self._take(1)[0], 16)
        return kind, self.integer() if size == 15 else size

    def _take(self, size: int) -> bytes:
        start, self.at = self.at, self.at + size
        _require(start <= self.at <= len(self._data))
        return self._data[start : self.at]


def _absent(values: np.ndarray) -> Booleans:
    return np.isnan(values) if values.dtype.kind == "f" else values <= _padding(values)


def _padding(integers: np.ndarray) -> int:
    """What fills up a short list, such as a haploid call. The number below it means missing."""
    return np.iinfo(integers.dtype).min + 1


def _dictionary(lines: list[str], kinds: str, numbers: dict[str, int]) -> dict[int, str]:
    """Records give names by number: a line's IDX, or else the next that is free."""
    n_names = len(numbers)
    for line in lines:
        if found := re.match(rf"##(?:{kinds})=<(.*)>", line):
            own = dict(re.findall(r'\b(\w+) *= *("(?:\\.|[^"\\])*"|[^,]*)', found[1]))
            number = numbers.setdefault(own["ID"].strip(), int(own.get("IDX", n_names)))
            n_names = max(n_names, number + 1)
    _require(len(set(numbers.values())) == len(numbers) and "".join(numbers).isprintable())
    return {number: name for name, number in numbers.items()}


def _parts(path: Path) -> Generator[bytes, None, None]:
    """The header's text; then for each record, its site's bytes and its samples'."""
    with xopen(path, "rb", threads=0) as stream:
        magic, size = struct.unpack("<5sI", stream.read(9))
        _require(magic == MAGIC)
        yield _read(stream, size)
        while sizes := stream.read(8):
            yield from (_read(stream, size) for size in struct.unpack("<II", sizes))


def _read(stream: BinaryIO, size: int) -> bytes:
    _require(size <= LONGEST_LINE and len(data := stream.read(size)) == size)
    return data


def _require(is_sound: bool) -> None:
    if not is_sound:
        raise ValueError("the bytes are not BCF")
