"""The workspace, the cache, and the one rule for writing files."""
