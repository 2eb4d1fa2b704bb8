"""Where a workspace keeps things."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workspace:
    """`mlruns/` is the record of every run. `.dendrolab/` can be deleted at the cost of speed
    and of Prefect's history."""

    root: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", Path(self.root).resolve())

    @property
    def mlruns(self) -> Path:
        return self.root / "mlruns"

    @property
    def database(self) -> Path:
        return self.mlruns / "mlflow.db"

    def portable(self, path: Path) -> str:
        """The path, named so that it moves along with a workspace that holds it."""
        whole = Path(os.path.abspath(path))  # noqa: PTH100
        return str(whole.relative_to(self.root) if whole.is_relative_to(self.root) else whole)

    def state(self, name: str) -> Path:
        """A folder for the program's own use, made if need be."""
        folder = self.root / ".dendrolab" / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def private(self, name: str) -> Path:
        """Likewise, for this user alone: what it holds can make the program run code."""
        folder = self.root / ".dendrolab" / name
        if folder.exists() and folder.stat().st_uid != os.geteuid():
            folder = folder.with_name(f"{name}-{os.geteuid()}")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder
