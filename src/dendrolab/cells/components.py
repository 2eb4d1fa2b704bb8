"""Principal components, and the jackstraw test of which ones carry signal."""

from dataclasses import dataclass
from math import erfc, sqrt

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits

from dendrolab.cells.expression import standardise
from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import Progress, parallel_map

_FEWEST_KEPT = 2
_FEWEST_SHUFFLED = 3
_SPARE_VECTORS = 10
_KRYLOV_BLOCKS = 5
# Sums over this many cells are as good as Gaussian.
_MANY_CELLS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """`scores` has a row per cell; `loadings` and the jackstraw's `gene_p` have one per gene.

    A component's p-value tests its number of genes with a `gene_p` of at most `score_threshold`.
    """

    scores: Floats
    loadings: Floats
    deviations: Floats
    gene_p: Floats
    score_threshold: float = 1e-5
    significativity: float = 0.05

    @property
    def significant_genes(self) -> Ints:
        return np.asarray((self.gene_p <= self.score_threshold).sum(axis=0))

    @property
    def p_values(self) -> Floats:
        genes = len(self.gene_p)
        by_chance = int(genes * self.score_threshold)
        found = self.significant_genes.tolist()
        return np.array([_excess_p(count, by_chance, genes) for count in found])

    @property
    def significant(self) -> int:
        """How many components pass before the first failure."""
        return int(np.cumprod(self.p_values <= self.significativity).sum())

    @property
    def kept(self) -> Floats:
        """The cells' scores on the significant components, or on the first two."""
        return np.ascontiguousarray(self.scores[:, : max(self.significant, _FEWEST_KEPT)])


def _excess_p(observed: int, expected: int, genes: int) -> float:
    """R's `prop.test` (chi-squared, with Yates's correction); 1 unless `observed` is the higher."""
    if observed <= expected + 1:
        return 1.0
    both = observed + expected
    return erfc((observed - expected - 1) / sqrt(both * (2 - both / genes)))


def find_components(
    values: csr_array,
    *,
    scale: bool,
    cap: float,
    count: int,
    nreplicate: int,
    proportion: float,
    seed: int,
    threads: int | None,
    progress: Progress | None,
) -> Components:
    """Scaling is part of this step so that the dense matrix is never stored or sent."""
    return principal_components(
        standardise(values, scale=scale, cap=cap),
        count=count,
        nreplicate=nreplicate,
        proportion=proportion,
        seed=seed,
        threads=threads,
        progress=progress,
    )


