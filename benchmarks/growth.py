"""`dendrolab run` on ever more simulated proteins, in families of eight on average."""

import tempfile
import time
from pathlib import Path

from benchmarks.harness import DENDROLAB, peak_gib, run
from benchmarks.scale import headline
from dendrolab.io.fasta import fasta_text
from dendrolab.io.tables import tsv
from tests.simulated_proteins import simulate_families


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(*DENDROLAB, "run", "globins", "--sparse", cwd=folder)
        for count in (37_500, 150_000, 600_000):
            sequences, families = simulate_families(count, length=300)
            (folder / f"{count}.faa").write_bytes(fasta_text(sequences))
            (folder / "labels.tsv").write_bytes(
                tsv({"id": sequences.ids, "family": families.tolist()})
            )
            start = time.perf_counter()
            memory = peak_gib(
                *DENDROLAB, "run", f"{count}.faa", "--labels", "labels.tsv", cwd=folder
            )
            yield {
                "Proteins": count,
                "Whole command (s)": time.perf_counter() - start,
                "Peak (GiB)": memory,
                "Headline": headline(folder / f"results/{count}/levels.tsv"),
            }
