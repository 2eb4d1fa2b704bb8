"""Edit distances between the 311 genes, against RapidFuzz, on one core and with warm kernels.

RapidFuzz's `cdist` is given the same list twice, so that it computes each pair once. All 48,205
distances must be equal. At unit costs dendrolab calls RapidFuzz, so that row shows its overhead.
"""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.spatial.distance import squareform

from benchmarks.harness import comparison, public_data, seconds
from dendrolab import read_fasta
from dendrolab.distance.sequences import sequence_dissimilarity


def edit_distances(genes, gap, peer_repeats):
    texts, squares = list(genes.residues), []

    def ours():
        return sequence_dissimilarity(genes, "edit", mismatch=1, gap=gap, threads=1)

    def theirs():
        weights = {"weights": (gap, gap, 1)}
        squares.append(cdist(texts, texts, scorer=Levenshtein.distance, scorer_kwargs=weights))

    peer = seconds(theirs, peer_repeats)
    assert np.array_equal(ours().values, squareform(squares[0]))
    job = f"311 genes, mismatch 1, gap {gap}, one core"
    return comparison(job, "RapidFuzz", peer, seconds(ours, 3))


def measure():
    genes = read_fasta(public_data("dna/hg16.311.putative.cds.fa"))
    yield edit_distances(genes, gap=2, peer_repeats=1)
    yield edit_distances(genes, gap=1, peer_repeats=3)
