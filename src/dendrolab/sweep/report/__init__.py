"""What a sweep writes for a data set: tables, figures and a page."""
