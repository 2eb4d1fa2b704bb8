"""The command line. Modules here import the rest of the package only when a command runs."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Annotated

import typer

from dendrolab.errors import DendrolabError, describe

COMMANDS = (
    "demo",
    "run",
    "assign",
    "export",
    "align",
    "matrix",
    "reproduce",
    "cells",
    "classify",
    "crossval",
    "ui",
    "runs",
    "compare",
    "rerun",
    "schedule",
    "cache",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"dendrolab {version('dendrolab')}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the groups in your sequences, samples or cells."""


def _listed_only(description: str) -> Callable[[], None]:
    def command() -> None: ...

    command.__doc__ = description
    return command


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_overview)
    named = [name for name in arguments[:1] if name in COMMANDS]
    for name in named or COMMANDS:
        command = import_module(f"dendrolab.cli.{name}").command
        if name in arguments and hasattr(command, "flags"):
            command = command.flags.added_to(command)
        elif hasattr(command, "flags"):
            command = _listed_only(command.__doc__)
        app.command(name)(command)
    return app


def main() -> None:
    # Otherwise the collector spends tenths of a second on imported objects, at start and at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not fail a finished run.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app(sys.argv[1:])(prog_name="dendrolab")
    except (DendrolabError, OSError, MemoryError) as error:
        sys.exit(f"error: {describe(error)}")
    except UnicodeEncodeError as error:  # Prefect and MLflow record paths as UTF-8.
        near = error.object[max(0, error.start - 20) : error.end + 10]
        sys.exit(f"error: a file's or folder's name is not UTF-8 (near {near!a}); rename it")
