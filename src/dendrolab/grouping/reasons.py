"""The sentence that says why an answer was given."""

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.results import Method


def describe(method: Method) -> str:
    """A method's name as it reads in a sentence."""
    names = {"kmeans": "k-means", "kmedoids": "k-medoids", "diana": "divisive clustering"}
    linkage = "Ward's" if method.linkage == "ward.D2" else method.linkage
    how = names.get(method.algorithm, f"{linkage} linkage")
    return f"{how} on the {method.metric} dissimilarity"


def explain_families(
    outer: Method, inner: Method, families: Ints, clusters: Ints, any_unrelated: bool
) -> str:
    """How `outer` found the families, and `inner` the headline's `clusters` within them."""
    subject = "The related sequences" if any_unrelated else "The sequences"
    count = (np.bincount(families) > 1).sum()
    found = f"{subject} are one family"
    if count > 1:
        found = f"{subject} form {count:,} families unrelated to each other (by {describe(outer)})"
    if clusters.max() > families.max():
        return f"{found}, which {describe(inner)} divides into {_count_groups(clusters)}."
    if count <= 1:
        return f"{found}, with no clear groups within it."
    if inner == outer:
        return f"{found}."
    return f"{found}; within each, the tree is by {describe(inner)}."


def _count_groups(clusters: Ints) -> str:
    sizes = np.bincount(clusters)
    counts = {"group": (sizes > 1).sum(), "lone sequence": (sizes == 1).sum()}
    return " and ".join(
        f"{count:,} {noun}{'s' if count > 1 else ''}" for noun, count in counts.items() if count
    )
