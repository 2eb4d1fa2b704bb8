"""From a sweep of trees to one answer, and how sure it is."""
