"""What a sweep is to do."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, field_validator, model_validator

from dendrolab.cluster import registry
from dendrolab.core.one_or_many import Several
from dendrolab.core.registry import help_for
from dendrolab.core.settings import FlowSettings
from dendrolab.distance.registry import (
    FEATURE_METRICS,
    PREPARATION_STEPS,
    SCORE_METRICS,
    SEQUENCE_METRICS,
)
from dendrolab.errors import InputError, unknown_choice

_LEAST_IDENTITY = 30
_REPEAT = "Repeat to widen the sweep."
_METRICS_HELP = (
    f"Sequences and hits: {help_for(SCORE_METRICS)}. Sequences also: {help_for(SEQUENCE_METRICS)}. "
    f"Features: {help_for(FEATURE_METRICS)}. {_REPEAT}"
)
_PREPARATIONS_HELP = (
    f"For a table: none, or steps joined by hyphens: {help_for(PREPARATION_STEPS)}. {_REPEAT}"
)
_ALGORITHMS_HELP = f"{help_for(registry.ALGORITHMS)}. {_REPEAT}"
_LINKAGES_HELP = f"{', '.join(registry.LINKAGES)}. {_REPEAT}"


def _one_as_a_number(ks: tuple[int, ...]) -> int | list[int] | None:
    """As runs have always logged k, so that a series goes on."""
    return list(ks) if len(ks) > 1 else next(iter(ks), None)


class SweepSettings(FlowSettings):
    """An empty `metric`, `algorithm` or `linkage` means the default for the kind of input."""

    inputs: Several[Path] = Field(min_length=1)
    labels: Several[Path] = Field(
        default=(), description="Known classes to score against: one file, or one an input."
    )
    pool: str | None = Field(
        default=None, title="NAME", description="Make one data set of all the files' sequences."
    )

    kind: Literal["protein", "dna", "hits", "distances", "features"] | None = Field(
        default=None, description="What the input holds.  [default: recognised]"
    )
    ids: Literal["full", "accession"] | None = Field(
        default=None, description="Keep identifiers, or pick their accession.  [default: full]"
    )
    first: int | None = Field(default=None, ge=2, description="Use only the first N items.")
    way: Literal["max", "upp", "mean"] = Field(
        default="max", description="How a pair's two directions are joined."
    )
    cluster: Literal["rows", "columns"] | None = Field(
        default=None,
        description="A feature table's items.  [default: those labelled, or else rows]",
    )

    aligner: Literal["builtin", "blastp"] = Field(
        default="builtin", description="Exact Smith-Waterman, or BLAST+."
    )
    embed: bool = Field(
        default=False, description="Look for remote relatives with a protein language model."
    )
    model: Path | None = Field(
        default=None,
        title="NAME",
        description="For --embed: an ESM-2 model's folder, or its name on Hugging Face.  "
        "[default: facebook/esm2_t12_35M_UR50D]",
    )
    mismatch: float = Field(default=1, gt=0, description="Edit cost of a mismatch.")
    gap: float = Field(default=2, gt=0, description="Edit cost of a gap.")
    kmer: int | None = Field(
        default=None, ge=1, le=31, description="The kmer metric's word length."
    )
    normalise: bool = Field(
        default=False, description="Scale each item to one total, as counts need."
    )
    log: bool = Field(default=False, description="Take log2(1 + x) of features.")
    zscore: bool = Field(default=False, description="Standardise each feature.")
    top_features: int | None = Field(
        default=None, ge=1, description="Keep the N most variable features."
    )

    preparation: Several[str] = Field(default=(), description=_PREPARATIONS_HELP)
    metric: Several[str] = Field(default=(), description=_METRICS_HELP)
    algorithm: Several[str] = Field(default=(), description=_ALGORITHMS_HELP)
    linkage: Several[str] = Field(default=(), description=_LINKAGES_HELP)
    start: Several[str] = Field(
        default=registry.KMEANS_STARTS[:1],
        title="START",
        description="For k-means: k-means++, random, or (repeated) items' names.",
    )
    max_iterations: int = Field(
        default=registry.DEFAULT_MAX_ITERATIONS,
        ge=1,
        description="The cap for k-means and k-medoids.",
    )

    k: Annotated[Several[Annotated[int, Field(ge=1)]], PlainSerializer(_one_as_a_number)] = Field(
        default=(), description="Cut into exactly N clusters. Repeat to compare several."
    )
    guide: Path | None = Field(
        default=None, description="A few known labels, by which to choose the cut and name groups."
    )
    height: float | None = Field(default=None, ge=0, title="H", description="Cut at this height.")
    identity: float | None = Field(
        default=None,
        gt=0,
        le=100,
        title="P",
        description="Group sequences at this percent identity, as CD-HIT does: 90, or 0.9.",
    )
    min_size: int = Field(default=1, ge=1, description="Leave smaller clusters unassigned.")
    max_k: int = Field(
        default=registry.DEFAULT_MAX_K, ge=2, le=500, description="The curves' largest k."
    )
    exact: bool = Field(default=False, description="Compare all pairs, however many.")
    sparse: bool = Field(
        default=False, description="Align only proteins that may be related, however few."
    )

    @field_validator("preparation", "metric", "algorithm")
    @classmethod
    def _lower_case_once_each(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.lower() for name in given))

    @field_validator("pool")
    @classmethod
    def _names_a_folder(cls, name: str | None) -> str | None:
        if name is not None and (not name or name != Path(name).name.strip(". ")):
            raise InputError(f"--pool takes a name for the results' folder, and {name!r} is none")
        return name

    @field_validator("identity")
    @classmethod
    def _in_per_cent(cls, given: float | None) -> float | None:
        if given is None:
            return None
        percent = round(100 * given, 6) if given <= 1 else given
        if percent < _LEAST_IDENTITY:
            raise InputError(
                f"unrelated sequences reach {percent:g}% identity; give {_LEAST_IDENTITY} or more"
            )
        return percent

    @field_validator("k", mode="before")
    @classmethod
    def _no_k(cls, given: Any) -> Any:
        return () if given is None else given

    @field_validator("linkage")
    @classmethod
    def _known_linkages(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(registry.linkage_name, given)))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for algorithm in self.algorithm:
            if algorithm not in registry.ALGORITHMS:
                raise unknown_choice("algorithm", algorithm, registry.ALGORITHMS)
        for name in self.preparation:
            if unknown := set(name.split("-")).difference(
                PREPARATION_STEPS, ["none"] * (name == "none")
            ):
                raise unknown_choice("preparation", min(unknown), ["none", *PREPARATION_STEPS])
        if self.k and self.height is not None:
            raise InputError("give k or height, not both")
        if self.identity and (self.k or self.height is not None):
            raise InputError("give identity or a cut by k or height, not both")
        if self.exact and self.sparse:
            raise InputError("give exact or sparse, not both")
        if self.guide:
            self.refuse_other_cuts()
        if self.model and not self.embed:
            raise InputError("--model names the language model of --embed; give that too")
        if len(self.labels) not in (0, 1, len(self.inputs)):
            raise InputError("give one label file for all inputs, or one for each")
        return self

    def refuse_other_cuts(self) -> None:
        if self.k or self.height is not None or self.identity:
            raise InputError("give a guide or a cut by k, height or identity, not both")

    @property
    def kmeans_start(self) -> str | tuple[str, ...]:
        """A way to pick starting points, or the items to start from."""
        return self.start[0] if len(self.start) == 1 else self.start

    def method_settings(self) -> dict[str, Any]:
        """A model's folder may be written again, so its files' times count too."""
        files = sorted(self.model.iterdir()) if self.model and self.model.is_dir() else []
        times = {"model_files": [file.stat().st_mtime_ns for file in files if file.is_file()]}
        return super().method_settings() | (times if files else {})

    def input_paths(self) -> list[Path]:
        """A model's name on Hugging Face is no path."""
        return [path for path in super().input_paths() if path != self.model or path.is_dir()]

    def stated(self) -> dict[str, Any]:
        """The seed, and the options that can change a result and differ from their defaults."""
        changed = self.model_dump(exclude_defaults=True, exclude={"inputs", "labels"})
        of_method = self.method_settings()
        return {name: of_method[name] for name in of_method if name in changed or name == "seed"}

    def reading(self) -> dict[str, Any]:
        """The options of `read_dataset`."""
        return self.model_dump(include={"kind", "ids", "first", "way", "cluster"})

    def _place(self, path: Path, folder: Path) -> Path:
        from dendrolab.io.catalogue import is_catalogued

        placed = super()._place(path, folder)
        if path == self.model:
            return placed if placed.is_dir() else path
        return path if is_catalogued(str(path)) and not placed.is_file() else placed
