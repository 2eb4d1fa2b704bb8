"""The as-published half of `dendrolab reproduce` against the study's own tools.

The peer is blastp with the study's flags, on all cores, then R's `hclust`, `agnes`, `diana` and
factoextra's `fviz_nbclust` on the published matrix, for each of the three sets. It draws and tracks
nothing. Ours is the whole command with an existing store and `--force`, so nothing comes from the
cache: start-up, checks, figures, the page and tracking. It starts from the study's hit tables, so a
second row adds `dendrolab align` on the three sets.
"""

import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import DENDROLAB, comparison, run, seconds
from dendrolab.io import catalogue
from dendrolab.io.fasta import fasta_text
from dendrolab.parallel import thread_count
from dendrolab.sweep.readers.inputs import read_dataset

STUDY_IN_R = """
suppressMessages({library(cluster); library(factoextra)})
rows <- read.delim(commandArgs(TRUE), row.names = 1, check.names = FALSE)
invisible(diana(as.dist(rows)))
for (linkage in c("ward.D2", "complete", "single", "average")) {
  coef(hclust(as.dist(rows), linkage))
  agnes(as.dist(rows), method = if (linkage == "ward.D2") "ward" else linkage)
  for (criterion in c("wss", "silhouette", "gap_stat"))
    fviz_nbclust(rows, hcut, criterion, k.max = 6, verbose = FALSE, hc_method = linkage)
}
"""


def measure():
    sets = tomllib.loads((catalogue.PACKAGE_DATA / "study.toml").read_text())
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "study.R").write_text(STUDY_IN_R)
        for dataset in sets:
            (folder / f"{dataset}.faa").write_bytes(fasta_text(read_dataset(dataset).data))

        def peer():
            for dataset, facts in sets.items():
                fasta = f"{dataset}.faa"
                run("makeblastdb", "-in", fasta, "-dbtype", "prot", cwd=folder)
                flags = ("-outfmt", 7, "-max_hsps", 1, "-use_sw_tback")
                threads = ("-num_threads", thread_count())
                run("blastp", "-query", fasta, "-db", fasta, *flags, *threads, cwd=folder)
                run("Rscript", "study.R", *catalogue.fetch(facts["matrix"]), cwd=folder)

        def reproduce():
            run(*DENDROLAB, "reproduce", "--published-only", "--force", cwd=folder)

        def align():
            for dataset in sets:
                run(*DENDROLAB, "align", f"{dataset}.faa", "--out", "hits.tsv", cwd=folder)

        # These first calls make the store and compile the kernels.
        reproduce()
        align()
        theirs, ours, aligning = seconds(peer), seconds(reproduce, 2), seconds(align)
    yield comparison("The study as published", "blastp and R", theirs, ours)
    yield comparison("The same, with alignment", "blastp and R", theirs, ours + aligning)
