from ancestra.association.carriers import Carriers
from ancestra.core.arrays import Floats, Integers

def column_sums(carriers: Carriers, table: Floats) -> list[Floats]: ...
def cross_products(
    carriers: Carriers,
    left: Integers,
    right: Integers,
    diagonal: Floats,
    first: Integers,
    relatives: Integers,
    weights: Floats,
) -> Floats: ...
