from types import SimpleNamespace

import pytest

from dendrolab import Dissimilarity, Sequences
from dendrolab.core.dataset import Dataset
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.unused import unused_settings

PROTEINS = Sequences(["a", "b"], ["MKV", "MKL"])
DISTANCES = Dissimilarity(["a", "b"], [1])


@pytest.mark.parametrize(
    ("data", "options", "flags"),
    [
        (PROTEINS, {"way": "upp"}, ["--way"]),
        (PROTEINS, {"way": "upp", "aligner": "blastp"}, []),
        (DISTANCES, {"way": "upp", "aligner": "blastp"}, ["--aligner"]),
    ],
)
def test_a_setting_that_nothing_reads_gets_a_note(data, options, flags):
    analysis = SimpleNamespace(dataset=Dataset("set", data), fits=())
    notes = unused_settings(analysis, SweepSettings(inputs="set", **options))
    assert [note.split()[0] for note in notes] == flags
