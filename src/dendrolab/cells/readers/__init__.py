"""The files that single-cell clustering reads."""
