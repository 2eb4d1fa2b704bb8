"""Short words that sequences share, which point to close relatives without any alignment."""

import numpy as np

from dendrolab.align.scoring import local_scheme
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.sequences import Sequences
from dendrolab.parallel import kernel

# The length of a word, and how many of the alphabet's first letters may be in it.
_WORDS = {"protein": (4, 20), "dna": (10, 4)}


class WordIndex:
    """The different words of each sequence, and the holders of each word among the first ones.

    A word of DNA and its reverse complement count as one.
    """

    def __init__(self, sequences: Sequences, indexed: int) -> None:
        scheme = local_scheme(sequences.alphabet)
        self.size, letters = _WORDS[sequences.alphabet]
        codes, starts = scheme.letters.encode(sequences.residues, sequences.ids)
        self._words, self._starts = _words(codes, starts, self.size, letters, scheme.both_strands)
        self._holders, self._firsts = _holders(
            self._words, self._starts[: indexed + 1], letters**self.size
        )
        self._indexed = indexed
        self.counts = np.diff(self._starts)

    def shared(self, item: int) -> Ints:
        """How many of the item's words each indexed sequence has."""
        words = self._words[self._starts[item] : self._starts[item + 1]]
        return _shared(words, self._holders, self._firsts, self._indexed)

    def merit(self, shared: Ints, items: Ints | slice) -> Floats:
        """Ranks `items` by their `shared` words, of which long sequences have more by chance."""
        merits: Floats = shared / np.sqrt(self.counts[: self._indexed][items] + 1)
        return merits


@kernel
def _words(codes: Ints, starts: Ints, size: int, letters: int, both: bool) -> tuple[Ints, Ints]:
    words, ends = np.empty(len(codes), dtype=np.int32), np.zeros(len(starts), dtype=np.int64)
    top = letters ** (size - 1)
    last_in = np.full(top * letters, -1, dtype=np.int32)
    for item in range(len(starts) - 1):
        end, forward, backward, run = ends[item], 0, 0, 0
        for code in codes[starts[item] : starts[item + 1]]:
            run = run + 1 if code < letters else 0
            letter = min(int(code), letters - 1)
            forward = forward % top * letters + letter
            word = forward
            if both:
                backward = backward // 4 + (3 - letter) * top
                word = min(forward, backward)
            if run >= size and last_in[word] != item:
                last_in[word], words[end] = item, word
                end += 1
        ends[item + 1] = end
    return words[: ends[-1]], ends


@kernel
def _holders(words: Ints, starts: Ints, possible: int) -> tuple[Ints, Ints]:
    firsts = np.zeros(possible + 2, dtype=np.int64)
    for word in words[: starts[-1]]:
        firsts[word + 2] += 1
    firsts = np.cumsum(firsts)
    holders = np.empty(starts[-1], dtype=np.int32)
    for item in range(len(starts) - 1):
        for word in words[starts[item] : starts[item + 1]]:
            holders[firsts[word + 1]] = item
            firsts[word + 1] += 1
    return holders, firsts


@kernel
def _shared(words: Ints, holders: Ints, firsts: Ints, items: int) -> Ints:
    counts = np.zeros(items, dtype=np.int32)
    for word in words:
        for item in holders[firsts[word] : firsts[word + 1]]:
            counts[item] += 1
    return counts
