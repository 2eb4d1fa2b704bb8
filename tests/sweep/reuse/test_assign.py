import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement
from pandas.testing import assert_frame_equal
from scipy.spatial.distance import cdist, squareform
from workspaces import AMINO_ACIDS, families, logged_runs, mlflow_client, read_tsv, write_fasta

from dendrolab import assign, find_groups
from dendrolab.errors import InputError
from dendrolab.sweep.reuse.assign import _measure
from dendrolab.sweep.reuse.newcomers import read_newcomers
from support import dendrolab

ONE_TREE = {"algorithm": "hclust", "linkage": "average"}
LEVELS = ["cluster", "coarse", "medium", "fine"]
KNOWN = families([12, 8, 6, 1])
NEW = {name: row for name, row in families([14, 10, 8]).items() if name not in KNOWN}


@pytest.fixture(scope="module")
def proteins():
    return find_groups(KNOWN, **ONE_TREE)


def random_proteins(count, length=120, seed=1):
    rows = np.random.default_rng(seed).choice(AMINO_ACIDS, (count, length))
    return {f"r{seed}_{number}": "".join(row) for number, row in enumerate(rows)}


def samples(count, seed):
    """Counts of 40 genes in three kinds of sample, at very different depths."""
    rates = np.random.default_rng(0).lognormal(3, 1, (3, 40))
    random, kinds = np.random.default_rng(seed), np.arange(count) % 3
    counts = random.poisson(rates[kinds] * random.uniform(5, 50, (count, 1)))
    names = [f"k{kind}_{seed}_{number}" for number, kind in enumerate(kinds)]
    return pd.DataFrame(counts, index=names).add_prefix("gene")


def test_relatives_join_their_family_and_strangers_do_not(proteins):
    strangers = random_proteins(100) | {"short": "MK", "unknown": "X" * 80}
    placed = proteins.assign(NEW | strangers)
    assert placed.index.tolist() == [*NEW, *strangers]
    for name in NEW:
        assert placed.nearest[name][:2] == name[:2]
        assert placed.coarse[name] == proteins.clusters.coarse[f"{name[:2]}_0"]
    assert placed.confidence[list(NEW)].min() > 0.5
    refused = placed.loc[list(strangers)]
    assert (refused[[*LEVELS, "confidence"]] == 0).all(axis=1).sum() >= 101


def test_a_remote_relative_that_shares_no_word_is_found():
    ancestor = KNOWN["f1_0"]
    remote = "".join("AG"[x == "A"] if at % 3 == 0 else x for at, x in enumerate(ancestor))
    groups = find_groups(KNOWN | random_proteins(60), **ONE_TREE)
    assert groups.assign([remote]).nearest[1].startswith("f1_")


@pytest.mark.parametrize("shared", ["MGSSHHHHHHSSGLVPRGSHMASMTGGQQMGRGS", "QQQPQQQQPQ" * 8])
def test_a_shared_tag_or_repeat_is_no_kinship(shared):
    known = {name: shared * (name[1] == "0") + row for name, row in KNOWN.items()}
    strangers = [shared + row for row in random_proteins(10).values()]
    placed = find_groups(known, **ONE_TREE).assign([*strangers, shared + NEW["f1_8"]])
    assert placed.cluster.tolist()[:-1] == [0] * 10
    assert placed.nearest.iloc[-1][:2] == "f1"


def test_known_items_stay_and_new_ones_do_not_affect_each_other(proteins):
    again = proteins.assign(KNOWN | NEW)
    assert_frame_equal(again.loc[proteins.clusters.index, LEVELS], proteins.clusters[LEVELS])
    for name in NEW:
        assert_frame_equal(proteins.assign({name: NEW[name]}), again.loc[[name]])


@pytest.mark.parametrize("options", [{}, {"metric": "kmer", "k": 2}])
def test_dna_is_placed_from_either_strand(options):
    to_dna = str.maketrans("ACDEFGHIKLMNPQRSTVWY", "ACGT" * 5)
    genes = {name: row.translate(to_dna) for name, row in families([6, 5], length=400).items()}
    new = reverse_complement(genes.pop("f1_4"))
    groups = find_groups(genes, **ONE_TREE, **options)
    stranger = random_proteins(1, 400)["r1_0"].translate(to_dna)
    assert groups.assign([new, stranger]).cluster.tolist() == [groups.clusters.cluster["f1_0"], 0]


def test_a_headline_by_identity_takes_only_those_that_reach_it():
    groups = find_groups(KNOWN, identity=90, **ONE_TREE)
    placed = groups.assign({"close": "W" + KNOWN["f1_3"][1:], "cousin": NEW["f1_8"]})
    assert placed.cluster.tolist() == [groups.clusters.cluster["f1_3"], 0]
    assert set(placed.coarse) == {groups.clusters.coarse["f1_3"]}


