"""What the registries of metrics and algorithms share."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Entry:
    """`code` is "module:name" within the package, loaded on first use so that settings load fast.

    `help` goes into `--help`, and `options` names the settings that it reads and others ignore.
    """

    code: str
    help: str
    options: tuple[str, ...] = ()

    def load(self) -> Any:
        return resolve_name(f"dendrolab.{self.code}")


def help_for(entries: Mapping[str, Entry]) -> str:
    return ", ".join(f"{name} ({entry.help})" for name, entry in entries.items())
