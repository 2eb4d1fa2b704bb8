"""The settings of `assign` and `export`."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from dendrolab.core.settings import FlowSettings

Format = Literal["fasta", "alignment", "hmm", "network"]


class AssignSettings(FlowSettings):
    """The options of `dendrolab assign`. Here `out` is a file."""

    new: Path
    to: Path = Field(title="DIR", description="A result folder of `run`, such as results/NAME.")


class ExportSettings(FlowSettings):
    """The options of `dendrolab export`."""

    result: Path
    format: Format = Field(description="What to write.")
    level: str | None = Field(
        default=None, description="coarse, medium or fine.  [default: the headline]"
    )
    cluster: int | None = Field(
        default=None, ge=0, description="One cluster of that level.  [default: all]"
    )
    out: Path | None = Field(
        default=None, title="DIR", description="Where the files go.  [default: RESULT/export]"
    )
