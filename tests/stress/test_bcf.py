"""A BCF file is read as bcftools reads it, or refused by name, whatever has happened to it.

``ANCESTRA_FUZZ=20`` tries 20 times as many files.
"""

import gzip
import os
import re
import shutil
import struct
import subprocess
import tracemalloc
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ancestra.core.errors import InputError
from ancestra.formats.genotypes import open_genotypes
from tests.stress import drafts, readers, reference
from tests.stress.damage import bgzf_blocks, garbled

pytestmark = [
    pytest.mark.skipif(not shutil.which("bcftools"), reason="bcftools is not on PATH"),
    pytest.mark.filterwarnings("error"),
]
N_FILES, N_HARMS = 16 * int(os.environ.get("ANCESTRA_FUZZ", 1)), 10
ODD_MISSING = r"(?<=[:\t])(-?nan|-65)(?=[:\t\n])"  # as bcftools writes some missing values
HEADER = r"""##fileformat=VCFv4.2
##contig=<ID=2,length=100000000>
##contig=<ID=1>
##contig=<ID=chr1>
##contig=<ID=chr2>
##FILTER=<ID=low,Description="Not \"ID=GT\",IDX=9, but <this>">
##INFO=<ID=GQ,Number=.,Type=Integer,Description="">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=DS,Number=1,Type=Float,Description="">
"""


def bcftools(data, *options):
    done = subprocess.run(
        ["bcftools", "view", "--no-version", *options], input=data, capture_output=True, timeout=20
    )
    return done.stdout if done.returncode == 0 else None


def as_bcf(text):
    return gzip.decompress(bcftools(text.encode(), "-Ob"))


def drawn(rng):
    """A file's bytes before compression, and what they mean. Some keys and lengths are wide."""
    draft = drafts.vcf(rng)
    unused = (f'##INFO=<ID=U{i},Number=0,Type=Flag,Description="">\n' for i in range(130))
    header = HEADER.replace("##INFO", "".join(unused) * (rng.random() < 0.2) + "##INFO")
    for row in draft.rows:
        row[2] = rng.choice([row[2], ".", row[2] * 20])
        row[4] = rng.choice([row[4], row[4], row[4] * 15, row[4] + ",N"])
        row[6:8] = rng.choice([["PASS", "."], ["low", "GQ=1,70000"]])
    text = header + draft.text().split("\n", 1)[1]
    return as_bcf(text), reference.vcf(text, draft)


@pytest.fixture(scope="module")
def files():
    return [drawn(Random(seed)) for seed in range(N_FILES)]


@pytest.fixture
def trials(files):
    return [(Random(f"{i} {j}"), *file) for i, file in enumerate(files) for j in range(N_HARMS)]


@pytest.fixture
def read(tmp_path):
    """The reader's result, or None if it gives an InputError that names the file."""

    def result(data):
        (path := tmp_path / "x.bcf").write_bytes(data)
        try:
            return readers.vcf(path)
        except InputError as error:
            message = str(error)
        assert str(path) in message
        return None

    return result


def assert_same(ours, plain):
    """bcftools writes six digits of a dosage."""
    assert [row[:5] for row in ours] == [row[:5] for row in plain]
    for (*_, own), (*_, people) in zip(ours, plain, strict=True):
        assert [x[:2] for x in own] == [x[:2] for x in people]
        assert_allclose([x[2] for x in own], [x[2] for x in people], 1e-5, 1e-30)


def header_end(data):
    return 9 + struct.unpack_from("<I", data, 5)[0]


def test_a_valid_file_is_read_right(files, read):
    for data, truth in files:
        header = re.sub(rb",IDX=\d+>", b">", data[9 : header_end(data)])
        unnumbered = data[:5] + struct.pack("<I", len(header)) + header + data[header_end(data) :]
        blocks = b"".join(bgzf_blocks(data, 50))
        for form in (data, unnumbered, blocks, gzip.compress(data), bcftools(data, "-Ob")):
            assert_same(read(form), truth)


def test_a_compressed_file_that_is_cut_is_refused(trials, read):
    for rng, data, _ in trials:
        blocks = bgzf_blocks(data, rng.choice([50, header_end(data), 60_000]))
        whole = b"".join(blocks)
        assert read(b"".join(blocks[: rng.randrange(len(blocks))])) is None
        assert read(whole[: rng.randrange(len(whole))]) is None


