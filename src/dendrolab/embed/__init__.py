"""Vectors for proteins from an ESM-2 language model."""
