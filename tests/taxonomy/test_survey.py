"""Several samples: from their reads or counts to tables that other programs load."""

import gzip
import json
from hashlib import md5

import numpy as np
import pandas as pd
import pytest
from simulated_markers import random_dna
from workspaces import logged_runs, mlflow_client, read_tsv

from dendrolab import classify, classify_samples, find_groups
from dendrolab.align.programs import run_program
from dendrolab.errors import InputError
from dendrolab.taxonomy.readers.samples import counted_variants, files_by_sample
from dendrolab.taxonomy.report import survey_files
from support import dendrolab, program, public_data

GENERA = {
    "=gut": {"Genus0": 5, "Genus1": 1, "Unassigned": 0},
    "<b>soil": {"Genus0": 1, "Genus1": 3, "Unassigned": 2},
    "blank": {"Genus0": 0, "Genus1": 0, "Unassigned": 0},
}


@pytest.fixture(scope="module")
def reads(evolved):
    one, sister, other = (evolved.residues[number] for number in (0, 4, 8))
    soil = [one.lower(), *[other] * 3, *[random_dna(200, 9)] * 2]
    return {"=gut": [one, sister, one, other, one, sister], "<b>soil": soil, "blank": []}


@pytest.fixture(scope="module")
def surveyed(reads, evolved_fasta, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    for name, sample in reads.items():
        text = "".join(f"@r\n{read}\n+\n{'I' * len(read)}\n" for read in sample)
        (folder / f"{name}.fastq.gz").write_bytes(gzip.compress(text.encode()))
    files = [f"{name}.fastq.gz" for name in reads]
    options = ["--reference", evolved_fasta, "--method=sintax", "--out=out"]
    said = dendrolab("classify", *files, *options, cwd=folder).stderr
    assert "of 12 reads" in said and "no reads: blank" in said
    return folder / "out"


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0).rename(index={"'=gut": "=gut"})


def test_copies_are_collapsed_and_every_read_is_counted(surveyed, evolved):
    assert table(surveyed / "abundance/genus.tsv").to_dict("index") == GENERA
    assert table(surveyed / "shares/genus.tsv").sum(axis=1).tolist() == pytest.approx([1, 1, 0])
    counts = table(surveyed / "counts.tsv")
    assert counts.sum(axis=1).tolist() == [4, 4, 2, 2]
    assert counts.loc[md5(evolved.residues[0].encode()).hexdigest()].tolist() == [3, 1, 0]


def test_qiimes_taxonomy_has_its_header_and_labels(surveyed):
    rows = read_tsv(surveyed / "taxonomy.tsv")
    assert list(rows[0]) == ["Feature ID", "Taxon", "Confidence"]
    assert [row["Feature ID"] for row in rows] == table(surveyed / "counts.tsv").index.tolist()
    first = "p__Phylum0; c__Class0; o__Order0; f__Family0; g__Genus0; s__Species0"
    assert {first, "Unassigned"} < {row["Taxon"] for row in rows}


def test_the_library_gives_the_commands_files(surveyed, reads, evolved_fasta, tmp_path):
    survey = classify_samples(reads, evolved_fasta, method="sintax")
    assert survey.abundance().to_dict("index") == GENERA
    assert survey.table.equals(
        classify(surveyed / "sequences.fasta", evolved_fasta, method="sintax")
    )
    assert survey.counts.to_numpy().tolist() == table(surveyed / "counts.tsv").to_numpy().tolist()
    survey.save(tmp_path)
    for path in [*surveyed.rglob("*.tsv"), surveyed / "survey.html"]:
        assert (tmp_path / path.relative_to(surveyed)).read_bytes() == path.read_bytes()
    widths = [bar.get_width() for bar in survey.plot().axes[0].patches]
    assert sum(widths) == pytest.approx(2)
    assert "<img" in survey._repr_html_()


PHYLOSEQ = """
suppressMessages(library(phyloseq))
read <- function(name) as.matrix(read.delim(name, row.names = 1, check.names = FALSE, na = ""))
tables <- phyloseq(otu_table(read("counts.tsv"), TRUE), tax_table(read("lineages.tsv")))
biom <- import_biom("table.biom", refseqfilename = "sequences.fasta")
genera <- tax_glom(tables, "genus")
writeLines(paste(tax_table(genera)[, "genus"], taxa_sums(genera)))
writeLines(paste(sample_names(biom), sample_sums(biom)))
writeLines(sort(unique(tax_table(biom)[, 5])))
"""


@pytest.mark.slow
def test_phyloseq_loads_the_tables(surveyed):
    lines = run_program(program("Rscript"), "-e", PHYLOSEQ, cwd=surveyed).splitlines()
    assert sorted(lines[:2]) == ["Genus0 6", "Genus1 4"]
    assert lines[2:] == ["=gut 6", "<b>soil 6", "blank 0", "g__", "g__Genus0", "g__Genus1"]


def test_the_page_draws_every_rank_and_keeps_names_as_text(surveyed, page):
    page.goto((surveyed / "survey.html").as_uri())
    assert "83.3% of the reads" in page.locator(".lead").inner_text()
    assert page.locator("tbody td:first-child").all_inner_texts() == list(GENERA)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 6


