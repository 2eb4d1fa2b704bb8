"""The settings of the classification and cross-validation flows."""

from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from dendrolab.core.one_or_many import Several, each_once
from dendrolab.core.settings import FlowSettings
from dendrolab.errors import InputError, unknown_choice
from dendrolab.taxonomy.options import METHODS, Options

Reads = Literal["full", "250bp", "art"]
Test = Literal["folds", "tenth", "domain", "kingdom", "phylum", "class", "order", "family", "genus"]

_TAXONOMY_HELP = "The reference's lineages, as a QIIME table."
_RANKS_HELP = "The rank of each name, for lineages that do not say: domain,phylum,class,..."


class ClassifySettings(FlowSettings):
    """The options of `dendrolab classify`. Here `out` is a file, or a folder for a survey."""

    queries: Several[Path]
    reference: Path = Field(description="FASTA from UNITE, SILVA, PR2, RDP or the like.")
    counts: Path | None = Field(
        default=None, description="A table of each query's count in each sample."
    )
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

    _each_once = field_validator("queries")(each_once)

    def options(self) -> Options:
        return Options(**{field.name: getattr(self, field.name) for field in fields(Options)})

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        self.options()
        if self.counts and len(self.queries) > 1:
            raise InputError("--counts belongs to one file of sequences, such as ASVs or OTUs")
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
        description="folds; a rank from domain to genus, to remove whole taxa; or tenth, "
        "for every tenth record; repeatable.",
    )
    remove: Several[str] = Field(
        default=(),
        title="TAXON",
        description="A taxon to remove and then classify, in place of the usual tests; repeatable.",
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

    _each_once = field_validator("reference", "method", "reads")(each_once)

    @model_validator(mode="before")
    @classmethod
    def _removing_replaces_the_usual_tests(cls, options: Any) -> Any:
        return {"test": (), **options} if options.get("remove") else options

    @model_validator(mode="after")
    def _choices_agree(self) -> Self:
        if not self.test and not self.remove:
            raise InputError("test needs at least one value")
        for method in self.method:
            if method not in METHODS:
                raise unknown_choice("method", method, METHODS)
        if self.taxonomy and len(self.reference) > 1:
            raise InputError("--taxonomy belongs to one reference; run the others separately")
        return self
