"""Rows of a Parquet study as lines for the parser, and as numbers that need not become text."""

import io
from collections.abc import Mapping

import numpy as np
import polars as pl

from ancestra.core.arrays import Floats


def as_cells(column: pl.Series) -> pl.Series | None:
    """Numbers or text, which older writers store as bytes; or None for a list or the like."""
    if column.dtype.is_numeric():
        return column
    try:
        return None if column.dtype.is_nested() else column.cast(pl.String)
    except pl.exceptions.PolarsError:
        return None


def as_lines(cells: Mapping[int, pl.Series | None], n_rows: int, n_columns: int) -> bytearray:
    """One line for each row, with "." in the columns that have no ``cells``."""
    dots = pl.Series(["."]).new_from_index(0, n_rows)
    columns = map(cells.get, range(n_columns))
    frame = pl.DataFrame({str(i): dots if x is None else x for i, x in enumerate(columns)})
    text = _written(frame)
    if np.count_nonzero(np.frombuffer(text, np.uint8) <= ord('"')) == n_rows * n_columns:
        return text  # nothing in it but the separators could split or join cells
    return _written(frame.with_columns(pl.col(pl.String).str.replace_all('[\t\n"]', " ")))


def is_number(column: pl.Series) -> bool:
    """A shorter float is left to its text, in which 0.01 is not 0.00999999978."""
    return column.dtype == pl.Float64 or column.dtype.is_integer()


def as_numbers(column: pl.Series, as_log10: bool) -> Floats:
    """As the parser would read its text, in which an infinity is missing."""
    values = column.cast(pl.Float64).to_numpy()
    with np.errstate(all="ignore"):
        values = np.log10(values) if as_log10 else values
    return np.where(np.isinf(values), np.nan, values)


def _written(frame: pl.DataFrame) -> bytearray:
    text = io.BytesIO()
    frame.write_csv(text, separator="\t", include_header=False, quote_style="never")
    return bytearray(text.getbuffer())
