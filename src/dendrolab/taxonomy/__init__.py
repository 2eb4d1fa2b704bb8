"""Taxonomic classifiers and their cross-validation."""
