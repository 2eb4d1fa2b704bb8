"""The validated types that carry identifiers from one step to the next."""
