"""The three methods behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.parallel import thread_count
from dendrolab.taxonomy.batches import map_batches
from dendrolab.taxonomy.calibrated import Calibration, calibrated
from dendrolab.taxonomy.calls import Calls
from dendrolab.taxonomy.hits import find_hits
from dendrolab.taxonomy.index import pack
from dendrolab.taxonomy.indexed import Indexed
from dendrolab.taxonomy.lca import SHORTLIST, lowest_common_ancestor
from dendrolab.taxonomy.megablast import megablast_hits
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.sintax import sintax

_CUTOFFS = {"calibrated": 0.5, "sintax": 0.6, "lca": 1.0}
# Species are what references most often lack, so naming one takes more than an even chance.
_CALIBRATED_SPECIES_CUTOFF = 0.6


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """The method `calibrated` needs a `calibration` of the same indexed reference."""

    indexed: Indexed
    options: Options
    calibration: Calibration | None = None

    @property
    def cutoffs(self) -> Floats:
        """The least confidence at which each rank is named."""
        ranks = self.indexed.reference.ranks
        method, cutoff = self.options.method, self.options.cutoff
        cutoffs = np.full(len(ranks), _CUTOFFS[method] if cutoff is None else cutoff)
        if cutoff is None and method == "calibrated":
            cutoffs[self.indexed.species_rank :] = _CALIBRATED_SPECIES_CUTOFF
        return cutoffs

    def classify(self, sequences: Sequence[str], *, threads: int | None = None) -> Calls:
        """Take upper-case DNA. A call depends on neither the other queries nor the threads."""
        distinct = {sequence: number for number, sequence in enumerate(dict.fromkeys(sequences))}
        if self.options.aligner == "blastn":
            records = self.indexed.reference.residues
            hits = megablast_hits(list(distinct), records, threads=thread_count(threads))
            calls = lowest_common_ancestor(
                hits, self.indexed, identity_filter=self.options.identity_filter
            )
        else:
            calls = Calls(*map_batches(self._classify_batch, list(distinct), threads=threads))
        order = [distinct[sequence] for sequence in sequences]
        return Calls._make(column[order] for column in calls)

    def _classify_batch(self, sequences: Sequence[str]) -> Calls:
        queries, indexed, options = pack(sequences), self.indexed, self.options
        if options.method == "sintax":
            return sintax(queries, indexed, seed=options.seed)
        if options.method == "lca":
            hits = find_hits(queries, indexed, size=SHORTLIST)
            return lowest_common_ancestor(hits, indexed, identity_filter=options.identity_filter)
        assert self.calibration is not None
        return calibrated(queries, indexed, self.calibration)