def test_the_shares_group_samples_whatever_their_depth(evolved, evolved_fasta, tmp_path):
    random = np.random.default_rng(0)
    habitats = random.dirichlet(np.full(64, 0.3), size=3).repeat(8, axis=0)
    counts = [
        random.multinomial(10 ** random.integers(3, 6), random.dirichlet(200 * shares + 0.01))
        for shares in habitats
    ]
    variants = {f"ASV{n}": one for n, one in enumerate(evolved.residues[::4])}
    frame = pd.DataFrame(counts, [f"s{n:02}" for n in range(24)], list(variants))
    classify_samples(variants, evolved_fasta, counts=frame, method="sintax").save(tmp_path)
    clusters = find_groups(tmp_path / "shares/genus.tsv").clusters["cluster"].sort_index()
    assert sorted(clusters.to_numpy().reshape(3, 8).tolist()) == [[n] * 8 for n in (1, 2, 3)]


VARIANTS = {"a;size=9": "ACGT", "b": "GGCC", "c": "TTAA"}


@pytest.mark.parametrize(
    "text",
    [
        "id\tx\ty\na\t1\t2\nb\t0\t7\n",
        "# From a biom file\n#OTU ID\tx\ty\ttaxonomy\na\t1.0\t2.0\tk__A\nb\t0.0\t7.0\tk__B\n",
        '"","ACGT","GGCC"\n"x",1,0\n"y",2,7\n',
        "x\ty\na;size=9\t1\t2\nb\t0\t7\n",
        "label\tGroup\tnumOtus\ta\tb\n0.03\tx\t2\t1\t0\n0.03\ty\t2\t2\t7\n",
        "Representative_Sequence\ttotal\tx\ty\na\t3\t1\t2\nb\t7\t0\t7\n",
        ";ASV;x;y\n1;a;1;2\n2;b;0;7\n3;Total;1;9\n",
    ],
    ids=["plain", "QIIME", "DADA2", "R", "mothur shared", "mothur counts", "spreadsheet"],
)
def test_count_tables_as_programs_write_them(text, tmp_path):
    (tmp_path / "counts").write_text(text)
    samples = counted_variants(VARIANTS, tmp_path / "counts")
    assert (samples.ids, samples.names) == (("a", "b"), ("x", "y"))
    assert samples.counts.toarray().tolist() == [[1, 2], [0, 7]]
    assert samples.notes == ("Sequences with no counts were left out: c.",)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,1,2\nz,1,2", "no sequence for z"),
        ("a,1,2\na,1,2", "'a' is repeated"),
        ("a,1,2\nb,1,-2", "'b' in 'y' is missing or below 0"),
        ("a,1,2\nb,,2", "'b' in 'x' is missing"),
        ("a,1,2\nb,1,many", "line 3: 'many'"),
        ("a,0,0", "every count is 0"),
    ],
)
def test_faulty_counts_are_named(rows, cause, tmp_path):
    (tmp_path / "counts").write_text(f"id,x,y\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        counted_variants(VARIANTS, tmp_path / "counts")


def test_samples_are_called_after_their_files_or_folders(tmp_path):
    for name in ("a/reads.fq.gz", "a/notes.txt", "a/.hidden.fq", "b/reads.fq.gz"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(files_by_sample([tmp_path / "a"])) == ["reads"]
    assert list(files_by_sample([tmp_path / "a", tmp_path / "b"])) == ["a_reads", "b_reads"]
    with pytest.raises(InputError, match="give each sample once"):
        files_by_sample([tmp_path / "a"] * 2)


def test_sizes_count_and_taxa_stay_apart(tmp_path, monkeypatch):
    one, two, three = (random_dna(200, seed) for seed in range(3))
    reference = {"1;tax=f:A,g:Same": one, "2;tax=f:B,g:Same": two, "3;tax=f:B": three}
    reads = {"s_R1": {"r;size=7;": one, "q": two}, "s_R2": [three]}
    survey = classify_samples(reads, reference, method="sintax")
    assert survey.abundance().sum().to_dict() == {"A;Same": 7, "B;Same": 1, "B (unclassified)": 1}
    monkeypatch.setattr(survey_files, "MOST_DENSE_COUNTS", 5)
    page = survey.save(tmp_path).read_text()
    assert "merge pairs first" in page and "counts.tsv would be too large" in page
    assert json.loads((tmp_path / "table.biom").read_text())["data"][0] == [0, 0, 7]


@pytest.mark.slow
def test_real_reads_as_a_tracked_run_agree_with_vsearch(tmp_path):
    samples = [public_data(f"abundance/sam{number}F.fastq.gz") for number in (1, 2)]
    reference = public_data("taxonomy/rdp16_16s.sintax.fasta.gz")
    job = f'flow = "classify"\nqueries = {[*map(str, samples)]}\nreference = "{reference}"'
    (tmp_path / "job.toml").write_text(job)
    dendrolab("run", "job.toml", cwd=tmp_path)
    [run] = logged_runs(mlflow_client(tmp_path))
    assert run.data.metrics["queries"] == 3000
    options = ["--sintax_cutoff", "0.8", "--randseed", "1", "--threads", "1", "--tabbedout", "peer"]
    run_program(
        program("vsearch"), "--sintax", samples[0], "--db", reference, *options, cwd=tmp_path
    )
    peer = pd.read_csv(tmp_path / "peer", sep="\t", header=None)[3].str.extract("g:(.*)")[0]
    ours = table(tmp_path / "results/survey/shares/genus.tsv").loc["sam1F"]
    for genus, reads in peer.value_counts().head(5).items():
        assert ours[genus] == pytest.approx(reads / len(peer), abs=0.02)
