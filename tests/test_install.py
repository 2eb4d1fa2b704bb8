"""The package works away from the checkout."""

import os
import subprocess
import sys

import pytest
from workspaces import read_tsv, result_files

from support import REPOSITORY, program

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "--quiet"]


def installed(source, target):
    subprocess.run(
        [*PIP, "install", "--no-deps", "--no-compile", "--target", target, source], check=True
    )
    return result_files(target / "dendrolab")


def test_the_demo_runs_from_a_wheel_which_holds_what_a_git_url_gives(tmp_path):
    clone, site = tmp_path / "clone", tmp_path / "site"
    subprocess.run([program("git"), "clone", "--quiet", REPOSITORY, clone], check=True)
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone], check=True)
    files = installed(next(tmp_path.glob("*.whl")), site)
    assert files == installed(f"git+{clone.as_uri()}", tmp_path / "from git")
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "dendrolab"}

    # -S skips the hook of the editable install, so nothing can come from the checkout.
    libraries = [folder for folder in sys.path if folder.endswith("site-packages")]
    env = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(site), *libraries]),
        "DENDROLAB_DATA": "",
    }
    subprocess.run(
        [sys.executable, "-S", site / "bin/dendrolab", "demo"], cwd=tmp_path, env=env, check=True
    )
    assert len(read_tsv(tmp_path / "results/globins/clusters.tsv")) == 630
