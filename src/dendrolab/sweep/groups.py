"""What `find_groups` returns."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from dendrolab.core.results import Analysis
from dendrolab.core.tree import Tree
from dendrolab.errors import unknown_choice
from dendrolab.io.text import FilePath
from dendrolab.report.dendrogram import dendrogram
from dendrolab.report.page import render_page
from dendrolab.storage.folders import ResultsFolder, Subject
from dendrolab.sweep.report import tables
from dendrolab.sweep.report.figure import draw_answer, figure_size
from dendrolab.sweep.report.files import analysis_files
from dendrolab.sweep.report.levels import Level, describe_levels, descriptions_of
from dendrolab.sweep.report.wording import Opening, open_with
from dendrolab.sweep.reuse.library import assigned_frame, exported_paths
from dendrolab.sweep.reuse.reference import Reference, reference_of
from dendrolab.sweep.reuse.settings import Format

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SHOWN = 12


class Groups:
    """The groups of one data set. Each table is made on first use, from what is in memory.

    Examples
    --------
    >>> from dendrolab import find_groups
    >>> groups = find_groups({"a": [0, 1], "b": [1, 0], "c": [9, 8], "d": [8, 9]}, k=2)
    >>> groups.cluster_summary.query("headline")["size"].tolist()
    [2, 2]
    >>> type(groups.plot()).__name__
    'Figure'
    >>> groups.save("four").name
    'report.html'
    """

    def __init__(
        self, analysis: Analysis, subject: Subject, numbers: Sequence[int] | None = None
    ) -> None:
        self._analysis = analysis
        self._subject = subject
        self._numbers = numbers

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """`clusters.tsv` by `id`: each item's cluster (0 for none), levels and support.

        Items that have only numbers keep those, as integers, and the order that they came in.
        """
        table = _frame(tables.item_rows(self._analysis, self._levels)).set_index("id")
        if self._numbers is None:
            return table
        return table.loc[list(map(str, self._numbers))].set_axis(pd.Index(self._numbers, name="id"))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """`summary.tsv`: a row per method."""
        return pd.DataFrame(
            [tables.summary_row(fit, self._analysis) for fit in self._analysis.fits]
        )

    @cached_property
    def cluster_summary(self) -> pd.DataFrame:
        """`cluster_summary.tsv`: a row per cluster of each level."""
        labels = self._analysis.dataset.labels
        table = _frame(tables.cluster_rows(self._analysis, self._levels))
        return table.astype({f"label.{column}": str for column in labels})

    @cached_property
    def levels(self) -> pd.DataFrame:
        """`levels.tsv`: a row per level, with its scores against the labels."""
        return pd.DataFrame(
            [tables.level_row(one, self._headline) for one in self._levels.values()]
        )

    @property
    def tree(self) -> Tree:
        """The recommended tree. Its `ids` are in an order of its own."""
        return self._analysis.answer.tree

    @property
    def has_groups(self) -> bool:
        """False if the data show no groups of their own, whatever cut was asked for."""
        return self._analysis.answer.has_groups

    @property
    def notes(self) -> list[str]:
        """What was changed, left out or doubted on the way."""
        return list(dict.fromkeys((*self._analysis.dataset.data.notes, *self._analysis.notes)))

    def plot(self, level: str | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the tree, coloured by the headline or by `level`, on `ax` or a new pyplot figure."""
        if level is not None and level not in self._levels:
            raise unknown_choice("level", level, self._levels)
        if ax is None:
            from matplotlib import pyplot

            _, ax = pyplot.subplots(figsize=figure_size(self._analysis), layout="constrained")
        draw_answer(ax, self._analysis, level or self._headline.name)
        return cast("Figure", ax.get_figure(root=True))

    def save(self, folder: FilePath) -> Path:
        """Write into `folder` what the command writes for a data set. Returns the report's path.

        Edited files and other data's results are moved aside, with a warning, and never lost.
        """
        results = ResultsFolder(Path(folder), self._subject)
        for note in results.publish(analysis_files(self._analysis)):
            warnings.warn(note, stacklevel=2)
        return results.path / "report.html"

    def assign(self, new: Any, *, threads: int | None = None) -> pd.DataFrame:
        """Place new sequences or samples in these groups: the table of `dendrolab assign`."""
        return assigned_frame(self._reference, new, threads)

    def export(self, folder: FilePath, format: Format, **options: Any) -> list[Path]:
        """Write into `folder` what `dendrolab export` writes, for a `level` or one `cluster`."""
        reference = reference_of(self._analysis, {n: one.names for n, one in self._levels.items()})
        return exported_paths(reference, result=folder, out=folder, format=format, **options)

    def __repr__(self) -> str:
        return " ".join([self._opening.lead, *self._opening.sentences])

    def _repr_html_(self) -> str:
        answer, dataset, clusters = (
            self._analysis.answer,
            self._analysis.dataset,
            self._headline.clusters,
        )
        rows = [
            {
                "cluster": one.number,
                "size": one.size,
                "support": one.support,
                "representative": one.representative,
            }
            | ({"name": one.name} if any(other.name for other in clusters) else {})
            for one in clusters[:_MOST_SHOWN]
        ]
        return render_page(
            "dendrolab.sweep.report",
            "notebook.html",
            opening=self._opening,
            clusters=rows,
            more=len(clusters) - len(rows),
            tree=dendrogram(
                answer.tree,
                answer.headline.partition,
                dataset.labels,
                title="The recommended tree",
                support=answer.node_support,
                names=self._headline.names,
            ),
            notes=self.notes,
        ).decode()

    @cached_property
    def _levels(self) -> dict[str, Level]:
        return describe_levels(self._analysis, descriptions_of(self._analysis.dataset))

    @cached_property
    def _reference(self) -> Reference:
        return reference_of(self._analysis, {})

    @property
    def _headline(self) -> Level:
        return self._levels[self._analysis.answer.headline_level]

    @property
    def _opening(self) -> Opening:
        return open_with(self._analysis, self._headline)


def _frame(rows: Iterable[Sequence[object]]) -> pd.DataFrame:
    header, *body = rows
    return pd.DataFrame(body, columns=list(header))
