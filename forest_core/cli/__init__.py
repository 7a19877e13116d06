"""The `forest` command."""
