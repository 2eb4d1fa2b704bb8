"""Every public name is documented, with an example that runs."""

import doctest
import inspect
import sys

import pytest

import dendrolab

STARTS_SERVICES = {"load_runs"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in STARTS_SERVICES))
        for name in dendrolab.__all__
    ],
)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    public = getattr(dendrolab, name)
    names = dict(vars(sys.modules[public.__module__]))
    example = doctest.DocTestParser().get_doctest(public.__doc__, names, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


@pytest.mark.parametrize("name", sorted(set(dendrolab.__all__) - {"Cells", "Groups", "Survey"}))
def test_every_parameter_is_described(name):
    public = getattr(dendrolab, name)
    section = inspect.getdoc(public).partition("Parameters\n----------\n")[2]
    headings = [line for line in section.splitlines() if not line.startswith(" ")]
    described = {word.strip("*") for line in headings for word in line.split(", ")}
    assert inspect.signature(public).parameters.keys() <= described
