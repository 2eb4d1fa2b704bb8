"""The command line. Modules here import the rest of the package only when a command runs."""

import atexit
import gc
import sys
from importlib import import_module

import typer

from dendrolab.errors import DendrolabError, describe

COMMANDS = (
    "demo",
    "run",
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


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(help="Find the groups in your sequences, samples or cells.")(lambda: None)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(import_module(f"dendrolab.cli.{name}").command)
    return app


def main() -> None:
    # Otherwise the collector spends tenths of a second on imported objects, at start and at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        build_app(sys.argv[1:])(prog_name="dendrolab")
    except (DendrolabError, OSError, MemoryError) as error:
        sys.exit(f"error: {describe(error)}")
