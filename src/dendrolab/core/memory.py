"""How much memory this process can still take, under the limits of a container or a batch job."""

import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# For versions 2 and 1 of control groups: the limit, the use, and the use that can be reclaimed.
_UNIFIED = ("memory.max", "memory.current", ("active_file", "inactive_file"))
_BY_CONTROLLER = (
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
)


def free_memory(root: Path = Path("/")) -> int:
    """In bytes. `root` is the folder that holds `proc/` and `sys/`."""
    rooms = [psutil.virtual_memory().available, *_under_ulimits(), *_in_control_groups(root)]
    return max(0, min(rooms))


def _under_ulimits() -> Iterator[int]:
    used = psutil.Process().memory_info()
    data = getattr(used, "data", 0)  # Only Linux says.
    for kind, taken in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, data)):
        limit, _ = resource.getrlimit(kind)
        if limit != resource.RLIM_INFINITY:
            yield limit - taken


def _in_control_groups(root: Path) -> Iterator[int]:
    """Any group above ours may set the limit: SLURM's is on the job, and Docker's at the top."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller not in ("", "memory"):
            continue
        limit, use, file_cache = _BY_CONTROLLER if controller else _UNIFIED
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / controller / level
            with suppress(OSError, ValueError):  # It is out of sight, or its limit is "max".
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield room + sum(int(counts.get(name, 0)) for name in file_cache)
