"""The settings that every flow shares."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from dendrolab.errors import InputError, unknown_choice


class FlowSettings(BaseModel):
    """Each flow's settings extend these. Flags and experiment files fill the same fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    workspace: Path = Field(
        default=Path(), title="DIR", description="The folder that holds mlruns/."
    )
    out: Path | None = Field(
        default=None, title="DIR", description="Where results go.  [default: a folder in results/]"
    )
    experiment: str = Field(
        default="dendrolab", min_length=1, max_length=200, description="The MLflow experiment."
    )
    seed: int = Field(default=0, ge=0, lt=2**32, description="Seeds every random step.")
    threads: int | None = Field(
        default=None, ge=1, description="Threads to use.  [default: all cores]"
    )
    executor: str = Field(
        default="threads",
        title="WHERE",
        description="threads, dask, or a Dask scheduler's address.",
    )
    force: bool = Field(default=False, description="Recompute cached steps.")

    @field_validator("executor")
    @classmethod
    def _known_executor(cls, executor: str) -> str:
        if executor not in ("threads", "dask") and ":" not in executor:
            raise unknown_choice("executor", executor, ["threads", "dask", "tcp://HOST:PORT"])
        return executor

    @classmethod
    def flow_name(cls) -> str:
        return cls.__name__.removesuffix("Settings").lower()

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Validate, with one plain line for what is wrong."""
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            raise InputError("; ".join(map(_explain, error.errors()))) from None

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return self.from_options({**self.model_dump(exclude_unset=True), **options})

    def method_settings(self) -> dict[str, Any]:
        """The settings that can change a result: not where or how fast it is computed."""
        return self.model_dump(mode="json", exclude=set(FlowSettings.model_fields) - {"seed"})

    def input_paths(self) -> list[Path]:
        """The files and folders that these settings name for reading."""
        values = (value for name, value in self if name not in ("out", "workspace"))
        each = (one for value in values for one in (value if type(value) is tuple else [value]))
        return [one for one in each if isinstance(one, Path)]

    def read_from(self, folder: Path) -> Self:
        """These settings with their paths taken from `folder`, as an experiment file means them."""

        def place(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return type(value)(map(place, value))
            return self._place(value, folder) if isinstance(value, Path) else value

        return self.model_copy(
            update={name: place(getattr(self, name)) for name in self.model_fields_set}
        )

    def _place(self, path: Path, folder: Path) -> Path:
        return folder / Path(os.path.expandvars(path)).expanduser()


def _explain(problem: Mapping[str, Any]) -> str:
    name = next((str(part) for part in problem["loc"]), "")
    if problem["type"] == "extra_forbidden":
        return f"there is no setting {name!r}"
    if problem["type"] == "missing":
        return f"the setting {name!r} is needed"
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    return f"{name} cannot be {problem['input']!r}: {problem['msg'][0].lower()}{problem['msg'][1:]}"
