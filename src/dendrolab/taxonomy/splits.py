"""Which records are tested, and which are left to learn from."""

from difflib import get_close_matches

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.errors import InputError
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.settings import CrossvalSettings


def plan_splits(reference: Reference, settings: CrossvalSettings) -> list[tuple[str, Ints]]:
    """The test and the tested records of each split, which every method then shares."""
    records, folds, seed = len(reference), settings.folds, settings.seed
    splits: list[tuple[str, Ints]] = []
    for test in dict.fromkeys(settings.test):
        if test == "folds":
            parts = random_folds(records, folds=folds, replacement=settings.replacement, seed=seed)
        elif test == "tenth":
            parts = [np.arange(0, records, 10)]
        else:
            parts = removal_folds(reference, test, folds=folds, seed=seed)[: settings.removals]
        splits += [(test, tested) for tested in parts if len(tested) < records]
    return [*splits, *dict(named_removal(reference, taxon) for taxon in settings.remove).items()]


def named_removal(reference: Reference, taxon: str) -> tuple[str, Ints]:
    """The test that removes a taxon. Of several ranks with its name, `genus:Name` picks one."""
    rank, _, name = taxon.partition(":")
    ranks, name = ([rank], name) if rank in reference.ranks else (reference.ranks, taxon)
    spellings: dict[str, str] = {}
    for rank in ranks:
        column = reference.ranks.index(rank)
        names = [lineage[column] for lineage in reference.lineages]
        spellings |= {_plain(known): known for known in set(names) if known}
        if known := spellings.get(_plain(name)):
            tested = np.flatnonzero([one == known for one in names])
            if len(tested) == len(reference):
                raise InputError(f"removing {known} would leave no record to learn from")
            return f"{rank} {known}", tested
    close = [spellings[one] for one in get_close_matches(_plain(name), spellings)]
    hint = f"; did you mean {' or '.join(close)}?" if close else ""
    raise InputError(f"the reference has no taxon {taxon!r} to remove{hint}")


def _plain(name: str) -> str:
    return name.replace("_", " ").strip().casefold()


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
