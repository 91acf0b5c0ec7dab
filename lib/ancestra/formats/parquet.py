"""Parquet tables, read a chunk of rows at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from ancestra.core.errors import InputError
from ancestra.formats.text import require_file

READ_ROWS = 500_000  # a read decodes whole groups of rows, so it should span several


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def parquet_chunks(
    path: Path, n_rows: int, wanted: Callable[[str], object] | None = None, most: int | None = None
) -> Iterator[pl.DataFrame]:
    """The ``wanted`` columns of the first ``most`` rows. An empty table gives one empty chunk."""
    try:
        table = pl.scan_parquet(require_file(path), glob=False, hive_partitioning=False)
        table = table.head(most) if most else table
        total = table.select(pl.len()).collect().item()
        if wanted:
            table = table.select(name for name in table.collect_schema() if wanted(name))
        step = n_rows * max(READ_ROWS // n_rows, 1)
        for start in range(0, max(total, 1), step):
            part = table.slice(start, step).collect()
            yield from (part.slice(row, n_rows) for row in range(0, max(len(part), 1), n_rows))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet table ({error})") from None
