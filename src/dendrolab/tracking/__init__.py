"""The MLflow store. No other package imports MLflow."""

from dendrolab.runtime.environment import prepare_environment

prepare_environment()
