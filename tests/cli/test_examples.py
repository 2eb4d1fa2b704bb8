"""The example experiment files."""

import pandas as pd
import pytest

from dendrolab.core.dataset import kind_of
from dendrolab.runtime.experiment import read_experiment
from dendrolab.sweep.sources import find_sources, read_source
from support import REPOSITORY, dendrolab, public_data

EXAMPLES = REPOSITORY / "data/experiments"
EXPECTED = {
    "proteins": ("protein", 4),
    "dna": ("dna", 4),
    "hits": ("hits", 16),
    "distances": ("distances", 6),
    "expression": ("features", 6),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_reads_its_kind_of_input(name):
    if name != "proteins":
        public_data()
    settings = read_experiment(EXAMPLES / f"{name}.toml")
    (source,) = find_sources(settings)
    assert kind_of(read_source(source, settings).data) == EXPECTED[name][0]


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
def test_each_runs(name, tmp_path_factory):
    public_data()
    workspace = tmp_path_factory.getbasetemp() / "examples"
    workspace.mkdir(exist_ok=True)
    dendrolab("run", EXAMPLES / f"{name}.toml", "--out", name, cwd=workspace)
    (summary,) = workspace.glob(f"{name}/*/summary.tsv")
    assert len(pd.read_csv(summary, sep="\t")) == EXPECTED[name][1]
