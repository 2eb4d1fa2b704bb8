from datetime import timedelta
from pathlib import Path

import pytest

from dendrolab.errors import InputError
from dendrolab.runtime.experiment import read_experiment
from dendrolab.runtime.timetable import timetable
from dendrolab.sweep.settings import SweepSettings


def test_an_experiment_file_means_what_the_flags_do(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB", "/lab")
    path = tmp_path / "nightly.toml"
    text = 'inputs = ["a/*.faa", "globins", "$LAB/b.faa"]\nlinkage = "Ward"\nmin-size = 3\n'
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_experiment(path) == SweepSettings(
        inputs=[tmp_path / "a/*.faa", Path("globins"), Path("/lab/b.faa")],
        linkage=["ward.D2"],
        min_size=3,
        experiment="nightly",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the setting 'inputs' is needed"),
        ("inputs = a.faa", "line 1"),
        ('inputs = "a"\nlinkge = "ward"', "there is no setting 'linkge'"),
        ('inputs = "a"\nlinkage = "wart"', "unknown linkage 'wart'; choose from ward.D2"),
        ('inputs = "a"\nk = 0', "k cannot be 0"),
        ('inputs = "a"\nk = 2\nheight = 0.5', "not both"),
        ('flow = "cell"', "unknown flow 'cell'"),
    ],
)
def test_a_bad_experiment_file_names_the_cause(tmp_path, text, cause):
    path = tmp_path / "bad.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"bad.toml: .*{cause}"):
        read_experiment(path)


@pytest.mark.parametrize(
    ("every", "seconds"), [("90", 90), ("30m", 1800), ("1.5 hours", 5400), ("7D", 604_800)]
)
def test_intervals(every, seconds):
    assert timetable(None, every).interval == timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("cron", "every"), [(None, None), ("0 3 * * *", "1h"), ("at three", None), (None, "1 month")]
)
def test_bad_timetables_are_refused(cron, every):
    with pytest.raises(InputError):
        timetable(cron, every)
