"""Views and reports: one self-contained HTML page each, with no script."""
