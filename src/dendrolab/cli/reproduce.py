"""`dendrolab reproduce`"""

from typing import Any

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import launch


@Flags("reproduce")
def command(**options: Any) -> None:
    """Rebuild a published study of three protein sets, check it, and correct it.

    The data are downloaded once, or read from the folder that DENDROLAB_DATA names. The exit
    status is non-zero if a computed figure differs from the published one.
    """
    launch("reproduce", **options)
