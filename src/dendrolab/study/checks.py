"""Each published figure beside the computed one, with a verdict."""

from collections.abc import Iterator
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from dendrolab.core.results import Method
from dendrolab.core.tree import Tree
from dendrolab.study.published import Published
from dendrolab.study.rebuild import EXCERPT_SIZE, METRIC, Rebuilt

MATRIX_TOLERANCE = 1e-12
# The published Newick files have ten digits a branch, and a height sums several branches.
HEIGHT_TOLERANCE = 1e-8
_EXCERPT_TOLERANCE = 5e-7


class Check(NamedTuple):
    figure: str
    published: str
    computed: str
    matches: bool

    def row(self) -> dict[str, object]:
        """The check as a row of a table."""
        verdict = "match" if self.matches else "MISMATCH"
        return {
            "figure": self.figure,
            "published": self.published,
            "computed": self.computed,
            "verdict": verdict,
        }


def check_figures(published: Published, rebuilt: Rebuilt) -> list[Check]:
    """Everything that the study published for one data set."""
    return [
        *_numbers(published, rebuilt),
        *_tables(published, rebuilt),
        *(
            _tree(linkage, tree, rebuilt.trees[Method(METRIC, "hclust", linkage)])
            for linkage, tree in published.trees.items()
        ),
    ]


def seven_digits(coefficient: float) -> str:
    """A coefficient as the study printed it."""
    return "undefined" if isnan(coefficient) else f"{coefficient:.7f}"


def _within(error: float) -> str:
    return f"within {error:.0e}" if error else "equal"


def _numbers(published: Published, rebuilt: Rebuilt) -> Iterator[Check]:
    for linkage, value in published.coefficients.items():
        theirs = seven_digits(value)
        ours = seven_digits(rebuilt.trees[Method(METRIC, "hclust", linkage)].coefficient)
        yield Check(f"coefficient, {linkage}", theirs, ours, theirs == ours)
    yield Check("silhouette's k", str(published.k), str(rebuilt.k), published.k == rebuilt.k)


def _tables(published: Published, rebuilt: Rebuilt) -> Iterator[Check]:
    if rows := published.hit_excerpt:
        same = sum(a == b for a, b in zip(rows, rebuilt.hit_excerpt, strict=False))
        yield Check("hit excerpt", f"{len(rows)} rows", f"{same} the same", same == len(rows))
    if published.matrix_excerpt:
        corner = rebuilt.matrix[:EXCERPT_SIZE, :EXCERPT_SIZE]
        error = float(np.abs(corner - published.matrix_excerpt).max())
        size = f"{corner.size} values"
        yield Check("matrix excerpt", size, _within(error), error <= _EXCERPT_TOLERANCE)
    error = inf
    if published.matrix_ids == rebuilt.ids:
        error = float(np.abs(rebuilt.matrix - published.matrix).max())
    size = f"{published.matrix.size:,} values"
    yield Check("matrix", size, _within(error), error <= MATRIX_TOLERANCE)


def _tree(linkage: str, published: Tree, computed: Tree) -> Check:
    theirs, ours = _clade_heights(published), _clade_heights(computed)
    shared = theirs.keys() & ours.keys()
    error = max((abs(theirs[clade] - ours[clade]) for clade in shared), default=inf)
    return Check(
        f"tree, {linkage}",
        f"{len(theirs)} clades",
        f"{len(shared)} the same, heights {_within(error)}",
        theirs.keys() == ours.keys() and error <= HEIGHT_TOLERANCE,
    )


def _clade_heights(tree: Tree) -> dict[frozenset[str], float]:
    clades = [frozenset([name]) for name in tree.ids]
    for left, right in tree.children.tolist():
        clades.append(clades[left] | clades[right])
    return dict(zip(clades[len(tree) :], tree.heights.tolist(), strict=True))
