"""References, lineages and the sequences to classify."""
