"""CREST's rule (Lanzen et al. 2012): the lowest common ancestor of the near-best hits."""

import numpy as np

from dendrolab.taxonomy.calls import NO_RECORD, Calls
from dendrolab.taxonomy.hits import ReferenceHits
from dendrolab.taxonomy.indexed import Indexed

SHORTLIST = 64
FEWEST_BITS = 155
SHARE_OF_BEST = 0.98
LEAST_IDENTITY = {
    "phylum": 0.80,
    "class": 0.85,
    "order": 0.90,
    "family": 0.95,
    "genus": 0.97,
    "species": 0.99,
}


def lowest_common_ancestor(
    hits: ReferenceHits, indexed: Indexed, *, identity_filter: bool
) -> Calls:
    """Confidence is the share of near-best hits that agree with the best; CREST demands all."""
    bits, taxa = hits.bits, indexed.taxa[hits.records]
    near_best = (bits >= SHARE_OF_BEST * bits[:, :1])[:, :, None]
    confidence = ((taxa == taxa[:, :1]) & near_best).sum(axis=1) / near_best.sum(axis=1)
    if identity_filter:
        least = np.maximum.accumulate([LEAST_IDENTITY.get(r, 0) for r in indexed.reference.ranks])
        confidence *= 1 - hits.differences[:, :1] / hits.spans[:, :1] >= least
    found = bits[:, 0] >= FEWEST_BITS
    records = np.where(found, hits.records[:, 0], NO_RECORD)
    return Calls(records, confidence * found[:, None], hits.strands * found)
