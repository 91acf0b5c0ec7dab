"""A Parquet study is read as its text would be, or refused, whatever its types and bytes are."""

import io
from datetime import date, timedelta
from random import Random

import numpy as np
import polars as pl
import pytest
from hypothesis import given

from ancestra.core.errors import InputError
from ancestra.formats import parquet
from ancestra.formats.sumstats import parser
from ancestra.formats.sumstats.reading import Choices
from ancestra.formats.sumstats.study_file import WHOLE, Rules, StudyFile
from tests.stress import drafts, readers, reference
from tests.stress.damage import ODD_WORDS, joined, noisy
from tests.stress.test_readers import SEEDS, assert_same

pytestmark = pytest.mark.filterwarnings("error")
TEXTS = [pl.String, pl.Binary, pl.Categorical]
TYPES = {
    "position": [pl.Int32, pl.UInt64, pl.Float64, pl.Decimal(20, 2), pl.String],
    "beta": [pl.Float64, pl.Float64, pl.Float32, pl.Decimal(20, 6), pl.String],
    "se": [pl.Float64, pl.Float64, pl.Float32, pl.String],
}
ODD_VALUES = [[1, 2], ["A"], {"a": 1}, b"\xff", timedelta(1)]  # neither numbers nor text


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parquet, "READ_ROWS", 6)
        patch.setattr(parser, "PARQUET_ROWS", 3)
        yield tmp_path_factory.mktemp("parquet") / "x.parquet"


def study(rng):
    """With each column in one of the types that writers choose."""
    draft = drafts.study(rng)
    names, *rows = draft.head + draft.rows
    frame = pl.DataFrame(rows, names, orient="row")
    return frame.cast(dict.fromkeys(TYPES, pl.Float64)).cast(
        {name: rng.choice(TYPES.get(name, TEXTS)) for name in names}
    )


def saved(frame, rng):
    data, compression = io.BytesIO(), rng.choice(["uncompressed", "snappy", "zstd"])
    frame.write_parquet(data, compression=compression, row_group_size=rng.choice([2, 100]))
    return data.getvalue()


def read(path, data):
    """The usable rows, or the InputError, which must name the file."""
    path.write_bytes(data)
    try:
        return readers.study(path)
    except InputError as error:
        message = str(error)
    assert str(path) in message
    return message


def as_text(frame):
    rows = [[cell or "." for cell in row] for row in frame.cast(pl.String).rows()]
    return joined([frame.columns, *rows], "\t")


def read_as_text(path, frame):
    return read(path.with_suffix(".tsv"), as_text(frame).encode())


def expected(frame):
    return reference.study(as_text(frame), drafts.Draft("", [], []))


@given(seed=SEEDS)
def test_any_usual_types_are_read_right_beside_any_other_column(path, seed):
    frame = study(rng := Random(seed))
    value = rng.choice([*ODD_VALUES, None, True, date(2020, 1, 1), "a\nb", '"a\tb', "# a"])
    other = pl.Series(rng.choice(["note", "a\tb", "^.*$", "*"]), [value] * len(frame))
    columns = frame.get_columns()
    columns.insert(rng.randrange(len(columns)), other)
    assert_same(read(path, saved(pl.DataFrame(columns), rng)), expected(frame), "study")


@given(seed=SEEDS)
def test_a_needed_column_of_an_odd_type_is_refused_by_name(path, seed):
    frame = study(rng := Random(seed))
    name = rng.choice(frame.columns)
    odd = frame.with_columns(pl.Series(name, [rng.choice(ODD_VALUES)] * len(frame)))
    assert f"column '{name}' must hold numbers or UTF-8 text" in read(path, saved(odd, rng))


@given(seed=SEEDS)
def test_odd_cells_are_read_right_or_refused(path, seed):
    frame = study(rng := Random(seed))
    for name in rng.sample(frame.columns, 2):
        odd, dtype = rng.choice([None, *ODD_WORDS.split()]), frame[name].dtype
        if dtype.is_float():
            odd = rng.choice([None, 0, -1, 1e30, np.nan, np.inf, -np.inf])
        elif dtype != pl.String:
            odd = None
        values, row = frame[name].to_list(), rng.randrange(2, len(frame))
        values[row] = odd
        frame = frame.with_columns(pl.Series(name, values, dtype))
    if isinstance(ours := read(path, saved(frame, rng)), list):
        assert_same(ours, expected(frame), "study")
    else:
        assert ours.partition(": ")[2] == read_as_text(path, frame).partition(": ")[2] != ""


@given(seed=SEEDS)
def test_damaged_bytes_are_refused_or_read_as_the_table_they_now_hold(path, seed):
    """Parquet rarely has checksums, so some damage leaves a valid file with other values."""
    frame = study(rng := Random(seed))
    data = bytearray(saved(frame, rng))
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    ours = read(path, rng.choice([data, data, noisy(rng, data), data[: rng.randrange(len(data))]]))
    if isinstance(ours, list):
        assert_same(ours, read_as_text(path, pl.read_parquet(path)), "study")


def test_a_line_break_or_tab_in_a_name_leaves_each_row_its_numbers(path):
    names = ["a\nb", '"c', "d\te", "#f", "g"]
    columns = {"rsid": names, "effect_allele": "A", "beta": [-1.0, 2, 3, 4, 5], "se": 1}
    ours = read(path, saved(pl.DataFrame(columns), Random(0)))
    assert [(row[1], row[4]) for row in ours] == [("a b", -1), ("c", 2), ("d e", 3), ("g", 5)]


def test_an_error_from_p_is_that_of_the_text(path):
    p = [0.05, 1e-310, 0.0, 1.0, None, 0.5]
    frame = pl.DataFrame({"rsid": [*"abcdef"], "effect_allele": "A", "beta": -0.1, "p": p})
    frame.write_parquet(path)
    frame.write_csv(text := path.with_suffix(".csv"))
    errors = []
    for file in (StudyFile(x, Choices(), Rules()) for x in (path, text)):
        parts = [file.rows(block).parts[WHOLE] for block in file.parser.blocks()]
        errors.append(np.concatenate([part.estimate.standard_error for part in parts]))
    np.testing.assert_allclose(*errors)
    assert errors[0][0] == pytest.approx(0.1 / 1.959964)


def test_a_table_without_rows_is_refused(path):
    assert "no rows" in read(path, saved(study(rng := Random(0)).clear(), rng))
