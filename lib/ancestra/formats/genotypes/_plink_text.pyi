import numpy as np

from ancestra.core.arrays import Integers

def split_lines(
    text: str, wanted: list[int], position: int
) -> tuple[np.ndarray, Integers, Integers, Integers]: ...
