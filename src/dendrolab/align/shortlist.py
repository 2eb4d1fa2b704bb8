"""One nucleotide query against a few references, scored as megablast does."""

import numpy as np

from dendrolab.align.blocks import Aligner
from dendrolab.align.scoring import DNA, Encoded, Gaps, Scheme
from dendrolab.core.arrays import Ints
from dendrolab.errors import TooLargeError

MATCH, MISMATCH, GAP = 2, 4, 5
"""Twice megablast's reward, penalty and cost of each gapped base, to make whole numbers."""

DIFFERENCE_COST = MATCH + MISMATCH
"""What one mismatch or gapped base takes from the score of two sequences of given lengths."""

LONGEST_QUERY = 32_000
"""Bases in a query, or in a reference, that keep score and differences within 32 bits."""

# A point is worth more than any count of differences, so one number holds both.
POINT = 2**14
_MATRIX = np.full((len(DNA.order), len(DNA.order)), -MISMATCH * POINT - 1, dtype=np.int32)
_MATRIX[range(4), range(4)] = MATCH * POINT
_SCHEME = Scheme("megablast", DNA, _MATRIX, Gaps(GAP * POINT + 1, GAP * POINT + 1))


def align_shortlist(query: Ints, codes: Ints, offsets: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Score and differences (mismatches plus gapped bases) of each best local alignment.

    Reference i is `codes[offsets[i] : offsets[i + 1]]`. Codes 0 to 3 are A, C, G and T, and 4
    matches nothing. Only the given strand is aligned. Ties go to the fewest differences.
    """
    bounds = zip(offsets[chosen].tolist(), offsets[chosen + 1].tolist(), strict=True)
    pieces = [*(codes[start:end] for start, end in bounds), query]
    if (longest := max(map(len, pieces))) > LONGEST_QUERY:
        raise TooLargeError(f"a sequence has {longest:,} bases; the limit is {LONGEST_QUERY:,}")
    starts = np.cumsum([0, *map(len, pieces)], dtype=np.int64)
    encoded = Encoded(np.concatenate(pieces).astype(np.uint8, copy=False), starts)
    by_length = np.argsort(encoded.lengths[:-1])
    packed = np.empty(len(chosen), dtype=np.int64)
    packed[by_length] = Aligner(_SCHEME, encoded).block(np.array([len(chosen)]), by_length)[0]
    scores = -(-packed // POINT)
    return scores, scores * POINT - packed
