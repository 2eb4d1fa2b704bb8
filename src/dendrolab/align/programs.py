"""Running outside programs, with one clear error when they are missing or fail."""

import os
import shutil
import subprocess
from pathlib import Path

from dendrolab.errors import ProgramError

_PACKAGES = {
    "art_illumina": "art-nextgen-simulation-tools",
    "blastn": "ncbi-blast+",
    "blastp": "ncbi-blast+",
    "makeblastdb": "ncbi-blast+",
}


def run_program(name: str, *arguments: object, cwd: Path | None = None) -> str:
    """Run a program from PATH to its end, with no shell, and return what it printed.

    BLAST+ splits paths at spaces, so give it plain file names and their folder as `cwd`.
    """
    path = shutil.which(name)
    if path is None:
        hint = f" (Debian and Ubuntu have it in {_PACKAGES[name]})" if name in _PACKAGES else ""
        raise ProgramError(f"{name} is not installed, or not on PATH{hint}")
    process = subprocess.run(
        [Path(path).absolute(), *map(str, arguments)],
        cwd=cwd,
        # Unless told not to, BLAST+ reports each use to the NCBI.
        env={**os.environ, "BLAST_USAGE_REPORT": "false"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if process.returncode:
        said = " ".join((process.stderr or process.stdout).split())[-400:] or "no message"
        raise ProgramError(f"{name} failed with status {process.returncode}: {said}")
    return process.stdout
