"""The MLflow store. No other package imports MLflow."""
