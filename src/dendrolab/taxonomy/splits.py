"""Which records are tested, and which are left to learn from."""

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.settings import CrossvalSettings


def plan_splits(reference: Reference, settings: CrossvalSettings) -> list[tuple[str, Ints]]:
    """The test and the tested records of each split, which every method then shares."""
    records, folds, seed = len(reference), settings.folds, settings.seed
    splits: list[tuple[str, Ints]] = []
    for test in settings.test:
        if test == "folds":
            parts = random_folds(records, folds=folds, replacement=settings.replacement, seed=seed)
        elif test == "tenth":
            parts = [np.arange(0, records, 10)]
        else:
            parts = removal_folds(reference, test, folds=folds, seed=seed)[: settings.removals]
        splits += [(test, tested) for tested in parts if len(tested) < records]
    return splits


def random_folds(records: int, *, folds: int, replacement: bool, seed: int) -> list[Ints]:
    """The test records of each fold: a partition, or else independent draws with repeats."""
    random = np.random.default_rng(seed)
    order = random.integers(records, size=records) if replacement else random.permutation(records)
    return [np.sort(fold) for fold in np.array_split(order, min(folds, records))]


def removal_folds(reference: Reference, rank: str, *, folds: int, seed: int) -> list[Ints]:
    """The same for a partition of the taxa of `rank`. Empty if there are not two to tell apart."""
    if rank not in reference.ranks:
        return []
    column = reference.ranks.index(rank)
    taxa = reference.taxa()[:, column]
    named = np.unique(taxa[reference.named()[:, column]])
    if len(named) < 2:
        return []
    groups = random_folds(len(named), folds=folds, replacement=False, seed=seed)
    return [np.flatnonzero(np.isin(taxa, named[group])) for group in groups]


def training_part(reference: Reference, tested: Ints) -> Reference:
    return reference.take(np.setdiff1d(np.arange(len(reference)), tested))
