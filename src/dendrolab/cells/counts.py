"""An expression matrix with its two tables."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.identifiers import check_ids
from dendrolab.errors import InputError, name_some

Column = TypeVar("Column")

SIZE_FACTORS = "Size_factors"
SAMPLE = "Sample"
SYMBOL = "Symbol"
FEATURE_TYPE = "Feature_type"

# No logged count gets this high: it would take 70 billion reads, or 33 million on a log2 scale.
_LOG_CEILING = 25
# The rows that HTSeq and STAR add to the genes.
_TALLIES = {
    *("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
}
_OTHER_FEATURES = re.compile(r".*Capture|Peaks|Custom|(Negative|Unassigned|Deprecated) .*")
# By symbol, or by the Ensembl identifiers of the 13 protein genes of human and mouse.
_MITOCHONDRIAL = re.compile(
    r"(\w+_)?mt[-:.]"
    r"|ENSG00000(198(888|763|804|712|899|938|840|886|786|695|727)|228253|212907)"
    r"|ENSMUSG000000(643(41|45|51|54|56|57|58|60|63|67|68|70)|65947)",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False, repr=False)
class Annotations:
    """Names, under a `heading` if they had one, and other columns as the text that was read."""

    ids: tuple[str, ...]
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    heading: str = ""

    def __len__(self) -> int:
        return len(self.ids)

    def column(self, *names: str) -> tuple[str, ...] | None:
        """The first column found under one of `names`, whatever its case, spacing or plural."""
        columns = {_loose(name): column for name, column in self.columns.items()}
        return next((columns[name] for name in map(_loose, names) if name in columns), None)

    def with_column(self, name: str, values: tuple[str, ...]) -> "Annotations":
        return replace(self, columns=making_way(self.columns, [name]) | {name: values})

    def take(self, kept: Mask) -> "Annotations":
        chosen = kept.tolist()
        columns = {name: tuple(compress(column, chosen)) for name, column in self.columns.items()}
        return Annotations(tuple(compress(self.ids, chosen)), columns, self.heading)


def making_way(columns: Mapping[str, Column], names: Collection[str]) -> dict[str, Column]:
    """The input's columns, with `_input` added to any that has one of the result's `names`."""
    taken, renamed = {*columns, *names}, {}
    for heading, column in columns.items():
        if heading in names:
            while heading in taken:
                heading += "_input"
        renamed[heading] = column
    return renamed


def _loose(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.lower())).removesuffix("s")


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Finite, non-negative values with a row per gene and a column per cell.

    `batch` names the cells' column that tells samples apart, and `notes` what reading assumed.
    """

    matrix: csr_array
    genes: Annotations
    cells: Annotations
    size_factors: Floats | None = None
    batch: str | None = None
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_ids(self.genes.ids, self.matrix.shape[0])
        check_ids(self.cells.ids, self.matrix.shape[1])
        if not self.matrix.nnz:
            raise InputError("the matrix is empty: it holds no counts")
        self._refuse(~np.isfinite(self.matrix.data), "a count is missing or not finite")
        self._refuse(
            self.matrix.data < 0, "counts cannot be negative: give raw counts, not scaled values"
        )
        if self.size_factors is not None:
            faulty = np.flatnonzero(~((self.size_factors > 0) & (self.size_factors < np.inf)))
            if faulty.size:
                raise InputError(
                    f"{SIZE_FACTORS} must be positive numbers, and are not for "
                    + name_some(self.cells.ids[cell] for cell in faulty)
                )

    def _refuse(self, faulty: Mask, reason: str) -> None:
        if faulty.any():
            entry = faulty.argmax()
            gene = self.genes.ids[np.searchsorted(self.matrix.indptr, entry, side="right") - 1]
            cell = self.cells.ids[self.matrix.indices[entry]]
            value = self.matrix.data[entry]
            raise InputError(f"gene {gene!r} is {value:g} in cell {cell!r}; {reason}")

    def take(self, kept: Mask) -> "Counts":
        """The chosen cells."""
        if kept.all():
            return self
        factors = None if self.size_factors is None else self.size_factors[kept]
        cells = self.cells.take(kept)
        return replace(self, matrix=self.matrix[:, kept], cells=cells, size_factors=factors)

    @cached_property
    def sample_names(self) -> tuple[str, ...]:
        """In order of appearance; empty unless there is a `batch`."""
        return tuple(dict.fromkeys(self.cells.columns[self.batch])) if self.batch else ()

    @cached_property
    def samples(self) -> Ints:
        """Each cell's position in `sample_names`, or 0."""
        if not self.batch:
            return np.zeros(len(self.cells), dtype=np.int64)
        codes = {name: code for code, name in enumerate(self.sample_names)}
        return np.array([codes[name] for name in self.cells.columns[self.batch]])

    @cached_property
    def looks_logged(self) -> bool:
        """Whether the values are all small and mostly fractional."""
        values = self.matrix.data
        return bool(values.max() < _LOG_CEILING and np.mean(values != np.rint(values)) > 0.5)

    @property
    def spikes(self) -> Mask:
        """The rows whose `Type` is `spike`; without that column, those named `ERCC-...`."""
        if kinds := self.genes.column("Type"):
            return np.array([kind.lower().startswith("spike") for kind in kinds])
        return np.array([name.startswith("ERCC-") for name in self.genes.ids])

    @property
    def mitochondrial(self) -> Mask:
        """The rows whose `Type` says so, or whose name does."""
        kinds = self.genes.column("Type") or ("",) * len(self.genes)
        return np.array(
            [
                kind.lower().startswith("mito") or any(map(_MITOCHONDRIAL.match, names))
                for kind, *names in zip(kinds, self.genes.ids, self.symbols, strict=True)
            ]
        )

    @property
    def is_rna(self) -> Mask:
        """False for 10x's tags, guides and custom features, and for tallies of unassigned reads."""
        kinds = self.genes.column(FEATURE_TYPE) or ("",) * len(self.genes)
        other = np.array([bool(_OTHER_FEATURES.fullmatch(kind)) for kind in kinds])
        tally = np.array([name.lstrip("_") in _TALLIES for name in self.genes.ids])
        return np.asarray(~(other | tally))

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """The most readable name of each gene."""
        found = self.genes.column(SYMBOL, "gene_symbol", "gene_name", "feature_name")
        ids = self.genes.ids
        return tuple(symbol or name for symbol, name in zip(found or ids, ids, strict=True))
