"""Gene families across 20 bacterial genomes, against DIAMOND with MCL and against MMseqs2.

Every program has all cores, and is timed from the FASTA file to its families; dendrolab also draws
and logs its report. A pair counts as joined if it is linked, or has a linked sequence in common.
The last table compares `--sparse` with `--exact`. A sequence in no group counts as its own group.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from benchmarks.harness import DENDROLAB, comparison, peak_gib, public_data, run, seconds
from dendrolab import find_groups
from dendrolab.align.incremental import positions
from dendrolab.core.results import LEVELS
from dendrolab.core.steps import Steps
from dendrolab.io.fasta import fasta_text
from dendrolab.parallel import thread_count
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import find_sources, read_source
from dendrolab.sweep.sparse import find_links
from dendrolab.validate.agreement import adjusted_rand, f_measure, with_singletons

THREADS = thread_count()


def measure():
    with tempfile.TemporaryDirectory() as name:
        yield from against_peers(Path(name))
    yield from against_all_pairs()


def pooled(genomes):
    settings = SweepSettings.from_options({"inputs": genomes, "pool": "pool"})
    return read_source(find_sources(settings)[0], settings).data, settings


def against_peers(folder):
    genomes = sorted(public_data("proteomes/bacteria20").glob("*.faa.gz"))
    sequences, settings = pooled(genomes)
    (folder / "all.faa").write_bytes(fasta_text(sequences))

    def ours(files, name, *options):
        start = time.perf_counter()
        memory = peak_gib(*DENDROLAB, "run", *files, "--pool", name, *options, cwd=folder)
        return time.perf_counter() - start, memory

    ours(genomes[:2], "compile", "--first", 400, "--sparse")
    whole, memory = ours(genomes, "all")
    job = f"bacteria20 on {THREADS} threads, in {memory:.1f} GiB"
    yield comparison(job, "DIAMOND and MCL", seconds(lambda: diamond_and_mcl(folder)), whole)
    easy = ("mmseqs", "easy-cluster", "all.faa", "easy", "tmp", "--threads", THREADS)
    yield comparison(job, "mmseqs easy-cluster", seconds(lambda: run(*easy, cwd=folder)), whole)
    first, _ = ours(genomes[1:], "grown")
    yield comparison("A 20th genome", "the run on 19", first, ours(genomes, "grown")[0])

    yield from recall(folder / "hits", sequences, find_links("", sequences, settings, Steps()))
    yield from against_families(folder / "families", folder / "results/all/clusters.tsv")


def diamond_and_mcl(folder):
    run("diamond", "makedb", "--in", "all.faa", "-d", "all", "-p", THREADS, cwd=folder)
    search = ("blastp", "-q", "all.faa", "-d", "all", "--more-sensitive", "-k0", "-e", "1e-3")
    columns = ("--outfmt", 6, "qseqid", "sseqid", "bitscore", "evalue")
    run("diamond", *search, "-o", "hits", *columns, "-p", THREADS, cwd=folder)
    (folder / "abc").write_text(run("cut", "-f1-3", "hits", cwd=folder))
    run("mcl", "abc", "--abc", "-te", THREADS, "-o", "families", cwd=folder)


def recall(table, sequences, links):
    hits = pd.read_csv(table, sep="\t", names=["query", "subject", "bits", "e"])
    node = dict(zip(sequences.ids, positions(sequences.residues, links.residues), strict=True))
    ends = np.sort([hits["query"].map(node), hits["subject"].map(node)], axis=0)
    best = hits["e"].groupby(list(ends)).min().loc[lambda e: [a != b for a, b in e.index]]
    first, second = (best.index.get_level_values(end).to_numpy() for end in (0, 1))
    shape = (len(links.residues),) * 2
    graph = csr_array((np.ones(len(links.raw), np.float32), (links.first, links.second)), shape)
    graph += graph.T
    linked = graph[first, second] > 0
    joined = linked.copy()
    joined[~linked] = (graph[first[~linked]] * graph[second[~linked]]).sum(axis=1) > 0
    for limit in (1e-10, 1e-5):
        chosen = best.to_numpy() <= limit
        yield {
            "DIAMOND's E at most": limit,
            "Pairs of different sequences": int(chosen.sum()),
            "Linked (%)": f"{100 * linked[chosen].mean():.2f}",
            "Joined (%)": f"{100 * joined[chosen].mean():.2f}",
        }


def against_families(families, clusters):
    lines = families.read_text().splitlines()
    family_of = {name: number for number, line in enumerate(lines, 1) for name in line.split()}
    ours = pd.read_csv(clusters, sep="\t")
    theirs = with_singletons(np.array([family_of.get(name, 0) for name in ours["id"]]))
    for level in ("cluster", *LEVELS):
        yield {
            "Level": level,
            "Groups": ours[level].max(),
            f"F against MCL's {len(lines):,}": f_measure(
                theirs, with_singletons(ours[level].values)
            ),
        }


def against_all_pairs():
    mycoplasma, _ = pooled(sorted(public_data("proteomes/mycoplasma").glob("*.faa.gz")))
    for name, data in (("mycoplasma", mycoplasma), ("hyddb", public_data("proteins/hyddb.faa.gz"))):
        exact, sparse = (find_groups(data, **{way: True}).clusters for way in ("exact", "sparse"))
        row = {"Sparse against exact": name}
        for level in ("cluster", *LEVELS):
            pair = [with_singletons(table[level].to_numpy()) for table in (exact, sparse)]
            row[f"{level}: ARI, F"] = f"{adjusted_rand(*pair):.2f}, {f_measure(*pair):.2f}"
        yield row
