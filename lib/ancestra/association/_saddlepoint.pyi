from ancestra.association._columns import Columns
from ancestra.core.arrays import Floats, Integers

def saddlepoints(
    columns: Columns,
    coefficients: Floats,
    means: Floats,
    fit: Integers,
    scores: Floats,
    variances: Floats,
    by_carriers: bool,
) -> Floats: ...
def few_carriers(
    columns: Columns, coefficients: Floats, most: int, small: float
) -> tuple[Integers, Integers, Floats]: ...
