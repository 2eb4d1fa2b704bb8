"""The settings of the classification and cross-validation flows."""

from dataclasses import fields
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from dendrolab.core.one_or_many import Several, each_once
from dendrolab.core.settings import FlowSettings
from dendrolab.errors import InputError, unknown_choice
from dendrolab.taxonomy.options import METHODS, Options

Reads = Literal["full", "250bp", "art"]
Test = Literal["folds", "tenth", "class", "order", "family", "genus"]


class ClassifySettings(FlowSettings):
    """The options of `dendrolab classify`. Here `out` is a file."""

    queries: Path
    reference: Path
    taxonomy: Path | None = None
    ranks: str = ""
    method: str = Options.method
    cutoff: float | None = Options.cutoff
    aligner: str = Options.aligner
    identity_filter: bool = Options.identity_filter
    format: str = Options.format

    def options(self) -> Options:
        return Options(**{field.name: getattr(self, field.name) for field in fields(Options)})

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        self.options()
        return self


class CrossvalSettings(FlowSettings):
    """Each combination of `reference`, `test`, `reads` and `method` is one run."""

    reference: Several[Path]
    taxonomy: Path | None = None
    ranks: str = ""
    method: Several[str] = METHODS
    test: Several[Test] = ("folds", "class", "order", "family", "genus")
    reads: Several[Reads] = ("full", "250bp")
    folds: int = Field(default=10, ge=2, le=1000)
    removals: int = Field(default=3, ge=1)
    replacement: bool = False

    _each_once = field_validator("reference", "method", "test", "reads")(each_once)

    @model_validator(mode="after")
    def _choices_agree(self) -> Self:
        for method in self.method:
            if method not in METHODS:
                raise unknown_choice("method", method, METHODS)
        if self.taxonomy and len(self.reference) > 1:
            raise InputError("--taxonomy belongs to one reference; run the others separately")
        return self
