"""`cluster_cells`, on everything that people hold."""

import doctest

from dendrolab.cells import library


def test_the_docstrings_examples_run():
    failed, tried = doctest.testmod(library)
    assert tried and not failed