def principal_components(
    scaled: Floats,
    *,
    count: int = 30,
    nreplicate: int = 100,
    proportion: float = 0.1,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Components:
    """The first `count` components of a centred genes x cells matrix, with jackstraw p-values.

    Each replicate shuffles `proportion` of the genes across the cells and finds the components
    again. A gene's p-value is the share of shuffled genes that load more heavily than it does.
    """
    # BLAS rounds differently on different numbers of threads, which could change a cluster.
    with threadpool_limits(1):
        gram = _Gram(scaled, count, seed)
        loadings = gram.loadings()
        null = parallel_map(
            lambda replicate: gram.shuffled_loadings(
                proportion, np.random.default_rng([seed, replicate + 1])
            ),
            range(nreplicate),
            threads=threads,
            progress=progress,
        )
        scores = (scaled.T @ loadings).astype(np.float64)
    ranked = np.sort(np.abs(np.vstack(null)), axis=0)
    beaten = [
        np.searchsorted(column, np.abs(observed))
        for column, observed in zip(ranked.T, loadings.T, strict=True)
    ]
    deviations = np.sqrt(gram.values / (scaled.shape[1] - 1))
    return Components(scores, loadings, deviations, 1 - np.column_stack(beaten) / len(ranked))


class _Gram:
    """The products of the genes with each other, or of the cells if those are fewer.

    Shuffling a few genes changes little of this matrix, so a replicate patches a copy and starts
    its search from the eigenvectors of the original. Among many cells, the patch is drawn from
    the distribution that shuffling gives it, at a cost that does not grow with the cells.
    """

    def __init__(self, scaled: Floats, count: int, seed: int) -> None:
        self.scaled = scaled
        self.of_genes = scaled.shape[0] <= scaled.shape[1]
        self.matrix = scaled @ scaled.T if self.of_genes else scaled.T @ scaled
        values, self.vectors = _leading(self.matrix, count + _SPARE_VECTORS)
        self.values = values[values > 1e-5 * values[0]][:count]
        self.is_drawn = self.of_genes and scaled.shape[1] > _MANY_CELLS
        if self.is_drawn:
            ridge = np.eye(len(scaled)) * 1e-5 * values[0]
            self.root = np.linalg.cholesky(self.matrix + ridge).astype(np.float32)
        else:
            # With the genes out of step already, one new order of the cells shuffles any of them.
            self.scrambled = np.random.default_rng(seed).permuted(scaled, axis=1)

    def loadings(self) -> Floats:
        vectors = self.vectors[:, : len(self.values)]
        if not self.of_genes:
            vectors = self.scaled @ vectors / np.sqrt(self.values)
        heaviest = vectors[np.abs(vectors).argmax(axis=0), np.arange(len(self.values))]
        return np.asarray(vectors * np.sign(heaviest))

    def shuffled_loadings(self, proportion: float, random: np.random.Generator) -> Floats:
        genes, count = len(self.scaled), len(self.values)
        chosen = random.permutation(genes)[: max(int(genes * proportion), _FEWEST_SHUFFLED)]
        if self.of_genes:
            products = (self._drawn if self.is_drawn else self._products)(chosen, random)
            patched = self.matrix.copy()
            patched[:, chosen], patched[chosen] = products, products.T
            return _leading_near(patched, self.vectors)[1][chosen, :count]
        original, shuffled = self.scaled[chosen], self._shuffled(chosen, random)
        patched = self.matrix - original.T @ original + shuffled.T @ shuffled
        values, vectors = _leading_near(patched, self.vectors)
        return np.asarray(shuffled @ vectors[:, :count] / np.sqrt(np.abs(values[:count])))

    def _shuffled(self, chosen: Ints, random: np.random.Generator) -> Floats:
        return self.scrambled[chosen].take(random.permutation(self.scaled.shape[1]), axis=1)

    def _products(self, chosen: Ints, random: np.random.Generator) -> Floats:
        """Of every gene with the chosen ones, once those are shuffled."""
        shuffled = self._shuffled(chosen, random)
        products = self.scaled @ shuffled.T
        products[chosen] = shuffled @ shuffled.T
        return products

    def _drawn(self, chosen: Ints, random: np.random.Generator) -> Floats:
        """A shuffled gene's products covary as the matrix does, times the gene's variance."""
        genes, cells = self.scaled.shape
        lengths = np.sqrt(self.matrix.diagonal()[chosen])
        noise = random.standard_normal((genes + len(chosen), len(chosen)), dtype=np.float32)
        noise /= sqrt(cells - 1)
        products: Floats = self.root @ noise[:genes] * lengths
        among = np.triu(noise[genes:], 1)
        products[chosen] = (among + among.T + np.eye(len(chosen))) * np.outer(lengths, lengths)
        return products


def _leading(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of a symmetric matrix, in falling order, and their vectors."""
    if len(matrix) <= 2 * _KRYLOV_BLOCKS * count:
        values, vectors = np.linalg.eigh(matrix)
    else:
        start = np.random.default_rng(0).random(len(matrix), dtype=np.float32)
        values, vectors = eigsh(matrix, count, which="LA", v0=start)
    order = np.argsort(-values)[:count]
    return values[order], vectors[:, order]


def _leading_near(matrix: Floats, start: Floats) -> tuple[Floats, Floats]:
    """As `_leading`, by a few block Lanczos steps from vectors that are nearly right."""
    count = start.shape[1]
    if len(matrix) <= _KRYLOV_BLOCKS * count:
        return _leading(matrix, count)
    basis, images = start, [matrix @ start]
    for _ in range(_KRYLOV_BLOCKS - 1):
        block = _new_directions(images[-1], basis)
        basis = np.hstack([basis, block])
        images.append(matrix @ block)
    values, vectors = _leading(basis.T @ np.hstack(images), count)
    return values, basis @ vectors


def _new_directions(block: Floats, basis: Floats) -> Floats:
    """An orthonormal basis for what `block` adds to `basis`. It costs a fraction of a QR."""
    for _ in range(2):  # The second pass removes the rounding error of the first.
        block = block - basis @ (basis.T @ block)
        lengths, axes = np.linalg.eigh(block.T @ block)
        real = lengths > 1e-6 * lengths.max(initial=0)
        block = block @ (axes[:, real] / np.sqrt(lengths[real]))
    return block
