"""Read a result of ours back, a chunk at a time."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ancestra.core.arrays import Floats
from ancestra.core.errors import InputError
from ancestra.core.files import suffixed
from ancestra.formats.parquet import is_parquet, parquet_chunks
from ancestra.formats.results import MISSING
from ancestra.formats.sumstats.dialect import blocks
from ancestra.formats.text import open_text, require_file

PARQUET_ROWS = 100_000


def read_record(result: Path) -> dict[str, Any]:
    """The record that stands beside a result of ``meta`` or ``assoc``."""
    path = suffixed(require_file(result), ".json")
    if not path.exists():
        raise InputError(f"{path} does not exist; keep a result's record beside it")
    with open_text(path) as stream:
        try:
            record = json.load(stream)
        except json.JSONDecodeError as error:
            raise InputError(f"{path} is damaged ({error})") from None
    if not isinstance(record, dict) or record.get("command") not in ("meta", "assoc"):
        raise InputError(f"{path} is not the record of a run of meta or assoc")
    return record


def result_chunks(path: Path, wanted: Callable[[str], object]) -> Iterator[pl.DataFrame]:
    """The ``wanted`` columns. Those of a text file are all text."""
    if is_parquet(path):
        yield from parquet_chunks(path, PARQUET_ROWS, wanted)
        return
    try:
        with open_text(path) as stream:
            header = stream.readline().encode()
        options: Any = {"separator": "\t", "infer_schema": False, "null_values": MISSING}
        names = [*filter(wanted, pl.read_csv(header, **options).columns)]
        for block in blocks(path, 1):
            yield pl.read_csv(header + block, columns=names, **options)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is not a result as it was written ({error})") from None


def log10_p(chunk: pl.DataFrame, column: str) -> Floats:
    """Of a column of p-values, however small they are."""
    if (twin := column.replace("p_value", "log10_p_value")) in chunk:
        return chunk[twin].to_numpy()
    p = chunk[column].cast(pl.Float64).to_numpy()
    values, tiny = np.log10(np.maximum(p, 1e-300)), np.flatnonzero(p < 1e-300)
    for row, text in zip(tiny, chunk[column].gather(tiny), strict=True):
        mantissa, _, exponent = text.partition("e")
        values[row] = np.log10(max(float(mantissa), 1e-300)) + int(exponent or 0)
    return values
