"""Prefect tasks: thin wrappers that give each step a name and a cache key."""
