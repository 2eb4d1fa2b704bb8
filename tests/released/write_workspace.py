"""Write the workspace that `test_released_workspace.py` opens, with an installed release.

    PYTHONPATH=tests python tests/released/write_workspace.py /srv/lab ARCHIVE.tar.xz

Run it with the release's Python, from its checkout. The stores record the folder's path, so choose
one that says nothing of the machine.
"""

import os
import signal
import sqlite3
import sys
import tarfile
from contextlib import closing
from pathlib import Path

from simulated_cells import simulate_counts, write_tenx
from workspaces import ONE_TREE, families, mlflow_rows, started, wait_until, write_fasta

from support import dendrolab

TWO_TREES = (*ONE_TREE, "--linkage", "single")
NIGHTLY = 'inputs = "incoming/*.faa"\nmetric = "study"\nalgorithm = "diana"\n'


def fill(folder):
    for sizes in ([6, 5], [6, 5, 8]):
        proteins = families(sizes)
        write_fasta(folder / "seqs.faa", proteins)
        rows = "".join(f"{name}\t{name[:2]}\n" for name in proteins)
        (folder / "labels.tsv").write_text(f"id\tfamily\n{rows}")
        dendrolab("run", "seqs.faa", *TWO_TREES, "--labels", "labels.tsv", cwd=folder)
    dendrolab("run", "absent.faa", cwd=folder, check=False)

    write_tenx(simulate_counts([50, 40], genes=300, fold=8), folder / "sample")
    dendrolab("cells", "sample", "--k", 15, "--resolution", 0.2, "--resolution", 0.8, cwd=folder)

    (folder / "incoming").mkdir()
    write_fasta(folder / "incoming" / "batch.faa", families([5, 4], seed=1))
    (folder / "nightly.toml").write_text(NIGHTLY)
    finished = "SELECT 1 FROM runs WHERE name = 'batch' AND status = 'FINISHED'"
    with started("schedule", "nightly.toml", "--every", "60s", "--port", 0, cwd=folder) as schedule:
        wait_until(lambda: mlflow_rows(folder, finished))
        wait_until(lambda: not any(folder.glob(".dendrolab/running/*.alive")))
        # As in a power cut, the runs to come stay in Prefect's database.
        os.killpg(schedule.pid, signal.SIGKILL)
    schedule.log.unlink()


def pack(folder, archive):
    with closing(sqlite3.connect(folder / ".dendrolab/prefect/prefect.db")) as history, history:
        # Tracebacks name the folder that the release is installed in.
        history.execute("DELETE FROM log WHERE message LIKE '%Traceback%'")
    for database in (folder / "mlruns/mlflow.db", folder / ".dendrolab/prefect/prefect.db"):
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("VACUUM")

    def portable(member):
        path = Path(member.name)
        if path.name in ("ui", "cache", "storage", "server.log") or path.suffix == ".lock":
            return None
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(archive, "w:xz", preset=9) as tar:
        tar.add(folder, ".", filter=portable)


if __name__ == "__main__":
    workspace, target = map(Path, sys.argv[1:])
    workspace.mkdir()
    fill(workspace)
    pack(workspace, target)
