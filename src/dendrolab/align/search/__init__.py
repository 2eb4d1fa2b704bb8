"""The related pairs of a large set of proteins, found without aligning all pairs."""
