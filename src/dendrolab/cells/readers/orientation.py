"""Whether a table's cells are its rows or its columns."""

import re
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.counts import FEATURE_TYPE, SYMBOL, Annotations
from dendrolab.cells.readers.parts import Parts
from dendrolab.core.arrays import Floats
from dendrolab.core.identifiers import numbered_repeats
from dendrolab.errors import InputError

Axis = Literal["rows", "columns"]

_CELL = re.compile(r"(?:^|[_:-])[ACGT]{12,}(?:$|[_.-])|(?i:^cell[ _.-]?\d)")
_GENE = re.compile(
    r"ENS[A-Z]*G\d{11}|gene[ _.-]?\d"
    r"|(?:ACTB|B2M|EEF1A1|GAPDH|MALAT1|RPL13|RPLP0|RPS18|TMSB4X)$|[^|]+\|[NX][MR]_\d",
    re.IGNORECASE,
)
# BD Rhapsody's: the symbol, the transcript, and the part of it or `pAbO` for an antibody.
_TARGET = re.compile(r"([^|]+)\|.*\|([^|]+)")
_CELL_HEADING = re.compile(r"cell[ _.]?(?:index|id|barcode)|barcodes?", re.IGNORECASE)
_FEWEST_TO_JUDGE = 20
_CLEARLY = 1.5


def oriented(
    matrix: csr_array, down: Annotations, across: tuple[str, ...], cells_in: Axis | None
) -> Parts:
    """Genes as rows, by `cells_in`, or else by what the names show, or else the counts."""
    notes: tuple[str, ...] = ()
    if not (cells_in := cells_in or _by_names(down, across)):
        cells_in, notes = _by_totals(matrix)
    rows, columns = Annotations(down.ids, down.columns), Annotations(across)
    if cells_in == "rows":
        matrix, rows, columns = matrix.T.tocsr(), columns, rows
    genes = Annotations(numbered_repeats(rows.ids), _targets(rows.ids) | rows.columns)
    return Parts(matrix, genes, columns, notes=notes)


def _by_names(down: Annotations, across: tuple[str, ...]) -> Axis | None:
    def likeness_to_cells(names: tuple[str, ...]) -> int:
        return all(map(_CELL.search, names)) * len(names) - sum(map(bool, map(_GENE.match, names)))

    lead = likeness_to_cells(down.ids) - likeness_to_cells(across)
    if lead:
        return "rows" if lead > 0 else "columns"
    if down.heading.lower().startswith("gene"):
        return "columns"
    return "rows" if _CELL_HEADING.fullmatch(down.heading) else None


def _by_totals(matrix: csr_array) -> tuple[Axis, tuple[str, ...]]:
    """Genes' totals differ by orders of magnitude, and cells' far less."""
    if min(matrix.shape) < _FEWEST_TO_JUDGE:
        return "columns", ()
    down, across = (_spread(matrix.sum(axis=axis)) for axis in (1, 0))
    if down > _CLEARLY * across:
        return "columns", ()
    if across > _CLEARLY * down:
        return "rows", (
            "The rows were taken for cells, since their totals vary far less than the columns'; "
            "if they are genes, pass --cells-in columns.",
        )
    if across > down:
        raise InputError(
            "neither the names nor the counts show whether the cells are the rows or the columns: "
            "pass --cells-in rows or --cells-in columns"
        )
    return "columns", (
        "The columns were taken for cells, though neither names nor counts show it; "
        "if they are genes, pass --cells-in rows.",
    )


def _spread(totals: Floats) -> float:
    positive = totals[totals > 0]
    return float(np.log(positive).std()) if positive.size else 0.0


def _targets(names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    found = [match for name in names if (match := _TARGET.fullmatch(name))]
    if len(found) < len(names):
        return {}
    kinds = ("Antibody Capture" if one[2] == "pAbO" else "Gene Expression" for one in found)
    return {SYMBOL: tuple(one[1] for one in found), FEATURE_TYPE: tuple(kinds)}
