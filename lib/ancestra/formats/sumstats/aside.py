"""The file of rows that were set aside, and variants as the columns of a table."""

from collections import Counter, defaultdict
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from ancestra.formats.results import as_text

TEXTS = dict.fromkeys(["rsid", "effect_allele", "other_allele"], pl.String)
BATCH_ROWS = 50_000


def variant_columns(places: np.ndarray, lines: bytes) -> dict[str, pl.Series]:
    """From the catalogue's places and lines."""
    texts = pl.read_csv(
        lines,
        has_header=False,
        separator="\t",
        quote_char=None,
        schema=TEXTS,
        encoding="utf8-lossy",
        raise_if_empty=False,
    )
    placed = pl.Series(places).scatter(np.flatnonzero(places <= 0), None)
    return {
        "chromosome": (placed // 2**32).cast(pl.String),
        "base_pair_location": placed % 2**32,
    } | texts.to_dict()


class _Batch(NamedTuple):
    study: str
    reason: str
    lines: np.ndarray
    places: np.ndarray
    text: bytes


class SetAside:
    """``counts`` has each study's rows by reason. The last rows are written by ``flush``."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._waiting, self._n_waiting = stream, list[_Batch](), 0
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        names = ["study", "line", "reason", "chromosome", "base_pair_location", *TEXTS]
        stream.write("\t".join(names).encode() + b"\n")

    def add(
        self, study: str, reason: str, lines: np.ndarray, places: np.ndarray, text: bytes
    ) -> None:
        if len(lines):
            self.counts[study][reason] += len(lines)
            self._waiting.append(_Batch(study, reason, lines, places, text))
            self._n_waiting += len(lines)
        if self._n_waiting >= BATCH_ROWS:
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        studies, reasons, lines, places, texts = zip(*self._waiting, strict=True)
        batch = np.repeat(np.arange(len(lines)), [*map(len, lines)])
        columns = {
            "study": pl.Series(studies).gather(batch),
            "line": pl.Series(np.concatenate(lines)),
            "reason": pl.Series(reasons).gather(batch),
        } | variant_columns(np.concatenate(places), b"".join(texts))
        self._stream.writelines(as_text(pl.DataFrame(columns))[1])
        self._waiting, self._n_waiting = [], 0
