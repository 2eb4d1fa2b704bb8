"""What a sweep is to do."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from dendrolab.cluster import registry
from dendrolab.core.one_or_many import Several
from dendrolab.core.settings import FlowSettings
from dendrolab.errors import InputError, unknown_choice


class SweepSettings(FlowSettings):
    """An empty `metric`, `algorithm` or `linkage` means the default for the kind of input."""

    inputs: Several[Path] = Field(min_length=1)
    labels: Several[Path] = ()

    kind: Literal["protein", "dna", "hits", "distances", "features"] | None = None
    ids: Literal["full", "accession"] | None = None
    first: int | None = Field(default=None, ge=2)
    way: Literal["max", "upp", "mean"] = "max"
    cluster: Literal["rows", "columns"] | None = None

    aligner: Literal["builtin", "blastp"] = "builtin"
    mismatch: float = Field(default=1, gt=0)
    gap: float = Field(default=2, gt=0)
    kmer: int | None = Field(default=None, ge=1, le=31)
    normalise: bool = False
    log: bool = False
    zscore: bool = False
    top_features: int | None = Field(default=None, ge=1)

    metric: Several[str] = ()
    algorithm: Several[str] = ()
    linkage: Several[str] = ()
    start: Several[str] = registry.KMEANS_STARTS[:1]
    max_iterations: int = Field(default=registry.DEFAULT_MAX_ITERATIONS, ge=1)

    k: int | None = Field(default=None, ge=1)
    height: float | None = Field(default=None, ge=0)
    min_size: int = Field(default=1, ge=1)
    max_k: int = Field(default=registry.DEFAULT_MAX_K, ge=2, le=500)
    exact: bool = False

    @field_validator("metric", "algorithm")
    @classmethod
    def _lower_case_once_each(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.lower() for name in given))

    @field_validator("linkage")
    @classmethod
    def _known_linkages(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(registry.linkage_name, given)))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for algorithm in self.algorithm:
            if algorithm not in registry.ALGORITHMS:
                raise unknown_choice("algorithm", algorithm, registry.ALGORITHMS)
        if self.k is not None and self.height is not None:
            raise InputError("give k or height, not both")
        if len(self.labels) not in (0, 1, len(self.inputs)):
            raise InputError("give one label file for all inputs, or one for each")
        return self

    @property
    def kmeans_start(self) -> str | tuple[str, ...]:
        """A way to pick starting points, or the items to start from."""
        return self.start[0] if len(self.start) == 1 else self.start

    def _place(self, path: Path, folder: Path) -> Path:
        from dendrolab.io.catalogue import is_catalogued

        placed = super()._place(path, folder)
        return path if is_catalogued(str(path)) and not placed.is_file() else placed
