"""`dendrolab demo`"""

from pathlib import Path

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import launch


@Flags()
def command(out: Path | None = None, workspace: Path | None = None) -> None:
    """Run the main job on 630 bundled globins, offline."""
    launch("sweep", inputs=["globins"], out=out, workspace=workspace)
