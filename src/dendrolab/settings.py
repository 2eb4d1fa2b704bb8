"""The settings that every flow shares."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field


class FlowSettings(BaseModel):
    """Each flow's settings extend these. Flags and experiment files fill the same fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    workspace: Path = Path()
    out: Path = Path("results")
    experiment: str = Field(default="dendrolab", min_length=1, max_length=200)
    seed: int = Field(default=0, ge=0, lt=2**32)
    threads: int | None = Field(default=None, ge=1)
    executor: str = "threads"
    force: bool = False
