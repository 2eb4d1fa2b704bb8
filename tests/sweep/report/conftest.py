import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

from dendrolab import hclust
from dendrolab.core.dataset import Dataset
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.partition import Partition
from dendrolab.core.results import LEVELS, Analysis, Answer, Grouping, Method
from dendrolab.core.sequences import Sequences
from dendrolab.sweep.report.files import analysis_files
from dendrolab.validate.agreement import agreement_matrix
from dendrolab.validate.fit import fit_methods

MARKUP = "</script><img/src=x/onerror=alert(1)>&amp;$a_{$"

expect.set_options(timeout=60_000)


@pytest.fixture
def show(page, tmp_path):
    """Opens a page; afterwards checks that it gave no error and asked for nothing else."""
    problems, path = [], tmp_path / "report.html"
    page.set_default_timeout(120_000)
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_page(content):
        path.write_bytes(content)
        page.goto(path.as_uri())
        return page

    yield open_page
    assert problems == []


def _grouping(ids, clusters):
    partition = Partition(ids, np.asarray(clusters))
    firsts = {number: ids[list(clusters).index(number)] for number in partition.numbers}
    support = np.where(partition.clusters, 0.9, np.nan)
    return Grouping(partition, support, dict.fromkeys(firsts, 0.9), firsts)


def _analyse(data, points, clusters, *, labels=None, has_groups=True, covered=slice(None)):
    """An analysis with real fits of `points`, whose answer is `clusters` at every level."""
    whole = Dissimilarity(data.ids, pdist(points))
    distances = whole.take(range(len(whole))[covered])
    methods = [Method("euclidean", "hclust", "average"), Method("euclidean", "kmedoids")]
    fits = tuple(fit_methods(distances, methods, max_k=5))
    grouping = _grouping(data.ids, clusters)
    answer = Answer(
        method=methods[0],
        reason="Average linkage gave the steadiest groups.",
        has_groups=has_groups,
        headline=grouping,
        headline_level="medium",
        levels={
            **dict.fromkeys(LEVELS, grouping),
            "coarse": _grouping(data.ids, np.minimum(clusters, 2)),
        },
        tree=hclust(whole, "average"),
        node_support=np.append(np.full(len(data) - 2, np.nan), 0.87),
        unrelated=(np.asarray(clusters) == 0) & has_groups,
    )
    dataset = Dataset("example", data, labels=labels or {})
    agreement = agreement_matrix([fit.partition for fit in fits])
    return Analysis(dataset, fits, answer, distances, agreement, (f"A note on {MARKUP}",))


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def analyse():
    return _analyse


@pytest.fixture(scope="session")
def histones():
    """Families of 30, 20 and 10, and a loner with markup for a name.

    p1 repeats p0, p2 is short, p3 is called a fragment, and p4 has the wrong label.
    """
    random = np.random.default_rng(0)
    clusters = np.repeat([1, 2, 3, 0], [30, 20, 10, 1])
    names = [MARKUP, "Histone H1", "Histone H2B", "Histone H2A"]
    ids = (*(f"p{item}" for item in range(60)), MARKUP)
    residues = ["".join(random.choice(list("ACDEFGHIKL"), 50)) for _ in ids]
    residues[1], residues[2] = residues[0], residues[2][:20]
    descriptions = [f"{names[cluster]} OS=Homo sapiens OX=9606" for cluster in clusters]
    descriptions[3] = "Histone H1 (Fragment) OS=Homo sapiens"
    descriptions[55] = "Histone H2A OS=Gallus gallus OX=9031 GN=H2AZ2 PE=1"
    kinds = {name: names[cluster] for name, cluster in zip(ids, clusters, strict=True)}
    labels = {f"../{MARKUP}": kinds | {"p4": "Histone H2A"}}
    points = 20 * np.eye(4)[clusters] + random.normal(size=(len(ids), 4))
    sequences = Sequences(ids, tuple(residues), descriptions=tuple(descriptions))
    return _analyse(sequences, points, clusters, labels=labels)


@pytest.fixture(scope="session")
def files(histones):
    return analysis_files(histones)
