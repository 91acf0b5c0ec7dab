"""Result tables as TSV, gzipped TSV or Parquet, written a chunk at a time."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count, groupby
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from xopen import xopen

from ancestra.core.errors import InputError
from ancestra.core.files import replacing, suffixed
from ancestra.core.tails import plain_p_name
from ancestra.formats._decimals import LOG10, NUMBER, TEXT, joined_rows
from ancestra.formats.outputs import check_destination, write_record
from ancestra.formats.parquet import is_parquet
from ancestra.formats.text import FORMULA

MISSING = "#NA"
# The GWAS-SSF columns that every result starts with.
STANDARD_COLUMNS: dict[str, type[pl.DataType]] = {
    "chromosome": pl.String,
    "base_pair_location": pl.Int64,
    "effect_allele": pl.String,
    "other_allele": pl.String,
    "beta": pl.Float64,
    "standard_error": pl.Float64,
    "effect_allele_frequency": pl.Float64,
    "p_value": pl.Float64,
    "rsid": pl.String,
    "n": pl.Int64,
}
USERS_TEXT = {"chromosome", "effect_allele", "other_allele", "rsid", "trait", "study", "reason"}
OTHER_FORMATS = {".csv", ".xls", ".xlsx", ".json", ".vcf", ".bgz", ".bz2", ".xz", ".zst", ".zip"}
# A frame for Parquet; a header and rows for text.
Encoded = pl.DataFrame | tuple[bytes, list[Any]]


class ResultFile:
    """A table that appears only when complete, with a JSON record of the run beside it."""

    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        self.path, self.record_path = path, suffixed(path, ".json")
        self.is_parquet = is_parquet(path)
        if Path(path.name.lower().removesuffix(".gz")).suffix in OTHER_FORMATS:
            raise InputError(f"cannot write {path}; end its name in .tsv, .tsv.gz or .parquet")
        check_destination(path, inputs)

    def encode(self, columns: Mapping[str, Any]) -> Encoded:
        """Make one chunk ready to write. Any thread may call this."""
        series, logarithms = {}, []
        for name, values in columns.items():
            if plain := plain_p_name(name):
                values = np.asarray(values, float)
                series[plain] = _series(10.0**values if self.is_parquet else values)
                logarithms.append(plain)
            if self.is_parquet or not plain:
                series[name] = _series(values)
        if "n" in series:
            series["n"] = series["n"].round().cast(pl.Int64)
        n_rows = len(next(iter(series.values())))
        absent = {
            name: pl.Series(dtype=dtype).extend_constant(None, n_rows)
            for name, dtype in STANDARD_COLUMNS.items()
            if name not in series
        }
        frame = pl.DataFrame(dict.fromkeys(STANDARD_COLUMNS) | absent | series)
        return frame if self.is_parquet else as_text(frame, logarithms)

    @contextmanager
    def writing(self, record: Callable[[], dict[str, Any]]) -> Iterator[Callable[[Any], None]]:
        """Give a function that adds a chunk. At the end, write what ``record`` gives."""
        with replacing(self.record_path) as record_path, replacing(self.path) as path:
            with (_parquet_writer if self.is_parquet else _text_writer)(path) as add:
                yield add
            write_record(record_path, record())

    def write(self, chunks: Iterable[Encoded], record: Callable[[], dict[str, Any]]) -> None:
        with self.writing(record) as add:
            for chunk in chunks:
                add(chunk)


def companion(result: Path, suffix: str) -> Path:
    """
    >>> companion(Path("ldl.v2.tsv.gz"), ".html").name
    'ldl.v2.html'
    """
    return result.with_name(re.sub(r"(?i)(\.(tsv|txt|parquet))?(\.gz)?$", "", result.name) + suffix)


def _series(values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "OU":
        return pl.Series(values.tolist(), dtype=pl.String)
    series = pl.Series(values, nan_to_null=True)
    return series.cast(pl.String) if series.dtype in (pl.Binary, pl.Null) else series


def as_text(frame: pl.DataFrame, logarithms: Collection[str] = ()) -> tuple[bytes, list[Any]]:
    """The columns ``logarithms`` hold log10 of the numbers to write."""
    texts = [name for name in USERS_TEXT if name in frame and frame[name].null_count() < len(frame)]
    if texts and pl.concat([frame[name] for name in texts]).str.contains(FORMULA).any():
        frame = frame.with_columns(pl.col(texts).str.replace(FORMULA, "'${1}"))
    parts, kinds = list[np.ndarray](), list[int]()
    for is_number, run in groupby(frame, lambda column: column.dtype == pl.Float64):
        if is_number:
            for column in run:
                parts.append(np.ascontiguousarray(column.to_numpy()))
                kinds.append(LOG10 if column.name in logarithms else NUMBER)
        else:
            parts.append(np.frombuffer(_lines(pl.DataFrame([*run])), np.uint8))
            kinds.append(TEXT)
    rows = joined_rows(parts, np.array(kinds, np.uint8), len(frame), MISSING.encode())
    return bytes(_lines(frame.clear(), include_header=True)), [rows]


def _lines(frame: pl.DataFrame, include_header: bool = False) -> memoryview:
    text = io.BytesIO()
    frame.write_csv(text, separator="\t", null_value=MISSING, include_header=include_header)
    return text.getbuffer()


@contextmanager
def _text_writer(path: Path) -> Iterator[Callable[[Any], None]]:
    compression, index = "gz" if path.suffix.lower() == ".gz" else None, count()
    with xopen(path, "wb", format=compression, threads=0) as stream:
        yield lambda chunk: stream.writelines(chunk[1] if next(index) else [chunk[0], *chunk[1]])


@contextmanager
def _parquet_writer(path: Path) -> Iterator[Callable[[Any], None]]:
    parts: list[Path] = []

    def add(frame: pl.DataFrame) -> None:
        parts.append(path.with_name(f"{len(parts)}.part"))
        frame.write_ipc(parts[-1])

    yield add
    pl.scan_ipc(parts, glob=False, hive_partitioning=False).sink_parquet(path)
