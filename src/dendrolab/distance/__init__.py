"""Scores, sequences or features in, a dissimilarity out."""
