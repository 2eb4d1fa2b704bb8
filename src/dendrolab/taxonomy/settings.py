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

_TAXONOMY_HELP = "The reference's lineages, as a QIIME table."
_RANKS_HELP = "The rank of each name, for lineages that do not say: domain,phylum,class,..."


class ClassifySettings(FlowSettings):
    """The options of `dendrolab classify`. Here `out` is a file."""

    queries: Path
    reference: Path = Field(description="FASTA in SINTAX, UNITE, QIIME or RDP form.")
    taxonomy: Path | None = Field(default=None, description=_TAXONOMY_HELP)
    ranks: str = Field(default="", title="RANKS", description=_RANKS_HELP)
    method: str = Field(default=Options.method, description="calibrated, sintax or lca.")
    cutoff: float | None = Field(
        default=Options.cutoff,
        description="The least confidence for a name.  "
        "[default: calibrated 0.5 and 0.6 for species, sintax 0.6, lca 1]",
    )
    aligner: str = Field(default=Options.aligner, description="For lca: builtin or blastn.")
    identity_filter: bool = Field(
        default=Options.identity_filter,
        description="For lca: apply CREST's least identity per rank.",
    )
    format: str = Field(default=Options.format, description="tsv, or vsearch's tabbedout.")

    def options(self) -> Options:
        return Options(**{field.name: getattr(self, field.name) for field in fields(Options)})

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        self.options()
        return self


class CrossvalSettings(FlowSettings):
    """Each combination of `reference`, `test`, `reads` and `method` is one run."""

    reference: Several[Path]
    taxonomy: Path | None = Field(default=None, description=_TAXONOMY_HELP)
    ranks: str = Field(default="", title="RANKS", description=_RANKS_HELP)
    method: Several[str] = Field(
        default=METHODS, description="calibrated, sintax or lca; repeatable."
    )
    test: Several[Test] = Field(
        default=("folds", "class", "order", "family", "genus"),
        title="NAME",
        description="folds; class, order, family or genus, to remove whole taxa; or tenth, "
        "for every tenth record; repeatable.",
    )
    reads: Several[Reads] = Field(
        default=("full", "250bp"),
        title="NAME",
        description="full, 250bp, or art for art_illumina; repeatable.",
    )
    folds: int = Field(
        default=10, ge=2, le=1000, description="Parts into which records or taxa are dealt."
    )
    removals: int = Field(
        default=3, ge=1, description="Parts of a rank's taxa that are removed in turn."
    )
    replacement: bool = Field(default=False, description="Draw each fold with replacement.")

    _each_once = field_validator("reference", "method", "test", "reads")(each_once)

    @model_validator(mode="after")
    def _choices_agree(self) -> Self:
        for method in self.method:
            if method not in METHODS:
                raise unknown_choice("method", method, METHODS)
        if self.taxonomy and len(self.reference) > 1:
            raise InputError("--taxonomy belongs to one reference; run the others separately")
        return self
