"""What a cross-validation writes: tables, figures and a page."""
