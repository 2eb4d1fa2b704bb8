"""`dendrolab classify` for a notebook."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from dendrolab.io.fasta import split_header
from dendrolab.io.text import FilePath
from dendrolab.storage.cache import Cache
from dendrolab.storage.workspace import Workspace
from dendrolab.taxonomy.assignments import Assignment, assign_names, table_header, table_row
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.preparation import prepare_classifier
from dendrolab.taxonomy.readers.markers import Markers, read_markers
from dendrolab.taxonomy.readers.references import LineageTable, ReferenceSource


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


def _cache(workspace: FilePath | None, force: bool) -> Cache | None:
    return None if workspace is None else Cache(Workspace(Path(workspace)), force=force)


def _frame(
    identifiers: Sequence[str], assignments: Sequence[Assignment], ranks: Sequence[str]
) -> pd.DataFrame:
    rows = list(map(table_row, identifiers, assignments))
    table = pd.DataFrame(rows, columns=table_header(ranks)).set_index("id")
    return table.mask(table == "")
