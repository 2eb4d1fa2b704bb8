"""Each option is stated once, in the settings."""

import pytest
from typer.main import get_command

from dendrolab.cli import COMMANDS, build_app
from dendrolab.core.settings import FlowSettings
from dendrolab.runtime.workflows import settings_class


def parameters_of(command):
    return {one.name: one for one in get_command(build_app([command])).commands[command].params}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_has_help(command):
    assert [name for name, one in parameters_of(command).items() if not one.help] == []


@pytest.mark.parametrize("flow", ["sweep", "reproduce", "cells", "classify", "crossval"])
def test_every_setting_is_a_flag(flow):
    flags = parameters_of("run" if flow == "sweep" else flow)
    elsewhere = {"input"} | ({"experiment", "executor"} if flow == "classify" else set())
    assert settings_class(flow).model_fields.keys() - elsewhere <= flags.keys()


@pytest.mark.parametrize("flow", ["assign", "export"])
def test_commands_without_services_have_their_own_settings_as_flags(flow):
    own = settings_class(flow).model_fields.keys() - FlowSettings.model_fields.keys()
    assert own | {"out", "threads"} == parameters_of(flow).keys()


def test_help_gives_the_defaults_and_the_registries():
    flags = parameters_of("run")
    assert flags["max_k"].help.endswith("[default: 15]")
    assert "kmedoids (" in flags["algorithm"].help and "p-distance (" in flags["metric"].help
