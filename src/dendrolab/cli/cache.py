"""`dendrolab cache`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, echo

from dendrolab.cli.flags import Flags


@Flags()
def command(
    action: Annotated[Literal["size", "clear"], Argument(help="What to do.")] = "size",
    workspace: Path | None = None,
) -> None:
    """Show the size of the cache of finished steps, or clear it."""
    from dendrolab.storage.cache import Cache
    from dendrolab.storage.workspace import Workspace

    cache = Cache(Workspace(workspace or Path()))
    size = f"{cache.size() / 2**20:,.1f} MiB"
    if action == "clear":
        cache.clear()
        echo(f"Removed {size} from {cache.folder}")
    else:
        echo(f"{size} of at most {cache.limit / 2**20:,.0f} MiB in {cache.folder}")
    for note in cache.notes:
        echo(f"note: {note}", err=True)
