import pytest

from ancestra.core.errors import InputError
from ancestra.formats.genotypes import open_genotypes
from ancestra.formats.genotypes.plink import BIM, SITE
from ancestra.formats.genotypes.plink_text import read_columns
from tests.stress.damage import bgzf_blocks

PART = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {}\n{} 5 . A G . . . GT 0|0 1|1\n"


def test_joined_vcfs_need_the_same_samples(tmp_path):
    def n_variants(second):
        text = PART.format("a b", 1) + PART.format(second, 2)
        (tmp_path / "x.vcf").write_text(text.replace(" ", "\t"))
        return sum(len(chunk.variants) for chunk in open_genotypes(tmp_path / "x.vcf").chunks())

    assert n_variants("a b") == 2
    with pytest.raises(InputError, match="line 3: its samples differ"):
        n_variants("b a")


def test_a_space_in_a_name_does_not_shift_the_alleles_of_a_bim(tmp_path):
    (tmp_path / "x.bed").write_bytes(b"\x6c\x1b\x01\x00")
    (tmp_path / "x.fam").write_text("f a 0 0 1 -9\n")
    (tmp_path / "x.bim").write_text("1\tmy SNP\t0\t500\tA\tG\n")
    with pytest.raises(InputError, match="a row of over 6 cells"):
        next(open_genotypes(tmp_path / "x.bed").chunks())


@pytest.mark.parametrize("last", ["", "\tFILTER", "\tINFO"])
def test_nor_those_of_a_pvar(tmp_path, last):
    header, row = f"#CHROM\tPOS\tID\tREF\tALT{last}\n", f"1\t500\tmy SNP\tA\tG{last}\n"
    (tmp_path / "x.pvar").write_text(header + row)
    with pytest.raises(InputError, match=f"line 2: it is a row of over {5 + bool(last)} cells"):
        next(read_columns(tmp_path / "x.pvar", BIM, SITE))


def test_a_pvars_info_may_hold_spaces_only_behind_the_alleles(tmp_path):
    path = tmp_path / "x.pvar"
    path.write_text("#CHROM\tPOS\tID\tREF\tALT\tINFO\n1\t500\tv\tA\tG\tNOTE=two words\n")
    assert [x[0] for x in next(read_columns(path, BIM, SITE))] == ["1", 500, "v", "A", "G"]
    path.write_text("#CHROM\tPOS\tID\tINFO\tREF\tALT\n1\t500\tv\tNOTE=two words\tA\tG\n")
    with pytest.raises(InputError, match="line 2: it is a row of over 6 cells"):
        next(read_columns(path, BIM, SITE))


def test_an_empty_dosage_as_bcftools_writes_it_gives_way_to_the_call(tmp_path):
    text = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c\n"
    text += "1 5 . A G . . . GT:DS 0/1: 0/0:0.25 1/1:\n"
    (tmp_path / "x.vcf").write_text(text.replace(" ", "\t"))
    ((_, values),) = open_genotypes(tmp_path / "x.vcf").values()
    assert values.tolist() == [[1, 0.25, 2]]


def test_a_vcf_of_bgzips_that_is_cut_between_lines_and_blocks_is_refused(tmp_path):
    header = b"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\n"
    row = b"1\t5\tv\tA\tG\t.\t.\t.\tGT\t0|1\n"
    blocks, path = bgzf_blocks(header + 3 * row, len(header + row)), tmp_path / "x.vcf.gz"
    path.write_bytes(b"".join(blocks))
    assert sum(map(len, open_genotypes(path).sites())) == 3
    path.write_bytes(blocks[0])
    with pytest.raises(InputError, match="cut short"):
        open_genotypes(path)
