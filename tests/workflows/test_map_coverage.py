import pytest

from ancestra.core.errors import InputError
from ancestra.workflows.local_ancestry import Request, call_local_ancestry

FIRST = "1 1 0\n1 60000 1\n"


def write_bed(path, chromosomes):
    """Eight people, at 50 variants on each chromosome."""
    rows = [f"{name} . 0 {i}001 A G\n" for name in chromosomes for i in range(1, 51)]
    path.write_bytes(b"\x6c\x1b\x01" + b"\x8b\xe2\x3e\xa8" * (len(rows) // 2))
    path.with_suffix(".bim").write_text("".join(rows))
    path.with_suffix(".fam").write_text("".join(f"0 {i}\n" for i in range(8)))
    return path


def call(folder, cohort, reference, genetic_map):
    (folder / "labels").write_text("".join(f"{i} {'AB'[i // 4]}\n" for i in range(8)))
    (folder / "map").write_text(genetic_map)
    files = write_bed(folder / "c.bed", cohort), write_bed(folder / "r.bed", reference)
    request = Request(*files, folder / "labels", folder / "map", folder / "o.msp.tsv")
    return call_local_ancestry(request, 1)


@pytest.mark.parametrize(
    ("genetic_map", "message"),
    [
        (FIRST, "no map of chromosome 2; it has 1"),
        (FIRST + "2 1 0\n2 9500 1\n", "holds 18% of the variants of chromosome 2"),
        ("pos cM\n1 0\n60000 1\n", "no map of chromosome 1; it has one unnamed chromosome"),
    ],
)
def test_a_later_chromosome_is_refused_first(tmp_path, monkeypatch, genetic_map, message):
    monkeypatch.delattr("ancestra.workflows.local_ancestry.infer_local_ancestry")
    with pytest.raises(InputError, match=message):
        call(tmp_path, "12", "12", genetic_map)


def test_without_a_look_ahead_it_is_refused_when_reached(tmp_path, monkeypatch):
    monkeypatch.setattr("ancestra.workflows.local_ancestry.check_map_ahead", lambda *_: None)
    with pytest.raises(InputError, match="holds 18% of the variants of chromosome 2"):
        call(tmp_path, "12", "12", FIRST + "2 1 0\n2 9500 1\n")


def test_a_skipped_chromosome_needs_no_map(tmp_path):
    record = call(tmp_path, "12X", "1X", FIRST)
    assert ([*record["chromosomes"]], [*record["skipped_chromosomes"]]) == (["1"], ["2", "X"])
