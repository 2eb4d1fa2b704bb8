"""Errors that users can act on. The command line prints them as one line, with no traceback."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class DendrolabError(Exception):
    """An expected failure, whose message names the cause."""


class InputError(DendrolabError, ValueError):
    """A file or an argument cannot be used as it is."""


class TooLargeError(InputError):
    """The job is past a stated limit, or would not fit in memory."""


class OutputError(InputError):
    """A result cannot be written where it is wanted."""


class ProgramError(DendrolabError):
    """An outside program is missing or failed."""


class ServiceError(DendrolabError):
    """A Prefect, MLflow or Dask service cannot be used."""


def unknown_choice(what: str, value: str, choices: Iterable[str]) -> InputError:
    return InputError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")


def name_some(names: Iterable[str], most: int = 5) -> str:
    """List the first few names, for a message."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def describe(error: BaseException) -> str:
    """One line on what went wrong."""
    if isinstance(error, DendrolabError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    return without_password(f"{type(error).__name__}: {error}".removesuffix(": "))


@contextmanager
def unmasked_interrupts() -> Iterator[None]:
    """Ctrl-C can land where a library's clean-up then fails. It is still Ctrl-C, not a failure."""
    try:
        yield
    except Exception as error:
        earlier = error.__context__
        while isinstance(earlier, Exception):
            earlier = earlier.__context__
        if isinstance(earlier, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise


def without_password(address: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", address)
