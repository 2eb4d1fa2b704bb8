"""The data set catalogue, the bundled example and example experiment files."""
