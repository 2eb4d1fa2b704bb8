"""Exact pairwise alignment scores."""
