import numpy as np

from ancestra.core.arrays import Integers

ROW_BYTES: int
BATCH: int
TABLE_ROWS: int

def add_by_person(
    patterns: Integers, levels: np.ndarray, values: np.ndarray, tables: np.ndarray, out: np.ndarray
) -> None: ...
def add_by_variant(
    patterns: Integers, levels: np.ndarray, values: np.ndarray, tables: np.ndarray, out: np.ndarray
) -> None: ...
def add_missing(
    patterns: Integers, left: np.ndarray, right: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None: ...
