"""Empty droplets, dying cells and doublets, planted among simulated and real cells."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array, hstack
from simulated_cells import counts_of, simulate_counts

from dendrolab.cells.counts import Annotations
from dendrolab.cells.doublets import LIKELY
from dendrolab.cells.quality import DYING, EMPTY, KEPT, screen
from dendrolab.cells.readers.counts import read_counts
from dendrolab.errors import InputError
from dendrolab.validate.agreement import adjusted_rand
from support import public_data

RANDOM = np.random.default_rng(0)
DROPLETS = {
    "raw": np.append(RANDOM.lognormal(4, 0.5, 2000), RANDOM.poisson(1, 3000)),
    "much soup": np.append(RANDOM.lognormal(5.5, 0.3, 2000), RANDOM.poisson(1, 3000)),
    "cut at 200": RANDOM.uniform(200, 300, 1000),
    "a few": RANDOM.lognormal(4, 0.7, 30),
}


@pytest.fixture(scope="module")
def cells():
    return simulate_counts([200, 120, 80], genes=1000, depth=3000)


def with_more(counts, *columns):
    matrix = hstack([counts.matrix, *columns], format="csr", dtype=np.float32)
    names = tuple(f"barcode{number}" for number in range(matrix.shape[1]))
    return replace(counts, matrix=matrix, cells=Annotations(names))


def soup(counts, sizes):
    random = np.random.default_rng(1)
    shares = counts.matrix.sum(axis=1) * random.lognormal(0, 0.15, len(counts.genes))
    sizes = sizes.astype(int)
    genes = random.choice(len(shares), sizes.sum(), p=shares / shares.sum())
    places = genes, np.repeat(np.arange(len(sizes)), sizes)
    return csr_array((np.ones(len(genes)), places), shape=(len(shares), len(sizes)))


@pytest.mark.parametrize("kind", DROPLETS)
def test_empty_droplets_are_set_aside_and_no_cell(cells, kind):
    verdicts = screen(with_more(cells, soup(cells, DROPLETS[kind])))[1].verdicts
    assert (verdicts[:400] == KEPT).all()
    assert (verdicts[400:] == EMPTY).mean() >= 0.98


@pytest.mark.parametrize("is_raw", [False, True])
def test_a_population_of_small_cells_stays(cells, is_raw):
    small = simulate_counts([100], genes=1000, depth=350, seed=5).matrix
    counts = with_more(cells, small, *[soup(cells, DROPLETS["raw"])] * is_raw)
    assert screen(counts)[1].kept[:500].mean() >= 0.995


@pytest.mark.parametrize("depth", [60, 300, 100_000])
def test_a_clean_matrix_loses_nothing_at_any_depth(depth):
    assert screen(simulate_counts([300, 100], genes=300, depth=depth))[1].kept.all()


def test_each_sample_has_its_own_thresholds(cells):
    shallow = simulate_counts([200, 120, 80], genes=1000, depth=150).matrix
    counts = with_more(cells, shallow)
    named = counts.cells.with_column("run", ("deep",) * 400 + ("shallow",) * 400)
    assert screen(replace(counts, cells=named, batch="run"))[1].kept.all()


@pytest.mark.parametrize("name", ["MT-CO1", "mt-Co1", "ENSG00000198804.2", "GRCh38_MT-CO1"])
def test_dying_cells_are_set_aside_but_not_a_type_rich_in_mitochondria(cells, name):
    values = cells.matrix.toarray()
    values[:, :30] //= 3
    values[:, 30:50] += values[:, 50:70] + values[:, 70:90]
    values[0] = np.rint(values.sum(axis=0) * np.where(np.arange(400) < 50, 0.6, 0.03))
    genes = Annotations((name, *cells.genes.ids[1:]))
    verdicts = screen(replace(cells, matrix=csr_array(values), genes=genes))[1].verdicts
    assert verdicts.tolist() == [DYING] * 30 + [KEPT] * 370


def test_without_filtering_a_cell_with_no_counts_is_refused():
    with pytest.raises(InputError, match=r"1 of 3 cells are empty.*\(c1\)"):
        screen(counts_of([[1, 0, 3], [2, 0, 1]]), filter_cells=False)


def test_doublets_of_two_types_are_flagged(cells, analysed):
    types = np.array(cells.cells.columns["population"])
    first, second = (np.flatnonzero(types == name)[:12] for name in ("type0", "type1"))
    found = analysed(
        with_more(cells, cells.matrix[:, first] + cells.matrix[:, second]), nreplicate=20
    )
    flagged = found.doublet_scores > LIKELY
    assert flagged[400:].mean() >= 0.75
    assert flagged[:400].mean() <= 0.02


@pytest.mark.slow
def test_blood_cells_among_empties_cluster_as_they_do_alone(analysed):
    blood = read_counts(public_data("expression/pbmc3k"))
    blood = blood.take(np.arange(len(blood.cells)) < 700)
    alone, among = analysed(blood), analysed(with_more(blood, soup(blood, DROPLETS["raw"])))
    assert among.quality.kept[:700].mean() >= 0.95
    assert among.quality.kept[700:].mean() <= 0.02
    first, second = (one.quality.spread(one.best.clusters + 1)[:700] for one in (alone, among))
    assert adjusted_rand(first, second) >= 0.9
