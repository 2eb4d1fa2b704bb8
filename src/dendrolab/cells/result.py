"""What `analyse_cells` returns."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.report import tables
from dendrolab.cells.report.files import result_files, sample_strip
from dendrolab.cells.report.maps import dot_size, draw_map, frame_map, tsne_plot
from dendrolab.cells.report.wording import cluster_rows, summary
from dendrolab.errors import InputError
from dendrolab.io.text import FilePath
from dendrolab.report.page import render_page
from dendrolab.report.strips import Strip, cluster_strip
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.folders import ResultsFolder, Subject

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Cells:
    """The clusters of some single cells. Each table, and the map, is made on first use.

    Examples
    --------
    >>> import numpy as np
    >>> from dendrolab import analyse_cells
    >>> random = np.random.default_rng(0)
    >>> found = analyse_cells(random.poisson(random.lognormal(size=(300, 2)).repeat(80, axis=1)))
    >>> type(found.plot(found.markers["symbol"][0])).__name__
    'Figure'
    >>> found.save("two").name
    'report.html'
    """

    def __init__(self, analysis: CellsAnalysis, paths: Sequence[Path]) -> None:
        self._analysis = analysis
        self._paths = paths

    @cached_property
    def cells(self) -> pd.DataFrame:
        """`cells.tsv`, by the cells' names. Columns from the input stay text."""
        return _indexed(tables.cell_table(self._analysis))

    @cached_property
    def genes(self) -> pd.DataFrame:
        """`genes.tsv`, by the genes' names."""
        return _indexed(tables.gene_table(self._analysis))

    @cached_property
    def markers(self) -> pd.DataFrame:
        """`markers.tsv`: each cluster's best genes."""
        return pd.DataFrame(tables.marker_table(self._analysis))

    @cached_property
    def sweep(self) -> pd.DataFrame:
        """`sweep.tsv`: a row per clustering."""
        return pd.DataFrame(tables.sweep_table(self._analysis))

    @property
    def notes(self) -> list[str]:
        """What was assumed or doubted on the way."""
        return list(self._analysis.notes)

    def plot(self, colour: str = "Clusters", *, ax: "Axes | None" = None) -> "Figure":
        """Draw the t-SNE map by `Clusters`, `Sample` or a gene, on `ax` or a new pyplot figure."""
        strips = {"Clusters": self._strip, "Sample": sample_strip(self._analysis)}
        levels = None if colour in strips else self._levels(colour)
        if ax is None:
            from matplotlib import pyplot

            _, ax = pyplot.subplots(layout="constrained")
        figure, places = cast("Figure", ax.get_figure(root=True)), self._analysis.tsne.result()
        if levels is None:
            draw_map(ax, places, strips[colour], numbered=colour == "Clusters")
        else:
            order, area = levels.argsort(), dot_size(len(places)) ** 2
            across, up = places[order].T
            dots = ax.scatter(across, up, c=levels[order], s=area, linewidths=0)
            figure.colorbar(dots, ax=ax, label=colour)
            frame_map(ax)
        return figure

    def save(self, folder: FilePath) -> Path:
        """Write into `folder` what the command writes. Returns the report's path.

        Edited files and other data's results are moved aside, with a warning, and never lost.
        """
        analysis = self._analysis
        name = (
            analysis.name
            if self._paths
            else f"cells-{content_digest(analysis.counts.matrix.data)[:8]}"
        )
        subject = Subject("cells", name, self._paths)
        results = ResultsFolder(Path(folder), subject, inputs=analysis.settings.input_paths())
        for note in results.publish(result_files(analysis)):
            warnings.warn(note, stacklevel=2)
        return results.path / "report.html"

    def __repr__(self) -> str:
        return " ".join(summary(self._analysis))

    def _repr_html_(self) -> str:
        return render_page(
            "dendrolab.cells.report",
            "notebook.html",
            summary=summary(self._analysis),
            remarks=self.notes,
            picture=tsne_plot(self._analysis.tsne.result(), self._strip, numbered=True),
            clusters=cluster_rows(self._analysis),
        ).decode()

    @property
    def _strip(self) -> Strip:
        return cluster_strip(self._analysis.partition(self._analysis.best))

    def _levels(self, gene: str) -> np.ndarray:
        counts, expression = self._analysis.counts, self._analysis.expression
        for row, index in enumerate(expression.genes):
            if gene in (counts.symbols[index], counts.genes.ids[index]):
                return np.asarray(expression.values[[row]].toarray()[0])
        raise InputError(f"the gene {gene!r} is not in the matrix, or in too few cells")


def _indexed(table: tables.Columns) -> pd.DataFrame:
    return pd.DataFrame(table).set_index(next(iter(table)))
