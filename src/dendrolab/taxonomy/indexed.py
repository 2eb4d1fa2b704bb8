"""A reference made ready for searching."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Ints, Mask
from dendrolab.taxonomy.bitcounts import Bits, row_of
from dendrolab.taxonomy.index import Packed, WordIndex, build_index, pack
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.strands import reversed_records


class Taxa(NamedTuple):
    """A row per rank: each record's taxon, in rising order, and a bit for each that has a name."""

    numbers: Ints
    named: Bits


@dataclass(frozen=True, eq=False, repr=False)
class Indexed:
    """Record numbers everywhere refer to this `reference`, which is sorted and on one strand."""

    reference: Reference
    taxa: Ints
    named: Mask
    records: Packed
    words: WordIndex

    @cached_property
    def by_rank(self) -> Taxa:
        return Taxa(self.taxa.T.copy(), np.array([row_of(column) for column in self.named.T]))

    @property
    def species_rank(self) -> int:
        """The place of species among the ranks, or else one past the last."""
        return (*self.reference.ranks, "species").index("species")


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
