import gzip
import os

import pytest
from hypothesis import settings

from support import program

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

# Tests must never write to the servers that a developer's shell points at.
for variable in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL"):
    os.environ.pop(variable, None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("DENDROLAB_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skips are not allowed here: {report.longrepr}"
    return report


@pytest.fixture
def page():
    """A page in headless Chromium."""
    from playwright.sync_api import sync_playwright

    chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-gpu", "--disable-quic", "--disable-background-networking"],
        )
        yield browser.new_page(viewport={"width": 1500, "height": 950}, has_touch=True)
        browser.close()


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Save text or bytes under a name, gzipped if the name says so, and return the path."""
    folder = tmp_path_factory.mktemp("inputs")

    def save(content, name="input.txt"):
        raw = content.encode() if isinstance(content, str) else content
        (folder / name).write_bytes(gzip.compress(raw) if name.endswith(".gz") else raw)
        return folder / name

    return save
