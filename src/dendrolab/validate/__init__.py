"""How good a tree or a partition is."""
