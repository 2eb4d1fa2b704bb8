"""The inputs that only a sweep reads, and how each is recognised."""
