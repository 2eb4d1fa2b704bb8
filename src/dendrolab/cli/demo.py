"""`dendrolab demo`"""

from dendrolab.cli import options
from dendrolab.cli.launch import launch


def command(out: options.Out = None, workspace: options.Workspace = None) -> None:
    """Run the main job on 630 bundled globins, offline."""
    launch("sweep", inputs=["globins"], out=out, workspace=workspace)