@pytest.mark.parametrize(
    "options", [{}, {"normalise": True, "log": True, "zscore": True, "top_features": 20}]
)
def test_samples_are_prepared_as_the_known_ones_were(options):
    known, new = samples(30, 1), samples(9, 2)
    groups = find_groups(known, k=3, **options)
    wild = pd.DataFrame([np.arange(40) % 2 * 10**7], ["wild"], known.columns)
    placed = groups.assign(pd.concat([new, wild]).iloc[:, ::-1])
    assert_frame_equal(placed.drop("wild"), groups.assign(new.T))
    assert_frame_equal(groups.assign(known)[LEVELS].sort_index(), groups.clusters[LEVELS])
    if options:
        kinds = [groups.clusters.cluster[f"k{name[1]}_1_{name[1]}"] for name in new.index]
        assert placed.cluster.tolist() == [*kinds, 0]


@pytest.mark.parametrize("metric", [(), "aitchison", "braycurtis"])
def test_the_distances_of_new_samples_are_the_runs_own(metric):
    known = (samples(12, 1) - 100).clip(0)
    reference = find_groups(known, metric=metric, k=3)._reference
    copies = pd.concat([known.loc[reference.facts.ids], (samples(30, 2) / 1000).round(2)])
    new = read_newcomers(copies, reference.facts)
    square = squareform(_measure(reference, new, 1)(list(range(12 + len(new)))).values)
    np.testing.assert_allclose(np.sort(square[12:24, :12])[:, 1:11], reference.distances)


def test_the_nearest_row_is_scipys_and_a_missing_feature_is_noted():
    random = np.random.default_rng(0)
    known, new = random.normal(size=(600, 4)), random.normal(size=(5, 4))
    groups = find_groups(known, metric="manhattan", k=2, **ONE_TREE)
    nearest = 1 + cdist(new, known, "cityblock").argmin(axis=1)
    assert groups.assign(new).nearest.astype(int).tolist() == nearest.tolist()
    with pytest.warns(UserWarning, match="lacks were taken as missing"):
        groups.assign(new[:, :3])


def test_the_command_needs_only_a_moved_result_folder(proteins, tmp_path):
    shutil.move(proteins.save(tmp_path / "first").parent, tmp_path / "moved")
    write_fasta(tmp_path / "new.faa", NEW | {"=1+1": "WWWW"})
    done = dendrolab("assign", "new.faa", "--to", "moved", "--out", "placed.tsv", cwd=tmp_path)
    assert "6 joined a group" in done.stderr
    *rows, last = read_tsv(tmp_path / "placed.tsv")
    assert list(last.values()) == ["'=1+1", "0", "0", "0", "0", "", "0.0"]
    assert list(last) == ["id", *LEVELS, "nearest", "confidence"]
    assert [row["nearest"] for row in rows] == proteins.assign(NEW).nearest.tolist()


def test_one_sample_is_read_from_a_row_or_a_column(tmp_path):
    groups, new = find_groups(samples(30, 1), normalise=True, log=True), samples(1, 2)
    result = groups.save(tmp_path / "result").parent
    for table in (new, new.T):
        table.to_csv(tmp_path / "new.csv")
        assert_frame_equal(assign(tmp_path / "new.csv", result), groups.assign(new))


def test_data_of_another_kind_name_the_cause(proteins, tmp_path):
    table = find_groups(samples(9, 1), **ONE_TREE)
    for groups, new, cause in [
        (proteins, ["ACGT" * 30], "holds proteins, but the new items are DNA"),
        (table, write_fasta(tmp_path / "new.faa", NEW), "the new items are proteins"),
        (table, samples(3, 2).add_prefix("other_"), "lacks most of the features"),
        (find_groups([1, 5, 5], **ONE_TREE), NEW, "made from distances"),
    ]:
        with pytest.raises(InputError, match=cause):
            groups.assign(new)


@pytest.mark.slow
def test_both_commands_run_as_tracked_flows(proteins, tmp_path):
    proteins.save(tmp_path / "result")
    write_fasta(tmp_path / "new.faa", NEW | random_proteins(2))
    script = (
        "from dendrolab.flows import assign_flow, export_flow, services\n"
        "with services():\n"
        "    assign_flow(new='new.faa', to='result')\n"
        "    export_flow(result='result', format='network', level='fine')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    client = mlflow_client(tmp_path)
    placed, exported = logged_runs(client)
    assert placed.data.metrics == {"items": 8, "placed": 0.75}
    assert len(read_tsv(tmp_path / "results/new/assigned.tsv")) == 8
    assert "fine.graphml" in [one.path for one in client.list_artifacts(exported.info.run_id)]
