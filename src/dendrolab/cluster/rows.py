"""One item's distances, read from a condensed matrix."""

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import pair_index
from dendrolab.parallel import kernel


@kernel
def read_row(values: Floats, items: int, members: Ints, place: int, row: Floats) -> None:
    """Fill `row` with the distances from `members[place]` to `members`, which must ascend."""
    item = members[place]
    for other in range(place):
        row[other] = values[pair_index(items, members[other], item)]
    row[place] = 0
    start, later, rest = pair_index(items, item, 0), members[place + 1 :], row[place + 1 :]
    for other in range(len(later)):
        rest[other] = values[start + later[other]]
