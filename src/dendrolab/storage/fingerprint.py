"""Cache keys: a digest of some values and of the code that will work on them."""

import hashlib
import pickle
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from dendrolab.io.text import sha256_of

_MOST_TO_HASH = 2**30
_PACKAGES = ("dendrolab", "dendrolab.flows", "dendrolab.tasks")
_LIBRARIES = ("biopython", "matplotlib", "numba", "numpy", "rapidfuzz", "scikit-learn", "scipy")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


@cache
def code_version() -> str:
    """Changes with any source file or template, and with any library that shapes a result."""
    digest = hashlib.sha256(repr(library_versions()).encode())
    for package in _PACKAGES:
        for path in sorted(Path(import_module(package).__path__[0]).rglob("*.*")):
            if path.suffix == ".py" or path.parent.name == "templates":
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class _ContentPickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, set | frozenset):
            # Their order differs from one process to the next.
            return repr(sorted(map(repr, value)))
        if type(value) is tuple and value and set(map(type, value)) == {str}:
            return repr(value)  # Spares a call here for each identifier.
        if hasattr(type(value), "method_settings"):
            return repr(value.method_settings())
        return None


def content_digest(*values: object) -> str:
    digest = hashlib.sha256()
    pickler = _ContentPickler(
        SimpleNamespace(write=digest.update),
        protocol=5,
        buffer_callback=lambda buffer: digest.update(buffer.raw()),
    )
    # With no memo, equal values give equal bytes whether or not they are one object.
    pickler.fast = True
    pickler.dump(values)
    return digest.hexdigest()


def file_checksums(paths: Iterable[Path]) -> dict[str, str]:
    """Of these files, and of those directly in these folders. A huge one is known by its size."""
    checksums = {}
    for path in paths:
        with suppress(OSError):  # Its reader will say what is wrong.
            for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
                size = file.stat().st_size
                checksums[str(file)] = sha256_of(file) if size <= _MOST_TO_HASH else f"{size} bytes"
    return checksums


def cache_key(*values: object) -> str:
    return content_digest(code_version(), *values)
