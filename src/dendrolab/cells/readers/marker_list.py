"""A table of cell types and the genes that mark them."""

import re
from pathlib import Path

from dendrolab.cells.counts import Counts
from dendrolab.errors import InputError, name_some
from dendrolab.io.tables import read_table

_TYPE_HEADING = re.compile(r".*type|label|name", re.IGNORECASE)


def read_marker_list(path: Path, counts: Counts) -> tuple[dict[str, list[int]], tuple[str, ...]]:
    """Each type's rows of the counts, and notes. A row has a type and one or several genes."""
    known: dict[str, int] = {}
    for names in (counts.genes.ids, counts.symbols):
        for row, name in enumerate(names):
            known.setdefault(name.lower(), row)
    columns = read_table(path, header=False).columns()
    if len(columns) < 2:
        raise InputError(f"{path}: a marker file needs a column of cell types and one of genes")
    split = [[re.findall(r"[^\s,;]+", cell) for cell in column] for column in columns]
    hits = [sum(gene.lower() in known for cell in column for gene in cell) for column in split]
    if not any(hits):
        raise InputError(
            f"{path}: none of its genes is in the matrix, which has {name_some(counts.symbols, 3)}"
        )
    # A type may be named for a gene, as in `CD4 T`, so it is the column with the fewest.
    at = min(
        range(len(columns)), key=lambda at: (not _TYPE_HEADING.fullmatch(columns[at][0]), hits[at])
    )
    lists = [column for other, column in enumerate(split) if hits[other] and other != at]
    types: dict[str, list[int]] = {}
    missing = []
    for line, name in enumerate(columns[at]):
        for gene in (gene for column in lists for gene in column[line] if name):
            if gene.lower() in known:
                types.setdefault(name, []).append(known[gene.lower()])
            elif line:  # The first may be a header.
                missing.append(gene)
    return types, (f"Some markers are not in the matrix: {name_some(missing)}.",) * bool(missing)
