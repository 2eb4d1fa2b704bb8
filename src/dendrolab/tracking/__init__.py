"""The MLflow store. No other package imports MLflow."""

from dendrolab.network.environment import prepare_environment

prepare_environment()
