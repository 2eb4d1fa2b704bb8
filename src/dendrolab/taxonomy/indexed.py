"""A reference made ready for searching."""

from dataclasses import dataclass, replace

from dendrolab.core.arrays import Ints, Mask
from dendrolab.taxonomy.index import Packed, WordIndex, build_index, pack
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.strands import reversed_records


@dataclass(frozen=True, eq=False, repr=False)
class Indexed:
    """Record numbers everywhere refer to this `reference`, which is sorted and on one strand."""

    reference: Reference
    taxa: Ints
    named: Mask
    records: Packed
    words: WordIndex


def index_reference(reference: Reference) -> Indexed:
    ordered = reference.sorted()
    records = pack(ordered.residues)
    if (turned := reversed_records(records)).any():
        ordered = _turn(ordered, turned).sorted()
        records = pack(ordered.residues)
    return Indexed(ordered, ordered.taxa(), ordered.named(), records, build_index(records))


def _turn(reference: Reference, turned: Mask) -> Reference:
    from Bio.Seq import reverse_complement

    pairs = zip(reference.residues, turned, strict=True)
    residues = (reverse_complement(record) if turn else record for record, turn in pairs)
    return replace(reference, residues=tuple(residues))
