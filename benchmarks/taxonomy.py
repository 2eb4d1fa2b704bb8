"""Classifying every tenth record of a reference against the rest, on one core.

Both sides are whole commands, from start-up to the written table, on the same plain FASTA files,
and both search both strands. "Cached" rows find dendrolab's index, and calibration, on disk from
an earlier run; "first run" rows make them. vsearch indexes the FASTA file each time. megablast's
database is made beforehand, and its time is that of every 15th query, scaled up, and leaves out
the LCA step. Compiled kernels are always cached, and other times are the best of two. Reads are
250 bp with simulated MiSeq errors.
"""

import tempfile
from pathlib import Path

from benchmarks.harness import DENDROLAB, comparison, public_data, seconds
from dendrolab.align.programs import run_program
from dendrolab.io.fasta import read_entries
from dendrolab.taxonomy.reads import simulate_reads

BLAST_SAMPLE = 15
REPEATS = 2


def write_split(name, folder):
    """Write the reference and both kinds of query, and return the number of queries."""
    entries = list(read_entries(public_data(f"taxonomy/{name}.sintax.fasta.gz")))
    kept = (entry for number, entry in enumerate(entries) if number % 10)
    (folder / "reference").write_text("".join(f">{e.header}\n{e.sequence}\n" for e in kept))
    full = [entry.sequence for entry in entries[::10]]
    for kind, queries in (("sequences", full), ("reads", simulate_reads(full, seed=0))):
        records = [f">{number}\n{query}\n" for number, query in enumerate(queries)]
        (folder / kind).write_text("".join(records))
        (folder / f"{kind}.sample").write_text("".join(records[::BLAST_SAMPLE]))
    return len(full)


def timed(folder, command, repeats=1, prefix=()):
    return seconds(lambda: run_program(*prefix, *command.split(), cwd=folder), repeats)


def ours(folder, kind, method, *, cached):
    command = f"classify {kind} --reference reference --method {method} --threads 1 --out ours"
    # The first pass also compiles the kernels and fills the cache.
    timed(folder, command, prefix=DENDROLAB)
    return timed(folder, command + ("" if cached else " --force"), REPEATS, DENDROLAB)


def against_vsearch(folder, label, kind, cases):
    command = f"vsearch --sintax {kind} --db reference --strand both --threads 1 --tabbedout peer"
    peer = timed(folder, command, REPEATS)
    for method, cached in cases:
        job = f"{method}, {label}, {'cached' if cached else 'first run'}"
        yield comparison(job, "vsearch --sintax", peer, ours(folder, kind, method, cached=cached))


def against_megablast(folder, label, kind, count):
    command = f"blastn -task megablast -query {kind}.sample -db reference -max_target_seqs 100"
    peer = timed(folder, f"{command} -outfmt 6") * count / len(range(0, count, BLAST_SAMPLE))
    our_seconds = ours(folder, kind, "lca", cached=False)
    yield comparison(f"lca, {label}, first run", "megablast (sampled)", peer, our_seconds)


def measure():
    usual = [("sintax", True), ("calibrated", True)]
    first = [("sintax", False), ("calibrated", False)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count = write_split("warcup2_its", folder)
        run_program("makeblastdb", "-in", "reference", "-dbtype", "nucl", cwd=folder)
        for kind, cases in (("sequences", usual + first), ("reads", usual)):
            label = f"{count:,} Warcup ITS {kind}"
            yield from against_vsearch(folder, label, kind, cases)
            yield from against_megablast(folder, label, kind, count)
        count = write_split("rdp16_16s", folder)
        label = f"{count:,} RDP 16S sequences"
        yield from against_vsearch(folder, label, "sequences", usual + first)
