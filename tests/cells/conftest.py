import pytest

from dendrolab.cells.pipeline import analyse
from dendrolab.cells.settings import CellsSettings
from dendrolab.core.steps import Steps


@pytest.fixture(scope="session")
def analysed():
    """The flow's steps on one `Counts` or several, with no service."""

    def run(*counts, **options):
        sources = {f"s{number}": one for number, one in enumerate(counts)}
        return analyse(sources, CellsSettings(input="unused", **options), Steps())

    return run


@pytest.fixture(scope="session")
def recommended(analysed):
    return lambda *counts, **options: analysed(*counts, **options).best
