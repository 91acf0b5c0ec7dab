"""Write phased genotypes as PGEN or VCF."""

import shutil
import struct
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from isal import isal_zlib

from ancestra.core.genotypes import Genotypes
from ancestra.core.variants import Variants
from ancestra.formats.text import BGZF_END

GT_HEADER = '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">'
BGZF_BLOCK = 60_000


def write_pgen(
    path: Path, samples: Sequence[str], variants: Variants, chunks: Iterable[Genotypes]
) -> None:
    """Write complete, phased calls, with ``.pvar`` and ``.psam`` files beside them."""
    import pgenlib

    path.with_suffix(".psam").write_text("\n".join(["#IID", *samples, ""]), "utf-8")
    sites = "".join(f"{site}\n" for site in _sites(variants, {}))
    path.with_suffix(".pvar").write_text("#CHROM\tPOS\tID\tREF\tALT\n" + sites, "utf-8")
    options = {"variant_ct": len(variants), "nonref_flags": False, "hardcall_phase_present": True}
    with pgenlib.PgenWriter(bytes(path), len(samples), **options) as writer:
        for chunk in chunks:
            alleles = chunk.alleles.reshape(len(chunk.variants), -1).astype(np.int32)
            writer.append_alleles_batch(alleles, all_phased=True)


def write_vcf(
    path: Path, header: Iterable[str], samples: Sequence[str], rows: Iterable[bytes]
) -> None:
    """Write BGZF, which is gzip that tabix can index.

    ``rows`` come from :func:`vcf_rows`. ``header`` is read last, so it can name what they held.
    """
    columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *samples]
    with tempfile.TemporaryFile(dir=path.parent) as body, path.open("wb") as stream:
        for text in rows:
            body.writelines(_bgzf_blocks(text))
        top = "\n".join(["##fileformat=VCFv4.2", GT_HEADER, *header, "\t".join(columns), ""])
        stream.writelines(_bgzf_blocks(top.encode()))
        body.seek(0)
        shutil.copyfileobj(body, stream)
        stream.write(BGZF_END)


def contigs(chromosomes: Iterable[str]) -> list[str]:
    """The header lines that name these chromosomes."""
    return [f"##contig=<ID={name}>" for name in dict.fromkeys(chromosomes)]


def vcf_rows(
    chunk: Genotypes,
    fields: Mapping[str, tuple[np.ndarray, int]] = {},
    spelling: Mapping[str, str] = {},
) -> bytes:
    """Lines of GT and further ``fields``, each an array of values and its number of decimals.

    An array has shape ``(n_variants, n_people)``, with one more axis for a list of values.
    """
    shape = chunk.unphased.shape
    symbols = np.frombuffer(b"01.", np.uint8)[chunk.alleles]
    marks = np.where(chunk.unphased, np.uint8(ord("/")), np.uint8(ord("|")))
    parts = [symbols[..., :1], marks[..., None], symbols[..., 1:]]
    for values, decimals in fields.values():
        text = _digits(values.reshape(*shape, -1), decimals).reshape(*shape, -1)
        text[..., 0] = ord(":")
        parts.append(text)
    cells = np.concatenate([*parts, np.full((*shape, 1), ord("\t"), np.uint8)], axis=2)
    cells[:, -1, -1] = ord("\n")
    middle = f"\t.\tPASS\t.\t{':'.join(['GT', *fields])}\t"
    lines = zip(_sites(chunk.variants, spelling), cells, strict=True)
    pieces = (piece for site, row in lines for piece in ((site + middle).encode(), row.data))
    return b"".join(pieces).replace(b"\0", b"")


def _digits(values: np.ndarray, decimals: int) -> np.ndarray:
    """Each value after a comma and padded with NULs, by way of a table of every possible one."""
    steps = (
        np.rint(np.nan_to_num(values, nan=0) * 10**decimals).astype(np.int16)
        if decimals
        else values
    )
    table = [f",{step / 10**decimals:.{decimals}f}" for step in range(int(steps.max()) + 1)] + [
        ",."
    ]
    index = np.where(np.isnan(values), -1, steps) if decimals else steps
    return np.array(table, "S").take(index)[..., None].view(np.uint8)


def _sites(variants: Variants, spelling: Mapping[str, str]) -> Iterator[str]:
    columns = variants.chromosome, variants.position, variants.name, variants.ref, variants.alt
    for chromosome, *rest in zip(*(column.tolist() for column in columns), strict=True):
        yield "\t".join(map(str, [spelling.get(chromosome, chromosome), *rest]))


def _bgzf_blocks(text: bytes) -> Iterator[bytes]:
    for start in range(0, len(text), BGZF_BLOCK):
        piece = text[start : start + BGZF_BLOCK]
        yield _bgzf_block(piece)


def _bgzf_block(piece: bytes) -> bytes:
    """A gzip member whose extra field gives its size (section 4.1 of the SAM specification)."""
    deflated = isal_zlib.compress(piece, 1, wbits=-15)
    header = BGZF_END[:16] + struct.pack("<H", len(deflated) + 25)
    return header + deflated + struct.pack("<II", isal_zlib.crc32(piece), len(piece))
