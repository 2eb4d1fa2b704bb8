import numpy as np
from workspaces import AMINO_ACIDS

from dendrolab import Sequences
from dendrolab.align.all_pairs import score_all
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import Method
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.sweep.plan import Plan
from dendrolab.validate.fit import fit_methods


def test_a_cubic_divisive_tree_is_left_out_and_named_unless_it_is_asked_for():
    random = np.random.default_rng(0)
    lengths = random.lognormal(4.5, 0.6, 1300).astype(int)
    unrelated = ["".join(random.choice(AMINO_ACIDS, length)) for length in lengths]
    d = score_dissimilarity(score_all(Sequences(numbered_ids(1300), unrelated)), "self")
    methods = (Method("self", "hclust", "average"), Method("self", "diana"))

    fits = fit_methods(d, methods, references=2, give_up=True)
    assert [fit.method.algorithm for fit in fits] == ["hclust"]
    (note,) = Plan({"self": methods}, by_representatives=False).notes_on_missing(fits)
    assert note.startswith("self_diana was left out")
    assert len(fit_methods(d, methods, references=2)) == 2
