"""Scripts that write the generated files. Run one with `python -m tools.<name>`."""
