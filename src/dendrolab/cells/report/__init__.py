"""What single-cell clustering writes: tables, figures and a page."""
