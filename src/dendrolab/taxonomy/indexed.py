"""A reference made ready for searching."""

from dataclasses import dataclass

from dendrolab.core.arrays import Ints, Mask
from dendrolab.taxonomy.index import Packed, WordIndex, build_index, pack
from dendrolab.taxonomy.reference import Reference


@dataclass(frozen=True, eq=False, repr=False)
class Indexed:
    """Record numbers everywhere refer to this `reference`, which is sorted by lineage."""

    reference: Reference
    taxa: Ints
    named: Mask
    records: Packed
    words: WordIndex


def index_reference(reference: Reference) -> Indexed:
    ordered = reference.sorted()
    records = pack(ordered.residues)
    return Indexed(ordered, ordered.taxa(), ordered.named(), records, build_index(records))
