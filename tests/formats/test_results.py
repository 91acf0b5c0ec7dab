import csv
import io
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ancestra.core.errors import InputError
from ancestra.formats.results import ResultFile, as_text

COLUMNS = {"rsid": ["=1+1", 'a"b', "rs3"], "log10_p_value": np.array([-1, -611.5, np.nan])}


def write(path, chunks=1):
    result = ResultFile(path)
    result.write([result.encode(COLUMNS)] * chunks, dict)


@pytest.mark.parametrize("name", ["out.tsv", "out.TSV.GZ"])
def test_text_has_no_underflow_and_no_formula(tmp_path, name):
    write(tmp_path / name, chunks=2)
    table = pl.read_csv(tmp_path / name, separator="\t", infer_schema=False)
    assert table["p_value"].to_list() == ["0.1", "3.16227766e-612", "#NA"] * 2
    assert table["rsid"].to_list() == ["'=1+1", 'a"b', "rs3"] * 2
    assert {path.name for path in tmp_path.iterdir()} == {name, f"{name}.json"}


def test_parquet_keeps_names_and_log10_p(tmp_path):
    write(tmp_path / "out[1].parquet", chunks=12)
    table = pl.read_parquet(tmp_path / "out[1].parquet", glob=False)
    assert table["log10_p_value"].to_list() == [-1, -611.5, None] * 12
    assert table["rsid"].to_list() == COLUMNS["rsid"] * 12


def cells(columns, logarithms=()):
    text = b"".join(as_text(pl.DataFrame(columns), logarithms)[1]).decode()
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
@example([float(f"{x}e{power}") for x in (1, 9.99999999996, -1.5) for power in range(-323, 308)])
def test_numbers_are_right_to_ten_digits(values):
    for (cell,), value in zip(cells({"x": values}), map(Decimal, values), strict=True):
        assert abs(Decimal(cell) - value) <= Decimal("0.50001").scaleb(value.adjusted() - 9)
        assert "." in cell  # so that a reader takes the column for fractions


@given(st.lists(st.floats(-900_000, 0), min_size=1))
def test_p_values_are_right_to_ten_digits(logarithms):
    for (cell,), log10 in zip(cells({"p": logarithms}, ["p"]), logarithms, strict=True):
        assert float(Decimal(cell) / 10 ** Decimal(log10)) == pytest.approx(1, abs=5.01e-10)


def test_text_keeps_its_row_among_numbers_of_every_kind():
    names, values = ["a\nb", '"', "\0", "c\td", None], [2.0, 1.25e-5, -np.inf, 3e12, np.nan]
    logarithms = [0, -7.0, -np.inf, -400 - 1e-12, None]
    columns = {"x": values, "study": names, "n": range(5), "p": pl.Series(logarithms, dtype=float)}
    assert cells(columns, ["p"]) == [
        ["2.0", "a\nb", "0", "1.0"],
        ["0.0000125", '"', "1", "1.0e-7"],
        ["-inf", "\0", "2", "0.0"],
        ["3.0e12", "c\td", "3", "1.0e-400"],
        ["#NA", "#NA", "4", "#NA"],
    ]


def test_a_failed_run_leaves_the_earlier_result(tmp_path):
    write(tmp_path / "out.tsv")
    before, result = (
        {p: p.read_bytes() for p in tmp_path.iterdir()},
        ResultFile(tmp_path / "out.tsv"),
    )

    def chunks():
        yield result.encode(COLUMNS)
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        result.write(chunks(), dict)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.csv", "end its name in .tsv"),
        ("out.csv.gz", "end its name in .tsv"),
        ("absent/out.tsv", "does not exist"),
        (".", "not a regular file"),
        ("input.tsv", "is an input"),
    ],
)
def test_bad_destination(tmp_path, name, message):
    (tmp_path / "input.tsv").touch()
    with pytest.raises(InputError, match=message):
        ResultFile(tmp_path / name, [tmp_path / "input.tsv"])