def test_a_plain_file_that_is_cut_within_a_record_is_refused(trials, read):
    for rng, data, _ in trials:
        ends = [header_end(data)]
        while ends[-1] < len(data):
            ends.append(ends[-1] + 8 + sum(struct.unpack_from("<II", data, ends[-1])))
        size = rng.choice([rng.randrange(len(data)), rng.choice(ends[:-1]) + rng.randint(-1, 9)])
        assert (read(data[:size]) is None) == (size not in ends)


def test_harm_after_compression_is_refused_or_changes_nothing(trials, read):
    for rng, data, truth in trials:
        ours = read(garbled(rng, b"".join(bgzf_blocks(data, rng.choice([300, 60_000])))))
        if ours is not None:
            assert_same(ours, truth)


def test_harm_to_records_is_refused_or_read_as_bcftools_reads_it(trials, read):
    """No checksum shows it, and the result may be another valid file."""
    n_compared = 0
    for rng, data, _ in trials * 3:
        data = data[: header_end(data)] + garbled(rng, data[header_end(data) :])
        ours = read(data)
        # Only bcftools reads FILTER and INFO, and so may refuse for harm to them.
        if ours is not None and (text := bcftools(data)):
            text = re.sub(ODD_MISSING, ".", text.decode(errors="replace"))
            assert_same(ours, reference.vcf(text, None))
            n_compared += 1
    assert n_compared > len(trials) / 10


def test_harm_to_the_header_is_refused_or_leaves_the_calls(trials, read):
    for rng, data, truth in trials:
        ours = read(garbled(rng, data[: header_end(data)]) + data[header_end(data) :])
        if ours is not None:
            assert [row[1:5] for row in ours] == [row[1:5] for row in truth]


def one_record(fields, *cells, header=HEADER):
    names = "abc"[: len(cells)]
    rows = [[*drafts.VCF_COLUMNS, *names], ["1", "5", ".", "A", "G", *"...", fields, *cells]]
    return as_bcf(header + "".join("\t".join(row) + "\n" for row in rows))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (("GT", "0|1", "0|2"), "1:5: the sample 'b' needs a GT of one or two alleles that are 0"),
        (("GT", "0|1", "0|200"), "1:5: the sample 'b' needs a GT"),
        (("GT", "0|1", "0|1|1"), "1:5: the sample 'b' needs a GT"),
        (("DS", "2.5", "1"), "1:5: the sample 'a' needs a DS from 0 to 2"),
        (("DS", "0.5,0.5", "1"), "1:5: every sample needs a DS"),
        (("GQ", "1", "1"), "1:5: it has neither GT nor DS"),
    ],
)
def test_a_wrong_value_is_named(tmp_path, record, message):
    (tmp_path / "x.bcf").write_bytes(one_record(*record))
    with pytest.raises(InputError, match=message):
        list(open_genotypes(tmp_path / "x.bcf").chunks())


def test_dosages_may_be_integers_but_not_text(read):
    whole, text = (HEADER.replace("Float", kind) for kind in ("Integer", "String"))
    ((*_, people),) = read(one_record("DS", "2", ".", header=whole))
    assert_allclose([dosage for *_, dosage in people], [2, np.nan])
    assert read(one_record("DS", "2", ".", header=text)) is None


def test_a_false_length_takes_no_memory(read):
    data = one_record("GT", "0|1", "0|1")
    tracemalloc.start()
    for at in (5, header_end(data), header_end(data) + 4):
        assert read(data[:at] + b"\xff\xff\xff\x7f" + data[at + 4 :]) is None
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_calls_may_be_padded_to_the_width_of_a_sample_that_was_dropped(tmp_path):
    whole, path = one_record("GT", "0/1", "1", "0/1/1"), tmp_path / "x.bcf"
    path.write_bytes(bcftools(whole, "-s", "a,b", "-Ob"))
    assert [counts.tolist() for _, counts in open_genotypes(path).counts()] == [[[1, 2]]]
    path.write_bytes(whole)
    with pytest.raises(InputError, match="the sample 'c' needs a GT of one or two alleles"):
        list(open_genotypes(path).counts())
