"""The settings of single-cell clustering, under the names that the Eoulsan module gives them."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AliasChoices,
    ConfigDict,
    Field,
    NonNegativeFloat,
    field_validator,
    model_validator,
)

from dendrolab.core.one_or_many import Several, each_once
from dendrolab.core.settings import FlowSettings
from dendrolab.errors import InputError, unknown_choice

ALGORITHM_NAMES = ("Louvain", "Louvain.multilevel", "SLM", "Leiden")

SPELLINGS = {"score_threhsold": "score_threshold"}

_OF_THE_INPUT = ("input", "cells", "genes", "labels", "markers", "cells_in", "batch")

MODULE_DEFAULTS: dict[str, object] = {
    "detection_threshold": 10,
    "ncells": 0,
    "hvg_method": "none",
    "low_mean": 0.01,
    "high_mean": 5,
    "var": 1,
    "scale_cap": 0,
    "resolution": 0.8,
    "filter_cells": False,
}
"""Where the module's defaults differ from ours."""


class CellsSettings(FlowSettings):
    """Each combination of `resolution`, `k` and `algorithm` is one run. docs/cells.md has more."""

    model_config = ConfigDict(allow_inf_nan=False)

    input: Several[Path]
    cells: Path | None = Field(
        default=None, description="A table of the cells, perhaps with Size_factors."
    )
    genes: Path | None = Field(
        default=None, description="A table of the genes, perhaps with their Type."
    )
    labels: Path | None = Field(default=None, description="Known cell types, used only to score.")
    markers: Path | None = Field(
        default=None, description="Cell types and their genes, to suggest a name for each cluster."
    )
    cells_in: Literal["rows", "columns"] | None = Field(
        default=None,
        description="Where a table has its cells.  [default: as its names or counts show]",
    )
    batch: str | None = Field(
        default=None, title="COLUMN", description="The cells' column that names their samples."
    )

    filter_cells: bool = Field(
        default=True, description="Set aside empty droplets and dying cells, and flag doublets."
    )
    batch_correction: Literal["auto", "on", "off"] = Field(
        default="auto", description="Whether to remove the differences between samples."
    )
    normalize: bool = Field(default=True, description="Take ln(count / size factor + 1).")
    scale: bool = Field(default=True, description="Turn each gene into z-scores.")
    scale_cap: float = Field(default=10, ge=0, description="Highest z-score; 0 for any.")
    detection_threshold: float = Field(
        default=1, ge=0, description="The count at which a gene is detected."
    )
    ncells: float = Field(default=3, ge=0, description="Detections needed to keep a gene.")

    hvg_method: Literal["seurat", "scran", "none"] = Field(
        default="seurat", description="How genes are selected."
    )
    low_mean: float = Field(default=0.05, description="Lowest mean log value.")
    high_mean: float = Field(default=8, description="Highest mean log value.")
    var: float = Field(
        default=0.5, description="Lowest z-score (seurat) or biological variance (scran)."
    )
    use_spike: bool = Field(default=True, description="Fit scran's trend on spike-ins.")

    components: int = Field(default=30, ge=2, le=200, description="Components to test.")
    nreplicate: int = Field(default=100, ge=1, le=100_000, description="Jackstraw replicates.")
    proportion: float = Field(
        default=0.1, gt=0, le=1, description="Share of the genes shuffled in each."
    )
    significativity: float = Field(
        default=0.05, gt=0, lt=1, description="Highest p-value of a kept component."
    )
    score_threshold: float = Field(
        default=1e-5,
        validation_alias=AliasChoices("score_threshold", *SPELLINGS),
        ge=0,
        lt=1,
        description="Highest p-value of a significant gene.",
    )

    resolution: Several[NonNegativeFloat] = Field(
        default=(0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8),
        description="Higher gives more clusters. Repeat to sweep.",
    )
    k: Several[Annotated[int, Field(ge=2, le=1000)]] = Field(
        default=(30,), description="Neighbours of a cell. Repeat to sweep."
    )
    k_scale: int = Field(default=25, ge=1, description="Edges reach the k x k_scale nearest cells.")
    algorithm: Several[str] = Field(
        default=("SLM",), description="Louvain, Louvain.multilevel, SLM or Leiden. Repeat to sweep."
    )
    sparse: bool = Field(
        default=False, description="No effect: the graph is always sparse.  [default: no]"
    )

    @classmethod
    def parameter_names(cls) -> list[str]:
        """The fields that shape the analysis, as opposed to files and places."""
        others = {*FlowSettings.model_fields, *_OF_THE_INPUT}
        return [name for name in cls.model_fields if name not in others]

    @model_validator(mode="before")
    @classmethod
    def _module_spelling(cls, options: Any) -> Any:
        if not isinstance(options, dict):
            return options
        return {SPELLINGS.get(name, name): value for name, value in options.items()}

    @field_validator("hvg_method", mode="before")
    @classmethod
    def _any_case(cls, method: Any) -> str:
        return str(method).lower()

    @field_validator("algorithm")
    @classmethod
    def _known_algorithms(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        known = {name.lower(): name for name in ALGORITHM_NAMES}
        for name in names:
            if name.lower() not in known:
                raise unknown_choice("algorithm", name, ALGORITHM_NAMES)
        return tuple(known[name.lower()] for name in names)

    _each_once = field_validator("input", "resolution", "k", "algorithm")(each_once)

    @model_validator(mode="after")
    def _means_in_order(self) -> "CellsSettings":
        if self.low_mean >= self.high_mean:
            raise InputError("low_mean must be below high_mean")
        return self
