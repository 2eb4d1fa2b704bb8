"""What follows from a result: new items placed in its groups, and files for other programs."""
