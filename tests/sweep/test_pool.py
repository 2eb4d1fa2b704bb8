import io

import numpy as np
import pandas as pd
import pytest

from dendrolab.core.partition import Partition
from dendrolab.core.steps import Steps
from dendrolab.errors import InputError
from dendrolab.sweep.analysis import analyse
from dendrolab.sweep.report.files import analysis_files
from dendrolab.sweep.report.gene_content import count_families
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import find_sources, read_source

AMINO_ACIDS = np.array(list("ARNDCQEGHILKMFPSTWYV"))
# The family of each gene. 0 and 1 are single-copy, 2 is core, and 5 is private.
GENOMES = {
    "a": [0, 1, 2, 2, 3],
    "b": [3, 2, 1, 0],
    "c": [0, 1, 2, 4, 5, 5],
    "d<i>": [4, 0, 1, 2],
}


@pytest.fixture
def genomes(tmp_path):
    random = np.random.default_rng(0)
    ancestors = random.choice(AMINO_ACIDS, (6, 200))
    for name, families in GENOMES.items():
        changed = random.random((len(families), 200)) < 0.1
        genes = np.where(changed, random.choice(AMINO_ACIDS, changed.shape), ancestors[families])
        text = "".join(f">gene{number}\n{''.join(gene)}\n" for number, gene in enumerate(genes))
        (tmp_path / f"{name}.faa").write_text(text)
    return sorted(tmp_path.glob("*.faa"))


def pooled(inputs, **options):
    settings = SweepSettings.from_options({"inputs": inputs, "pool": "all", **options})
    (source,) = find_sources(settings)
    return read_source(source, settings), settings


def test_a_pool_counts_each_family_in_each_file(genomes):
    files = analysis_files(analyse(*pooled(genomes), Steps()))
    clusters, counts = (
        pd.read_csv(io.BytesIO(files[name]), sep="\t", index_col=0)
        for name in ("clusters.tsv", "counts.tsv")
    )
    assert clusters["source"].value_counts().to_dict() == {n: len(g) for n, g in GENOMES.items()}
    assert counts.to_dict() == pd.crosstab(clusters["cluster"], clusters["source"]).to_dict()
    expected = [[genes.count(family) for genes in GENOMES.values()] for family in range(6)]
    assert sorted(counts.to_numpy().tolist()) == sorted(expected)
    page = files["report.html"].decode()
    assert all(x in page for x in ("Core: 3", "Single-copy: 2", "Accessory: 3", "Private: 1"))
    assert "d<i>" not in page
    assert b"(a:0,b:0)" in files["sources.nwk"]


def test_only_identifiers_that_repeat_are_changed(genomes):
    dataset, _ = pooled(genomes)
    assert dataset.sources["gene5"] == dataset.sources["c|gene0"] == "c"
    assert dataset.digest == pooled(genomes[::-1])[0].digest != pooled(genomes[1:])[0].digest


def test_a_file_of_one_sequence_may_join_others(genomes, tmp_path):
    (tmp_path / "one.faa").write_text(">only\nMKWLEFHQP\n")
    assert pooled([*genomes, tmp_path / "one.faa"])[0].sources["only"] == "one"
    with pytest.raises(InputError, match="at least two"):
        pooled([tmp_path / "one.faa"])


def test_labels_are_for_the_pool_or_for_each_file(genomes, tmp_path):
    texts = {"both": "a|gene0\tx\nb|gene0\ty", "one": "gene0\tx", "other": "gene0\ty"}
    for name, text in texts.items():
        (tmp_path / name).write_text(f"id\tkind\n{text}\n")
    for names in (["both"], ["one", "other"]):
        dataset, _ = pooled(genomes[:2], labels=[tmp_path / name for name in names])
        assert dataset.labels == {"kind": {"a|gene0": "x", "b|gene0": "y"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">x\nACGTACGTACGTAAGT\n>y\nACGTACGTTTGTAAGT\n", "holds dna sequences"),
        ("id\tx\ty\np\t1\t2\nq\t3\t5\nr\t4\t4\n", "only sequences can be pooled"),
        (">a|gene0\nMKWLEF\n>y\nMKWLEP\n", "another file has the identifier"),
    ],
)
def test_a_file_that_does_not_belong_is_named(genomes, tmp_path, text, message):
    (tmp_path / "odd.txt").write_text(text)
    with pytest.raises(InputError, match=rf"odd\.txt.*{message}"):
        pooled([*genomes, tmp_path / "odd.txt"])


@pytest.mark.parametrize("name", ["", "..", "genomes/a.faa"])
def test_a_pool_needs_a_plain_name(genomes, name):
    with pytest.raises(InputError, match="--pool takes a name"):
        pooled(genomes, pool=name)


def test_sequences_in_no_family_are_counted_apart():
    content = count_families(
        Partition("wxyz", [0, 7, 7, 0]), dict(zip("wxyz", "aabc", strict=True))
    )
    assert content.counts.tolist() == [[1, 1, 0]]
    assert [(row["Sequences"], row["In no family"]) for row in content.rows] == [
        (2, 1),
        (1, 0),
        (1, 1),
    ]
