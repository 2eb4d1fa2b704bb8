"""What each reader returns."""

from typing import NamedTuple

from scipy.sparse import csr_array

from dendrolab.cells.counts import Annotations
from dendrolab.core.arrays import Floats


class Parts(NamedTuple):
    """A matrix with a row per gene, not yet checked. `notes` say what was assumed."""

    matrix: csr_array
    genes: Annotations
    cells: Annotations
    size_factors: Floats | None = None
    notes: tuple[str, ...] = ()
