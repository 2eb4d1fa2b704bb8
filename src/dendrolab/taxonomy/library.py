"""`dendrolab classify` for a notebook."""

import warnings
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dendrolab.io.fasta import split_header
from dendrolab.io.text import FilePath
from dendrolab.storage.cache import Cache
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.folders import ResultsFolder, Subject
from dendrolab.storage.workspace import Workspace
from dendrolab.taxonomy.assignments import Assignment, assign_names, table_header, table_row
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.preparation import prepare_classifier
from dendrolab.taxonomy.readers.markers import Markers, read_markers
from dendrolab.taxonomy.readers.references import LineageTable, ReferenceSource
from dendrolab.taxonomy.readers.samples import collapse_reads, counted_variants, files_by_sample
from dendrolab.taxonomy.report.survey_files import PAGE, survey_files
from dendrolab.taxonomy.report.survey_page import stack_of, stacked_bars, survey_lead, usual_rank
from dendrolab.taxonomy.survey import NamedSamples, name_samples

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def classify(
    queries: Markers,
    reference: Markers,
    *,
    taxonomy: LineageTable | None = None,
    ranks: str | Sequence[str] = "",
    threads: int | None = None,
    workspace: FilePath | None = None,
    force: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Name each query's taxon, as far down as the reference can tell.

    Indexing and calibrating take a few seconds for 20,000 records, and each query then takes
    about a millisecond.

    Parameters
    ----------
    queries
        A FASTA or FASTQ file, a dict or Series of sequences, Biopython records, or a list of
        strings, which are numbered from 1.
    reference
        The same, with a lineage in each header or key unless `taxonomy` is given.
    taxonomy
        The lineages by identifier: a QIIME table's path, a dict or a Series.
    ranks
        The rank of each name, for lineages that do not say.
    threads
        By default, every core.
    workspace, force
        The folder in which to cache the index and calibration, and whether to make them anew.
        By default nothing is written.
    **options
        `method`, `cutoff`, `aligner`, `identity_filter` and `seed`, as for the command.

    Returns
    -------
    The command's table, indexed by `id`: each rank's name (missing where none is given) and
    confidence, and the strand.

    Examples
    --------
    >>> import random
    >>> from dendrolab import classify
    >>> tuber, morel, other = ("".join(random.Random(n).choices("ACGT", k=300)) for n in range(3))
    >>> reference = {"a;tax=o:Pezizales,g:Tuber": tuber, "b;tax=o:Pezizales,g:Morchella": morel}
    >>> names = classify({"soil": tuber[:200], "air": other}, reference, method="sintax")
    >>> names["genus"].dropna().to_dict()
    {'soil': 'Tuber'}
    """
    chosen = Options(**options)
    markers = list(read_markers(queries))
    classifier = prepare_classifier(
        ReferenceSource(reference, taxonomy, ranks),
        chosen,
        cache=_cache(workspace, force),
        threads=threads,
    )
    assignments = assign_names([marker.sequence for marker in markers], classifier, threads=threads)
    identifiers = [split_header(marker.header)[0] for marker in markers]
    return _frame(identifiers, assignments, classifier.indexed.reference.ranks)


def classify_samples(
    samples: Sequence[FilePath] | Mapping[str, Markers] | Markers,
    reference: Markers,
    *,
    counts: pd.DataFrame | FilePath | None = None,
    taxonomy: LineageTable | None = None,
    ranks: str | Sequence[str] = "",
    threads: int | None = None,
    workspace: FilePath | None = None,
    force: bool = False,
    **options: Any,
) -> "Survey":
    """Find how much of each taxon several samples hold.

    The cost is that of `classify` for the distinct sequences.

    Parameters
    ----------
    samples
        A dict of each sample's reads, in any form that `classify` takes; a list of files; or
        their folder. With `counts`, the sequence variants.
    reference, taxonomy, ranks, threads, workspace, force, **options
        As for `classify`.
    counts
        Each variant's count in each sample: a DataFrame or a table's path, either way round.

    Examples
    --------
    >>> import random
    >>> from dendrolab import classify_samples
    >>> tuber, morel = ("".join(random.Random(n).choices("ACGT", k=300)) for n in range(2))
    >>> reference = {"a;tax=o:Pezizales,g:Tuber": tuber, "b;tax=o:Pezizales,g:Morchella": morel}
    >>> reads = {"oak": [tuber, tuber, morel], "ash": [morel]}
    >>> classify_samples(reads, reference, method="sintax").abundance("genus").loc["oak"].to_dict()
    {'Morchella': 1, 'Tuber': 2}
    """
    chosen = Options(**options)
    if counts is not None:
        read = counted_variants(samples, counts)
    elif isinstance(samples, Mapping):
        read = collapse_reads(samples)
    else:
        paths: Any = [samples] if isinstance(samples, str | PathLike) else samples
        read = collapse_reads(files_by_sample(paths))
    classifier = prepare_classifier(
        ReferenceSource(reference, taxonomy, ranks),
        chosen,
        cache=_cache(workspace, force),
        threads=threads,
    )
    return Survey(name_samples(read, classifier, threads=threads))


class Survey:
    """What `classify_samples` found. Each view takes a moment for 100,000 sequences.

    Examples
    --------
    >>> import random
    >>> from dendrolab import classify_samples
    >>> tuber = "".join(random.Random(0).choices("ACGT", k=300))
    >>> classify_samples({"oak": [tuber] * 3}, {"a;tax=g:Tuber": tuber}, method="sintax")
    1 sample, 1 distinct sequence: 100.0% of the reads are named at the rank of genus.
    """

    def __init__(self, named: NamedSamples) -> None:
        self._named = named

    @property
    def table(self) -> pd.DataFrame:
        """The table of `classify`, for the distinct sequences."""
        return _frame(self._named.samples.ids, self._named.assignments, self._named.ranks)

    @property
    def counts(self) -> pd.DataFrame:
        """Each sequence's reads in each sample."""
        samples = self._named.samples
        ids = pd.Index(samples.ids, name="id")
        return pd.DataFrame(samples.counts.toarray(), index=ids, columns=samples.names)

    def abundance(self, rank: str | None = None, *, shares: bool = False) -> pd.DataFrame:
        """Each sample's reads, or their `shares`, by taxon of that rank: by default, genus."""
        found = self._named.abundance(rank or usual_rank(self._named))
        names = pd.Index(self._named.samples.names, name="sample")
        return pd.DataFrame(found.shares if shares else found.counts, names, found.taxa)

    def plot(self, rank: str | None = None) -> "Figure":
        """A stacked bar for each sample."""
        from matplotlib.figure import Figure

        rank, names = rank or usual_rank(self._named), self._named.samples.names
        stack = stack_of(self._named.abundance(rank))
        figure = Figure(figsize=(9, max(3.5, 1 + 0.25 * len(names))), layout="constrained")
        axes = figure.subplots()
        starts = stack.shares.cumsum(axis=1) - stack.shares
        for part, (label, ink) in enumerate(zip(stack.labels, stack.colours, strict=True)):
            axes.barh(names, stack.shares[:, part], left=starts[:, part], color=ink, label=label)
        axes.set(xlim=(0, 1), xlabel="Share of the sample's reads", title=f"Reads by {rank}")
        axes.invert_yaxis()
        figure.legend(loc="outside right upper", frameon=False)
        return figure

    def save(self, folder: FilePath) -> Path:
        """Write what the command writes. Returns the page's path.

        Edited files and other data's results are moved aside, with a warning, and never lost.
        """
        samples = self._named.samples
        name = f"survey_{content_digest(samples.names, samples.residues)[:8]}"
        results = ResultsFolder(Path(folder), Subject("classify", name))
        for note in results.publish(survey_files(self._named)):
            warnings.warn(note, stacklevel=2)
        return results.path / PAGE

    def __repr__(self) -> str:
        return survey_lead(self._named)

    def _repr_html_(self) -> str:
        bars = b64encode(stacked_bars(self._named, usual_rank(self._named))).decode()
        return f'<p>{escape(repr(self))}</p><img src="data:image/svg+xml;base64,{bars}" alt="">'


def _cache(workspace: FilePath | None, force: bool) -> Cache | None:
    return None if workspace is None else Cache(Workspace(Path(workspace)), force=force)


def _frame(
    identifiers: Sequence[str], assignments: Sequence[Assignment], ranks: Sequence[str]
) -> pd.DataFrame:
    rows = list(map(table_row, identifiers, assignments))
    table = pd.DataFrame(rows, columns=table_header(ranks)).set_index("id")
    return table.mask(table == "")
