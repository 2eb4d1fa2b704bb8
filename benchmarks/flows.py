"""Whole commands: start-up, reruns, and the share of a run that is alignment.

Kernels are compiled and the stores exist. Stages are timed by Prefect's own record of the run.
"""

import gzip
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DENDROLAB, comparison, public_data, run, seconds
from benchmarks.stages import last_run_stages

EMPTY_FLOW = "from prefect import flow; flow(lambda: None, name='empty')()"


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from _start_up(Path(folder))
        yield from _reruns(Path(folder))


def _start_up(folder):
    yield comparison(
        "`dendrolab --help` (best of 10)",
        "`import numpy`",
        seconds(lambda: run(sys.executable, "-c", "import numpy"), 10),
        seconds(lambda: run(*DENDROLAB, "--help"), 10),
    )
    stock = os.environ | {
        "PREFECT_HOME": str(folder / "stock"),
        "DO_NOT_TRACK": "1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    }
    yield comparison(
        "`run` on 100 sequences, nothing cached (best of 4)",
        "an empty flow on Prefect's stock server",
        seconds(lambda: run(sys.executable, "-c", EMPTY_FLOW, env=stock), 4),
        seconds(lambda: run(*DENDROLAB, "run", "abc", "--force", cwd=folder), 4),
    )


def _reruns(folder):
    records = gzip.decompress(public_data("proteins/hyddb.faa.gz").read_bytes()).split(b">")[1:]

    def sweep(count, *options):
        (folder / "hyddb.faa").write_bytes(b">".join([b"", *records[:count]]))
        return seconds(lambda: run(*DENDROLAB, "run", "hyddb.faa", *options, cwd=folder))

    sweep(600)  # Compiles the kernels that only long sequences use.
    sweep(round(len(records) / 1.01), "--force")
    sweep(len(records))
    grown = last_run_stages(folder)
    first = sweep(len(records), "--force")
    stages = last_run_stages(folder)
    unchanged = min(sweep(len(records)) for _ in range(3))
    aligning = "its first alignment"
    yield comparison("hyddb, all that follows alignment", aligning, stages.alignment, stages.rest)
    yield comparison(
        "hyddb, aligning after 1% is added", aligning, stages.alignment, grown.alignment
    )
    yield comparison("hyddb, an unchanged rerun (best of 3)", "its first run", first, unchanged)
