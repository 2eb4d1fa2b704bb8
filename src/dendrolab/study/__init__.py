"""The published study's own method, quirks included, for reproducing it."""
