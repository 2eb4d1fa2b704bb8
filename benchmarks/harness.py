"""What every benchmark shares: the data folder, the clock and the form of a result."""

import os
import subprocess
import sys
import time
from pathlib import Path

DENDROLAB = [sys.executable, "-m", "dendrolab"]


def public_data(relative=""):
    folder = os.environ.get("DENDROLAB_DATA") or sys.exit("Set DENDROLAB_DATA to the data folder.")
    return Path(folder).resolve() / relative


def seconds(job, repeats=1):
    """The best wall time of `job()`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command, **options):
    """Run a program to its end and return what it printed."""
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{process.stdout}{process.stderr}")
    return process.stdout


def peak_gib(*command, **options):
    """Run a program and return its peak resident memory."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return usage.ru_maxrss / 2**20


def comparison(job, peer, peer_seconds, our_seconds):
    """One row of a table of ratios."""
    return {
        "Job": job,
        "Peer": peer,
        "Peer (s)": peer_seconds,
        "dendrolab (s)": our_seconds,
        "Ratio": peer_seconds / our_seconds,
    }
