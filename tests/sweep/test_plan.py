import numpy as np
import pytest

from dendrolab import Dissimilarity, Sequences, hclust
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.errors import InputError, TooLargeError
from dendrolab.sweep.plan import plan_sweep
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import find_sources, in_canonical_order


def settings(**options):
    return SweepSettings(**{"inputs": "unused"} | options)


def proteins(count):
    return Sequences(numbered_ids(count), ("MKV",) * count)


def test_pitfall_12_input_order_does_not_change_the_partition():
    def groups(ids):
        d = in_canonical_order(Dissimilarity(ids, np.array([1.0, 2.0, 1.0])))
        return dict(zip(d.ids, hclust(d, "average").cut(2), strict=True))

    assert groups(("a", "b", "c")) == groups(("c", "b", "a"))


def test_files_of_one_name_get_folders_of_their_own(tmp_path):
    for name in ("x/seqs.faa", "y/seqs.faa.gz", "y/other.faa", "y/other.tsv", "y/...faa"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    sources = find_sources(
        settings(inputs=[tmp_path / name for name in ("**", "x/seqs.faa", "y/...faa")])
    )
    names = {source.name for source in sources}
    assert len(sources) == 5
    assert names == {"x_seqs", "y_seqs", "other.faa", "other.tsv", "data"}


def test_options_narrow_and_widen_the_sweep():
    plan = plan_sweep(proteins(5), settings(metric=["study", "self"], algorithm=["agnes", "diana"]))
    assert list(plan.methods) == ["study", "self"]
    assert [method.algorithm for method in plan.methods["self"]] == [*["agnes"] * 4, "diana"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "pearson"}, "no metric 'pearson' for protein input"),
        ({"algorithm": "kmeans"}, "use kmedoids"),
        ({"zscore": True}, "--zscore is for feature tables"),
        ({"k": 6}, "5"),
    ],
)
def test_settings_that_do_not_suit_the_data_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        plan_sweep(proteins(5), settings(**options))


def test_a_job_that_cannot_fit_is_refused_with_the_estimate_and_a_way_out():
    table = Features(numbered_ids(900_000), ("x",), np.zeros((900_000, 1)))
    for data in (proteins(900_000), table):
        with pytest.raises(TooLargeError, match=r"900,000 items needs about [\d,.]+ GiB.*--first"):
            plan_sweep(data, settings(exact=True))


@pytest.mark.parametrize(
    ("lengths", "is_aligned"),
    [
        pytest.param([16_500] * 30, False, id="mitochondria"),
        pytest.param([16_500] * 5, True, id="few mitochondria"),
        pytest.param([10_000] * 25_000, False, id="very many viruses"),
        pytest.param([4_500] * 300, True, id="rRNA operons"),
        pytest.param([1_200] * 300 + [12_000] * 30, True, id="genes, some long"),
        pytest.param([1_500] * 4_000, False, id="genes past 5 Mb"),
        pytest.param([250] * 25_000, True, id="very many amplicons"),
        pytest.param([1_000, 1_000, 60_000], False, id="one giant"),
    ],
)
def test_genes_are_aligned_and_genomes_compared_by_kmers(lengths, is_aligned, monkeypatch):
    monkeypatch.setattr("dendrolab.sweep.plan.check_memory", lambda *_: None)
    texts = {length: "A" * length for length in set(lengths)}
    dna = Sequences(numbered_ids(len(lengths)), [texts[length] for length in lengths], "dna")
    plan = plan_sweep(dna, settings())
    assert plan.needs_scores == is_aligned
    assert (list(plan.methods) == ["kmer"]) != is_aligned
