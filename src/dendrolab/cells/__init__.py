"""Single-cell clustering steps."""
