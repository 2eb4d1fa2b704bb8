"""All pairs of proteins, against pyopal, blastp and DIAMOND, on every core and with warm kernels.

pyopal and blastp search a seeded sample of queries against the whole set, shared out over the same
number of threads, and their times are scaled by the queries' share of the residues. pyopal is
charged for each pair once, gets its database in order of length, and must give our scores. blastp
runs with its defaults but for no cap on hits, and like DIAMOND searches both directions. Making
their databases is not timed.

The last table compares scores of unrelated sequences whose composition is biased, with blastp's.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyopal
from scipy.spatial.distance import squareform

from benchmarks.harness import comparison, public_data, run, seconds
from dendrolab import align_all, read_fasta
from dendrolab.align.all_pairs import align_distinct, score_all
from dendrolab.align.blastp import blastp_hits
from dendrolab.align.incremental import plan_alignment
from dendrolab.align.programs import run_program
from dendrolab.align.tiles import align_tile
from dendrolab.io.fasta import fasta_text
from dendrolab.parallel import parallel_map, thread_count

THREADS = thread_count()


def proteins(name):
    return read_fasta(public_data(f"proteins/{name}.faa.gz"))


def sample(sequences, count):
    """Some items, and by how much their time must be scaled to stand for all."""
    items = np.random.default_rng(0).choice(len(sequences), count, replace=False)
    lengths = np.array(list(map(len, sequences.residues)))
    return items, lengths.sum() / lengths[items].sum()


def pyopal_seconds(sequences, ours, count):
    residues = [text.replace("U", "C") for text in sequences.residues]
    order = np.argsort(list(map(len, residues)))
    database = pyopal.Database([residues[item] for item in order])
    aligner = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)
    items, scale = sample(sequences, count)
    results = []

    def search(item):
        return aligner.align(residues[item], database, algorithm="sw")

    elapsed = seconds(lambda: results.extend(parallel_map(search, items)))
    square = squareform(ours)
    for item, hits in zip(items, results, strict=True):
        theirs = np.array([hit.score for hit in hits])
        assert np.array_equal(theirs[order != item], square[item, order[order != item]])
    return elapsed * scale / 2


def blastp_seconds(sequences, folder, count):
    items, scale = sample(sequences, count)
    (folder / "all").write_bytes(fasta_text(sequences))
    run_program("makeblastdb", "-in", "all", "-dbtype", "prot", cwd=folder)
    by_length = sorted(items, key=lambda item: len(sequences.residues[item]))
    shares = [f"share{thread}" for thread in range(min(THREADS, count))]
    for thread, share in enumerate(shares):
        (folder / share).write_bytes(fasta_text(sequences.take(by_length[thread :: len(shares)])))
    options = ("-db", "all", "-max_target_seqs", len(sequences), "-outfmt", 6)

    def search(share):
        return seconds(lambda: run_program("blastp", "-query", share, *options, cwd=folder))

    # The sum, so that a thread that ends early on so small a sample does not count against blastp.
    return sum(parallel_map(search, shares)) / THREADS * scale


def diamond_seconds(sequences, folder):
    (folder / "all.faa").write_bytes(fasta_text(sequences))
    run("diamond", "makedb", "--in", "all.faa", "-d", "all.dmnd", cwd=folder)
    search = ("blastp", "-q", "all.faa", "-d", "all.dmnd", "-o", "hits", "--very-sensitive", "-k0")
    columns = ("--outfmt", 6, "qseqid", "sseqid", "bitscore")
    return seconds(lambda: run("diamond", *search, *columns, "-p", THREADS, cwd=folder))


def timed(job):
    results = []
    return seconds(lambda: results.append(job())), results[0]


def extend(known, sequences):
    plan = plan_alignment(sequences, known)
    return plan.assemble(map(align_tile, plan.tiles))


def against_peers(folder):
    hyddb, scop40, pfam = proteins("hyddb"), proteins("scop40"), proteins("pfam50k")
    align_all(scop40.take(range(500)))
    on = f"all pairs on {THREADS} threads"

    ours, scores = timed(lambda: align_all(hyddb))
    yield comparison(
        f"hyddb, {on}", "pyopal, 100 queries", pyopal_seconds(hyddb, scores, 100), ours
    )
    yield comparison(f"hyddb, {on}", "blastp, 16 queries", blastp_seconds(hyddb, folder, 16), ours)

    earlier = hyddb.take(range(round(len(hyddb) / 1.01)))
    first, known = timed(lambda: align_distinct(earlier))
    again = seconds(lambda: extend(known, hyddb).scores(hyddb))
    yield comparison("hyddb, after adding 1% more", "its own first alignment", first, again)

    pfam = pfam.take(range(5000))
    ours, theirs = seconds(lambda: align_all(pfam)), diamond_seconds(pfam, folder)
    yield comparison(f"5,000 of pfam50k, {on}", "DIAMOND --very-sensitive -k0", theirs, ours)

    job, ours = f"scop40, {on}", seconds(lambda: align_all(scop40))
    yield comparison(job, "blastp, 400 queries", blastp_seconds(scop40, folder, 400), ours)
    peer = "DIAMOND --very-sensitive -k0, which scores few pairs"
    yield comparison(job, peer, diamond_seconds(scop40, folder), ours)


def biased_composition():
    rng = np.random.default_rng(0)
    domains = proteins("scop40").take(range(100))
    histones = read_fasta(public_data("study/sequences/H1_seqs.faa")).take(range(100))

    def shuffled(sequences, tail=""):
        texts = ("".join(rng.permutation(list(text))) + tail for text in sequences.residues)
        return replace(sequences, residues=tuple(texts))

    for name, sequences in {
        "100 shuffled SCOP domains": shuffled(domains),
        "the same, each ending in 20 Q": shuffled(domains, "Q" * 20),
        "100 shuffled proteins of the H1 set": shuffled(histones),
    }.items():
        row = {"Unrelated sequences": name}
        for aligner, scores in (
            ("exact", score_all(sequences)),
            ("blastp", blastp_hits(sequences).scores()),
        ):
            row[f"Highest bits, {aligner}"] = float(scores.values.max())
            row[f"Pairs over 30 bits (%), {aligner}"] = float(100 * np.mean(scores.values > 30))
        yield row


def measure():
    with TemporaryDirectory() as folder:
        yield from against_peers(Path(folder))
    yield from biased_composition()
