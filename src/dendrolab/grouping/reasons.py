"""The sentence that says why an answer was given."""

import numpy as np

from dendrolab.cluster.registry import ALGORITHMS
from dendrolab.core.arrays import Ints
from dendrolab.core.results import Method


def describe(method: Method) -> str:
    """A method's name as it reads in a sentence."""
    linkage = "Ward's" if method.linkage == "ward.D2" else method.linkage
    how = ALGORITHMS[method.algorithm].wording.format(linkage=linkage)
    return f"{how} on the {method.metric} dissimilarity"


def explain_families(
    outer: Method, inner: Method, families: Ints, clusters: Ints, any_unrelated: bool
) -> str:
    """How `outer` found the families, and `inner` the headline's `clusters` within them."""
    subject = "The related sequences" if any_unrelated else "The sequences"
    count = (np.bincount(families) > 1).sum()
    is_divided = clusters.max() > families.max()
    if count <= 1:
        if not is_divided:
            return f"{subject} are one family, with no clear groups within it."
        return f"{subject} are one family, which {describe(inner)} divides into {_count(clusters)}."
    found = f"{subject} form {count:,} families, with no sign of kinship between them."
    if is_divided:
        return f"{found} Within them, {describe(inner)} finds {_count(clusters)} in all."
    return f"{found} They were found by {describe(outer)}."


def _count(clusters: Ints) -> str:
    sizes = np.bincount(clusters)
    counts = {"group": (sizes > 1).sum(), "lone sequence": (sizes == 1).sum()}
    return " and ".join(
        f"{count:,} {noun}{'s' if count > 1 else ''}" for noun, count in counts.items() if count
    )
