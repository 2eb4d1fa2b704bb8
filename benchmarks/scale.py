"""`dendrolab run` with its defaults on large and awkward inputs: time and peak memory.

Memory is that of the command's process. The embedded Prefect server adds about 0.2 GiB.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import DENDROLAB, peak_gib, public_data, run
from benchmarks.stages import last_run_stages
from dendrolab.io.fasta import read_fasta
from dendrolab.io.tables import read_table, tsv, tsv_rows


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(*DENDROLAB, "demo", cwd=folder)
        for title, arguments in _inputs(folder):
            start = time.perf_counter()
            memory = peak_gib(*DENDROLAB, "run", *arguments, "--out", title, cwd=folder)
            yield {
                "Input": title,
                "Whole command (s)": time.perf_counter() - start,
                "Alignment (s)": last_run_stages(folder).alignment,
                "Peak (GiB)": memory,
                "Headline": headline(next((folder / title).glob("*/levels.tsv"))),
            }


def _inputs(folder):
    for name in ("pfam50k", "scop40"):
        labels = public_data(f"proteins/{name}.labels.tsv")
        yield name, [public_data(f"proteins/{name}.faa.gz"), "--labels", labels]

    protein = read_fasta(public_data("proteins/hyddb.faa.gz")).residues[0]
    (folder / "copies.faa").write_text("".join(f">s{copy}\n{protein}\n" for copy in range(5000)))
    yield "5,000 copies of one protein", ["copies.faa"]

    random = np.random.default_rng(0)
    groups = random.integers(8, size=20_000)
    values = (random.normal(size=(8, 100))[groups] + random.normal(size=(20_000, 100))).round(4)
    ids = [f"gene{row}" for row in range(len(groups))]
    header = ["gene", *(f"sample{column}" for column in range(100))]
    rows = ([name, *row] for name, row in zip(ids, values.tolist(), strict=True))
    (folder / "table.tsv").write_bytes(tsv_rows([header, *rows]))
    (folder / "groups.tsv").write_bytes(tsv({"id": ids, "group": groups.tolist()}))
    yield "a simulated 20,000 x 100 table", ["table.tsv", "--labels", "groups.tsv"]


def headline(path):
    table = read_table(path)
    levels = (dict(zip(table.header, cells, strict=True)) for _, cells in table.rows())
    level = next(level for level in levels if level["headline"] == "True")
    scores = (f"F {float(x):.2f} ({key[2:]})" for key, x in level.items() if key.startswith("f."))
    return ", ".join([f"{int(level['k']):,} clusters", *scores])
