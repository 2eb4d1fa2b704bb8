import numpy as np
import pytest

from dendrolab.align.all_pairs import score_all
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import LEVELS, REMOTE, Method
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.distance.kinship import with_kinship
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.grouping.recommend import recommend
from dendrolab.validate.fit import fit_methods

FOR_SCORES = (Method("profile", "hclust", "average"), Method("evidence", "hclust", "ward.D2"))
FOR_OTHERS = (Method("euclidean", "hclust", "ward.D2"),)


class Simulator:
    """Seeded sequences with a known history."""

    def __init__(self, letters="ARNDCQEGHILKMFPSTWYV", seed=0):
        self.letters, self.random = list(letters), np.random.default_rng(seed)

    def stranger(self, length=120):
        return "".join(self.random.choice(self.letters, length))

    def mutate(self, parent, rate):
        changed = self.random.random(len(parent)) < rate
        return "".join(np.where(changed, list(self.stranger(len(parent))), list(parent)))

    def family(self, size, rate=0.2, root=None):
        root = root or self.stranger()
        return [self.mutate(root, rate) for _ in range(size)]

    def shuffle(self, residues):
        return "".join(self.random.permutation(list(residues)))


def check_shape(answer, ids, leeway=1e-9):
    """What holds of every answer."""
    assert answer.tree.ids == ids
    assert (np.diff(answer.tree.heights) >= 0).all()
    clades = [frozenset([item]) for item in range(len(ids))]
    for left, right in answer.tree.children:
        clades.append(clades[left] | clades[right])
    assert len(clades[-1]) == len(ids)
    assert len(answer.node_support) == len(ids) - 1
    assert not ((answer.node_support < 0) | (answer.node_support > 1)).any()
    assert tuple(answer.levels) in (LEVELS, (REMOTE, *LEVELS))
    coarser = np.ones(len(ids))
    for grouping in (*answer.levels.values(), answer.headline):
        clusters = grouping.partition.clusters
        sizes = np.bincount(clusters)[1:]
        assert sizes.all()
        assert (np.diff(sizes) <= 0).all()
        assert not ((grouping.item_support < 0) | (grouping.item_support > 1)).any()
        assert list(grouping.cluster_support) == grouping.partition.numbers
        for number, name in grouping.representatives.items():
            assert clusters[ids.index(name)] == number
            node = clades.index(frozenset(np.flatnonzero(clusters == number).tolist()))
            if node >= len(ids) and not np.isnan(grouping.cluster_support[number]):
                on_branch = answer.node_support[node - len(ids)]
                assert on_branch == pytest.approx(grouping.cluster_support[number], abs=leeway)
    for grouping in answer.levels.values():
        clusters = grouping.partition.clusters
        assert not clusters[answer.unrelated].any()
        assert all(len(set(coarser[clusters == n])) == 1 for n in grouping.partition.numbers)
        coarser = clusters


def solve(data, methods=None, **options):
    """The checked answer for sequences, scores, rows of numbers or a dissimilarity."""
    if isinstance(data, list):
        alphabet = "dna" if set("".join(data)) <= set("ACGT") else "protein"
        data = Sequences(numbered_ids(len(data)), tuple(data), alphabet)
    if isinstance(data, Sequences):
        data = score_all(data)
    if isinstance(data, np.ndarray):
        data = Features(numbered_ids(len(data)), numbered_ids(data.shape[1]), data)
    scores = with_kinship(data) if isinstance(data, Scores) else None
    features = data if isinstance(data, Features) else None
    methods = methods or (FOR_SCORES if scores else FOR_OTHERS)
    measure = score_dissimilarity if scores else feature_dissimilarity if features else None
    ds = {
        method.metric: measure(scores or data, method.metric) if measure else data
        for method in methods
    }
    fits = [
        fit
        for metric, d in ds.items()
        for fit in fit_methods(
            d,
            [method for method in methods if method.metric == metric],
            features=features,
            k=options.get("k"),
            references=2,
        )
    ]
    answer = recommend(fits, ds, scores=scores, features=features, **options)
    check_shape(answer, data.ids)
    assert answer.method in methods
    if scored := answer.selection_scores:
        assert scored[answer.method] == pytest.approx(max(scored.values()), abs=1e-6)
    return answer


@pytest.fixture(scope="session")
def answer_for():
    return solve


@pytest.fixture
def well_formed():
    return check_shape


@pytest.fixture
def proteins():
    return Simulator()


@pytest.fixture
def genes():
    return Simulator("ACGT")
