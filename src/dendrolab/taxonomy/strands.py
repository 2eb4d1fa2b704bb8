"""Finding the reference records that lie on the other strand from their relatives."""

import numpy as np

from dendrolab.core.arrays import Ints, Mask
from dendrolab.parallel import kernel
from dendrolab.taxonomy.index import AMBIGUOUS, Codes, Packed, sequence_at

_LENGTH = 16  # Words this long are seldom shared by chance.
_WORD_MASK = 4**_LENGTH - 1
_SLOT_BITS = 18
_SAMPLING_BITS = 2
_SURE_LEAD = 2


def reversed_records(records: Packed) -> Mask:
    """Which records to turn so that relatives agree. They must be sorted by lineage.

    In each group of relatives most records stay as they are, so one with no relative does.
    """
    turned, founders = _against_earlier(records)
    mostly_turned = 2 * np.bincount(founders, turned) > np.bincount(founders)
    return turned ^ mostly_turned[founders]


@kernel
def _against_earlier(records: Packed) -> tuple[Mask, Ints]:
    """Whether each record must turn to agree with the earlier ones, and its group's first record.

    A word and its reverse complement share a slot, which holds the form that was seen last.
    """
    seen, holders = np.full(1 << _SLOT_BITS, -1), np.zeros(1 << _SLOT_BITS, dtype=np.int64)
    founders = np.arange(len(records.offsets) - 1)
    turned = np.zeros(len(founders), dtype=np.bool_)
    for record in range(len(founders)):
        words = _sampled_words(sequence_at(records, record))
        same = other = relative = 0
        for row in range(len(words)):
            slot, forward, reverse = words[row, 0], words[row, 1], words[row, 2]
            if seen[slot] == forward or seen[slot] == reverse:
                same += seen[slot] == forward
                other += seen[slot] == reverse
                relative = max(relative, holders[slot])
                seen[slot] = -1  # A repeat counts once.
        if max(same, other) > 2 * min(same, other) + _SURE_LEAD:
            turned[record], founders[record] = other > same, founders[relative]
        for row in range(len(words)):
            slot = words[row, 0]
            seen[slot], holders[slot] = words[row, 2 if turned[record] else 1], record
    return turned, founders


@kernel
def _sampled_words(codes: Codes) -> Ints:
    """Rows of slot, word and reverse complement, for the quarter of words whose hash is low."""
    words = np.empty((len(codes), 3), dtype=np.int64)
    found = forward = reverse = run = 0
    for code in codes:
        forward = (forward << 2 | code & 3) & _WORD_MASK
        reverse = reverse >> 2 | (3 - (code & 3)) << 2 * (_LENGTH - 1)
        run = 0 if code == AMBIGUOUS else run + 1
        hashed = min(forward, reverse) * 2654435761 & _WORD_MASK
        slot = hashed >> 2 * _LENGTH - _SLOT_BITS - _SAMPLING_BITS
        words[found, 0], words[found, 1], words[found, 2] = slot, forward, reverse
        found += (run >= _LENGTH) & (slot < 1 << _SLOT_BITS)
    return words[:found]
