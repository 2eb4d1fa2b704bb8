"""The known sequences that each new one is related to, found without aligning all pairs."""

import numpy as np

from dendrolab.align.all_pairs import score_all, score_between, self_scores
from dendrolab.align.blocks import Aligner
from dendrolab.align.scoring import local_scheme
from dendrolab.align.words import WordIndex
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.kinship import Chance
from dendrolab.core.sequences import Sequences
from dendrolab.distance.kinship import kinship_of
from dendrolab.grouping.placement import Nearest
from dendrolab.parallel import parallel_map

_SHORTLIST = 16
# Bits above chance. Past the first, a match is hardly bettered outside the shortlist. Past the
# second, or half of a sequence's own, no tag can explain it.
_STRONG, _CLOSE = 40, 100
# A doubtful sequence's kinship is measured as in a run: with its best matches and some others.
_CHECKED, _BYSTANDERS, _BYSTANDER_LENGTH = 4, 11, 250
# A repeat scores a little differently in the two directions.
_REVERSAL_SPREAD, _MARGIN = 1.2, Chance().significant(1)
_TAG = 40
_BLOCK_VALUES = 2**22
_NOBODY = Nearest(np.empty(0, dtype=np.int64), np.empty(0))


def joined(known: Sequences, new: Sequences) -> Sequences:
    """The two sets as one, with numbers for names, since a name may be in both."""
    residues = known.residues + new.residues
    return Sequences(numbered_ids(len(residues)), residues, known.alphabet)


def find_relatives(known: Sequences, new: Sequences, threads: int | None = None) -> list[Nearest]:
    """For each new sequence, its best matches that beat chance; none for a stranger.

    Those that share the most words are aligned first, and all only if that finds no strong match.
    A sequence's result does not depend on the other new ones.
    """
    search = _Search(known, new)
    queries = range(len(known), len(known) + len(new))
    found = dict(zip(queries, parallel_map(search.by_words, queries, threads=threads), strict=True))
    # A copy of a known sequence belongs with it, however short or repetitive it is.
    item_of = {row: item for item, row in enumerate(known.residues)}
    for query, row in zip(queries, new.residues, strict=True):
        if row in item_of:
            items, distances = found[query]
            others = items != item_of[row]
            found[query] = Nearest(
                np.append(item_of[row], items[others]), np.append(-np.inf, distances[others])
            )
    remote = [query for query in queries if not len(found[query].items)]
    step = max(1, _BLOCK_VALUES // len(known))
    for start in range(0, len(remote), step):
        block = remote[start : start + step]
        scores = score_between(search.sequences.take(block), known, threads=threads)
        rows = zip(block, scores, strict=True)
        matches = parallel_map(lambda row: search.among_all(*row), rows, threads=threads)
        found.update(zip(block, matches, strict=True))
    return list(found.values())


class _Search:
    """The new sequences are numbered after the known ones, then their reversals, then their
    cores, which lack the ends where a tag may be.
    """

    def __init__(self, known: Sequences, new: Sequences) -> None:
        self.sequences, self._known, self._new = joined(known, new), len(known), len(new)
        self._index = WordIndex(self.sequences, len(known))
        self._scheme = local_scheme(known.alphabet)
        reversals = [row[::-1] for row in new.residues]
        cores = [row[_TAG:-_TAG] or row[0] for row in new.residues]
        encoded = self._scheme.letters.encode([*self.sequences.residues, *reversals, *cores])
        self._aligner, self._lengths = Aligner(self._scheme, encoded), encoded.lengths
        self._log_lengths = np.log2(self._lengths)
        self._own = np.maximum(
            self_scores(new) - 2 * self._log_lengths[len(known) :][: len(new)], 1
        )
        self._significant = Chance().significant(len(known))
        others = np.linspace(0, len(known) - 1, _BYSTANDERS).astype(np.int64)
        self._bystanders = {item: known.residues[item][:_BYSTANDER_LENGTH] for item in others}

    def by_words(self, query: int) -> Nearest:
        merit = self._index.merit(self._index.shared(query), slice(None))
        chosen = np.argsort(-merit, kind="stable")[:_SHORTLIST]
        chosen = chosen[np.argsort(self._lengths[chosen], kind="stable")]
        evidence = self._align(query, chosen)
        return self._real(query, chosen, evidence) if evidence.max() > _STRONG else _NOBODY

    def among_all(self, query: int, bits: Floats) -> Nearest:
        everyone = np.arange(self._known)
        return self._real(query, everyone, self._evidence(query, everyone, bits))

    def _align(self, query: int, items: Ints) -> Floats:
        raw = self._aligner.block(np.array([query]), items)[0]
        return self._evidence(query, items, self._scheme.bits(raw))

    def _evidence(self, query: int, items: Ints, bits: Floats) -> Floats:
        """By theory, which takes no account of composition."""
        evidence: Floats = bits - self._log_lengths[query] - self._log_lengths[items]
        return evidence

    def _real(self, query: int, items: Ints, evidence: Floats) -> Nearest:
        order = np.lexsort((items, -evidence))[:_SHORTLIST]
        items, evidence, own = items[order], evidence[order], self._own[query - self._known]
        if evidence[0] <= self._significant:
            return _NOBODY
        # What the reversal has too is due to repeats or composition.
        reversal, core = query + self._new, query + 2 * self._new
        is_close = evidence[0] > min(_CLOSE, own / 2)
        excused = self._align(reversal, items[:1] if is_close else items).max()
        kept = evidence > max(self._significant, _REVERSAL_SPREAD * excused + _MARGIN)
        items, evidence = items[kept], evidence[kept]
        if len(items) and not is_close and self._align(core, items[:1])[0] < _STRONG:
            verdicts = self._kinship(query, items[:_CHECKED]) > self._significant
            kept = np.append(verdicts, [verdicts[-1]] * (len(items) - len(verdicts))) > 0
            items, evidence = items[kept], evidence[kept]
        return Nearest(items, 1 - evidence / own)

    def _kinship(self, query: int, items: Ints) -> Floats:
        few = self.sequences.take([query, *items])
        others = tuple(row for item, row in self._bystanders.items() if item not in items)
        few = joined(few, Sequences(numbered_ids(len(others)), others, few.alphabet))
        return kinship_of(score_all(few, threads=1), threads=1).evidence[: len(items)]
