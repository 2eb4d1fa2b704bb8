"""Helpers for tests that need public data, outside programs or the real command line."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
DENDROLAB = [sys.executable, "-m", "dendrolab"]


def public_data(relative=""):
    """A path in the folder that DENDROLAB_DATA names; skips the test without it."""
    folder = os.environ.get("DENDROLAB_DATA")
    if not folder:
        pytest.skip("DENDROLAB_DATA is not set")
    return Path(folder).resolve() / relative


def program(name):
    """An outside program's path; skips the test without it."""
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def dendrolab(*arguments, cwd, env=None, check=True):
    """Run the command line in `cwd` and return the finished process."""
    process = subprocess.run(
        [*DENDROLAB, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=600,
    )
    if check:
        assert process.returncode == 0, process.stdout + process.stderr
    return process
