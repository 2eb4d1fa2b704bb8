"""The manual's `sh` and `python` blocks run, page by page, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import REPOSITORY, public_data

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda path: path.name
)
def test_examples_run(path, tmp_path):
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DENDROLAB_DATA": str(public_data()),
    }
    python = ""
    for language, code in BLOCK.findall(path.read_text()):
        if language == "sh":
            subprocess.run(["bash", "-e", "-c", code], cwd=tmp_path, env=env, check=True)
        else:
            python += code
    subprocess.run([sys.executable, "-c", python], cwd=tmp_path, env=env, check=True)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []
