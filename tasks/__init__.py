"""Prefect tasks: thin wrappers that give each step a name and a cache key."""

from dendrolab.network.environment import prepare_environment

prepare_environment()
