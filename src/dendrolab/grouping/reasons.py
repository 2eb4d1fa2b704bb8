"""The sentence that says why an answer was given."""

import numpy as np

from dendrolab.cluster.registry import ALGORITHMS
from dendrolab.core.arrays import Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import AS_GIVEN, Method
from dendrolab.grouping.structure import FEWEST_ITEMS

_LEVEL_WORDS = ("families", "main divisions", "tight groups")


def describe(method: Method) -> str:
    """A method's name as it reads in a sentence."""
    linkage = "Ward's" if method.linkage == "ward.D2" else method.linkage
    how = ALGORITHMS[method.algorithm].wording.format(linkage=linkage)
    prepared = "" if method.preparation == AS_GIVEN else f" of {method.preparation} values"
    return f"{how} on the {method.metric} dissimilarity{prepared}"


def explain_vote(winner: Method, k: int, jurors: int, agreement: float) -> str:
    found = "The items are more clumped than one cloud would be."
    if jurors == 1:
        return f"{found} They are parted into {k:,} groups by {describe(winner)}."
    return (
        f"{found} At {k:,} groups, {jurors} methods agree at a mean adjusted Rand index of "
        f"{agreement:.2f}, and {describe(winner)} is nearest to them all."
    )


def explain_no_groups(d: Dissimilarity, is_sliced: bool) -> str:
    if not d.values.any():
        return "All items are identical, so there are no groups to tell apart."
    if len(d) < FEWEST_ITEMS:
        return f"{len(d)} items are too few to tell groups from chance."
    slices = " The medium and fine levels only slice it, where the methods agree most."
    return (
        "The items are no more clumped than one cloud would be, so there are no groups."
        + slices * is_sliced
    )


def explain_level(
    level: int, method: Method, partitions: Ints, all_identical: bool, any_unrelated: bool
) -> str:
    """Why a level of sequence groups leads, and how `method` found it."""
    if all_identical:
        return "All sequences are identical: one family, with no groups within it."
    subject = "The related sequences" if any_unrelated else "The sequences"
    families, clusters = partitions[0], partitions[level]
    count = int((np.bincount(families) > 1).sum())
    found = f"{subject} are one family."
    if count > 1:
        found = (
            f"{subject} form {count:,} families; no link between those was strong enough to join "
            "them, though remote kinship can escape alignment."
        )
    if clusters.max() > families.max():
        return (
            f"{found} The level that can be trusted most is {'their' if count > 1 else 'its'} "
            f"{_LEVEL_WORDS[level]}, which {describe(method)} shows best."
        )
    if count > 1:
        return f"{found} Of the methods, {describe(method)} shows them best."
    return f"{subject} are one family, with no clear groups within it."
