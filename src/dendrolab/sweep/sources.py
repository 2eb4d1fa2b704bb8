"""From the inputs that a user names to data sets, in a canonical order."""

import glob
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from dendrolab.core.dataset import Data, Dataset, Labels
from dendrolab.core.features import Features
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError
from dendrolab.io.catalogue import is_catalogued
from dendrolab.io.labels import match_labels, read_labels
from dendrolab.io.text import stem_of
from dendrolab.sweep.pool import pool_datasets
from dendrolab.sweep.readers.inputs import read_dataset
from dendrolab.sweep.settings import SweepSettings


@dataclass(frozen=True)
class Source:
    """`name` is the data set's in MLflow, and its folder's in the results.

    A pool has `members`, and is known by its name alone, so that it may grow.
    """

    name: str
    path: Path
    labels: Path | None
    members: tuple["Source", ...] = ()

    @property
    def file(self) -> Path | None:
        """None for a pool or a data set of the catalogue, which is the same from any folder."""
        in_catalogue = is_catalogued(str(self.path)) and not self.path.is_file()
        return None if self.members or in_catalogue else self.path

    @property
    def other_files(self) -> list[Path | None]:
        """What is read besides `file`."""
        return [self.labels, *(path for one in self.members for path in (one.file, one.labels))]


def find_sources(settings: SweepSettings) -> list[Source]:
    """Expand patterns, and give each file a name of its own."""
    labels = settings.labels or (None,)
    found = {
        path.absolute(): (path, labels[position % len(labels)])
        for position, given in enumerate(settings.inputs)
        for path in _matches(given)
    }
    names = _distinct_names(list(found))
    sources = [Source(name, *entry) for name, entry in zip(names, found.values(), strict=True)]
    if settings.pool is None:
        return sources
    if len(set(labels)) > 1:
        return [Source(settings.pool, Path(settings.pool), None, tuple(sources))]
    members = tuple(replace(source, labels=None) for source in sources)
    return [Source(settings.pool, Path(settings.pool), labels[0], members)]


def _matches(path: Path) -> list[Path]:
    """A pattern that matches nothing stays, to fail as a missing file."""
    if path.exists():
        return [path]
    # Brackets in a folder's name are far commoner than character classes.
    pattern = str(path).replace("[", "[[]")
    found = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    return sorted(filter(Path.is_file, found)) or [path]


def _distinct_names(paths: list[Path]) -> list[str]:
    """The stem; where stems clash, the folder's name with it, then the ending too."""
    names = [stem_of(path).strip(". ") or "data" for path in paths]
    for longer in (
        lambda path, name: f"{path.resolve().parent.name}_{name}",
        lambda path, name: path.name,
        lambda path, name: "_".join(path.resolve().parts[1:]),
    ):
        # Some file systems ignore case.
        uses = Counter(name.casefold() for name in names)
        names = [
            longer(path, name) if uses[name.casefold()] > 1 else name
            for path, name in zip(paths, names, strict=True)
        ]
    if len(set(names)) < len(names):
        raise InputError("the same file is given twice under different paths")
    return names


def read_source(source: Source, settings: SweepSettings) -> Dataset:
    def read(one: Source) -> Dataset:
        dataset = read_dataset(
            one.path, labels=one.labels, alone=one is not source, **settings.reading()
        )
        return replace(dataset, name=one.name)

    members = list(map(read, source.members))
    dataset = pool_datasets(source.name, members, source.labels) if members else read(source)
    if settings.guide:
        dataset = with_guide(dataset, read_labels(settings.guide, dataset.data.ids), settings.guide)
    return replace(dataset, data=in_canonical_order(dataset.data))


def with_guide(dataset: Dataset, table: Labels, source: object) -> Dataset:
    """The table's first column is the guide. Its items are left out of the labels that score."""
    matched, _ = match_labels(table, dataset.data.ids, source)
    guide = next(iter(matched.values()), {})
    if len(set(guide.values())) < 2:
        raise InputError(f"{source}: a guide needs labels of at least two classes in this data set")
    labels = {
        level: {name: label for name, label in label_of.items() if name not in guide}
        for level, label_of in dataset.labels.items()
    }
    return replace(
        dataset, guide=guide, labels={level: one for level, one in labels.items() if one}
    )


def in_canonical_order(data: Data) -> Data:
    """Ties are broken by position, so the file's order must not reach the trees."""
    keys: list[tuple[str, ...]]
    if isinstance(data, Sequences):
        keys = list(zip(data.residues, data.ids, strict=True))
    else:
        keys = [(name,) for name in data.ids]
    data = data.take(sorted(range(len(data)), key=keys.__getitem__))
    if isinstance(data, Features):
        order = sorted(range(len(data.columns)), key=data.columns.__getitem__)
        columns = tuple(sorted(data.columns))
        return replace(data, columns=columns, values=data.values.take(order, axis=1))
    return data
