"""The settings of single-cell clustering, under the names that the Eoulsan module gives them."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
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

MODULE_DEFAULTS: dict[str, object] = {
    "detection_threshold": 10,
    "ncells": 0,
    "hvg_method": "none",
    "low_mean": 0.01,
    "high_mean": 5,
    "var": 1,
    "scale_cap": 0,
    "resolution": 0.8,
}
"""Where the module's defaults differ from ours."""


class CellsSettings(FlowSettings):
    """Each combination of `resolution`, `k` and `algorithm` is one run. docs/cells.md has more."""

    model_config = ConfigDict(allow_inf_nan=False)

    input: Path
    cells: Path | None = None
    genes: Path | None = None
    labels: Path | None = None

    normalize: bool = True
    scale: bool = True
    scale_cap: float = Field(default=10, ge=0)
    detection_threshold: float = Field(default=1, ge=0)
    ncells: float = Field(default=3, ge=0)

    hvg_method: Literal["seurat", "scran", "none"] = "seurat"
    low_mean: float = 0.05
    high_mean: float = 8
    var: float = 0.5
    use_spike: bool = True

    components: int = Field(default=30, ge=2, le=200)
    nreplicate: int = Field(default=100, ge=1, le=100_000)
    proportion: float = Field(default=0.1, gt=0, le=1)
    significativity: float = Field(default=0.05, gt=0, lt=1)
    score_threshold: float = Field(default=1e-5, ge=0, lt=1)

    resolution: Several[NonNegativeFloat] = (0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
    k: Several[Annotated[int, Field(ge=2, le=1000)]] = (30,)
    k_scale: int = Field(default=25, ge=1)
    algorithm: Several[str] = ("SLM",)
    sparse: bool = False

    @classmethod
    def parameter_names(cls) -> list[str]:
        """The fields that shape the analysis, as opposed to files and places."""
        others = {*FlowSettings.model_fields, "input", "cells", "genes", "labels"}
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

    _each_once = field_validator("resolution", "k", "algorithm")(each_once)

    @model_validator(mode="after")
    def _means_in_order(self) -> "CellsSettings":
        if self.low_mean >= self.high_mean:
            raise InputError("low_mean must be below high_mean")
        return self
