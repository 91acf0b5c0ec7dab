import nbformat
import pytest

from ancestra.book.build import build_book
from ancestra.book.cohort import report, steps, tables
from ancestra.book.cohort.steps import OwnCohort
from ancestra.book.execute import execute
from ancestra.book.folder import BuildFolder
from ancestra.book.parameters import defaults
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.formats.genotypes import open_genotypes
from ancestra.formats.genotypes.writers import contigs, vcf_rows, write_vcf
from ancestra.simulation import Admixture
from ancestra.workflows.simulate import Request, simulate_cohort

CHAPTER = "your-cohort"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    sizes = {"people": 300, "variants": 300, "megabases": 4, "reference_people": 30}
    simulate_cohort(Request(folder / "c", Admixture({"EUR": 0.6, "NAA": 0.4}), **sizes))
    table = folder / "c.pheno.tsv"
    table.write_text(table.read_text().replace("\ty\tX1", "\t<b>*y*\tPC1"))
    return folder


@pytest.fixture
def values(folder):
    files = {"genotypes": str(folder / "c.pgen"), "phenotypes": str(folder / "c.pheno.tsv")}
    return files | {"trait": "<b>*y*", "covariates": ["PC1"], "null_traits": 5, "threads": 1}


def run(values, out):
    cohort = OwnCohort(defaults(CHAPTER) | values, BuildFolder.claim(out))
    cohort.find_structure()
    cohort.call_local_ancestry()
    return cohort, cohort.associate()["method"], tables.meta_readings(cohort.read_as_meta())


def test_the_page_with_the_readers_calls_shows_their_text_and_no_path(folder, values, tmp_path):
    build = BuildFolder.claim(tmp_path)
    execute(CHAPTER, values | {"local_ancestry": str(folder / "c.msp.tsv")}, build)
    cells = nbformat.read(build.notebook(CHAPTER), 4).cells
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    prose = " ".join(output.get("text/markdown", "") for output in outputs)
    assert r"The trait is \<b\>\*y\*" in prose
    assert "`ancestra meta` reads it. `ancestra meta --split-ancestries` reads it." in prose
    assert "synthetic" not in prose
    assert str(folder.parent) not in str(outputs) + "".join(cell.source for cell in cells)


def test_without_local_ancestry(values, tmp_path):
    cohort, method, readings = run(values, tmp_path)
    assert (method, readings["Rows used"].tolist()) == ("saige", ["300"])
    assert "- `gmmat`" in report.calibration(cohort.calibrate())


@pytest.mark.parametrize("tested", ["c.pgen", "calls.vcf.gz"], ids=["phased", "unphased"])
def test_with_a_reference(folder, values, tmp_path, tested):
    names = {
        "reference": "reference.pgen",
        "reference_labels": "reference.tsv",
        "cohort_map": "map.tsv",
    }
    values |= {name: str(folder / f"c.{suffix}") for name, suffix in names.items()}
    if tested == "calls.vcf.gz":
        source = open_genotypes(values["genotypes"])
        rows = (vcf_rows(Genotypes.from_counts(*pair)) for pair in source.values())
        write_vcf(path := tmp_path / "unphased.vcf.gz", contigs(["20"]), source.samples, rows)
        values["genotypes"] = str(path)
    cohort, method, readings = run(values, tmp_path)
    assert (method, cohort.request.genotypes.name) == ("combined", tested)
    assert readings.Study.tolist() == ["cohort", "cohort:EUR", "cohort:NAA"]
    shares = tables.ancestry_shares(cohort.request.local_ancestry)
    assert shares.EUR.mean() == pytest.approx(0.6, abs=0.15)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"phenotypes": ""}, "add phenotypes"),
        ({"reference": "r.pgen"}, "add reference_labels, cohort_map"),
        ({"reference": "r.pgen", "local_ancestry": "c.msp.tsv"}, "but not both"),
        ({"trait": "height"}, "height"),
    ],
)
def test_bad_parameters_are_refused_before_the_build(values, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        build_book(tmp_path / "out", chapters=[CHAPTER], parameters=values | changes)
    assert not (tmp_path / "out").exists()


def test_an_input_among_the_last_results_is_not_removed(values, tmp_path):
    calls = BuildFolder.claim(tmp_path).results(CHAPTER) / "files" / "calls.msp.tsv"
    calls.parent.mkdir(parents=True)
    calls.touch()
    with pytest.raises(InputError, match="would remove"):
        build_book(tmp_path, chapters=[CHAPTER], parameters=values | {"local_ancestry": calls})
    assert calls.exists()


@pytest.mark.parametrize(
    ("most", "named", "tried"),
    [
        (300, [], "combined saige gmmat tractor tractor-mix"),
        (299, [], "combined saige gmmat tractor-mix"),
        (299, ["tractor"], "combined tractor"),
    ],
)
def test_a_large_cohort_tries_tractor_only_if_asked(
    folder, values, tmp_path, monkeypatch, most, named, tried
):
    monkeypatch.setattr(steps, "MOST_FOR_TRACTOR", most)
    values |= {"local_ancestry": str(folder / "c.msp.tsv"), "null_methods": named}
    cohort, *_ = run(values, tmp_path)
    assert list(cohort.calibrate()["methods"]) == tried.split()
    assert ("`tractor` is left out" in report.left_out(cohort)) != ("tractor" in tried.split())
