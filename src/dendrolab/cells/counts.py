"""An expression matrix with its two tables."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from dendrolab.core.arrays import Floats, Mask
from dendrolab.core.identifiers import check_ids
from dendrolab.errors import InputError, name_some

SIZE_FACTORS = "Size_factors"
SYMBOL = "Symbol"
FEATURE_TYPE = "Feature_type"

# No logged count gets this high: it would take 70 billion reads, or 33 million on a log2 scale.
_LOG_CEILING = 25
# The rows that HTSeq and STAR add to the genes.
_TALLIES = {
    *("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
}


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


def numbered_repeats(names: Iterable[str]) -> tuple[str, ...]:
    """Gene names made unique as R does it: a second `TP53` becomes `TP53.1`."""
    unique = list(names)
    taken, repeats = set(unique), Counter[str]()
    for index, name in enumerate(unique):
        if repeats[name]:
            while f"{name}.{repeats[name]}" in taken:
                repeats[name] += 1
            unique[index] = f"{name}.{repeats[name]}"
            taken.add(unique[index])
        repeats[name] += 1
    return tuple(unique)


def _loose(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.lower())).removesuffix("s")


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Finite, non-negative values with a row per gene and a column per cell; no cell is empty."""

    matrix: csr_array
    genes: Annotations
    cells: Annotations
    size_factors: Floats | None = None

    def __post_init__(self) -> None:
        check_ids(self.genes.ids, self.matrix.shape[0])
        check_ids(self.cells.ids, self.matrix.shape[1])
        if not self.matrix.nnz:
            raise InputError("the matrix is empty: it holds no counts")
        self._refuse(~np.isfinite(self.matrix.data), "a count is missing or not finite")
        self._refuse(
            self.matrix.data < 0, "counts cannot be negative: give raw counts, not scaled values"
        )
        empty = np.flatnonzero(self.matrix.sum(axis=0) == 0)
        if empty.size:
            raise InputError(
                f"{empty.size:,} of {len(self.cells):,} cells are empty, with no counts "
                f"({name_some(self.cells.ids[cell] for cell in empty)}): remove them, or give "
                "the filtered matrix in place of the raw one"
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

    @property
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
    def is_rna(self) -> Mask:
        """False for 10x's antibody tags and guides, and for tallies of unassigned reads."""
        kinds = self.genes.column(FEATURE_TYPE) or ("",) * len(self.genes)
        other = np.array([kind.endswith("Capture") or kind == "Peaks" for kind in kinds])
        tally = np.array([name.lstrip("_") in _TALLIES for name in self.genes.ids])
        return np.asarray(~(other | tally))

    @property
    def symbols(self) -> tuple[str, ...]:
        """The most readable name of each gene."""
        return self.genes.column(SYMBOL, "gene_symbol", "gene_name") or self.genes.ids
