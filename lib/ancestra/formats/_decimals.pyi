import numpy as np

TEXT: int
NUMBER: int
LOG10: int

def joined_rows(
    parts: list[np.ndarray], kinds: np.ndarray, n_rows: int, missing: bytes
) -> np.ndarray: ...
