"""Very large sets: sweep a few thousand representatives, and place every other item by one."""

from dataclasses import dataclass

import numpy as np

from dendrolab.align.all_pairs import score_all, score_between, self_scores
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.features import Features
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.distance.decoys import Decoys
from dendrolab.distance.features import metric_coordinates
from dendrolab.parallel import Progress
from dendrolab.validate.embedding import sample_items

SAMPLE = 3000
# Later rounds draw this share of the first round's sample; the sweep takes this multiple of it.
_LATER_ROUNDS, _MOST_SWEPT = 1 / 3, 3
# A sequence is well represented by a match worth this share of its match with itself.
_CLOSE = 0.1
_BLOCK_VALUES = 2**24
_NO_MATCH = -1


@dataclass(frozen=True, eq=False, repr=False)
class Cover:
    """The items to sweep (`chosen`, ascending), and for every item the one that it is placed by.

    An item's anchor is its nearest chosen item, at a distance from 0 to 1. If it resembles none,
    the anchor is one item of its own small family, or itself. `scores` are the chosen sequences'.
    """

    ids: tuple[str, ...]
    chosen: Ints
    anchors: Ints
    distances: Floats
    scores: Scores | None
    notes: tuple[str, ...]


def choose_representatives(
    sequences: Sequences,
    *,
    sample: int = SAMPLE,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Cover:
    """Draw a seeded `sample`, then more from the sequences that nothing drawn so far resembles.

    Identical sequences are aligned once. `progress` counts the sequences that have been placed.
    """
    first_with: dict[str, int] = {}
    originals = np.array([first_with.setdefault(s, i) for i, s in enumerate(sequences.residues)])
    matches = _Matches(sequences, threads)
    # A sequence with many copies tends to come early, as it would in a sample of them all.
    waiting = np.array(list(dict.fromkeys(np.random.default_rng(seed).permutation(originals))))
    drawn: list[Ints] = []
    while len(waiting):
        leaders = waiting[: max(1, int(sample * _LATER_ROUNDS)) if drawn else sample]
        drawn.append(leaders)
        step, placed = max(1, _BLOCK_VALUES // len(leaders)), len(sequences) - len(waiting)
        for start in range(0, len(waiting), step):
            placed += int(matches.search(waiting[start : start + step], leaders).sum())
            if progress:
                progress(placed, len(sequences))
        waiting = waiting[len(leaders) :]
        waiting = waiting[~matches.is_close(waiting)]

    is_copy = originals != np.arange(len(sequences))
    nearest = np.where(is_copy, originals, matches.nearest)
    distances = np.where(is_copy, 0, matches.distances()).astype(np.float32)
    chosen = _choose(drawn, nearest, _MOST_SWEPT * sample)
    anchors = _anchor(nearest, chosen)
    note = (
        f"Approximated: {len(chosen):,} representatives of the {len(sequences):,} sequences were "
        "clustered, and each other sequence takes the clusters and support of its best match."
    )
    scores = score_all(sequences.take(chosen.tolist()), threads=threads)
    return Cover(sequences.ids, chosen, anchors, distances, scores, (note,))


def choose_rows(features: Features, metric: str, *, sample: int = SAMPLE, seed: int = 0) -> Cover:
    """Draw a seeded sample of rows, and give each other row its nearest as `metric` sees them."""
    chosen = sample_items(len(features), _MOST_SWEPT * sample, seed)
    points = metric_coordinates(features, metric)
    points = points - points.mean(axis=0)
    centres = points[chosen]
    halves = (centres**2).sum(axis=1) / 2
    blocks = np.array_split(points, 1 + len(points) * len(chosen) // _BLOCK_VALUES)
    anchors = chosen[np.concatenate([(halves - block @ centres.T).argmin(1) for block in blocks])]
    anchors[chosen] = chosen
    distances = np.linalg.norm(points - points[anchors], axis=1)
    note = (
        f"Approximated: a sample of {len(chosen):,} of the {len(features):,} items was clustered, "
        "and each other item takes the clusters and support of its nearest in Euclidean distance."
    )
    return Cover(features.ids, chosen, anchors, distances / (distances.max() or 1), None, (note,))


class _Matches:
    """Each sequence's best significant match so far, other than itself."""

    def __init__(self, sequences: Sequences, threads: int | None) -> None:
        self._sequences, self._threads = sequences, threads
        self._decoys = Decoys(sequences, threads=threads)
        self._chance = np.log2([max(len(row), 1) for row in sequences.residues], dtype=np.float32)
        self._own = np.maximum(self_scores(sequences) - 2 * self._chance, 1)
        self._evidence = np.zeros(len(sequences))
        self.nearest = np.full(len(sequences), _NO_MATCH)

    def search(self, queries: Ints, leaders: Ints) -> Mask:
        """Align the queries with the leaders, and say which now have a close match."""
        rows, columns = (self._sequences.take(items.tolist()) for items in (queries, leaders))
        bits = score_between(rows, columns, threads=self._threads)
        bits[queries[:, np.newaxis] == leaders] = 0
        places = (bits - self._chance[leaders]).argmax(axis=1)
        best = leaders[places]
        evidence = self._decoys.evidence(bits[np.arange(len(bits)), places], queries, best)
        significant = self._decoys.chance.significant(len(self._sequences))
        needed = np.maximum(self._evidence[queries], significant)
        better = evidence > needed
        self._evidence[queries[better]] = evidence[better]
        self.nearest[queries[better]] = best[better]
        return self.is_close(queries)

    def is_close(self, items: Ints) -> Mask:
        return np.asarray(self._evidence[items] > _CLOSE * self._own[items])

    def distances(self) -> Floats:
        likeness: Floats = self._evidence / np.sqrt(self._own * self._own[self.nearest])
        return np.clip(1 - likeness, 0, 1)


def _choose(drawn: list[Ints], nearest: Ints, most: int) -> Ints:
    """The first round's sample, then the later leaders that most sequences are nearest to."""
    followers = np.flatnonzero(nearest != _NO_MATCH)
    counts = np.bincount(nearest[followers], minlength=len(nearest))
    later = np.concatenate(drawn)[len(drawn[0]) :]
    leaders = np.append(drawn[0], later[np.argsort(-counts[later], kind="stable")])
    # A leader that matched no other would seem unrelated, so it brings one of its followers.
    companions = np.full(len(nearest), _NO_MATCH)
    companions[nearest[followers]] = followers
    companions[followers] = _NO_MATCH
    wanted = np.column_stack((leaders, companions[leaders])).ravel()
    return np.unique(wanted[wanted != _NO_MATCH][:most])


def _anchor(nearest: Ints, chosen: Ints) -> Ints:
    """Follow best matches to a chosen item; a chain that reaches none ends at its first item."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    sources = np.setdiff1d(np.flatnonzero(nearest != _NO_MATCH), chosen)
    links = coo_array((np.ones(len(sources)), (sources, nearest[sources])), (len(nearest),) * 2)
    _, components = connected_components(links, directed=False)
    roots = np.unique(components, return_index=True)[1]
    roots[components[chosen]] = chosen
    return np.asarray(roots[components])
