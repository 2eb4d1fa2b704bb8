"""From a sweep of trees to the answer: nested groups, how sure each is, and very large sets."""
