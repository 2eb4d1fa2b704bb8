"""The command line. Modules here import the rest of the package only when a command runs."""

import sys
from importlib import import_module

import typer

from dendrolab.errors import DendrolabError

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
    try:
        build_app(sys.argv[1:])(prog_name="dendrolab")
    except (DendrolabError, OSError) as error:
        sys.exit(f"error: {error}")
