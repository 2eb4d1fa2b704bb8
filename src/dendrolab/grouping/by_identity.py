"""Groups at a percent identity, as CD-HIT defines them."""

from dataclasses import replace

import numpy as np

from dendrolab.align.identity import PairAligner
from dendrolab.align.words import WordIndex
from dendrolab.core.arrays import Ints
from dendrolab.core.results import Answer
from dendrolab.core.sequences import Sequences
from dendrolab.grouping.numbering import make_grouping
from dendrolab.grouping.recommend import REQUESTED

NO_LEADER = -1
# Leaders are tried in the order of their shared words, until some fall this far short.
_MOST_TRIED, _MOST_HOPELESS, _HOPELESS = 20, 3, 0.1


class Leaders:
    """Finds a sequence's leader: one of the first `indexed` with `percent` identity or more."""

    def __init__(self, sequences: Sequences, indexed: int, percent: float) -> None:
        self._index, self._aligner = WordIndex(sequences, indexed), PairAligner(sequences)
        self._residues, self._least = sequences.residues, percent / 100 - 1e-9

    def among(self, leaders: Ints, item: int) -> int:
        index = self._index
        fewer = np.minimum(index.counts[leaders], index.counts[item])
        shared = index.shared(item)[leaders]
        # Half of what scattered differences leave; a few can leave a short sequence none at all.
        expected = self._least**index.size * fewer
        possible = np.flatnonzero(shared >= (expected - index.size) / 2)
        merit = index.merit(shared[possible], leaders[possible])
        hopeless = 0
        for leader in leaders[possible[np.argsort(-merit, kind="stable")[:_MOST_TRIED]]].tolist():
            if self._residues[leader] == self._residues[item]:
                return int(leader)
            identity = self._aligner.overlaps([(item, leader)]).identity_of_shorter[0]
            if identity >= self._least:
                return int(leader)
            hopeless += not identity >= self._least - _HOPELESS
            if hopeless == _MOST_HOPELESS:
                break
        return NO_LEADER


def leaders_at(sequences: Sequences, percent: float) -> Ints:
    """Each sequence's leader. From the longest down, one that matches no leader becomes one."""
    search, count = Leaders(sequences, len(sequences), percent), 0
    leaders, found = np.empty((2, len(sequences)), dtype=np.int64)
    leader_of: dict[str, int] = {}
    for item in sorted(range(len(sequences)), key=lambda item: -len(sequences.residues[item])):
        residues = sequences.residues[item]
        if residues not in leader_of:
            leader_of[residues] = search.among(leaders[:count], item)
        if leader_of[residues] == NO_LEADER:
            leader_of[residues] = leaders[count] = item
            count += 1
        found[item] = leader_of[residues]
    return np.asarray(found)


def with_identity(answer: Answer, leaders: Ints, percent: float, *, min_size: int) -> Answer:
    """The answer with the leaders' groups as its headline. They have no support."""
    ids = answer.tree.ids
    follows = (leaders != np.arange(len(ids))).astype(np.float64)
    groups = make_grouping(ids, leaders + 1, np.full(len(ids), np.nan), follows, min_size=min_size)
    reason = (
        f"Each sequence is at least {percent:g}% identical to the longest of its group, as "
        f"requested. Of the other levels: {answer.reason}"
    )
    return replace(answer, headline=groups, headline_level=REQUESTED, reason=reason)
