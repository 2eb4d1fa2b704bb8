"""First-time creation of the embedded services' SQLite databases."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from dendrolab.storage.atomic import atomic_file


def create_database(path: Path, package: str, build: Callable[[Path], object]) -> None:
    """Give `path` the empty database that `build` makes for `package`. The caller holds a lock.

    Building replays every migration, which takes seconds and cannot resume after a kill. So it is
    done aside, and a copy in the user's cache serves later workspaces.
    """
    blank = user_cache_path("dendrolab") / f"empty-{package}-{version(package)}.db"
    if blank.exists():
        _copy(blank, path)
        return
    with tempfile.TemporaryDirectory() as scratch:
        built, whole = Path(scratch, "built.db"), Path(scratch, "whole.db")
        build(built)
        back_up(built, whole)  # Folds in a write-ahead log.
        _copy(whole, path)
        with suppress(OSError):  # A read-only home only costs time.
            _copy(whole, blank)


def back_up(database: Path, copy: Path) -> None:
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)


def damage_to(database: Path) -> str | None:
    """What SQLite finds wrong with the file. It reads all of it, so ask only after a failure."""
    if not database.exists():
        return None
    try:
        with closing(sqlite3.connect(database)) as connection:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
            tables = connection.execute("SELECT 1 FROM sqlite_master").fetchone()
    except sqlite3.OperationalError:  # It is locked or out of reach, which is no damage.
        return None
    except sqlite3.DatabaseError as error:
        return str(error)
    if verdict != "ok":
        return str(verdict).splitlines()[-1]
    return None if tables else "it is empty"


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as reader, atomic_file(target) as writer:
        shutil.copyfileobj(reader, writer)
