"""Finding the oldest run in a small store and in a large one, by whole commands' CPU time.

One real sweep is logged, and its rows are copied as later nights' runs of another data set.
"""

import resource
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.harness import DENDROLAB, run

SIZES = (100, 15_000)
COMMANDS = (
    ("runs",),
    ("runs", "--answers"),
    ("runs", "--dataset", "globins"),
    ("compare", "globins", "globins"),
    ("rerun", "globins"),
)
RUN_ID = "printf('%08x', night * 2654435761 % 4294967296) || substr(run_uuid, 9)"
OTHER_NAME = "replace({}, 'globins', 'nightly')"
COPIED = {
    "runs": {"name": OTHER_NAME.format("name"), "start_time": "start_time + night"},
    "params": {"value": OTHER_NAME.format("value")},
    "tags": {
        "value": "iif(key IN ('dendrolab.series', 'dendrolab.computation'), night, "
        f"{OTHER_NAME.format('value')})"
    },
    "metrics": {},
    "latest_metrics": {},
}


def measure():
    times = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            run(*DENDROLAB, "run", "globins", "--first", 30, cwd=folder)
            _grow(Path(folder, "mlruns/mlflow.db"), size)
            times[size] = [min(_cpu(command, folder) for _ in range(2)) for command in COMMANDS]
    for command, small, large in zip(COMMANDS, *times.values(), strict=True):
        yield {
            "Command": f"`{' '.join(command)}`",
            **{
                f"{size:,} runs (s)": time for size, time in zip(SIZES, (small, large), strict=True)
            },
            "Ratio": large / small,
        }


def _cpu(command, folder):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(*DENDROLAB, *command, cwd=folder)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _grow(database, size):
    with closing(sqlite3.connect(database)) as store, store:
        (real,) = store.execute("SELECT count(*) FROM runs").fetchone()
        store.execute("CREATE TEMP TABLE nights (night)")
        store.executemany("INSERT INTO nights VALUES (?)", zip(range(1, -(-size // real))))
        for table, changes in COPIED.items():
            columns = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
            values = [(changes | {"run_uuid": RUN_ID}).get(name, name) for name in columns]
            store.execute(f"INSERT INTO {table} SELECT {', '.join(values)} FROM nights, {table}")
